//! What can go wrong, in words that say what to do about it.

use core::fmt;

use core_linalg::kernels::{Level, level};
use core_linalg::{Real, Scalar, dispatch};
use num_traits::Float;

const FITS: &str = "NLMS takes 1048576, and so do CG-CLF and the partitioned filter on one channel";

/// One of the two signals that a filter is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// What is filtered.
    Input,
    /// What the output should match.
    Desired,
}

impl fmt::Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Input => "input",
            Self::Desired => "desired signal",
        })
    }
}

/// Why a filter could not be built or could not go on.
///
/// A `sample` counts from 0, as [`Filter::position`](crate::Filter::position) does.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    /// A parameter is NaN or out of range.
    #[error("{name} is {}, but must be {allowed}", Number(*.value))]
    Parameter { name: &'static str, value: f64, allowed: &'static str },

    /// There are no taps or channels, or more than any method takes.
    #[error("{name} is {value}, but must be from 1 to {limit}")]
    Size { name: &'static str, value: usize, limit: usize },

    /// The method's memory or work would be too large.
    #[error("{weights} weights are too many for {method}, which takes {limit}; {FITS}")]
    TooManyWeights { method: &'static str, weights: usize, limit: usize },

    /// A sliding window's regressors would take too much memory.
    #[error(
        "a window of {length} samples is too long for {weights} weights, which allow {limit}; {FITS}"
    )]
    WindowTooLarge { length: usize, weights: usize, limit: usize },

    /// A bank's state would take too much memory.
    #[error(
        "a bank of {filters} × {taps} taps is too large; NLMS takes less than RLS, and a Filter more taps"
    )]
    BankTooLarge { filters: usize, taps: usize },

    /// The method stands on the shift structure of one delay line.
    #[error(
        "{method} needs one input channel and at least two taps; CG-CLF, RLS and NLMS take any shape"
    )]
    NeedsDelayLine { method: &'static str },

    /// A recording is too short for a model.
    #[error(
        "{samples} samples are too few for this model, which needs {least} to be fitted and checked"
    )]
    TooFewSamples { samples: usize, least: usize },

    /// There is nothing to fit a model to, or to check it on.
    #[error("an input must vary over the first half, and the output over the second")]
    Constant,

    /// A model's equations could not be solved.
    #[error("the signals are too large or too small for a model of this degree")]
    Singular,

    /// A model's free run overflowed.
    #[error("the fitted model is unstable; try fewer poles")]
    UnstableModel,

    /// No signal has these correlations.
    #[error("the autocorrelation is not positive definite")]
    NotACorrelation,

    /// The method has no meaning for complex data.
    #[error("{method} is for real signals only")]
    RealOnly { method: &'static str },

    /// A slice does not fit the filter or the other slices.
    #[error("the length of {name} is {actual}, but must be {expected}")]
    Length { name: &'static str, actual: usize, expected: usize },

    /// A sample is NaN or infinite. The filter is as it was before that sample.
    #[error("sample {sample} of the {signal} is not a finite number")]
    NonFinite { signal: Signal, sample: u64 },

    /// A sample is too large to square. The filter is as it was before that sample.
    #[error("sample {sample} of the {signal} is beyond {limit:.0e}, the limit of this precision")]
    TooLarge { signal: Signal, sample: u64, limit: f64 },

    /// A fixed step made the error grow. The filter has been reset.
    #[error(
        "LMS diverged at sample {sample}: step_size {step_size} is too large for this input; \
         {stable_step:.1e} would be stable"
    )]
    UnstableStep { sample: u64, step_size: f64, stable_step: f64 },

    /// The weights ran away. The filter has been reset.
    #[error(
        "the filter diverged at sample {sample}: its step is too large, or its signals need f64"
    )]
    Diverged { sample: u64 },
}

/// Whole numbers with no point, and extreme ones with an exponent.
struct Number(f64);

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            value if value == f64::from(value as i32) => write!(f, "{value}"),
            value => write!(f, "{value:?}"),
        }
    }
}

/// Passes `value` on if it is `valid`. Write the condition so that NaN fails it.
pub fn require(
    name: &'static str,
    value: f64,
    valid: bool,
    allowed: &'static str,
) -> Result<f64, Error> {
    if valid { Ok(value) } else { Err(Error::Parameter { name, value, allowed }) }
}

/// Refuses a slice that is not of the `expected` length.
#[inline]
pub fn check_length<T>(name: &'static str, values: &[T], expected: usize) -> Result<(), Error> {
    match values.len() {
        actual if actual == expected => Ok(()),
        actual => Err(Error::Length { name, actual, expected }),
    }
}

/// Refuses the frame at position `sample` if any of it is not finite, or too large to square.
#[inline(always)]
pub fn check_samples<T: Scalar>(frame: &[T], signal: Signal, sample: u64) -> Result<(), Error> {
    #[cold]
    fn refusal<T: Scalar>(value: T, signal: Signal, sample: u64) -> Error {
        if value.re().is_finite() && value.im().is_finite() {
            Error::TooLarge { signal, sample, limit: T::Real::SAMPLE_LIMIT.wide() }
        } else {
            Error::NonFinite { signal, sample }
        }
    }
    match frame.iter().find(|&&x| !Level::of(x).is_within(Real::SAMPLE_LIMIT)) {
        Some(&value) => Err(refusal(value, signal, sample)),
        None => Ok(()),
    }
}

/// Whether every value is a number with no part beyond `limit`.
pub(crate) fn all_within<T: Scalar>(values: &[T], limit: T::Real) -> bool {
    dispatch!(<T> |simd, values: &'a [T], limit: T::Real| -> bool { level(simd, values).is_within(limit) })
}

/// Passes on a number above 0 that the precision of `T` can hold.
pub fn require_positive<T: Scalar>(name: &'static str, value: f64) -> Result<f64, Error> {
    let valid = value > 0.0 && T::Real::of(value).is_normal();
    require(name, value, valid, "above 0, and within the range of the precision")
}

/// Passes a forgetting factor that is from 0.5 to 1.
pub fn require_forgetting_factor(lambda: f64) -> Result<f64, Error> {
    require("forgetting_factor", lambda, (0.5..=1.0).contains(&lambda), "from 0.5 to 1")
}

/// Passes a step size for which a normalised update is stable.
pub fn require_normalized_step(mu: f64) -> Result<f64, Error> {
    require("step_size", mu, mu > 0.0 && mu < 2.0, "between 0 and 2")
}
