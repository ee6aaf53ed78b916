//! One register's worth of scalars. Complex numbers stay interleaved, as they lie in memory,
//! so everything here is made of real operations and a swap of neighbouring lanes.

use core::marker::PhantomData;

use bytemuck::{Zeroable, cast, cast_slice, cast_slice_mut, pod_read_unaligned};
use num_complex::Complex;
use num_traits::{one, zero};
use pulp::Simd;

use crate::element::Element;
use crate::{Scalar, Vector};

pub type Register<T, S> = <<T as Scalar>::Real as Element>::Register<S>;

/// A scalar broadcast over a register, part by part.
pub type Factor<T, S> = [Register<T, S>; 2];

/// A running sum in two registers. Complex data keeps its two kinds of product apart until the
/// end; real data alternates between them, which hides the latency of the additions.
pub type Partial<T, S> = [Register<T, S>; 2];

/// Every mask for the start of a register is a window of this.
const ONES_THEN_ZEROS: [u8; 128] = {
    let (mut bytes, mut i) = ([0; 128], 0);
    while i < 64 {
        bytes[i] = u8::MAX;
        i += 1;
    }
    bytes
};

/// The operations on registers of `T`.
#[derive(Clone, Copy)]
pub struct Lanes<T, S>(S, PhantomData<T>);

impl<T: Scalar, S: Simd> Lanes<T, S> {
    /// The number of scalars in a register.
    pub const COUNT: usize = size_of::<Register<T, S>>() / size_of::<T>();
    /// The number of registers in a cache line.
    pub const PER_LINE: usize = Vector::<T>::PADDING / Self::COUNT;

    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self(simd, PhantomData)
    }

    #[inline(always)]
    pub fn zero(self) -> Register<T, S> {
        Zeroable::zeroed()
    }

    #[inline(always)]
    pub fn splat(self, value: T::Real) -> Register<T, S> {
        Element::lanes_splat(self.0, value)
    }

    #[inline(always)]
    pub fn factor(self, value: T) -> Factor<T, S> {
        [self.splat(value.re()), self.splat(value.im())]
    }

    /// Reads a register from any position.
    #[inline(always)]
    pub fn load(self, values: &[T], at: usize) -> Register<T, S> {
        pod_read_unaligned(cast_slice(&values[at..at + Self::COUNT]))
    }

    /// `y − a·b` for single numbers, fused where the processor can.
    #[inline(always)]
    pub fn less_product(self, y: T, a: T, b: T) -> T {
        let re = self.less_real_product(y.re(), a.re(), b.re());
        if !T::IS_COMPLEX {
            return T::from_real(re);
        }
        let im = self.less_real_product(y.im(), a.re(), b.im());
        T::from_parts(
            self.less_real_product(re, -a.im(), b.im()),
            self.less_real_product(im, a.im(), b.re()),
        )
    }

    /// The compiler keeps only the one lane. Without `std`, a plain `mul_add` would be a library call.
    #[inline(always)]
    fn less_real_product(self, y: T::Real, a: T::Real, b: T::Real) -> T::Real {
        cast_slice(&[self.mul_add(self.splat(-a), self.splat(b), self.splat(y))])[0]
    }

    /// Writes a register at any position.
    #[inline(always)]
    pub fn store(self, values: &mut [T], at: usize, a: Register<T, S>) {
        cast_slice_mut::<T, u8>(&mut values[at..at + Self::COUNT])
            .copy_from_slice(bytemuck::bytes_of(&a));
    }

    /// The first `count` scalars of `a`, and the rest of `b`.
    #[inline(always)]
    pub fn splice(self, count: usize, a: Register<T, S>, b: Register<T, S>) -> Register<T, S> {
        let start = ONES_THEN_ZEROS.len() / 2 - count.min(Self::COUNT) * size_of::<T>();
        self.blend(pod_read_unaligned(&ONES_THEN_ZEROS[start..][..size_of::<S::u32s>()]), a, b)
    }

    /// The bits of `a` where `mask` has ones, and else those of `b`.
    #[inline(always)]
    fn blend(self, mask: S::u32s, a: Register<T, S>, b: Register<T, S>) -> Register<T, S> {
        let simd = self.0;
        let rest = simd.and_u32s(simd.not_u32s(mask), cast(b));
        cast(simd.or_u32s(simd.and_u32s(mask, cast(a)), rest))
    }

    /// Zeroes all but the first `count` scalars.
    #[inline(always)]
    pub fn first(self, count: usize, a: Register<T, S>) -> Register<T, S> {
        self.splice(count, a, self.zero())
    }

    /// `value` in every place.
    #[inline(always)]
    pub fn repeat(self, value: T) -> Register<T, S> {
        if T::IS_COMPLEX {
            // Made into a pair first, the parts would go through memory and stall the load.
            let ones = pod_read_unaligned(&ONES_THEN_ZEROS[..size_of::<T::Real>()]);
            let even = cast(T::Real::lanes_alternate(self.0, ones, T::zero().re()));
            self.blend(even, self.splat(value.re()), self.splat(value.im()))
        } else {
            self.splat(value.re())
        }
    }

    #[inline(always)]
    pub fn add(self, a: Register<T, S>, b: Register<T, S>) -> Register<T, S> {
        T::Real::lanes_add(self.0, [a, b])
    }

    /// The product lane by lane, which is the complex product only if one side is a [`Self::splat`].
    #[inline(always)]
    pub fn mul(self, a: Register<T, S>, b: Register<T, S>) -> Register<T, S> {
        T::Real::lanes_mul(self.0, [a, b])
    }

    /// `a·b + c`, lane by lane.
    #[inline(always)]
    pub fn mul_add(
        self,
        a: Register<T, S>,
        b: Register<T, S>,
        c: Register<T, S>,
    ) -> Register<T, S> {
        T::Real::lanes_mul_add(self.0, [a, b, c])
    }

    /// `c − a·b`, lane by lane.
    #[inline(always)]
    pub fn negated_mul_add(
        self,
        a: Register<T, S>,
        b: Register<T, S>,
        c: Register<T, S>,
    ) -> Register<T, S> {
        T::Real::lanes_negated_mul_add(self.0, [a, b, c])
    }

    #[inline(always)]
    pub fn min(self, a: Register<T, S>, b: Register<T, S>) -> Register<T, S> {
        T::Real::lanes_min(self.0, [a, b])
    }

    /// 1 where `a > b`, and 0 elsewhere.
    #[inline(always)]
    pub fn above(self, a: Register<T, S>, b: Register<T, S>) -> Register<T, S> {
        T::Real::lanes_where_above(self.0, [a, b, self.splat(one())])
    }

    #[inline(always)]
    pub fn simd(self) -> S {
        self.0
    }

    /// `max(peak, |a|)`, lane by lane.
    #[inline(always)]
    pub fn raise_peak(self, peak: Register<T, S>, a: Register<T, S>) -> Register<T, S> {
        self.max(peak, self.abs(a))
    }

    #[inline(always)]
    pub fn sub(self, a: Register<T, S>, b: Register<T, S>) -> Register<T, S> {
        T::Real::lanes_sub(self.0, [a, b])
    }

    #[inline(always)]
    pub fn div(self, a: Register<T, S>, b: Register<T, S>) -> Register<T, S> {
        T::Real::lanes_div(self.0, [a, b])
    }

    #[inline(always)]
    pub fn max(self, a: Register<T, S>, b: Register<T, S>) -> Register<T, S> {
        T::Real::lanes_max(self.0, [a, b])
    }

    #[inline(always)]
    pub fn sqrt(self, a: Register<T, S>) -> Register<T, S> {
        T::Real::lanes_sqrt(self.0, a)
    }

    #[inline(always)]
    pub fn abs(self, a: Register<T, S>) -> Register<T, S> {
        // pulp's own `abs` is not always inlined, and then loses the instruction set.
        let (simd, sign) = (self.0, cast(self.splat(-zero::<T::Real>())));
        cast(simd.and_u32s(simd.not_u32s(sign), cast(a)))
    }

    #[inline(always)]
    pub fn sum(self, a: Register<T, S>) -> T::Real {
        Element::lanes_sum(self.0, a)
    }

    #[inline(always)]
    pub fn largest(self, a: Register<T, S>) -> T::Real {
        Element::lanes_largest(self.0, a)
    }

    /// `i·a`, exactly. For complex data only.
    #[inline(always)]
    pub fn times_i(self, a: Register<T, S>) -> Register<T, S> {
        self.mul(T::Real::lanes_swap(self.0, a), self.minus_plus())
    }

    #[inline(always)]
    fn minus_plus(self) -> Register<T, S> {
        Element::lanes_alternate(self.0, -one::<T::Real>(), one())
    }

    /// `c·x`.
    #[inline(always)]
    pub fn product(self, [re, im]: Factor<T, S>, x: Register<T, S>) -> Register<T, S> {
        self.add_imaginary_product(self.mul(x, re), im, x)
    }

    /// `y + c·x`.
    #[inline(always)]
    pub fn add_product(
        self,
        y: Register<T, S>,
        [re, im]: Factor<T, S>,
        x: Register<T, S>,
    ) -> Register<T, S> {
        self.add_imaginary_product(self.mul_add(x, re, y), im, x)
    }

    /// The same with a shorter wait for `c`, but more work for each `x`.
    #[inline(always)]
    pub fn add_late_product(
        self,
        y: Register<T, S>,
        [re, im]: Factor<T, S>,
        x: Register<T, S>,
    ) -> Register<T, S> {
        let y = self.mul_add(x, re, y);
        if T::IS_COMPLEX { self.mul_add(self.times_i(x), im, y) } else { y }
    }

    #[inline(always)]
    fn add_imaginary_product(
        self,
        y: Register<T, S>,
        im: Register<T, S>,
        x: Register<T, S>,
    ) -> Register<T, S> {
        if !T::IS_COMPLEX {
            return y;
        }
        self.mul_add(T::Real::lanes_swap(self.0, x), self.mul(im, self.minus_plus()), y)
    }

    /// `conj(a)·x − conj(b)·z`.
    #[inline(always)]
    pub fn conjugate_difference(
        self,
        (a, x): (T, Register<T, S>),
        (b, z): (T, Register<T, S>),
    ) -> Register<T, S> {
        let ([a_re, a_im], [b_re, b_im]) = (self.factor(a), self.factor(b));
        let sum = self.negated_mul_add(z, b_re, self.mul(x, a_re));
        if !T::IS_COMPLEX {
            return sum;
        }
        self.mul_add(self.times_i(z), b_im, self.negated_mul_add(self.times_i(x), a_im, sum))
    }

    /// Adds `c·x`, the `nth` term, to a sum that [`Self::total`] finishes.
    #[inline(always)]
    pub fn add_term(self, sum: &mut Partial<T, S>, nth: usize, c: Factor<T, S>, x: Register<T, S>) {
        if T::IS_COMPLEX {
            *sum = [self.mul_add(x, c[0], sum[0]), self.mul_add(x, c[1], sum[1])];
        } else {
            sum[nth % 2] = self.mul_add(x, c[0], sum[nth % 2]);
        }
    }

    /// The sum of two running sums.
    #[inline(always)]
    pub fn merge(self, a: Partial<T, S>, b: Partial<T, S>) -> Partial<T, S> {
        [self.add(a[0], b[0]), self.add(a[1], b[1])]
    }

    /// `Σ c·x` over the terms added.
    #[inline(always)]
    pub fn total(self, [a, b]: Partial<T, S>) -> Register<T, S> {
        if T::IS_COMPLEX {
            self.mul_add(T::Real::lanes_swap(self.0, b), self.minus_plus(), a)
        } else {
            self.add(a, b)
        }
    }

    /// `Σ conj(c)·x` over the terms added.
    #[inline(always)]
    pub fn conjugate_total(self, [a, b]: Partial<T, S>) -> Register<T, S> {
        if !T::IS_COMPLEX {
            return self.add(a, b);
        }
        let plus_minus = Element::lanes_alternate(self.0, one(), -one::<T::Real>());
        self.mul_add(T::Real::lanes_swap(self.0, b), plus_minus, a)
    }

    /// Adds `aᴴb` to a sum that [`Self::dot_total`] finishes. Real data uses one register.
    #[inline(always)]
    pub fn add_dot(self, sum: &mut Partial<T, S>, a: Register<T, S>, b: Register<T, S>) {
        sum[0] = self.mul_add(a, b, sum[0]);
        if T::IS_COMPLEX {
            sum[1] = self.mul_add(a, T::Real::lanes_swap(self.0, b), sum[1]);
        }
    }

    #[inline(always)]
    pub fn dot_total(self, [straight, crossed]: Partial<T, S>) -> T {
        let Complex { re: even, im: odd } = T::Real::lanes_sum_pairs(self.0, crossed);
        T::from_parts(self.sum(straight), even - odd)
    }

    /// Finishes the same sum as `Σ a·b`, with no conjugate.
    #[inline(always)]
    pub fn product_total(self, [straight, crossed]: Partial<T, S>) -> T {
        if !T::IS_COMPLEX {
            return T::from_real(self.sum(straight));
        }
        let turned = self.dot_total([crossed, straight]);
        T::from_parts(turned.im(), turned.re())
    }
}
