//! Kernels that make one pass over vectors.

use core::iter::zip;

use num_traits::{Float, zero};
use pulp::Simd;

use crate::lanes::{Lanes, Partial, Register};
use crate::{Real, Scalar, Vector};

/// The registers of `x`, which must be as long as `other`.
#[inline(always)]
pub(super) fn partner<'a, T: Scalar, S: Simd>(
    x: &'a Vector<T>,
    other: &Vector<T>,
) -> &'a [Register<T, S>] {
    let same_lines = x.padded().len() == other.padded().len();
    assert!(x.len() == other.len() && same_lines, "vectors differ in length");
    x.registers::<S>()
}

/// `y ← a·x`.
#[inline(always)]
pub fn assign<T: Scalar, S: Simd>(simd: S, y: &mut Vector<T>, a: T, x: &Vector<T>) {
    let (v, x) = (Lanes::<T, S>::new(simd), partner::<T, S>(x, y));
    let a = v.factor(a);
    for (y, &x) in zip(y.registers_mut::<S>(), x) {
        *y = v.product(a, x);
    }
}

/// `y ← x`.
#[inline(always)]
pub fn copy<T: Scalar, S: Simd>(simd: S, y: &mut Vector<T>, x: &Vector<T>) {
    let (v, x) = (Lanes::<T, S>::new(simd), partner::<T, S>(x, y));
    for (y, &x) in zip(y.registers_mut::<S>(), x) {
        // Adding zero keeps a short loop from becoming a call to `memcpy`.
        *y = v.add(x, v.zero());
    }
}

/// `y ← a·y`.
#[inline(always)]
pub fn scale<T: Scalar, S: Simd>(simd: S, y: &mut Vector<T>, a: T::Real) {
    let v = Lanes::<T, S>::new(simd);
    let a = v.splat(a);
    for y in y.registers_mut::<S>() {
        *y = v.mul(a, *y);
    }
}

/// `y ← y + b·x`.
#[inline(always)]
pub fn add_scaled<T: Scalar, S: Simd>(simd: S, y: &mut Vector<T>, b: T, x: &Vector<T>) {
    let (v, x) = (Lanes::<T, S>::new(simd), partner::<T, S>(x, y));
    let b = v.factor(b);
    for (y, &x) in zip(y.registers_mut::<S>(), x) {
        // Turning x, and not b, keeps the wait for b short. The loop is bound by memory anyway.
        *y = v.mul_add(x, b[0], *y);
        if T::IS_COMPLEX {
            *y = v.mul_add(v.times_i(x), b[1], *y);
        }
    }
}

/// `y ← a·y + b·x`.
#[inline(always)]
pub fn combine<T: Scalar, S: Simd>(simd: S, a: T, y: &mut Vector<T>, b: T, x: &Vector<T>) {
    let (v, x) = (Lanes::<T, S>::new(simd), partner::<T, S>(x, y));
    let (a, b) = (v.factor(a), v.factor(b));
    for (y, &x) in zip(y.registers_mut::<S>(), x) {
        *y = v.add_product(v.product(a, *y), b, x);
    }
}

/// `sum ← a·sum + b·x` in double precision, and `rounded ← sum`.
#[inline(always)]
pub fn accumulate_wide<T: Scalar, S: Simd>(
    _simd: S,
    a: f64,
    sum: &mut Vector<T::Wide>,
    b: T,
    x: &Vector<T>,
    rounded: &mut Vector<T>,
) {
    assert!(sum.len() == x.len() && rounded.len() == x.len(), "vectors differ in length");
    let b = b.cast::<T::Wide>();
    // pulp has no conversions between precisions, but the compiler vectorises groups of four.
    let (sum, _) = sum.padded_mut().as_chunks_mut::<4>();
    let (rounded, _) = rounded.padded_mut().as_chunks_mut::<4>();
    for ((sum, rounded), &x) in zip(zip(sum, rounded), x.padded().as_chunks::<4>().0) {
        let mut new = *sum;
        for k in 0..4 {
            new[k] = new[k].scale(a) + b * x[k].cast();
        }
        (*sum, *rounded) = (new, new.map(Scalar::cast));
    }
}

/// The largest real or imaginary part, by size.
#[inline(always)]
pub fn peak<T: Scalar, S: Simd>(simd: S, x: &Vector<T>) -> T::Real {
    let v = Lanes::<T, S>::new(simd);
    let mut peak = v.zero();
    for &x in x.registers::<S>() {
        peak = v.raise_peak(peak, x);
    }
    v.largest(peak)
}

/// Where the first largest of some non-negative values is, unless all are zero.
#[inline(always)]
pub fn position_of_peak<R: Real, S: Simd>(simd: S, x: &Vector<R>) -> Option<usize> {
    let (largest, line) = (peak(simd, x), Vector::<R>::PADDING);
    // A whole line is compared without stopping, which vectorises.
    let holds = |values: &[R]| values.iter().fold(false, |found, &x| found | (x == largest));
    let start =
        line * x.padded().chunks_exact(line).position(holds).filter(|_| largest > R::zero())?;
    x[start..].iter().position(|&x| x == largest).map(|offset| start + offset)
}

/// `aᴴb` for each `b`, in one pass.
#[inline(always)]
pub fn dots<T: Scalar, S: Simd, const N: usize>(
    simd: S,
    a: &Vector<T>,
    bs: [&Vector<T>; N],
) -> [T; N] {
    let v = Lanes::<T, S>::new(simd);
    let mut others = [a.registers::<S>(); N];
    for k in 0..N {
        others[k] = partner::<T, S>(bs[k], a);
    }
    let mut sums: [Partial<T, S>; N] = [[v.zero(); 2]; N];
    for (i, &a) in a.registers::<S>().iter().enumerate() {
        for k in 0..N {
            v.add_dot(&mut sums[k], a, others[k][i]);
        }
    }
    let mut totals = [T::zero(); N];
    for k in 0..N {
        totals[k] = v.dot_total(sums[k]);
    }
    totals
}

/// Fills `x` from the start of `window`, but with `newest` as its first element, and returns
/// `wᴴx` and `xᴴx`, in one pass. `window` must run on for [`Vector::PADDING`] more elements.
///
/// `newest` comes apart because reading a register stalls on an element that was just written.
#[inline(always)]
pub fn gather_and_filter<T: Scalar, S: Simd>(
    simd: S,
    x: &mut Vector<T>,
    newest: T,
    window: &[T],
    w: &Vector<T>,
) -> (T, T::Real) {
    const CHAINS: usize = 4;
    let (v, lanes, len) = (Lanes::<T, S>::new(simd), Lanes::<T, S>::COUNT, x.len());
    let (w, window) = (partner::<T, S>(w, x), &window[..x.padded().len()]);
    let x = x.registers_mut::<S>();
    x[0] = v.first(len, v.splice(1, v.repeat(newest), v.load(window, 0)));
    let (mut output, mut energy) = ([v.zero(); 2], v.mul(x[0], x[0]));
    v.add_dot(&mut output, w[0], x[0]);

    // Independent chains hide the latency of the additions in a long filter.
    let mut done = 1;
    if len >= (1 + 2 * CHAINS) * lanes {
        let (mut outputs, mut energies) = ([[v.zero(); 2]; CHAINS], [v.zero(); CHAINS]);
        (outputs[0], energies[0]) = (output, energy);
        let groups = zip(x[1..].chunks_exact_mut(CHAINS), w[1..].chunks_exact(CHAINS));
        for ((x, w), window) in zip(groups, window[lanes..len].chunks_exact(CHAINS * lanes)) {
            for k in 0..CHAINS {
                x[k] = v.load(window, k * lanes);
                v.add_dot(&mut outputs[k], w[k], x[k]);
                energies[k] = v.mul_add(x[k], x[k], energies[k]);
            }
            done += CHAINS;
        }
        let [a, b, c, d] = outputs;
        for part in 0..2 {
            output[part] = v.add(v.add(a[part], b[part]), v.add(c[part], d[part]));
        }
        let [a, b, c, d] = energies;
        energy = v.add(v.add(a, b), v.add(c, d));
    }
    let mut left = len.saturating_sub(done * lanes);
    let windows = window[done * lanes..len.next_multiple_of(lanes)].chunks_exact(lanes);
    for ((x, &w), window) in zip(zip(&mut x[done..], &w[done..]), windows) {
        *x = v.first(left, v.load(window, 0));
        left = left.saturating_sub(lanes);
        v.add_dot(&mut output, w, *x);
        energy = v.mul_add(*x, *x, energy);
    }
    (v.dot_total(output), v.sum(energy))
}

/// `y[i] ← x[(i + by) mod len]`, for `by ≤ len`. `scratch` is at least `2·len + PADDING` long.
#[inline(always)]
pub fn rotate<T: Scalar, S: Simd>(
    simd: S,
    y: &mut Vector<T>,
    x: &Vector<T>,
    by: usize,
    scratch: &mut [T],
) {
    let (v, lanes, len) = (Lanes::<T, S>::new(simd), Lanes::<T, S>::COUNT, y.len());
    let x = partner::<T, S>(x, y);
    for start in [0, len] {
        for (slot, &x) in zip(scratch[start..][..x.len() * lanes].chunks_exact_mut(lanes), x) {
            v.store(slot, 0, v.add(x, v.zero()));
        }
    }
    let windows = scratch[by..][..x.len() * lanes].chunks_exact(lanes);
    for (i, (y, window)) in zip(y.registers_mut::<S>(), windows).enumerate() {
        *y = v.load(window, 0);
        if (i + 1) * lanes > len {
            *y = v.first(len.saturating_sub(i * lanes), *y);
        }
    }
}

/// How large some samples are.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Level<R> {
    /// `Σ|x|²`.
    pub energy: R,
    /// The largest real or imaginary part, by size.
    pub peak: R,
}

crate::state!([R: Real] Level<R> { energy, peak });

impl<R: Real> Level<R> {
    /// The level of one sample.
    #[inline(always)]
    pub fn of<T: Scalar<Real = R>>(sample: T) -> Self {
        Self { energy: sample.abs2(), peak: sample.peak() }
    }

    /// Takes in further samples.
    #[inline(always)]
    pub fn include(&mut self, other: Self) {
        self.energy += other.energy;
        self.peak = self.peak.larger(other.peak);
    }

    /// Whether every sample is a number no larger than `limit`.
    #[inline(always)]
    pub fn is_within(self, limit: R) -> bool {
        // A NaN can slip past `peak`, but not past a sum.
        self.peak <= limit && !Float::is_nan(self.energy)
    }
}

/// `aᴴb` for plain slices, summed in order. [`dots`] is the fast form, for [`Vector`]s.
pub fn dot<T: Scalar>(a: &[T], b: &[T]) -> T {
    a.iter().zip(b).map(|(a, &b)| a.conj() * b).sum()
}

/// `Σ|x|²` in double precision, for values whose squares may not fit their own type.
#[inline(always)]
pub fn wide_energy<T: Scalar>(x: &[T]) -> f64 {
    let square = |x: &T| x.cast::<T::Wide>().abs2();
    let (groups, rest) = x.as_chunks::<8>();
    let mut sums = [0.0; 8];
    for group in groups {
        zip(&mut sums, group).for_each(|(sum, x)| *sum += square(x));
    }
    sums.into_iter().chain(rest.iter().map(square)).sum()
}

/// Measures a slice.
#[inline(always)]
pub fn level<T: Scalar, S: Simd>(simd: S, x: &[T]) -> Level<T::Real> {
    let v = Lanes::<T, S>::new(simd);
    let mut level = Level { energy: zero(), peak: zero() };
    let whole = x.chunks_exact(Lanes::<T, S>::COUNT);
    let rest = whole.remainder();
    if whole.len() > 0 {
        let (mut energy, mut peak) = (v.zero(), v.zero());
        for x in whole {
            let x = v.load(x, 0);
            energy = v.mul_add(x, x, energy);
            peak = v.raise_peak(peak, x);
        }
        level = Level { energy: v.sum(energy), peak: v.largest(peak) };
    }
    for &x in rest {
        level.include(Level::of(x));
    }
    level
}
