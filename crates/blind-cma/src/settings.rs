//! The choices that make a blind filter.

use alloc::vec::Vec;

use adaptive::{Method, Shape};
use constrained::Constraints;
use core_linalg::Scalar;

use crate::{BlindFilter, Butterfly, Constellation, Criterion, Equalizer, Error};

/// The settings of a blind filter. Only the constellation is needed.
///
/// Parameters that the method leaves open are set for blind work: a memory of 200 symbols for a
/// constellation of one ring and 1000 otherwise, or more for a long filter, and a start that counts
/// for one symbol a weight. They apply to the input as it is after scaling to unit power.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Blind<T> {
    pub(crate) constellation: Constellation,
    pub(crate) criterion: Criterion,
    pub(crate) taps: Option<usize>,
    pub(crate) start: Option<Vec<T>>,
    pub(crate) constraints: Option<Constraints<T>>,
    pub(crate) signal_power: Option<f64>,
    pub(crate) feedback: usize,
    pub(crate) max_hold: Option<usize>,
}

impl<T: Scalar> Blind<T> {
    /// The constant-modulus criterion, started from one tap in the middle.
    pub fn new(constellation: Constellation) -> Self {
        Self {
            constellation,
            criterion: Criterion::default(),
            taps: None,
            start: None,
            constraints: None,
            signal_power: None,
            feedback: 0,
            max_hold: None,
        }
    }

    /// The criterion to start with, and to return to after a restart.
    #[must_use]
    pub fn criterion(self, criterion: Criterion) -> Self {
        Self { criterion, ..self }
    }

    /// The length of an [`Equalizer`] or [`Butterfly`] on each input, in samples. By default it spans
    /// 15 symbols at one sample a symbol, and 11 otherwise.
    #[must_use]
    pub fn taps(self, taps: usize) -> Self {
        Self { taps: Some(taps), ..self }
    }

    /// The `w` to start from, for input of unit power. With constraints, the nearest that keeps them.
    #[must_use]
    pub fn start(self, weights: &[T]) -> Self {
        Self { start: Some(weights.to_vec()), ..self }
    }

    /// Keeps `Cᴴw = f`. On an array, a look direction stops the filter from capturing an interferer.
    ///
    /// Constraints fix the gain, so the input is not scaled to unit power: see [`Self::signal_power`].
    #[must_use]
    pub fn constraints(self, constraints: Constraints<T>) -> Self {
        Self { constraints: Some(constraints), ..self }
    }

    /// Divides the input by the root of this, in place of its measured power.
    ///
    /// With constraints it is the power at which they pass the wanted signal, and 1 by default. If
    /// unsure, guess low: told of more power than there is, the filter makes it up with interference.
    #[must_use]
    pub fn signal_power(self, power: f64) -> Self {
        Self { signal_power: Some(power), ..self }
    }

    /// Adds weights on this many past decisions. They stay zero until decisions are made.
    #[must_use]
    pub fn feedback(self, decisions: usize) -> Self {
        Self { feedback: decisions, ..self }
    }

    /// How many symbols the weights are held after the input drops by 9 dB, before the filter starts
    /// again at the new level. The default is its memory; `usize::MAX` waits for the signal to return.
    #[must_use]
    pub fn max_hold(self, symbols: usize) -> Self {
        Self { max_hold: Some(symbols), ..self }
    }

    /// A filter with one output for each frame, on a delay line or an array.
    pub fn filter<M: Method<T>>(
        self,
        shape: impl Into<Shape>,
        method: M,
    ) -> Result<BlindFilter<T, M>, Error> {
        BlindFilter::new(self, shape.into(), method)
    }

    /// An equaliser with one output for each `samples_per_symbol` inputs.
    pub fn equalizer<M: Method<T>>(
        self,
        samples_per_symbol: usize,
        method: M,
    ) -> Result<Equalizer<T, M>, Error> {
        Equalizer::new(self, samples_per_symbol, method)
    }

    /// Two equalisers that separate two mixed streams, such as a fibre's two polarisations.
    pub fn butterfly<M>(
        self,
        samples_per_symbol: usize,
        method: M,
    ) -> Result<Butterfly<T, M>, Error>
    where
        M: Method<T>,
    {
        Butterfly::new(self, samples_per_symbol, method)
    }

    /// The default memory, in symbols.
    pub(crate) fn memory(&self, weights: usize) -> f64 {
        let (least, per_weight) =
            if self.constellation.is_one_ring() { (200, 8) } else { (1000, 40) };
        least.max(per_weight * weights) as f64
    }

    /// The frames of `inputs` streams at `samples_per_symbol` that make up an equaliser's line.
    pub(crate) fn line_shape(
        &self,
        samples_per_symbol: usize,
        inputs: usize,
    ) -> Result<Shape, Error> {
        let valid = (1..=64).contains(&samples_per_symbol);
        adaptive::require("samples_per_symbol", samples_per_symbol as f64, valid, "from 1 to 64")?;
        let taps = match self.taps {
            None if samples_per_symbol == 1 => 15,
            None => 11,
            Some(taps) if taps % samples_per_symbol == 0 => taps / samples_per_symbol,
            Some(_) => {
                return Err(Error::Settings("taps must be a multiple of samples_per_symbol"));
            }
        };
        Ok(Shape { taps, channels: samples_per_symbol * inputs }.check()?)
    }
}
