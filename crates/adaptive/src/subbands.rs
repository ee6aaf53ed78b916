//! A streaming short-time Fourier transform, for filtering band by band.

use alloc::{vec, vec::Vec};
use core::f64::consts::PI;
use core::iter::zip;

use bytemuck::cast_slice_mut;
use core_linalg::{Complex64, Fft, Real, state};

use crate::{Error, Signal, check_length, check_samples, require};

/// Frames overlap by three quarters.
const HOPS: usize = 4;

/// The spectra of one channel's overlapping frames, under the root of a Hann window.
#[derive(Clone, Debug)]
pub struct Analysis {
    window: Vec<f64>,
    recent: Vec<f64>,
    fft: Fft<f64>,
    frame: Vec<f64>,
    spectrum: Vec<Complex64>,
}

state!([] Analysis { recent });

impl Analysis {
    /// Frames of `len` samples, a multiple of 4, give `len / 2 + 1` bands.
    pub fn new(len: usize) -> Result<Self, Error> {
        let valid = (HOPS..=1 << 16).contains(&len) && len.is_multiple_of(HOPS);
        require("the frame length", len as f64, valid, "a multiple of 4, up to 65536")?;
        Ok(Self {
            window: (0..len).map(|n| num_traits::Float::sin(PI * n as f64 / len as f64)).collect(),
            recent: vec![0.0; len],
            fft: Fft::new(len),
            frame: vec![0.0; len],
            spectrum: vec![Complex64::ZERO; len / 2 + 1],
        })
    }

    /// The samples from one frame to the next.
    pub fn hop(&self) -> usize {
        self.window.len() / HOPS
    }

    /// Takes a hop of samples, and returns the bands of the frame that they end.
    pub fn push(&mut self, hop: impl Iterator<Item = f64>) -> &[Complex64] {
        let (len, count) = (self.window.len(), self.hop());
        self.recent.copy_within(count.., 0);
        zip(&mut self.recent[len - count..], hop).for_each(|(slot, sample)| *slot = sample);
        zip(&mut self.frame, zip(&self.recent, &self.window))
            .for_each(|(slot, (x, weight))| *slot = x * weight);
        self.fft.forward(cast_slice_mut(&mut self.spectrum), &mut self.frame);
        &self.spectrum
    }

    /// Forgets the signal.
    pub fn reset(&mut self) {
        self.recent.fill(0.0);
    }

    /// Adds the frame that has `spectrum`, under the same window, to `sums`.
    fn synthesise(&mut self, sums: &mut [f64]) {
        self.fft.inverse(&mut self.frame, cast_slice_mut(&mut self.spectrum));
        // The overlapping Hann windows sum to half their number.
        let gain = 2.0 / (HOPS * self.window.len()) as f64;
        zip(sums, zip(&self.frame, &self.window))
            .for_each(|(sum, (x, weight))| *sum += gain * weight * x);
    }
}

/// Splits real channels into bands, and joins one channel of bands back into a signal.
///
/// A band that is passed on unchanged comes out [`Self::latency`] samples late and otherwise exact.
/// Streaming does not allocate.
#[derive(Clone, Debug)]
pub struct Subbands<R: Real> {
    channels: Vec<Analysis>,
    /// This hop of input, interleaved, and the output that is still being summed.
    hop: Vec<R>,
    pending: Vec<f64>,
    /// The samples taken since the last frame, and in all.
    filled: usize,
    position: u64,
    bands: Vec<Complex64>,
}

state!([R: Real] Subbands<R> { channels, hop, pending, filled, position }
    if |subbands| subbands.filled < subbands.channels[0].hop());

impl<R: Real> Subbands<R> {
    /// Frames of `len` samples, a multiple of 4, give `len / 2 + 1` bands.
    pub fn new(len: usize, channels: usize) -> Result<Self, Error> {
        let analysis = Analysis::new(len)?;
        crate::Shape { taps: len, channels }.check()?;
        Ok(Self {
            hop: vec![R::zero(); analysis.hop() * channels],
            pending: vec![0.0; len],
            filled: 0,
            position: 0,
            bands: vec![Complex64::ZERO; (len / 2 + 1) * channels],
            channels: vec![analysis; channels],
        })
    }

    /// Makes it as it was when new.
    pub fn reset(&mut self) {
        self.channels.iter_mut().for_each(Analysis::reset);
        self.pending.fill(0.0);
        (self.filled, self.position) = (0, 0);
    }

    /// The number of bands. Band `k` lies at `k / latency` cycles a sample.
    pub fn bands(&self) -> usize {
        self.pending.len() / 2 + 1
    }

    /// The delay from input to output, which is the frame length.
    pub fn latency(&self) -> usize {
        self.pending.len()
    }

    /// Takes interleaved `input` and fills `output`. At each frame, `combine(bands, joined)` gets each
    /// band's channels in turn, and fills in one value for each band of the output.
    pub fn process<E: From<Error>>(
        &mut self,
        input: &[R],
        output: &mut [R],
        mut combine: impl FnMut(&[Complex64], &mut [Complex64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let (channels, len, hop) =
            (self.channels.len(), self.pending.len(), self.channels[0].hop());
        check_length("input", input, output.len().saturating_mul(channels))?;
        for (frame, output) in input.chunks_exact(channels).zip(output) {
            check_samples(frame, Signal::Input, self.position)?;
            zip(&mut self.hop[self.filled * channels..], frame)
                .for_each(|(slot, &sample)| *slot = sample);
            *output = R::of(self.pending[self.filled]);
            (self.filled, self.position) = (self.filled + 1, self.position + 1);
            if self.filled == hop {
                self.filled = 0;
                for (k, channel) in self.channels.iter_mut().enumerate() {
                    let spectrum =
                        channel.push(self.hop[k..].iter().step_by(channels).map(|x| x.wide()));
                    zip(self.bands[k..].iter_mut().step_by(channels), spectrum)
                        .for_each(|(slot, &band)| *slot = band);
                }
                self.pending.copy_within(hop.., 0);
                self.pending[len - hop..].fill(0.0);
                combine(&self.bands, &mut self.channels[0].spectrum)?;
                self.channels[0].synthesise(&mut self.pending);
            }
        }
        Ok(())
    }
}
