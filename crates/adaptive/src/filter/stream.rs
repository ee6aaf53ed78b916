//! The path of a sample through a filter.

use core_linalg::kernels::{self, Level};
use core_linalg::{Real, Scalar, Simd, WithSimd};
use num_traits::{Float, Zero};

use super::Filter;
use crate::guard::Measured;
use crate::{Error, Method, Observation, Protection, Signal, Solver, check_samples};

pub(super) struct Step<'a, T: Scalar, M: Method<T>> {
    pub filter: &'a mut Filter<T, M>,
    pub frame: &'a [T],
    pub desired: &'a T,
}

impl<T: Scalar, M: Method<T>> WithSimd for Step<'_, T, M> {
    type Output = Result<T, Error>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        self.filter.sample(simd, self.frame, *self.desired)
    }
}

pub(super) struct Process<'a, T: Scalar, M: Method<T>> {
    pub filter: &'a mut Filter<T, M>,
    pub input: &'a [T],
    pub desired: &'a [T],
    pub error: &'a mut [T],
}

impl<T: Scalar, M: Method<T>> WithSimd for Process<'_, T, M> {
    type Output = Result<(), Error>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self { filter, input, desired, error } = self;
        let channels = filter.shape.channels;
        let mut done = 0;
        while done < desired.len() {
            let run = done..desired.len().min(done + filter.guard.remaining());
            done = run.end;
            let input = &input[run.start * channels..run.end * channels];
            let (desired, error) = (&desired[run.clone()], &mut error[run]);
            if !filter.block(simd, input, desired, error)? {
                for ((frame, &d), e) in input.chunks_exact(channels).zip(desired).zip(error) {
                    *e = filter.sample(simd, frame, d)?;
                }
            }
        }
        // Weights that overflowed on the last sample have not yet shown in an error.
        if !M::Solver::HAS_OWN_FORM
            && !kernels::level(simd, &filter.w).is_within(Float::max_value())
        {
            return Err(filter.diverged());
        }
        Ok(())
    }
}

impl<T: Scalar, M: Method<T>> Filter<T, M> {
    /// The largest error that is not divergence.
    #[inline(always)]
    pub(super) fn error_limit() -> T::Real {
        T::Real::SAMPLE_LIMIT * Real::of(100.0)
    }

    #[inline(always)]
    fn sample<S: Simd>(&mut self, simd: S, frame: &[T], d: T) -> Result<T, Error> {
        let mut input = match frame {
            [x] => Level::of(*x),
            _ => kernels::level(simd, frame),
        };
        if !input.is_within(Real::SAMPLE_LIMIT) {
            check_samples(frame, Signal::Input, self.position)?;
        }
        check_samples(&[d], Signal::Desired, self.position)?;
        if frame.len() > 1 && self.balance.is_on() {
            input = self.level_channels(simd, frame);
        }
        if self.interrupts(input) {
            self.interrupt(input);
        }

        let error = match frame {
            _ if !self.is_adapting() => self.coast(simd, frame, d),
            _ if M::Solver::HAS_OWN_FORM => {
                self.line.push(frame);
                self.errors[0] = d;
                self.learn_from_block(simd, 1);
                self.errors[0]
            }
            &[x] if M::Solver::HAS_BLOCK_FORM => self.follow_gradient(simd, x, d),
            _ => self.learn(simd, frame, d),
        };
        let error = self.screen(input, d, error)?;
        self.end_period_if_due(simd);
        Ok(error)
    }

    /// Has the balance take a frame, and returns its level with the gains on.
    #[inline(always)]
    fn level_channels<S: Simd>(&mut self, simd: S, frame: &[T]) -> Level<T::Real> {
        if self.balance.take(frame) {
            self.balance.lower(frame, self.line.held(), &mut self.w, !self.frozen);
            self.restart_solver();
        }
        kernels::level(simd, &self.balance.frame)
    }

    /// Takes a frame into the line, fills `x`, and returns `wᴴx` and `xᴴx`.
    #[inline(always)]
    fn filter_frame<S: Simd>(&mut self, simd: S, frame: &[T]) -> (T, T::Real) {
        let frame =
            if frame.len() > 1 && self.balance.is_on() { &self.balance.frame } else { frame };
        self.line.push_and_filter(simd, frame, &mut self.x, &self.w)
    }

    /// Filters a sample with the weights as they are, and returns its error.
    #[inline(always)]
    fn coast<S: Simd>(&mut self, simd: S, frame: &[T], d: T) -> T {
        self.settle();
        let (y, energy) = self.filter_frame(simd, frame);
        let error = d - y;
        if !self.frozen && !energy.is_zero() {
            kernels::add_scaled(simd, &mut self.guard.hold.correlation, error.conj(), &self.x);
        }
        (self.ahead, self.skipped) = (None, self.skipped.saturating_add(1));
        error
    }

    /// Filters a sample, has the solver learn from it, and returns its error.
    #[inline(always)]
    fn learn<S: Simd>(&mut self, simd: S, frame: &[T], d: T) -> T {
        let (y, energy) = self.filter_frame(simd, frame);
        let error = d - y;
        // Silence teaches nothing, so it makes the solver forget nothing either.
        if energy > Float::min_positive_value() {
            let (x, gain, skipped) = (&self.x, self.gain, core::mem::take(&mut self.skipped));
            self.solver.update(simd, &mut self.w, Observation { x, energy, error, gain, skipped });
        }
        error
    }

    /// The same for a step along the regressor, which shares one pass over the taps with the next output.
    #[inline(always)]
    fn follow_gradient<S: Simd>(&mut self, simd: S, x: T, d: T) -> T {
        let (y, energy) = match self.ahead {
            Some(ahead) => ahead,
            None => {
                let ahead = self.line.push_and_filter(simd, &[T::zero()], &mut self.x, &self.w);
                self.line.retract(1);
                ahead
            }
        };
        let (error, energy) = (d - self.w[0].conj() * x - y, energy + x.abs2());
        let heard = energy > Float::min_positive_value();
        let c = if heard { self.solver.gradient_step(energy, error, self.gain) } else { T::zero() };
        self.ahead = Some(self.line.push_and_step(simd, x, &mut self.w, c));
        error
    }

    #[inline(always)]
    pub(super) fn is_adapting(&self) -> bool {
        !self.frozen && !self.guard.hold.is_on()
    }

    /// Records one sample and decides what is handed out for it.
    #[inline(always)]
    pub(super) fn screen(&mut self, input: Level<T::Real>, d: T, e: T) -> Result<T, Error> {
        let error = Level::of(e);
        if !error.is_within(Self::error_limit()) {
            return Err(self.diverged());
        }
        self.record(Measured { input, desired: Level::of(d), error, samples: 1 });
        match self.guard.protection() {
            _ if self.frozen => Ok(e),
            Protection::Full => Ok(self.guard.limiter.limit(d, e)),
            Protection::Off if self.guard.limiter.is_burst(error) => {
                self.check_stability().map(|()| e)
            }
            _ => Ok(e),
        }
    }

    /// Whether the guard must act before input of this level is filtered.
    #[inline(always)]
    pub(super) fn interrupts(&self, input: Level<T::Real>) -> bool {
        (self.guard.is_onset(input) || self.guard.hold.is_woken_by(input)) && !self.frozen
    }

    #[inline(always)]
    pub(super) fn record(&mut self, measured: Measured<T::Real>) {
        self.position += measured.samples as u64;
        if !self.frozen {
            self.guard.record(measured);
        }
    }

    #[inline(always)]
    pub(super) fn end_period_if_due<S: Simd>(&mut self, simd: S) {
        if self.guard.remaining() == 0 {
            if self.balance.is_due() && self.balance.review(self.line.held(), &mut self.w) {
                self.restart_solver();
            }
            let levels = self.guard.refresh(simd, &self.line.window()[..self.w.len()]);
            self.solver.set_levels(simd, &self.w, levels);
        }
    }

    #[cold]
    fn interrupt(&mut self, input: Level<T::Real>) {
        if !self.guard.is_onset(input) {
            return self.guard.hold.release();
        }
        self.w.clear();
        self.guard.restart();
        self.balance.forget_weights();
        self.restart_solver();
    }

    #[cold]
    fn restart_solver(&mut self) {
        self.solver.reset();
        (self.ahead, self.stale) = (None, false);
        // The solver has missed what the line already holds, unless that is silence.
        let held = &self.line.window()[..self.w.len()];
        let oldest = held.iter().rposition(|x| !x.is_zero());
        self.skipped = oldest.map_or(0, |at| at / self.shape.channels + 1);
    }

    /// After an error far above the desired signal has been recorded.
    #[cold]
    fn check_stability(&mut self) -> Result<(), Error> {
        let blamed = self.solver.blame(self.position - 1, self.guard.limiter.input_peak());
        if blamed.is_some() {
            self.position -= 1;
            self.forget();
        }
        blamed.map_or(Ok(()), Err)
    }

    #[cold]
    fn diverged(&mut self) -> Error {
        let blamed = self.solver.blame(self.position, self.guard.limiter.input_peak());
        self.forget();
        blamed.unwrap_or(Error::Diverged { sample: self.position })
    }
}
