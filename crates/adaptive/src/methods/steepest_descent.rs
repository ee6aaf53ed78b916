//! SD-CLF.

use core_linalg::clf::{self, Parabola};
use core_linalg::{Real, Scalar, Simd, Vector, kernels};

use super::cadence::{Cadence, cadence_setters};
use super::clf_solver::{ClfSolver, Law, Plant};
use super::window::{Window, window_setters};
use crate::{Defaults, Error, Method, Observation, Shape};

/// SD-CLF: one step along the residual for each sample, of the size that makes `V` fall most.
///
/// ```text
/// R ← λR + xxᴴ     g ← λg + x·conj(e)     p = g     q = Rp
/// α = qᴴg / qᴴq    w ← w + αp             g ← g − αq
/// ```
///
/// A sample costs as much as for [`ConjugateGradient`](crate::ConjugateGradient), which converges
/// faster on coloured input. This is Algorithm 2.4 of Diene's thesis, but for the [`Direction`].
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SteepestDescent {
    window: Window,
    cadence: Cadence,
    liapunov: Liapunov,
    direction: Direction,
}

/// The function that each step of [`SteepestDescent`] lowers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Liapunov {
    /// `V = gᴴg`, which gives `α = qᴴg / qᴴq`.
    #[default]
    Residual,
    /// The least-squares cost, which gives `α = pᴴg / pᴴq`.
    Cost,
}

/// The residual that [`SteepestDescent`] steps along.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Direction {
    /// The one that includes the new sample.
    #[default]
    Fresh,
    /// The one from before the sample, as the thesis prints it. It can diverge on constant input
    /// or with a short memory.
    Printed,
}

impl SteepestDescent {
    window_setters!();
    cadence_setters!();

    /// Chooses the Liapunov function.
    #[must_use]
    pub fn liapunov(self, liapunov: Liapunov) -> Self {
        Self { liapunov, ..self }
    }

    /// Chooses the direction.
    #[must_use]
    pub fn direction(self, direction: Direction) -> Self {
        Self { direction, ..self }
    }
}

impl<T: Scalar> Method<T> for SteepestDescent {
    const NAME: &'static str = "sd";

    type Solver = ClfSolver<T, Self>;

    fn or_defaults(self, defaults: Defaults) -> Self {
        Self { window: self.window.or(defaults), ..self }
    }

    fn solver(&self, shape: Shape) -> Result<Self::Solver, Error> {
        ClfSolver::new("SD-CLF", *self, self.window, self.cadence, self.window.protection(), shape)
    }
}

impl Law for SteepestDescent {
    #[inline(always)]
    fn control<T: Scalar, S: Simd>(
        &self,
        simd: S,
        plant: &mut Plant<T>,
        w: &mut Vector<T>,
        observation: Observation<T>,
    ) {
        if self.direction == Direction::Printed {
            clf::normalize(simd, &mut plant.p, &plant.g);
        }
        plant.observe(simd, observation);
        if self.direction == Direction::Fresh {
            clf::normalize(simd, &mut plant.p, &plant.g);
        }
        plant.multiply(simd);
        let cost = plant.cost_along(simd);
        match self.liapunov {
            Liapunov::Cost => plant.advance(simd, w, observation.gain * cost.best_step(), cost),
            Liapunov::Residual => {
                let residual = Parabola::of_residual(simd, &plant.q, &plant.g, &mut plant.scratch);
                let alpha = observation.gain * residual.best_step();
                plant.advance(simd, w, alpha, cost);
                plant.report(residual.change(alpha) * kernels::peak(simd, &plant.q).wide());
            }
        }
    }

    fn descends_residual(&self) -> bool {
        self.liapunov == Liapunov::Residual
    }
}
