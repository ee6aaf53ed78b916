//! PNLMS and IPNLMS.

use adaptive::{
    Error, Levels, Method, Observation, Protection, Shape, Solver, require, require_normalized_step,
};
use core_linalg::kernels::{Pack, peak, sum_each, update_each};
use core_linalg::{Real, Simd, Vector, state};

use crate::scale::Scale;

/// NLMS that shares its step among the taps by their sizes, with shares `k` that sum to 1:
///
/// ```text
/// w ← w + μ·e·k∘x / (xᵀ(k∘x) + δ)
/// ```
///
/// `δ` follows the noise, as for [`adaptive::Nlms`]. The default is IPNLMS with `α = 0`.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Proportionate {
    shares: Shares,
    step_size: f64,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Shares {
    Pnlms { rho: f64 },
    Ipnlms { alpha: f64 },
}

impl Default for Proportionate {
    fn default() -> Self {
        Self::ipnlms(0.0)
    }
}

impl Proportionate {
    /// `kᵢ ∝ max(|wᵢ|, ρ·max|w|)`, for `ρ` from 1e-6 to 1; 0.01 is usual.
    pub fn pnlms(rho: f64) -> Self {
        Self { shares: Shares::Pnlms { rho }, step_size: 0.5 }
    }

    /// `kᵢ = (1 − α)/2M + (1 + α)·|wᵢ| / 2Σ|w|`, for `α` from −1, which is NLMS, to below 1.
    pub fn ipnlms(alpha: f64) -> Self {
        Self { shares: Shares::Ipnlms { alpha }, step_size: 0.5 }
    }

    /// `μ`, between 0 and 2. The default is 0.5.
    #[must_use]
    pub fn step_size(self, step_size: f64) -> Self {
        Self { step_size, ..self }
    }
}

impl<R: Real> Method<R> for Proportionate {
    const NAME: &'static str = "proportionate";

    type Solver = ProportionateSolver<R>;

    fn solver(&self, shape: Shape) -> Result<Self::Solver, Error> {
        let Self { shares, step_size: mu } = *self;
        match shares {
            Shares::Pnlms { rho } => {
                require("rho", rho, (1e-6..=1.0).contains(&rho), "from 1e-6 to 1")
            }
            Shares::Ipnlms { alpha } => {
                require("alpha", alpha, (-1.0..1.0).contains(&alpha), "from -1 to below 1")
            }
        }?;
        let mu = R::of(require_normalized_step(mu)?);
        let per_weight = R::of((shape.weights() as f64).recip());
        Ok(ProportionateSolver { shares, mu, per_weight, scale: Scale::default() })
    }
}

/// The state of [`Proportionate`].
#[derive(Clone, Debug)]
pub struct ProportionateSolver<R> {
    shares: Shares,
    mu: R,
    per_weight: R,
    scale: Scale<R>,
}

state!([R: Real] ProportionateSolver<R> { scale });

impl<R: Real> ProportionateSolver<R> {
    /// Both rules are `k = even + by_size·size(w)`. `shares` gives the two factors from the sum of the sizes.
    #[inline(always)]
    fn advance<S: Simd>(
        &self,
        simd: S,
        w: &mut Vector<R>,
        Observation { x, energy, error, gain, .. }: Observation<R>,
        size: impl Fn(Pack<R, S>) -> Pack<R, S>,
        shares: impl Fn(R) -> (R, R),
    ) {
        let [total, weighted] = sum_each(
            simd,
            [w, x],
            #[inline(always)]
            |[total, weighted], [w, x]| [total + size(w), (size(w) * x).mul_add(x, weighted)],
        );
        let (even, by_size) = shares(total);
        let reach = even * energy + by_size * weighted + self.scale.noise_energy * self.per_weight;
        let step = gain * self.mu * error * reach.recip_or_zero();
        update_each(
            simd,
            [w],
            [x],
            #[inline(always)]
            |[w], [x]| [(x * step).mul_add(size(w).mul_add(by_size, even), w)],
        );
    }
}

impl<R: Real> Solver<R> for ProportionateSolver<R> {
    const UNLEARNS_SLOWLY: bool = true;

    #[inline(always)]
    fn update<S: Simd>(&mut self, simd: S, w: &mut Vector<R>, observation: Observation<R>) {
        // Chasing an error this small would lead the weights into the subnormal numbers.
        if observation.error.abs()
            < R::min_positive_value() / R::epsilon() * observation.energy.sqrt()
        {
            return;
        }
        match self.shares {
            Shares::Pnlms { rho } => {
                let least =
                    R::of(rho) * peak(simd, w).larger(R::of(0.01) * self.scale.gain(observation));
                self.advance(
                    simd,
                    w,
                    observation,
                    #[inline(always)]
                    |w| (w.abs() - least).max(R::zero()),
                    |total| {
                        let by_size = (total + least / self.per_weight).recip_or_zero();
                        (least * by_size, by_size)
                    },
                );
            }
            Shares::Ipnlms { alpha } => self.advance(
                simd,
                w,
                observation,
                #[inline(always)]
                |w| w.abs(),
                |total| {
                    (
                        R::of(0.5 - 0.5 * alpha) * self.per_weight,
                        R::of(0.5 + 0.5 * alpha) * total.recip_or_zero(),
                    )
                },
            ),
        }
    }

    fn reset(&mut self) {
        self.scale = Scale::default();
    }

    fn protection(&self) -> Protection {
        Protection::Full
    }

    #[inline(always)]
    fn set_levels<S: Simd>(&mut self, _simd: S, _w: &Vector<R>, levels: Levels) {
        self.scale = Scale::of(levels);
    }
}
