//! The `M` of a stationary method `x += M⁻¹·r`.

use alloc::vec::Vec;

use core_linalg::batch::{Operator, RowMatrix};
use core_linalg::{Real, Scalar};

use crate::error::require;
use crate::{Error, Method, checks};

/// The operator `M⁻¹` of Jacobi, Gauss-Seidel, SOR or Richardson. Jacobi's is the usual preconditioner
/// for conjugate gradients.
#[derive(Clone, Debug)]
pub struct Splitting<'a, T: Scalar> {
    inverse_diagonal: Vec<T>,
    /// The matrix whose strictly lower triangle is part of `M`.
    lower: Option<&'a RowMatrix<'a, T>>,
}

impl<'a, T: Scalar> Splitting<'a, T> {
    /// Splits `a` as `method` does.
    pub fn new(method: Method, a: &'a (impl Operator<T> + ?Sized)) -> Result<Self, Error> {
        checks::square(method, a.shape())?;
        let (omega, triangular) = match method {
            Method::Richardson(omega) => {
                require("the relaxation", omega, omega.is_normal(), "finite and not 0")?;
                let inverse_diagonal = alloc::vec![omega.convert(); a.shape()[0]];
                return Ok(Self { inverse_diagonal, lower: None });
            }
            Method::Jacobi => (1.0, false),
            Method::GaussSeidel => (1.0, true),
            Method::Sor(omega) => (omega, true),
            _ => return Err(Error::NotStationary { method }),
        };
        require("the relaxation", omega, omega > 0.0 && omega < 2.0, "between 0 and 2")?;
        let a = a.elements().ok_or(Error::NeedsElements { method })?;
        let invert = |row| {
            // Complex division squares its divisor, so that is brought near 1 first.
            let (element, unit) = (a.get(row, row), a.get(row, row).peak().recip_or_zero());
            let inverse = (omega.convert::<T>() / element.scale(unit)).scale(unit);
            match (checks::is_finite(element), checks::is_finite(inverse)) {
                (false, _) => Err(Error::NonFinite { name: "the matrix", row }),
                (_, false) => Err(Error::ZeroDiagonal { method, row }),
                _ => Ok(inverse),
            }
        };
        let inverse_diagonal = (0..a.rows()).map(invert).collect::<Result<_, _>>()?;
        Ok(Self { inverse_diagonal, lower: triangular.then_some(a) })
    }
}

impl<T: Scalar> Operator<T> for Splitting<'_, T> {
    fn shape(&self) -> [usize; 2] {
        [self.inverse_diagonal.len(); 2]
    }

    fn multiply(&self, y: &mut [T], r: &[T]) {
        let terms = self.inverse_diagonal.iter().zip(r);
        match self.lower {
            None => y.iter_mut().zip(terms).for_each(|(y, (&d, &r))| *y = d * r),
            Some(a) => {
                for (i, (&d, &r)) in terms.enumerate() {
                    y[i] = d * (r - a.row(i).before(i).times(y));
                }
            }
        }
    }
}
