//! Adaptive FIR filters that need only a tap count.
//!
//! A [`Filter`] learns to predict a desired signal from an input, and hands out what it could not
//! predict. The [`Method`] decides how the weights move.
//!
#![doc = concat!("```\n", include_str!("../examples/identify.rs"), "```")]
//!
//! | Method | Cost per sample | Use it when |
//! |---|---|---|
//! | [`ConjugateGradient`] | `M²`, or `M log M` if long | the input is coloured, as speech is; the first choice |
//! | `Partitioned` | `log M` | there are thousands of taps |
//! | [`Nlms`], [`Lms`], [`LmsVariant`] | `M` | time is short, or you must match a textbook |
//! | [`AffineProjection`] | `K·M` | NLMS is too slow on coloured input |
//! | [`Rls`], [`Lattice`], [`SlidingWindow`] | `M²`, `M`, `M²` | you want exact least squares at every sample |
//! | [`SteepestDescent`] | as CG | the input is close to white |
//!
//! [`FilteredX`] puts any of them to active noise control, and a [`Bank`] runs many small filters at once.
//! A [`Notch`] removes hum with no reference.
//!
//! | Feature | Adds |
//! |---|---|
//! | `fft` (default) | `Partitioned`, `Subbands`, and long CLF filters |
//! | `design` | `Design`: the Wiener solution, stable steps and learning curves; `Structure`: models from recordings |
//! | `serde` | saving a filter, to the bit, and loading it again |
//! | `rayon` | a bank across cores |
//!
//! The output is `y = wᴴx` with the newest sample first in `x`, and the error is `e = d − y`
//! before the update. Samples are `f32`, `f64`, [`Complex32`] or [`Complex64`].
//!
//! The crate needs only `alloc` when its `std` feature is off.

#![no_std]

extern crate alloc;

mod bank;
mod correlation;
mod delay_line;
#[cfg(feature = "design")]
mod design;
mod error;
mod filter;
mod filtered_x;
mod guard;
#[cfg(feature = "design")]
mod identify;
mod methods;
mod notch;
#[cfg(feature = "serde")]
pub mod saved;
mod shape;
mod solver;
#[cfg(feature = "fft")]
mod subbands;

pub use bank::{Bank, BankMethod, FilterLanes, Kalman};
pub use core_linalg::{Complex32, Complex64, Isa, Real, Scalar};
pub use correlation::{Correlation, Store};
pub use delay_line::DelayLine;
#[cfg(feature = "design")]
pub use design::{Design, Forecast, Predictable};
pub use error::{
    Error, Signal, check_length, check_samples, require, require_forgetting_factor,
    require_normalized_step, require_positive,
};
pub use filter::Filter;
pub use filtered_x::FilteredX;
#[cfg(feature = "design")]
pub use identify::{Identified, Structure};
#[cfg(feature = "fft")]
pub use methods::Partitioned;
pub use methods::{
    AffineProjection, ChangWillson, ClfSolver, ConjugateGradient, Descent, Direction,
    FixedStepDescent, Lattice, Liapunov, Lms, LmsVariant, Nlms, Rls, Sign, SlidingWindow,
    StandardConjugateGradient, SteepestDescent,
};
pub use notch::Notch;
pub use shape::Shape;
pub use solver::{Block, Defaults, Levels, Method, Observation, Protection, Solver};
#[cfg(feature = "fft")]
pub use subbands::{Analysis, Subbands};
