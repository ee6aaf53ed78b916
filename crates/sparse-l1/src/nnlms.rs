//! NNLMS and ℓ1-NNLMS.

use adaptive::{
    Error, Levels, Method, Observation, Protection, Shape, Solver, require, require_positive,
};
use core_linalg::kernels::{Pack, sum_each, update_each};
use core_linalg::{Real, Simd, Vector, state};

use crate::checks::{check_sign, require_non_negative};
use crate::scale::Scale;

/// Non-negative LMS and its signed, ℓ1-penalised form, after Chen, Richard, Bermudez and Honeine.
///
/// Each part `a` moves in proportion to its own size, so it stays positive and large taps move fastest:
///
/// ```text
/// a ← a + η·a·(e·s − λ)
/// ```
///
/// The non-negative filter has `w = a` and `s = x`. The signed one, the default, has two parts for each
/// tap: `w = p − q`, with `s = x` for `p` and `−x` for `q`.
///
/// Zero is a fixed point of that update, so idle taps would die. In every [`Form`] but the printed one the
/// parts are kept above a floor, which is not counted in `w`, and all parameters are in units that follow the signals.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Nnlms {
    non_negative: bool,
    form: Form,
    step_size: Option<f64>,
    penalty: Option<f64>,
    start: Option<f64>,
}

/// How [`Nnlms`] sizes its step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Form {
    /// `η` is divided by `Σa·s²`, so that it is the share of the error removed: up to 1, and 0.5 by default.
    #[default]
    GainNormalized,
    /// `η`, 0.05 by default, is in units of the mean input power.
    Plain,
    /// The same, in units of this regressor's power.
    Normalized,
    /// As the plain form, but parts move as their square roots. `η` is 0.01 by default.
    Exponential,
    /// `e·s` is replaced by its sign. `η` is 0.01 by default.
    SignSign,
    /// The paper's update exactly, in the signals' own units, with no floor and no level guard. The
    /// defaults are its experiment's: `η` = 0.005 and `λ` = 0.06.
    Printed,
}

impl Nnlms {
    /// The filter whose taps are never negative.
    pub fn non_negative() -> Self {
        Self { non_negative: true, ..Self::default() }
    }

    /// Chooses the form.
    #[must_use]
    pub fn form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    /// `η`.
    #[must_use]
    pub fn step_size(self, step_size: f64) -> Self {
        Self { step_size: Some(step_size), ..self }
    }

    /// `λ`, the weight of the ℓ1 penalty. It biases each active tap by about this share of the system's
    /// gain. The default is 0.0003, and 0 for the non-negative filter.
    #[must_use]
    pub fn penalty(self, penalty: f64) -> Self {
        Self { penalty: Some(penalty), ..self }
    }

    /// The size that the parts start from, above 0. The default is the floor, or 0.1 for the printed form.
    #[must_use]
    pub fn start(self, start: f64) -> Self {
        Self { start: Some(start), ..self }
    }
}

impl<R: Real> Method<R> for Nnlms {
    const NAME: &'static str = "nnlms";

    type Solver = NnlmsSolver<R>;

    fn solver(&self, shape: Shape) -> Result<Self::Solver, Error> {
        let Self { non_negative, form, .. } = *self;
        let (eta, lambda) = match form {
            Form::GainNormalized => (0.5, 3e-4),
            Form::Plain | Form::Normalized => (0.05, 3e-4),
            Form::Exponential | Form::SignSign => (0.01, 3e-4),
            Form::Printed => (0.005, 0.06),
        };
        let eta = require_positive::<R>("step_size", self.step_size.unwrap_or(eta))?;
        require("step_size", eta, eta <= 1.0 || form == Form::Printed, "at most 1")?;
        let lambda = self.penalty.unwrap_or(if non_negative { 0.0 } else { lambda });
        let start = self.start.or((form == Form::Printed).then_some(0.1));
        let [p, q] = [(); 2].map(|()| Vector::zeros(shape.weights()));
        Ok(NnlmsSolver {
            non_negative,
            form,
            eta: R::of(eta),
            lambda: R::of(require_non_negative("penalty", lambda)?),
            start: start.map(|start| require_positive::<R>("start", start)).transpose()?.map(R::of),
            per_weight: R::of((shape.weights() as f64).recip()),
            scale: Scale::default(),
            started: false,
            p,
            q,
        })
    }
}

/// The state of [`Nnlms`].
#[derive(Clone, Debug)]
pub struct NnlmsSolver<R: Real> {
    non_negative: bool,
    form: Form,
    eta: R,
    lambda: R,
    start: Option<R>,
    per_weight: R,
    scale: Scale<R>,
    started: bool,
    p: Vector<R>,
    q: Vector<R>,
}

state!([R: Real] NnlmsSolver<R> { scale, started, p, q });

/// `a ← max(floor, a + mobility(a)·(drive·s − leak))`.
#[derive(Clone, Copy)]
struct Step<R> {
    drive: R,
    leak: R,
    floor: R,
}

impl<R: Real> NnlmsSolver<R> {
    /// Splits the present weights into parts, which are `start` where they would be zero.
    #[cold]
    fn split(&mut self, w: &mut [R], start: R, offset: R) {
        for ((p, q), w) in self.p.iter_mut().zip(self.q.iter_mut()).zip(w) {
            if self.non_negative {
                *p = if *w > R::zero() { *w + offset } else { start.larger(offset) };
                *w = *p - offset;
            } else {
                (*p, *q) = (w.larger(R::zero()) + start, (-*w).larger(R::zero()) + start);
            }
        }
        self.started = true;
    }

    /// `mobility` is how fast a part moves, and `direction` what it follows of the input.
    #[inline(always)]
    fn advance<S: Simd>(
        &mut self,
        simd: S,
        w: &mut Vector<R>,
        x: &Vector<R>,
        Step { drive, leak, floor }: Step<R>,
        mobility: impl Fn(Pack<R, S>) -> Pack<R, S>,
        direction: impl Fn(Pack<R, S>) -> Pack<R, S>,
    ) {
        if self.non_negative {
            // The floor is taken off again, or it would bias every idle tap.
            let offset = floor.larger(R::zero());
            update_each(
                simd,
                [&mut self.p, w],
                [x],
                #[inline(always)]
                |[p, w], [x]| {
                    let p = mobility(p)
                        .mul_add(direction(x).mul_add(drive, -leak), w + offset)
                        .max(floor);
                    [p, p - offset]
                },
            );
        } else {
            update_each(
                simd,
                [&mut self.p, &mut self.q, w],
                [x],
                #[inline(always)]
                |[p, q, _], [x]| {
                    let p = mobility(p).mul_add(direction(x).mul_add(drive, -leak), p).max(floor);
                    let q = mobility(q).mul_add(direction(x).mul_add(-drive, -leak), q).max(floor);
                    [p, q, p - q]
                },
            );
        }
    }
}

impl<R: Real> Solver<R> for NnlmsSolver<R> {
    const UNLEARNS_SLOWLY: bool = true;

    #[inline(always)]
    fn update<S: Simd>(&mut self, simd: S, w: &mut Vector<R>, observation: Observation<R>) {
        let Observation { x, energy, error, .. } = observation;
        let (printed, gain) = (self.form == Form::Printed, self.scale.gain(observation));
        // The floors of all the parts add up to the gain.
        let floor = if printed { R::neg_infinity() } else { R::of(0.5) * self.per_weight * gain };
        if !printed && floor < R::min_positive_value() {
            return;
        }
        if !self.started {
            self.split(
                w,
                self.start.map_or(floor, |start| if printed { start } else { start * gain }),
                floor.larger(R::zero()),
            );
        }
        let (eta, lambda) = (self.eta * observation.gain, self.lambda);
        let same = core::convert::identity;

        if printed {
            return self.advance(
                simd,
                w,
                x,
                Step { drive: eta * error, leak: eta * lambda, floor },
                same,
                same,
            );
        }
        if self.form == Form::SignSign {
            // Noise that the input cannot explain would otherwise shake the parts at full strength.
            let eta = eta * energy / (energy + self.scale.noise_energy);
            let drive = if error == R::zero() { error } else { eta * error.signum() };
            return self.advance(
                simd,
                w,
                x,
                Step { drive, leak: eta * lambda, floor },
                same,
                #[inline(always)]
                |x| x.sign(),
            );
        }

        // `reach` is the error that a unit step removes.
        let (exponential, root_gain) = (self.form == Form::Exponential, gain.sqrt());
        let [weighted, total] = if exponential {
            sum_each(
                simd,
                [&self.p, &self.q, x],
                #[inline(always)]
                |[weighted, total], [p, q, x]| {
                    let a = (p.sqrt() + q.sqrt()) * root_gain;
                    [(a * x).mul_add(x, weighted), total + a]
                },
            )
        } else {
            sum_each(
                simd,
                [&self.p, &self.q, x],
                #[inline(always)]
                |[weighted, total], [p, q, x]| {
                    [((p + q) * x).mul_add(x, weighted), total + (p + q)]
                },
            )
        };
        let noise_power = self.scale.noise_energy * self.per_weight;
        let (reach, power) = (weighted + noise_power * total, energy * self.per_weight);
        let most = reach.recip_or_zero();
        let step = match self.form {
            Form::GainNormalized => eta * most,
            Form::Normalized => (eta / (gain * (power + noise_power))).min(most),
            _ => (eta / (gain * self.scale.energy(observation) * self.per_weight)).min(most),
        };
        let step = Step { drive: step * error, leak: step * (gain * power) * lambda, floor };
        if exponential {
            self.advance(
                simd,
                w,
                x,
                step,
                #[inline(always)]
                |a| a.sqrt() * root_gain,
                same,
            );
        } else {
            self.advance(simd, w, x, step, same, same);
        }
    }

    fn check_start(&self, taps: &[R]) -> Result<(), Error> {
        check_sign(self.non_negative, taps)
    }

    fn reset(&mut self) {
        (self.scale, self.started) = (Scale::default(), false);
    }

    fn protection(&self) -> Protection {
        if self.form == Form::Printed { Protection::Off } else { Protection::Full }
    }

    #[inline(always)]
    fn set_levels<S: Simd>(&mut self, _simd: S, _w: &Vector<R>, levels: Levels) {
        self.scale = Scale::of(levels);
    }
}
