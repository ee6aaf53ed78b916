//! Signals to files, a piece at a time.

mod encoders;
mod staged;

use std::io::{BufWriter, stdout};
use std::path::Path;

use adaptive::{Complex32, Complex64, Scalar};
use anyhow::{Context, Result, bail, ensure};
use simulate::plot::{self, Chart};

use crate::format::{CF32, F32, Format, Layout, has_extension};
use encoders::{Encoder, Raw, Table, Wav, npy};
pub use staged::{Staged, check_targets, is_pipe};

pub struct Writer {
    /// Standard output has none.
    staged: Option<Staged>,
    name: String,
    encoder: Box<dyn Encoder>,
    /// Whether the format holds only `f32`.
    single: bool,
    complex: bool,
    parts: Vec<f64>,
}

impl Writer {
    /// `name` heads the columns of a table.
    pub fn open(target: Option<&Path>, name: &str, layout: Layout) -> Result<Option<Self>> {
        target.map(|target| Self::new(target, name, layout)).transpose()
    }

    /// Raw `f32` or `cf32`, passed on as soon as it is written.
    pub fn pipe(layout: Layout) -> Self {
        let encoder = Box::new(Raw::new(stdout()));
        Self {
            staged: None,
            name: "standard output".into(),
            encoder,
            single: true,
            complex: layout.complex,
            parts: Vec::new(),
        }
    }

    /// [`Self::open`] for an output that was asked for.
    pub fn new(target: &Path, name: &str, layout: Layout) -> Result<Self> {
        let staged = Staged::new(target)?;
        let opened = Format::of(staged.target()).and_then(|format| {
            let file = BufWriter::with_capacity(1 << 16, staged.file()?);
            let Layout { channels, complex, .. } = layout;
            let encoder: Box<dyn Encoder> = match (format, layout.complex, layout.double) {
                (Format::Wav, ..) => Box::new(Wav::new(file, layout)?),
                (Format::Table(separator), ..) => {
                    Box::new(Table::new(file, name, separator, layout)?)
                }
                (Format::Raw(CF32), ..) => Box::new(Raw::new(file)),
                (Format::Raw(F32), ..) if !complex => Box::new(Raw::new(file)),
                (Format::Flac, ..) => bail!("FLAC is only read; use .wav"),
                (Format::Raw(_) | Format::SigMf, ..) => {
                    bail!("this signal cannot be written in this format; use .cf32")
                }
                (Format::Npy, false, false) => npy::<f32>(file, channels)?,
                (Format::Npy, false, true) => npy::<f64>(file, channels)?,
                (Format::Npy, true, false) => npy::<Complex32>(file, channels)?,
                (Format::Npy, true, true) => npy::<Complex64>(file, channels)?,
            };
            let single = matches!(format, Format::Wav | Format::Raw(_));
            Ok((encoder, single, complex || matches!(format, Format::Raw(CF32))))
        });
        let (encoder, single, complex) = opened.with_context(|| staged.name())?;
        Ok(Self {
            name: staged.name(),
            staged: Some(staged),
            encoder,
            single,
            complex,
            parts: Vec::new(),
        })
    }

    pub fn write<T: Scalar>(&mut self, samples: &[T]) -> Result<()> {
        self.parts.clear();
        let wide = samples.iter().map(|sample| sample.convert::<Complex64>());
        if self.complex {
            self.parts.extend(wide.flat_map(|sample| [sample.re, sample.im]));
        } else {
            self.parts.extend(wide.map(|sample| sample.re));
        }
        let fits = |sample: &T| sample.convert::<Complex32>().is_finite();
        let (narrowed, name) = (self.single && size_of::<T::Real>() > 4, || self.name.clone());
        ensure!(!narrowed || samples.iter().all(fits), "{}: values are too large for f32", name());
        self.encoder.encode(&self.parts).with_context(name)
    }

    pub fn clipped(&self) -> u64 {
        self.encoder.clipped()
    }

    /// The complete file, ready to be put in place.
    pub fn finish(self) -> Result<Option<Staged>> {
        self.encoder.finish().context(self.name)?;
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
    commit_files(finish(writers)?, plot, charts)
}

pub fn finish(writers: impl IntoIterator<Item = Option<Writer>>) -> Result<Vec<Staged>> {
    writers.into_iter().flatten().filter_map(|writer| writer.finish().transpose()).collect()
}

/// The same for files that are already written, which are put in place in their order.
pub fn commit_files(
    complete: impl IntoIterator<Item = Staged>,
    plot: Option<Plot>,
    charts: impl FnOnce() -> Vec<Chart>,
) -> Result<()> {
    let mut complete: Vec<Staged> = complete.into_iter().collect();
    if let Some(Plot(staged)) = plot {
        staged.fill(|file| file.write_all(plot::svg(&charts()).as_bytes()))?;
        complete.insert(0, staged);
    }
    complete.into_iter().try_for_each(Staged::commit)
}
