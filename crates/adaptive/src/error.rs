//! What can go wrong, in words that say what to do about it.

use core::fmt;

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
    #[error("{name} is {value:?}, but must be {allowed}")]
    Parameter { name: &'static str, value: f64, allowed: &'static str },

    /// There are no taps or channels, or more than any method takes.
    #[error("{name} is {value}, but must be from 1 to {limit}")]
    Size { name: &'static str, value: usize, limit: usize },

    /// The method's matrix would be too large.
    #[error(
        "{weights} weights are too many for {method}, whose matrix limits it to {limit}; \
         NLMS keeps no matrix"
    )]
    MatrixTooLarge { method: &'static str, weights: usize, limit: usize },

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

    /// The weights left the range of the number type. The filter has been reset.
    #[error("the filter diverged at sample {sample}: its weights outgrew this precision")]
    Diverged { sample: u64 },
}

/// Passes `value` on if it is `valid`. Conditions are written so that NaN fails them.
pub(crate) fn require(
    name: &'static str,
    value: f64,
    valid: bool,
    allowed: &'static str,
) -> Result<f64, Error> {
    if valid { Ok(value) } else { Err(Error::Parameter { name, value, allowed }) }
}
