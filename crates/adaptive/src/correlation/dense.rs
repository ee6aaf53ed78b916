//! The store for any regressors.

use core_linalg::kernels::{self, Hermitian, RankOne};
use core_linalg::{Scalar, Simd, Vector, state};
use num_traits::{one, zero};

/// Holds each rank-one update back until the next product, so that one pass does both.
#[derive(Clone, Debug)]
pub(super) struct Dense<T: Scalar> {
    matrix: Hermitian<T>,
    lambda: T::Real,
    x: Vector<T>,
    pending: bool,
    unused: Vector<T>,
}

state!([T: Scalar] Dense<T> { matrix, x, pending });

impl<T: Scalar> Dense<T> {
    pub fn new(order: usize, lambda: T::Real) -> Self {
        let [x, unused] = [(); 2].map(|()| Vector::zeros(order));
        Self { matrix: Hermitian::zeros(order), lambda, x, pending: false, unused }
    }

    /// Returns the order.
    pub fn reset(&mut self) -> usize {
        self.matrix.set_identity(zero());
        self.pending = false;
        self.x.len()
    }

    #[inline(always)]
    pub fn push<S: Simd>(&mut self, simd: S, x: &Vector<T>) {
        self.settle(simd);
        kernels::copy(simd, &mut self.x, x);
        self.pending = true;
    }

    /// Applies an update that no product has.
    #[inline(always)]
    fn settle<S: Simd>(&mut self, simd: S) {
        if core::mem::take(&mut self.pending) {
            let update = RankOne { scale: self.lambda, weight: one(), u: &self.x };
            self.matrix.update_and_multiply(simd, update, &mut self.unused, &self.x);
        }
    }

    #[inline(always)]
    pub fn column<S: Simd>(&mut self, simd: S, k: usize, column: &mut Vector<T>) {
        self.settle(simd);
        self.matrix.get_column(simd, k, column);
    }

    pub fn diagonal(&self, k: usize) -> T::Real {
        let stored = self.matrix.get(k, k).re();
        if self.pending { self.lambda * stored + self.x[k].abs2() } else { stored }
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
