//! A Hermitian matrix whose product with a vector reads each element once.

use core::ops::Range;

use num_traits::{one, zero};
use pulp::Simd;

use crate::lanes::{Factor, Lanes, Register};
use crate::{Scalar, Vector};

/// Columns per panel. A panel keeps its square on the diagonal whole, which spares small matrices
/// any horizontal sum, and the rows below it once, which halves the memory of large ones.
const PANEL: usize = 32;

/// The update `A ← scale·A ± u·uᴴ`.
#[derive(Clone, Copy, Debug)]
pub struct RankOne<'a, T: Scalar> {
    /// The factor on the old matrix.
    pub scale: T::Real,
    /// Whether `u·uᴴ` is taken away instead of added.
    pub subtract: bool,
    /// The vector of the outer product.
    pub u: &'a Vector<T>,
}

/// A square matrix that is Hermitian to the last bit.
#[derive(Clone, Debug)]
pub struct Hermitian<T: Scalar> {
    order: usize,
    /// The length of a column of the first panel, with its padding.
    height: usize,
    panels: Vector<T>,
}

impl<T: Scalar> Hermitian<T> {
    /// The zero matrix.
    pub fn zeros(order: usize) -> Self {
        let height = order.next_multiple_of(Vector::<T>::PADDING);
        let len = (0..order).step_by(PANEL).map(|start| PANEL * (height - start)).sum();
        Self { order, height, panels: Vector::zeros(len) }
    }

    /// Where element `(row, column)` lies. The row must not be above the column's panel.
    #[inline(always)]
    fn position(&self, row: usize, column: usize) -> usize {
        let start = column - column % PANEL;
        let earlier_panels = start * (2 * self.height + PANEL - start) / 2;
        earlier_panels + (column - start) * (self.height - start) + row - start
    }

    /// `A ← value·I`.
    pub fn set_identity(&mut self, value: T::Real) {
        self.panels.clear();
        for i in 0..self.order {
            let at = self.position(i, i);
            self.panels[at] = T::from_real(value);
        }
    }

    /// One element.
    #[inline(always)]
    pub fn get(&self, row: usize, column: usize) -> T {
        assert!(row.max(column) < self.order, "element outside the matrix");
        if row >= column {
            self.panels[self.position(row, column)]
        } else {
            self.panels[self.position(column, row)].conj()
        }
    }

    /// Replaces column `k`, and row `k` with its conjugate. `column[k]` must be real.
    #[inline(always)]
    pub fn set_column<S: Simd>(&mut self, simd: S, k: usize, column: &Vector<T>) {
        assert!(k < self.order && column.len() == self.order, "column does not fit the matrix");
        for (start, values) in (0..=k).step_by(PANEL).zip(column.chunks(PANEL)) {
            let (mut at, stride) = (self.position(k, start), self.height - start);
            let panels = &mut *self.panels;
            for value in values {
                panels[at] = value.conj();
                at += stride;
            }
        }
        let (v, lanes) = (Lanes::<T, S>::new(simd), Lanes::<T, S>::COUNT);
        let start = k - k % PANEL;
        let at = self.position(start, k);
        for (i, &values) in column.registers::<S>()[start / lanes..].iter().enumerate() {
            v.store(&mut self.panels, at + i * lanes, values);
        }
    }

    /// `q ← A·p`.
    #[inline(never)]
    pub fn multiply<S: Simd>(&mut self, simd: S, q: &mut Vector<T>, p: &Vector<T>) {
        let unused = RankOne { scale: one(), subtract: false, u: p };
        simd.vectorize(
            #[inline(always)]
            || self.pass::<S, false>(simd, unused, q, p),
        );
    }

    /// Applies `update` and then sets `q ← A·p`, in one pass over the matrix.
    #[inline(never)]
    pub fn update_and_multiply<S: Simd>(
        &mut self,
        simd: S,
        update: RankOne<T>,
        q: &mut Vector<T>,
        p: &Vector<T>,
    ) {
        simd.vectorize(
            #[inline(always)]
            || self.pass::<S, true>(simd, update, q, p),
        );
    }

    #[inline(always)]
    fn pass<S: Simd, const UPDATE: bool>(
        &mut self,
        simd: S,
        update: RankOne<T>,
        q: &mut Vector<T>,
        p: &Vector<T>,
    ) {
        let order = self.order;
        assert!([q.len(), p.len(), update.u.len()] == [order; 3], "vector does not fit the matrix");
        let (v, lanes) = (Lanes::<T, S>::new(simd), Lanes::<T, S>::COUNT);
        let pass = Pass::<T, S, UPDATE> { v, update, p };
        // Going backwards, a panel's square is the first to touch its rows of q.
        for start in (0..order.div_ceil(PANEL)).rev().map(|panel| panel * PANEL) {
            let (columns, stride) =
                (start..order.min(start + PANEL), (self.height - start) / lanes);
            let at = self.position(start, start) / lanes;
            let panel = &mut self.panels.registers_mut::<S>()[at..][..PANEL * stride];
            let (mut row, end) = (start / lanes, columns.end.div_ceil(lanes));
            while row < end {
                row += match end - row {
                    4.. if !(T::IS_COMPLEX && UPDATE) => pass.square::<4>(panel, &columns, row, q),
                    2.. => pass.square::<2>(panel, &columns, row, q),
                    _ => pass.square::<1>(panel, &columns, row, q),
                };
            }
            if columns.end < order {
                if T::IS_COMPLEX {
                    pass.below::<2>(panel, start, q);
                } else {
                    pass.below::<4>(panel, start, q);
                }
            }
        }
    }
}

/// One trip over the matrix.
struct Pass<'a, T: Scalar, S: Simd, const UPDATE: bool> {
    v: Lanes<T, S>,
    update: RankOne<'a, T>,
    p: &'a Vector<T>,
}

impl<T: Scalar, S: Simd, const UPDATE: bool> Pass<'_, T, S, UPDATE> {
    /// `±conj(u)`: what the update multiplies a column's rows of `u` by.
    #[inline(always)]
    fn column_factor(&self, u: T) -> Factor<T, S> {
        self.v.factor(u.conj())
    }

    /// A register of `u`, with the update's sign.
    #[inline(always)]
    fn signed(&self, u: Register<T, S>) -> Register<T, S> {
        let sign: T::Real = if self.update.subtract { -one::<T::Real>() } else { one() };
        self.v.mul(u, self.v.splat(sign))
    }

    /// Reads a register of the matrix, updating it first if that is asked for.
    #[inline(always)]
    fn read(&self, a: &mut Register<T, S>, u: Register<T, S>, c: Factor<T, S>) -> Register<T, S> {
        if UPDATE {
            let (v, scale) = (self.v, self.v.splat(self.update.scale));
            // Unfused, the outer product rounds alike on both sides of the diagonal.
            let mut outer = v.mul(u, c[0]);
            if T::IS_COMPLEX {
                outer = v.add(outer, v.mul(v.times_i(u), c[1]));
            }
            *a = v.mul_add(*a, scale, outer);
        }
        *a
    }

    /// Sets `K` registers of `q`, from `row` on, to their part of the square's product.
    /// Returns `K`.
    #[inline(always)]
    fn square<const K: usize>(
        &self,
        panel: &mut [Register<T, S>],
        columns: &Range<usize>,
        row: usize,
        q: &mut Vector<T>,
    ) -> usize {
        let (v, stride) = (self.v, panel.len() / PANEL);
        let offset = row - columns.start / Lanes::<T, S>::COUNT;
        let mut u = [v.zero(); K];
        for (u, &value) in u.iter_mut().zip(&self.update.u.registers::<S>()[row..row + K]) {
            *u = self.signed(value);
        }
        // Columns go in pairs; an odd one out is paired with padding.
        let columns = columns.start..columns.end.next_multiple_of(2);
        let (p, _) = self.p.padded()[columns.clone()].as_chunks::<2>();
        let (u_columns, _) = self.update.u.padded()[columns].as_chunks::<2>();
        let mut sums = [[v.zero(); 2]; K];
        let mut at = offset;
        for (p, u_columns) in p.iter().zip(u_columns) {
            for j in 0..2 {
                let (p, c) = (v.factor(p[j]), self.column_factor(u_columns[j]));
                let a = &mut panel[at..at + K];
                for k in 0..K {
                    v.add_term(&mut sums[k], j, p, self.read(&mut a[k], u[k], c));
                }
                at += stride;
            }
        }
        for (q, sum) in q.registers_mut::<S>()[row..row + K].iter_mut().zip(sums) {
            *q = v.total(sum);
        }
        K
    }

    /// Adds the product with the rows below the square, and with their mirror image beside it,
    /// `J` columns at a time.
    #[inline(always)]
    fn below<const J: usize>(&self, panel: &mut [Register<T, S>], start: usize, q: &mut Vector<T>) {
        let (v, lanes, stride) = (self.v, Lanes::<T, S>::COUNT, panel.len() / PANEL);
        let first = (start + PANEL) / lanes;
        let p = &self.p.registers::<S>()[first..];
        let u = &self.update.u.registers::<S>()[first..][..p.len()];
        let mut mirrored = [zero(); PANEL];
        let mut columns = panel.chunks_exact_mut(stride);
        for group in (0..PANEL).step_by(J) {
            let a = [(); J].map(|()| &mut columns.next().unwrap()[PANEL / lanes..][..p.len()]);
            let (mut p_columns, mut c) = ([[v.zero(); 2]; J], [[v.zero(); 2]; J]);
            for j in 0..J {
                p_columns[j] = v.factor(self.p[start + group + j]);
                c[j] = self.column_factor(self.update.u[start + group + j]);
            }
            let mut sums = [[v.zero(); 2]; J];
            let q = &mut q.registers_mut::<S>()[first..][..p.len()];
            for i in 0..p.len() {
                let (mut sum, u) = (q[i], self.signed(u[i]));
                for j in 0..J {
                    let a = self.read(&mut a[j][i], u, c[j]);
                    sum = v.add_product(sum, p_columns[j], a);
                    v.add_dot(&mut sums[j], a, p[i]);
                }
                q[i] = sum;
            }
            for j in 0..J {
                mirrored[group + j] = v.dot_total(sums[j]);
            }
        }
        for (q, mirrored) in q[start..start + PANEL].iter_mut().zip(mirrored) {
            *q += mirrored;
        }
    }
}
