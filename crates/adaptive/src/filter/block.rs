//! The path of up to a guard period's samples through a filter, all at once.

use core_linalg::kernels::{self, Level};
use core_linalg::{Real, Scalar, Simd};
use num_traits::Zero;

use super::Filter;
use crate::delay_line::reverse_into;
use crate::guard::Measured;
use crate::{Block, Error, Method, Solver};

/// Below this many samples, setting up a block costs more than it saves.
const SHORTEST_BLOCK: usize = 8;

impl<T: Scalar, M: Method<T>> Filter<T, M> {
    /// Processes samples of one guard period all at once, or returns `false` to leave them to
    /// `sample`.
    #[inline(always)]
    pub(super) fn block<S: Simd>(
        &mut self,
        simd: S,
        x: &[T],
        d: &[T],
        e: &mut [T],
    ) -> Result<bool, Error> {
        let samples = d.len();
        let adapting = self.is_adapting();
        // Even in a hold, other solvers go sample by sample: they amplify rounding, so the guard's
        // sums must not depend on where the calls end.
        let has_form =
            M::Solver::HAS_OWN_FORM || M::Solver::HAS_BLOCK_FORM && self.gain.im().is_zero();
        if self.shape.channels > 1 || samples < SHORTEST_BLOCK || !(self.frozen || has_form) {
            return Ok(false);
        }
        let (input, desired) = (kernels::level(simd, x), kernels::level(simd, d));
        if !(input.is_within(Real::SAMPLE_LIMIT) && desired.is_within(Real::SAMPLE_LIMIT))
            || self.interrupts(input)
        {
            return Ok(false);
        }

        self.line.extend(x);
        self.ahead = None;
        if adapting {
            reverse_into(&mut self.errors[..samples], d);
            if !self.learn_from_block(simd, samples) {
                self.line.retract(samples);
                return Ok(false);
            }
        } else {
            self.filter_block(simd, d);
        }
        reverse_into(e, &self.errors[..samples]);

        let error = kernels::level(simd, e);
        if error.is_within(Self::error_limit()) && (self.frozen || self.guard.limiter.passes(error))
        {
            self.record(Measured { input, desired, error, samples });
        } else {
            for i in 0..samples {
                e[i] = self.screen(Level::of(x[i]), d[i], e[i])?;
            }
        }
        self.end_period_if_due(simd);
        Ok(true)
    }

    /// Puts in `errors` those of the present weights, for the newest samples of the line.
    #[inline(always)]
    fn filter_block<S: Simd>(&mut self, simd: S, d: &[T]) {
        self.settle();
        self.errors.clear();
        let held = &self.line.window()[..self.w.len() + d.len()];
        let silent = held[0].is_zero() && kernels::level(simd, held).peak.is_zero();
        if !silent {
            kernels::correlate(simd, &mut self.errors, d.len(), &self.w, self.line.window());
        }
        for (y, &d) in self.errors.iter_mut().zip(d.iter().rev()) {
            *y = d - *y;
        }
        if !self.frozen && !silent {
            let (correlation, errors) = (&mut self.guard.hold.correlation, &self.errors[..d.len()]);
            kernels::correlate(simd, correlation, self.w.len(), errors, self.line.window());
        }
        self.skipped = self.skipped.saturating_add(d.len());
    }

    /// Gives the solver the newest `samples` of the line and `errors`, and returns whether it took them.
    #[inline(always)]
    pub(super) fn learn_from_block<S: Simd>(&mut self, simd: S, samples: usize) -> bool {
        let Some(errors) = self.errors.first_chunk_mut() else { return false };
        let (line, follows_on) = (self.line.window(), self.position == self.block_end);
        let block =
            Block { line, samples, errors, gain: self.gain, skipped: self.skipped, follows_on };
        let learned = self.solver.update_block(simd, &mut self.w, block);
        if learned {
            (self.skipped, self.block_end, self.stale) = (0, self.position + samples as u64, true);
        }
        learned
    }
}
