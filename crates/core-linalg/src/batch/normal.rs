//! Real normal equations, through faer.

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::linalg::solvers::{Llt, Solve};
use faer::{Accum, ColMut, Mat, MatRef, Par, Side};

/// `Σ u·uᵀ` over rows `u`, plus a diagonal.
#[derive(Clone, Debug)]
pub struct NormalMatrix(Mat<f64>);

/// The factors of a positive definite [`NormalMatrix`].
#[derive(Clone, Debug)]
pub struct Cholesky(Llt<f64>);

impl NormalMatrix {
    /// With no rows yet.
    pub fn from_diagonal(diagonal: &[f64]) -> Self {
        let order = diagonal.len();
        Self(Mat::from_fn(order, order, |i, j| if i == j { diagonal[i] } else { 0.0 }))
    }

    /// Takes in whole rows, one after another.
    pub fn add_rows(&mut self, rows: &[f64]) {
        let order = self.0.nrows();
        let rows = MatRef::from_row_major_slice(rows, rows.len() / order, order);
        let (lower, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
        matmul(&mut self.0, lower, Accum::Add, rows.transpose(), whole, rows, whole, 1.0, Par::Seq);
    }

    /// `None` if the matrix is not positive definite.
    pub fn factor(&self) -> Option<Cholesky> {
        self.0.llt(Side::Lower).ok().map(Cholesky)
    }
}

impl Cholesky {
    /// Replaces `b` with the solution.
    pub fn solve(&self, b: &mut [f64]) {
        self.0.solve_in_place(ColMut::from_slice_mut(b));
    }
}
