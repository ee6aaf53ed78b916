//! What can be wrong with a blind filter.

/// Why a blind filter could not be built or could not go on.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter, a length or a sample, as for any filter.
    #[error(transparent)]
    Filter(#[from] adaptive::Error),

    /// The constraints.
    #[error(transparent)]
    Constraints(#[from] constrained::Error),

    /// The output would stay zero for ever.
    #[error("the starting weights are zero, and a blind filter never moves from there")]
    ZeroStart,

    /// Settings that cannot work, or not together.
    #[error("{0}")]
    Settings(&'static str),
}
