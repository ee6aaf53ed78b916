//! The formats that are written.

use std::fs::File;
use std::io::{BufWriter, Write};

use adaptive::{Complex32, Complex64, Scalar};
use anyhow::{Context, Result, ensure};
use npyz::{AutoSerialize, NpyWriter, WriterBuilder};

use crate::format::Layout;

/// One format's way of writing interleaved frames, a complex value as two parts.
pub trait Encoder {
    fn encode(&mut self, parts: &[f64]) -> Result<()>;
    fn finish(self: Box<Self>) -> Result<()>;

    /// The values so far that were beyond full scale.
    fn clipped(&self) -> u64 {
        0
    }
}

fn values(parts: &[f64], complex: bool) -> impl Iterator<Item = Complex64> {
    let value = |parts: &[f64]| Complex64::new(parts[0], parts.get(1).copied().unwrap_or(0.0));
    parts.chunks_exact(1 + usize::from(complex)).map(value)
}

/// 32-bit float, which cannot clip, unless the layout has a depth. A complex channel becomes two.
pub struct Wav {
    writer: hound::WavWriter<BufWriter<File>>,
    full_scale: Option<f64>,
    clipped: u64,
}

impl Wav {
    pub fn new(file: BufWriter<File>, layout: Layout) -> Result<Self> {
        let parts = if layout.complex { 2 } else { 1 };
        let sample_rate =
            layout.rate.context("the input has no sample rate; give one with --rate")?;
        let channels = u16::try_from(parts * layout.channels)?;
        let byte_rate = sample_rate.checked_mul(32 * u32::from(channels));
        ensure!(byte_rate.is_some(), "a rate of {sample_rate} Hz is too high for WAV; use .npy");
        let sample_format =
            layout.bits.map_or(hound::SampleFormat::Float, |_| hound::SampleFormat::Int);
        let (bits_per_sample, full_scale) =
            (layout.bits.unwrap_or(32), layout.bits.map(|bits| f64::from(bits - 1).exp2()));
        let spec = hound::WavSpec { channels, sample_rate, bits_per_sample, sample_format };
        Ok(Self { writer: hound::WavWriter::new(file, spec)?, full_scale, clipped: 0 })
    }
}

impl Encoder for Wav {
    fn encode(&mut self, parts: &[f64]) -> Result<()> {
        let size = u64::from(self.writer.spec().bits_per_sample / 8);
        let bytes = size * (u64::from(self.writer.len()) + parts.len() as u64);
        ensure!(bytes < u64::from(u32::MAX) - 100, "WAV cannot hold over 4 GiB; use .npy");
        let Some(full_scale) = self.full_scale else {
            return Ok(parts.iter().try_for_each(|&part| self.writer.write_sample(part as f32))?);
        };
        for part in parts {
            let level = (part * full_scale).round();
            let kept = level.clamp(-full_scale, full_scale - 1.0);
            self.clipped += u64::from(kept != level);
            self.writer.write_sample(kept as i32)?;
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<()> {
        Ok(self.writer.finalize()?)
    }

    fn clipped(&self) -> u64 {
        self.clipped
    }
}

/// As `numpy.savetxt` writes it, with the fewest digits that read back exactly.
pub struct Table {
    file: BufWriter<File>,
    separator: char,
    layout: Layout,
}

impl Table {
    pub fn new(
        mut file: BufWriter<File>,
        name: &str,
        separator: char,
        layout: Layout,
    ) -> Result<Self> {
        let names: Vec<String> = match layout.channels {
            1 => vec![name.into()],
            count => (1..=count).map(|channel| format!("{name}_{channel}")).collect(),
        };
        writeln!(file, "# {}", names.join(&separator.to_string()))?;
        Ok(Self { file, separator, layout })
    }
}

impl Encoder for Table {
    fn encode(&mut self, parts: &[f64]) -> Result<()> {
        let Layout { channels, complex, double, .. } = self.layout;
        for (sample, column) in values(parts, complex).zip((1..=channels).cycle()) {
            let (single, end) = (
                sample.convert::<Complex32>(),
                if column < channels { self.separator } else { '\n' },
            );
            match (complex, double) {
                (false, false) => write!(self.file, "{:?}{end}", single.re),
                (false, true) => write!(self.file, "{:?}{end}", sample.re),
                (true, false) => write!(self.file, "{:?}{:+?}j{end}", single.re, single.im),
                (true, true) => write!(self.file, "{:?}{:+?}j{end}", sample.re, sample.im),
            }?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        Ok(self.file.flush()?)
    }
}

/// Little-endian `f32`, alone or in pairs.
pub struct Raw<W> {
    file: W,
    bytes: Vec<u8>,
}

impl<W> Raw<W> {
    pub fn new(file: W) -> Self {
        Self { file, bytes: Vec::new() }
    }
}

impl<W: Write> Encoder for Raw<W> {
    fn encode(&mut self, parts: &[f64]) -> Result<()> {
        self.bytes.clear();
        self.bytes.extend(parts.iter().flat_map(|&part| (part as f32).to_le_bytes()));
        self.file.write_all(&self.bytes)?;
        Ok(self.file.flush()?)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}

pub fn npy<T: Scalar + AutoSerialize>(
    file: BufWriter<File>,
    channels: usize,
) -> Result<Box<dyn Encoder>> {
    let options = npyz::WriteOptions::<T>::new().default_dtype().writer(file);
    Ok(Box::new(if channels > 1 {
        options.begin_2d(channels as u64)?
    } else {
        options.begin_1d()?
    }))
}

impl<T: Scalar + AutoSerialize> Encoder for NpyWriter<T, BufWriter<File>> {
    fn encode(&mut self, parts: &[f64]) -> Result<()> {
        Ok(self.extend(values(parts, T::IS_COMPLEX).map(Scalar::convert))?)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        Ok(NpyWriter::finish(*self)?)
    }
}
