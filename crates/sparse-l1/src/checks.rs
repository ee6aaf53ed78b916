//! The refusals that the methods share.

use adaptive::{Error, require};
use core_linalg::{Real, Scalar};

pub(crate) fn require_non_negative(name: &'static str, value: f64) -> Result<f64, Error> {
    require(name, value, (0.0..=1e30).contains(&value), "at least 0, and finite")
}

pub(crate) fn check_sign<T: Scalar>(non_negative: bool, taps: &[T]) -> Result<(), Error> {
    let least = taps.iter().fold(0.0, |least, tap| tap.re().wide().min(least));
    let allowed = "at least 0 for a non-negative filter";
    require("a starting tap", least, !non_negative || least >= 0.0, allowed).map(drop)
}
