//! The plant that steepest descent, conjugate gradients and their baselines all control.

use core::fmt::Debug;

use core_linalg::clf::{self, Parabola};
use core_linalg::{Real, Scalar, Simd, Vector, dispatch, kernels, state};

use super::cadence::Cadence;
use super::window::{Window, check_regularization};
use crate::correlation::Correlation;
use crate::{Error, Levels, Observation, Protection, Shape, Solver};

/// Filters with fewer weights are damped less. They converge within a few of the guard's periods,
/// so they would mostly be held back by errors that they no longer make.
const FULLY_DAMPED: f64 = 64.0;

/// A controller: it picks the direction and the step.
pub trait Law: Clone + Debug {
    fn control<T: Scalar, S: Simd>(
        &self,
        simd: S,
        plant: &mut Plant<T>,
        w: &mut Vector<T>,
        observation: Observation<T>,
    );

    /// Whether the steps of one block update are conjugate.
    fn is_conjugate(&self) -> bool {
        false
    }

    /// Whether `V` is `gᴴg` instead of the cost.
    fn descends_residual(&self) -> bool {
        false
    }
}

/// The equations `R·w = b`, known through `R` and the residual `g = b − R·w`.
#[derive(Clone, Debug)]
pub struct Plant<T: Scalar> {
    r: Correlation<T>,
    pub g: Vector<T>,
    /// The direction, and `R·p`.
    pub p: Vector<T>,
    pub q: Vector<T>,
    pub scratch: Vector<T>,
    /// The weights that the damping draws towards.
    anchor: Vector<T>,
    /// The weighted least-squares cost of the present weights.
    cost: f64,
    /// `ΔV` of the last step.
    change: f64,
}

state!([T: Scalar] Plant<T> { r, g, p, q, anchor, cost, change });

impl<T: Scalar> Plant<T> {
    /// `R ← λ·R + x·xᴴ` and `g ← λ·g + x·conj(e)`: the equations with the new sample in them.
    #[inline(always)]
    pub fn observe<S: Simd>(&mut self, simd: S, observation: Observation<T>) {
        let lambda = self.r.update(simd, observation);
        kernels::combine(
            simd,
            lambda.convert(),
            &mut self.g,
            observation.error.conj(),
            observation.x,
        );
        self.cost = lambda * self.cost + observation.error.convert::<T::Wide>().abs2();
    }

    /// `q ← R·p`.
    #[inline(always)]
    pub fn multiply<S: Simd>(&mut self, simd: S) {
        self.r.multiply(simd, &mut self.q, &self.p);
    }

    /// The cost along `p`.
    #[inline(always)]
    pub fn cost_along<S: Simd>(&self, simd: S) -> Parabola<T> {
        Parabola::of_cost(simd, &self.p, &self.q, &self.g)
    }

    /// `w ← w + α·p` and `g ← g − α·q`. `along` is [`Self::cost_along`].
    #[inline(always)]
    pub fn advance<S: Simd>(&mut self, simd: S, w: &mut Vector<T>, alpha: T, along: Parabola<T>) {
        kernels::add_scaled(simd, &mut self.g, -alpha, &self.q);
        kernels::add_scaled(simd, w, alpha, &self.p);
        self.change = along.change(alpha);
        self.cost += self.change;
    }

    /// Sets the `ν` of a penalty `ν·|w − anchor|²`. What is added is centred on the present weights.
    /// What is taken away takes its pull with it, so a clean signal is left with no bias.
    #[inline(always)]
    fn damp<S: Simd>(&mut self, simd: S, w: &Vector<T>, damping: f64) {
        let rise = damping - core::mem::replace(&mut self.r.damping, damping);
        if rise > 0.0 {
            let share = rise / damping;
            kernels::combine(simd, (1.0 - share).convert(), &mut self.anchor, share.convert(), w);
        } else {
            let offset = &mut self.scratch;
            kernels::copy(simd, offset, &self.anchor);
            kernels::add_scaled(simd, offset, -T::one(), w);
            kernels::add_scaled(simd, &mut self.g, rise.convert(), offset);
            self.cost += rise * kernels::wide_energy(offset);
        }
    }

    /// Takes `steps` preconditioned steps on the cost, each `conjugate` to the last or not.
    fn descend(&mut self, w: &mut Vector<T>, steps: usize, conjugate: bool, gain: T) {
        let plant = self;
        dispatch!(<T> |simd, plant: &'a mut Plant<T>, w: &'a mut Vector<T>, steps: usize, conjugate: bool, gain: T| -> () {
            let (mut total, mut inverse_curvature) = (0.0, Real::of(0.0));
            for _ in 0..steps {
                let Plant { r, g, p, q, scratch: z, .. } = plant;
                clf::normalize(simd, z, g);
                r.precondition(z);
                kernels::scale(simd, z, kernels::peak(simd, z).recip_or_zero());
                let beta = -kernels::dots(simd, q, [z])[0].scale(inverse_curvature);
                kernels::combine(simd, beta, p, T::one(), z);
                plant.multiply(simd);
                let cost = plant.cost_along(simd);
                plant.advance(simd, w, gain * cost.best_step(), cost);
                total += plant.change;
                if conjugate {
                    inverse_curvature = cost.curvature.recip_or_zero();
                }
            }
            plant.change = total;
        })
    }

    /// Records the change of a `V` other than the cost.
    #[inline(always)]
    pub fn report(&mut self, change: f64) {
        self.change = change;
    }
}

/// What the last step did to the Liapunov function of that sample's equations.
///
/// `V` falls within each sample. From one sample to the next it can rise, as new data adds cost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Descent {
    /// `V` after the step: the weighted least-squares cost, or `gᴴg` for
    /// [`Liapunov::Residual`](crate::Liapunov::Residual).
    pub value: f64,
    /// The `ΔV` that the control law predicts for the step.
    pub change: f64,
}

/// The state of a method that takes one step on `R·w = b` for each sample.
#[derive(Clone, Debug)]
pub struct ClfSolver<T: Scalar, L> {
    law: L,
    plant: Plant<T>,
    cadence: Cadence,
    protection: Protection,
}

state!([T: Scalar, L] ClfSolver<T, L> { plant, cadence });

impl<T: Scalar, L: Law> ClfSolver<T, L> {
    pub(super) fn new(
        name: &'static str,
        law: L,
        window: Window,
        cadence: Cadence,
        protection: Protection,
        shape: Shape,
    ) -> Result<Self, Error> {
        let cadence = cadence.check()?;
        let ridge = check_regularization::<T>(window.regularization.unwrap_or(0.0))?;
        let r = Correlation::new(
            name,
            shape,
            window.lambda(shape)?,
            ridge,
            cadence.store,
            cadence.is_in_blocks(),
        )?;
        let [g, p, q, scratch, anchor] = [(); 5].map(|()| Vector::zeros(shape.weights()));
        Ok(Self {
            law,
            plant: Plant { r, g, p, q, scratch, anchor, cost: 0.0, change: 0.0 },
            cadence,
            protection,
        })
    }

    /// `V` and `ΔV` at the last sample that the filter learned from.
    pub fn descent(&self) -> Descent {
        let value = if self.law.descends_residual() && !self.cadence.is_in_blocks() {
            kernels::wide_energy(self.residual())
        } else {
            self.plant.cost
        };
        Descent { value, change: self.plant.change }
    }

    /// `g = b − R·w`.
    pub fn residual(&self) -> &[T] {
        &self.plant.g
    }

    /// The direction `p`: the next one for conjugate gradients, the last for steepest descent.
    pub fn direction(&self) -> &[T] {
        &self.plant.p
    }

    /// The multiple of the identity in `R` that follows the noise. It keeps the weights from fitting
    /// noise in directions that the input hardly excites, and is 0 if `regularization` is given.
    pub fn damping(&self) -> f64 {
        self.plant.r.damping
    }

    /// The multiple of the identity in `R` that starts at `regularization`, and fades to a floor
    /// that covers rounding.
    pub fn ridge(&self) -> f64 {
        self.plant.r.ridge()
    }
}

impl<T: Scalar, L: Law> Solver<T> for ClfSolver<T, L> {
    #[inline(always)]
    fn update<S: Simd>(&mut self, simd: S, w: &mut Vector<T>, observation: Observation<T>) {
        if !self.cadence.is_in_blocks() {
            return self.law.control(simd, &mut self.plant, w, observation);
        }
        self.plant.observe(simd, observation);
        self.plant.change = 0.0;
        if self.cadence.tick() {
            self.plant.descend(w, self.cadence.steps(), self.law.is_conjugate(), observation.gain);
        }
    }

    #[inline(always)]
    fn set_levels<S: Simd>(&mut self, simd: S, w: &Vector<T>, levels: Levels) {
        if self.protection == Protection::Full {
            let share = (w.len() as f64 / FULLY_DAMPED).min(1.0);
            self.plant.damp(simd, w, share * share * levels.noise_energy);
        }
    }

    fn reset(&mut self) {
        let Plant { r, g, p, q, anchor, cost, change, .. } = &mut self.plant;
        r.reset();
        [g, p, q, anchor].into_iter().for_each(Vector::clear);
        self.cadence.reset();
        (*cost, *change) = (0.0, 0.0);
    }

    fn protection(&self) -> Protection {
        self.protection
    }
}
