//! The inner loops. Each takes the token that [`Isa::run`](crate::Isa::run) hands out, allocates
//! nothing, and panics if lengths do not agree.

#![allow(clippy::needless_range_loop, reason = "loops over register numbers unroll most reliably")]
#![allow(clippy::chunks_exact_to_as_chunks, reason = "most sizes depend on the scalar type")]

mod across;
mod block_lms;
mod correlate;
mod elementwise;
mod hermitian;
mod rows;
mod vectors;

pub use across::{Across, LaneRows, Slot};
pub use block_lms::{BLOCK, BlockLms};
pub use correlate::correlate;
pub use elementwise::{Operand, Pack, sum_each, update_each};
pub use hermitian::{Hermitian, RankOne};
pub(crate) use rows::{multiply_by_lower_rows, multiply_by_rows, sweep_rows};
pub use vectors::{
    Level, accumulate_wide, add_scaled, assign, combine, copy, dot, dots, gather_and_filter, level,
    peak, position_of_peak, rotate, scale, step_and_look_ahead, wide_energy,
};
