//! Affine projection.

use alloc::{vec, vec::Vec};

use core_linalg::{Real, Scalar, Simd, Vector, kernels, state};
use num_traits::{Float, Zero};

use super::window::{check_regularization, protection_with};
use crate::{
    Error, Levels, Method, Observation, Protection, Shape, Solver, require, require_normalized_step,
};

const MAX_ORDER: usize = 32;

/// Affine projection: NLMS on the last `K` regressors `X` at once, which undoes much of the input's colour.
///
/// ```text
/// w ← w + μ·X·(XᴴX + δ·I)⁻¹·conj(e)
/// ```
///
/// A sample costs `K` times as much as one of [`Nlms`](crate::Nlms), whose `δ` it takes for each regressor.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct AffineProjection {
    order: usize,
    step_size: Option<f64>,
    regularization: Option<f64>,
}

impl Default for AffineProjection {
    fn default() -> Self {
        Self { order: 4, step_size: None, regularization: None }
    }
}

impl AffineProjection {
    /// `K`, from 1 to 32. The default is 4.
    #[must_use]
    pub fn order(self, order: usize) -> Self {
        Self { order, ..self }
    }

    /// `μ`, between 0 and 2. The default is `1 / (K + 1)`, which leaves about as much noise as NLMS.
    #[must_use]
    pub fn step_size(self, step_size: f64) -> Self {
        Self { step_size: Some(step_size), ..self }
    }

    /// Fixes `δ`, in units of input power, with the textbook's start-up in place of the level guard's.
    #[must_use]
    pub fn regularization(self, regularization: f64) -> Self {
        Self { regularization: Some(regularization), ..self }
    }
}

impl<T: Scalar> Method<T> for AffineProjection {
    const NAME: &'static str = "apa";

    type Solver = AffineProjectionSolver<T>;

    fn solver(&self, shape: Shape) -> Result<Self::Solver, Error> {
        let order = self.order;
        require("order", order as f64, (1..=MAX_ORDER).contains(&order), "from 1 to 32")?;
        let zeros = |len| vec![T::Wide::zero(); len];
        Ok(AffineProjectionSolver {
            mu: require_normalized_step(self.step_size.unwrap_or(1.0 / (order + 1) as f64))?,
            delta: check_regularization::<T>(self.regularization.unwrap_or(0.0))?,
            protection: protection_with(self.regularization),
            regressors: vec![Vector::zeros(shape.weights()); order],
            gram: zeros(order * order),
            factors: zeros(order * order),
            errors: zeros(order),
            steps: zeros(order),
        })
    }
}

/// The state of [`AffineProjection`].
#[derive(Clone, Debug)]
pub struct AffineProjectionSolver<T: Scalar> {
    mu: f64,
    delta: f64,
    protection: Protection,
    /// Newest first, with `XᴴX` and the conjugated errors of the present weights.
    regressors: Vec<Vector<T>>,
    gram: Vec<T::Wide>,
    errors: Vec<T::Wide>,
    /// Scratch.
    factors: Vec<T::Wide>,
    steps: Vec<T::Wide>,
}

state!([T: Scalar] AffineProjectionSolver<T> { delta, regressors, gram, errors });

impl<T: Scalar> AffineProjectionSolver<T> {
    /// `steps ← (XᴴX + δ·I)⁻¹·errors`, by elimination. The matrix is definite, so no pivoting is needed.
    #[inline(always)]
    fn solve(&mut self) {
        let (order, delta, Self { gram, factors: a, steps, errors, .. }) =
            (self.errors.len(), self.delta, self);
        // Regressors can be dependent, and their products are rounded.
        let trace: f64 = (0..order).map(|i| gram[i * order + i].re()).sum();
        let floor = 16.0 * T::Real::epsilon().wide() * trace;
        a.copy_from_slice(gram);
        steps.copy_from_slice(errors);
        for i in 0..order {
            let inverse = (a[i * order + i].re() + delta).larger(floor).recip_or_zero();
            a[i * order + i] = inverse.convert();
            for j in i + 1..order {
                let (factor, step) = (a[i * order + j].conj().scale(inverse), steps[i]);
                steps[j] -= factor * step;
                for k in j..order {
                    let above = a[i * order + k];
                    a[j * order + k] -= factor * above;
                }
            }
        }
        for i in (0..order).rev() {
            let known: T::Wide = (i + 1..order).map(|j| a[i * order + j] * steps[j]).sum();
            steps[i] = (steps[i] - known).scale(a[i * order + i].re());
        }
    }
}

impl<T: Scalar> Solver<T> for AffineProjectionSolver<T> {
    const UNLEARNS_SLOWLY: bool = true;

    #[inline(always)]
    fn update<S: Simd>(
        &mut self,
        simd: S,
        w: &mut Vector<T>,
        Observation { x, error, gain, .. }: Observation<T>,
    ) {
        let order = self.errors.len();
        (1..order).rev().for_each(|i| self.regressors.swap(i, i - 1));
        kernels::copy(simd, &mut self.regressors[0], x);
        self.errors.copy_within(..order - 1, 1);
        self.errors[0] = error.conj().convert();
        self.gram.copy_within(
            ..(order * order).saturating_sub(order + 1),
            (order + 1).min(order * order),
        );
        for (j, older) in self.regressors.iter().enumerate() {
            self.gram[j] = kernels::dots(simd, x, [older])[0].convert();
            self.gram[j * order] = self.gram[j].conj();
        }
        self.solve();
        for (j, regressor) in self.regressors.iter().enumerate() {
            let step = self.steps[j] * gain.convert::<T::Wide>().scale(self.mu);
            kernels::add_scaled(simd, w, step.convert(), regressor);
            (0..order).for_each(|i| self.errors[i] -= self.gram[i * order + j] * step);
        }
    }

    fn reset(&mut self) {
        self.regressors.iter_mut().for_each(Vector::clear);
        self.gram.fill(Zero::zero());
        self.errors.fill(Zero::zero());
        if self.protection == Protection::Full {
            self.delta = 0.0;
        }
    }

    fn protection(&self) -> Protection {
        self.protection
    }

    #[inline(always)]
    fn set_levels<S: Simd>(&mut self, _simd: S, _w: &Vector<T>, levels: Levels) {
        if self.protection == Protection::Full {
            self.delta = self.errors.len() as f64 * levels.regularization();
        }
    }
}
