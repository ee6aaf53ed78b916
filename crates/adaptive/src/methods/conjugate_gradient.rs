//! CG-CLF.

use core_linalg::{Scalar, Simd, Vector, clf};

use super::cadence::{Cadence, cadence_setters};
use super::clf_solver::{ClfSolver, Law, Plant};
use super::window::{Window, window_setters};
use crate::{Defaults, Error, Method, Observation, Shape};

/// CG-CLF: one conjugate-gradient step on the weighted least-squares problem for each sample,
/// with both gains chosen to make `V = gᴴR⁻¹g` fall fastest.
///
/// ```text
/// R ← λR + xxᴴ     g ← λg + x·conj(e)     q = Rp
/// α = pᴴg / pᴴq    w ← w + αp             g ← g − αq
/// β = −qᴴg / pᴴq   p ← g + βp
/// ```
///
/// It converges about as fast as [`Rls`](crate::Rls), but keeps no inverse that rounding could
/// spoil. A sample costs one matrix-vector product, which for a long filter is six FFTs.
///
/// This is Algorithm 2.5 of Diene's thesis, with `R` updated before it is used. The thesis's
/// PI-CLF is the same filter: its integrator state always equals `p`.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ConjugateGradient {
    window: Window,
    cadence: Cadence,
}

impl ConjugateGradient {
    window_setters!();
    cadence_setters!();
}

impl<T: Scalar> Method<T> for ConjugateGradient {
    const NAME: &'static str = "cg";

    type Solver = ClfSolver<T, Self>;

    fn or_defaults(self, defaults: Defaults) -> Self {
        Self { window: self.window.or(defaults), ..self }
    }

    fn solver(&self, shape: Shape) -> Result<Self::Solver, Error> {
        ClfSolver::new("CG-CLF", *self, self.window, self.cadence, self.window.protection(), shape)
    }
}

impl Law for ConjugateGradient {
    #[inline(always)]
    fn control<T: Scalar, S: Simd>(
        &self,
        simd: S,
        plant: &mut Plant<T>,
        w: &mut Vector<T>,
        observation: Observation<T>,
    ) {
        plant.observe(simd, observation);
        plant.multiply(simd);
        let cost = plant.cost_along(simd);
        plant.advance(simd, w, observation.gain * cost.best_step(), cost);
        clf::conjugate_direction(simd, &mut plant.p, &mut plant.q, &plant.g, cost.curvature);
    }

    fn is_conjugate(&self) -> bool {
        true
    }
}
