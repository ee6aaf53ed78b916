//! The filter that users hold: a delay line, weights, a solver and the level guard.

mod block;
mod stream;

use alloc::{borrow::Cow, vec::Vec};

use core_linalg::kernels::BLOCK;
use core_linalg::{Isa, Real, Scalar, Vector, state};
use num_traits::Float;

use crate::delay_line::DelayLine;
use crate::error::{check_length, require};
use crate::guard::{Balance, Guard};
use crate::{Error, Method, Protection, Shape, Solver};
use stream::{Process, Step};

/// An adaptive FIR filter over samples of type `T`, driven by the method `M`.
///
/// All memory is allocated by [`Filter::new`]. However a stream is cut into calls of
/// [`step`](Self::step) and [`process`](Self::process), the results agree to rounding.
///
/// With default parameters a level guard stands around the solver. It holds the weights through
/// lulls in the input and starts afresh when a quiet start ends. If the error grows louder than the
/// desired signal itself, it fades `y` out of the error that is handed out until the filter recovers.
#[derive(Clone, Debug)]
pub struct Filter<T: Scalar, M: Method<T>> {
    isa: Isa,
    shape: Shape,
    method: M,
    line: DelayLine<T>,
    w: Vector<T>,
    solver: M::Solver,
    guard: Guard<T>,
    balance: Balance<T>,
    /// Scratch: the regressor, and a block's errors.
    x: Vector<T>,
    errors: Vector<T>,
    /// `wᴴx` and `xᴴx` for the next sample if it is silent, where the last step has worked them out.
    ahead: Option<(T, T::Real)>,
    /// Whether the solver's own form is ahead of `w`.
    stale: bool,
    gain: T,
    frozen: bool,
    position: u64,
    /// The samples that the solver has not seen since it last learned.
    skipped: usize,
    /// The position after the last block that it learned from.
    block_end: u64,
}

state!([T: Scalar, M: Method<T>] Filter<T, M> { line, w, solver, guard, balance, ahead, stale, gain, frozen, position, skipped, block_end }
    if |filter| crate::error::all_within(&filter.w, Float::max_value()));

#[cfg(feature = "serde")]
crate::resumable!([T: Scalar, M: Method<T> + crate::saved::Stored] Filter<T, M> as ["filter", M::NAME, T::NAME], (Shape, M),
    |filter| (filter.shape, filter.method.clone()),
    |(shape, method)| Filter::new(shape, method));

impl<T: Scalar, M: Method<T>> Filter<T, M> {
    /// A filter with zero weights. `shape` is a tap count, or a [`Shape`] for several input
    /// channels or the caller's own regressors.
    pub fn new(shape: impl Into<Shape>, method: M) -> Result<Self, Error> {
        let shape = shape.into().check()?;
        let solver = method.solver(shape)?;
        let balanced = shape.channels > 1 && solver.protection() == Protection::Full;
        Ok(Self {
            isa: Isa::best(),
            shape,
            method,
            line: DelayLine::new(shape.weights()),
            w: Vector::zeros(shape.weights()),
            guard: Guard::new(shape, solver.protection(), M::Solver::UNLEARNS_SLOWLY),
            balance: Balance::new(if balanced { shape } else { Shape::regressors(0) }),
            solver,
            x: Vector::zeros(shape.weights()),
            errors: Vector::zeros(BLOCK),
            ahead: None,
            stale: false,
            gain: T::one(),
            frozen: false,
            position: 0,
            skipped: 0,
            block_end: 0,
        })
    }

    /// Leaves the channels at their own levels, for when those mean something, as they do across an array. By default a
    /// channel that stays 15 dB below another is raised to it inside the filter.
    #[doc(hidden)]
    #[must_use]
    pub fn unbalanced(self) -> Self {
        Self { balance: Balance::new(Shape::regressors(0)), ..self }
    }

    /// Takes one sample of a single-channel input and returns the error `d − y`.
    #[inline]
    pub fn step(&mut self, input: T, desired: T) -> Result<T, Error> {
        self.step_frame(&[input], desired)
    }

    /// Takes one sample of each channel, or one whole regressor, and returns the error `d − y`.
    #[inline]
    pub fn step_frame(&mut self, frame: &[T], desired: T) -> Result<T, Error> {
        check_length("a frame", frame, self.shape.channels)?;
        self.isa.run(Step { filter: self, frame, desired: &desired })
    }

    /// Takes a run of samples and fills `error` with `d − y`. Several channels are interleaved
    /// in `input`.
    ///
    /// If a sample is refused, those before it have been processed and the rest of `error` is
    /// zero. The filter can be used again after any error.
    pub fn process(&mut self, input: &[T], desired: &[T], error: &mut [T]) -> Result<(), Error> {
        check_length("input", input, desired.len().saturating_mul(self.shape.channels))?;
        check_length("error", error, desired.len())?;
        let start = self.position;
        let result = self.isa.run(Process { filter: self, input, desired, error });
        if result.is_err() {
            error[(self.position - start) as usize..].fill(T::zero());
        }
        result
    }

    /// The impulse response learned so far: convolving the input with it gives `y`. With several
    /// channels it is interleaved like the input.
    pub fn taps(&self) -> Vec<T> {
        self.weights().iter().map(|w| w.conj()).collect()
    }

    /// The `w` of `y = wᴴx`: the conjugate of [`Self::taps`]. It is borrowed, unless the filter keeps it in
    /// another form.
    pub fn weights(&self) -> Cow<'_, [T]> {
        if !(M::Solver::HAS_OWN_FORM && self.stale) {
            return self.balance.outer_weights(&self.w).map_or(Cow::Borrowed(&self.w), Cow::Owned);
        }
        let mut w = self.w.clone();
        self.solver.clone().write_weights(&mut w);
        Cow::Owned(w.to_vec())
    }

    /// Resets the filter and starts it from `taps`, laid out as [`Self::taps`] gives them.
    ///
    /// With default parameters adaptation then begins after 32 samples, in which the guard
    /// measures the signals.
    pub fn start_from(&mut self, taps: &[T]) -> Result<(), Error> {
        check_length("taps", taps, self.w.len())?;
        for part in taps.iter().flat_map(|tap| [tap.re(), tap.im()]) {
            require("a tap", part.wide(), part.is_finite(), "finite")?;
        }
        self.solver.check_start(taps)?;
        self.reset();
        self.w.iter_mut().zip(taps).for_each(|(w, tap)| *w = tap.conj());
        self.guard.trust(&self.w);
        Ok(())
    }

    /// Stops learning. Samples are still filtered, with the weights as they are.
    pub fn freeze(&mut self) {
        self.frozen = true;
    }

    /// Resumes learning.
    pub fn unfreeze(&mut self) {
        self.frozen = false;
    }

    /// Makes the filter as it was when new.
    pub fn reset(&mut self) {
        self.forget();
        self.line.clear();
        self.balance.reset();
        (self.gain, self.frozen, self.position, self.skipped) = (T::one(), false, 0, 0);
    }

    /// Multiplies every further step by `gain`, to study a perturbation `1 + δ`.
    pub fn set_gain(&mut self, gain: T) -> Result<(), Error> {
        for part in [gain.re(), gain.im()] {
            require("gain", part.wide(), part.is_finite(), "finite")?;
        }
        self.gain = gain;
        Ok(())
    }

    /// Uses `isa` in place of the fastest instruction set.
    pub fn set_isa(&mut self, isa: Isa) {
        self.isa = isa;
    }

    /// The samples processed since the filter was built or reset.
    pub fn position(&self) -> u64 {
        self.position
    }

    /// The taps and channels.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The method and its parameters.
    pub fn method(&self) -> &M {
        &self.method
    }

    /// The method's state, for monitoring.
    pub fn solver(&self) -> &M::Solver {
        &self.solver
    }

    /// The weights, at most their own length out of date, and the share of their output that is safe to use.
    pub(crate) fn controller(&mut self) -> (&Vector<T>, T::Real) {
        if self.position.is_multiple_of(self.w.len() as u64) {
            self.settle();
        }
        let guarded = self.guard.protection() == Protection::Full;
        (&self.w, if guarded { self.guard.limiter.share() } else { Real::of(1.0) })
    }

    /// Takes a sample into the delay line, and learns nothing from it.
    pub(crate) fn skip(&mut self, input: T) {
        self.line.push(&[input]);
        self.ahead = None;
        (self.position, self.skipped) = (self.position + 1, self.skipped.saturating_add(1));
    }

    /// Brings `w` up to date.
    #[inline(always)]
    fn settle(&mut self) {
        if M::Solver::HAS_OWN_FORM && core::mem::take(&mut self.stale) {
            self.solver.write_weights(&mut self.w);
        }
    }

    /// Drops all that was learned, but keeps the place in the stream.
    #[cold]
    fn forget(&mut self) {
        self.w.clear();
        self.solver.reset();
        self.guard.reset();
        self.balance.forget_weights();
        (self.ahead, self.stale) = (None, false);
        self.skipped = self.shape.taps;
    }
}
