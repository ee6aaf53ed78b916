//! The sparse methods as a user runs them.

mod every_method;
mod lasso;
mod model;
mod nnlms;
mod support;

use adaptive::Scalar;
use simulate::Random;
use support::{misalignment, run, trial};

/// `taps` zeros, but for eight random ones from `delay` on.
fn echo<T: Scalar>(random: &mut Random, taps: usize, delay: usize) -> Vec<T> {
    let mut path = vec![T::zero(); taps];
    path[delay..][..8].copy_from_slice(&random.plant(8));
    path
}
