//! Inner products between neighbouring regressors of a delay line: what lets a block of LMS
//! updates be applied at once and still give the sample-by-sample result.

use num_traits::{one, zero};
use pulp::Simd;

use super::{correlate, level};
use crate::lanes::Lanes;
use crate::{Real, Scalar, Vector};

/// The most samples in one block.
pub const BLOCK: usize = 32;

/// Sliding sums carry the rounding of the loudest passage since they were last summed afresh.
/// They are summed afresh once the energy is this far below that passage...
const REFRESH_BELOW: f64 = 1.0 / 16.0;
/// ...and cannot be trusted if it is this far below within a block.
const DISTRUST_BELOW: f64 = 1.0 / 1024.0;

/// The products `xⱼᴴxₘ` for `m ≤ j < BLOCK`, where `xₘ = line[m..m + taps]` and the line holds the
/// newest sample first.
#[derive(Clone, Debug)]
pub struct SlidingGram<T: Scalar> {
    taps: usize,
    /// Row `j` ends with `xⱼᴴxⱼ`; `xⱼᴴxₘ` comes `j − m` places earlier.
    rows: Vector<T>,
    /// The products of the newest regressor with the older ones, in the order of a row.
    carried: Vector<T>,
    /// The samples that enter the taps in this block and, negated, those that leave, each between
    /// runs of zeros.
    edges: [Vector<T>; 2],
    energies: [T::Real; BLOCK],
    /// The highest energy, and the samples passed, since `carried` was summed afresh.
    loudest: T::Real,
    age: usize,
}

crate::state!([T: Scalar] SlidingGram<T> { carried, energies, loudest, age });

impl<T: Scalar> SlidingGram<T> {
    /// How many elements a line must hold beyond the taps.
    pub const REACH: usize = 2 * BLOCK + Self::MARGIN;
    const MARGIN: usize = Vector::<T>::PADDING;

    /// Room for regressors of `taps` elements.
    pub fn new(taps: usize) -> Self {
        Self {
            taps,
            // Sliding writes rows past the block's, which nothing reads.
            rows: Vector::zeros(2 * BLOCK * BLOCK),
            carried: Vector::zeros(BLOCK),
            edges: [(); 2].map(|()| Vector::zeros(BLOCK + 2 * Self::MARGIN)),
            energies: [zero(); BLOCK],
            loudest: zero(),
            age: usize::MAX,
        }
    }

    /// Notes that the next block does not follow on from the last.
    #[inline(always)]
    pub fn interrupt(&mut self) {
        self.age = usize::MAX;
    }

    /// Takes in the `count` newest samples of `line`. Returns `false` if the level changed so
    /// steeply that rounding swamps the products.
    #[inline(always)]
    pub fn slide<S: Simd>(&mut self, simd: S, line: &[T], count: usize) -> bool {
        assert!((1..=BLOCK).contains(&count), "not a block's length");
        let faded = self.energies[0] < self.loudest * Real::of(REFRESH_BELOW);
        if faded || self.age >= 32 * BLOCK {
            let before = &line[count..];
            self.carried.clear();
            correlate(simd, &mut self.carried, BLOCK, &before[..self.taps], before);
            (self.loudest, self.age) = (self.carried[0].re(), 0);
            self.carried.reverse();
            self.carried.iter_mut().for_each(|product| *product = product.conj());
        }
        self.age += count;

        if BLOCK >= 4 * Lanes::<T, S>::COUNT {
            self.fill_rows::<S, 4>(simd, line, count);
        } else {
            self.fill_rows::<S, 2>(simd, line, count);
        }

        let rows = &self.rows.padded()[..BLOCK * BLOCK];
        self.energies.fill(rows[BLOCK - 1].re());
        for j in 0..count {
            self.energies[j] = rows[j * BLOCK + BLOCK - 1].re();
        }
        self.loudest = self.loudest.larger(level(simd, &self.energies).peak);
        let least = self.loudest * Real::of(DISTRUST_BELOW);
        self.energies.iter().fold(true, |trusted, &energy| trusted & (energy >= least))
    }

    /// `xⱼᴴxₘ` is `xⱼ₊₁ᴴxₘ₊₁`, plus the product of the samples that entered the taps, less that of
    /// those that left. Each lane runs through the block's `m` at its own lag `j − m`, and the zeros
    /// around the edges keep it still before and after. `K` registers are carried at a time.
    #[inline(always)]
    fn fill_rows<S: Simd, const K: usize>(&mut self, simd: S, line: &[T], count: usize) {
        let (v, lanes) = (Lanes::<T, S>::new(simd), Lanes::<T, S>::COUNT);
        let (newest, oldest) = (&line[..2 * BLOCK], &line[self.taps..][..2 * BLOCK]);
        let [entering, leaving] = &mut self.edges;
        let entering = &mut entering.padded_mut()[..BLOCK + 2 * Self::MARGIN];
        let leaving = &mut leaving.padded_mut()[..BLOCK + 2 * Self::MARGIN];
        for m in (0..BLOCK).step_by(lanes) {
            let (left, minus) = (count.saturating_sub(m), v.splat(-one::<T::Real>()));
            v.store(entering, Self::MARGIN + m, v.first(left, v.load(newest, m)));
            v.store(leaving, Self::MARGIN + m, v.first(left, v.mul(minus, v.load(oldest, m))));
        }

        let (rows, carried) = (self.rows.padded_mut(), self.carried.padded_mut());
        let (rows, carried) = (&mut rows[..2 * BLOCK * BLOCK], &mut carried[..BLOCK]);
        for first in (0..BLOCK).step_by(K * lanes) {
            let lag = |k: usize| first + k * lanes;
            let place = |k: usize| BLOCK - lanes - lag(k);
            let mut sums = [v.zero(); K];
            for k in 0..K {
                sums[k] = v.load(carried, place(k));
            }
            // `m` is that of the last lane.
            for m in (0..count + lanes - 1).rev() {
                let at = Self::MARGIN + m + 1 - lanes;
                let (entered, left) = (v.load(entering, at), v.load(leaving, at));
                for k in 0..K {
                    let j = m + lag(k);
                    let gained = v.product(v.factor(newest[j].conj()), entered);
                    let change = v.add_product(gained, v.factor(oldest[j].conj()), left);
                    sums[k] = v.add(sums[k], change);
                    v.store(rows, j * BLOCK + place(k), sums[k]);
                }
            }
            for k in 0..K {
                v.store(carried, place(k), sums[k]);
            }
        }
    }

    /// Turns the errors that the block's starting weights make into the errors of a filter that
    /// moves by `w ← w + conj(kₘ)·xₘ` after each sample, where `kₘ = step(xₘᴴxₘ)·eₘ`.
    /// The first `count` of `errors` and `k` are the block's, newest first like the line.
    #[inline(always)]
    pub fn sweep<S: Simd>(
        &self,
        simd: S,
        count: usize,
        errors: &mut [T; BLOCK],
        k: &mut [T; BLOCK],
        step: impl Fn(T::Real) -> T,
    ) {
        let (v, lanes) = (Lanes::<T, S>::new(simd), Lanes::<T, S>::COUNT);
        let rows = &self.rows.padded()[..BLOCK * BLOCK];
        let at = |j: usize, m: usize| j * BLOCK + BLOCK - 1 - (j - m);
        let mut steps = [T::zero(); BLOCK];
        for m in 0..BLOCK {
            steps[m] = step(self.energies[m]);
        }
        steps[count..].fill(T::zero());

        for start in (0..count.div_ceil(lanes)).rev().map(|register| register * lanes) {
            // Within a register each sample waits for the one before...
            let mut own = [T::zero(); 16];
            for i in (0..lanes).rev() {
                let m = start + i;
                let mut e = errors[m];
                for earlier in (i + 1..lanes).rev() {
                    e -= rows[at(start + earlier, m)] * own[earlier];
                }
                own[i] = steps[m] * e;
                (errors[m], k[m]) = (e, own[i]);
            }
            // ...and the later registers then take all of its steps at once.
            for later in (0..start / lanes).rev().map(|register| register * lanes) {
                let mut e = v.load(errors, later);
                for i in (0..lanes).rev() {
                    e = v.add_product(e, v.factor(-own[i]), v.load(rows, at(start + i, later)));
                }
                v.store(errors, later, e);
            }
        }
    }
}
