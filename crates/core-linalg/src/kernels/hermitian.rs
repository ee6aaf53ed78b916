//! A Hermitian matrix whose product with a vector reads each element once.

use core::iter::zip;

use bytemuck::{cast_slice, cast_slice_mut};
use num_traits::{Float, one, zero};
use pulp::{Simd, WithSimd};

use super::vectors::{partner, scale};
use crate::lanes::{Factor, Lanes, Register};
use crate::{Archive, Real, Scalar, State, Vector};

/// Columns per panel. A panel keeps its square on the diagonal whole, which spares small matrices
/// any horizontal sum, and the rows below it once, which halves the memory of large ones.
const PANEL: usize = 32;

/// How far the factor that is kept apart from the elements may stray from 1.
const FACTOR_RANGE: f64 = 16.0;

/// The update `A ← scale·A + weight·u·uᴴ`.
#[derive(Clone, Copy, Debug)]
pub struct RankOne<'a, T: Scalar> {
    /// The factor on the old matrix.
    pub scale: T::Real,
    /// The factor on the outer product.
    pub weight: T::Real,
    /// The vector of the outer product.
    pub u: &'a Vector<T>,
}

/// A square matrix that is Hermitian to the last bit.
///
/// Within a panel a few neighbouring columns are interleaved, a cache line at a time, so that a
/// product reads memory as one stream.
#[derive(Clone, Debug)]
pub struct Hermitian<T: Scalar> {
    order: usize,
    /// The length of a column of the first panel, with its padding.
    height: usize,
    panels: Vector<T>,
    /// The matrix is this times the stored elements, so that fading it costs nothing.
    factor: T::Real,
}

/// The lower triangle, column by column, so that a saved state does not depend on the panels.
impl<T: Scalar> State for Hermitian<T> {
    fn transfer(&mut self, archive: &mut Archive) {
        for column in 0..self.order {
            for row in column..self.order {
                let at = self.position(row, column);
                self.panels[at].transfer(archive);
                if row != column && row / PANEL == column / PANEL {
                    let mirror = self.position(column, row);
                    self.panels[mirror] = self.panels[at].conj();
                }
            }
        }
        self.factor.transfer(archive);
    }
}

impl<T: Scalar> Hermitian<T> {
    /// How many columns are interleaved: as many as have room for their sums in registers.
    const GROUP: usize = if T::IS_COMPLEX { 2 } else { 4 };
    const LINE: usize = Vector::<T>::PADDING;

    /// The zero matrix.
    pub fn zeros(order: usize) -> Self {
        let height = order.next_multiple_of(Vector::<T>::PADDING);
        let len = (0..order).step_by(PANEL).map(|start| PANEL * (height - start)).sum();
        Self { order, height, panels: Vector::zeros(len), factor: one() }
    }

    /// Where element `(row, column)` lies. The row must not be above the column's panel.
    #[inline(always)]
    fn position(&self, row: usize, column: usize) -> usize {
        let start = column - column % PANEL;
        let earlier_panels = start * (2 * self.height + PANEL - start) / 2;
        let (row, column, within) = (row - start, column - start, column % Self::GROUP);
        earlier_panels
            + (column - within) * (self.height - start)
            + (row / Self::LINE * Self::GROUP + within) * Self::LINE
            + row % Self::LINE
    }

    /// `A ← value·I`.
    pub fn set_identity(&mut self, value: T::Real) {
        self.panels.clear();
        self.factor = one();
        for i in 0..self.order {
            let at = self.position(i, i);
            self.panels[at] = T::from_real(value);
        }
    }

    /// One element.
    #[inline(always)]
    pub fn get(&self, row: usize, column: usize) -> T {
        assert!(row.max(column) < self.order, "element outside the matrix");
        let stored = self.panels[self.position(row.max(column), row.min(column))];
        if row >= column { stored } else { stored.conj() }.scale(self.factor)
    }

    /// Multiplies the factor into the elements.
    #[inline(always)]
    fn absorb_factor<S: Simd>(&mut self, simd: S) {
        scale(simd, &mut self.panels, core::mem::replace(&mut self.factor, one()));
    }

    /// Replaces column `k`, and row `k` with its conjugate. `column[k]` must be real.
    #[inline(always)]
    pub fn set_column<S: Simd>(&mut self, simd: S, k: usize, column: &Vector<T>) {
        assert!(k < self.order && column.len() == self.order, "column does not fit the matrix");
        if self.factor != one() {
            self.absorb_factor(simd);
        }
        for (start, values) in (0..=k).step_by(PANEL).zip(column.padded().chunks(PANEL)) {
            let (mut at, stride) = (self.position(k, start), Self::GROUP * (self.height - start));
            let panels = self.panels.padded_mut();
            for values in values.chunks_exact(Self::GROUP) {
                let group = &mut panels[at..][..(Self::GROUP - 1) * Self::LINE + 1];
                for j in 0..Self::GROUP {
                    group[j * Self::LINE] = values[j].conj();
                }
                at += stride;
            }
        }
        let (start, per_line) = (k - k % PANEL, Lanes::<T, S>::PER_LINE);
        let at = self.position(start, k) / Lanes::<T, S>::COUNT;
        let lines = column.registers::<S>()[start / Lanes::<T, S>::COUNT..].chunks_exact(per_line);
        let slots = self.panels.registers_mut::<S>()[at..].chunks_mut(Self::GROUP * per_line);
        for (slot, line) in zip(slots, lines) {
            slot[..per_line].copy_from_slice(line);
        }
    }

    /// Reads column `k`.
    #[inline(always)]
    pub fn get_column<S: Simd>(&self, simd: S, k: usize, column: &mut Vector<T>) {
        assert!(k < self.order && column.len() == self.order, "column does not fit the matrix");
        let (start, panels) = (k - k % PANEL, self.panels.padded());
        let (above, rest) = column.padded_mut().split_at_mut(start);
        for (first, values) in (0..).step_by(PANEL).zip(above.chunks_exact_mut(PANEL)) {
            let (mut at, stride) = (self.position(k, first), Self::GROUP * (self.height - first));
            for values in values.chunks_exact_mut(Self::GROUP) {
                let group = &panels[at..][..(Self::GROUP - 1) * Self::LINE + 1];
                for j in 0..Self::GROUP {
                    values[j] = group[j * Self::LINE].conj();
                }
                at += stride;
            }
        }
        let lines = panels[self.position(start, k)..].chunks(Self::GROUP * Self::LINE);
        for (values, line) in zip(rest.chunks_exact_mut(Self::LINE), lines) {
            values.copy_from_slice(&line[..Self::LINE]);
        }
        if self.factor != one() {
            scale(simd, column, self.factor);
        }
    }

    /// `q ← A·p`.
    #[inline(always)]
    pub fn multiply<S: Simd>(&mut self, simd: S, q: &mut Vector<T>, p: &Vector<T>) {
        simd.vectorize(Product::<T, false> { matrix: self, weight: zero(), u: p, q, p });
    }

    /// Applies `update` and then sets `q ← A·p`, in one pass over the matrix.
    #[inline(always)]
    pub fn update_and_multiply<S: Simd>(
        &mut self,
        simd: S,
        update: RankOne<T>,
        q: &mut Vector<T>,
        p: &Vector<T>,
    ) {
        self.factor *= update.scale;
        if !(1.0 / FACTOR_RANGE..FACTOR_RANGE).contains(&self.factor.wide()) {
            self.absorb_factor(simd);
        }
        let weight = update.weight * self.factor.recip();
        simd.vectorize(Product::<T, true> { matrix: self, weight, u: update.u, q, p });
    }
}

/// A task of its own, so that all callers share one copy of the code.
struct Product<'a, T: Scalar, const UPDATE: bool> {
    matrix: &'a mut Hermitian<T>,
    weight: T::Real,
    u: &'a Vector<T>,
    q: &'a mut Vector<T>,
    p: &'a Vector<T>,
}

impl<T: Scalar, const UPDATE: bool> WithSimd for Product<'_, T, UPDATE> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { matrix, weight, u, q: product, p } = self;
        let (order, per_line) = (matrix.order, Lanes::<T, S>::PER_LINE);
        assert!(product.len() == order, "vector does not fit the matrix");
        let pass = Pass::<T, S, UPDATE> { v: Lanes::new(simd), weight };
        let (p, u) = (partner::<T, S>(p, product), partner::<T, S>(u, product));
        let q = product.registers_mut::<S>();

        // Going backwards, a panel's square is the first to touch its rows of q.
        let mut panels = matrix.panels.registers_mut::<S>();
        for start in (0..order.div_ceil(PANEL)).rev().map(|panel| panel * PANEL) {
            let first = start / Lanes::<T, S>::COUNT;
            let (p, u, q) = (&p[first..], &u[first..], &mut q[first..]);
            let panel;
            (panels, panel) = panels.split_at_mut(panels.len() - PANEL * q.len());

            let columns = PANEL.min(order - start).next_multiple_of(Hermitian::<T>::GROUP);
            let lines = columns.div_ceil(Hermitian::<T>::LINE);
            // A tile's sums must fit in the registers.
            let room = if T::IS_COMPLEX && UPDATE { 2 } else { 4 } / per_line;
            let mut line = 0;
            while line < lines {
                line += match (lines - line).min(room) {
                    4.. => pass.square::<4>(panel, columns, line, q, p, u),
                    2.. => pass.square::<2>(panel, columns, line, q, p, u),
                    _ => pass.square::<1>(panel, columns, line, q, p, u),
                };
            }
            if start + PANEL < order {
                pass.below(panel, q, p, u);
            }
        }
        if matrix.factor != one() {
            scale(simd, product, matrix.factor);
        }
    }
}

/// One trip over the matrix. Its methods take one panel, and the vectors from that panel's first
/// row on.
struct Pass<T: Scalar, S: Simd, const UPDATE: bool> {
    v: Lanes<T, S>,
    weight: T::Real,
}

/// The most registers in a cache line, and the most columns in a group.
const MOST: usize = 4;

impl<T: Scalar, S: Simd, const UPDATE: bool> Pass<T, S, UPDATE> {
    const GROUP: usize = Hermitian::<T>::GROUP;
    const PER_LINE: usize = Lanes::<T, S>::PER_LINE;
    /// The registers in one line of each column of a group.
    const TILE: usize = Self::GROUP * Self::PER_LINE;

    /// `a + weight·c·u`, rounded alike on both sides of the diagonal: `c·u` is not fused, and
    /// `weight` is not folded into either side.
    #[inline(always)]
    fn add_mirrored(
        &self,
        a: Register<T, S>,
        c: Factor<T, S>,
        u: Register<T, S>,
    ) -> Register<T, S> {
        let (v, mut outer) = (self.v, self.v.mul(u, c[0]));
        if T::IS_COMPLEX {
            outer = v.add(outer, v.mul(v.times_i(u), c[1]));
        }
        v.mul_add(outer, v.splat(self.weight), a)
    }

    /// Sets `LINES` lines of `q`, from `line` on, to their part of the square's product.
    /// Returns `LINES`.
    #[inline(always)]
    fn square<const LINES: usize>(
        &self,
        panel: &mut [Register<T, S>],
        columns: usize,
        line: usize,
        q: &mut [Register<T, S>],
        p: &[Register<T, S>],
        u: &[Register<T, S>],
    ) -> usize {
        let (v, stride) = (self.v, Self::GROUP * q.len());
        let rows = line * Self::PER_LINE..(line + LINES) * Self::PER_LINE;
        let (q, mut u_rows) = (&mut q[rows.clone()], [v.zero(); MOST]);
        zip(&mut u_rows, &u[rows]).for_each(|(held, &u)| *held = u);
        let (p, u): (&[T], &[T]) = (&cast_slice(p)[..columns], &cast_slice(u)[..columns]);
        let (mut sums, mut at) = ([[v.zero(); 2]; MOST], line * Self::TILE);
        for (p, u) in zip(p.chunks_exact(Self::GROUP), u.chunks_exact(Self::GROUP)) {
            let tiles = &mut panel[at..at + LINES * Self::TILE];
            for j in 0..Self::GROUP {
                let (p, c) = (v.factor(p[j]), v.factor(u[j].conj()));
                for k in 0..LINES * Self::PER_LINE {
                    let place =
                        k / Self::PER_LINE * Self::TILE + j * Self::PER_LINE + k % Self::PER_LINE;
                    if UPDATE {
                        tiles[place] = self.add_mirrored(tiles[place], c, u_rows[k]);
                    }
                    v.add_term(&mut sums[k], j, p, tiles[place]);
                }
            }
            at += stride;
        }
        for (q, &sum) in zip(q, &sums) {
            *q = v.total(sum);
        }
        LINES
    }

    /// Adds the product with the rows below the square, and with their mirror image beside it.
    #[inline(always)]
    fn below(
        &self,
        panel: &mut [Register<T, S>],
        q: &mut [Register<T, S>],
        p: &[Register<T, S>],
        u: &[Register<T, S>],
    ) {
        let (v, stride, square) = (self.v, Self::GROUP * q.len(), PANEL / Lanes::<T, S>::COUNT);
        let ((q_beside, q), (p_beside, p)) = (q.split_at_mut(square), p.split_at(square));
        let (u_beside, u) = u.split_at(square);
        let q_beside: &mut [T] = cast_slice_mut(q_beside);
        let (p_beside, u_beside): (&[T], &[T]) = (cast_slice(p_beside), cast_slice(u_beside));
        let (p, u) = (&p[..q.len()], &u[..q.len()]);

        for group in 0..PANEL / Self::GROUP {
            let column = group * Self::GROUP;
            let [mut factors, mut c, mut sums] = [[[v.zero(); 2]; MOST]; 3];
            for j in 0..Self::GROUP {
                factors[j] = v.factor(p_beside[column + j]);
                c[j] = v.factor(u_beside[column + j].conj().scale(self.weight));
            }
            let tiles =
                &mut panel[group * stride + Self::GROUP * square..][..Self::GROUP * q.len()];
            let lines = zip(p.chunks_exact(Self::PER_LINE), u.chunks_exact(Self::PER_LINE));
            let lines = zip(q.chunks_exact_mut(Self::PER_LINE), lines);
            for (tile, (q, (p, u))) in zip(tiles.chunks_exact_mut(Self::TILE), lines) {
                for k in 0..Self::PER_LINE {
                    let (mut sum, p, u) = (q[k], p[k], u[k]);
                    for j in 0..Self::GROUP {
                        let a = &mut tile[j * Self::PER_LINE + k];
                        if UPDATE {
                            *a = v.add_product(*a, c[j], u);
                        }
                        sum = v.add_product(sum, factors[j], *a);
                        v.add_dot(&mut sums[j], *a, p);
                    }
                    q[k] = sum;
                }
            }
            for j in 0..Self::GROUP {
                q_beside[column + j] += v.dot_total(sums[j]);
            }
        }
    }
}
