//! Figures of merit, computed in double precision.

use core_linalg::Scalar;
use core_linalg::kernels::wide_energy;

/// A power ratio in decibels.
pub fn decibels(ratio: f64) -> f64 {
    10.0 * libm::log10(ratio)
}

/// The mean of `|x|²`, or 0 for no samples.
pub fn power<T: Scalar>(x: &[T]) -> f64 {
    wide_energy(x) / x.len().max(1) as f64
}

/// How far `error` lies below `desired`, in decibels.
pub fn reduction_db<T: Scalar>(desired: &[T], error: &[T]) -> f64 {
    decibels(power(desired) / power(error))
}

/// `|taps − plant|² / |plant|²`, in decibels. The shorter of the two is padded with zeros.
pub fn misalignment_db<T: Scalar>(taps: &[T], plant: &[T]) -> f64 {
    let at = |x: &[T], i: usize| x.get(i).map_or_else(Default::default, |x| x.convert::<T::Wide>());
    let len = taps.len().max(plant.len());
    let distance: f64 = (0..len).map(|i| (at(taps, i) - at(plant, i)).abs2()).sum();
    decibels(distance / wide_energy(plant))
}
