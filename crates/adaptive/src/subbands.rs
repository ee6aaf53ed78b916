//! A streaming short-time Fourier transform, for filtering band by band.

use alloc::{vec, vec::Vec};
use core::f64::consts::PI;

use core_linalg::{Complex64, Fft, Real, Scalar};

use crate::{Error, Signal, check_length, check_samples, require};

/// Frames overlap by three quarters.
const HOPS: usize = 4;

/// Splits real channels into bands, and joins one channel of bands back into a signal.
///
/// A band that is passed on unchanged comes out [`Self::latency`] samples late and otherwise exact.
/// Streaming does not allocate.
#[derive(Clone, Debug)]
pub struct Subbands<R: Real> {
    channels: usize,
    /// The root of a Hann window, applied on the way in and on the way out.
    window: Vec<f64>,
    /// The last frame of input, interleaved, and the output that is still being summed.
    recent: Vec<R>,
    pending: Vec<f64>,
    /// The samples taken since the last frame, and in all.
    filled: usize,
    position: u64,
    forward: Fft,
    inverse: Fft,
    spectrum: Vec<Complex64>,
    bands: Vec<Complex64>,
}

impl<R: Real> Subbands<R> {
    /// Frames of `len` samples, a multiple of 4, give `len / 2 + 1` bands.
    pub fn new(len: usize, channels: usize) -> Result<Self, Error> {
        let valid = (HOPS..=1 << 16).contains(&len) && len.is_multiple_of(HOPS);
        require("the frame length", len as f64, valid, "a multiple of 4, up to 65536")?;
        crate::Shape { taps: len, channels }.check()?;
        Ok(Self {
            channels,
            window: (0..len).map(|n| num_traits::Float::sin(PI * n as f64 / len as f64)).collect(),
            recent: vec![R::zero(); len * channels],
            pending: vec![0.0; len],
            filled: 0,
            position: 0,
            forward: Fft::forward(len),
            inverse: Fft::inverse(len),
            spectrum: vec![Complex64::ZERO; len],
            bands: vec![Complex64::ZERO; (len / 2 + 1) * channels],
        })
    }

    /// The number of bands. Band `k` lies at `k / latency` cycles a sample.
    pub fn bands(&self) -> usize {
        self.window.len() / 2 + 1
    }

    /// The delay from input to output, which is the frame length.
    pub fn latency(&self) -> usize {
        self.window.len()
    }

    /// Takes interleaved `input` and fills `output`. At each frame, `combine(bands, joined)` gets each
    /// band's channels in turn, and fills in one value for each band of the output.
    pub fn process<E: From<Error>>(
        &mut self,
        input: &[R],
        output: &mut [R],
        mut combine: impl FnMut(&[Complex64], &mut [Complex64]) -> Result<(), E>,
    ) -> Result<(), E> {
        check_length("input", input, output.len().saturating_mul(self.channels))?;
        let (len, hop) = (self.window.len(), self.window.len() / HOPS);
        for (frame, output) in input.chunks_exact(self.channels).zip(output) {
            check_samples(frame, Signal::Input, self.position)?;
            let at = (len - hop + self.filled) * self.channels;
            self.recent[at..][..self.channels].copy_from_slice(frame);
            *output = R::of(self.pending[self.filled]);
            (self.filled, self.position) = ((self.filled + 1) % hop, self.position + 1);
            if self.filled == 0 {
                self.analyse();
                self.recent.copy_within(hop * self.channels.., 0);
                self.pending.copy_within(hop.., 0);
                self.pending[len - hop..].fill(0.0);
                combine(&self.bands, &mut self.spectrum[..=len / 2])?;
                self.synthesise();
            }
        }
        Ok(())
    }

    fn analyse(&mut self) {
        for channel in 0..self.channels {
            let samples = self.recent[channel..].iter().step_by(self.channels);
            for ((value, sample), weight) in self.spectrum.iter_mut().zip(samples).zip(&self.window)
            {
                *value = (sample.wide() * weight).cast();
            }
            self.forward.transform(&mut self.spectrum);
            let slots = self.bands[channel..].iter_mut().step_by(self.channels);
            slots.zip(&self.spectrum).for_each(|(slot, &value)| *slot = value);
        }
    }

    fn synthesise(&mut self) {
        let len = self.window.len();
        (1..len / 2).for_each(|band| self.spectrum[len - band] = self.spectrum[band].conj());
        self.inverse.transform(&mut self.spectrum);
        // The overlapping Hann windows sum to half their number.
        let gain = 2.0 / (HOPS * len) as f64;
        for ((sum, value), weight) in self.pending.iter_mut().zip(&self.spectrum).zip(&self.window)
        {
            *sum += gain * weight * value.re;
        }
    }
}
