//! File formats, and what a file says about its samples.

use std::path::Path;

use anyhow::{Result, bail};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Wav,
    /// A text table, with the separator that it is written with.
    Table(char),
    Npy,
    /// Pairs of little-endian `f32`, with no header.
    Cf32,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        Ok(match extension.as_str() {
            "wav" => Self::Wav,
            "csv" => Self::Table(','),
            "tsv" | "txt" | "dat" => Self::Table('\t'),
            "npy" => Self::Npy,
            "cf32" | "fc32" | "cfile" => Self::Cf32,
            _ => bail!("the extension must be .wav, .csv, .tsv, .txt, .dat, .npy or .cf32"),
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub channels: usize,
    pub complex: bool,
    /// Whether `f32` would lose digits.
    pub double: bool,
    /// In hertz.
    pub rate: Option<u32>,
}
