//! File formats, and what a file says about its samples.

use std::path::Path;

use anyhow::{Result, bail};

pub const F32: &str = "rf32_le";
pub const CF32: &str = "cf32_le";

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Wav,
    Flac,
    /// A text table, with the separator that it is written with.
    Table(char),
    Npy,
    /// Samples with no header, of a type named as SigMF names it.
    Raw(&'static str),
    /// Either file of a SigMF recording.
    SigMf,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        Ok(match extension.as_str() {
            "wav" | "wave" | "rf64" | "bwf" => Self::Wav,
            "flac" => Self::Flac,
            "f32" => Self::Raw(F32),
            "csv" => Self::Table(','),
            "tsv" | "txt" | "dat" => Self::Table('\t'),
            "npy" => Self::Npy,
            "cf32" | "fc32" | "cfile" => Self::Raw(CF32),
            "cs16" | "sc16" | "ci16" => Self::Raw("ci16_le"),
            "cs8" | "ci8" => Self::Raw("ci8"),
            "cu8" => Self::Raw("cu8"),
            "sigmf-meta" | "sigmf-data" => Self::SigMf,
            _ => bail!(
                "the extension must be .wav, .flac, .csv, .tsv, .txt, .dat, .npy, .f32, .cf32, .cs16, .cs8, .cu8 or .sigmf-meta"
            ),
        })
    }
}

/// In any letter case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub channels: usize,
    pub complex: bool,
    /// Whether `f32` would lose digits.
    pub double: bool,
    /// The depth of integer audio.
    pub bits: Option<u16>,
    /// In hertz.
    pub rate: Option<u32>,
}
