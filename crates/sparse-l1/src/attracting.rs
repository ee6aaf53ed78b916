//! ZA-LMS, RZA-LMS and ℓ0-LMS.

use adaptive::{Error, Levels, Lms, Method, Observation, Protection, Shape, Solver};
use core_linalg::kernels::update_each;
use core_linalg::{Real, Simd, Vector, state};

use crate::checks::require_non_negative;
use crate::scale::Scale;

/// LMS with a pull towards zero: `w ← w + μ·e·x − κ·sign(w)·f(w)`. The papers' `ρ` is `κ / μ`.
///
/// The step is [`Lms`]'s. By default `κ` and `c` follow the system's gain; given ones are in the
/// weights' own units. With a step given there is no level guard, as for LMS.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ZeroAttracting {
    pull: Pull,
    lms: Lms,
    attraction: Option<f64>,
    sharpness: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Pull {
    Even,
    Reweighted,
    NearZero,
}

impl ZeroAttracting {
    fn new(pull: Pull) -> Self {
        Self { pull, lms: Lms::default(), attraction: None, sharpness: None }
    }

    /// ZA-LMS: `f = 1`.
    pub fn za() -> Self {
        Self::new(Pull::Even)
    }

    /// RZA-LMS: `f = 1 / (1 + c·|w|)`.
    pub fn rza() -> Self {
        Self::new(Pull::Reweighted)
    }

    /// ℓ0-LMS: `f = max(0, 1 − c·|w|)`.
    pub fn l0() -> Self {
        Self::new(Pull::NearZero)
    }

    /// `μ`, as [`Lms::step_size`].
    #[must_use]
    pub fn step_size(self, step_size: f64) -> Self {
        Self { lms: self.lms.step_size(step_size), ..self }
    }

    /// `κ`.
    #[must_use]
    pub fn attraction(self, attraction: f64) -> Self {
        Self { attraction: Some(attraction), ..self }
    }

    /// `c`: taps above `1 / c` are pulled little or not at all.
    #[must_use]
    pub fn sharpness(self, sharpness: f64) -> Self {
        Self { sharpness: Some(sharpness), ..self }
    }
}

impl<R: Real> Method<R> for ZeroAttracting {
    const NAME: &'static str = "zero-attracting";

    type Solver = ZeroAttractingSolver<R>;

    fn solver(&self, shape: Shape) -> Result<Self::Solver, Error> {
        let checked = |name, value: Option<f64>| {
            value.map(|value| require_non_negative(name, value).map(R::of)).transpose()
        };
        Ok(ZeroAttractingSolver {
            pull: self.pull,
            lms: self.lms.solver(shape)?,
            attraction: checked("attraction", self.attraction)?,
            sharpness: checked("sharpness", self.sharpness)?,
            per_weight: R::of((shape.weights() as f64).recip()),
            scale: Scale::default(),
        })
    }
}

/// The state of [`ZeroAttracting`].
#[derive(Clone, Debug)]
pub struct ZeroAttractingSolver<R: Real> {
    pull: Pull,
    lms: <Lms as Method<R>>::Solver,
    attraction: Option<R>,
    sharpness: Option<R>,
    per_weight: R,
    scale: Scale<R>,
}

state!([R: Real] ZeroAttractingSolver<R> { lms, scale });

impl<R: Real> Solver<R> for ZeroAttractingSolver<R> {
    const UNLEARNS_SLOWLY: bool = true;

    #[inline(always)]
    fn update<S: Simd>(&mut self, simd: S, w: &mut Vector<R>, observation: Observation<R>) {
        let gain = self.scale.gain(observation);
        // A pull that spares large taps can be stronger. A quiet regressor pulls less, as it also
        // pushes back less.
        let strength = R::of(if self.pull == Pull::Even { 2e-4 } else { 1e-3 }) * self.per_weight;
        let loudness = observation.energy / self.scale.energy(observation);
        let kappa = observation.gain * self.attraction.unwrap_or(strength * gain * loudness);
        let c = self.sharpness.unwrap_or(R::of(100.0) * gain.recip_or_zero());
        let one = R::one();
        match self.pull {
            Pull::Even => update_each(
                simd,
                [w],
                [],
                #[inline(always)]
                |[w], []| [w - w.sign() * kappa],
            ),
            Pull::Reweighted => update_each(
                simd,
                [w],
                [],
                #[inline(always)]
                |[w], []| [w - w.sign() * kappa / w.abs().mul_add(c, one)],
            ),
            Pull::NearZero => update_each(
                simd,
                [w],
                [],
                #[inline(always)]
                |[w], []| [w - w.sign() * kappa * w.abs().mul_add(-c, one).max(R::zero())],
            ),
        }
        self.lms.update(simd, w, observation);
    }

    fn reset(&mut self) {
        self.lms.reset();
        self.scale = Scale::default();
    }

    fn protection(&self) -> Protection {
        self.lms.protection()
    }

    #[inline(always)]
    fn set_levels<S: Simd>(&mut self, simd: S, w: &Vector<R>, levels: Levels) {
        self.lms.set_levels(simd, w, levels);
        self.scale = Scale::of(levels);
    }

    fn blame(&self, sample: u64, input_peak: f64) -> Option<Error> {
        self.lms.blame(sample, input_peak)
    }
}
