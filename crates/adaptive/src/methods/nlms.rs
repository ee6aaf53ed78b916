//! NLMS.

use core_linalg::{Real, Scalar, state};

use super::gradient_solver::{GradientSolver, StepRule};
use super::window::{check_regularization, protection_with};
use crate::error::require_normalized_step;
use crate::{Defaults, Error, Levels, Method, Protection, Shape};

/// Normalised LMS: `w ← w + μ·x·conj(e) / (δ + xᴴx)`.
///
/// By default `δ` follows the signals. It is the regressor energy at which the filter's output
/// would be as loud as the error, recent or lasting, so a regressor that is lost in the noise moves the
/// weights little.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Nlms {
    pub(crate) step_size: Option<f64>,
    pub(crate) regularization: Option<f64>,
}

impl Nlms {
    pub(crate) const DEFAULT_STEP: f64 = 0.5;

    /// `μ`, between 0 and 2. The default is 0.5; 1 converges fastest, and less leaves less noise.
    #[must_use]
    pub fn step_size(self, step_size: f64) -> Self {
        Self { step_size: Some(step_size), ..self }
    }

    /// Fixes `δ`, in units of input power, with the textbook's start-up in place of the level
    /// guard's.
    #[must_use]
    pub fn regularization(self, regularization: f64) -> Self {
        Self { regularization: Some(regularization), ..self }
    }
}

impl<T: Scalar> Method<T> for Nlms {
    const NAME: &'static str = "nlms";

    type Solver = GradientSolver<T, NlmsStep<T::Real>>;

    fn or_defaults(self, defaults: Defaults) -> Self {
        // The regulariser is about as large as the energy, and so halves the step.
        Self {
            step_size: self
                .step_size
                .or(Some(2.0 * defaults.step_size() * defaults.weights as f64)),
            regularization: self.regularization.or(Some(defaults.prior)),
        }
    }

    fn solver(&self, shape: Shape) -> Result<Self::Solver, Error> {
        let mu = self.step_size.unwrap_or(Self::DEFAULT_STEP);
        let rule = NlmsStep {
            mu: Real::of(require_normalized_step(mu)?),
            delta: Real::of(check_regularization::<T>(self.regularization.unwrap_or(0.0))?),
            protection: protection_with(self.regularization),
        };
        Ok(GradientSolver::new(rule, shape))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct NlmsStep<R> {
    mu: R,
    delta: R,
    protection: Protection,
}

state!([R: Real] NlmsStep<R> { delta });

impl<R: Real> StepRule<R> for NlmsStep<R> {
    #[inline(always)]
    fn step(self, energy: R) -> R {
        let divisor = self.delta + energy;
        if divisor > R::min_positive_value() { self.mu / divisor } else { R::zero() }
    }

    #[inline(always)]
    fn set_levels(&mut self, levels: Levels) {
        if self.protection == Protection::Full {
            self.delta = R::of(levels.regularization());
        }
    }

    fn protection(self) -> Protection {
        self.protection
    }
}
