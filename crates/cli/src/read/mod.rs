//! Signals from files, a piece at a time.

mod columns;
mod encoding;
mod flac;
mod matrix_market;
mod packed;
mod pipe;
mod sigmf;
mod table;
mod wav;

use std::fs::File;
use std::path::Path;

use adaptive::{Complex64, Scalar};
use anyhow::{Context, Result, bail, ensure};

use crate::console::progress_bar;
use crate::format::{Format, Layout};
pub use columns::Source;
pub use matrix_market::MatrixFile;
pub use pipe::RawType;
pub use table::{Column, Examples};

/// One format's way of reading the chosen columns.
trait Decoder {
    /// Puts the next frames in the empty `parts`, a complex value as two. It gives none only at the end of the file.
    fn decode(&mut self, parts: &mut Vec<f64>) -> Result<()>;
}

struct Opened {
    decoder: Box<dyn Decoder>,
    layout: Layout,
    /// For the progress bar; it may be an estimate.
    frames: Option<u64>,
}

/// About how many samples a decoder gives at once.
const BATCH: usize = 8192;

pub struct Reader {
    pub source: Source,
    pub layout: Layout,
    pub expected_frames: Option<u64>,
    decoder: Box<dyn Decoder>,
    decoded: Vec<f64>,
    /// The samples handed out so far.
    taken: u64,
}

impl Reader {
    /// With `iq`, each two real columns make one complex channel.
    pub fn open(source: &Source, iq: bool) -> Result<Self> {
        let opened = Self::open_by_format(source);
        opened
            .and_then(|opened| Self::new(opened, source, iq))
            .with_context(|| source.path.display().to_string())
    }

    /// The same for standard input, which has `channels` of this type.
    pub fn open_pipe(source: &Source, iq: bool, raw: RawType, channels: usize) -> Result<Self> {
        pipe::open(source, raw, channels)
            .and_then(|opened| Self::new(opened, source, iq))
            .context("standard input")
    }

    fn open_by_format(source: &Source) -> Result<Opened> {
        ensure!(!source.is_pipe(), "only `filter` reads standard input");
        let (file, format) = (open_file(&source.path)?, Format::of(&source.path)?);
        match format {
            Format::Flac => flac::open(file, source),
            Format::Wav => wav::open(file, source),
            Format::Table(_) => table::open(file, source),
            Format::Npy => packed::open_npy(file, source),
            Format::Raw(datatype) => packed::open_raw(file, source, datatype, 1),
            Format::SigMf => sigmf::open(source),
        }
    }

    fn new(
        Opened { decoder, mut layout, frames }: Opened,
        source: &Source,
        iq: bool,
    ) -> Result<Self> {
        if iq && !layout.complex {
            let count = layout.channels;
            ensure!(count % 2 == 0, "--iq needs columns in pairs, but the count is {count}");
            (layout.channels, layout.complex) = (count / 2, true);
        }
        let source = source.clone();
        Ok(Self { source, layout, expected_frames: frames, decoder, decoded: Vec::new(), taken: 0 })
    }

    /// For one complex signal: two real columns are taken as its I and Q.
    pub fn open_complex(source: &Source) -> Result<Self> {
        let mut reader = Self::open(source, false)?;
        if !reader.layout.complex && reader.layout.channels == 2 {
            reader = Self::open(source, true)?;
        }
        reader.require_one_channel().map(|()| reader)
    }

    pub fn require_one_channel(&self) -> Result<()> {
        let (path, count) = (self.source.path.display(), self.layout.channels);
        ensure!(
            count == 1,
            "{path} gives {count} columns, but one signal is needed; choose it as in {path}:1"
        );
        Ok(())
    }

    /// Gives `consume` the rest of the file in pieces of whole frames.
    pub fn for_each<T: Scalar>(
        &mut self,
        mut consume: impl FnMut(&[T]) -> Result<()>,
    ) -> Result<()> {
        let (progress, mut samples) = (progress_bar(self.expected_frames)?, Vec::new());
        loop {
            samples.clear();
            self.fill(&mut samples, 1)?;
            if samples.is_empty() {
                return Ok(());
            }
            progress.inc((samples.len() / self.layout.channels) as u64);
            consume(&samples)?;
        }
    }

    /// The start of a file that should be small: at least `frames` frames, or all of it.
    pub fn head<T: Scalar>(&mut self, frames: usize) -> Result<Vec<T>> {
        let mut samples = Vec::new();
        self.fill(&mut samples, frames).map(|()| samples)
    }

    /// [`Self::fill`], for a job whose own errors would not name the file.
    pub fn fill_finite<T: Scalar>(&mut self, samples: &mut Vec<T>, frames: usize) -> Result<()> {
        let known = samples.len();
        self.fill(samples, frames)?;
        let first = self.taken - (samples.len() - known) as u64;
        match samples[known..].iter().position(|x| !x.convert::<Complex64>().is_finite()) {
            Some(k) => bail!(
                "{}: sample {} is not a finite number",
                self.source.path.display(),
                (first + k as u64) / self.layout.channels as u64
            ),
            None => Ok(()),
        }
    }

    /// Appends to `samples` until it holds at least `frames` frames, or the file ends.
    pub fn fill<T: Scalar>(&mut self, samples: &mut Vec<T>, frames: usize) -> Result<()> {
        while samples.len() < frames.saturating_mul(self.layout.channels) {
            self.decoded.clear();
            let decoded = self.decoder.decode(&mut self.decoded);
            decoded.with_context(|| self.source.path.display().to_string())?;
            self.taken += (self.decoded.len() >> u8::from(self.layout.complex)) as u64;
            if self.decoded.is_empty() {
                break;
            } else if self.layout.complex {
                let pairs = self.decoded.as_chunks().0.iter();
                samples.extend(pairs.map(|&[re, im]| Complex64::new(re, im).convert::<T>()));
            } else {
                samples.extend(self.decoded.iter().map(|sample| sample.convert::<T>()));
            }
        }
        Ok(())
    }
}

/// The sample rate that the files and the `given` option agree on, if any has one.
pub fn common_rate(readers: &[&Reader], given: Option<u32>) -> Result<Option<u32>> {
    let rates =
        readers.iter().map(|reader| (reader.source.path.display().to_string(), reader.layout.rate));
    let mut rates =
        rates.chain([("--rate".into(), given)]).filter_map(|(name, rate)| Some((name, rate?)));
    let Some((name, rate)) = rates.next() else { return Ok(None) };
    match rates.find(|&(_, other)| other != rate) {
        Some((other_name, other)) => {
            bail!("the sample rates differ: {name} is {rate} Hz and {other_name} is {other} Hz")
        }
        None => Ok(Some(rate)),
    }
}

fn open_file(path: &Path) -> Result<File> {
    let file = File::open(path)?;
    ensure!(file.metadata()?.len() > 0, "the file is empty");
    Ok(file)
}

/// Keeps the `chosen` columns of frames that have `width` values, each of `size` parts.
fn select(parts: &mut Vec<f64>, size: usize, width: usize, chosen: &[usize]) {
    if !chosen.iter().copied().eq(0..width) {
        let mut kept = Vec::with_capacity(parts.len() / width * chosen.len());
        for frame in parts.chunks_exact(width * size) {
            chosen
                .iter()
                .for_each(|column| kept.extend(frame[column * size..][..size].iter().copied()));
        }
        *parts = kept;
    }
}
