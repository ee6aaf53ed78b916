//! Step and direction rules from a control Liapunov function (CLF).
//!
//! A solver of `R·w = b` is a plant with state `w` and residual `g = b − R·w`. A step `α` along a
//! direction `p`, with `q = R·p`, gives `w + α·p` and `g − α·q`. Any quadratic Liapunov function
//! `V` then changes by
//!
//! ```text
//! ΔV(α) = −2·Re(conj(α)·slope) + |α|²·curvature
//! ```
//!
//! and the controller picks the `α` that makes it fall most. Nothing is left to tune.

use num_traits::Float;
use pulp::Simd;

use crate::kernels::{assign, combine, dots, peak, scale};
use crate::{Real, Scalar, Vector};

/// A Liapunov function along one direction: the parabola `ΔV(α)`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Parabola<T: Scalar> {
    /// Half the rate at which `V` falls at `α = 0`.
    pub slope: T,
    /// The coefficient of `|α|²`.
    pub curvature: T::Real,
}

impl<T: Scalar> Parabola<T> {
    /// For `V = gᴴR⁻¹g`, the least-squares cost above its minimum: `α = pᴴg / pᴴq`.
    #[inline(always)]
    pub fn of_cost<S: Simd>(simd: S, p: &Vector<T>, q: &Vector<T>, g: &Vector<T>) -> Self {
        let [slope, curvature] = dots(simd, p, [g, q]);
        Self { slope, curvature: curvature.re() }
    }

    /// For `V = gᴴg`: `α = qᴴg / qᴴq`.
    ///
    /// Those products are of fourth order in the signal level, beyond the range of `f32`. So `q`
    /// is normalised into `scratch` first, which divides the parabola by the peak of `q` and
    /// leaves its lowest point where it was.
    #[inline(always)]
    pub fn of_residual<S: Simd>(
        simd: S,
        q: &Vector<T>,
        g: &Vector<T>,
        scratch: &mut Vector<T>,
    ) -> Self {
        normalize(simd, scratch, q);
        Self::of_cost(simd, scratch, q, g)
    }

    /// The step that lowers `V` most, or 0 if the direction has vanished.
    #[inline(always)]
    pub fn best_step(self) -> T {
        self.slope.scale(self.curvature.recip_or_zero())
    }

    /// `ΔV` for a step of `alpha`.
    #[inline(always)]
    pub fn change(self, alpha: T) -> f64 {
        let (alpha, slope) = (alpha.convert::<T::Wide>(), self.slope.convert::<T::Wide>());
        (alpha.conj() * (alpha.scale(self.curvature.wide()) - slope - slope)).re()
    }

    /// Whether the slope is lost in rounding, for a `V` that is a sum of squares of this `value`.
    pub fn is_flat(self, value: f64) -> bool {
        let epsilon = <T::Real as Float>::epsilon().wide();
        -self.change(self.best_step()) <= epsilon * epsilon * value
    }
}

/// Whether the `stale` part of a conjugate direction takes away over half of the slope that its `fresh`
/// part has. After inexact steps it can take all, so a guarded method then drops it.
#[inline(always)]
pub fn is_weak<T: Scalar>(stale: T, fresh: T) -> bool {
    (fresh + stale).re().wide() < fresh.re().wide() / 2.0
}

/// The next direction `p ← g + β·p`, with the `β = −qᴴg / pᴴq` that makes it `R`-conjugate to the
/// last. `curvature` is `pᴴq`.
///
/// To keep every product within second order in the signal level, `q` is left divided by the
/// curvature, and `p` by the peak of `g`.
#[inline(always)]
pub fn conjugate_direction<T: Scalar, S: Simd>(
    simd: S,
    p: &mut Vector<T>,
    q: &mut Vector<T>,
    g: &Vector<T>,
    curvature: T::Real,
) {
    scale(simd, q, curvature.recip_or_zero());
    let beta = -dots(simd, q, [g])[0];
    let unit = peak(simd, g).recip_or_zero();
    combine(simd, beta.scale(unit), p, T::from_real(unit), g);
}

/// `p ← g`, scaled so that its largest real or imaginary part is 1. A vanished `g` gives 0.
#[inline(always)]
pub fn normalize<T: Scalar, S: Simd>(simd: S, p: &mut Vector<T>, g: &Vector<T>) {
    assign(simd, p, T::from_real(peak(simd, g).recip_or_zero()), g);
}
