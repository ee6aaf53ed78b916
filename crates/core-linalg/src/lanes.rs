//! One register's worth of scalars. Complex numbers stay interleaved, as they lie in memory,
//! so everything here is made of real operations and a swap of neighbouring lanes.

use core::any::TypeId;
use core::marker::PhantomData;

use bytemuck::{Pod, Zeroable, cast, cast_slice, cast_slice_mut, pod_read_unaligned};
use num_complex::Complex;
use num_traits::{one, zero};
use pulp::{Scalar128b, Simd};

use crate::{Scalar, Vector};

/// Gives pulp's `f32` and `f64` operations one set of names.
pub trait Element: Sized {
    type Register<S: Simd>: Pod;

    fn lanes_splat<S: Simd>(simd: S, value: Self) -> Self::Register<S>;
    fn lanes_alternate<S: Simd>(simd: S, even: Self, odd: Self) -> Self::Register<S>;
    fn lanes_swap<S: Simd>(simd: S, a: Self::Register<S>) -> Self::Register<S>;
    fn lanes_add<S: Simd>(simd: S, operands: [Self::Register<S>; 2]) -> Self::Register<S>;
    fn lanes_mul<S: Simd>(simd: S, operands: [Self::Register<S>; 2]) -> Self::Register<S>;
    fn lanes_sub<S: Simd>(simd: S, operands: [Self::Register<S>; 2]) -> Self::Register<S>;
    fn lanes_div<S: Simd>(simd: S, operands: [Self::Register<S>; 2]) -> Self::Register<S>;
    fn lanes_max<S: Simd>(simd: S, operands: [Self::Register<S>; 2]) -> Self::Register<S>;
    fn lanes_min<S: Simd>(simd: S, operands: [Self::Register<S>; 2]) -> Self::Register<S>;
    fn lanes_where_above<S: Simd>(simd: S, operands: [Self::Register<S>; 3]) -> Self::Register<S>;
    fn lanes_sqrt<S: Simd>(simd: S, a: Self::Register<S>) -> Self::Register<S>;
    fn lanes_mul_add<S: Simd>(simd: S, operands: [Self::Register<S>; 3]) -> Self::Register<S>;
    fn lanes_negated_mul_add<S: Simd>(
        simd: S,
        operands: [Self::Register<S>; 3],
    ) -> Self::Register<S>;
    fn lanes_complex_mul<S: Simd>(simd: S, operands: [Self::Register<S>; 2]) -> Self::Register<S>;
    fn lanes_conjugate_mul<S: Simd>(simd: S, operands: [Self::Register<S>; 2])
    -> Self::Register<S>;
    fn lanes_sum<S: Simd>(simd: S, a: Self::Register<S>) -> Self;
    fn lanes_sum_pairs<S: Simd>(simd: S, a: Self::Register<S>) -> Complex<Self>;
    fn lanes_largest<S: Simd>(simd: S, a: Self::Register<S>) -> Self;
}

macro_rules! element {
    ($real:ty, $register:ident, $splat:ident, $splat_pair:ident, $swap:ident,
     $add:ident, $mul:ident, $sub:ident, $div:ident, $sqrt:ident,
     $max:ident, $mul_add:ident, $sum:ident, $sum_pairs:ident, $largest:ident,
     $negated_mul_add:ident, $complex_mul:ident, $conjugate_mul:ident,
     $min:ident, $above:ident, $select:ident) => {
        impl Element for $real {
            type Register<S: Simd> = S::$register;

            #[inline(always)]
            fn lanes_splat<S: Simd>(simd: S, value: Self) -> S::$register {
                simd.$splat(value)
            }
            #[inline(always)]
            fn lanes_alternate<S: Simd>(simd: S, even: Self, odd: Self) -> S::$register {
                cast(simd.$splat_pair(Complex::new(even, odd)))
            }
            #[inline(always)]
            fn lanes_swap<S: Simd>(simd: S, a: S::$register) -> S::$register {
                cast(simd.$swap(cast(a)))
            }
            #[inline(always)]
            fn lanes_add<S: Simd>(simd: S, [a, b]: [S::$register; 2]) -> S::$register {
                simd.$add(a, b)
            }
            #[inline(always)]
            fn lanes_mul<S: Simd>(simd: S, [a, b]: [S::$register; 2]) -> S::$register {
                simd.$mul(a, b)
            }
            #[inline(always)]
            fn lanes_sub<S: Simd>(simd: S, [a, b]: [S::$register; 2]) -> S::$register {
                simd.$sub(a, b)
            }
            #[inline(always)]
            fn lanes_div<S: Simd>(simd: S, [a, b]: [S::$register; 2]) -> S::$register {
                simd.$div(a, b)
            }
            #[inline(always)]
            fn lanes_sqrt<S: Simd>(simd: S, a: S::$register) -> S::$register {
                simd.$sqrt(a)
            }
            #[inline(always)]
            fn lanes_max<S: Simd>(simd: S, [a, b]: [S::$register; 2]) -> S::$register {
                simd.$max(a, b)
            }
            #[inline(always)]
            fn lanes_min<S: Simd>(simd: S, [a, b]: [S::$register; 2]) -> S::$register {
                simd.$min(a, b)
            }
            #[inline(always)]
            fn lanes_where_above<S: Simd>(simd: S, [a, b, c]: [S::$register; 3]) -> S::$register {
                simd.$select(simd.$above(a, b), c, Zeroable::zeroed())
            }
            #[inline(always)]
            fn lanes_mul_add<S: Simd>(simd: S, [a, b, c]: [S::$register; 3]) -> S::$register {
                // pulp's portable register insists on a true fused operation, a slow library call.
                if TypeId::of::<S>() == TypeId::of::<Scalar128b>() {
                    simd.$add(simd.$mul(a, b), c)
                } else {
                    simd.$mul_add(a, b, c)
                }
            }
            #[inline(always)]
            fn lanes_negated_mul_add<S: Simd>(
                simd: S,
                [a, b, c]: [S::$register; 3],
            ) -> S::$register {
                if TypeId::of::<S>() == TypeId::of::<Scalar128b>() {
                    simd.$sub(c, simd.$mul(a, b))
                } else {
                    simd.$negated_mul_add(a, b, c)
                }
            }
            #[inline(always)]
            fn lanes_complex_mul<S: Simd>(simd: S, [a, b]: [S::$register; 2]) -> S::$register {
                cast(simd.$complex_mul(cast(a), cast(b)))
            }
            #[inline(always)]
            fn lanes_conjugate_mul<S: Simd>(simd: S, [a, b]: [S::$register; 2]) -> S::$register {
                cast(simd.$conjugate_mul(cast(a), cast(b)))
            }
            #[inline(always)]
            fn lanes_sum<S: Simd>(simd: S, a: S::$register) -> Self {
                simd.$sum(a)
            }
            #[inline(always)]
            fn lanes_sum_pairs<S: Simd>(simd: S, a: S::$register) -> Complex<Self> {
                simd.$sum_pairs(cast(a))
            }
            #[inline(always)]
            fn lanes_largest<S: Simd>(simd: S, a: S::$register) -> Self {
                simd.$largest(a)
            }
        }
    };
}

#[rustfmt::skip]
element!(f32, f32s, splat_f32s, splat_c32s, swap_re_im_c32s,
    add_f32s, mul_f32s, sub_f32s, div_f32s, sqrt_f32s,
    max_f32s, mul_add_e_f32s, reduce_sum_f32s, reduce_sum_c32s, reduce_max_f32s,
    negate_mul_add_e_f32s, mul_e_c32s, conj_mul_e_c32s,
    min_f32s, greater_than_f32s, select_f32s);
#[rustfmt::skip]
element!(f64, f64s, splat_f64s, splat_c64s, swap_re_im_c64s,
    add_f64s, mul_f64s, sub_f64s, div_f64s, sqrt_f64s,
    max_f64s, mul_add_e_f64s, reduce_sum_f64s, reduce_sum_c64s, reduce_max_f64s,
    negate_mul_add_e_f64s, mul_e_c64s, conj_mul_e_c64s,
    min_f64s, greater_than_f64s, select_f64s);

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
        let simd = self.0;
        let start = ONES_THEN_ZEROS.len() / 2 - count.min(Self::COUNT) * size_of::<T>();
        let mask = pod_read_unaligned(&ONES_THEN_ZEROS[start..][..size_of::<S::u32s>()]);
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
            Element::lanes_alternate(self.0, value.re(), value.im())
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
