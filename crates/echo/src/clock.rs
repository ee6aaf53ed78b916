//! A Kalman filter for a delay that changes at a steady rate.

use crate::Alignment;
use core_linalg::{Real, state};

/// The spread of the clock errors that devices have, and the most that is believed.
const TYPICAL_DRIFT: f64 = 100e-6;
pub const MAX_DRIFT: f64 = 1000e-6;
/// How fast the drift wanders, as a variance for each sample.
const WANDER: f64 = 1e-19;
/// The variance that the delay gains by itself from one measurement to the next.
const JITTER: f64 = 1e-3;

#[derive(Clone, Copy, Debug)]
pub struct Clock {
    /// In samples, and its growth with each sample.
    pub delay: f64,
    pub slope: f64,
    /// Their covariance matrix.
    delay_variance: f64,
    covariance: f64,
    slope_variance: f64,
}

state!([] Clock { delay, slope, delay_variance, covariance, slope_variance }
    if |clock| clock.slope.abs() <= MAX_DRIFT && clock.delay.abs() < 1e12 && clock.slope_variance > 0.0
        && [clock.delay_variance, clock.covariance, clock.slope_variance].iter().all(|moment| moment.abs() < 1e12));

impl Default for Clock {
    fn default() -> Self {
        Self {
            delay: 0.0,
            slope: 0.0,
            delay_variance: 0.0,
            covariance: 0.0,
            slope_variance: TYPICAL_DRIFT.powi(2),
        }
    }
}

impl Clock {
    /// Takes up a new delay, and keeps what is known of the drift.
    pub fn jump(&mut self, delay: f64) {
        (self.delay, self.delay_variance, self.covariance) = (delay, 0.0, 0.0);
    }

    pub fn advance(&mut self, samples: f64) {
        self.delay += samples * self.slope;
        self.delay_variance +=
            samples * (2.0 * self.covariance + samples * self.slope_variance) + JITTER;
        self.covariance += samples * self.slope_variance;
        self.slope_variance += samples * WANDER;
    }

    /// Takes in a measurement of the delay that is `miss` beyond the prediction.
    pub fn correct(&mut self, miss: f64, variance: f64) {
        // A measurement far outside its variance is a slip of the stream or a moved microphone, and not drift.
        let total = (self.delay_variance + variance).max(miss * miss / 9.0);
        let [to_delay, to_slope] = [self.delay_variance / total, self.covariance / total];
        self.delay += to_delay * miss;
        self.slope = (self.slope + to_slope * miss).clamp(-MAX_DRIFT, MAX_DRIFT);
        self.slope_variance -= to_slope * self.covariance;
        self.covariance -= to_delay * self.covariance;
        self.delay_variance -= to_delay * self.delay_variance;
    }

    /// With an `offset` on the delay.
    pub fn alignment(&self, offset: f64) -> Alignment {
        Alignment { delay: self.delay + offset, drift_ppm: 0.0 - 1e6 * self.slope }
    }

    /// The slope, drawn towards zero while it does not stand out from its own error.
    pub fn sure_slope(&self) -> f64 {
        self.slope.powi(3)
            * (self.slope.powi(2) + 4.0 * self.slope_variance.max(0.0)).recip_or_zero()
    }
}
