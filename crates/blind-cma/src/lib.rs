//! Filters that learn from the shape of a signal, with no copy of it to compare with.
//!
//! ```
//! use adaptive::{Complex32, ConjugateGradient};
//! use blind_cma::{Blind, Constellation};
//!
//! // QPSK with an echo, at some unknown level.
//! let symbol = |n: usize| Complex32::I.powu((n * n * n % 1009) as u32);
//! let received = |n| (symbol(n + 1) + symbol(n) * 0.4) * 300.0;
//!
//! let mut equalizer = Blind::new(Constellation::qpsk()).equalizer(1, ConjugateGradient::default())?;
//! let outputs = (0..1000).map(|n| equalizer.step(&[received(n)])).collect::<Result<Vec<_>, _>>()?;
//! assert!(outputs[900..].iter().all(|y| (y.norm() - 1.0).abs() < 0.05));
//! # Ok::<(), blind_cma::Error>(())
//! ```
//!
//! A [`Criterion`] turns each output into a regressor and an error, and any of `adaptive`'s solvers
//! takes it from there.
//!
//! | The thesis's name | Method | With [`Blind::constraints`] |
//! |---|---|---|
//! | SGD-CMA | `Lms` | CSGD-CMA |
//! | RLS-CMA | `Rls` | CRLS-CMA |
//! | NLSD-CMA | `FixedStepDescent` | |
//! | SDCLF-CMA | `SteepestDescent` | CSDCLF-CMA |
//! | CGCLF-CMA | `ConjugateGradient` | CCGCLF-CMA |
//!
//! `Receiver` (feature `fft`) adds clock and carrier recovery, for captures off the air. Without its
//! features the crate needs only `alloc`.

#![no_std]

extern crate alloc;

mod butterfly;
mod centring;
mod constellation;
mod criterion;
mod equalizer;
mod error;
mod filter;
mod level;
#[cfg(feature = "fft")]
mod receiver;
mod settings;

pub use butterfly::Butterfly;
pub use constellation::Constellation;
pub use criterion::{Carrier, Criterion};
pub use equalizer::Equalizer;
pub use error::Error;
pub use filter::BlindFilter;
#[cfg(feature = "fft")]
pub use receiver::{Lock, Receiver};
pub use settings::Blind;
