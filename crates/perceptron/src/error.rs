//! What can go wrong.

use core_linalg::batch::MatrixError;

/// The largest feature: long sums of its squares still fit an `f64`.
pub(crate) const FEATURE_LIMIT: f64 = <f64 as core_linalg::Real>::SAMPLE_LIMIT;

/// Why data was refused, or training failed. Rows and columns count from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    /// The arrays do not make a matrix.
    #[error(transparent)]
    Matrix(#[from] MatrixError),

    /// A parameter is out of range, or a slice has the wrong length.
    #[error(transparent)]
    Argument(#[from] adaptive::Error),

    /// A feature is NaN, infinite or too large to square.
    #[error("row {row}, column {column} is not a finite number within ±{FEATURE_LIMIT:e}")]
    Feature { row: usize, column: usize },

    /// There is nothing to tell apart.
    #[error("all the rows that count are of one class, but a classifier needs at least two")]
    OneClass,

    /// A label is past the limit.
    #[error("a label is {label}, but classes are numbered from 0, and there are at most {limit}")]
    Label { label: usize, limit: usize },

    /// The method keeps a matrix with a row and a column for each feature.
    #[error(
        "{columns} features are too many for {method}, which takes {limit}; Trainer takes any number"
    )]
    TooWide { method: &'static str, columns: usize, limit: usize },

    /// The normal equations could not be factored.
    #[error("the normal equations are singular to working precision")]
    Singular,

    /// The steps ran out, or the weights ran away.
    #[error("training did not converge in {steps} steps; a smaller C makes it easier")]
    NotConverged { steps: usize },
}
