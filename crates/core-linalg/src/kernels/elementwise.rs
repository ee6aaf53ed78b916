//! Element-by-element formulas on real vectors, written as equations and run a register at a time.

use core::ops::{Add, Div, Mul, Sub};

use num_traits::one;
use pulp::Simd;

use super::vectors::partner;
use crate::lanes::{Lanes, Register};
use crate::{Real, Vector};

/// One register of real numbers. Arithmetic takes another, or a plain number, on the right.
#[derive(Clone, Copy)]
pub struct Pack<R: Real, S: Simd>(pub(super) Lanes<R, S>, pub(super) Register<R, S>);

/// What can stand on the right of a [`Pack`].
pub trait Operand<R: Real, S: Simd>: Copy {
    /// As a pack like `other`.
    fn beside(self, other: Pack<R, S>) -> Pack<R, S>;
}

impl<R: Real, S: Simd> Operand<R, S> for Pack<R, S> {
    #[inline(always)]
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<R: Real, S: Simd> Operand<R, S> for R {
    #[inline(always)]
    fn beside(self, Pack(v, _): Pack<R, S>) -> Pack<R, S> {
        Pack(v, v.splat(self))
    }
}

macro_rules! operators {
    ($($trait:ident $name:ident),+) => {$(
        impl<R: Real, S: Simd, O: Operand<R, S>> $trait<O> for Pack<R, S> {
            type Output = Self;

            #[inline(always)]
            fn $name(self, other: O) -> Self {
                Pack(self.0, self.0.$name(self.1, other.beside(self).1))
            }
        }
    )+};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl<R: Real, S: Simd> Pack<R, S> {
    /// `value` in every lane.
    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        Pack(Lanes::new(simd), Lanes::<R, S>::new(simd).splat(R::of(value)))
    }

    /// `b − self·a`.
    #[inline(always)]
    pub fn negated_mul_add(self, a: Self, b: Self) -> Self {
        Pack(self.0, self.0.negated_mul_add(self.1, a.1, b.1))
    }

    /// The product of two spectra, whose neighbouring lanes are the parts of a bin.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Pack(self.0, R::lanes_complex_mul(self.0.simd(), [self.1, other.1]))
    }

    /// The same with `self` conjugated.
    #[inline(always)]
    pub fn conjugate_times(self, other: Self) -> Self {
        Pack(self.0, R::lanes_conjugate_mul(self.0.simd(), [self.1, other.1]))
    }

    /// The squared modulus of each bin of a spectrum, in both of its lanes.
    #[inline(always)]
    pub fn powers(self) -> Self {
        let squares = self * self;
        squares + Pack(self.0, R::lanes_swap(self.0.simd(), squares.1))
    }

    /// The smaller of each pair.
    #[inline(always)]
    pub fn min(self, other: impl Operand<R, S>) -> Self {
        Pack(self.0, self.0.min(self.1, other.beside(self).1))
    }

    /// 1 where `self` is above `other`, and 0 elsewhere.
    #[inline(always)]
    pub fn above(self, other: impl Operand<R, S>) -> Self {
        Pack(self.0, self.0.above(self.1, other.beside(self).1))
    }

    /// As [`Real::recip_or_zero`].
    #[inline(always)]
    pub fn recip_or_zero(self) -> Self {
        self.above(R::min_positive_value()) / self.max(R::min_positive_value())
    }

    /// `self·a + b`, fused where the processor can.
    #[inline(always)]
    pub fn mul_add(self, a: impl Operand<R, S>, b: impl Operand<R, S>) -> Self {
        Pack(self.0, self.0.mul_add(self.1, a.beside(self).1, b.beside(self).1))
    }

    /// The larger of each pair.
    #[inline(always)]
    pub fn max(self, other: impl Operand<R, S>) -> Self {
        Pack(self.0, self.0.max(self.1, other.beside(self).1))
    }

    /// The sizes.
    #[inline(always)]
    pub fn abs(self) -> Self {
        Pack(self.0, self.0.abs(self.1))
    }

    /// The square roots.
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Pack(self.0, self.0.sqrt(self.1))
    }

    /// −1, 0 or 1. Subnormal numbers give something between.
    #[inline(always)]
    pub fn sign(self) -> Self {
        (self * R::max_value()).max(-one::<R>()).min(one::<R>())
    }
}

/// Sums terms of the elements of `vectors`, which `add` puts on the running sums. The terms must be 0
/// where all the elements are.
/// Mark the closure `#[inline(always)]`.
#[inline(always)]
pub fn sum_each<R: Real, S: Simd, const N: usize, const K: usize>(
    simd: S,
    vectors: [&Vector<R>; N],
    add: impl Fn([Pack<R, S>; K], [Pack<R, S>; N]) -> [Pack<R, S>; K],
) -> [R; K] {
    let (v, per_line) = (Lanes::<R, S>::new(simd), Lanes::<R, S>::PER_LINE);
    let mut registers = [vectors[0].registers::<S>(); N];
    for n in 0..N {
        registers[n] = partner::<R, S>(vectors[n], vectors[0]);
    }
    // Each register of a line has sums of its own, which hides the latency of the additions.
    let mut sums = [[Pack(v, v.zero()); K]; 4];
    for line in 0..registers[0].len() / per_line {
        for place in 0..per_line {
            let mut values = [Pack(v, v.zero()); N];
            for n in 0..N {
                values[n].1 = registers[n][line * per_line + place];
            }
            sums[place] = add(sums[place], values);
        }
    }
    let mut totals = [R::zero(); K];
    for k in 0..K {
        for place in 1..per_line {
            sums[0][k] = sums[0][k] + sums[place][k];
        }
        totals[k] = v.sum(sums[0][k].1);
    }
    totals
}

/// Replaces the elements of `vectors` with `formula` of them and of those of `inputs`.
/// Mark the closure `#[inline(always)]`.
#[inline(always)]
pub fn update_each<R: Real, S: Simd, const N: usize, const K: usize>(
    simd: S,
    vectors: [&mut Vector<R>; N],
    inputs: [&Vector<R>; K],
    formula: impl Fn([Pack<R, S>; N], [Pack<R, S>; K]) -> [Pack<R, S>; N],
) {
    let (v, lanes, len) = (Lanes::<R, S>::new(simd), Lanes::<R, S>::COUNT, vectors[0].len());
    let (count, mut sources): (_, [&[Register<R, S>]; K]) = (len.div_ceil(lanes), [&[]; K]);
    for k in 0..K {
        sources[k] = &partner::<R, S>(inputs[k], vectors[0])[..count];
    }
    let mut registers: [&mut [Register<R, S>]; N] = [(); N].map(|()| Default::default());
    for (registers, vector) in registers.iter_mut().zip(vectors) {
        assert!(vector.len() == len, "vectors differ in length");
        *registers = &mut vector.registers_mut::<S>()[..count];
    }
    for i in 0..count {
        let mut given = [Pack(v, v.zero()); K];
        for k in 0..K {
            given[k].1 = sources[k][i];
        }
        let mut values = [Pack(v, v.zero()); N];
        for n in 0..N {
            values[n].1 = registers[n][i];
        }
        let values = formula(values, given);
        for n in 0..N {
            registers[n][i] = values[n].1;
        }
    }
    if len % lanes > 0 {
        for registers in registers {
            registers[len / lanes] = v.first(len % lanes, registers[len / lanes]);
        }
    }
}
