//! A block of LMS updates at the cost of two FIR passes, with the sample-by-sample result.

use num_traits::{Float, zero};
use pulp::Simd;

use super::correlate;
use crate::isa::narrowed;
use crate::lanes::Lanes;
use crate::{Real, Scalar, Vector};

/// The most samples in one block.
pub const BLOCK: usize = 32;

/// Sliding sums carry the rounding of the loudest passage since they were last summed afresh.
/// They are summed afresh once the energy is this far below that passage...
const REFRESH_BELOW: f64 = 1.0 / 16.0;
/// ...and cannot be trusted if it is this far below within a block.
const DISTRUST_BELOW: f64 = 1.0 / 1024.0;
/// The most samples between fresh sums.
const LIFETIME: usize = 1024;

/// Filters a run of samples with its starting weights, corrects each error for the steps before it, and
/// then adds all the steps at once. A step along `xⱼ` changes the output for `xₘ` in proportion to `xⱼᴴxₘ`,
/// where `xₘ = line[m..m + taps]` and the line holds the newest sample first.
#[derive(Clone, Debug)]
pub struct BlockLms<T: Scalar> {
    /// Row `j` ends with `xⱼᴴxⱼ`; `xⱼᴴxₘ` comes `j − m` places earlier.
    rows: Vector<T>,
    /// The products of the newest regressor with the older ones, in the order of a row.
    carried: Vector<T>,
    /// The samples that enter the taps in this block and those that leave, each between runs of zeros.
    edges: [Vector<T>; 2],
    /// The highest energy, and the samples passed, since `carried` was summed afresh.
    loudest: T::Real,
    age: usize,
    /// A run's outputs, and then its steps.
    run: Vector<T>,
}

crate::state!([T: Scalar] BlockLms<T> { carried, loudest, age });

impl<T: Scalar> Default for BlockLms<T> {
    fn default() -> Self {
        Self {
            // Sliding writes rows past the block's, which nothing reads.
            rows: Vector::zeros(2 * BLOCK * Self::RUN),
            carried: Vector::zeros(Self::RUN),
            edges: [(); 2].map(|()| Vector::zeros(BLOCK + 2 * Self::MARGIN)),
            loudest: zero(),
            age: LIFETIME,
            run: Vector::zeros(Self::RUN),
        }
    }
}

impl<T: Scalar> BlockLms<T> {
    /// How many elements a line must hold beyond the taps.
    pub const REACH: usize = 2 * BLOCK + Self::MARGIN;
    const MARGIN: usize = Vector::<T>::PADDING;
    /// The most samples in a run. The corrections cost more in a longer one, and the FIR passes in a shorter.
    const RUN: usize = 2 * Vector::<T>::PADDING;

    /// Notes that the next block does not follow on from the last.
    #[inline(always)]
    pub fn interrupt(&mut self) {
        self.age = LIFETIME;
    }

    /// Moves `w ← w + step(xₘᴴxₘ)·xₘ·conj(eₘ)` for each of the `count` newest samples of `line`, from the oldest on.
    /// `errors` holds their desired values on entry, in the line's order. Mark `step` `#[inline(always)]`.
    ///
    /// If the level changes so steeply that rounding swamps the products, it leaves `w` and returns `false`.
    #[inline(always)]
    pub fn adapt<S: Simd>(
        &mut self,
        simd: S,
        w: &mut Vector<T>,
        line: &[T],
        count: usize,
        errors: &mut [T; BLOCK],
        step: impl Fn(T::Real) -> T::Real,
    ) -> bool {
        let taps = w.len();
        if !self.slide(simd, taps, line, count) {
            return false;
        }
        for run in (0..count.div_ceil(Self::RUN)).rev() {
            let newest = run * Self::RUN;
            let count = Self::RUN.min(count - newest);
            self.run.padded_mut()[..Self::RUN].fill(zero());
            correlate(simd, &mut self.run, count, w, &line[newest..]);
            // The sweep's serial work grows with the width of a register.
            let errors = &mut errors[newest..][..Self::RUN];
            narrowed!(simd: S => self.sweep(simd, newest, count, errors, &step));
            correlate(simd, w, taps, &self.run[..count], &line[newest..]);
        }
        true
    }

    /// Takes in the `count` newest samples of `line`, and returns whether the products can be trusted.
    #[inline(always)]
    fn slide<S: Simd>(&mut self, simd: S, taps: usize, line: &[T], count: usize) -> bool {
        assert!((1..=BLOCK).contains(&count), "not a block's length");
        let faded = self.carried[Self::RUN - 1].re() < self.loudest * Real::of(REFRESH_BELOW);
        if faded || self.age >= LIFETIME {
            let before = &line[count..];
            self.carried.clear();
            correlate(simd, &mut self.carried, Self::RUN, &before[..taps], before);
            (self.loudest, self.age) = (self.carried[0].re(), 0);
            self.carried.reverse();
            self.carried.iter_mut().for_each(|product| *product = product.conj());
        }
        self.age += count;

        if Self::RUN >= 4 * Lanes::<T, S>::COUNT {
            self.fill_rows::<S, 4>(simd, taps, line, count);
        } else {
            self.fill_rows::<S, 2>(simd, taps, line, count);
        }

        let (mut least, mut loudest) = (T::Real::infinity(), self.loudest);
        for row in self.rows.padded()[..count * Self::RUN].chunks_exact(Self::RUN) {
            let energy = row[Self::RUN - 1].re();
            (least, loudest) =
                (if energy < least { energy } else { least }, loudest.larger(energy));
        }
        self.loudest = loudest;
        least >= loudest * Real::of(DISTRUST_BELOW)
    }

    /// `xⱼᴴxₘ` is `xⱼ₊₁ᴴxₘ₊₁`, plus the product of the samples that entered the taps, less that of
    /// those that left. Each lane runs through the block's `m` at its own lag `j − m`, and the zeros
    /// around the edges keep it still before and after. `K` registers are carried at a time.
    #[inline(always)]
    fn fill_rows<S: Simd, const K: usize>(
        &mut self,
        simd: S,
        taps: usize,
        line: &[T],
        count: usize,
    ) {
        let (v, lanes) = (Lanes::<T, S>::new(simd), Lanes::<T, S>::COUNT);
        let (newest, oldest) = (&line[..2 * BLOCK], &line[taps..][..2 * BLOCK]);
        let [entering, leaving] = &mut self.edges;
        let entering = &mut entering.padded_mut()[..BLOCK + 2 * Self::MARGIN];
        let leaving = &mut leaving.padded_mut()[..BLOCK + 2 * Self::MARGIN];
        for m in (0..BLOCK).step_by(lanes) {
            let left = count.saturating_sub(m);
            v.store(entering, Self::MARGIN + m, v.first(left, v.load(newest, m)));
            v.store(leaving, Self::MARGIN + m, v.first(left, v.load(oldest, m)));
        }

        let (rows, carried) = (self.rows.padded_mut(), self.carried.padded_mut());
        let (rows, carried) = (&mut rows[..2 * BLOCK * Self::RUN], &mut carried[..Self::RUN]);
        for first in (0..Self::RUN).step_by(K * lanes) {
            let lag = |k: usize| first + k * lanes;
            let place = |k: usize| Self::RUN - lanes - lag(k);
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
                    let change = v.conjugate_difference((newest[j], entered), (oldest[j], left));
                    sums[k] = v.add(sums[k], change);
                    v.store(rows, j * Self::RUN + place(k), sums[k]);
                }
            }
            for k in 0..K {
                v.store(carried, place(k), sums[k]);
            }
        }
    }

    /// Turns a run's outputs into `kₘ = stepₘ·eₘ`, and its desired values into the errors `eₘ`. The run is
    /// `newest` samples older than the block's end.
    #[inline(always)]
    fn sweep<S: Simd>(
        &mut self,
        simd: S,
        newest: usize,
        count: usize,
        errors: &mut [T],
        step: &impl Fn(T::Real) -> T::Real,
    ) {
        let (v, lanes) = (Lanes::<T, S>::new(simd), Lanes::<T, S>::COUNT);
        let rows = &self.rows.padded()[newest * Self::RUN..][..Self::RUN * Self::RUN];
        let run = &mut self.run.padded_mut()[..Self::RUN];
        // Past the run's end the errors are zero, and so are the steps.
        for at in (0..Self::RUN).step_by(lanes) {
            v.store(
                errors,
                at,
                v.first(count.saturating_sub(at), v.sub(v.load(errors, at), v.load(run, at))),
            );
        }

        for start in
            (0..count.min(Self::RUN).div_ceil(lanes)).rev().map(|register| register * lanes)
        {
            let rows = &rows[start * Self::RUN..][..lanes * Self::RUN];
            let product = |j: usize, m: usize| rows[(j + 1) * Self::RUN - 1 - (j - m)];
            let (later, own) = errors[..start + lanes].split_at_mut(start);
            let (own, run) = (&mut own[..lanes], &mut run[start..][..lanes]);
            let (mut k, mut last) = ([T::zero(); 16], (T::zero(), zero()));
            // Within a register each sample waits for the one before...
            for m in (0..lanes).rev() {
                let mut error = own[m];
                for j in (0..lanes).rev() {
                    if j > m + 1 {
                        error = v.less_product(error, product(j, m), k[j]);
                    } else if j > m {
                        // This need not wait for the product in `k`.
                        error = v.less_product(error, product(j, m).scale(last.1), last.0);
                    }
                }
                last = (error, step(product(m, m).re()));
                k[m] = error.scale(last.1);
                (own[m], run[m]) = (error, k[m]);
            }
            // ...and the later registers then take all of its steps at once.
            for (distance, later) in (1..Self::RUN / lanes).zip(later.rchunks_exact_mut(lanes)) {
                let (mut e, place) = (v.load(later, 0), Self::RUN - 1 - distance * lanes);
                for j in (0..lanes).rev() {
                    e = v.add_late_product(
                        e,
                        v.factor(-k[j]),
                        v.load(rows, j * Self::RUN + place - j),
                    );
                }
                v.store(later, 0, e);
            }
        }
    }
}
