//! Methods for systems whose taps are mostly zero, or never negative. Each drives an ordinary
//! [`adaptive::Filter`], and needs only a tap count.
//!
#![doc = concat!("```\n", include_str!("../examples/lasso.rs"), "```")]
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

pub use attracting::ZeroAttracting;
pub use lasso::{Lasso, LassoSolver};
#[cfg(feature = "model")]
pub use model::{Forecast, Model, Recursion};
pub use nnlms::{Form, Nnlms};
pub use proportionate::Proportionate;
