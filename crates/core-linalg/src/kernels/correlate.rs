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

/// So many real sums hide the latency of the additions with no need to alternate.
const WIDE: usize = 10;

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
        let kept = out.last().copied().filter(|_| !self.count.is_multiple_of(lanes));
        let mut done = 0;
        while done < out.len() {
            let (out, signal) = (&mut out[done..], &self.signal[done * lanes..]);
            done += match out.len() {
                WIDE.. if !T::IS_COMPLEX => tile::<T, S, WIDE>(v, out, c, signal),
                4.. => tile::<T, S, 4>(v, out, c, signal),
                2.. => tile::<T, S, 2>(v, out, c, signal),
                _ => tile::<T, S, 1>(v, out, c, signal),
            };
        }
        if let Some((last, kept)) = out.last_mut().zip(kept) {
            *last = v.splice(self.count % lanes, *last, kept);
        }
    }
}

/// Finishes the first `K` registers of `out`, and returns `K`.
#[inline(always)]
fn tile<T: Scalar, S: Simd, const K: usize>(
    v: Lanes<T, S>,
    out: &mut [Register<T, S>],
    c: &[T],
    signal: &[T],
) -> usize {
    let mut sums = [[v.zero(); 2]; WIDE];
    let mut done = combs::<T, S, K, 4>(v, &mut sums, c, signal);
    done += combs::<T, S, K, 2>(v, &mut sums, &c[done..], &signal[done..]);
    for i in (done..c.len()).step_by(2) {
        comb::<T, S, K, 1>(v, &mut sums, 0, &c[i..], &signal[i..]);
        if i + 1 < c.len() {
            comb::<T, S, K, 1>(v, &mut sums, 1, &c[i + 1..], &signal[i + 1..]);
        }
    }
    for k in (K..4).rev() {
        sums[k % K] = v.merge(sums[k % K], sums[k]);
    }
    for k in 0..K {
        out[k] = v.add(out[k], if K == WIDE { sums[k][0] } else { v.conjugate_total(sums[k]) });
    }
    K
}

/// Uses as many whole groups of `J` registers of coefficients as there are, and returns how
/// many coefficients that was.
#[inline(always)]
fn combs<T: Scalar, S: Simd, const K: usize, const J: usize>(
    v: Lanes<T, S>,
    sums: &mut [Partial<T, S>; WIDE],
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
    sums: &mut [Partial<T, S>; WIDE],
    parity: usize,
    c: &[T],
    signal: &[T],
) {
    let lanes = Lanes::<T, S>::COUNT;
    let signal = &signal[..(J + K - 1) * lanes];
    // The order keeps in registers whichever are fewer: the coefficients, or the signal that one of them meets.
    if K == WIDE {
        for n in 0..J + K - 1 {
            for j in 0..J {
                if (j..j + K).contains(&n) {
                    v.add_term(
                        &mut sums[n - j],
                        0,
                        v.factor(c[j * lanes]),
                        v.load(signal, n * lanes),
                    );
                }
            }
        }
        return;
    }
    for j in 0..J {
        // A narrow tile spreads its terms over spare sums.
        let spare = (if T::IS_COMPLEX { parity + j } else { j / 2 }) * K % 4;
        for k in 0..K {
            v.add_term(
                &mut sums[spare + k],
                parity + j,
                v.factor(c[j * lanes]),
                v.load(signal, (j + k) * lanes),
            );
        }
    }
}
