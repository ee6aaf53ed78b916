//! The symbols that a transmitter can send.

use alloc::vec::Vec;
use core::f64::consts::{FRAC_PI_4, TAU};

use adaptive::require;
use core_linalg::kernels::wide_energy;
use core_linalg::{Complex64, state};
use num_traits::Float;

use crate::Error;

/// Equally likely points, scaled to unit power.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "Vec<Complex64>", into = "Vec<Complex64>"))]
pub struct Constellation {
    points: Vec<Complex64>,
    radii: Vec<f64>,
}

state!([] Constellation { points, radii } if |this| this.points.iter().all(|point| point.is_finite()));

impl TryFrom<Vec<Complex64>> for Constellation {
    type Error = Error;

    fn try_from(points: Vec<Complex64>) -> Result<Self, Error> {
        Self::new(&points)
    }
}

impl From<Constellation> for Vec<Complex64> {
    fn from(constellation: Constellation) -> Self {
        constellation.points
    }
}

impl Constellation {
    /// Any 2 to 1024 distinct points, at any scale.
    pub fn new(points: &[Complex64]) -> Result<Self, Error> {
        let count = points.len();
        require(
            "the number of points",
            count as f64,
            (2..=1024).contains(&count),
            "from 2 to 1024",
        )?;
        let energy = wide_energy(points);
        require("the points' energy", energy, energy.is_normal(), "finite and above 0")?;
        let constellation = Self::scaled(points.to_vec());
        if constellation.spacing() < 1e-6 {
            return Err(Error::Settings("two points of the constellation coincide"));
        }
        Ok(constellation)
    }

    fn scaled(mut points: Vec<Complex64>) -> Self {
        let rms = Float::sqrt(wide_energy(&points) / points.len() as f64);
        points.iter_mut().for_each(|point| *point /= rms);
        let mut radii: Vec<f64> = points.iter().map(|point| point.norm()).collect();
        radii.sort_by(f64::total_cmp);
        radii.dedup_by(|a, b| *a - *b < 1e-3);
        Self { points, radii }
    }

    /// What [`Self::named`] takes.
    pub const NAMES: &str = "bpsk, qpsk, 8psk, 16qam, 64qam";

    /// One of [`Self::NAMES`], in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.to_lowercase().replace('-', "").as_str() {
            "bpsk" => Self::bpsk(),
            "qpsk" | "4qam" => Self::qpsk(),
            "8psk" => Self::psk8(),
            "16qam" | "qam16" => Self::qam16(),
            "64qam" | "qam64" => Self::qam64(),
            _ => return None,
        })
    }

    /// ±1.
    pub fn bpsk() -> Self {
        Self::scaled([Complex64::ONE, -Complex64::ONE].into())
    }

    /// On the diagonals.
    pub fn qpsk() -> Self {
        Self::psk(4, FRAC_PI_4)
    }

    /// On the axes and the diagonals.
    pub fn psk8() -> Self {
        Self::psk(8, 0.0)
    }

    /// A square of 4 by 4.
    pub fn qam16() -> Self {
        Self::square(4)
    }

    /// A square of 8 by 8.
    pub fn qam64() -> Self {
        Self::square(8)
    }

    fn psk(count: u32, first: f64) -> Self {
        let point = |k| Complex64::cis(first + TAU * f64::from(k) / f64::from(count));
        Self::scaled((0..count).map(point).collect())
    }

    fn square(side: u32) -> Self {
        let level = |k: u32| f64::from(2 * k + 1) - f64::from(side);
        Self::scaled(
            (0..side * side).map(|k| Complex64::new(level(k % side), level(k / side))).collect(),
        )
    }

    /// The points.
    pub fn points(&self) -> &[Complex64] {
        &self.points
    }

    /// The point nearest to `y`.
    pub fn nearest(&self, y: Complex64) -> Complex64 {
        nearest(&self.points, |point| (point - y).norm_sqr())
    }

    /// The least distance between two points.
    pub fn spacing(&self) -> f64 {
        let points = &self.points;
        let pairs =
            (0..points.len()).flat_map(|i| (0..i).map(move |j| (points[i] - points[j]).norm()));
        pairs.fold(f64::INFINITY, f64::min)
    }

    pub(crate) fn nearest_radius(&self, radius: f64) -> f64 {
        nearest(&self.radii, |ring| (ring - radius).abs())
    }

    pub(crate) fn is_one_ring(&self) -> bool {
        self.radii.len() == 1
    }

    pub(crate) fn is_real(&self) -> bool {
        self.points.iter().all(|point| point.im.abs() < 1e-9)
    }

    pub(crate) fn mean(&self, of: impl Fn(Complex64) -> Complex64) -> Complex64 {
        self.points.iter().map(|&point| of(point)).sum::<Complex64>() / self.points.len() as f64
    }

    /// `E|part|⁴ / E|part|²`: the square that a modulus criterion holds that part of the output to.
    pub(crate) fn dispersion(&self, square: impl Fn(Complex64) -> f64) -> f64 {
        let moment = |order: i32| self.mean(|point| Float::powi(square(point), order).into()).re;
        if moment(1) > 1e-12 { moment(2) / moment(1) } else { 0.0 }
    }
}

fn nearest<P: Copy>(candidates: &[P], distance: impl Fn(P) -> f64) -> P {
    let measured = candidates.iter().map(|&candidate| (distance(candidate), candidate));
    measured
        .fold(
            (f64::INFINITY, candidates[0]),
            |best, next| if next.0 < best.0 { next } else { best },
        )
        .1
}
