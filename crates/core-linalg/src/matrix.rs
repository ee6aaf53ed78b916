//! Dense factorisations, through faer.

use alloc::vec::Vec;
use core::marker::PhantomData;

use faer::linalg::matmul::matmul;
use faer::linalg::solvers::Solve;
use faer::{Accum, Col, ColRef, Mat, MatMut, MatRef, Par, Side};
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
        let elements = Mat::from_fn(order, order, |row, column| element(row, column).convert());
        Self { elements, scalar: PhantomData }
    }

    /// The number of rows and of columns.
    pub fn order(&self) -> usize {
        self.elements.nrows()
    }

    /// The element in `row` and `column`.
    pub fn get(&self, row: usize, column: usize) -> T {
        self.elements[(row, column)].convert()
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

    /// `A⁻¹·B`, or `None` if `A` is singular.
    pub fn solve(&self, b: &Self) -> Option<Self> {
        let elements = self.elements.partial_piv_lu().solve(&b.elements);
        elements.is_all_finite().then_some(Self { elements, scalar: PhantomData })
    }

    /// The eigenvalues, in no order, or `None` if they were not found.
    pub fn eigenvalues(&self) -> Option<Vec<Complex64>> {
        self.elements.eigenvalues().ok()
    }

    /// The singular values, largest first, or `None` if they were not found.
    pub fn singular_values(&self) -> Option<Vec<f64>> {
        self.elements.singular_values().ok()
    }

    /// The eigenvalues of a Hermitian matrix, each with the energy that `x` has along its eigenvector.
    pub fn modes(&self, x: &[T]) -> Option<Vec<(f64, f64)>> {
        let eigen = self.elements.self_adjoint_eigen(Side::Lower).ok()?;
        let parts = eigen.U().adjoint() * widen(x);
        Some(
            eigen
                .S()
                .column_vector()
                .iter()
                .zip(parts.iter())
                .map(|(l, x)| (l.re, x.norm_sqr()))
                .collect(),
        )
    }

    /// The eigenvalues of a Hermitian matrix, smallest first, or `None` if they were not found.
    pub fn hermitian_eigenvalues(&self) -> Option<Vec<f64>> {
        self.elements.self_adjoint_eigenvalues(Side::Lower).ok()
    }
}

fn widen<T: Scalar>(x: &[T]) -> Col<Complex64> {
    x.iter().map(|x| x.convert()).collect()
}

fn narrow<T: Scalar>(x: ColRef<Complex64>) -> Vec<T> {
    x.iter().map(|x| x.convert()).collect()
}

/// `product ← a·b`, for square real matrices stored by rows.
pub fn multiply_square(order: usize, product: &mut [f64], a: &[f64], b: &[f64]) {
    let [a, b] = [a, b].map(|m| MatRef::from_row_major_slice(m, order, order));
    let product = MatMut::from_row_major_slice_mut(product, order, order);
    matmul(product, Accum::Replace, a, b, 1.0, Par::Seq);
}
