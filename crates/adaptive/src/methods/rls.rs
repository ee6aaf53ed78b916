//! RLS.

use core_linalg::kernels::{self, Hermitian, RankOne};
use core_linalg::{Archive, Real, Scalar, Simd, State, Vector, state};
use num_traits::{Float, one, zero};

use super::window::{Window, window_setters};
use crate::error::require_positive;
use crate::{Defaults, Error, Method, Observation, Protection, Shape, Solver};

/// The default starting `R`, as a share of the first regressor's energy per channel.
const FIRST_RIDGE: f64 = 0.01;
/// By default the ratio between parts of `Q` is kept within this, even where the precision could
/// hold more, and `xᴴQx` within the inverse of [`FIRST_RIDGE`]. The error's power is `1 + xᴴQx`
/// times that of the noise, so more would be a burst whenever a new direction is excited.
const DEFAULT_RANGE: f64 = 1e6;
/// The diagonal is read once in this many samples.
const INSPECTION_INTERVAL: u32 = 8;

/// Recursive least squares, which keeps `Q = R⁻¹`.
///
/// ```text
/// u = Qx     c = 1 / (λ + xᴴu)     w ← w + c·u·conj(e)     Q ← (Q − c·uuᴴ) / λ
/// ```
///
/// The textbook recursion overflows when the input leaves some direction unexcited, and loses
/// definiteness to rounding. Here `Q` is Hermitian to the last bit, and its condition is kept
/// within what the precision can hold. On input that excites every direction, the result is the
/// textbook's.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Rls {
    pub(crate) window: Window,
}

impl Rls {
    window_setters!();
}

impl<T: Scalar> Method<T> for Rls {
    const NAME: &'static str = "rls";

    type Solver = RlsSolver<T>;

    fn or_defaults(self, defaults: Defaults) -> Self {
        Self { window: self.window.or(defaults) }
    }

    fn solver(&self, shape: Shape) -> Result<Self::Solver, Error> {
        shape.check_matrix("RLS")?;
        if let Some(ridge) = self.window.regularization {
            require_positive::<T>("regularization", ridge)?;
        }
        let order = shape.weights();
        // Cancellation leaves half the digits of Q at this ratio.
        let range = T::Real::epsilon().sqrt().recip().wide();
        let (range, max_novelty) = match self.window.regularization {
            Some(_) => (range, range),
            None => (range.min(DEFAULT_RANGE), FIRST_RIDGE.recip()),
        };
        Ok(RlsSolver {
            max_condition: (order * order) as f64 * range,
            max_novelty: Real::of(max_novelty),
            window: self.window,
            channels: shape.channels,
            lambda: self.window.lambda(shape)?,
            inverse: Hermitian::zeros(order),
            scale: one(),
            weight: zero(),
            last_u: Vector::zeros(order),
            u: Vector::zeros(order),
            axis: Vector::zeros(order),
            trace: 0.0,
            conditioning: Conditioning::Unstarted,
            countdown: 0,
            exact: true,
        })
    }
}

/// The state of [`Rls`].
#[derive(Clone, Debug)]
pub struct RlsSolver<T: Scalar> {
    window: Window,
    channels: usize,
    lambda: T::Real,
    /// Bounds on `trace(R)·trace(Q)` and on `xᴴQx`.
    max_condition: f64,
    max_novelty: T::Real,
    /// `Q = scale·inverse + weight·last_u·last_uᴴ`. The next product applies the last update, so
    /// that a sample makes one pass over the matrix.
    inverse: Hermitian<T>,
    scale: T::Real,
    weight: T::Real,
    last_u: Vector<T>,
    u: Vector<T>,
    /// All zeros, between uses.
    axis: Vector<T>,
    /// The trace of `R`.
    trace: f64,
    conditioning: Conditioning,
    /// Samples until the next inspection.
    countdown: u32,
    /// Whether each sample since the start has counted in full, so that it can be taken back.
    exact: bool,
}

state!([T: Scalar] RlsSolver<T> { max_novelty, inverse, scale, weight, last_u, trace, conditioning, countdown, exact });

#[derive(Clone, Copy, Debug, PartialEq)]
enum Conditioning {
    Unstarted,
    Sound,
    /// `Q` is as ill-conditioned as the precision allows, and must not grow.
    AtLimit,
}

impl State for Conditioning {
    fn transfer(&mut self, archive: &mut Archive) {
        archive.choice(self, &[Self::Unstarted, Self::Sound, Self::AtLimit]);
    }
}

impl<T: Scalar> RlsSolver<T> {
    #[cold]
    fn start(&mut self, energy: T::Real) {
        let from_level = FIRST_RIDGE * energy.wide() / self.channels as f64;
        let ridge = T::Real::of(self.window.regularization.unwrap_or(from_level));
        self.inverse.set_identity(ridge.larger(Float::min_positive_value()).recip());
        self.last_u.clear();
        (self.scale, self.weight, self.trace, self.countdown) = (one(), zero(), 0.0, 0);
        self.conditioning = Conditioning::Sound;
    }

    /// Starts again, for regressors of up to this energy. The default ridge then needs no help from a low bound on
    /// the novelty, which would make a sample count for less than [`Self::unlearn`] takes back.
    pub(super) fn restart_for(&mut self, energy: T::Real) {
        self.start(energy * Real::of(0.1 * self.channels as f64));
        self.exact = true;
        self.max_novelty = T::Real::epsilon().sqrt().recip();
    }

    /// `u ← Q·x`, and returns `xᴴu`.
    #[inline(always)]
    fn multiply<S: Simd>(&mut self, simd: S, x: &Vector<T>) -> T::Real {
        let update = RankOne { scale: self.scale, weight: self.weight, u: &self.last_u };
        self.inverse.update_and_multiply(simd, update, &mut self.u, x);
        kernels::dots(simd, x, [&self.u])[0].re()
    }

    /// Notes `Q ← scale·Q − weight·uuᴴ` for the next product.
    #[inline(always)]
    fn defer<S: Simd>(&mut self, simd: S, scale: T::Real, weight: T::Real) {
        kernels::copy(simd, &mut self.last_u, &self.u);
        (self.scale, self.weight) = (scale, -weight);
    }

    /// Takes back a sample that was learned with `λ = 1`, unless rounding would decide what is left. Once one
    /// has stayed, all do.
    #[inline(always)]
    pub(super) fn unlearn<S: Simd>(&mut self, simd: S, w: &mut Vector<T>, x: &Vector<T>, d: T) {
        let left = one::<T::Real>() - self.multiply(simd, x);
        self.exact &= left * self.max_novelty > one() && left <= one();
        let sound = self.exact;
        let ([y], c) = (kernels::dots(simd, w, [x]), if sound { -left.recip() } else { zero() });
        if sound {
            kernels::add_scaled(simd, w, (d - y).conj().scale(c), &self.u);
        }
        self.defer(simd, one(), c);
    }

    /// Bounds `trace(R)·trace(Q)`. Over the bound forgetting pauses, and the least known weight is
    /// observed to be where it is, which lets forgetting resume. Pausing alone would stop a
    /// filter with band-limited input from ever tracking again.
    #[inline(always)]
    fn inspect<S: Simd>(&mut self, simd: S) {
        let (mut sum, mut largest, mut weakest) = (0.0, zero(), 0);
        for i in 0..self.u.len() {
            let element =
                self.scale * self.inverse.get(i, i).re() + self.weight * self.last_u[i].abs2();
            sum += element.wide();
            if element > largest {
                (largest, weakest) = (element, i);
            }
        }
        if self.trace * sum <= self.max_condition {
            (self.conditioning, self.countdown) = (Conditioning::Sound, INSPECTION_INTERVAL - 1);
            return;
        }
        self.conditioning = Conditioning::AtLimit;
        self.axis[weakest] = T::one();
        let update = RankOne { scale: self.scale, weight: self.weight, u: &self.last_u };
        self.inverse.update_and_multiply(simd, update, &mut self.u, &self.axis);
        self.axis[weakest] = T::zero();
        self.defer(simd, one(), largest.recip_or_zero() * Real::of(0.75));
    }
}

impl<T: Scalar> Solver<T> for RlsSolver<T> {
    #[inline(always)]
    fn update<S: Simd>(&mut self, simd: S, w: &mut Vector<T>, observation: Observation<T>) {
        let Observation { x, energy, error, gain, .. } = observation;
        if self.conditioning == Conditioning::Unstarted {
            self.start(energy);
        }
        self.trace = self.lambda.wide() * self.trace + energy.wide();
        match self.countdown {
            0 => self.inspect(simd),
            _ => self.countdown -= 1,
        }
        let lambda = if self.conditioning == Conditioning::AtLimit { one() } else { self.lambda };

        let novelty = self.multiply(simd, x);
        if !(novelty >= zero() && novelty < Float::infinity()) {
            // Rounding has won after all. The weights are kept, and Q starts again.
            (self.conditioning, self.exact) = (Conditioning::Unstarted, false);
            return;
        }
        // Q shrinks first for a regressor that is far from all before it.
        let shrink = if novelty > self.max_novelty { self.max_novelty / novelty } else { one() };
        self.exact &= shrink == one();
        let c = shrink / (lambda + shrink * novelty);
        kernels::add_scaled(simd, w, gain.scale(c) * error.conj(), &self.u);
        let scale = shrink / lambda;
        self.defer(simd, scale, c * scale);
    }

    fn reset(&mut self) {
        (self.conditioning, self.exact) = (Conditioning::Unstarted, true);
        if self.window.regularization.is_none() {
            self.max_novelty = Real::of(FIRST_RIDGE.recip());
        }
    }

    fn protection(&self) -> Protection {
        self.window.protection()
    }
}
