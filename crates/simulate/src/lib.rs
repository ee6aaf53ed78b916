//! Experiments with adaptive filters: seeded signals, the standard scenarios, Monte Carlo
//! ensembles and plots.
//!
#![doc = concat!("```\n", include_str!("../examples/curve.rs"), "```")]

mod ensemble;
mod link;
mod metrics;
mod mixture;
pub mod plot;
mod random;
mod scenario;
mod signals;

pub use ensemble::{Ensemble, mean_curve};
pub use link::Link;
pub use metrics::{decibels, misalignment_db, power, reduction_db};
pub use mixture::Mixture;
pub use random::Random;
pub use scenario::{Equalization, Identification, Prediction, Scenario, Trial};
pub use signals::{autoregressive, convolve, speech_like};
