//! Bringing channels that come in different units to one level. Every method's regulariser is the same for all
//! weights, so a channel far below the others would hardly be learned from.
//!
//! Levels are compared over epochs that double in length, and two in a row must agree. A click or a pause then changes
//! nothing, and gains change only a few times in a stream. They are powers of two, which round nothing.

use alloc::{vec, vec::Vec};
use core::iter::zip;

use core_linalg::{Real, Scalar, Vector, state};
use num_traits::{Float, one};

use crate::Shape;

/// The samples in the first epoch, and in the longest.
const EPOCHS: [usize; 2] = [128, 1 << 18];
/// A channel's gain changes when it is off by this many powers of two.
const TOLERATED: f64 = 2.5;
/// A sample this far above a raised channel's level shows that only its noise was raised.
const LEAP: f64 = 32.0;

#[derive(Clone, Copy, Debug)]
struct Channel<R> {
    gain: R,
    /// The size of a leap, once the gain is not 1.
    limit: R,
    energy: f64,
    /// By how many powers of two the last epoch would have raised the gain.
    wish: f64,
}

state!([R: Real] Channel<R> { gain, limit, energy, wish });

#[derive(Clone, Debug)]
pub(crate) struct Balance<T: Scalar> {
    channels: Vec<Channel<T::Real>>,
    /// The newest frame, with the gains on it.
    pub frame: Vec<T>,
    /// Each channel's weights from before it was raised.
    kept: Vector<T>,
    /// The samples in this epoch so far, and in all.
    samples: usize,
    epoch: usize,
}

state!([T: Scalar] Balance<T> { channels, kept, samples, epoch });

impl<T: Scalar> Balance<T> {
    /// With a `shape` of no channels, it does nothing.
    pub fn new(shape: Shape) -> Self {
        Self {
            channels: vec![Self::plain(); shape.channels],
            frame: vec![T::zero(); shape.channels],
            kept: Vector::zeros(shape.weights()),
            samples: 0,
            epoch: EPOCHS[0],
        }
    }

    fn plain() -> Channel<T::Real> {
        Channel { gain: one(), limit: Float::infinity(), energy: 0.0, wish: 0.0 }
    }

    pub fn reset(&mut self) {
        self.channels.fill(Self::plain());
        (self.samples, self.epoch) = (0, EPOCHS[0]);
    }

    /// For when the filter's weights start again from zero.
    pub fn forget_weights(&mut self) {
        self.kept.clear();
    }

    #[inline(always)]
    pub fn is_on(&self) -> bool {
        !self.channels.is_empty()
    }

    /// The weights for the input as it comes, if they are not `w` itself.
    pub fn outer_weights(&self, w: &[T]) -> Option<Vec<T>> {
        let raised = self.channels.iter().any(|channel| channel.gain != one());
        raised.then(|| {
            zip(w, self.channels.iter().cycle()).map(|(w, channel)| w.scale(channel.gain)).collect()
        })
    }

    /// Fills [`Self::frame`], and returns whether a channel has leapt.
    #[inline(always)]
    pub fn take(&mut self, frame: &[T]) -> bool {
        let mut leapt = false;
        for (channel, (raised, &x)) in zip(&mut self.channels, zip(&mut self.frame, frame)) {
            (*raised, leapt) = (x.scale(channel.gain), leapt | (x.peak() > channel.limit));
            channel.energy += x.convert::<T::Wide>().abs2();
        }
        self.samples += 1;
        leapt
    }

    /// Takes the gain off each channel that has leapt in `frame`. With `unlearn`, its weights are put back as they were.
    #[cold]
    pub fn lower(&mut self, frame: &[T], line: &mut [T], w: &mut [T], unlearn: bool) {
        for (k, &x) in frame.iter().enumerate() {
            if x.peak() > self.channels[k].limit {
                self.change(k, self.channels[k].gain.recip(), line, w);
                (self.channels[k], self.frame[k]) =
                    (Channel { energy: self.channels[k].energy, ..Self::plain() }, x);
                if unlearn {
                    zip(w.iter_mut(), &self.kept[..])
                        .skip(k)
                        .step_by(frame.len())
                        .for_each(|(w, &kept)| *w = kept);
                }
            }
        }
        self.epoch = EPOCHS[0];
    }

    #[inline(always)]
    pub fn is_due(&self) -> bool {
        self.samples >= self.epoch
    }

    /// Ends the epoch, and returns whether a gain has changed. `line` and `w` then follow, so that the output does not.
    #[cold]
    pub fn review(&mut self, line: &mut [T], w: &mut [T]) -> bool {
        let loudest =
            self.channels.iter().fold(0.0, |loudest, channel| channel.energy.larger(loudest));
        let (mut changed, count) = (false, self.channels.len());
        for k in 0..count {
            let Channel { gain, energy, wish: last, .. } = self.channels[k];
            let heard = energy > T::Real::min_positive_value().wide() * self.samples as f64;
            let wish = if heard {
                Float::log2(Float::sqrt(loudest) / Float::sqrt(energy) / gain.wide())
            } else {
                0.0
            };
            let agreed = if wish > 0.0 { wish.min(last).max(0.0) } else { wish.max(last).min(0.0) };
            (self.channels[k].energy, self.channels[k].wish) = (0.0, wish);
            let factor = T::Real::of(Float::exp2(Float::round(agreed)));
            if agreed.abs() > TOLERATED && (gain * factor).is_finite() {
                if gain == one() {
                    zip(&mut self.kept[..], w.iter())
                        .skip(k)
                        .step_by(count)
                        .for_each(|(kept, &w)| *kept = w);
                }
                self.change(k, factor, line, w);
                let limit =
                    LEAP * Float::sqrt(loudest / self.samples as f64) / (gain * factor).wide();
                let limit = if gain * factor > one() { Real::of(limit) } else { Float::infinity() };
                (self.channels[k].limit, self.channels[k].wish, changed) = (limit, 0.0, true);
            }
        }
        (self.samples, self.epoch) = (0, (2 * self.epoch).min(EPOCHS[1]));
        changed
    }

    fn change(&mut self, k: usize, factor: T::Real, line: &mut [T], w: &mut [T]) {
        let count = self.channels.len();
        line.iter_mut().skip(k).step_by(count).for_each(|x| *x = x.scale(factor));
        w.iter_mut().skip(k).step_by(count).for_each(|w| *w = w.scale(factor.recip()));
        self.channels[k].gain *= factor;
    }
}
