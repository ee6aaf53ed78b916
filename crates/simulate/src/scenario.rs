//! The three classic jobs of an adaptive filter.

use std::f64::consts::TAU;

use adaptive::Scalar;

use crate::{Random, autoregressive, convolve};

/// The two signals of one run, of equal length.
#[derive(Clone, Debug, PartialEq)]
pub struct Trial<T> {
    /// What is filtered.
    pub input: Vec<T>,
    /// What the output should match.
    pub desired: Vec<T>,
}

/// A source of independent trials.
pub trait Scenario<T: Scalar>: Sync {
    /// Draws a trial of `len` samples.
    fn trial(&self, random: &mut Random, len: usize) -> Trial<T>;
}

/// Random symbols go through a channel, and the filter must recover them.
#[derive(Clone, Debug)]
pub struct Equalization {
    /// The channel's impulse response.
    pub channel: Vec<f64>,
    /// The power of the white noise on the channel's output.
    pub noise_variance: f64,
    /// How late the symbols are wanted.
    pub delay: usize,
}

impl Equalization {
    /// Three taps `(1 + cos(2π(k − 2) / width)) / 2` at delays `k = 1, 2, 3`. A wider pulse gives
    /// more interference between symbols.
    pub fn raised_cosine(width: f64) -> Vec<f64> {
        let side = (1.0 + libm::cos(TAU / width)) / 2.0;
        vec![0.0, side, 1.0, side]
    }
}

impl<T: Scalar> Scenario<T> for Equalization {
    fn trial(&self, random: &mut Random, len: usize) -> Trial<T> {
        let symbols: Vec<T> = (0..len).map(|_| random.symbol()).collect();
        let channel: Vec<T> = self.channel.iter().map(|tap| tap.convert()).collect();
        let mut input = convolve(&symbols, &channel);
        random.add_noise(&mut input, libm::sqrt(self.noise_variance));
        Trial { input, desired: delayed(&symbols, self.delay) }
    }
}

/// Unit white noise goes through a random FIR system of unit gain, new for each trial.
#[derive(Clone, Copy, Debug)]
pub struct Identification {
    /// The length of the system.
    pub taps: usize,
    /// The power of the white noise on its output.
    pub noise_variance: f64,
}

impl<T: Scalar> Scenario<T> for Identification {
    fn trial(&self, random: &mut Random, len: usize) -> Trial<T> {
        let input = random.white(len, 1.0);
        let mut desired = convolve(&input, &random.plant(self.taps));
        random.add_noise(&mut desired, libm::sqrt(self.noise_variance));
        Trial { input, desired }
    }
}

/// The filter must predict an autoregressive process one sample ahead.
#[derive(Clone, Debug)]
pub struct Prediction {
    /// The `a` of [`autoregressive`].
    pub coefficients: Vec<f64>,
    /// The power of the white drive, which is the least error possible.
    pub drive_variance: f64,
}

impl<T: Scalar> Scenario<T> for Prediction {
    fn trial(&self, random: &mut Random, len: usize) -> Trial<T> {
        let drive = random.white(len, libm::sqrt(self.drive_variance));
        let desired = autoregressive(&drive, &self.coefficients);
        Trial { input: delayed(&desired, 1), desired }
    }
}

fn delayed<T: Scalar>(signal: &[T], delay: usize) -> Vec<T> {
    std::iter::repeat_n(T::zero(), delay).chain(signal.iter().copied()).take(signal.len()).collect()
}
