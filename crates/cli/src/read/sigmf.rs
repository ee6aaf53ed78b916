//! SigMF: raw samples, described by a JSON file beside them.

use std::fs::File;
use std::io::BufReader;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::{Opened, Source, packed};

#[derive(Deserialize)]
struct Metadata {
    global: Global,
    #[serde(default)]
    captures: Vec<Capture>,
}

#[derive(Deserialize)]
struct Global {
    #[serde(rename = "core:datatype")]
    datatype: String,
    #[serde(rename = "core:sample_rate")]
    sample_rate: Option<f64>,
    #[serde(rename = "core:num_channels")]
    channels: Option<u64>,
    #[serde(rename = "core:trailing_bytes", default)]
    trailing_bytes: u64,
}

#[derive(Deserialize)]
struct Capture {
    #[serde(rename = "core:header_bytes", default)]
    header_bytes: u64,
}

pub(super) fn open(source: &Source) -> Result<Opened> {
    let sibling = |extension| {
        let path = source.path.with_extension(extension);
        File::open(&path).with_context(|| path.display().to_string())
    };
    let metadata = serde_json::from_reader(BufReader::new(sibling("sigmf-meta")?));
    let Metadata { global, captures } = metadata.context("not SigMF metadata")?;
    let only_samples = global.trailing_bytes == 0 && captures.iter().all(|c| c.header_bytes == 0);
    ensure!(only_samples, "data files with header or trailing bytes are not supported");
    let mut opened = packed::open_raw(
        sibling("sigmf-data")?,
        source,
        &global.datatype,
        global.channels.unwrap_or(1),
    )?;
    opened.layout.rate =
        global.sample_rate.map(|rate| rate.round() as u32).filter(|&rate| rate > 0);
    Ok(opened)
}
