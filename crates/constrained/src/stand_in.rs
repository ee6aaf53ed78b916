//! Standing in for a sensor that has died. A beamformer would otherwise move all its weight there, and hear nothing.

use alloc::{vec, vec::Vec};
use core::iter::zip;

use core_linalg::{Complex64, Real, Scalar, state};

use crate::{Array, Fault};

/// A sensor is dead while its power is under this share of the median sensor's...
const DEAD: f64 = 1e-3;
/// ...over about so many snapshots.
const MEMORY: f64 = 8.0;

/// Gives a dead sensor what the living ones say it would hear from the bearing. The gain on that bearing then
/// holds for any weights, and nothing can be won by favouring the sensor.
#[derive(Clone, Debug)]
pub struct StandIn {
    /// Zero for a sensor that is left out.
    steering: Vec<Complex64>,
    powers: Vec<f64>,
    sorted: Vec<f64>,
}

state!([] StandIn { powers });

impl StandIn {
    pub fn new(array: &Array, bearing: f64, wavelength: f64, faults: &[Fault]) -> Self {
        let mut steering = array.steering(bearing, wavelength);
        for (_, a) in steering
            .iter_mut()
            .enumerate()
            .filter(|(k, _)| faults.iter().any(|f| f.channel() == *k))
        {
            *a = Complex64::ZERO;
        }
        Self { steering, powers: vec![0.0; array.sensors()], sorted: vec![0.0; array.sensors()] }
    }

    /// Copies a snapshot to `mended`, but for its dead sensors.
    pub fn mend<T: Scalar>(&mut self, snapshot: &[T], mended: &mut [T]) {
        mended.copy_from_slice(snapshot);
        if snapshot.iter().all(|x| x.is_zero()) {
            return;
        }
        for (power, x) in zip(&mut self.powers, snapshot) {
            // The floor keeps the power of exact silence from turning subnormal and slow.
            *power =
                (*power + (x.convert::<Complex64>().norm_sqr() - *power) / MEMORY).larger(1e-300);
        }
        self.sorted.copy_from_slice(&self.powers);
        let least =
            DEAD * *self.sorted.select_nth_unstable_by(snapshot.len() / 2, f64::total_cmp).1;
        if self.powers.iter().all(|&power| power >= least) {
            return;
        }
        let sensors = || zip(&self.steering, &self.powers);
        let (mut sum, mut living) = (Complex64::ZERO, 0.0);
        for ((a, _), x) in zip(sensors(), snapshot).filter(|((_, power), _)| **power >= least) {
            (sum, living) = (sum + a.conj() * x.convert::<Complex64>(), living + a.norm_sqr());
        }
        for ((a, _), x) in zip(sensors(), mended).filter(|((_, power), _)| **power < least) {
            *x = (a * sum * living.recip_or_zero()).convert();
        }
    }
}
