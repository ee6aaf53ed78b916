//! Signals to files, a piece at a time.

mod staged;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use adaptive::{Complex32, Complex64, Scalar};
use anyhow::{Context, Result, bail, ensure};
use npyz::{AutoSerialize, NpyWriter, WriterBuilder};
use simulate::plot::{self, Chart};

use crate::format::{CF32, Format, Layout, has_extension};
pub use staged::{Staged, check_targets};

/// One format's way of writing interleaved frames.
trait Encoder {
    fn encode(&mut self, samples: &[Complex64]) -> Result<()>;
    fn finish(self: Box<Self>) -> Result<()>;

    /// The values so far that were beyond full scale.
    fn clipped(&self) -> u64 {
        0
    }
}

pub struct Writer {
    staged: Staged,
    encoder: Box<dyn Encoder>,
    /// Whether the format holds only `f32`.
    single: bool,
    widened: Vec<Complex64>,
}

impl Writer {
    /// `name` heads the columns of a table. `frames` must be given for several channels.
    pub fn open(
        target: Option<&Path>,
        name: &str,
        layout: Layout,
        frames: Option<usize>,
    ) -> Result<Option<Self>> {
        target.map(|target| Self::new(target, name, layout, frames)).transpose()
    }

    /// The same for an output that was asked for.
    pub fn new(target: &Path, name: &str, layout: Layout, frames: Option<usize>) -> Result<Self> {
        let staged = Staged::new(target)?;
        let opened = Format::of(staged.target()).and_then(|format| {
            let file = BufWriter::with_capacity(1 << 16, staged.file()?);
            let shape = frames.filter(|_| layout.channels > 1).map(|n| [n, layout.channels]);
            let encoder: Box<dyn Encoder> = match (format, layout.complex, layout.double) {
                (Format::Wav, ..) => Box::new(Wav::new(file, layout)?),
                (Format::Table(separator), ..) => {
                    Box::new(Table::new(file, name, separator, layout)?)
                }
                (Format::Raw(CF32), ..) => Box::new(Cf32(file)),
                (Format::Raw(_) | Format::SigMf, ..) => {
                    bail!("this format is only read; use .cf32")
                }
                (Format::Npy, false, false) => npy::<f32>(file, shape)?,
                (Format::Npy, false, true) => npy::<f64>(file, shape)?,
                (Format::Npy, true, false) => npy::<Complex32>(file, shape)?,
                (Format::Npy, true, true) => npy::<Complex64>(file, shape)?,
            };
            Ok((encoder, matches!(format, Format::Wav | Format::Raw(_))))
        });
        let (encoder, single) = opened.with_context(|| staged.name())?;
        Ok(Self { staged, encoder, single, widened: Vec::new() })
    }

    pub fn write<T: Scalar>(&mut self, samples: &[T]) -> Result<()> {
        self.widened.clear();
        self.widened.extend(samples.iter().map(|sample| sample.cast::<Complex64>()));
        let fits = |sample: &T| sample.cast::<Complex32>().is_finite();
        let (narrowed, name) = (self.single && size_of::<T::Real>() > 4, || self.staged.name());
        ensure!(!narrowed || samples.iter().all(fits), "{}: values are too large for f32", name());
        self.encoder.encode(&self.widened).with_context(name)
    }

    pub fn clipped(&self) -> u64 {
        self.encoder.clipped()
    }

    /// The complete file, ready to be put in place.
    pub fn finish(self) -> Result<Staged> {
        self.encoder.finish().with_context(|| self.staged.name())?;
        Ok(self.staged)
    }
}

pub struct Plot(Staged);

impl Plot {
    pub fn open(target: Option<&Path>) -> Result<Option<Self>> {
        let is_svg = |path: &Path| has_extension(path, "svg");
        ensure!(target.is_none_or(is_svg), "the file for --plot must end in .svg");
        Ok(target.map(Staged::new).transpose()?.map(Self))
    }
}

/// Completes every output, and only then puts them in place.
pub fn commit(
    writers: impl IntoIterator<Item = Option<Writer>>,
    plot: Option<Plot>,
    charts: impl FnOnce() -> Vec<Chart>,
) -> Result<()> {
    let complete = writers.into_iter().flatten().map(Writer::finish);
    commit_files(complete.collect::<Result<Vec<_>>>()?, plot, charts)
}

/// The same for files that are already written.
pub fn commit_files(
    complete: impl IntoIterator<Item = Staged>,
    plot: Option<Plot>,
    charts: impl FnOnce() -> Vec<Chart>,
) -> Result<()> {
    let mut complete: Vec<Staged> = complete.into_iter().collect();
    if let Some(Plot(staged)) = plot {
        staged.fill(|file| file.write_all(plot::svg(&charts()).as_bytes()))?;
        complete.push(staged);
    }
    complete.into_iter().try_for_each(Staged::commit)
}

/// 32-bit float, which cannot clip, unless the layout has a depth. A complex channel becomes two.
struct Wav {
    writer: hound::WavWriter<BufWriter<File>>,
    parts: usize,
    full_scale: Option<f64>,
    clipped: u64,
}

impl Wav {
    fn new(file: BufWriter<File>, layout: Layout) -> Result<Self> {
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
        Ok(Self { writer: hound::WavWriter::new(file, spec)?, parts, full_scale, clipped: 0 })
    }
}

impl Encoder for Wav {
    fn encode(&mut self, samples: &[Complex64]) -> Result<()> {
        let size = u64::from(self.writer.spec().bits_per_sample / 8);
        let bytes = size * (u64::from(self.writer.len()) + (self.parts * samples.len()) as u64);
        ensure!(bytes < u64::from(u32::MAX) - 100, "WAV cannot hold over 4 GiB; use .npy");
        for sample in samples {
            for &part in &[sample.re, sample.im][..self.parts] {
                let Some(full_scale) = self.full_scale else {
                    self.writer.write_sample(part as f32)?;
                    continue;
                };
                let level = (part * full_scale).round();
                let kept = level.clamp(-full_scale, full_scale - 1.0);
                self.clipped += u64::from(kept != level);
                self.writer.write_sample(kept as i32)?;
            }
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
struct Table {
    file: BufWriter<File>,
    separator: char,
    layout: Layout,
}

impl Table {
    fn new(mut file: BufWriter<File>, name: &str, separator: char, layout: Layout) -> Result<Self> {
        let names: Vec<String> = match layout.channels {
            1 => vec![name.into()],
            count => (1..=count).map(|channel| format!("{name}_{channel}")).collect(),
        };
        writeln!(file, "# {}", names.join(&separator.to_string()))?;
        Ok(Self { file, separator, layout })
    }
}

impl Encoder for Table {
    fn encode(&mut self, samples: &[Complex64]) -> Result<()> {
        let Layout { channels, complex, double, .. } = self.layout;
        for (sample, column) in samples.iter().zip((1..=channels).cycle()) {
            let (single, end) =
                (sample.cast::<Complex32>(), if column < channels { self.separator } else { '\n' });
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

struct Cf32(BufWriter<File>);

impl Encoder for Cf32 {
    fn encode(&mut self, samples: &[Complex64]) -> Result<()> {
        let mut parts = samples.iter().flat_map(|sample| [sample.re as f32, sample.im as f32]);
        Ok(parts.try_for_each(|part| self.0.write_all(&part.to_le_bytes()))?)
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        Ok(self.0.flush()?)
    }
}

fn npy<T>(file: BufWriter<File>, shape: Option<[usize; 2]>) -> Result<Box<dyn Encoder>>
where
    T: Scalar + AutoSerialize,
{
    let options = npyz::WriteOptions::<T>::new().default_dtype().writer(file);
    Ok(Box::new(match shape {
        Some(shape) => options.shape(&shape.map(|len| len as u64)).begin_nd()?,
        None => options.begin_1d()?,
    }))
}

impl<T: Scalar + AutoSerialize> Encoder for NpyWriter<T, BufWriter<File>> {
    fn encode(&mut self, samples: &[Complex64]) -> Result<()> {
        Ok(self.extend(samples.iter().map(|sample| sample.cast()))?)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        Ok(NpyWriter::finish(*self)?)
    }
}
