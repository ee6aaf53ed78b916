//! Steepest descent with a step that the user picks.

use core_linalg::{Scalar, Simd, Vector, kernels};

use super::clf_solver::{ClfSolver, Law, Plant};
use super::window::{Window, window_setters};
use crate::error::require_positive;
use crate::{Defaults, Error, Method, Observation, Protection, Shape};

/// `w ← w + μ·g`, with the residual from before the sample: the solver of the thesis's NLSD-CMA.
///
/// It diverges unless `μ` is below 2 over the largest eigenvalue of `R`, and has no level guard.
/// [`SteepestDescent`](crate::SteepestDescent) costs the same and needs no step.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FixedStepDescent {
    window: Window,
    step_size: f64,
}

impl FixedStepDescent {
    /// With `μ = step_size`.
    pub fn new(step_size: f64) -> Self {
        Self { window: Window::default(), step_size }
    }

    window_setters!();
}

impl<T: Scalar> Method<T> for FixedStepDescent {
    const NAME: &'static str = "fixed-step-descent";

    type Solver = ClfSolver<T, Self>;

    fn or_defaults(self, defaults: Defaults) -> Self {
        Self { window: self.window.or(defaults), ..self }
    }

    fn solver(&self, shape: Shape) -> Result<Self::Solver, Error> {
        require_positive::<T>("step_size", self.step_size)?;
        ClfSolver::new(
            "fixed-step descent",
            *self,
            self.window,
            Default::default(),
            Protection::Off,
            shape,
        )
    }
}

impl Law for FixedStepDescent {
    #[inline(always)]
    fn control<T: Scalar, S: Simd>(
        &self,
        simd: S,
        plant: &mut Plant<T>,
        w: &mut Vector<T>,
        observation: Observation<T>,
    ) {
        kernels::copy(simd, &mut plant.p, &plant.g);
        plant.observe(simd, observation);
        plant.multiply(simd);
        plant.advance(simd, w, observation.gain * self.step_size.convert(), plant.cost_along(simd));
    }
}
