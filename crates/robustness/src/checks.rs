//! Whether a matrix and its vectors suit a method.

use alloc::{vec, vec::Vec};

use core_linalg::batch::{Operator, RowMatrix};
use core_linalg::{Real, Scalar};
use num_traits::Float;

use crate::{Error, Method, Perturbation};

pub fn is_finite<T: Scalar>(value: T) -> bool {
    value.re().is_finite() && value.im().is_finite()
}

pub fn largest<T: Scalar>(values: &[T]) -> f64 {
    values.iter().fold(0.0, |largest, value| value.peak().wide().larger(largest))
}

pub fn length(name: &'static str, actual: usize, expected: usize) -> Result<(), Error> {
    if actual == expected { Ok(()) } else { Err(Error::Length { name, actual, expected }) }
}

pub fn vector<T: Scalar>(name: &'static str, values: &[T], expected: usize) -> Result<(), Error> {
    length(name, values.len(), expected)?;
    let bad = values.iter().position(|&value| !is_finite(value));
    bad.map_or(Ok(()), |row| Err(Error::NonFinite { name, row }))
}

pub fn square(method: Method, [rows, columns]: [usize; 2]) -> Result<(), Error> {
    if rows == columns { Ok(()) } else { Err(Error::NotSquare { method, rows, columns }) }
}

/// Checks the elements by products with a random vector, which cost a step or two. Comparing each with
/// its mirror image would cost tens. Returns whether the matrix is Hermitian.
pub fn elements<T: Scalar>(method: Method, a: &RowMatrix<T>) -> Result<bool, Error> {
    let noise = Perturbation::random(0.5, 0)?;
    let probe: Vec<T> = noise.gains().take(a.columns()).collect();
    let mut product = vec![T::zero(); a.rows()];
    a.multiply(&mut product, &probe);
    vector("the matrix", &product, a.rows())?;
    if a.rows() != a.columns() {
        return Ok(false);
    }

    let mut gap = vec![T::zero(); a.rows()];
    a.multiply_adjoint(&mut gap, &probe);
    gap.iter_mut().zip(&product).for_each(|(gap, &product)| *gap -= product);
    let rounding = 256.0 * T::Real::epsilon().wide() * largest(&product);
    let hermitian = largest(&gap) <= rounding;
    if method.needs_definite() && !hermitian {
        let mismatch =
            |&(i, j, a_ij): &(usize, usize, T)| (a_ij - a.get(j, i).conj()).peak().wide();
        let worst = a.entries().max_by(|x, y| mismatch(x).total_cmp(&mismatch(y)));
        // Sums that cancel can fail the quick test by rounding alone.
        let rounding = 256.0 * T::Real::epsilon().wide() * largest(a.values());
        if let Some((row, column, _)) = worst.filter(|worst| mismatch(worst) > rounding) {
            return Err(Error::NotHermitian { method, row, column });
        }
    }
    if method.needs_definite() && (0..a.rows()).any(|i| a.get(i, i).re().wide() <= 0.0) {
        return Err(Error::Indefinite { method });
    }
    Ok(hermitian)
}
