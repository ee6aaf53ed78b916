//! The units that make the methods' constants free of the signals' scale.

use adaptive::{Levels, Observation};
use core_linalg::{Real, state};
use num_traits::Float;

/// The level guard's last measurements.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Scale<R> {
    gain: R,
    energy: R,
    /// The regressor energy that is lost in the noise, as NLMS is regularised by.
    pub noise_energy: R,
}

state!([R: Real] Scale<R> { gain, energy, noise_energy });

impl<R: Real> Scale<R> {
    #[inline(always)]
    pub fn of(levels: Levels) -> Self {
        let noise_energy = R::of(levels.regularization());
        Self { gain: R::of(levels.gain), energy: R::of(levels.regressor_energy), noise_energy }
    }

    /// The size of a typical `w`. Until that has been measured, the size that would explain this error.
    #[inline(always)]
    pub fn gain(self, observation: Observation<R>) -> R {
        if self.gain > R::zero() {
            self.gain
        } else {
            observation.error.abs() / Float::sqrt(observation.energy)
        }
    }

    /// The usual `xᴴx`, or this one's if it is louder.
    #[inline(always)]
    pub fn energy(self, observation: Observation<R>) -> R {
        self.energy.larger(observation.energy)
    }
}
