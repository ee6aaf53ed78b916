//! Many small problems side by side, one in each lane. Complex parts lie in separate registers, so no
//! operation crosses lanes.

use core::ops::{Add, Range, Sub};

use pulp::Simd;

use super::Pack;
use crate::lanes::{Lanes, Register};
use crate::{Scalar, Vector};

/// A register's worth of lanes of one quantity.
#[derive(Clone, Copy)]
pub struct Across<T: Scalar, S: Simd> {
    /// The real parts.
    pub re: Pack<T::Real, S>,
    /// Never read if `T` is real.
    im: Pack<T::Real, S>,
}

impl<T: Scalar, S: Simd> Across<T, S> {
    /// With no imaginary parts.
    #[inline(always)]
    pub fn real(re: Pack<T::Real, S>) -> Self {
        Self { re, im: Pack(re.0, re.0.zero()) }
    }

    /// `self·other`.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        if !T::IS_COMPLEX {
            return Self::real(self.re * other.re);
        }
        Self {
            re: self.im.negated_mul_add(other.im, self.re * other.re),
            im: self.im.mul_add(other.re, self.re * other.im),
        }
    }

    /// `self + conj(a)·b`.
    #[inline(always)]
    pub fn add_conjugate_product(self, a: Self, b: Self) -> Self {
        let re = a.re.mul_add(b.re, self.re);
        if !T::IS_COMPLEX {
            return Self::real(re);
        }
        Self {
            re: a.im.mul_add(b.im, re),
            im: a.im.negated_mul_add(b.re, a.re.mul_add(b.im, self.im)),
        }
    }

    /// The products with real numbers.
    #[inline(always)]
    pub fn scale(self, factor: Pack<T::Real, S>) -> Self {
        Self { re: self.re * factor, im: self.im * factor }
    }

    /// The squared moduli.
    #[inline(always)]
    pub fn abs2(self) -> Pack<T::Real, S> {
        if T::IS_COMPLEX { self.im.mul_add(self.im, self.re * self.re) } else { self.re * self.re }
    }
}

impl<T: Scalar, S: Simd> Add for Across<T, S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl<T: Scalar, S: Simd> Sub for Across<T, S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }
}

/// One part of a row of [`LaneRows`].
pub struct Slot<'a, T: Scalar, S: Simd> {
    simd: S,
    row: &'a mut [Register<T::Real, S>],
    part: usize,
}

impl<T: Scalar, S: Simd> Slot<'_, T, S> {
    /// Its value.
    #[inline(always)]
    pub fn get(&self) -> Across<T, S> {
        read(self.simd, self.row, self.part)
    }

    /// Replaces it.
    #[inline(always)]
    pub fn set(&mut self, value: Across<T, S>) {
        let parts = LaneRows::<T>::parts(self.simd);
        self.row[self.part % parts] = value.re.1;
        if T::IS_COMPLEX {
            self.row[parts + self.part % parts] = value.im.1;
        }
    }
}

#[inline(always)]
fn read<T: Scalar, S: Simd>(simd: S, row: &[Register<T::Real, S>], part: usize) -> Across<T, S> {
    let (v, parts) = (Lanes::new(simd), LaneRows::<T>::parts(simd));
    Across { re: Pack(v, row[part % parts]), im: Pack(v, row[row.len() - parts + part % parts]) }
}

/// Rows of [`Self::WIDTH`] lanes. A register holds all of a row, or one of its equal parts.
#[derive(Clone, Debug)]
pub struct LaneRows<T: Scalar>(Vector<T::Real>);

crate::state!([T: Scalar] LaneRows<T> { 0 });

impl<T: Scalar> LaneRows<T> {
    /// The lanes in a row: a cache line of real numbers.
    pub const WIDTH: usize = Vector::<T::Real>::PADDING;
    const PLANES: usize = size_of::<T>() / size_of::<T::Real>();

    /// All zero.
    pub fn zeros(rows: usize) -> Self {
        Self(Vector::zeros(rows * Self::PLANES * Self::WIDTH))
    }

    /// The number of parts in a row.
    #[inline(always)]
    pub fn parts<S: Simd>(_: S) -> usize {
        Lanes::<T::Real, S>::PER_LINE
    }

    /// Sets every lane to zero.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// One part of a row.
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, row: usize, part: usize) -> Across<T, S> {
        let size = Self::PLANES * Self::parts(simd);
        read(simd, &self.0.registers::<S>()[row * size..][..size], part)
    }

    /// Replaces one part of a row.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, row: usize, part: usize, value: Across<T, S>) {
        self.slots(value.re.0.simd(), row..row + 1, part).for_each(
            #[inline(always)]
            |mut slot| slot.set(value),
        );
    }

    /// One part of each of some rows, with one check of the bounds for all.
    #[inline(always)]
    pub fn iter<S: Simd>(
        &self,
        simd: S,
        rows: Range<usize>,
        part: usize,
    ) -> impl Iterator<Item = Across<T, S>> {
        let size = Self::PLANES * Self::parts(simd);
        let rows = self.0.registers::<S>()[rows.start * size..rows.end * size].chunks_exact(size);
        rows.map(
            #[inline(always)]
            move |row| read(simd, row, part),
        )
    }

    /// The same, to be changed.
    #[inline(always)]
    pub fn slots<S: Simd>(
        &mut self,
        simd: S,
        rows: Range<usize>,
        part: usize,
    ) -> impl Iterator<Item = Slot<'_, T, S>> {
        let size = Self::PLANES * Self::parts(simd);
        let rows =
            self.0.registers_mut::<S>()[rows.start * size..rows.end * size].chunks_exact_mut(size);
        rows.map(
            #[inline(always)]
            move |row| Slot { simd, row, part },
        )
    }

    /// One lane of a row.
    #[inline(always)]
    pub fn lane(&self, row: usize, lane: usize) -> T {
        let parts = &self.0.padded()[row * Self::PLANES * Self::WIDTH + lane..];
        T::from_parts(parts[0], parts[(Self::PLANES - 1) * Self::WIDTH])
    }

    /// Replaces one lane of a row.
    #[inline(always)]
    pub fn set_lane(&mut self, row: usize, lane: usize, value: T) {
        let parts = &mut self.0.padded_mut()[row * Self::PLANES * Self::WIDTH + lane..];
        parts[(Self::PLANES - 1) * Self::WIDTH] = value.im();
        parts[0] = value.re();
    }

    /// Puts `values` in one lane of the first rows.
    #[inline(always)]
    pub fn write_lane(&mut self, lane: usize, values: &[T]) {
        for (row, value) in
            self.0.padded_mut().chunks_exact_mut(Self::PLANES * Self::WIDTH).zip(values)
        {
            row[(Self::PLANES - 1) * Self::WIDTH + lane % Self::WIDTH] = value.im();
            row[lane % Self::WIDTH] = value.re();
        }
    }

    /// Fills `values` from one lane of the first rows.
    #[inline(always)]
    pub fn read_lane(&self, lane: usize, values: &mut [T]) {
        for (row, value) in self.0.padded().chunks_exact(Self::PLANES * Self::WIDTH).zip(values) {
            let lane = lane % Self::WIDTH;
            *value = T::from_parts(row[lane], row[(Self::PLANES - 1) * Self::WIDTH + lane]);
        }
    }

    /// Moves every row to the next place, and drops the last.
    #[inline(always)]
    pub fn shift(&mut self) {
        let (row, len) = (Self::PLANES * Self::WIDTH, self.0.len());
        self.0.copy_within(..len - row, row);
    }
}
