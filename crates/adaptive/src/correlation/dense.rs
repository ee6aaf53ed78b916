//! The store for any regressors.

use core_linalg::kernels::{self, Hermitian, RankOne};
use core_linalg::{Scalar, Simd, Vector};
use num_traits::{one, zero};

/// Holds each rank-one update back until the next product, so that one pass does both.
#[derive(Clone, Debug)]
pub(super) struct Dense<T: Scalar> {
    matrix: Hermitian<T>,
    lambda: T::Real,
    x: Vector<T>,
    pending: bool,
}

impl<T: Scalar> Dense<T> {
    pub fn new(order: usize, lambda: T::Real) -> Self {
        Self { matrix: Hermitian::zeros(order), lambda, x: Vector::zeros(order), pending: false }
    }

    /// Returns the order.
    pub fn reset(&mut self) -> usize {
        self.matrix.set_identity(zero());
        self.pending = false;
        self.x.len()
    }

    #[inline(always)]
    pub fn push<S: Simd>(&mut self, simd: S, x: &Vector<T>) {
        debug_assert!(!self.pending, "no product followed the last update");
        kernels::copy(simd, &mut self.x, x);
        self.pending = true;
    }

    #[inline(always)]
    pub fn multiply<S: Simd>(&mut self, simd: S, q: &mut Vector<T>, p: &Vector<T>) {
        if core::mem::take(&mut self.pending) {
            let update = RankOne { scale: self.lambda, weight: one(), u: &self.x };
            self.matrix.update_and_multiply(simd, update, q, p);
        } else {
            self.matrix.multiply(simd, q, p);
        }
    }
}
