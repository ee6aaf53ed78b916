//! A single-carrier radio link, as its receiver samples it.

use std::f64::consts::{PI, TAU};

use adaptive::Complex64;

use crate::Random;

const ROLL_OFF: f64 = 0.35;
/// The symbols on each side at which a pulse is cut off.
const REACH: f64 = 16.0;

/// Raised-cosine pulses of roll-off 0.35 arrive by several paths, with noise that has been through the
/// matched filter.
#[derive(Clone, Debug)]
pub struct Link {
    /// Each path's delay in symbols, and its gain.
    pub paths: Vec<(f64, Complex64)>,
    /// It need not be whole, so a clock error is a small change to it.
    pub samples_per_symbol: f64,
    /// In cycles a symbol.
    pub carrier_offset: f64,
    /// The received signal's power over the noise's.
    pub snr_db: f64,
}

impl Link {
    /// One path and no offsets.
    pub fn clear(samples_per_symbol: f64, snr_db: f64) -> Self {
        Self { paths: vec![(0.0, Complex64::ONE)], samples_per_symbol, carrier_offset: 0.0, snr_db }
    }

    /// Four paths of gain 0.2, 1, 0.5 and 0.25 with random phases, at 25 dB and with a carrier offset of
    /// 1e-4. At one sample a symbol they are a symbol apart; otherwise the timing is random too.
    pub fn multipath(random: &mut Random, samples_per_symbol: f64) -> Self {
        let (delays, timing) = match samples_per_symbol {
            1.0 => ([-1.0, 0.0, 1.0, 2.0], 0.0),
            _ => ([-0.9, 0.0, 0.7, 1.6], random.uniform() - 0.5),
        };
        let paths = delays.into_iter().zip([0.2, 1.0, 0.5, 0.25]);
        let paths =
            paths.map(|(delay, gain)| (delay + timing, gain * random.unit_modulus::<Complex64>()));
        Self { paths: paths.collect(), samples_per_symbol, carrier_offset: 1e-4, snr_db: 25.0 }
    }

    /// What a lone symbol gives at `time` symbols after it.
    pub fn pulse(&self, time: f64) -> Complex64 {
        self.paths.iter().map(|(delay, gain)| gain * raised_cosine(time - delay)).sum()
    }

    /// The correlation of the noise at this distance in symbols.
    pub fn noise_correlation(&self, time: f64) -> f64 {
        // The paths add or cancel, so the signal's power is that of the pulse at the samples.
        let (rate, reach) = (self.samples_per_symbol, (REACH * self.samples_per_symbol) as i32);
        let energy: f64 =
            (-reach..=reach).map(|n| self.pulse(f64::from(n) / rate).norm_sqr()).sum();
        energy / rate * libm::pow(10.0, -self.snr_db / 10.0) * raised_cosine(time)
    }

    /// The samples for `symbols`. Sample `n` is taken at `n / samples_per_symbol`.
    pub fn receive(&self, random: &mut Random, symbols: &[Complex64]) -> Vec<Complex64> {
        // White noise at four values a symbol, through a root-raised-cosine filter.
        let white = random
            .white::<Complex64>(4 * symbols.len(), libm::sqrt(self.noise_correlation(0.0) / 4.0));
        let near = |time: f64, rate: f64, len: usize| {
            ((time - REACH) * rate).ceil() as usize..len.min(((time + REACH) * rate) as usize)
        };
        let sample = |n: usize| {
            let time = n as f64 / self.samples_per_symbol;
            let signal =
                near(time, 1.0, symbols.len()).map(|k| symbols[k] * self.pulse(time - k as f64));
            let noise = near(time, 4.0, white.len())
                .map(|k| white[k] * root_raised_cosine(time - k as f64 / 4.0));
            let (sin, cos) = libm::sincos(TAU * self.carrier_offset * time);
            signal.chain(noise).sum::<Complex64>() * Complex64::new(cos, sin)
        };
        (0..(symbols.len() as f64 * self.samples_per_symbol) as usize).map(sample).collect()
    }
}

/// Both pulses are 0/0 at a few times, where they are smooth. This steps aside from those.
const NUDGE: f64 = 1.234_567e-7;

fn raised_cosine(time: f64) -> f64 {
    let t = time + NUDGE;
    libm::sin(PI * t) / (PI * t) * libm::cos(PI * ROLL_OFF * t)
        / (1.0 - (2.0 * ROLL_OFF * t).powi(2))
}

fn root_raised_cosine(time: f64) -> f64 {
    let (t, edge) = (time + NUDGE, 4.0 * ROLL_OFF * (time + NUDGE));
    (libm::sin(PI * t * (1.0 - ROLL_OFF)) + edge * libm::cos(PI * t * (1.0 + ROLL_OFF)))
        / (PI * t * (1.0 - edge * edge))
}
