//! `liapunov solve` and `liapunov margin`.

pub mod margin;
pub mod solve;
