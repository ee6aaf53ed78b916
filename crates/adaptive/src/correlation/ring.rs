//! A matrix that moves down its diagonal without moving its elements.

use alloc::{vec, vec::Vec};

use core_linalg::kernels::{self, Hermitian};
use core_linalg::{Scalar, Simd, Vector, state};
use num_traits::zero;

use crate::Shape;

/// A ring in both indices: its origin moves, and the elements stay.
#[derive(Clone, Debug)]
pub(super) struct Ring<T: Scalar> {
    matrix: Hermitian<T>,
    origin: usize,
    channels: usize,
    /// Scratch for vectors on their way into and out of the ring's order.
    turned: [Vector<T>; 2],
    doubled: Vec<T>,
}

state!([T: Scalar] Ring<T> { matrix, origin }
    if |ring| ring.origin < ring.turned[0].len() && ring.origin.is_multiple_of(ring.channels));

impl<T: Scalar> Ring<T> {
    pub fn new(shape: Shape) -> Self {
        let order = shape.weights();
        Self {
            matrix: Hermitian::zeros(order),
            origin: 0,
            channels: shape.channels,
            turned: [Vector::zeros(order), Vector::zeros(order)],
            doubled: vec![zero(); 2 * order + Vector::<T>::PADDING],
        }
    }

    pub fn reset(&mut self) {
        self.matrix.set_identity(zero());
        self.origin = 0;
    }

    /// Takes a frame's new columns, from the last channel's down to the first's.
    #[inline(always)]
    pub fn push_column<S: Simd>(&mut self, simd: S, channel: usize, column: &Vector<T>) {
        if channel + 1 == self.channels {
            self.origin = if self.origin == 0 { column.len() } else { self.origin } - self.channels;
        }
        kernels::rotate(
            simd,
            &mut self.turned[0],
            column,
            column.len() - self.origin,
            &mut self.doubled,
        );
        self.matrix.set_column(simd, self.origin + channel, &self.turned[0]);
    }

    #[inline(always)]
    pub fn column<S: Simd>(&mut self, simd: S, k: usize, column: &mut Vector<T>) {
        self.matrix.get_column(simd, (self.origin + k) % column.len(), &mut self.turned[0]);
        kernels::rotate(simd, column, &self.turned[0], self.origin, &mut self.doubled);
    }

    pub fn diagonal(&self, k: usize) -> T::Real {
        let at = (self.origin + k) % self.turned[0].len();
        self.matrix.get(at, at).re()
    }

    #[inline(always)]
    pub fn multiply<S: Simd>(&mut self, simd: S, q: &mut Vector<T>, p: &Vector<T>) {
        let [turned_p, turned_q] = &mut self.turned;
        kernels::rotate(simd, turned_p, p, p.len() - self.origin, &mut self.doubled);
        self.matrix.multiply(simd, turned_q, turned_p);
        kernels::rotate(simd, q, turned_q, self.origin, &mut self.doubled);
    }
}
