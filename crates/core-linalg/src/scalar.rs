//! The four sample types.

#[cfg(feature = "fft")]
use alloc::sync::Arc;
use core::fmt::{Debug, Display};
use core::iter::Sum;
use core::ops::Neg;

use bytemuck::Pod;
use num_complex::Complex;
use num_traits::{Float, NumAssign};

use crate::State;
use crate::element::Element;
#[cfg(feature = "fft")]
use crate::fft;

/// `f32`, `f64`, `Complex32` or `Complex64`.
pub trait Scalar:
    Pod + NumAssign + Neg<Output = Self> + Sum + Debug + Display + Default + Send + Sync + State
{
    /// The type of the real and imaginary parts.
    type Real: Real;
    /// The same kind of number in double precision.
    type Wide: Scalar<Real = f64>;

    /// Whether there is an imaginary part.
    const IS_COMPLEX: bool;
    /// The short name used in tables: `f32`, `f64`, `c32` or `c64`.
    const NAME: &'static str;

    /// Builds `re + i·im`. A real type drops `im`.
    fn from_parts(re: Self::Real, im: Self::Real) -> Self;
    /// The real part.
    fn re(self) -> Self::Real;
    /// The imaginary part.
    fn im(self) -> Self::Real;

    /// Builds a number with no imaginary part.
    #[inline(always)]
    fn from_real(re: Self::Real) -> Self {
        Self::from_parts(re, num_traits::zero())
    }

    /// The complex conjugate.
    #[inline(always)]
    fn conj(self) -> Self {
        Self::from_parts(self.re(), -self.im())
    }

    /// The product with a real number.
    #[inline(always)]
    fn scale(self, factor: Self::Real) -> Self {
        Self::from_parts(self.re() * factor, self.im() * factor)
    }

    /// The squared modulus.
    #[inline(always)]
    fn abs2(self) -> Self::Real {
        (self * self.conj()).re()
    }

    /// The larger of `|re|` and `|im|`: a size that needs no square, and so cannot overflow.
    #[inline(always)]
    fn peak(self) -> Self::Real {
        let re = self.re().abs();
        if Self::IS_COMPLEX { re.larger(self.im().abs()) } else { re }
    }

    /// Converts to another scalar type. A real type drops the imaginary part.
    #[inline(always)]
    fn convert<U: Scalar>(self) -> U {
        U::from_parts(Real::of(self.re().wide()), Real::of(self.im().wide()))
    }
}

/// `f32` or `f64`.
pub trait Real: Scalar<Real = Self, Wide = f64> + Float + Element {
    /// The largest size of a sample: long sums of squares of this size still fit the type.
    const SAMPLE_LIMIT: Self;

    /// Rounds `value` to this precision.
    fn of(value: f64) -> Self;

    /// The value in double precision.
    fn wide(self) -> f64;

    /// Plans the transforms of one length, so that they are compiled once, here.
    #[cfg(feature = "fft")]
    #[doc(hidden)]
    fn plan(len: usize, complex: bool) -> Arc<dyn fft::Plan<Self>>;

    /// `max` in one instruction: it does not look out for NaN.
    #[inline(always)]
    fn larger(self, other: Self) -> Self {
        if self > other { self } else { other }
    }

    /// `1 / self`, or 0 unless `self` is a positive normal number. A vanished denominator
    /// then means "take no step", whatever the scale of the signals.
    #[inline(always)]
    fn recip_or_zero(self) -> Self {
        if self > Self::min_positive_value() { self.recip() } else { Self::zero() }
    }
}

macro_rules! scalars {
    ($real:ident, $complex_name:literal, $sample_limit:literal) => {
        impl Real for $real {
            const SAMPLE_LIMIT: Self = $sample_limit;

            #[inline(always)]
            fn of(value: f64) -> Self {
                value as _
            }

            #[inline(always)]
            fn wide(self) -> f64 {
                self.into()
            }

            #[cfg(feature = "fft")]
            fn plan(len: usize, complex: bool) -> Arc<dyn fft::Plan<Self>> {
                fft::plan(len, complex)
            }
        }

        impl Scalar for $real {
            type Real = $real;
            type Wide = f64;
            const IS_COMPLEX: bool = false;
            const NAME: &'static str = stringify!($real);

            #[inline(always)]
            fn from_parts(re: $real, _: $real) -> Self {
                re
            }

            #[inline(always)]
            fn re(self) -> $real {
                self
            }

            #[inline(always)]
            fn im(self) -> $real {
                0.0
            }
        }

        impl Scalar for Complex<$real> {
            type Real = $real;
            type Wide = Complex<f64>;
            const IS_COMPLEX: bool = true;
            const NAME: &'static str = $complex_name;

            #[inline(always)]
            fn from_parts(re: $real, im: $real) -> Self {
                Self { re, im }
            }

            #[inline(always)]
            fn re(self) -> $real {
                self.re
            }

            #[inline(always)]
            fn im(self) -> $real {
                self.im
            }
        }
    };
}

scalars!(f32, "c32", 1e16);
scalars!(f64, "c64", 1e140);
