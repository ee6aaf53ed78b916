//! What can go wrong, and which method would do instead.

use core_linalg::batch::{MatrixError, Stop};

use crate::Method;

const ANY_MATRIX: &str = "the least-squares method takes any matrix";

/// Why a system was refused or not solved. The fields count rows and columns from 0, and the messages
/// from 1, as matrix files do.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    /// The arrays do not make a matrix.
    #[error(transparent)]
    Matrix(#[from] MatrixError),

    /// A parameter is NaN or out of range.
    #[error("{name} is {value}, but must be {allowed}")]
    Parameter { name: &'static str, value: f64, allowed: &'static str },

    /// A vector or a preconditioner does not fit the matrix.
    #[error("{name} has {actual} rows, but the matrix calls for {expected}")]
    Length { name: &'static str, actual: usize, expected: usize },

    /// An element is NaN or infinite.
    #[error("row {} of {name} holds a value that is not a finite number", row + 1)]
    NonFinite { name: &'static str, row: usize },

    /// The method needs a square matrix.
    #[error("the matrix is {rows} × {columns}, but {method} needs a square one; {ANY_MATRIX}")]
    NotSquare { method: Method, rows: usize, columns: usize },

    /// The method divides by the diagonal.
    #[error("the diagonal is zero in row {}, and {method} divides by it; {ANY_MATRIX}", row + 1)]
    ZeroDiagonal { method: Method, row: usize },

    /// Conjugate gradients need a Hermitian matrix.
    #[error(
        "{method} needs a symmetric (Hermitian) matrix, but elements ({0}, {1}) and ({1}, {0}) do not \
         mirror each other; Gauss-Seidel takes one with a dominant diagonal, and {ANY_MATRIX}",
        row + 1, column + 1
    )]
    NotHermitian { method: Method, row: usize, column: usize },

    /// Conjugate gradients need a positive definite matrix.
    #[error(
        "{method} needs a positive definite matrix, but this one is indefinite, negative or singular; \
         {ANY_MATRIX}"
    )]
    Indefinite { method: Method },

    /// The method reads the elements, and the matrix is only a function.
    #[error(
        "{method} needs the matrix's elements; SD-CLF, CG-CLF and Richardson need only its products"
    )]
    NeedsElements { method: Method },

    /// The method's splitting is its preconditioner.
    #[error("{method} takes no preconditioner")]
    TakesNoPreconditioner { method: Method },

    /// The true residual is above the tolerance.
    #[error(
        "{method} did not converge: {stop} after {steps} steps, with a relative residual of \
         {relative_residual:.1e}"
    )]
    NotConverged { method: Method, stop: Stop, steps: usize, relative_residual: f64 },

    /// The solution does not fit the type.
    #[error("the solution is too large for this precision")]
    Overflow,

    /// The method has no fixed iteration matrix.
    #[error("{method} is not a stationary method; the margin of each CLF method is 1")]
    NotStationary { method: Method },

    /// Margins take dense factorisations.
    #[error("the matrix has order {order}, but margins are worked out for at most {limit}")]
    TooLarge { order: usize, limit: usize },

    /// A factorisation failed.
    #[error("the iteration matrix is too badly scaled for its margins to be worked out")]
    BadlyScaled,
}

/// Refuses a `value` that is not `valid`. Write the condition so that NaN fails it.
pub(crate) fn require(
    name: &'static str,
    value: f64,
    valid: bool,
    allowed: &'static str,
) -> Result<(), Error> {
    if valid { Ok(()) } else { Err(Error::Parameter { name, value, allowed }) }
}
