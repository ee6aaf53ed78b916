//! Adaptive filters whose weights keep `Cᴴw = f`, and the beamformers built from them.
//!
#![doc = concat!("```\n", include_str!("../examples/jammer.rs"), "```")]
//!
//! [`ConstrainedFilter`] takes any method, as a generalised sidelobe canceller (GSC). The crate needs only `alloc`
//! without its `std` and `fft` features; the second brings the wideband beamformer.

#![no_std]

extern crate alloc;

mod array;
mod basis;
mod beamformer;
mod constraints;
mod error;
mod filter;
mod stand_in;
mod survey;
#[cfg(feature = "fft")]
mod wideband;

pub use array::{Array, sinr};
pub use basis::Basis;
pub use beamformer::Beamformer;
pub use constraints::Constraints;
pub use error::Error;
pub use filter::ConstrainedFilter;
pub use survey::{Fault, Survey};
#[cfg(feature = "fft")]
pub use wideband::{Medium, WidebandBeamformer, WidebandSurvey};
