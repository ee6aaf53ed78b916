//! LMS.

use core_linalg::{Archive, Real, Scalar, State};

use super::gradient_solver::{GradientSolver, StepRule};
use crate::error::require_positive;
use crate::{Defaults, Error, Levels, LmsVariant, Method, Protection, Shape, Sign};

/// Least mean squares: `w ← w + μ·x·conj(e)`.
///
/// By default `μ` is a quarter of the inverse of the input's mean `xᴴx`, and is cut back for a
/// regressor so loud that it would overshoot.
///
/// ```
/// use adaptive::{Filter, Lms};
///
/// let mut filter = Filter::new(2, Lms::default().step_size(0.5))?;
/// let mut error = [0.0; 3];
/// filter.process(&[1.0, 2.0, 3.0], &[1.0, 0.0, 1.0], &mut error)?;
/// assert_eq!(error, [1.0, -1.0, 3.5]);
/// assert_eq!(filter.taps(), [4.75, 3.0]);
/// # Ok::<(), adaptive::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Lms {
    pub(crate) step_size: Option<f64>,
}

impl Lms {
    /// The default `μ` times the mean `xᴴx`.
    pub(crate) const DEFAULT_STEP: f64 = 0.25;

    /// Fixes `μ`, in units of inverse input power. This is the textbook filter, with no level
    /// guard; a step that proves too large gives [`Error::UnstableStep`].
    #[must_use]
    pub fn step_size(self, step_size: f64) -> Self {
        Self { step_size: Some(step_size) }
    }

    /// See [`LmsVariant::leakage`].
    pub fn leakage(self, leakage: f64) -> LmsVariant {
        LmsVariant::from(self).leakage(leakage)
    }

    /// See [`LmsVariant::sign`].
    pub fn sign(self, sign: Sign) -> LmsVariant {
        LmsVariant::from(self).sign(sign)
    }

    /// A step at which no sample can overshoot, if no part of an input sample passes
    /// `input_peak`. Up to twice this, no sample can make the weights worse.
    pub fn stable_step<T: Scalar>(weights: usize, input_peak: f64) -> f64 {
        let parts = if T::IS_COMPLEX { 2.0 } else { 1.0 };
        (parts * weights as f64 * input_peak * input_peak).recip()
    }
}

impl<T: Scalar> Method<T> for Lms {
    const NAME: &'static str = "lms";

    type Solver = GradientSolver<T, LmsStep<T::Real>>;

    fn or_defaults(self, defaults: Defaults) -> Self {
        self.step_size(self.step_size.unwrap_or(defaults.step_size()))
    }

    fn solver(&self, shape: Shape) -> Result<Self::Solver, Error> {
        let rule = match self.step_size {
            Some(mu) => LmsStep::Fixed(require_positive::<T>("step_size", mu)?),
            None => LmsStep::FromLevel { inverse: num_traits::zero() },
        };
        Ok(GradientSolver::new(rule, shape))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum LmsStep<R> {
    Fixed(f64),
    FromLevel { inverse: R },
}

impl<R: Real> State for LmsStep<R> {
    fn transfer(&mut self, archive: &mut Archive) {
        if let Self::FromLevel { inverse } = self {
            inverse.transfer(archive);
        }
    }
}

impl<R: Real> StepRule<R> for LmsStep<R> {
    #[inline(always)]
    fn step(self, energy: R) -> R {
        match self {
            Self::Fixed(mu) => R::of(mu),
            Self::FromLevel { inverse } => inverse.larger(energy).recip_or_zero(),
        }
    }

    #[inline(always)]
    fn set_levels(&mut self, levels: Levels) {
        if let Self::FromLevel { inverse } = self {
            *inverse = R::of(levels.regressor_energy / Lms::DEFAULT_STEP);
        }
    }

    fn protection(self) -> Protection {
        match self {
            Self::Fixed(_) => Protection::Off,
            Self::FromLevel { .. } => Protection::Full,
        }
    }

    fn fixed_step(self) -> Option<f64> {
        match self {
            Self::Fixed(mu) => Some(mu),
            Self::FromLevel { .. } => None,
        }
    }
}
