//! Least squares on delayed copies of a few signals.

use alloc::{vec, vec::Vec};
use core::iter::zip;
use core::ops::Range;

use core_linalg::batch::Row;
use core_linalg::{Matrix, Real, Scalar, kernels};
use num_traits::Float;

/// On the unit diagonal. It picks the smallest of equally good answers, and refinement takes its bias out.
const RIDGE: f64 = 1e-12;
const REFINEMENTS: usize = 4;
/// The rows that are worked on at a time, so that the columns stay in the cache however long they are.
const TILE: usize = 2048;

/// A signal, `lag` samples late.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub signal: usize,
    pub lag: isize,
}

pub struct Regression<'a, T> {
    pub signals: &'a [Vec<T>],
    /// Those of one signal are next to each other, with lags that rise by one.
    pub terms: &'a [Term],
    pub target: &'a [T],
    /// The samples to fit. Every term must exist on them.
    pub rows: Range<usize>,
}

impl<T: Scalar<Real = f64, Wide = T>> Regression<'_, T> {
    fn column(&self, term: usize) -> &[T] {
        let Term { signal, lag } = self.terms[term];
        &self.signals[signal][self.rows.start.wrapping_add_signed(-lag)..][..self.rows.len()]
    }

    /// `Uᴴv`, for the columns of these terms.
    fn project(&self, terms: &[usize], v: &[T]) -> Vec<T> {
        let mut products = vec![T::zero(); terms.len()];
        for (start, v) in zip((0..).step_by(TILE), v.chunks(TILE)) {
            let conjugate: Vec<T> = v.iter().map(|v| v.conj()).collect();
            for (product, &i) in zip(&mut products, terms) {
                let values = &self.column(i)[start..][..v.len()];
                *product += Row { values, columns: None }.times(&conjugate).conj();
            }
        }
        products
    }

    /// Adds to `sum` the columns of some terms, each times its factor.
    pub fn add_columns(&self, sum: &mut [T], factors: &[(usize, T)]) {
        for (start, sum) in zip((0..).step_by(TILE), sum.chunks_mut(TILE)) {
            for &(i, factor) in factors {
                zip(sum.iter_mut(), &self.column(i)[start..]).for_each(|(y, &u)| *y += factor * u);
            }
        }
    }

    /// `UᴴU`. Delaying two columns by a sample changes their product only at its ends, so only the first column of each
    /// signal takes a pass over the data.
    fn gram(&self, all: &[usize]) -> Vec<T> {
        let (order, last) = (all.len(), self.rows.len() - 1);
        let leads = |i: usize| i == 0 || self.terms[i - 1].signal != self.terms[i].signal;
        let mut gram = vec![T::zero(); order * order];
        for j in (0..order).filter(|&j| leads(j)) {
            for (i, product) in self.project(all, self.column(j)).into_iter().enumerate() {
                (gram[i * order + j], gram[j * order + i]) = (product, product.conj());
            }
        }
        for (i, j) in (0..order * order)
            .map(|k| (k / order, k % order))
            .filter(|&(i, j)| !leads(i) && !leads(j))
        {
            let entering = self.column(i)[0].conj() * self.column(j)[0];
            let leaving = self.column(i - 1)[last].conj() * self.column(j - 1)[last];
            gram[i * order + j] = gram[(i - 1) * order + j - 1] + entering - leaving;
        }
        gram
    }

    /// The coefficient of each term. If `sparse`, those that the data do not call for are exactly zero.
    pub fn solve(&self, sparse: bool) -> Option<Vec<T>> {
        let (order, target) = (self.terms.len(), &self.target[self.rows.clone()]);
        let mut chosen: Vec<usize> = (0..order).collect();
        let mut gram = self.gram(&chosen);
        let scales: Vec<f64> =
            (0..order).map(|i| Float::sqrt(gram[i * order + i].re().recip_or_zero())).collect();
        gram.iter_mut().enumerate().for_each(|(k, product)| {
            *product = product.scale(scales[k / order]).scale(scales[k % order])
        });
        let scaled = |terms: &[usize], v: &[T]| -> Vec<T> {
            zip(terms, self.project(terms, v)).map(|(&i, p)| p.scale(scales[i])).collect()
        };
        if sparse {
            chosen =
                select(&gram, scaled(&chosen, target), kernels::wide_energy(target), target.len());
        }

        let ridge = |i: usize, j: usize| T::from_real(if i == j { RIDGE } else { 0.0 });
        let matrix =
            Matrix::from_fn(chosen.len(), |i, j| gram[chosen[i] * order + chosen[j]] + ridge(i, j));
        let (mut coefficients, mut residual) = (vec![T::zero(); order], target.to_vec());
        for _ in 0..REFINEMENTS {
            let steps = matrix.solve_positive_definite(&scaled(&chosen, &residual))?;
            let undone: Vec<_> =
                zip(&chosen, steps).map(|(&i, step)| (i, -step.scale(scales[i]))).collect();
            undone.iter().for_each(|&(i, step)| coefficients[i] -= step);
            self.add_columns(&mut residual, &undone);
        }
        kernels::wide_energy(&residual).is_finite().then_some(coefficients)
    }
}

/// Forward selection: takes the term that lowers the error most, for as long as that is more than chance would.
fn select<T: Scalar<Real = f64>>(
    gram: &[T],
    mut pulls: Vec<T>,
    mut error: f64,
    rows: usize,
) -> Vec<usize> {
    let (order, floor) = (pulls.len(), 1e-12 * error);
    let (chance, mut left) =
        (2.0 * Float::ln(order as f64 + 1.0) + Float::ln(rows as f64), vec![1.0; order]);
    let (mut chosen, mut factors) = (Vec::new(), Vec::<Vec<T>>::new());
    loop {
        let falls =
            (0..order).filter(|&i| left[i] > 1e3 * RIDGE).map(|i| (pulls[i].abs2() / left[i], i));
        let best = falls.max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((fall, j)) =
            best.filter(|best| best.0 > floor.max(chance * (error - best.0) / rows as f64))
        else {
            return chosen;
        };
        // The next column of a pivoted Cholesky factor takes the new term out of all the others.
        let unit = Float::sqrt(left[j]).recip();
        let mut factor: Vec<T> = (0..order).map(|i| gram[i * order + j]).collect();
        factors.iter().for_each(|earlier| {
            zip(&mut factor, earlier).for_each(|(f, &e)| *f -= e * earlier[j].conj())
        });
        let pull = pulls[j].scale(unit);
        for i in 0..order {
            factor[i] = factor[i].scale(unit);
            pulls[i] -= factor[i] * pull;
            left[i] -= factor[i].abs2();
        }
        error -= fall;
        chosen.push(j);
        factors.push(factor);
    }
}
