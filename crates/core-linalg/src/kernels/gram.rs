//! Inner products between neighbouring regressors of a delay line: what lets a block of LMS
//! updates be applied at once and still give the sample-by-sample result.

use num_traits::{Float, zero};
use pulp::Simd;

use super::correlate;
use crate::lanes::Lanes;
use crate::{Real, Scalar, Vector};

/// The most samples in one block.
pub const BLOCK: usize = 32;

/// Sliding sums carry the rounding of the loudest passage since they were last summed afresh.
/// They are summed afresh once the energy is this far below that passage...
const REFRESH_BELOW: f64 = 1.0 / 16.0;
/// ...and cannot be trusted if it falls this far within a block.
const DISTRUST_BELOW: f64 = 1.0 / 1024.0;

/// The products `xₘᴴxₘ₊ₗ` for `m, l < BLOCK`, where `xₘ = line[m..m + taps]` and the line holds
/// the newest sample first.
#[derive(Clone, Debug)]
pub struct SlidingGram<T: Scalar> {
    taps: usize,
    /// Row `m` holds the products of `xₘ`, by lag.
    rows: Vector<T>,
    /// The newest row, from which the next block slides on.
    carried: Vector<T>,
    /// The highest energy, and the samples passed, since `carried` was summed afresh.
    loudest: T::Real,
    age: usize,
}

impl<T: Scalar> SlidingGram<T> {
    /// How many elements a line must hold beyond the taps.
    pub const REACH: usize = 2 * BLOCK + Vector::<T>::PADDING;

    /// Room for regressors of `taps` elements.
    pub fn new(taps: usize) -> Self {
        let (rows, carried) = (Vector::zeros(BLOCK * BLOCK), Vector::zeros(BLOCK));
        Self { taps, rows, carried, loudest: zero(), age: usize::MAX }
    }

    /// Notes that the next block does not follow on from the last.
    #[inline(always)]
    pub fn interrupt(&mut self) {
        self.age = usize::MAX;
    }

    /// Takes in the `count` newest samples of `line`. Returns `false` if the level fell so
    /// steeply that rounding swamps the products.
    #[inline(always)]
    pub fn slide<S: Simd>(&mut self, simd: S, line: &[T], count: usize) -> bool {
        assert!(count <= BLOCK, "block too long");
        let faded = self.carried[0].re() < self.loudest * Real::of(REFRESH_BELOW);
        if faded || self.age >= 32 * BLOCK {
            let before = &line[count..];
            self.carried.clear();
            correlate(simd, &mut self.carried, BLOCK, &before[..self.taps], before);
            (self.loudest, self.age) = (self.carried[0].re(), 0);
        }
        self.age += count;

        if BLOCK >= 4 * Lanes::<T, S>::COUNT {
            self.fill_rows::<S, 4>(simd, line, count);
        } else {
            self.fill_rows::<S, 2>(simd, line, count);
        }

        let mut trusted = true;
        for row in self.rows.chunks_exact(BLOCK).take(count).rev() {
            self.loudest = self.loudest.larger(row[0].re());
            trusted &= row[0].re() >= self.loudest * Real::of(DISTRUST_BELOW);
        }
        trusted && Float::is_finite(self.loudest)
    }

    /// Each row is the one before, plus what entered the taps, less what left them.
    /// `K` registers of lags are carried at a time.
    #[inline(always)]
    fn fill_rows<S: Simd, const K: usize>(&mut self, simd: S, line: &[T], count: usize) {
        let (v, lanes) = (Lanes::<T, S>::new(simd), Lanes::<T, S>::COUNT);
        let (entering, leaving) = (&line[..2 * BLOCK], &line[self.taps..][..2 * BLOCK]);
        let rows = &mut self.rows.registers_mut::<S>()[..BLOCK * BLOCK / lanes];
        let carried = &mut self.carried.registers_mut::<S>()[..BLOCK / lanes];
        for first in (0..BLOCK / lanes).step_by(K) {
            let mut row = [v.zero(); K];
            row.copy_from_slice(&carried[first..first + K]);
            for m in (0..count.min(BLOCK)).rev() {
                let (gained, lost) = (v.factor(entering[m].conj()), v.factor(-leaving[m].conj()));
                for k in 0..K {
                    let at = m + (first + k) * lanes;
                    let change = v.product(gained, v.load(entering, at));
                    row[k] = v.add(row[k], v.add_product(change, lost, v.load(leaving, at)));
                    rows[m * BLOCK / lanes + first + k] = row[k];
                }
            }
            carried[first..first + K].copy_from_slice(&row);
        }
    }

    /// Turns the errors that the block's starting weights make into the errors of a filter that
    /// moves by `w ← w + conj(kₘ)·xₘ` after each sample, where `kₘ = step(xₘᴴxₘ)·eₘ`.
    /// `errors` and `k` are newest first, like the line.
    #[inline(always)]
    pub fn sweep<S: Simd>(
        &self,
        simd: S,
        errors: &mut [T],
        k: &mut Vector<T>,
        step: impl Fn(T::Real) -> T,
    ) {
        let (v, lanes) = (Lanes::<T, S>::new(simd), Lanes::<T, S>::COUNT);
        let (rows, k) = (&self.rows[..BLOCK * BLOCK], &mut k[..BLOCK]);
        let count = errors.len();
        assert!(count <= BLOCK, "block too long");
        k.fill(T::zero());
        for start in (0..BLOCK).step_by(lanes).rev().filter(|&start| start < count) {
            for m in (start..start + lanes).rev() {
                if m >= count {
                    continue;
                }
                let row = &rows[m * BLOCK..][..BLOCK];
                // Steps from finished registers go in as vectors, the latest ones one by one.
                let mut e = errors[m];
                if start + lanes < BLOCK {
                    let mut sum = [v.zero(); 2];
                    for at in (start + lanes..BLOCK).step_by(lanes).rev() {
                        v.add_dot(&mut sum, v.load(row, at - m), v.load(k, at));
                    }
                    e -= v.dot_total(sum);
                }
                for earlier in (m + 1..start + lanes).rev() {
                    e -= row[earlier - m].conj() * k[earlier];
                }
                (errors[m], k[m]) = (e, step(row[0].re()) * e);
            }
        }
    }
}
