//! Filters that learn from the shape of a signal, with no copy of it to compare with.
//!
#![doc = concat!("```\n", include_str!("../examples/equalize.rs"), "```")]
//!
//! A [`Criterion`] turns each output into a regressor and an error, and any of `adaptive`'s solvers
//! takes it from there.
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
