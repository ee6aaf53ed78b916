//! The recent input, as one slice with the newest sample first.

use core_linalg::kernels::{self, BlockLms};
use core_linalg::{Scalar, Simd, Vector, state};

/// The recent frames of an input, for building filters of other kinds.
///
/// It fills downwards through a buffer, and jumps back to the top when it runs out of room.
#[derive(Clone, Debug)]
pub struct DelayLine<T: Scalar> {
    buffer: Vector<T>,
    head: usize,
    /// The samples that must survive a jump.
    kept: usize,
}

state!([T: Scalar] DelayLine<T> { buffer, head } if |line| line.head <= line.buffer.len() - line.kept);

impl<T: Scalar> DelayLine<T> {
    /// A silent line for regressors of `weights` elements.
    pub fn new(weights: usize) -> Self {
        let kept = weights + BlockLms::<T>::REACH;
        // Room for as many again, so that a jump costs under one copy a sample.
        let head = kept.max(512);
        Self { buffer: Vector::zeros(head + kept), head, kept }
    }

    /// Makes it silent.
    pub fn clear(&mut self) {
        self.buffer.clear();
    }

    /// Multiplies all that it holds by `factor`.
    pub fn scale(&mut self, factor: T::Real) {
        self.held().iter_mut().for_each(|x| *x = x.scale(factor));
    }

    /// All that it holds, newest first.
    pub(crate) fn held(&mut self) -> &mut [T] {
        &mut self.buffer[self.head..][..self.kept]
    }

    /// Adds one frame.
    #[inline(always)]
    pub fn push(&mut self, frame: &[T]) {
        self.open(frame.len())[..frame.len()].copy_from_slice(frame);
    }

    /// The regressor, and some older samples after it.
    #[inline(always)]
    pub fn window(&self) -> &[T] {
        &self.buffer[self.head..]
    }

    /// Adds one frame, fills `x` with the new regressor, and returns `wᴴx` and `xᴴx`.
    #[inline(always)]
    pub fn push_and_filter<S: Simd>(
        &mut self,
        simd: S,
        frame: &[T],
        x: &mut Vector<T>,
        w: &Vector<T>,
    ) -> (T, T::Real) {
        let window = self.open(frame.len());
        if frame.len() > 1 {
            window[..frame.len()].copy_from_slice(frame);
        }
        let filtered = kernels::gather_and_filter(simd, x, frame[0], window, w);
        window[0] = frame[0];
        filtered
    }

    /// Adds consecutive samples of one channel.
    #[inline(always)]
    pub(crate) fn extend(&mut self, samples: &[T]) {
        reverse_into(self.open(samples.len()), samples);
    }

    /// Adds one sample, moves `w ← w + c·x`, and returns `wᴴx` and `xᴴx` as they would be after a silent one.
    #[inline(always)]
    pub(crate) fn push_and_step<S: Simd>(
        &mut self,
        simd: S,
        sample: T,
        w: &mut Vector<T>,
        c: T,
    ) -> (T, T::Real) {
        let ahead = kernels::step_and_look_ahead(simd, w, c, sample, self.open(2));
        self.retract(1);
        ahead
    }

    /// Takes back the last `count` samples.
    #[inline(always)]
    pub(crate) fn retract(&mut self, count: usize) {
        self.head += count;
    }

    /// Makes room for `count` samples, and returns the line with that room at its start.
    #[inline(always)]
    fn open(&mut self, count: usize) -> &mut [T] {
        if self.head < count {
            let top = self.buffer.len() - self.kept;
            self.buffer.copy_within(self.head..self.head + self.kept, top);
            self.head = top;
        }
        self.head -= count;
        &mut self.buffer[self.head..]
    }
}

/// Turns samples from the order of time into that of a line, or back. With `for_each` this is not vectorised.
#[inline(always)]
pub(crate) fn reverse_into<T: Copy>(slots: &mut [T], samples: &[T]) {
    for (slot, &sample) in slots.iter_mut().zip(samples.iter().rev()) {
        *slot = sample;
    }
}
