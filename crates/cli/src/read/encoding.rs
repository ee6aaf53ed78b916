//! From the bytes of binary numbers to their values.

use adaptive::Complex64;
use anyhow::{Context, Result};

use crate::format::Layout;

/// Appends the values of little-endian bytes.
type Conversion = fn(&[u8], &mut Vec<Complex64>);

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
    pub fn new(kind: char, part_size: usize, complex: bool, big_endian: bool) -> Option<Self> {
        let conversions: [Conversion; 2] = match (kind, part_size) {
            ('f', 4) => conversions!(f32),
            ('f', 8) => conversions!(f64),
            ('i', 1) => conversions!(i8),
            ('i', 2) => conversions!(i16),
            ('i', 3) if !complex => {
                [|bytes, values| {
                    let numbers = bytes
                        .as_chunks()
                        .0
                        .iter()
                        .map(|&[a, b, c]| i32::from_le_bytes([0, a, b, c]) >> 8);
                    values.extend(numbers.map(|number| Complex64::from(f64::from(number))));
                }; 2]
            }
            ('i', 4) => conversions!(i32),
            ('i', 8) => conversions!(i64),
            ('u', 1) => conversions!(u8),
            ('u', 2) => conversions!(u16),
            ('u', 4) => conversions!(u32),
            ('u', 8) => conversions!(u64),
            _ => return None,
        };
        let (convert, size) = (conversions[usize::from(complex)], part_size << u8::from(complex));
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

    /// Appends the values of `bytes`, which it may reorder.
    pub fn decode(self, bytes: &mut [u8], values: &mut Vec<Complex64>) {
        if self.big_endian {
            bytes.chunks_exact_mut(self.part_size()).for_each(<[u8]>::reverse);
        }
        let known = values.len();
        (self.convert)(bytes, values);
        if self.full_scale != 1.0 {
            let zero = Complex64::new(self.zero, if self.complex { self.zero } else { 0.0 });
            let unit = self.full_scale.recip();
            values[known..].iter_mut().for_each(|value| *value = (*value - zero) * unit);
        }
    }

    fn part_size(self) -> usize {
        if self.complex { self.size / 2 } else { self.size }
    }
}
