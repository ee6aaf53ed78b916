//! Binary arrays: NPY and raw cf32.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use adaptive::Complex64;
use anyhow::{Context, Result, bail, ensure};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::{BATCH, Decoder, Opened, Source, select};
use crate::format::Layout;

/// How one number is stored.
#[derive(Clone, Copy)]
struct Encoding {
    /// Appends the values of little-endian bytes.
    convert: fn(&[u8], &mut Vec<Complex64>),
    size: usize,
    complex: bool,
    big_endian: bool,
}

macro_rules! real {
    ($type:ty) => {
        |bytes, values| {
            let numbers = bytes.as_chunks().0.iter().map(|&bytes| <$type>::from_le_bytes(bytes));
            values.extend(numbers.map(|number| Complex64::from(number as f64)));
        }
    };
}

macro_rules! complex {
    ($part:ty) => {
        |bytes, values| {
            let (pairs, _) = bytes.as_chunks().0.as_chunks::<2>();
            let part = |bytes| f64::from(<$part>::from_le_bytes(bytes));
            values.extend(pairs.iter().map(|&[re, im]| Complex64::new(part(re), part(im))));
        }
    };
}

impl Encoding {
    fn new(kind: TypeChar, size: usize, big_endian: bool) -> Option<Self> {
        let convert: fn(&[u8], &mut Vec<Complex64>) = match (kind, size) {
            (TypeChar::Float, 4) => real!(f32),
            (TypeChar::Float, 8) => real!(f64),
            (TypeChar::Complex, 8) => complex!(f32),
            (TypeChar::Complex, 16) => complex!(f64),
            (TypeChar::Int, 1) => real!(i8),
            (TypeChar::Int, 2) => real!(i16),
            (TypeChar::Int, 4) => real!(i32),
            (TypeChar::Int, 8) => real!(i64),
            (TypeChar::Uint, 1) => real!(u8),
            (TypeChar::Uint, 2) => real!(u16),
            (TypeChar::Uint, 4) => real!(u32),
            (TypeChar::Uint, 8) => real!(u64),
            _ => return None,
        };
        Some(Self { convert, size, complex: kind == TypeChar::Complex, big_endian })
    }

    fn part_size(self) -> usize {
        if self.complex { self.size / 2 } else { self.size }
    }
}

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
    values: Vec<Complex64>,
}

pub(super) fn open_cf32(file: File, source: &Source) -> Result<Opened> {
    let len = file.metadata()?.len();
    ensure!(len % 8 == 0, "{len} bytes are not a whole number of 8-byte cf32 samples");
    let encoding = Encoding { convert: complex!(f32), size: 8, complex: true, big_endian: false };
    open(file, source, encoding, [len / 8, 1], false, false)
}

pub(super) fn open_npy(mut file: File, source: &Source) -> Result<Opened> {
    let header = NpyHeader::from_reader(&mut file).context("not an NPY file")?;
    let refusal = || {
        format!("dtype {} is not an integer, or a float of 32 or 64 bits", header.dtype().descr())
    };
    let DType::Plain(dtype) = header.dtype() else { bail!(refusal()) };
    let (kind, size) = (dtype.type_char(), dtype.size_field() as usize);
    let big_endian = dtype.endianness() == Endianness::Big;
    let encoding = Encoding::new(kind, size, big_endian).with_context(refusal)?;
    let shape = match *header.shape() {
        [len] | [1, len] => [len, 1],
        [rows, width] => [rows, width],
        ref shape => bail!("the shape is {shape:?}, but must be (samples,) or (samples, channels)"),
    };
    let exact_in_f32 = if matches!(kind, TypeChar::Int | TypeChar::Uint) { 2 } else { 4 };
    let double = encoding.part_size() > exact_in_f32;
    open(file, source, encoding, shape, header.order() == Order::Fortran, double)
}

/// `file` stands at the first value.
fn open(
    mut file: File,
    source: &Source,
    encoding: Encoding,
    [rows, width]: [u64; 2],
    by_column: bool,
    double: bool,
) -> Result<Opened> {
    let start = file.stream_position()?;
    let present = (file.metadata()?.len() - start) / encoding.size as u64;
    let promised = rows.saturating_mul(width);
    ensure!(
        present >= promised,
        "the file is cut short: it has {present} of its {promised} values"
    );
    let chosen = source.choose(width as usize, &[])?;
    let layout = Layout { channels: chosen.len(), complex: encoding.complex, double, rate: None };
    let (width, next_row, bytes, values) = (width as usize, 0, Vec::new(), Vec::new());
    let packed =
        Packed { file, encoding, start, rows, width, by_column, chosen, next_row, bytes, values };
    Ok(Opened { decoder: Box::new(packed), layout, frames: Some(rows) })
}

impl Packed {
    /// Appends `count` values to `self.values`, from the `first` in the file on.
    fn load(&mut self, first: u64, count: usize) -> Result<()> {
        let Encoding { convert, size, big_endian, .. } = self.encoding;
        self.bytes.resize(count * size, 0);
        self.file.seek(SeekFrom::Start(self.start + first * size as u64))?;
        self.file.read_exact(&mut self.bytes)?;
        if big_endian {
            self.bytes.chunks_exact_mut(self.encoding.part_size()).for_each(<[u8]>::reverse);
        }
        convert(&self.bytes, &mut self.values);
        Ok(())
    }
}

impl Decoder for Packed {
    fn decode(&mut self, samples: &mut Vec<Complex64>) -> Result<()> {
        let rows =
            (self.rows - self.next_row).min(BATCH.div_ceil(self.width).max(64) as u64) as usize;
        self.values.clear();
        if self.by_column {
            for k in 0..self.chosen.len() {
                self.load(self.chosen[k] as u64 * self.rows + self.next_row, rows)?;
            }
            (0..rows).for_each(|row| samples.extend(self.values[row..].iter().step_by(rows)));
        } else {
            self.load(self.next_row * self.width as u64, rows * self.width)?;
            select(samples, &self.values, self.width, &self.chosen);
        }
        self.next_row += rows as u64;
        Ok(())
    }
}
