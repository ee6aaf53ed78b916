//! A cache line's worth of small filters, one in each lane.

use core::iter::zip;

use core_linalg::kernels::{Across, LaneRows, Pack};
use core_linalg::{Scalar, Simd, state};

/// Delay lines, weights and, for least squares, the covariance `P` of the weights, for [`Self::WIDTH`] filters.
/// It is the arithmetic of a [`Bank`](crate::Bank), for building banks with other control laws.
///
/// Each call works on one `part` of the lanes, as many as a register holds.
#[derive(Clone, Debug)]
pub struct FilterLanes<T: Scalar> {
    taps: usize,
    /// The regressors, newest sample first.
    pub x: LaneRows<T>,
    /// The weights.
    pub w: LaneRows<T>,
    /// The lower triangle of `P`, row after row.
    p: LaneRows<T>,
    /// `P·x`.
    u: LaneRows<T>,
}

state!([T: Scalar] FilterLanes<T> { x, w, p });

impl<T: Scalar> FilterLanes<T> {
    /// The number of filters.
    pub const WIDTH: usize = LaneRows::<T>::WIDTH;

    /// All zero. Without a `covariance`, only [`Self::push`] and [`Self::output`] may be called.
    pub fn new(taps: usize, covariance: bool) -> Self {
        let [x, w, u] = [(); 3].map(|()| LaneRows::zeros(taps));
        Self {
            taps,
            x,
            w,
            p: LaneRows::zeros(if covariance { taps * (taps + 1) / 2 } else { 0 }),
            u,
        }
    }

    /// Clears the delay lines and the weights, and sets `P = variance·I`.
    pub fn reset(&mut self, variance: f64) {
        [&mut self.x, &mut self.w, &mut self.p].into_iter().for_each(LaneRows::clear);
        for i in (0..self.taps).filter(|_| variance > 0.0) {
            (0..Self::WIDTH)
                .for_each(|lane| self.p.set_lane(i * (i + 3) / 2, lane, variance.convert()));
        }
    }

    /// Gives each filter its next sample, and zero to those beyond the end of `samples`.
    #[inline(always)]
    pub fn push(&mut self, mut samples: impl Iterator<Item = T>) {
        self.x.shift();
        (0..Self::WIDTH)
            .for_each(|lane| self.x.set_lane(0, lane, samples.next().unwrap_or_default()));
    }

    /// `wᴴx` and `xᴴx`.
    #[inline(always)]
    pub fn output<S: Simd>(&self, simd: S, part: usize) -> (Across<T, S>, Pack<T::Real, S>) {
        let zero = Pack::splat(simd, 0.0);
        let (mut y, mut energy) = (Across::real(zero), zero);
        for (w, x) in
            zip(self.w.iter(simd, 0..self.taps, part), self.x.iter(simd, 0..self.taps, part))
        {
            (y, energy) = (y + Across::real(zero).add_conjugate_product(w, x), energy + x.abs2());
        }
        (y, energy)
    }

    /// `w ← kept·w + x·conj(step)`.
    #[inline(always)]
    pub(super) fn gradient_step<S: Simd>(
        &mut self,
        simd: S,
        part: usize,
        kept: Pack<T::Real, S>,
        step: Across<T, S>,
    ) {
        for (mut w, x) in
            zip(self.w.slots(simd, 0..self.taps, part), self.x.iter(simd, 0..self.taps, part))
        {
            w.set(w.get().scale(kept).add_conjugate_product(step, x));
        }
    }

    /// Works out `u = P·x`, and returns `xᴴu` and the trace of `P`.
    #[inline(always)]
    pub fn spread<S: Simd>(&mut self, simd: S, part: usize) -> [Pack<T::Real, S>; 2] {
        let Self { x, p, u, .. } = self;
        let zero = Pack::splat(simd, 0.0);
        let (mut row, mut trace, mut novelty) = (0, zero, Across::real(zero));
        for i in 0..self.taps {
            let (x_i, diagonal) = (x.get(simd, i, part), p.get(simd, row + i, part).re);
            let mut sum = x_i.scale(diagonal);
            for (p_ij, (x_j, mut u_j)) in zip(
                p.iter(simd, row..row + i, part),
                zip(x.iter(simd, 0..i, part), u.slots(simd, 0..i, part)),
            ) {
                sum = sum + x_j.times(p_ij);
                u_j.set(u_j.get().add_conjugate_product(p_ij, x_i));
            }
            u.set(i, part, sum);
            (row, trace) = (row + i + 1, trace + diagonal);
        }
        for i in 0..self.taps {
            novelty = novelty.add_conjugate_product(x.get(simd, i, part), u.get(simd, i, part));
        }
        [novelty.re.max(zero), trace]
    }

    /// The Kalman step that follows [`Self::spread`], for the error `e`:
    ///
    /// ```text
    /// w ← kept·w + gain·u·conj(e)      P ← scale·(P − gain·u·uᴴ) + drift·w·wᴴ + diag(doubt)
    /// ```
    ///
    /// `doubt` is given the number of each tap. Mark it `#[inline(always)]`.
    #[inline(always)]
    pub fn kalman_step<S: Simd>(
        &mut self,
        simd: S,
        part: usize,
        e: Across<T, S>,
        Kalman { kept, gain, scale, drift }: Kalman<T, S>,
        doubt: impl Fn(usize) -> Pack<T::Real, S>,
    ) {
        let Self { w, p, u, .. } = self;
        let (step, loss, mut row) = (e.scale(gain), Pack::splat(simd, 0.0) - gain * scale, 0);
        for i in 0..self.taps {
            let w_i =
                w.get(simd, i, part).scale(kept).add_conjugate_product(step, u.get(simd, i, part));
            w.set(i, part, w_i);
            let (u_i, drift_i) = (
                u.get(simd, i, part).scale(loss),
                drift.map(
                    #[inline(always)]
                    |drift| w_i.scale(drift),
                ),
            );
            let earlier = zip(u.iter(simd, 0..i + 1, part), w.iter(simd, 0..i + 1, part));
            for (mut p_ij, (u_j, w_j)) in zip(p.slots(simd, row..row + i + 1, part), earlier) {
                let sum = p_ij.get().scale(scale).add_conjugate_product(u_j, u_i);
                p_ij.set(match drift_i {
                    Some(drift_i) => sum.add_conjugate_product(w_j, drift_i),
                    None => sum,
                });
            }
            let diagonal = p.get(simd, row + i, part).re.max(Pack::splat(simd, 0.0));
            p.set(row + i, part, Across::real(diagonal + doubt(i)));
            row += i + 1;
        }
    }
}

/// The factors of [`FilterLanes::kalman_step`].
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the equations there define them")]
pub struct Kalman<T: Scalar, S: Simd> {
    pub kept: Pack<T::Real, S>,
    pub gain: Pack<T::Real, S>,
    pub scale: Pack<T::Real, S>,
    pub drift: Option<Pack<T::Real, S>>,
}
