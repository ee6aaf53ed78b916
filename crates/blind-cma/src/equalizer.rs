//! A blind filter with several input samples for each symbol.

use alloc::{vec, vec::Vec};

#[cfg(feature = "serde")]
use adaptive::saved::Stored;
use adaptive::{Method, check_length};
use core_linalg::{Scalar, state};

use crate::{Blind, BlindFilter, Error};

/// A symbol-spaced or fractionally spaced equaliser. [`Blind::equalizer`] builds it.
///
/// The symbol clock must be right; `Receiver` recovers it if it is not. The delay and, until
/// decisions are made, the phase of the output are arbitrary.
#[derive(Clone, Debug)]
pub struct Equalizer<T: Scalar, M: Method<T>> {
    filter: BlindFilter<T, M>,
    /// One symbol's samples, newest first.
    frame: Vec<T>,
}

state!([T: Scalar, M: Method<T>] Equalizer<T, M> { filter });

#[cfg(feature = "serde")]
adaptive::resumable!([T: Scalar + Stored, M: Method<T> + Stored] Equalizer<T, M> as ["equalizer", M::NAME, T::NAME],
    (Blind<T>, usize, M),
    |this| (this.filter.recipe.0.clone(), this.frame.len(), this.filter.recipe.2.clone()),
    |(settings, samples_per_symbol, method)| Equalizer::new(settings, samples_per_symbol, method));

impl<T: Scalar, M: Method<T>> Equalizer<T, M> {
    pub(crate) fn new(
        settings: Blind<T>,
        samples_per_symbol: usize,
        method: M,
    ) -> Result<Self, Error> {
        let shape = settings.line_shape(samples_per_symbol, 1)?;
        Ok(Self {
            filter: settings.filter(shape, method)?,
            frame: vec![T::zero(); samples_per_symbol],
        })
    }

    /// Takes one symbol's samples, in the order of time, and returns the equalised symbol.
    pub fn step(&mut self, samples: &[T]) -> Result<T, Error> {
        newest_first(&mut self.frame, samples)?;
        self.filter.step_frame(&self.frame)
    }

    /// The same, when the `symbol` that should come out now is known.
    pub fn train(&mut self, samples: &[T], symbol: T) -> Result<T, Error> {
        newest_first(&mut self.frame, samples)?;
        self.filter.train(&self.frame, symbol)
    }

    /// Takes whole symbols' samples and fills `symbols`.
    pub fn process(&mut self, samples: &[T], symbols: &mut [T]) -> Result<(), Error> {
        if self.frame.len() == 1 {
            return self.filter.process(samples, symbols);
        }
        check_length("samples", samples, symbols.len().saturating_mul(self.frame.len()))?;
        symbols.fill(T::zero());
        for (samples, symbol) in samples.chunks_exact(self.frame.len()).zip(symbols) {
            *symbol = self.step(samples)?;
        }
        Ok(())
    }

    /// The filter, whose weights are for samples with the newest first.
    pub fn filter(&self) -> &BlindFilter<T, M> {
        &self.filter
    }

    /// The filter, to change its criterion, freeze it or reset it.
    pub fn filter_mut(&mut self) -> &mut BlindFilter<T, M> {
        &mut self.filter
    }
}

fn newest_first<T: Scalar>(frame: &mut [T], samples: &[T]) -> Result<(), Error> {
    check_length("one symbol's samples", samples, frame.len())?;
    frame.iter_mut().zip(samples.iter().rev()).for_each(|(slot, &sample)| *slot = sample);
    Ok(())
}
