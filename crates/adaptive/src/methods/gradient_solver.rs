//! The update `w ← w + μ·x·conj(e)` that LMS and NLMS share, and its exact block form.

use core::fmt::Debug;

use core_linalg::kernels::{self, BlockLms};
use core_linalg::{Scalar, Simd, State, Vector, state};
use num_traits::Zero;

use crate::{Block, Error, Levels, Observation, Protection, Shape, Solver};

/// Chooses `μ`.
pub trait StepRule<R>: Copy + Debug + State {
    /// `μ` for a regressor of energy `xᴴx`.
    fn step(self, energy: R) -> R;

    fn set_levels(&mut self, levels: Levels);

    fn protection(self) -> Protection;

    /// The step, if it does not follow the input.
    fn fixed_step(self) -> Option<f64> {
        None
    }
}

/// The state of [`Lms`](crate::Lms) or [`Nlms`](crate::Nlms).
#[derive(Clone, Debug)]
pub struct GradientSolver<T: Scalar, Rule> {
    rule: Rule,
    weights: usize,
    blocks: BlockLms<T>,
}

state!([T: Scalar, Rule: State] GradientSolver<T, Rule> { rule, blocks });

impl<T: Scalar, Rule> GradientSolver<T, Rule> {
    pub(super) fn new(rule: Rule, shape: Shape) -> Self {
        Self { rule, weights: shape.weights(), blocks: BlockLms::default() }
    }
}

impl<T: Scalar, Rule: StepRule<T::Real>> Solver<T> for GradientSolver<T, Rule> {
    const HAS_BLOCK_FORM: bool = true;
    const UNLEARNS_SLOWLY: bool = true;

    #[inline(always)]
    fn update<S: Simd>(&mut self, simd: S, w: &mut Vector<T>, observation: Observation<T>) {
        let Observation { x, energy, error, gain, .. } = observation;
        kernels::add_scaled(simd, w, self.gradient_step(energy, error, gain), x);
    }

    #[inline(always)]
    fn gradient_step(&self, energy: T::Real, error: T, gain: T) -> T {
        (gain * error.conj()).scale(self.rule.step(energy))
    }

    /// The update is linear in the regressor, so the factor can go on the error.
    #[inline(always)]
    fn update_scaled<S: Simd>(
        &mut self,
        simd: S,
        w: &mut Vector<T>,
        observation: Observation<T>,
        factor: T,
        _scratch: &mut Vector<T>,
    ) {
        let Observation { x, energy, error, gain, .. } = observation;
        let step = gain.scale(self.rule.step(energy * factor.abs2())) * factor;
        // A modulus error is real, and the next output waits for this product.
        let step = if error.im().is_zero() { step.scale(error.re()) } else { step * error.conj() };
        kernels::add_scaled(simd, w, step, x);
    }

    #[inline(always)]
    fn update_block<S: Simd>(&mut self, simd: S, w: &mut Vector<T>, block: Block<T>) -> bool {
        let (Block { line, samples, errors, gain, follows_on, .. }, rule) = (block, self.rule);
        if !follows_on {
            self.blocks.interrupt();
        }
        self.blocks.adapt(
            simd,
            w,
            line,
            samples,
            errors,
            #[inline(always)]
            |energy| gain.re() * rule.step(energy),
        )
    }

    fn reset(&mut self) {
        self.rule.set_levels(Levels::default());
        self.blocks.interrupt();
    }

    fn protection(&self) -> Protection {
        self.rule.protection()
    }

    #[inline(always)]
    fn set_levels<S: Simd>(&mut self, _simd: S, _w: &Vector<T>, levels: Levels) {
        self.rule.set_levels(levels);
    }

    fn blame(&self, sample: u64, input_peak: f64) -> Option<Error> {
        let step_size = self.rule.fixed_step()?;
        let stable_step = crate::Lms::stable_step::<T>(self.weights, input_peak);
        (step_size > 2.0 * stable_step).then_some(Error::UnstableStep {
            sample,
            step_size,
            stable_step,
        })
    }
}
