//! Two inputs, two outputs.

use alloc::{vec, vec::Vec};

#[cfg(feature = "serde")]
use adaptive::saved::Stored;
use adaptive::{Method, check_length};
use core_linalg::{Scalar, state};

use crate::{Blind, BlindFilter, Error};

/// The 2×2 equaliser. [`Blind::butterfly`] builds it.
///
/// Two filters started apart often find the same source. So only the first runs at the start, and
/// the second's output is zero. The second then starts from the weights that complete the first's
/// to a lossless mix, which point at the other source. Which source is which is arbitrary.
#[derive(Clone, Debug)]
pub struct Butterfly<T: Scalar, M: Method<T>> {
    filters: [BlindFilter<T, M>; 2],
    /// One symbol's pairs of samples, newest first.
    frame: Vec<T>,
    weights: usize,
    /// How long the first filter runs alone after each start.
    lead: u64,
}

state!([T: Scalar, M: Method<T>] Butterfly<T, M> { filters, lead });

#[cfg(feature = "serde")]
adaptive::resumable!([T: Scalar + Stored, M: Method<T> + Stored] Butterfly<T, M> as ["butterfly", M::NAME, T::NAME],
    (Blind<T>, usize, M),
    |this| (this.filters[0].recipe.0.clone(), this.frame.len() / 2, this.filters[0].recipe.2.clone()),
    |(settings, samples_per_symbol, method)| Butterfly::new(settings, samples_per_symbol, method));

impl<T: Scalar, M: Method<T>> Butterfly<T, M> {
    pub(crate) fn new(
        settings: Blind<T>,
        samples_per_symbol: usize,
        method: M,
    ) -> Result<Self, Error> {
        if settings.constraints.is_some() {
            return Err(Error::Settings("a butterfly takes no constraints"));
        }
        let shape = settings.line_shape(samples_per_symbol, 2)?;
        let (weights, lead) = (shape.weights(), 3 * settings.memory(shape.weights()) as u64);
        let first = settings.filter(shape, method)?;
        Ok(Self {
            filters: [first.clone(), first],
            frame: vec![T::zero(); shape.channels],
            weights,
            lead,
        })
    }

    /// Takes one symbol's samples of each input, in the order of time, and returns the two symbols.
    pub fn step(&mut self, inputs: [&[T]; 2]) -> Result<[T; 2], Error> {
        for (side, samples) in inputs.into_iter().enumerate() {
            check_length("one symbol's samples", samples, self.frame.len() / 2)?;
            let slots = self.frame[side..].iter_mut().step_by(2);
            slots.zip(samples.iter().rev()).for_each(|(slot, &sample)| *slot = sample);
        }
        let [first, second] = &mut self.filters;
        let outputs = [first.step_frame(&self.frame)?, second.step_frame(&self.frame)?];
        if first.age() > self.lead {
            return Ok(outputs);
        }
        if first.age() == self.lead {
            // [a; b] becomes [−conj(b); conj(a)], each reversed in time.
            let (from, to) = (&first.free_weights()[..self.weights], second.start_afresh());
            for (i, (to, from)) in to.iter_mut().zip(from.iter().rev()).enumerate() {
                *to = if i % 2 == 0 { -from.conj() } else { from.conj() };
            }
        }
        Ok([outputs[0], T::zero()])
    }

    /// The two filters. Their weights alternate between the inputs, newest sample first.
    pub fn filters(&self) -> &[BlindFilter<T, M>; 2] {
        &self.filters
    }

    /// The two filters, to change their criteria, freeze them or reset them.
    pub fn filters_mut(&mut self) -> &mut [BlindFilter<T, M>; 2] {
        &mut self.filters
    }
}
