//! `cargo xtask python`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::root;

const ENVIRONMENT: &str = "target/python";

/// That of the environment in which the package is installed.
pub fn interpreter() -> PathBuf {
    root().join(ENVIRONMENT).join(if cfg!(windows) { "Scripts/python" } else { "bin/python" })
}

pub fn run() -> Result<()> {
    let run = |program: &Path, arguments: &str| {
        println!("{} {arguments}", program.display());
        let status = Command::new(program).args(arguments.split(' ')).current_dir(root()).status();
        ensure!(
            status.with_context(|| program.display().to_string())?.success(),
            "{arguments} failed"
        );
        Ok(())
    };
    let system = if cfg!(windows) { "python" } else { "python3" };
    run(Path::new(system), &format!("-m venv {ENVIRONMENT}"))?;
    ["pip install --quiet .[test]", "ruff format --check", "ruff check", "mypy", "pytest"]
        .into_iter()
        .try_for_each(|step| run(&interpreter(), &format!("-m {step}")))
}
