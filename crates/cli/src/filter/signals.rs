//! The input and the desired signal, side by side.

use std::path::Path;

use adaptive::{Real, Scalar, Signal};
use anyhow::{Result, ensure};

use super::options::{Options, Precision};
use crate::format::Layout;
use crate::read::{Reader, common_rate};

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
}

impl Signals {
    pub fn open(options: &Options) -> Result<Self> {
        let input = Reader::open(&options.input, options.iq)?;
        let desired = match &options.desired {
            Some(source) => Desired::File(Reader::open(source, options.iq)?),
            None => Desired::Prediction(options.predict.unwrap_or(1) as usize),
        };
        let target = if let Desired::File(reader) = &desired { reader } else { &input };
        let second = target.source.path.display();
        let (a, b) = (input.layout, target.layout);
        ensure!(
            b.channels == 1,
            "{second} gives {} columns, but one signal is to be matched; choose it as in {second}:1",
            b.channels
        );

        let layout = Layout {
            channels: a.channels,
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

    /// Gives `consume` the two signals in matching pieces, up to the end of the shorter. Returns
    /// the other one, if they differ in length.
    pub fn stream<T: Scalar>(
        &mut self,
        consume: &mut impl FnMut(&[T], &[T]) -> Result<()>,
    ) -> Result<Option<Signal>> {
        let channels = self.layout.channels;
        let wanted = CHUNK.div_ceil(channels);
        let (mut input, mut desired) = (Vec::new(), Vec::new());
        let delay = if let Desired::Prediction(delay) = self.desired { delay } else { 0 };
        input.resize(delay, T::zero());
        loop {
            // Reading further ahead for a long delay keeps the cost of shifting it down constant.
            self.input.fill(&mut input, delay + wanted.max(delay))?;
            let target = match &mut self.desired {
                Desired::File(reader) => {
                    reader.fill(&mut desired, wanted).map(|()| &desired[..])?
                }
                Desired::Prediction(_) => &input[delay..],
            };
            let frames = target.len().min(input.len() / channels);
            if frames == 0 {
                let rest = [(Signal::Input, input.len() - delay), (Signal::Desired, desired.len())];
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
