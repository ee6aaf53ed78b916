//! The vector kernels as methods.

use crate::{Real, Scalar, Vector, dispatch, kernels};

impl<T: Scalar> Vector<T> {
    /// `selfᴴ·b`.
    pub fn dot(&self, b: &Self) -> T {
        let a = self;
        dispatch!(<T> |simd, a: &'a Vector<T>, b: &'a Vector<T>| -> T {
            kernels::dots(simd, a, [b])[0]
        })
    }

    /// `selfᴴ·b` and `selfᴴ·c`, in one pass.
    pub fn dot_both(&self, b: &Self, c: &Self) -> [T; 2] {
        let a = self;
        dispatch!(<T> |simd, a: &'a Vector<T>, b: &'a Vector<T>, c: &'a Vector<T>| -> [T; 2] {
            kernels::dots(simd, a, [b, c])
        })
    }

    /// `selfᴴ·self`.
    pub fn energy(&self) -> f64 {
        self.dot(self).re().wide()
    }

    /// `self ← self + b·x`.
    pub fn add_scaled(&mut self, b: T, x: &Self) {
        let y = self;
        dispatch!(<T> |simd, y: &'a mut Vector<T>, b: T, x: &'a Vector<T>| -> () {
            kernels::add_scaled(simd, y, b, x)
        })
    }

    /// `self ← a·self + b·x`.
    pub fn combine(&mut self, a: T, b: T, x: &Self) {
        let y = self;
        dispatch!(<T> |simd, a: T, y: &'a mut Vector<T>, b: T, x: &'a Vector<T>| -> () {
            kernels::combine(simd, a, y, b, x)
        })
    }
}
