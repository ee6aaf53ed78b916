//! Binary arrays: NPY and raw samples.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use adaptive::Complex64;
use anyhow::{Context, Result, bail, ensure};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::{BATCH, Decoder, Opened, Source, select};
use crate::format::Layout;

/// Appends the values of little-endian bytes.
type Conversion = fn(&[u8], &mut Vec<Complex64>);

/// How one number is stored.
#[derive(Clone, Copy)]
struct Encoding {
    convert: Conversion,
    size: usize,
    complex: bool,
    big_endian: bool,
    /// Whether `f32` would lose digits.
    double: bool,
    /// What stands for zero, and for full scale.
    zero: f64,
    full_scale: f64,
}

/// The conversions of one number type: alone, and in pairs.
macro_rules! conversions {
    ($type:ty) => {
        [
            |bytes, values| {
                let numbers =
                    bytes.as_chunks().0.iter().map(|&bytes| <$type>::from_le_bytes(bytes));
                values.extend(numbers.map(|number| Complex64::from(number as f64)));
            },
            |bytes, values| {
                let (pairs, _) = bytes.as_chunks().0.as_chunks::<2>();
                let part = |bytes| <$type>::from_le_bytes(bytes) as f64;
                values.extend(pairs.iter().map(|&[re, im]| Complex64::new(part(re), part(im))));
            },
        ]
    };
}

impl Encoding {
    /// `kind` is `f`, `i` or `u`, and `part_size` is in bytes.
    fn new(kind: char, part_size: usize, complex: bool, big_endian: bool) -> Option<Self> {
        let conversions: [Conversion; 2] = match (kind, part_size) {
            ('f', 4) => conversions!(f32),
            ('f', 8) => conversions!(f64),
            ('i', 1) => conversions!(i8),
            ('i', 2) => conversions!(i16),
            ('i', 4) => conversions!(i32),
            ('i', 8) => conversions!(i64),
            ('u', 1) => conversions!(u8),
            ('u', 2) => conversions!(u16),
            ('u', 4) => conversions!(u32),
            ('u', 8) => conversions!(u64),
            _ => return None,
        };
        let (convert, size) = (conversions[usize::from(complex)], part_size << u8::from(complex));
        let double = part_size > if kind == 'f' { 4 } else { 2 };
        Some(Self { convert, size, complex, big_endian, double, zero: 0.0, full_scale: 1.0 })
    }

    /// From a SigMF name such as `ci16_le`. Integers are a converter's, so their range becomes ±1.
    fn named(datatype: &str) -> Option<Self> {
        let (name, order) = datatype.split_once('_').unwrap_or((datatype, "le"));
        let mut letters = name.chars();
        let (form, kind, bits) =
            (letters.next()?, letters.next()?, letters.as_str().parse::<u8>().ok()?);
        let known = matches!((form, order), ('r' | 'c', "le" | "be")) && bits % 8 == 0;
        let encoding =
            Self::new(kind, usize::from(bits / 8), form == 'c', order == "be").filter(|_| known)?;
        let half = 2f64.powi(i32::from(bits) - 1);
        Some(match kind {
            'i' => Self { full_scale: half, ..encoding },
            'u' => Self { zero: half - 0.5, full_scale: half, ..encoding },
            _ => encoding,
        })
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

pub(super) fn open_raw(
    file: File,
    source: &Source,
    datatype: &str,
    channels: u64,
) -> Result<Opened> {
    let encoding =
        Encoding::named(datatype).with_context(|| format!("unknown datatype {datatype:?}"))?;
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
fn open(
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
    let layout = Layout {
        channels: chosen.len(),
        complex: encoding.complex,
        double: encoding.double,
        bits: None,
        rate: None,
    };
    let (width, next_row, bytes, values) = (width as usize, 0, Vec::new(), Vec::new());
    let packed =
        Packed { file, encoding, start, rows, width, by_column, chosen, next_row, bytes, values };
    Ok(Opened { decoder: Box::new(packed), layout, frames: Some(rows) })
}

impl Packed {
    /// Appends `count` values to `self.values`, from the `first` in the file on.
    fn load(&mut self, first: u64, count: usize) -> Result<()> {
        let Encoding { convert, size, big_endian, zero, full_scale, .. } = self.encoding;
        self.bytes.resize(count * size, 0);
        self.file.seek(SeekFrom::Start(self.start + first * size as u64))?;
        self.file.read_exact(&mut self.bytes)?;
        if big_endian {
            self.bytes.chunks_exact_mut(self.encoding.part_size()).for_each(<[u8]>::reverse);
        }
        let loaded = self.values.len();
        convert(&self.bytes, &mut self.values);
        if full_scale != 1.0 {
            let zero = Complex64::new(zero, if self.encoding.complex { zero } else { 0.0 });
            self.values[loaded..]
                .iter_mut()
                .for_each(|value| *value = (*value - zero) / full_scale);
        }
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
