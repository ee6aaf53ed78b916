//! The equations that the weights must keep.

use alloc::{vec, vec::Vec};

use core_linalg::Scalar;

/// `Cᴴw = f`, one column of `C` at a time. They are checked when a filter is built from them.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Constraints<T> {
    pub(crate) weights: usize,
    pub(crate) equations: Vec<(Vec<T>, T)>,
}

impl<T: Scalar> Constraints<T> {
    /// None yet, on this many weights.
    pub fn new(weights: usize) -> Self {
        Self { weights, equations: Vec::new() }
    }

    /// Adds `columnᴴw = response`.
    #[must_use]
    pub fn with(mut self, column: &[T], response: T) -> Self {
        self.equations.push((column.to_vec(), response));
        self
    }

    /// Passes a signal with this steering vector unchanged.
    #[must_use]
    pub fn look(self, steering: &[T]) -> Self {
        self.with(steering, T::one())
    }

    /// Blocks a signal with this steering vector.
    #[must_use]
    pub fn null(self, steering: &[T]) -> Self {
        self.with(steering, T::zero())
    }

    /// Keeps the weight at `index` zero, to leave out a faulty sensor.
    #[must_use]
    pub fn mute(self, index: usize) -> Self {
        let mut column = vec![T::zero(); self.weights];
        column.iter_mut().skip(index).take(1).for_each(|one| *one = T::one());
        self.null(&column)
    }
}
