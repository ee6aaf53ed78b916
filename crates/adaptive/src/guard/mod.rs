//! The level guard: rules that keep real recordings from wrecking a filter. Each compares a
//! signal with its own past, so none depends on scale.
//!
//! - [`hold`]: the weights stay as they are while the input is lost in the noise.
//! - Restart: weights that came from noise are dropped when the real signal arrives.
//! - [`balance`]: a channel far below the others is raised to their level.
//! - [`limiter`]: a filter that does more harm than good is faded out of the output.
//!
//! Statistics are refreshed after periods of up to [`BLOCK`] samples, counted through the stream,
//! so that the way it is cut into calls does not matter.

mod balance;
mod hold;
mod limiter;

use core_linalg::kernels::{BLOCK, Level};
use core_linalg::{Real, Scalar, Simd, state};
use num_traits::{Float, Zero, zero};

use crate::{Levels, Protection, Shape};
pub(crate) use balance::Balance;
use hold::Hold;
pub use limiter::BURST;
use limiter::Limiter;

/// A leap in input power by this factor restarts a filter that has removed under a tenth of the
/// desired signal's power.
pub const ONSET: f64 = 1000.0;
/// A solver that is slow to unlearn also restarts once its error has this many times that power.
pub const HARMFUL: f64 = 2.0;
/// A period is this many times shorter than the time since a start, so levels are soon known.
const PERIODS_PER_AGE: usize = 4;

/// The levels of the three signals over some samples.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Measured<R> {
    pub input: Level<R>,
    pub desired: Level<R>,
    pub error: Level<R>,
    pub samples: usize,
}

state!([R: Real] Measured<R> { input, desired, error, samples });

/// Sums of energy, over one period or fading over many.
#[derive(Clone, Copy, Debug, Default)]
struct Energies {
    input: f64,
    desired: f64,
    error: f64,
    samples: f64,
}

state!([] Energies { input, desired, error, samples });

impl Energies {
    #[inline(always)]
    fn input_power(self) -> f64 {
        self.input * self.samples.recip_or_zero()
    }

    #[inline(always)]
    fn error_power(self) -> f64 {
        self.error * self.samples.recip_or_zero()
    }

    /// Whether the error is under this share of the desired signal, and not by luck.
    #[inline(always)]
    fn leaves_under(self, share: f64) -> bool {
        self.samples >= BLOCK as f64 / 2.0 && self.error < share * self.desired
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Guard<T: Scalar> {
    pub hold: Hold<T>,
    pub limiter: Limiter<T::Real>,
    protection: Protection,
    unlearns_slowly: bool,
    taps: usize,
    /// The share of the history that fades with each sample.
    fading: f64,
    period: Measured<T::Real>,
    period_length: usize,
    /// The samples since the last start, and those for which the error has been harmful.
    age: usize,
    harmful_for: usize,
    /// Over the periods in which the filter adapted.
    history: Energies,
    /// Whether the weights go back to taps that the user gave.
    given: bool,
    /// The input peak above which the filter restarts.
    onset: T::Real,
}

state!([T: Scalar] Guard<T> { hold, limiter, period, period_length, age, harmful_for, history, given, onset }
    if |guard| guard.period.samples < guard.period_length && guard.period_length <= BLOCK);

impl<T: Scalar> Guard<T> {
    pub fn new(shape: Shape, protection: Protection, unlearns_slowly: bool) -> Self {
        let mut guard = Self {
            hold: Hold::new(shape),
            limiter: Limiter::new(protection),
            protection,
            unlearns_slowly,
            taps: shape.taps,
            fading: shape.memory().recip(),
            period: Measured::default(),
            period_length: BLOCK,
            age: 0,
            harmful_for: 0,
            history: Energies::default(),
            given: false,
            onset: zero(),
        };
        guard.reset();
        guard
    }

    /// Forgets the signals.
    pub fn reset(&mut self) {
        self.restart();
        self.limiter = Limiter::new(self.protection);
        // Leading silence passes in whole periods, and the first sound is an onset.
        (self.age, self.period_length) = (PERIODS_PER_AGE * BLOCK, BLOCK);
        if self.protection == Protection::Full {
            self.onset = zero();
        }
    }

    /// Forgets what the weights were learned from.
    pub fn restart(&mut self) {
        (self.period, self.history, self.age, self.harmful_for) = Default::default();
        (self.period_length, self.given, self.onset) = (1, false, Float::infinity());
        self.hold.forget();
    }

    /// After a reset, treats `w` as learned.
    pub fn trust(&mut self, w: &[T]) {
        if w.iter().any(|w| !w.is_zero()) {
            (self.given, self.onset) = (true, Float::infinity());
            self.limiter.trust(w);
            self.hold.trust(w, self.protection == Protection::Full);
        }
    }

    pub fn protection(&self) -> Protection {
        self.protection
    }

    /// The samples left in this period.
    #[inline(always)]
    pub fn remaining(&self) -> usize {
        self.period_length - self.period.samples
    }

    /// Whether input of this level calls for a restart before it is filtered.
    #[inline(always)]
    pub fn is_onset(&self, input: Level<T::Real>) -> bool {
        input.peak > self.onset
    }

    #[inline(always)]
    pub fn record(&mut self, measured: Measured<T::Real>) {
        self.period.input.include(measured.input);
        self.period.desired.include(measured.desired);
        self.period.error.include(measured.error);
        self.period.samples += measured.samples;
        self.limiter.record(measured);
    }

    /// Ends the period and decides about the next. `x` is the latest regressor.
    #[inline(always)]
    pub fn refresh<S: Simd>(&mut self, simd: S, x: &[T]) -> Levels {
        let Measured { input, desired, error, samples } = core::mem::take(&mut self.period);
        self.age = self.age.saturating_add(samples);
        self.period_length = (self.age / PERIODS_PER_AGE).clamp(1, BLOCK);

        let [input, desired, error] =
            [input.energy.wide(), desired.energy.wide(), error.energy.wide()];
        let period = Energies { input, desired, error, samples: samples as f64 };
        if !self.hold.is_on() && !input.is_zero() {
            self.learn(period);
        }
        if self.protection == Protection::Full {
            self.limiter
                .refresh(period, [period, self.history].iter().all(|span| span.leaves_under(0.1)));
        }
        // Shorter periods say too little to judge a lull by.
        let watched = samples == BLOCK && self.protection != Protection::Off;
        if watched && !self.hold.refresh(simd, period, x) {
            self.history = Energies::default();
        }

        let history = self.history;
        // Weights that are far too large make the error, not the desired signal, the measure.
        let output = history.desired.larger(history.error);
        let energy_per_error = self.taps as f64 * history.input * output.recip_or_zero();
        Levels {
            regressor_energy: self.taps as f64 * history.input_power(),
            noise_energy: energy_per_error * period.error_power(),
            lasting_noise_energy: energy_per_error * history.error_power(),
            gain: Float::sqrt(history.desired * history.input.recip_or_zero()),
        }
    }

    #[inline(always)]
    fn learn(&mut self, period: Energies) {
        let (kept, old) = (1.0 - self.fading * period.samples, self.history);
        let history = Energies {
            input: kept * old.input + period.input,
            desired: kept * old.desired + period.desired,
            error: kept * old.error + period.error,
            samples: kept * old.samples + period.samples,
        };
        self.history = history;
        self.hold.learn(history);

        let harmful = self.unlearns_slowly && history.error > HARMFUL * history.desired;
        self.harmful_for = if harmful { self.harmful_for + period.samples as usize } else { 0 };
        self.onset = if self.protection != Protection::Full {
            Float::infinity()
        } else if self.harmful_for > self.taps {
            // Any sooner, the desired signal may simply not have arrived yet.
            zero()
        } else if self.given || history.leaves_under(0.9) {
            Float::infinity()
        } else {
            Real::of(Float::sqrt(ONSET * history.input_power()))
        };
    }
}
