//! How a regressor is made from the input.

use crate::Error;

/// The most weights in any filter: over twenty seconds at 48 kHz.
const MAX_WEIGHTS: usize = 1 << 20;
/// The most weights for a method that keeps a matrix, which then takes up to 540 MB.
const MAX_MATRIX_ORDER: usize = 1 << 13;

/// A regressor holds the last `taps` frames of the input, newest first, and a frame holds one
/// sample from each of `channels` channels.
///
/// A plain number converts to that many taps of one channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Shape {
    /// The frames in a regressor.
    pub taps: usize,
    /// The samples in a frame.
    pub channels: usize,
}

impl Shape {
    /// For a caller who builds each regressor, of `len` elements, and passes it as one frame.
    pub fn regressors(len: usize) -> Self {
        Self { taps: 1, channels: len }
    }

    /// The number of weights.
    #[inline]
    pub fn weights(self) -> usize {
        self.taps.saturating_mul(self.channels)
    }

    /// The samples that a filter remembers by default: ten for each weight, which costs
    /// 0.2 dB of excess error. A short filter gets more, so that its memory still spans the
    /// heartbeats or pitch pulses of a real recording.
    #[inline]
    pub(crate) fn memory(self) -> f64 {
        10.0 * self.weights().max(32) as f64
    }

    /// Refuses a shape with no weights, or more than any filter takes.
    pub fn check(self) -> Result<Self, Error> {
        let sizes =
            [("taps", self.taps), ("channels", self.channels), ("taps × channels", self.weights())];
        match sizes.into_iter().find(|(_, value)| !(1..=MAX_WEIGHTS).contains(value)) {
            Some((name, value)) => Err(Error::Size { name, value, limit: MAX_WEIGHTS }),
            None => Ok(self),
        }
    }

    /// The taps, for a `method` that needs one delay line.
    pub(crate) fn check_line(self, method: &'static str) -> Result<usize, Error> {
        if self.channels == 1 && self.taps > 1 {
            Ok(self.taps)
        } else {
            Err(Error::NeedsDelayLine { method })
        }
    }

    /// Refuses a shape that is too large for a `method` that keeps a matrix.
    pub fn check_matrix(self, method: &'static str) -> Result<(), Error> {
        match self.weights() {
            ..=MAX_MATRIX_ORDER => Ok(()),
            weights => Err(Error::TooManyWeights { method, weights, limit: MAX_MATRIX_ORDER }),
        }
    }
}

impl From<usize> for Shape {
    fn from(taps: usize) -> Self {
        Self { taps, channels: 1 }
    }
}
