//! `liapunov train` and `liapunov predict`.

mod classes;
mod figure;
mod model;
pub mod predict;
pub mod train;
