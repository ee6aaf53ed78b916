//! Least squares over a window of fixed length.

use alloc::{vec, vec::Vec};

use core_linalg::{Real, Scalar, Simd, Vector, kernels, state};

use super::rls::RlsSolver;
use crate::{Error, Method, Observation, Protection, Rls, Shape, Solver, require};

/// The most scalars in a window's regressors: 1 GB at most.
const MAX_STORED: usize = 1 << 26;

/// The least-squares weights for the last `length` samples, all weighted alike. A change in the system is
/// wholly forgotten after that many, which no forgetting factor achieves.
///
/// [`Rls`] takes each sample in, and later takes it out again. That alone would pile up rounding, so a second
/// RLS starts afresh beside it, and takes over each time it has seen a whole window. A sample costs three
/// times as much as one of RLS.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SlidingWindow {
    length: Option<usize>,
    regularization: Option<f64>,
}

impl SlidingWindow {
    /// More samples than there are weights. The default is ten for each weight, and at least 320.
    #[must_use]
    pub fn length(self, length: usize) -> Self {
        Self { length: Some(length), ..self }
    }

    /// Adds this times `|w|²` to the cost, in units of input power, with the textbook's start-up in place of
    /// the level guard's.
    #[must_use]
    pub fn regularization(self, regularization: f64) -> Self {
        Self { regularization: Some(regularization), ..self }
    }
}

impl<T: Scalar> Method<T> for SlidingWindow {
    const NAME: &'static str = "sliding";

    type Solver = SlidingWindowSolver<T>;

    fn solver(&self, shape: Shape) -> Result<Self::Solver, Error> {
        let (weights, length) = (shape.weights(), self.length.unwrap_or(shape.memory() as usize));
        require("length", length as f64, length > weights, "above the number of weights")?;
        let limit = MAX_STORED / (weights + 16);
        if length > limit {
            return Err(Error::WindowTooLarge { length, weights, limit });
        }
        let rls = Rls::default().forgetting_factor(1.0);
        let rls: RlsSolver<T> =
            self.regularization.map_or(rls, |ridge| rls.regularization(ridge)).solver(shape)?;
        Ok(SlidingWindowSolver {
            active: rls.clone(),
            standby: rls,
            standby_w: Vector::zeros(weights),
            window: vec![(Vector::zeros(weights), T::zero()); length],
            next: 0,
            full: false,
            loudest: Real::of(0.0),
        })
    }
}

/// The state of [`SlidingWindow`].
#[derive(Clone, Debug)]
pub struct SlidingWindowSolver<T: Scalar> {
    active: RlsSolver<T>,
    standby: RlsSolver<T>,
    standby_w: Vector<T>,
    /// A ring of regressors and desired samples.
    window: Vec<(Vector<T>, T)>,
    next: usize,
    full: bool,
    /// The largest `xᴴx` since the ring last came round.
    loudest: T::Real,
}

state!([T: Scalar] SlidingWindowSolver<T> { active, standby, standby_w, window, next, full, loudest }
    if |solver| solver.next < solver.window.len());

impl<T: Scalar> Solver<T> for SlidingWindowSolver<T> {
    #[inline(always)]
    fn update<S: Simd>(&mut self, simd: S, w: &mut Vector<T>, observation: Observation<T>) {
        let (x, (old_x, old_d)) = (observation.x, &mut self.window[self.next]);
        let d = observation.error + kernels::dots(simd, w, [x])[0];
        let learners = [(&mut self.active, &mut *w), (&mut self.standby, &mut self.standby_w)];
        for (rls, w) in learners.into_iter().take(1 + usize::from(self.full)) {
            let error = d - kernels::dots(simd, w, [x])[0];
            rls.update(simd, w, Observation { error, ..observation });
        }
        if self.full {
            self.active.unlearn(simd, w, old_x, *old_d);
        }
        kernels::copy(simd, old_x, x);
        (*old_d, self.loudest) = (d, self.loudest.larger(observation.energy));
        self.next = (self.next + 1) % self.window.len();

        if self.next == 0 {
            if core::mem::replace(&mut self.full, true) {
                core::mem::swap(&mut self.active, &mut self.standby);
                kernels::copy(simd, w, &self.standby_w);
            }
            // By default the ridge is centred on what is known, so it leaves no bias.
            let known = if self.protection() == Protection::Full { T::one() } else { T::zero() };
            kernels::assign(simd, &mut self.standby_w, known, w);
            self.standby.restart_for(core::mem::take(&mut self.loudest));
        }
    }

    fn reset(&mut self) {
        self.active.reset();
        (self.next, self.full, self.loudest) = Default::default();
    }

    fn protection(&self) -> Protection {
        self.active.protection()
    }
}
