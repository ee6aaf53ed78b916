//! From the bytes of binary numbers to their values.

use anyhow::{Context, Result};

use crate::format::Layout;

/// Appends the numbers in little-endian bytes.
type Conversion = fn(&[u8], &mut Vec<f64>);

/// How one number is stored.
#[derive(Clone, Copy)]
pub struct Encoding {
    convert: Conversion,
    pub size: usize,
    complex: bool,
    big_endian: bool,
    /// `f`, `i` or `u`.
    kind: char,
    /// What stands for zero, and for full scale.
    zero: f64,
    full_scale: f64,
}

macro_rules! conversion {
    ($type:ty) => {
        conversion!(|bytes| <$type>::from_le_bytes(bytes))
    };
    (|$bytes:pat_param| $number:expr) => {
        |bytes, parts| parts.extend(bytes.as_chunks().0.iter().map(|&$bytes| $number as f64))
    };
}

impl Encoding {
    /// `kind` is `f`, `i` or `u`, and `part_size` is in bytes.
    pub fn new(kind: char, part_size: usize, complex: bool, big_endian: bool) -> Option<Self> {
        let convert: Conversion = match (kind, part_size) {
            ('f', 4) => conversion!(f32),
            ('f', 8) => conversion!(f64),
            ('i', 1) => conversion!(i8),
            ('i', 2) => conversion!(i16),
            ('i', 3) if !complex => {
                conversion!(|[a, b, c]| (i32::from_le_bytes([0, a, b, c]) >> 8))
            }
            ('i', 4) => conversion!(i32),
            ('i', 8) => conversion!(i64),
            ('u', 1) => conversion!(u8),
            ('u', 2) => conversion!(u16),
            ('u', 4) => conversion!(u32),
            ('u', 8) => conversion!(u64),
            _ => return None,
        };
        let size = part_size << u8::from(complex);
        Some(Self { convert, size, complex, big_endian, kind, zero: 0.0, full_scale: 1.0 })
    }

    /// From a SigMF name such as `ci16_le`.
    pub fn named(datatype: &str) -> Result<Self> {
        let parse = || {
            let (name, order) = datatype.split_once('_').unwrap_or((datatype, "le"));
            let mut letters = name.chars();
            let (form, kind, bits) =
                (letters.next()?, letters.next()?, letters.as_str().parse::<u8>().ok()?);
            let known = matches!((form, order), ('r' | 'c', "le" | "be")) && bits % 8 == 0;
            Self::new(kind, usize::from(bits / 8), form == 'c', order == "be").filter(|_| known)
        };
        Ok(parse().with_context(|| format!("unknown datatype {datatype:?}"))?.with_full_scale(-0.5))
    }

    /// For a converter's integers, whose range becomes ±1. Unsigned ones have their zero at half the range plus `offset`.
    pub fn with_full_scale(self, offset: f64) -> Self {
        let half = 2f64.powi(8 * self.part_size() as i32 - 1);
        match self.kind {
            'i' => Self { full_scale: half, ..self },
            'u' => Self { zero: half + offset, full_scale: half, ..self },
            _ => self,
        }
    }

    pub fn layout(self, channels: usize) -> Layout {
        let double = self.part_size() > if self.kind == 'f' { 4 } else { 3 };
        Layout { channels, complex: self.complex, double, bits: None, rate: None }
    }

    /// Appends the real and any imaginary parts in `bytes`, which it may reorder.
    pub fn decode(self, bytes: &mut [u8], values: &mut Vec<f64>) {
        if self.big_endian {
            bytes.chunks_exact_mut(self.part_size()).for_each(<[u8]>::reverse);
        }
        let known = values.len();
        (self.convert)(bytes, values);
        if self.full_scale != 1.0 {
            let unit = self.full_scale.recip();
            values[known..].iter_mut().for_each(|value| *value = (*value - self.zero) * unit);
        }
    }

    /// The numbers in a value.
    pub fn parts(self) -> usize {
        1 + usize::from(self.complex)
    }

    fn part_size(self) -> usize {
        self.size / self.parts()
    }
}
