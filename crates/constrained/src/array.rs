//! Where the sensors are, and what a set of weights then hears.

use alloc::vec::Vec;
use core::f64::consts::TAU;

use adaptive::require;
use core_linalg::kernels::{dot, wide_energy};
use core_linalg::{Complex64, Scalar};

use crate::Error;

/// More than any real array that adapts all its sensors together.
const MAX_SENSORS: usize = 1024;

/// Sensors in a plane, and far-away sources in that plane.
///
/// A bearing is in degrees from the x axis towards the y axis. Positions and wavelengths share one
/// unit, whichever it is.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub(crate) positions: Vec<[f64; 2]>,
}

impl Array {
    /// Sensors at any `[x, y]`. The output is timed as a sensor at the origin would hear it.
    pub fn new(positions: &[[f64; 2]]) -> Result<Self, Error> {
        check_count(positions.len())?;
        for &value in positions.as_flattened() {
            require("a position", value, value.is_finite(), "finite")?;
        }
        Ok(Self { positions: positions.to_vec() })
    }

    /// Evenly spaced sensors along the y axis, so that bearing 0 is broadside.
    pub fn linear(sensors: usize, spacing: f64) -> Result<Self, Error> {
        check_count(sensors)?;
        Self::new(&(0..sensors).map(|i| [0.0, i as f64 * spacing]).collect::<Vec<_>>())
    }

    /// The number of sensors.
    pub fn sensors(&self) -> usize {
        self.positions.len()
    }

    /// Refuses a signal that does not have one channel for each sensor.
    pub fn check_channels(&self, channels: usize) -> Result<(), Error> {
        let positions = self.sensors();
        if channels == positions { Ok(()) } else { Err(Error::Channels { positions, channels }) }
    }

    /// The same array with its centre at the origin.
    #[must_use]
    pub fn centred(&self) -> Self {
        let mean = |axis: usize| {
            self.positions.iter().map(|p| p[axis]).sum::<f64>() / self.sensors() as f64
        };
        let (x, y) = (mean(0), mean(1));
        Self { positions: self.positions.iter().map(|p| [p[0] - x, p[1] - y]).collect() }
    }

    /// The greatest distance of a sensor from the origin.
    pub fn radius(&self) -> f64 {
        self.positions.iter().map(|&[x, y]| Complex64::new(x, y).norm()).fold(0.0, f64::max)
    }

    /// What the sensors read of a unit wave from `bearing`. Nearer sensors lead in phase.
    pub fn steering<T: Scalar<Wide = Complex64>>(&self, bearing: f64, wavelength: f64) -> Vec<T> {
        let towards = Complex64::cis(bearing.to_radians());
        let phase = |&[x, y]: &[f64; 2]| TAU * (x * towards.re + y * towards.im) / wavelength;
        self.positions.iter().map(|position| Complex64::cis(phase(position)).convert()).collect()
    }

    /// The beampattern: the power gain of `weights` for a wave from `bearing`.
    pub fn gain<T: Scalar<Wide = Complex64>>(
        &self,
        weights: &[T],
        bearing: f64,
        wavelength: f64,
    ) -> f64 {
        dot(weights, &self.steering(bearing, wavelength)).convert::<Complex64>().norm_sqr()
    }
}

fn check_count(sensors: usize) -> Result<f64, adaptive::Error> {
    require(
        "the number of sensors",
        sensors as f64,
        (2..=MAX_SENSORS).contains(&sensors),
        "from 2 to 1024",
    )
}

/// The ratio of signal to interference plus noise at the output of `weights`.
///
/// Each of the independent `sources` is a steering vector times its amplitude, and `wanted` is the
/// index of the signal among them. The noise is white, with `noise_power` at each sensor.
pub fn sinr<T: Scalar>(weights: &[T], sources: &[Vec<T>], wanted: usize, noise_power: f64) -> f64 {
    let power = |k: usize| dot(weights, &sources[k]).convert::<T::Wide>().abs2();
    let interference: f64 = (0..sources.len()).filter(|&k| k != wanted).map(power).sum();
    power(wanted) / (interference + noise_power * wide_energy(weights))
}
