//! The store for delay-line input, whose update costs `O(M)`.

use alloc::{vec, vec::Vec};

use core_linalg::kernels::{self, Hermitian};
use core_linalg::{Scalar, Simd, Vector};
use num_traits::zero;

use crate::Shape;

/// Each regressor is the last one moved down by a frame, so the new matrix is the old one moved
/// down its diagonal, with one new column for each channel. The matrix is a ring in both
/// indices: its origin moves, and the elements stay.
#[derive(Clone, Debug)]
pub(super) struct Shifted<T: Scalar> {
    ring: Hermitian<T>,
    origin: usize,
    lambda: f64,
    /// The leading columns. They are the only sums, and in `f32` their rounding would call for
    /// a ridge large enough to slow a long filter down.
    columns: Vec<Vector<T::Wide>>,
    /// The last regressor.
    x: Vector<T>,
    /// Scratch for vectors on their way into and out of the ring's order.
    turned: [Vector<T>; 2],
    doubled: Vec<T>,
}

impl<T: Scalar> Shifted<T> {
    pub fn new(shape: Shape, lambda: f64) -> Self {
        let order = shape.weights();
        Self {
            ring: Hermitian::zeros(order),
            origin: 0,
            lambda,
            columns: vec![Vector::zeros(order); shape.channels],
            x: Vector::zeros(order),
            turned: [Vector::zeros(order), Vector::zeros(order)],
            doubled: vec![zero(); 2 * order + Vector::<T>::PADDING],
        }
    }

    /// Returns the order.
    pub fn reset(&mut self) -> usize {
        self.ring.set_identity(zero());
        self.origin = 0;
        self.columns.iter_mut().for_each(Vector::clear);
        self.x.clear();
        self.x.len()
    }

    #[inline(always)]
    pub fn push<S: Simd>(&mut self, simd: S, x: &Vector<T>) {
        kernels::copy(simd, &mut self.x, x);
        self.advance(simd);
    }

    /// Pushes the regressor that ended on the frame `age` places into `x`, if `x` reaches back
    /// that far, and returns its energy.
    #[inline(always)]
    pub fn replay<S: Simd>(&mut self, simd: S, x: &[T], age: usize) -> Option<T::Real> {
        let channels = self.columns.len();
        let frame = x.chunks_exact(channels).nth(age)?;
        self.x.copy_within(..x.len() - channels, channels);
        self.x[..channels].copy_from_slice(frame);
        self.advance(simd);
        Some(kernels::level(simd, &self.x).energy)
    }

    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S) {
        let (order, channels) = (self.x.len(), self.columns.len());
        self.origin = if self.origin == 0 { order } else { self.origin } - channels;
        let [rounded, turned] = &mut self.turned;
        for (channel, column) in self.columns.iter_mut().enumerate() {
            let newest = self.x[channel].conj();
            kernels::accumulate_wide(simd, self.lambda, column, newest, &self.x, rounded);
            kernels::rotate(simd, turned, rounded, order - self.origin, &mut self.doubled);
            self.ring.set_column(simd, self.origin + channel, turned);
        }
    }

    #[inline(always)]
    pub fn column<S: Simd>(&mut self, simd: S, k: usize, column: &mut Vector<T>) {
        self.ring.get_column(simd, (self.origin + k) % column.len(), &mut self.turned[0]);
        kernels::rotate(simd, column, &self.turned[0], self.origin, &mut self.doubled);
    }

    pub fn diagonal(&self, k: usize) -> T::Real {
        let at = (self.origin + k) % self.x.len();
        self.ring.get(at, at).re()
    }

    #[inline(always)]
    pub fn multiply<S: Simd>(&mut self, simd: S, q: &mut Vector<T>, p: &Vector<T>) {
        let [turned_p, turned_q] = &mut self.turned;
        kernels::rotate(simd, turned_p, p, p.len() - self.origin, &mut self.doubled);
        self.ring.multiply(simd, turned_q, turned_p);
        kernels::rotate(simd, q, turned_q, self.origin, &mut self.doubled);
    }
}
