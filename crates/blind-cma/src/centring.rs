//! Keeping a blind equaliser's response in the middle of its line. The criterion is content with any delay, so noise or a
//! tone can leave the response at one end, where half of it is cut off.

use core_linalg::kernels::wide_energy;
use core_linalg::{Real, Scalar};
use num_traits::Float;

/// Moves `w` by whole frames of `channels`, if its energy is centred over a quarter of its length from the middle.
/// Returns whether it did.
pub(crate) fn recentre<T: Scalar>(w: &mut [T], channels: usize) -> bool {
    let (len, frames) = (w.len(), (w.len() / channels) as f64);
    let moment: f64 =
        w.chunks(channels).zip(0..).map(|(w, frame)| f64::from(frame) * wide_energy(w)).sum();
    let offset = moment * wide_energy(w).recip_or_zero() - (frames - 1.0) / 2.0;
    let shift = channels * Float::round(offset.abs()) as usize;
    if offset.abs() <= frames / 4.0 {
        return false;
    }
    if offset > 0.0 {
        w.copy_within(shift.., 0);
        w[len - shift..].fill(T::zero());
    } else {
        w.copy_within(..len - shift, shift);
        w[..shift].fill(T::zero());
    }
    true
}
