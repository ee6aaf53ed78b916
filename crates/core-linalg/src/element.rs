//! The operations on a register of real numbers.

use core::any::TypeId;

use bytemuck::{Pod, Zeroable, cast};
use num_complex::Complex;
use pulp::{Scalar128b, Simd};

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
