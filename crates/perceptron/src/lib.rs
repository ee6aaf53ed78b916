//! Linear classifiers with nothing to tune.
//!
#![doc = concat!("```\n", include_str!("../examples/vehicles.rs"), "```")]
//!
//! | Type | Use it to |
//! |---|---|
//! | [`Trainer`], [`Classifier`] | classify, or ask whether classes are [separable](Separability) |
//! | [`Online`] | learn from a stream, with any method of `liapunov-adaptive` |
//! | [`Batch`], [`ls_svm`] | study the thesis's trainers and their baselines |
//! | [`Hinge`] | watch or perturb the steps that [`Trainer`] takes |
//!
//! A hyperplane `x` is a weight for each feature and then the bias. Row `i` of the matrix `A` is
//! `yᵢ·(featuresᵢ, 1)` with `yᵢ = ±1`, so `x` separates the classes when `A·x > 0`.
//!
//! The crate needs only `alloc` when its `std` feature is off.

#![no_std]

extern crate alloc;

mod batch;
mod classifier;
mod error;
mod hinge;
mod line_search;
mod online;
mod patterns;
mod preconditioner;
mod statistics;
mod trainer;

pub use batch::{Batch, Rule, ls_svm};
pub use classifier::Classifier;
pub use core_linalg::batch::{Driver, Iteration, MatrixError, Report, RowMatrix, Stop};
pub use error::Error;
pub use hinge::{Direction, Hinge, Penalty, Separability};
pub use online::Online;
pub use patterns::Patterns;
pub use trainer::{ClassWeights, Trainer};
