//! `cargo xtask python`.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

const ENVIRONMENT: &str = "target/python";

pub fn run() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let run = |program: &Path, arguments: &str| {
        println!("{} {arguments}", program.display());
        let status = Command::new(program).args(arguments.split(' ')).current_dir(&root).status();
        ensure!(
            status.with_context(|| program.display().to_string())?.success(),
            "{arguments} failed"
        );
        Ok(())
    };
    let (system, own) =
        if cfg!(windows) { ("python", "Scripts/python") } else { ("python3", "bin/python") };
    run(Path::new(system), &format!("-m venv {ENVIRONMENT}"))?;
    let python = root.join(ENVIRONMENT).join(own);
    ["pip install --quiet .[test]", "ruff format --check", "ruff check", "mypy", "pytest"]
        .into_iter()
        .try_for_each(|step| run(&python, &format!("-m {step}")))
}
