//! Methods for systems whose taps are mostly zero, or never negative. Each drives an ordinary
//! [`adaptive::Filter`], and needs only a tap count.
//!
//! ```
//! use adaptive::Filter;
//! use sparse_l1::Lasso;
//!
//! // One echo among 256 taps is found within 300 samples.
//! let input: Vec<f32> = (0..300u32).map(|n| ((n * n) as f32).sin()).collect();
//! let desired: Vec<f32> = (0..300).map(|n| if n < 100 { 0.0 } else { 0.5 * input[n - 100] }).collect();
//!
//! let mut filter = Filter::new(256, Lasso::sparse())?;
//! filter.process(&input, &desired, &mut [0.0; 300])?;
//! assert!((filter.taps()[100] - 0.5).abs() < 0.02);
//! # Ok::<(), adaptive::Error>(())
//! ```
//!
//! | Method | Data | Memory | Use it when |
//! |---|---|---|---|
//! | [`Lasso`] | real or complex | `M²` | the input is coloured; the first choice |
//! | [`Nnlms`] | real | `M` | time is short, or taps cannot be negative |
//! | [`Proportionate`] | real | `M` | you want PNLMS or IPNLMS |
//! | [`ZeroAttracting`] | real | `M` | you want ZA-, RZA- or ℓ0-LMS |
//!
//! `Model` (feature `model`) predicts how ℓ1-NNLMS converges. The crate needs only `alloc` without
//! its `std` feature.

#![no_std]

extern crate alloc;

mod attracting;
mod checks;
mod lasso;
#[cfg(feature = "model")]
mod model;
mod nnlms;
mod proportionate;
mod scale;

pub use attracting::{ZeroAttracting, ZeroAttractingSolver};
pub use lasso::{Lasso, LassoSolver};
#[cfg(feature = "model")]
pub use model::{Forecast, Model, Recursion};
pub use nnlms::{Form, Nnlms, NnlmsSolver};
pub use proportionate::{Proportionate, ProportionateSolver};
