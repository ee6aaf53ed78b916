//! The file of `--state`: a line with the filter and, for prediction, one with the samples that it has not yet seen.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use catalog::{AnyFilter, Sample};

use crate::write::Staged;

/// Loads the file into `filter` and `waiting`, if there is one.
pub fn load<T: Sample>(
    path: &Path,
    filter: &mut dyn AnyFilter<T>,
    waiting: &mut Vec<T>,
) -> Result<()> {
    let mut load = || {
        let text = match std::fs::read_to_string(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            text => text?,
        };
        let (saved, rest) = text.split_once('\n').unwrap_or((&text, ""));
        filter.load(saved)?;
        let samples: Vec<T> =
            if rest.trim().is_empty() { Vec::new() } else { serde_json::from_str(rest)? };
        ensure!(
            samples.len() == waiting.len(),
            "it was saved with a --predict delay of {}, not {}",
            samples.len(),
            waiting.len()
        );
        *waiting = samples;
        Ok(())
    };
    load().with_context(|| format!("{} cannot be resumed", path.display()))
}

pub fn save<T: Sample>(file: Staged, filter: &dyn AnyFilter<T>, waiting: &[T]) -> Result<Staged> {
    let mut text = filter.save()? + "\n";
    if !waiting.is_empty() {
        text += &(serde_json::to_string(waiting)? + "\n");
    }
    file.fill(|file| file.write_all(text.as_bytes())).map(|()| file)
}
