//! Keeping a filter that does harm out of the output. The solver still sees the true error.
//!
//! The error may run up a debt of excess energy over the desired signal's. As the debt goes from
//! half of its allowance to all of it, the filter's output is faded to nothing. A single error over
//! twice the desired signal's recent peak is replaced by the desired sample at once.

use core_linalg::kernels::Level;
use core_linalg::{Real, Scalar, state};

use super::{Energies, Measured};
use crate::Protection;

/// The samples over which the desired signal's level is remembered. Over fewer, a wanted signal
/// and an interference that happen to cancel would pass for harm.
const MEMORY: f64 = 2048.0;
/// The excess that costs nothing, as an adapting filter always adds some noise.
const TOLERATED: f64 = 1.05;
/// The allowance, as a share of the desired signal's remembered energy.
const ALLOWANCE: f64 = 0.1;
/// The ratio of an error to the desired signal's peak that makes it a burst.
pub const BURST: f64 = 2.0;
/// The same for an unguarded solver, which is then asked whether it is unstable.
const RUNAWAY: f64 = 32.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limiter<R> {
    burst_ratio: R,
    input_peak: R,
    desired_peak: R,
    /// `Σ|w|` of taps that the user gave: what those can produce is no burst.
    given_gain: R,
    desired_energy: f64,
    allowance: R,
    /// The allowance less the debt.
    room: R,
}

state!([R: Real] Limiter<R> { input_peak, desired_peak, given_gain, desired_energy, allowance, room });

impl<R: Real> Limiter<R> {
    pub(super) fn new(protection: Protection) -> Self {
        let burst_ratio = match protection {
            Protection::Off => RUNAWAY,
            Protection::Lulls => f64::INFINITY,
            Protection::Full => BURST,
        };
        let [input_peak, desired_peak, given_gain, allowance] = [R::zero(); 4];
        let (burst_ratio, desired_energy, room) = (R::of(burst_ratio), 0.0, R::infinity());
        Self { burst_ratio, input_peak, desired_peak, given_gain, desired_energy, allowance, room }
    }

    pub(super) fn trust<T: Scalar<Real = R>>(&mut self, w: &[T]) {
        self.given_gain = w.iter().map(|w| w.re().abs() + w.im().abs()).sum();
    }

    #[inline(always)]
    pub(super) fn record(&mut self, Measured { input, desired, error, .. }: Measured<R>) {
        self.room += R::of(TOLERATED) * desired.energy - error.energy;
        self.input_peak = self.input_peak.larger(input.peak);
        self.desired_peak = self.desired_peak.larger(desired.peak);
    }

    /// A filter that has `proved` itself again is let off its debt, which quieter signals would take seconds to repay.
    #[inline(always)]
    pub(super) fn refresh(&mut self, period: Energies, proved: bool) {
        let kept = 1.0 - period.samples / MEMORY;
        // Flushed to zero before they can turn subnormal and slow.
        let fade =
            |peak: R| if peak > R::min_positive_value() { peak * R::of(kept) } else { R::zero() };
        (self.input_peak, self.desired_peak) = (fade(self.input_peak), fade(self.desired_peak));
        self.desired_energy = kept * self.desired_energy + period.desired;

        let debt = if proved { R::zero() } else { (self.allowance - self.room).larger(R::zero()) };
        self.allowance = R::of(ALLOWANCE * self.desired_energy);
        self.room = (self.allowance - debt).larger(R::zero());
    }

    pub fn input_peak(&self) -> f64 {
        self.input_peak.wide()
    }

    /// Whether errors of this level, not yet recorded, are sure to go out unchanged.
    #[inline(always)]
    pub fn passes(&self, error: Level<R>) -> bool {
        let modest = !self.is_burst(error) && self.room - error.energy >= self.half_allowance();
        modest || error.peak == R::zero()
    }

    /// Whether an error of this size is out of proportion to the samples recorded so far.
    #[inline(always)]
    pub fn is_burst(&self, error: Level<R>) -> bool {
        error.peak > self.burst_ratio * (self.desired_peak + self.given_gain * self.input_peak)
    }

    /// What goes out for the error `e`, which has been recorded.
    #[inline(always)]
    pub fn limit<T: Scalar<Real = R>>(&self, d: T, e: T) -> T {
        if self.is_burst(Level::of(e)) || self.room <= R::zero() {
            d
        } else if self.room < self.half_allowance() {
            d + (e - d).scale(self.share())
        } else {
            e
        }
    }

    /// The share of the output that is let through, bursts aside.
    pub fn share(&self) -> R {
        if self.room < self.half_allowance() {
            self.room.larger(R::zero()) * self.half_allowance().recip_or_zero()
        } else {
            R::one()
        }
    }

    #[inline(always)]
    fn half_allowance(&self) -> R {
        self.allowance * R::of(0.5)
    }
}
