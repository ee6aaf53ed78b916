//! Adaptive filters whose weights keep `Cᴴw = f`, and the beamformers built from them.
//!
//! ```
//! use adaptive::{Complex32, ConjugateGradient, Shape};
//! use constrained::{Array, ConstrainedFilter, Constraints};
//!
//! // Eight antennas, half a wavelength apart, listen to 15° while a jammer sits at −30°.
//! let array = Array::linear(8, 0.5)?;
//! let look = Constraints::new(8).look(&array.steering(15.0, 1.0));
//! let mut filter = ConstrainedFilter::new(Shape::regressors(8), &look, ConjugateGradient::default())?;
//!
//! let jammer: Vec<Complex32> = array.steering(-30.0, 1.0);
//! for n in 0..100 {
//!     let snapshot: Vec<_> = jammer.iter().map(|a| a * Complex32::cis((n * n) as f32)).collect();
//!     filter.output(&snapshot)?;
//! }
//! assert!((array.gain(&filter.weights(), 15.0, 1.0) - 1.0).abs() < 1e-5);
//! assert!(array.gain(&filter.weights(), -30.0, 1.0) < 1e-6);
//! # Ok::<(), constrained::Error>(())
//! ```
//!
//! | The thesis's name | Method given to [`ConstrainedFilter`] |
//! |---|---|
//! | CLMS | `Lms` |
//! | CRLS | `Rls` |
//! | CSD-CLF | `SteepestDescent` |
//! | CCG-CLF | `ConjugateGradient` |
//! | CCG-CW | `ChangWillson` |
//!
//! All are in the form of the generalised sidelobe canceller (GSC). The crate needs only `alloc`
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
