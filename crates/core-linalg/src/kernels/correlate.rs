//! The FIR kernel, vectorised across outputs so that it needs no horizontal sums.

use pulp::{Simd, WithSimd};

use crate::lanes::{Lanes, Partial, Register};
use crate::{Scalar, Vector};

/// `out[u] ← out[u] + Σᵢ conj(c[i])·signal[u + i]`, for `u < count`.
///
/// `signal` must hold `c.len() + count + PADDING` elements.
#[inline(always)]
pub fn correlate<T: Scalar, S: Simd>(
    simd: S,
    out: &mut Vector<T>,
    count: usize,
    c: &[T],
    signal: &[T],
) {
    assert!(count <= out.len(), "more outputs than room for them");
    simd.vectorize(Correlate { out, count, c, signal });
}

/// A task of its own, so that all callers share one copy of the code.
struct Correlate<'a, T> {
    out: &'a mut Vector<T>,
    count: usize,
    c: &'a [T],
    signal: &'a [T],
}

impl<T: Scalar> WithSimd for Correlate<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (v, lanes, c) = (Lanes::<T, S>::new(simd), Lanes::<T, S>::COUNT, self.c);
        let out = &mut self.out.registers_mut::<S>()[..self.count.div_ceil(lanes)];
        let mut done = 0;
        while done < out.len() {
            let (out, signal) = (&mut out[done..], &self.signal[done * lanes..]);
            let count = self.count - done * lanes;
            done += match out.len() {
                4.. => tile::<T, S, 4>(v, out, count, c, signal),
                2.. => tile::<T, S, 2>(v, out, count, c, signal),
                _ => tile::<T, S, 1>(v, out, count, c, signal),
            };
        }
    }
}

/// Finishes the first `K` registers of `out`, and returns `K`.
#[inline(always)]
fn tile<T: Scalar, S: Simd, const K: usize>(
    v: Lanes<T, S>,
    out: &mut [Register<T, S>],
    count: usize,
    c: &[T],
    signal: &[T],
) -> usize {
    let mut sums = [[v.zero(); 2]; K];
    let mut done = 0;
    // Four complex coefficients would not fit in the registers beside the sums.
    if !T::IS_COMPLEX {
        done += combs::<T, S, K, 4>(v, &mut sums, c, signal);
    }
    done += combs::<T, S, K, 2>(v, &mut sums, &c[done..], &signal[done..]);
    for i in (done..c.len()).step_by(2) {
        comb::<T, S, K, 1>(v, &mut sums, 0, &c[i..], &signal[i..]);
        if i + 1 < c.len() {
            comb::<T, S, K, 1>(v, &mut sums, 1, &c[i + 1..], &signal[i + 1..]);
        }
    }
    for k in 0..K {
        let wanted = v.first(count - k * Lanes::<T, S>::COUNT, v.conjugate_total(sums[k]));
        out[k] = v.add(out[k], wanted);
    }
    K
}

/// Uses as many whole groups of `J` registers of coefficients as there are, and returns how
/// many coefficients that was.
#[inline(always)]
fn combs<T: Scalar, S: Simd, const K: usize, const J: usize>(
    v: Lanes<T, S>,
    sums: &mut [Partial<T, S>; K],
    c: &[T],
    signal: &[T],
) -> usize {
    let lanes = Lanes::<T, S>::COUNT;
    let mut done = 0;
    for c in c.chunks_exact(J * lanes) {
        let signal = &signal[done..][..(J + K) * lanes - 1];
        for phase in 0..lanes {
            comb::<T, S, K, J>(v, sums, 0, &c[phase..], &signal[phase..]);
        }
        done += J * lanes;
    }
    done
}

/// Applies `J` coefficients that lie a register apart. They meet the same unaligned registers of
/// the signal, so `J + K − 1` loads feed `J·K` products.
#[inline(always)]
fn comb<T: Scalar, S: Simd, const K: usize, const J: usize>(
    v: Lanes<T, S>,
    sums: &mut [Partial<T, S>; K],
    parity: usize,
    c: &[T],
    signal: &[T],
) {
    let lanes = Lanes::<T, S>::COUNT;
    let signal = &signal[..(J + K - 1) * lanes];
    let mut factors = [[v.zero(); 2]; J];
    for j in 0..J {
        factors[j] = v.factor(c[j * lanes]);
    }
    for n in 0..J + K - 1 {
        let x = v.load(signal, n * lanes);
        for j in 0..J {
            if (j..j + K).contains(&n) {
                v.add_term(&mut sums[n - j], parity + j, factors[j], x);
            }
        }
    }
}
