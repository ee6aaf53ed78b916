//! Runs the binary in a folder of its own.

use std::fs::File;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// `arguments` are split at blanks.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_liapunov"));
        command.current_dir(&self.0).args(arguments.split(' '));
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// The summary of a run that must succeed.
    pub fn json(&self, arguments: &str) -> Value {
        let output = self.run(&format!("{arguments} --json"));
        assert!(
            output.status.success(),
            "{arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// That of `liapunov filter`.
    pub fn summary(&self, arguments: &str) -> Value {
        self.json(&format!("filter {arguments}"))
    }

    pub fn save_npy<T: npyz::AutoSerialize + Copy>(&self, name: &str, values: &[T]) {
        npyz::to_file_1d(self.path(name), values.iter().copied()).unwrap();
    }

    pub fn load_npy<T: npyz::Deserialize>(&self, name: &str) -> Vec<T> {
        npyz::NpyFile::new(File::open(self.path(name)).unwrap()).unwrap().into_vec().unwrap()
    }
}
