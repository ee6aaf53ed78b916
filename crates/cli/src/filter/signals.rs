//! The input and the desired signal, side by side.

use std::path::Path;

use adaptive::{Real, Scalar, Signal};
use anyhow::{Result, ensure};

use super::options::{Options, Precision};
use crate::format::Layout;
use crate::read::{Reader, Source, common_rate};

/// About how many input samples are filtered at once.
const CHUNK: usize = 4096;

pub struct Signals {
    /// The input's channels, in the type that the filter will work in.
    pub layout: Layout,
    input: Reader,
    desired: Desired,
}

enum Desired {
    File(Reader),
    /// The input itself, which the filter then sees this many samples late.
    Prediction(usize),
    /// The last channel of the input's reader, as a pipe can be read only once.
    LastChannel,
}

impl Signals {
    pub fn open(options: &Options) -> Result<Self> {
        let open = |source: &Source| match source.is_pipe() {
            true => Reader::open_pipe(source, options.iq, options.raw, options.channels),
            false => Reader::open(source, options.iq),
        };
        let mut input = open(&options.input)?;
        let channels = input.layout.channels;
        let desired = match &options.desired {
            Some(source) if source.is_pipe() && options.input.is_pipe() => {
                let (first, second) = (&options.input.columns, &source.columns);
                ensure!(
                    !first.is_empty() && !second.is_empty(),
                    "both signals are on standard input, so give their channels, as in stdin:1 stdin:2 --channels 2"
                );
                open(source)?.require_one_channel()?;
                input = open(&Source { columns: [&first[..], second].concat(), ..source.clone() })?;
                Desired::LastChannel
            }
            Some(source) => Desired::File(open(source)?),
            None => Desired::Prediction(options.predict.unwrap_or(1) as usize),
        };
        let target = if let Desired::File(reader) = &desired { reader } else { &input };
        if !matches!(desired, Desired::LastChannel) {
            target.require_one_channel()?;
        }

        let (a, b) = (input.layout, target.layout);
        let layout = Layout {
            channels,
            complex: a.complex || b.complex,
            double: options.precision.map_or(a.double || b.double, |p| p == Precision::F64),
            bits: None,
            rate: common_rate(&[&input, target], options.rate)?,
        };
        Ok(Self { layout, input, desired })
    }

    fn reader(&self, signal: Signal) -> &Reader {
        match (signal, &self.desired) {
            (Signal::Desired, Desired::File(reader)) => reader,
            _ => &self.input,
        }
    }

    pub fn path(&self, signal: Signal) -> &Path {
        &self.reader(signal).source.path
    }

    pub fn expected_frames(&self) -> Option<u64> {
        [Signal::Input, Signal::Desired]
            .iter()
            .filter_map(|&s| self.reader(s).expected_frames)
            .min()
    }

    /// What a prediction has read but not yet used: at first, silence.
    pub fn waiting<T: Scalar>(&self) -> Vec<T> {
        vec![T::zero(); if let Desired::Prediction(delay) = self.desired { delay } else { 0 }]
    }

    /// Gives `consume` the two signals in matching pieces, up to the end of the shorter. Returns
    /// the other one, if they differ in length. `input` holds the [`Self::waiting`] samples, before and after.
    pub fn stream<T: Scalar>(
        &mut self,
        input: &mut Vec<T>,
        consume: &mut impl FnMut(&[T], &[T]) -> Result<()>,
    ) -> Result<Option<Signal>> {
        let channels = self.layout.channels;
        // A pipe may be live, so whatever has come is passed on.
        let live = [Signal::Input, Signal::Desired]
            .iter()
            .any(|&signal| self.reader(signal).source.is_pipe());
        let wanted = if live { 1 } else { CHUNK.div_ceil(channels) };
        let (delay, mut desired, mut both) = (input.len(), Vec::new(), Vec::new());
        loop {
            let target = match &mut self.desired {
                Desired::File(reader) => {
                    self.input.fill(input, wanted)?;
                    reader.fill(&mut desired, wanted).map(|()| &desired[..])?
                }
                Desired::Prediction(_) => {
                    // Reading further ahead in a file keeps the cost of shifting a long delay down constant.
                    self.input.fill(input, delay + if live { 1 } else { wanted.max(delay) })?;
                    &input[delay..]
                }
                Desired::LastChannel => {
                    self.input.fill(&mut both, wanted)?;
                    for frame in both.chunks_exact(channels + 1) {
                        input.extend_from_slice(&frame[..channels]);
                        desired.push(frame[channels]);
                    }
                    both.clear();
                    &desired[..]
                }
            };
            let frames = target.len().min(input.len() / channels);
            if frames == 0 {
                let rest = [(Signal::Input, input.len() - delay), (Signal::Desired, desired.len())];
                input.truncate(delay);
                return Ok(rest.into_iter().find(|&(_, len)| len > 0).map(|(signal, _)| signal));
            }
            consume(&input[..frames * channels], &target[..frames])?;
            input.drain(..frames * channels);
            desired.drain(..frames.min(desired.len()));
        }
    }
}

/// The largest real or imaginary part.
pub fn peak<T: Scalar>(samples: &[T]) -> f64 {
    samples.iter().map(|sample| sample.peak().wide()).fold(0.0, f64::max)
}
