//! Outputs that appear whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use crate::read::Source;

/// A temporary file beside its target. Dropping it leaves the target as it was.
pub struct Staged {
    temporary: NamedTempFile,
    target: PathBuf,
}

impl Staged {
    pub fn new(target: &Path) -> Result<Self> {
        ensure!(!is_pipe(target), "only `filter -o` writes to standard output; give a file");
        let mut builder = tempfile::Builder::new();
        builder.prefix(".liapunov-");
        // The default is for the owner alone. A new file should get what the umask allows.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let temporary = builder.tempfile_in(resolve(target)?.with_file_name(""));
        let temporary = temporary.with_context(|| target.display().to_string())?;
        if let Ok(old) = target.metadata() {
            temporary.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self { temporary, target: target.into() })
    }

    pub fn target(&self) -> &Path {
        &self.target
    }

    pub fn name(&self) -> String {
        self.target.display().to_string()
    }

    pub fn file(&self) -> Result<File> {
        Ok(self.temporary.as_file().try_clone()?)
    }

    /// Writes the whole file.
    pub fn fill(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let mut file = BufWriter::new(self.file()?);
        write(&mut file).and_then(|()| file.flush()).with_context(|| self.name())
    }

    pub fn commit(self) -> Result<()> {
        let name = self.name();
        self.temporary.as_file().sync_all().with_context(|| name.clone())?;
        self.temporary.persist(resolve(&self.target)?).context(name)?;
        Ok(())
    }
}

/// Where `target` really is, or will be.
fn resolve(target: &Path) -> Result<PathBuf> {
    target.canonicalize().or_else(|_| {
        let absolute = std::path::absolute(target)?;
        let folder = absolute.with_file_name("").canonicalize();
        let folder = folder.with_context(|| format!("the folder for {}", target.display()))?;
        Ok(folder.join(absolute.file_name().unwrap_or_default()))
    })
}

/// Whether `target` stands for standard output.
pub fn is_pipe(target: &Path) -> bool {
    target == Path::new("-")
}

/// Refuses outputs that would replace an input, each other, or something that is not a file.
pub fn check_targets(targets: &[&Option<PathBuf>], inputs: &[Option<&Source>]) -> Result<()> {
    let mut seen = Vec::new();
    for target in targets.iter().copied().flatten() {
        let (name, resolved) = (target.display(), resolve(target)?);
        ensure!(target.is_file() || !target.exists(), "{name} exists and is not a plain file");
        let is_input = inputs
            .iter()
            .flatten()
            .any(|input| same_file::is_same_file(&input.path, target).unwrap_or(false));
        ensure!(!is_input, "{name} is an input, and will not be overwritten");
        ensure!(!seen.contains(&resolved), "{name} is given for two outputs");
        seen.push(resolved);
    }
    Ok(())
}
