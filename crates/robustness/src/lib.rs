//! Iterative solvers of `A·x = b`, and how large an error in its steps any method can bear.
//!
#![doc = concat!("```\n", include_str!("../examples/solve.rs"), "```")]
//!
//! A [`Perturbation`] multiplies step `k` of any method by `1 + δₖ`. [`empirical_margin`] searches for the
//! largest `δ` that a method survives, and `Margins` (feature `margins`) works it out for the stationary
//! solvers.
//!
//! The crate needs only `alloc` when its `std` feature is off.

#![no_std]

extern crate alloc;

mod checks;
mod error;
mod laws;
#[cfg(feature = "margins")]
mod margins;
mod method;
mod perturbation;
mod solver;
mod splitting;
mod system;

pub use core_linalg::batch::{
    Driver, Iteration, MatrixError, MatrixFree, Operator, Report, RowMatrix, Stop,
};
pub use core_linalg::{Complex32, Complex64, Scalar};
pub use error::Error;
#[cfg(feature = "margins")]
pub use margins::{Margins, Spectrum};
pub use method::Method;
pub use perturbation::{Perturbation, empirical_margin};
pub use solver::Solver;
pub use splitting::Splitting;
