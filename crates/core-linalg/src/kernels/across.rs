//! Many small problems side by side, one in each lane. Complex parts lie in separate registers, so no
//! operation crosses lanes.

use core::ops::{Add, Sub};

use pulp::Simd;

use super::Pack;
use crate::lanes::Lanes;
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

    /// `self + a·b`.
    #[inline(always)]
    pub fn add_product(self, a: Self, b: Self) -> Self {
        let re = a.re.mul_add(b.re, self.re);
        if !T::IS_COMPLEX {
            return Self::real(re);
        }
        Self {
            re: a.im.negated_mul_add(b.im, re),
            im: a.im.mul_add(b.re, a.re.mul_add(b.im, self.im)),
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

/// Rows of [`Self::WIDTH`] lanes. A register holds all of a row, or one of its equal parts.
#[derive(Clone, Debug)]
pub struct LaneRows<T: Scalar>(Vector<T::Real>);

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
        let (v, parts) = (Lanes::new(simd), Self::parts(simd));
        let registers =
            &self.0.registers::<S>()[row * Self::PLANES * parts..][..Self::PLANES * parts];
        let re = Pack(v, registers[part % parts]);
        Across { re, im: if T::IS_COMPLEX { Pack(v, registers[parts + part % parts]) } else { re } }
    }

    /// Replaces one part of a row.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, row: usize, part: usize, value: Across<T, S>) {
        let parts = Lanes::<T::Real, S>::PER_LINE;
        let registers =
            &mut self.0.registers_mut::<S>()[row * Self::PLANES * parts..][..Self::PLANES * parts];
        registers[part % parts] = value.re.1;
        if T::IS_COMPLEX {
            registers[parts + part % parts] = value.im.1;
        }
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

    /// Moves every row to the next place, and drops the last.
    #[inline(always)]
    pub fn shift(&mut self) {
        let (row, len) = (Self::PLANES * Self::WIDTH, self.0.len());
        self.0.copy_within(..len - row, row);
    }
}
