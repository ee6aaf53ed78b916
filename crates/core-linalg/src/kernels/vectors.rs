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
        *y = v.add_late_product(*y, b, x);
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
    let b = b.convert::<T::Wide>();
    // pulp has no conversions between precisions, but the compiler vectorises this.
    for ((sum, rounded), &x) in zip(zip(sum.padded_mut(), rounded.padded_mut()), x.padded()) {
        *sum = sum.scale(a) + b * x.convert();
        *rounded = sum.convert();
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
    // Neighbouring registers have sums of their own, which hides the latency of the additions.
    let per_line = Lanes::<T, S>::PER_LINE;
    let mut sums: [[Partial<T, S>; N]; 2] = [[[v.zero(); 2]; N]; 2];
    for (line, a) in a.registers::<S>().chunks_exact(per_line).enumerate() {
        for k in 0..N {
            let b = &others[k][line * per_line..][..per_line];
            for place in 0..per_line {
                v.add_dot(&mut sums[place % 2][k], a[place], b[place]);
            }
        }
    }
    let mut totals = [T::zero(); N];
    for k in 0..N {
        totals[k] = v.dot_total(v.merge(sums[0][k], sums[1][k]));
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
        let groups = zip(x[1..].as_chunks_mut::<CHAINS>().0, w[1..].as_chunks::<CHAINS>().0);
        for ((x, w), window) in zip(groups, window[lanes..len].chunks_exact(CHAINS * lanes)) {
            for k in 0..CHAINS {
                x[k] = v.load(window, k * lanes);
                v.add_dot(&mut outputs[k], w[k], x[k]);
                energies[k] = v.mul_add(x[k], x[k], energies[k]);
            }
            done += CHAINS;
        }
        let [a, b, c, d] = outputs;
        output = v.merge(v.merge(a, b), v.merge(c, d));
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

/// Puts `newest` in `line[1]`, and moves `w ← w + c·x` for the regressor that starts there. In the same pass it
/// finds `wᴴx` and `xᴴx` for the next regressor, less the part of its first element, which has not come yet.
/// `line` must run on for [`Vector::PADDING`] more elements.
#[inline(always)]
pub fn step_and_look_ahead<T: Scalar, S: Simd>(
    simd: S,
    w: &mut Vector<T>,
    c: T,
    newest: T,
    line: &mut [T],
) -> (T, T::Real) {
    const CHAINS: usize = 4;
    let (v, lanes, len) = (Lanes::<T, S>::new(simd), Lanes::<T, S>::COUNT, w.len());
    // Independent chains hide the latency of the additions. A complex one takes more registers.
    let chains = if T::IS_COMPLEX { 2 } else { CHAINS };
    let (c, w) = (v.factor(c), &mut w.registers_mut::<S>()[..len.div_ceil(lanes)]);
    let line = &mut line[..w.len() * lanes + 1];
    let (mut outputs, mut energies) = ([[v.zero(); 2]; CHAINS], [v.zero(); CHAINS]);
    macro_rules! visit {
        ($k:expr, $w:expr, $x:expr, $next:expr) => {{
            let next = $next;
            $w = v.add_late_product($w, c, $x);
            v.add_dot(&mut outputs[$k], $w, next);
            energies[$k] = v.mul_add(next, next, energies[$k]);
        }};
    }

    let repeated = v.repeat(newest);
    let next = v.splice(1, v.zero(), v.splice(2, repeated, v.load(line, 0)));
    visit!(0, w[0], v.first(len, v.splice(1, repeated, v.load(line, 1))), v.first(len, next));
    // Written only now, as reading a register stalls on an element that was just written.
    line[1] = newest;
    let mut done = 1;
    for w in w[1..(len / lanes).max(1)].as_chunks_mut::<CHAINS>().0 {
        let line = &line[done * lanes..][..CHAINS * lanes + 1];
        for k in 0..CHAINS {
            visit!(k % chains, w[k], v.load(line, k * lanes + 1), v.load(line, k * lanes));
        }
        done += CHAINS;
    }
    for k in 0..CHAINS {
        let Some(w) = w.get_mut(done + k) else { break };
        let (left, line) = (len - (done + k) * lanes, &line[(done + k) * lanes..][..lanes + 1]);
        visit!(
            (k + 1) % chains,
            *w,
            v.first(left, v.load(line, 1)),
            v.first(left, v.load(line, 0))
        );
    }
    for (to, from) in [(0, 1), (2, 3), (0, 2)] {
        if from < chains {
            energies[to] = v.add(energies[to], energies[from]);
            outputs[to] = v.merge(outputs[to], outputs[from]);
        }
    }
    (v.dot_total(outputs[0]), v.sum(energies[0]))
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
    let square = |x: &T| x.convert::<T::Wide>().abs2();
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
