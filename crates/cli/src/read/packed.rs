//! Binary arrays: NPY, raw samples and the body of a WAV file.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use anyhow::{Context, Result, bail, ensure};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::encoding::Encoding;
use super::{BATCH, Decoder, Opened, Source, select};

struct Packed {
    file: File,
    encoding: Encoding,
    /// Where the first value lies in the file.
    start: u64,
    rows: u64,
    width: usize,
    by_column: bool,
    chosen: Vec<usize>,
    next_row: u64,
    bytes: Vec<u8>,
}

pub(super) fn open_raw(
    file: File,
    source: &Source,
    datatype: &str,
    channels: u64,
) -> Result<Opened> {
    let encoding = Encoding::named(datatype)?;
    let (len, frame) =
        (file.metadata()?.len(), channels.max(1).saturating_mul(encoding.size as u64));
    ensure!(
        len % frame == 0,
        "{len} bytes are not a whole number of {frame}-byte {datatype} samples"
    );
    open(file, source, encoding, [len / frame, channels], false)
}

pub(super) fn open_npy(mut file: File, source: &Source) -> Result<Opened> {
    let header = NpyHeader::from_reader(&mut file).context("not an NPY file")?;
    let refusal = || {
        format!("dtype {} is not an integer, or a float of 32 or 64 bits", header.dtype().descr())
    };
    let DType::Plain(dtype) = header.dtype() else { bail!(refusal()) };
    let (kind, size) = match (dtype.type_char(), dtype.size_field() as usize) {
        (TypeChar::Complex, size) => ('f', size / 2),
        (TypeChar::Float, size) => ('f', size),
        (TypeChar::Int, size) => ('i', size),
        (TypeChar::Uint, size) => ('u', size),
        _ => bail!(refusal()),
    };
    let complex = dtype.type_char() == TypeChar::Complex;
    let big_endian = dtype.endianness() == Endianness::Big;
    let encoding = Encoding::new(kind, size, complex, big_endian).with_context(refusal)?;
    let shape = match *header.shape() {
        [len] | [1, len] => [len, 1],
        [rows, width] => [rows, width],
        ref shape => bail!("the shape is {shape:?}, but must be (samples,) or (samples, channels)"),
    };
    open(file, source, encoding, shape, header.order() == Order::Fortran)
}

/// `file` stands at the first value.
pub(super) fn open(
    mut file: File,
    source: &Source,
    encoding: Encoding,
    [rows, width]: [u64; 2],
    by_column: bool,
) -> Result<Opened> {
    let start = file.stream_position()?;
    let present = (file.metadata()?.len() - start) / encoding.size as u64;
    let promised = rows.saturating_mul(width);
    ensure!(
        present >= promised,
        "the file is cut short: it has {present} of its {promised} values"
    );
    let chosen = source.choose(width as usize, &[])?;
    let layout = encoding.layout(chosen.len());
    let (width, next_row, bytes) = (width as usize, 0, Vec::new());
    let packed = Packed { file, encoding, start, rows, width, by_column, chosen, next_row, bytes };
    Ok(Opened { decoder: Box::new(packed), layout, frames: Some(rows) })
}

impl Packed {
    /// Appends `count` values to `parts`, from the `first` in the file on.
    fn load(&mut self, first: u64, count: usize, parts: &mut Vec<f64>) -> Result<()> {
        let size = self.encoding.size;
        self.bytes.resize(count * size, 0);
        self.file.seek(SeekFrom::Start(self.start + first * size as u64))?;
        self.file.read_exact(&mut self.bytes)?;
        self.encoding.decode(&mut self.bytes, parts);
        Ok(())
    }
}

impl Decoder for Packed {
    fn decode(&mut self, parts: &mut Vec<f64>) -> Result<()> {
        let rows =
            (self.rows - self.next_row).min(BATCH.div_ceil(self.width).max(64) as u64) as usize;
        let size = self.encoding.parts();
        if self.by_column {
            let mut columns = Vec::new();
            for k in 0..self.chosen.len() {
                self.load(self.chosen[k] as u64 * self.rows + self.next_row, rows, &mut columns)?;
            }
            (0..rows).for_each(|row| {
                parts.extend(columns.chunks(size).skip(row).step_by(rows).flatten())
            });
        } else {
            self.load(self.next_row * self.width as u64, rows * self.width, parts)?;
            select(parts, size, self.width, &self.chosen);
        }
        self.next_row += rows as u64;
        Ok(())
    }
}
