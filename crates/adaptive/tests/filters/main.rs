//! The filters as users meet them. One binary, so that each filter is compiled once.

use adaptive::{Filter, Method, Scalar};
use simulate::{Random, convolve};

/// Makes a test of `check::<T, M>(method)` for each of some methods, over the scalars given.
macro_rules! for_each_method {
    ($scalars:tt, $methods:tt: $($check:ident),+ $(,)?) => {$(
        mod $check {
            for_each_method!(@tests $check, $methods, $scalars);
        }
    )+};
    (@tests $check:ident, [$($method:ident),+], $scalars:tt) => {
        $(for_each_method!(@test $check, $method, $scalars);)+
    };
    (@test $check:ident, $method:ident, [$($scalar:ty),+]) => {
        #[test]
        fn $method() {
            $(
                println!("{}", stringify!($scalar));
                super::$check::<$scalar, _>(crate::methods::$method());
            )+
        }
    };
}

/// The same for all four scalars, and for the five classic methods and any others that are named.
macro_rules! for_each_filter {
    (every method: $($check:ident),+ $(,)?) => {
        for_each_filter!([lattice, partitioned, fixed_step_partitioned, block_cg, block_sd, spectral_cg, leaky_lms,
            sign_error, sign_data, sign_sign, affine_projection, sliding_window]: $($check),+);
    };
    (every shape: $($check:ident),+ $(,)?) => {
        for_each_filter!([block_cg, block_sd, leaky_lms, sign_error, sign_data, sign_sign, affine_projection,
            sliding_window]: $($check),+);
    };
    ([$($method:ident),*]: $($check:ident),+ $(,)?) => {
        for_each_method!([f32, f64, adaptive::Complex32, adaptive::Complex64], [cg, sd, rls, nlms, lms $(, $method)*]: $($check),+);
    };
}

mod balance;
mod bank;
mod conformance;
mod conventions;
mod design;
mod errors;
mod filtered_x;
mod levels;
mod long;
mod methods;
mod textbook;
mod variants;

/// The errors of `filter` on a whole signal.
fn run<T: Scalar, M: Method<T>>(filter: &mut Filter<T, M>, input: &[T], desired: &[T]) -> Vec<T> {
    let mut error = vec![T::zero(); desired.len()];
    filter.process(input, desired, &mut error).unwrap();
    error
}

/// `input` through `plant`, with white noise on top.
fn observe<T: Scalar>(random: &mut Random, input: &[T], plant: &[T], noise: f64) -> Vec<T> {
    let mut desired = convolve(input, plant);
    random.add_noise(&mut desired, noise);
    desired
}

fn scaled<T: Scalar>(signal: &[T], factor: f64) -> Vec<T> {
    signal.iter().map(|x| x.convert::<T::Wide>().scale(factor).convert()).collect()
}

fn peak<T: Scalar>(signal: &[T]) -> f64 {
    signal.iter().map(|x| x.convert::<T::Wide>().abs2().sqrt()).fold(0.0, f64::max)
}

fn distance<T: Scalar>(a: &[T], b: &[T]) -> f64 {
    assert_eq!(a.len(), b.len());
    peak(&a.iter().zip(b).map(|(&a, &b)| a - b).collect::<Vec<_>>())
}
