//! Products with a caller's dense matrix, whose rows are neither aligned nor padded.

use core::array::from_fn;
use core::iter::zip;

use pulp::Simd;

use crate::Scalar;
use crate::lanes::Lanes;

/// The rows that are read together: they share the loads and stores of the vectors.
const GROUP: usize = 6;

/// One pass over `K` rows of equal length. Given `x`, it returns each `Σ row[j]·x[j]`. Given `(y, c)`,
/// it adds each `c·row` to `y`.
#[inline(always)]
pub(crate) fn sweep_rows<T: Scalar, S: Simd, const K: usize>(
    simd: S,
    mut rows: [&[T]; K],
    x: Option<&[T]>,
    mut add: Option<(&mut [T], [T; K])>,
) -> [T; K] {
    let (v, lanes, len) = (Lanes::<T, S>::new(simd), Lanes::<T, S>::COUNT, rows[0].len());
    let (mut sums, mut factors) = ([[v.zero(); 2]; K], [[v.zero(); 2]; K]);
    let x = x.map(|x| &x[..len]);
    for k in 0..K {
        rows[k] = &rows[k][..len];
        if let Some((_, c)) = &add {
            factors[k] = v.factor(c[k]);
        }
    }
    let whole = len - len % lanes;
    for i in 0..len / lanes {
        let done = i * lanes;
        let mut a = [v.zero(); K];
        for k in 0..K {
            a[k] = v.load(rows[k], done);
            if let Some(x) = x {
                v.add_dot(&mut sums[k], a[k], v.load(x, done));
            }
        }
        if let Some((y, _)) = &mut add {
            let mut sum = v.load(y, done);
            for k in 0..K {
                sum = v.add_product(sum, factors[k], a[k]);
            }
            v.store(y, done, sum);
        }
    }
    let mut totals = [T::zero(); K];
    for k in 0..K {
        totals[k] = v.product_total(sums[k]);
        for j in whole..len {
            if let Some(x) = x {
                totals[k] += rows[k][j] * x[j];
            }
            if let Some((y, c)) = &mut add {
                y[j] += c[k] * rows[k][j];
            }
        }
    }
    totals
}

/// `y ← A·x`.
#[inline(always)]
pub(crate) fn multiply_by_rows<T: Scalar, S: Simd>(simd: S, y: &mut [T], a: &[T], x: &[T]) {
    let row = |i: usize| &a[i * x.len()..][..x.len()];
    // Rows far apart make separate streams, which the processor fetches side by side.
    let stride = y.len() / GROUP;
    for i in 0..stride {
        let sums: [T; GROUP] = sweep_rows(simd, from_fn(|k| row(i + k * stride)), Some(x), None);
        (0..GROUP).for_each(|k| y[i + k * stride] = sums[k]);
    }
    for i in GROUP * stride..y.len() {
        y[i] = sweep_rows(simd, [row(i)], Some(x), None)[0];
    }
}

/// `y ← A·x` for a Hermitian matrix, from its lower triangle.
#[inline(always)]
pub(crate) fn multiply_by_lower_rows<T: Scalar, S: Simd>(simd: S, y: &mut [T], a: &[T], x: &[T]) {
    // `y` gathers the conjugate of the product, so that the mirrored elements need no conjugating.
    let order = x.len();
    for first in (0..order).step_by(GROUP) {
        let (left, own) = y.split_at_mut(first);
        let (count, last) = (GROUP.min(order - first), order - 1);
        let rows: [_; GROUP] = from_fn(|k| &a[last.min(first + k) * order..][..first]);
        let factors = from_fn(|k| x.get(first + k).map_or(T::zero(), |x| x.conj()));
        let sums = sweep_rows(simd, rows, Some(x), Some((left, factors)));
        for k in 0..count {
            let square = zip(&a[(first + k) * order + first..][..count], &x[first..]);
            own[k] = square.fold(sums[k], |sum, (&a, &x)| sum + a * x).conj();
        }
    }
    y.iter_mut().for_each(|y| *y = y.conj());
}
