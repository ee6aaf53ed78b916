//! Dense factorisations, through faer.

use alloc::vec::Vec;
use core::marker::PhantomData;

use faer::linalg::solvers::Solve;
use faer::{Col, ColRef, Mat, Side};
use num_complex::Complex64;

use crate::Scalar;

/// A dense square matrix for analysis and design. It allocates freely, and works in double
/// precision whatever `T` is.
#[derive(Clone, Debug)]
pub struct Matrix<T> {
    elements: Mat<Complex64>,
    scalar: PhantomData<T>,
}

impl<T: Scalar> Matrix<T> {
    /// The matrix whose elements are `element(row, column)`.
    pub fn from_fn(order: usize, element: impl Fn(usize, usize) -> T) -> Self {
        let elements = Mat::from_fn(order, order, |row, column| element(row, column).cast());
        Self { elements, scalar: PhantomData }
    }

    /// `A·x`.
    pub fn multiply(&self, x: &[T]) -> Vec<T> {
        narrow((&self.elements * widen(x)).as_ref())
    }

    /// `A⁻¹·b` for a Hermitian matrix, or `None` if it is not positive definite.
    pub fn solve_positive_definite(&self, b: &[T]) -> Option<Vec<T>> {
        let cholesky = self.elements.llt(Side::Lower).ok()?;
        Some(narrow(cholesky.solve(widen(b)).as_ref()))
    }

    /// The eigenvalues of a Hermitian matrix, smallest first, or `None` if they were not found.
    pub fn hermitian_eigenvalues(&self) -> Option<Vec<f64>> {
        self.elements.self_adjoint_eigenvalues(Side::Lower).ok()
    }
}

fn widen<T: Scalar>(x: &[T]) -> Col<Complex64> {
    x.iter().map(|x| x.cast()).collect()
}

fn narrow<T: Scalar>(x: ColRef<Complex64>) -> Vec<T> {
    x.iter().map(|x| x.cast()).collect()
}
