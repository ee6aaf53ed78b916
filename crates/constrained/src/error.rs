//! What can be wrong with constraints and arrays.

/// Why a constrained filter could not be built or could not go on.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    /// A parameter, a length or a sample, as for any filter.
    #[error(transparent)]
    Filter(#[from] adaptive::Error),

    /// Nothing would be left to adapt.
    #[error("{constraints} constraints leave none of the {weights} weights free to adapt")]
    TooManyConstraints { constraints: usize, weights: usize },

    /// `constraint` counts from 1.
    #[error("constraint {constraint} is zero, or depends on those before it")]
    Dependent { constraint: usize },

    /// A frame does not fit the array.
    #[error("the array has {positions} positions, but the signal has {channels} channels")]
    Channels { positions: usize, channels: usize },
}
