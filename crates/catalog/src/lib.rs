//! Every filter by name, for programs that choose one at run time. The command line and the Python package take their
//! names and defaults from here, and the filters are compiled here, once.
//!
#![doc = concat!("```\n", include_str!("../examples/by_name.rs"), "```")]

mod any_filter;
mod choice;
mod parameters;
mod solvers;

pub use any_filter::{AnyFilter, Sample, constrained_filter};
pub use choice::Builder;
pub use parameters::{FormName, MethodName, Parameters, SignName};
pub use solvers::{Solve, Solved, SolverName};

/// Why a filter or a solver could not be built or loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    /// The filter refused its shape or a value.
    #[error(transparent)]
    Filter(#[from] adaptive::Error),

    /// The same, under constraints.
    #[error(transparent)]
    Constrained(#[from] constrained::Error),

    /// The solver refused its system.
    #[error(transparent)]
    Solver(#[from] robustness::Error),

    /// A relative residual that says nothing, or cannot be reached.
    #[error("the tolerance must be between 0 and 1")]
    Tolerance,

    /// The solver has no relaxation.
    #[error("only richardson and sor take omega")]
    Omega,

    /// The method has no such parameter.
    #[error("{method} takes no {parameter}{}", if *parameter == "step_size" { "; it works out its own step" } else { "" })]
    Unused { method: MethodName, parameter: &'static str },

    /// The method has no meaning for complex data.
    #[error("{method} is for real data, but these signals are complex; use lasso")]
    RealOnly { method: MethodName },

    /// The method cannot be put under constraints or run blind from here.
    #[error("{method} is not offered for this; use cg, sd, rls, nlms or lms")]
    NotClassic { method: MethodName },

    /// A saved state is damaged, or of another kind.
    #[error(transparent)]
    State(#[from] serde_json::Error),

    /// A saved state was made with another shape or other parameters.
    #[error("the state was saved with {saved}, but the filter has {wanted}")]
    Mismatch { saved: String, wanted: String },
}
