//! Leaky and sign LMS.

use core_linalg::{Real, Scalar, Simd, Vector, kernels, state};
use num_traits::{Float, Zero, one, zero};

use super::gradient_solver::GradientSolver;
use super::lms::LmsStep;
use crate::{
    Defaults, Error, Levels, Lms, Method, Observation, Protection, Shape, Solver, require,
};

/// Which factor of the update is replaced by its sign, part by part if it is complex.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Sign {
    /// The error, so that an impulse in the desired signal does no more harm than any other sample.
    Error,
    /// The regressor.
    Data,
    /// Both.
    Both,
}

/// [`Lms`] with a leak, or signs, or both: `w ← (1 − leakage)·w + μ·x·conj(e)`.
///
/// With a given step size a sign is ±1, as in the textbooks. By default it is as large as what it replaces
/// has typically been, so that the filter is free of scale.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct LmsVariant {
    lms: Lms,
    leakage: f64,
    sign: Option<Sign>,
}

impl From<Lms> for LmsVariant {
    fn from(lms: Lms) -> Self {
        Self { lms, leakage: 0.0, sign: None }
    }
}

impl LmsVariant {
    /// The share of the weights that is lost at each step, from 0 to 1. MATLAB's `LeakageFactor` is 1 less
    /// this. It keeps weights that the input does not excite from drifting, at the price of a bias.
    #[must_use]
    pub fn leakage(self, leakage: f64) -> Self {
        Self { leakage, ..self }
    }

    /// Uses signs.
    #[must_use]
    pub fn sign(self, sign: Sign) -> Self {
        Self { sign: Some(sign), ..self }
    }
}

impl<T: Scalar> Method<T> for LmsVariant {
    const NAME: &'static str = "lms-variant";

    type Solver = LmsVariantSolver<T>;

    fn or_defaults(self, defaults: Defaults) -> Self {
        Self { lms: Method::<T>::or_defaults(self.lms, defaults), ..self }
    }

    fn solver(&self, shape: Shape) -> Result<Self::Solver, Error> {
        let kept = 1.0
            - require("leakage", self.leakage, (0.0..1.0).contains(&self.leakage), "from 0 to 1")?;
        let (lms, signs) = (self.lms.solver(shape)?, Vector::zeros(shape.weights()));
        Ok(LmsVariantSolver {
            lms,
            kept: Real::of(kept),
            sign: self.sign,
            signs,
            error_size: zero(),
        })
    }
}

/// The state of [`LmsVariant`].
#[derive(Clone, Debug)]
pub struct LmsVariantSolver<T: Scalar> {
    lms: GradientSolver<T, LmsStep<T::Real>>,
    kept: T::Real,
    sign: Option<Sign>,
    signs: Vector<T>,
    /// A mean of recent errors' sizes that impulses hardly move.
    error_size: T::Real,
}

state!([T: Scalar] LmsVariantSolver<T> { lms, error_size });

#[inline(always)]
fn signs<T: Scalar>(value: T, size: T::Real) -> T {
    let sign = |part: T::Real| if part.is_zero() { part } else { size.copysign(part) };
    T::from_parts(sign(value.re()), sign(value.im()))
}

impl<T: Scalar> Solver<T> for LmsVariantSolver<T> {
    const UNLEARNS_SLOWLY: bool = true;

    #[inline(always)]
    fn update<S: Simd>(&mut self, simd: S, w: &mut Vector<T>, observation: Observation<T>) {
        let (Observation { mut x, energy, mut error, .. }, textbook) =
            (observation, self.protection() == Protection::Off);
        if matches!(self.sign, Some(Sign::Error | Sign::Both)) {
            let (size, old) = (error.peak(), self.error_size);
            let fresh = if old.is_normal() { size.min(old * Real::of(3.0)) } else { size };
            self.error_size = old + (fresh - old) * Real::of(1.0 / 16.0);
            error = signs(error, if textbook { one() } else { self.error_size });
        }
        if matches!(self.sign, Some(Sign::Data | Sign::Both)) {
            let parts = Real::of((size_of_val(&x[..]) / size_of::<T::Real>()) as f64);
            let size = if textbook { one() } else { (energy / parts).sqrt() };
            self.signs.iter_mut().zip(&x[..]).for_each(|(sign, &x)| *sign = signs(x, size));
            x = &self.signs;
        }
        if self.kept < one() {
            kernels::scale(simd, w, self.kept);
        }
        self.lms.update(simd, w, Observation { x, error, ..observation });
    }

    fn reset(&mut self) {
        self.lms.reset();
        self.error_size = zero();
    }

    fn protection(&self) -> Protection {
        self.lms.protection()
    }

    #[inline(always)]
    fn set_levels<S: Simd>(&mut self, simd: S, w: &Vector<T>, levels: Levels) {
        self.lms.set_levels(simd, w, levels);
    }

    fn blame(&self, sample: u64, input_peak: f64) -> Option<Error> {
        self.lms.blame(sample, input_peak).filter(|_| self.sign.is_none())
    }
}
