//! The recent past of a signal.

use adaptive::Real;
use core_linalg::state;

/// A ring whose samples are addressed by their number in the stream. Those before the start, beyond the end or
/// too old to be kept are zero.
#[derive(Clone, Debug)]
pub struct History<R> {
    ring: Vec<R>,
    /// The samples so far.
    pub len: i64,
}

state!([R: Real] History<R> { ring, len } if |history| (0..1 << 60).contains(&history.len));

impl<R: Real> History<R> {
    pub fn new(kept: usize) -> Self {
        Self { ring: vec![R::zero(); kept.next_power_of_two()], len: 0 }
    }

    pub fn push(&mut self, samples: &[impl Real]) {
        let mask = self.ring.len() - 1;
        for (k, sample) in samples.iter().enumerate() {
            self.ring[(self.len as usize + k) & mask] = sample.convert();
        }
        self.len += samples.len() as i64;
    }

    /// Fills `samples` with those that come just before number `end`.
    pub fn read<U: Real>(&self, end: i64, samples: &mut [U]) {
        let (size, count) = (self.ring.len() as i64, samples.len() as i64);
        let place = |number: i64| (number - (end - count)).clamp(0, count) as usize;
        let (first, last) = (place((self.len - size).max(0)), place(self.len));
        samples[..first].fill(U::zero());
        samples[last..].fill(U::zero());
        let start = (end - count + first as i64).rem_euclid(size) as usize;
        let (before, after) =
            samples[first..last].split_at_mut((last - first).min(self.ring.len() - start));
        for (samples, kept) in [(before, &self.ring[start..]), (after, &self.ring[..])] {
            samples.iter_mut().zip(kept).for_each(|(sample, kept)| *sample = kept.convert());
        }
    }
}
