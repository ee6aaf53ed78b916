//! Holding the weights through a lull.
//!
//! While the input is much quieter than it was, and too quiet to explain the error, a filter would
//! trade what it knows for noise. The hold lasts until the input returns, or the error proves to
//! follow the input after all, as it does when a gain has moved from one signal to the other.

use core_linalg::kernels::{self, BLOCK, Level};
use core_linalg::{Real, Scalar, Simd, Vector, state};
use num_traits::Float;

use super::Energies;
use crate::Shape;

/// Power ratios: how far the input must fall, and the error pass what it can explain.
const LULL: f64 = 4.0;
/// How far one sample's power must pass the level that ends a hold. A pulse is over before the
/// period is, so the filter cannot wait for the mean.
const PULSE: f64 = 16.0;
/// How far a squared cross-correlation must stand above its value for independent white signals.
/// Chance gives about 15, and colour in both signals multiplies that.
const CORRELATED: f64 = 200.0;
/// The correlation starts again after this many periods for each weight, or a louder part of the lull would drown
/// all that follows.
const PERIODS_PER_WEIGHT: usize = 4;

/// The conditions under which the weights were learned.
#[derive(Clone, Copy, Debug, Default)]
struct Reference {
    input_power: f64,
    /// Desired power per unit of input power.
    gain: f64,
    /// Whether they come from a time when the filter worked. They are then kept through worse
    /// times, so that a slow fade cannot drag them along.
    proven: bool,
}

state!([] Reference { input_power, gain, proven });

#[derive(Clone, Debug)]
pub(crate) struct Hold<T: Scalar> {
    shape: Shape,
    reference: Reference,
    on: bool,
    /// The input peak above which the hold ends at once.
    wake: T::Real,
    /// `Σ x·conj(e)` over the hold, to which the filter adds.
    pub correlation: Vector<T>,
    /// The square that chance would give each element of that.
    chance: f64,
    /// The periods in those sums.
    periods: usize,
}

state!([T: Scalar] Hold<T> { reference, on, wake, correlation, chance, periods });

impl<T: Scalar> Hold<T> {
    pub(super) fn new(shape: Shape) -> Self {
        let (reference, correlation) = (Reference::default(), Vector::zeros(shape.weights()));
        Self {
            shape,
            reference,
            on: false,
            wake: Float::infinity(),
            correlation,
            chance: 0.0,
            periods: 0,
        }
    }

    #[inline(always)]
    pub fn is_on(&self) -> bool {
        self.on
    }

    /// Whether input of this level ends the hold before it is filtered.
    #[inline(always)]
    pub fn is_woken_by(&self, input: Level<T::Real>) -> bool {
        input.peak > self.wake
    }

    #[cold]
    pub fn release(&mut self) {
        (self.on, self.wake) = (false, Float::infinity());
        self.clear_sums();
    }

    #[cold]
    fn clear_sums(&mut self) {
        (self.chance, self.periods) = (0.0, 0);
        self.correlation.clear();
    }

    pub(super) fn forget(&mut self) {
        self.release();
        self.reference = Reference::default();
    }

    /// Takes the gain from given taps. With `wait`, one period is held, to see whether the stream
    /// opens on a lull.
    pub(super) fn trust(&mut self, w: &[T], wait: bool) {
        let gain = kernels::wide_energy(w) / self.shape.channels as f64;
        self.reference = Reference { input_power: f64::INFINITY, gain, proven: true };
        self.on = wait;
    }

    #[inline(always)]
    pub(super) fn learn(&mut self, history: Energies) {
        let proven = history.leaves_under(0.5);
        if proven || !self.reference.proven {
            let gain = history.desired * history.input.recip_or_zero();
            self.reference = Reference { input_power: history.input_power(), gain, proven };
        }
    }

    /// Decides about the next period. `x` is the latest regressor. Returns `false` if the levels
    /// that led to the hold have proved to be out of date.
    #[inline(always)]
    pub(super) fn refresh<S: Simd>(&mut self, simd: S, period: Energies, x: &[T]) -> bool {
        // A hold ends later than it begins, or noise would lift it now and then.
        let margin = if self.on { 1.0 } else { LULL };
        let explains = period.error_power() * (margin * self.reference.gain).recip_or_zero();
        let limit = (self.reference.input_power / LULL).min(explains);
        // A long filter can still hold loud samples when the newest are quiet.
        let held = if period.input_power() < limit {
            kernels::level(simd, x).energy.wide()
        } else {
            f64::INFINITY
        };
        let lull = held < limit * self.shape.taps as f64;

        if self.on && lull && self.error_follows_input(simd, period, held) {
            self.forget();
            return false;
        }
        if lull {
            (self.on, self.wake) = (true, Real::of(Float::sqrt(PULSE * limit)));
        } else if self.on {
            self.release();
        }
        true
    }

    /// Judges the correlation after a held period, at whose end the regressor has the energy `held`.
    #[inline(always)]
    fn error_follows_input<S: Simd>(&mut self, simd: S, period: Energies, held: f64) -> bool {
        let (taps, noise) = (self.shape.taps, period.error_power() / self.shape.channels as f64);
        if self.periods <= taps.div_ceil(BLOCK) {
            // Louder input from before the sums began is still passing the taps, and would pass for correlation.
            self.correlation.clear();
            self.chance = held * noise;
        } else {
            self.chance += period.input.max(held * period.samples / taps as f64) * noise;
        }
        let peak = kernels::peak(simd, &self.correlation).wide();
        let follows = self.chance > 0.0 && peak * peak > CORRELATED * self.chance;
        self.periods += 1;
        if self.periods >= PERIODS_PER_WEIGHT * self.shape.weights().max(128) {
            self.clear_sums();
        }
        follows
    }
}
