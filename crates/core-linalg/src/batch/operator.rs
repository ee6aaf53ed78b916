//! Matrices known by their products.

use super::RowMatrix;
use crate::Scalar;

/// A linear map.
pub trait Operator<T: Scalar> {
    /// The rows and the columns.
    fn shape(&self) -> [usize; 2];

    /// `y ← A·x`.
    fn multiply(&self, y: &mut [T], x: &[T]);

    /// The elements, if they are stored.
    fn elements(&self) -> Option<&RowMatrix<'_, T>> {
        None
    }
}

/// A square matrix given as a function.
#[derive(Clone, Copy, Debug)]
pub struct MatrixFree<F> {
    /// The number of rows and of columns.
    pub order: usize,
    /// Fills its first argument with the product of the matrix and its second.
    pub product: F,
}

impl<T: Scalar, F: Fn(&mut [T], &[T])> Operator<T> for MatrixFree<F> {
    fn shape(&self) -> [usize; 2] {
        [self.order; 2]
    }

    fn multiply(&self, y: &mut [T], x: &[T]) {
        (self.product)(y, x);
    }
}
