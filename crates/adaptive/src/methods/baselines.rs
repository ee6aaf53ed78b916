//! The two earlier conjugate-gradient filters that the thesis compares with.
//!
//! They run as published, with no level guard. Their gains are of fourth order in the signal
//! level, so signals far from unit size need `f64`.

use core_linalg::kernels::{combine, copy, dots};
use core_linalg::{Real, Scalar, Simd, Vector};

use super::clf_solver::{ClfSolver, Law, Plant};
use super::window::{Window, window_setters};
use crate::{Error, Method, Observation, Protection, Shape};

/// CG-CW, Chang and Willson's filter, as a baseline. With `g` the residual before the sample and
/// `g′` after the step:
///
/// ```text
/// α = λ·pᴴg / pᴴq     β = (g′ − g)ᴴg′ / gᴴg
/// ```
///
/// The step ignores the new error, so it can raise the cost.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ChangWillson {
    window: Window,
}

/// The conjugate-gradient recursion for a fixed system, run once a sample, as a baseline:
///
/// ```text
/// α = gᴴg / pᴴq     β = g′ᴴg′ / gᴴg
/// ```
///
/// These gains assume residuals that stay orthogonal, and new data breaks that. It does not settle.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct StandardConjugateGradient {
    window: Window,
}

impl ChangWillson {
    window_setters!();
}

impl StandardConjugateGradient {
    window_setters!();
}

impl<T: Scalar> Method<T> for ChangWillson {
    const NAME: &'static str = "chang-willson";

    type Solver = ClfSolver<T, Baseline>;

    fn solver(&self, shape: Shape) -> Result<Self::Solver, Error> {
        let law = Baseline::ChangWillson { eta: self.window.lambda(shape)? };
        ClfSolver::new("CG-CW", law, self.window, Default::default(), Protection::Off, shape)
    }
}

impl<T: Scalar> Method<T> for StandardConjugateGradient {
    const NAME: &'static str = "standard-cg";

    type Solver = ClfSolver<T, Baseline>;

    fn solver(&self, shape: Shape) -> Result<Self::Solver, Error> {
        ClfSolver::new(
            "standard CG",
            Baseline::Standard,
            self.window,
            Default::default(),
            Protection::Off,
            shape,
        )
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Baseline {
    ChangWillson { eta: f64 },
    Standard,
}

impl Law for Baseline {
    #[inline(always)]
    fn control<T: Scalar, S: Simd>(
        &self,
        simd: S,
        plant: &mut Plant<T>,
        w: &mut Vector<T>,
        observation: Observation<T>,
    ) {
        let [g_p, g_g] = dots(simd, &plant.g, [&plant.p, &plant.g]);
        copy(simd, &mut plant.scratch, &plant.g);
        plant.observe(simd, observation);
        plant.multiply(simd);

        let cost = plant.cost_along(simd);
        let slope = match *self {
            Self::ChangWillson { eta } => g_p.conj().scale(Real::of(eta)),
            Self::Standard => g_g,
        };
        let alpha = slope.scale(cost.curvature.recip_or_zero());
        plant.advance(simd, w, observation.gain * alpha, cost);

        let [new_new, new_old] = dots(simd, &plant.g, [&plant.g, &plant.scratch]);
        let rise = match self {
            Self::ChangWillson { .. } => new_new - new_old.conj(),
            Self::Standard => new_new,
        };
        combine(simd, rise.scale(g_g.re().recip_or_zero()), &mut plant.p, T::one(), &plant.g);
    }
}
