//! The filters as users meet them. One binary, so that each filter is compiled once.

use adaptive::{Filter, Method, Scalar};
use simulate::{Random, convolve};

/// Makes a test of `check::<T, M>(method)` for each default method, over the scalars given.
macro_rules! for_each_method {
    ($scalars:tt: $($check:ident),+ $(,)?) => {$(
        mod $check {
            for_each_method!(@test $check, cg, ConjugateGradient, $scalars);
            for_each_method!(@test $check, sd, SteepestDescent, $scalars);
            for_each_method!(@test $check, rls, Rls, $scalars);
            for_each_method!(@test $check, nlms, Nlms, $scalars);
            for_each_method!(@test $check, lms, Lms, $scalars);
        }
    )+};
    (@test $check:ident, $name:ident, $method:ident, [$($scalar:ty),+]) => {
        #[test]
        fn $name() {
            $(
                println!("{}", stringify!($scalar));
                super::$check::<$scalar, _>(adaptive::$method::default());
            )+
        }
    };
}

/// The same for all four scalars.
macro_rules! for_each_filter {
    ($($check:ident),+ $(,)?) => {
        for_each_method!([f32, f64, adaptive::Complex32, adaptive::Complex64]: $($check),+);
    };
}

mod conformance;
mod conventions;
mod errors;
mod levels;
mod textbook;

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
    signal.iter().map(|x| x.cast::<T::Wide>().scale(factor).cast()).collect()
}

fn peak<T: Scalar>(signal: &[T]) -> f64 {
    signal.iter().map(|x| x.cast::<T::Wide>().abs2().sqrt()).fold(0.0, f64::max)
}

fn distance<T: Scalar>(a: &[T], b: &[T]) -> f64 {
    assert_eq!(a.len(), b.len());
    peak(&a.iter().zip(b).map(|(&a, &b)| a - b).collect::<Vec<_>>())
}
