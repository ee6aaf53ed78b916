//! The header of a WAV file. The samples after it are a packed array like any other.
//!
//! Symphonia and hound read neither RF64 nor big-endian files, and each lacks a further form: many channels, or 64-bit
//! floats and unknown lengths.

use std::fs::File;
use std::io::{Read, Seek};

use anyhow::{Context, Result, bail, ensure};

use super::encoding::Encoding;
use super::{Opened, Source, packed};

const PCM: u64 = 1;
const FLOAT: u64 = 3;
const EXTENSIBLE: u64 = 0xfffe;
/// The lengths that programs write when they stream: sox's, arecord's and ffmpeg's.
const UNKNOWN: [u64; 4] = [0x7fff_f000, 0x7fff_ffff, 0x8000_0000, 0xffff_ffff];

pub(super) fn open(mut file: File, source: &Source) -> Result<Opened> {
    let mut riff = [0; 12];
    file.read_exact(&mut riff).context("too short for a WAV file")?;
    ensure!(
        matches!((&riff[..4], &riff[8..]), (b"RIFF" | b"RIFX" | b"RF64" | b"BW64", b"WAVE")),
        "not a WAV file"
    );
    let big_endian = riff.starts_with(b"RIFX");
    let number = |bytes: &[u8]| {
        let add = |sum: u64, &byte: &u8| sum << 8 | u64::from(byte);
        if big_endian { bytes.iter().fold(0, add) } else { bytes.iter().rev().fold(0, add) }
    };

    let (mut format, mut long_size) = (None, None);
    let size = loop {
        let (mut header, mut start) = ([0; 8], [0; 40]);
        file.read_exact(&mut header).context("the file ends before its samples")?;
        let size = number(&header[4..]);
        if header.starts_with(b"data") {
            break long_size.unwrap_or(size);
        }
        let kept = size.min(start.len() as u64);
        file.read_exact(&mut start[..kept as usize]).context("the file ends before its samples")?;
        file.seek_relative((size.next_multiple_of(2) - kept) as i64)?;
        match &header[..4] {
            b"fmt " => format = Some(start),
            b"ds64" => long_size = Some(number(&start[8..16])),
            _ => {}
        }
    };

    let format = format.context("there is no format chunk before the samples")?;
    let [tag, channels, rate, block, bits] =
        [0..2, 2..4, 4..8, 12..14, 14..16].map(|field| number(&format[field]));
    let tag = if tag == EXTENSIBLE { number(&format[24..28]) } else { tag };
    ensure!(channels > 0 && rate > 0, "the header gives {channels} channels at {rate} Hz");
    let bytes = bits.div_ceil(8).max(block / channels);
    let kind = match tag {
        PCM if bytes == 1 => 'u',
        PCM => 'i',
        FLOAT => 'f',
        6 | 7 => bail!(
            "{} is not read; convert the file to PCM",
            if tag == 6 { "A-law" } else { "µ-law" }
        ),
        _ => bail!("compressed audio (format {tag:#x}) is not read; convert the file to PCM"),
    };
    let encoding = Encoding::new(kind, bytes as usize, false, big_endian)
        .filter(|_| tag == FLOAT || bytes <= 4);
    let encoding = encoding
        .with_context(|| format!("samples of {bytes} bytes are not read"))?
        .with_full_scale(0.0);

    // A recorder that was cut off leaves a length of 0, and the overall length is often wrong too.
    let (frame, rest) = (channels * bytes, file.metadata()?.len() - file.stream_position()?);
    let unknown = long_size.is_none()
        && UNKNOWN.iter().any(|&mark| size == mark || size == mark - mark % frame);
    let unfinished = size == 0 && number(&riff[4..8]) + 8 != file.metadata()?.len();
    let frames = if unknown || unfinished { rest } else { size } / frame;
    let mut opened = packed::open(file, source, encoding, [frames, channels], false)?;
    opened.layout.rate = Some(rate as u32);
    opened.layout.bits = (tag == PCM).then_some(8 * bytes as u16);
    Ok(opened)
}
