//! The arithmetic under the Liapunov crates.
//!
//! - [`Scalar`] covers `f32`, `f64`, [`Complex32`] and [`Complex64`].
//! - [`kernels`] work on padded [`Vector`]s. Each is written once, for every scalar and
//!   instruction set. [`Isa`] picks the set at run time and hands out the [`Simd`] token.
//! - [`clf`] holds the step and direction rules that follow from a control Liapunov function.
//! - [`batch`] has stored and matrix-free operators, and the loop around every batch method.
//! - [`State`] turns what a filter has learned into bytes, and back.
//! - `Matrix` (feature `faer`) wraps dense factorisations, and `Fft` (feature `fft`) RustFFT.
//!
#![doc = concat!("```\n", include_str!("../examples/descent.rs"), "```")]
//!
//! The crate needs only `alloc` when its `std` feature is off.

#![no_std]

extern crate alloc;

mod archive;
pub mod batch;
pub mod clf;
mod element;
#[cfg(feature = "fft")]
mod fft;
mod isa;
pub mod kernels;
mod lanes;
#[cfg(feature = "faer")]
mod matrix;
mod scalar;
mod vector;

pub use archive::{Archive, State};
#[cfg(feature = "fft")]
pub use fft::Fft;
pub use isa::Isa;
#[cfg(feature = "faer")]
pub use matrix::{Matrix, multiply_square};
pub use num_complex::{Complex32, Complex64};
pub use pulp::{Simd, WithSimd};
pub use scalar::{Real, Scalar};
pub use vector::Vector;
