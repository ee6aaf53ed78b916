//! What the linear solvers and perceptron trainers share: matrices, vector arithmetic, and the loop.
//!
//! Their vectors are long, so each operation picks its instruction set for itself.

mod arithmetic;
mod banded;
mod driver;
#[cfg(feature = "faer")]
mod normal;
mod operator;
mod row_matrix;

pub use banded::Banded;
pub use driver::{Driver, Iteration, Report, Stop};
#[cfg(feature = "faer")]
pub use normal::{Cholesky, NormalMatrix};
pub use operator::{MatrixFree, Operator};
pub use row_matrix::{MatrixError, Row, RowMatrix};
