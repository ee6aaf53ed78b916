//! The faer wrapper against closed forms.

#![cfg(feature = "faer")]

use core_linalg::{Complex64, Matrix};

/// `[[2, i], [−i, 2]]`, whose eigenvalues are 1 and 3.
fn hermitian() -> Matrix<Complex64> {
    let i = Complex64::I;
    Matrix::from_fn(2, |row, column| [[2.0.into(), i], [-i, 2.0.into()]][row][column])
}

#[test]
fn a_solve_undoes_a_product() {
    let x = [Complex64::new(1.0, 2.0), Complex64::new(-3.0, 0.0)];
    let b = hermitian().multiply(&x);
    assert_eq!(b, [Complex64::new(2.0, 1.0), Complex64::new(-4.0, -1.0)]);
    let solved = hermitian().solve_positive_definite(&b).unwrap();
    assert!((solved[0] - x[0]).norm() + (solved[1] - x[1]).norm() < 1e-14);
}

#[test]
fn eigenvalues_come_smallest_first() {
    let eigenvalues = hermitian().hermitian_eigenvalues().unwrap();
    assert!((eigenvalues[0] - 1.0).abs() + (eigenvalues[1] - 3.0).abs() < 1e-14);
}

#[test]
fn an_indefinite_matrix_has_no_solve() {
    let matrix = Matrix::from_fn(2, |row, column| if row == column { 1.0 } else { 2.0 });
    assert_eq!(matrix.solve_positive_definite(&[1.0, 1.0]), None);
}
