//! The commands at their defaults on real recordings, which are not part of this repository:
//!
//! ```text
//! RECORDINGS=DIR cargo test -p liapunov-cli --test recordings -- --nocapture
//! ```
//!
//! `docs/recordings.md` says what `DIR` holds.

mod beamform;
mod echo;
mod equalize;
mod filter;
#[path = "../support/mod.rs"]
mod support;
mod systems;

use std::path::{Path, PathBuf};

fn recording(name: &str) -> PathBuf {
    Path::new(&std::env::var_os("RECORDINGS").expect("RECORDINGS names a folder")).join(name)
}

fn audio(path: &Path) -> Vec<f32> {
    let samples = hound::WavReader::open(path).unwrap().into_samples::<i16>();
    samples.map(|sample| f32::from(sample.unwrap()) / 32768.0).collect()
}
