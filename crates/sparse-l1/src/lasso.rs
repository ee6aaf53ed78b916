//! A lasso that follows a stream by greedy coordinate descent.

use adaptive::{
    Correlation, Error, Method, Observation, Protection, Shape, Solver, require,
    require_forgetting_factor,
};
use core_linalg::{Real, Scalar, Simd, Vector, kernels, state};
use num_traits::{Float, one, zero};

use crate::checks::{check_sign, require_non_negative};

/// The samples over which the error's power is averaged.
const ERROR_MEMORY: f64 = 32.0;

/// The online lasso. It lowers
///
/// ```text
/// V = wᴴRw/2 − Re(bᴴw) + Σ γᵢ·|wᵢ|
/// ```
///
/// by moving, a few times for each sample, the one tap that lowers it most, to its exact minimum. So it has
/// no step size. `γ` follows the noise in the gradient, so it is free of scale. A sample costs `O(M)`, on the
/// `M²` of memory of the CLF filters' correlation store.
///
/// Online coordinate descent on the lasso is a published idea. The default setting is safe on dense systems;
/// [`Lasso::sparse`] is better on sparse ones, and worse on dense ones.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Lasso {
    /// `γ`, in standard deviations of the noise in the gradient.
    deviations: f64,
    reweighted: bool,
    non_negative: bool,
    forgetting_factor: Option<f64>,
    penalty: Option<f64>,
    steps: usize,
}

impl Default for Lasso {
    fn default() -> Self {
        Self {
            deviations: 0.125,
            reweighted: false,
            non_negative: false,
            forgetting_factor: None,
            penalty: None,
            steps: 2,
        }
    }
}

impl Lasso {
    /// For systems known to be sparse: a strong penalty, which is relaxed on the taps that are large.
    pub fn sparse() -> Self {
        Self { deviations: 1.5, reweighted: true, ..Self::default() }
    }

    /// Keeps every tap at or above zero. For real data only.
    #[must_use]
    pub fn non_negative(self) -> Self {
        Self { non_negative: true, ..self }
    }

    /// From 0.5 to 1. By default the filter remembers two samples for each weight, and at least 320.
    #[must_use]
    pub fn forgetting_factor(self, lambda: f64) -> Self {
        Self { forgetting_factor: Some(lambda), ..self }
    }

    /// Fixes `γ`, in the signals' own units, with the textbook's start-up in place of the level guard's.
    #[must_use]
    pub fn penalty(self, penalty: f64) -> Self {
        Self { penalty: Some(penalty), ..self }
    }

    /// How many taps move for each sample. The default is 2.
    #[must_use]
    pub fn steps(self, steps: usize) -> Self {
        Self { steps, ..self }
    }
}

impl<T: Scalar> Method<T> for Lasso {
    const NAME: &'static str = "lasso";

    type Solver = LassoSolver<T>;

    fn solver(&self, shape: Shape) -> Result<Self::Solver, Error> {
        shape.check_matrix("the lasso")?;
        let order = shape.weights();
        let lambda = self.forgetting_factor.unwrap_or(1.0 - 0.5 / order.max(160) as f64);
        let lambda = T::Real::of(require_forgetting_factor(lambda)?);
        require("steps", self.steps as f64, (1..=4096).contains(&self.steps), "from 1 to 4096")?;
        if self.non_negative && T::IS_COMPLEX {
            return Err(Error::RealOnly { method: "the non-negative lasso" });
        }
        self.penalty.map(|penalty| require_non_negative("penalty", penalty)).transpose()?;
        let [g, column] = [(); 2].map(|()| Vector::zeros(order));
        let [powers, inverses, falls] = [(); 3].map(|()| Vector::zeros(order));
        let (r, channels) = (Correlation::matrix(shape, lambda, 0.0), shape.channels);
        Ok(LassoSolver {
            settings: *self,
            channels,
            r,
            g,
            column,
            powers,
            inverses,
            falls,
            noise: Noise::default(),
            gamma: zero(),
            change: 0.0,
        })
    }
}

/// The state of [`Lasso`].
#[derive(Clone, Debug)]
pub struct LassoSolver<T: Scalar> {
    settings: Lasso,
    channels: usize,
    r: Correlation<T>,
    /// `b − R·w`.
    g: Vector<T>,
    column: Vector<T>,
    /// The diagonal of `R` without its ridge; its inverse, or 0 for a tap that may not move yet; and how
    /// much moving each tap would lower `V`.
    powers: Vector<T::Real>,
    inverses: Vector<T::Real>,
    falls: Vector<T::Real>,
    noise: Noise,
    gamma: T::Real,
    change: f64,
}

state!([T: Scalar] LassoSolver<T> { r, g, powers, inverses, noise, gamma, change });

/// The variance of the noise in an element of `g` is the product of the two powers.
#[derive(Clone, Copy, Debug, Default)]
struct Noise {
    error_power: f64,
    input_energy: f64,
    samples: f64,
}

state!([] Noise { error_power, input_energy, samples });

/// The best move of one tap.
struct Move<T: Scalar> {
    to: T,
    /// `−ΔV`, in two terms of which neither can be negative.
    fall: T::Real,
}

/// With `inverse = 1 / Rᵢᵢ`. Plain arithmetic with no branches, so that a loop over the taps vectorises.
#[inline(always)]
fn best_move<T: Scalar>(
    w: T,
    g: T,
    power: T::Real,
    inverse: T::Real,
    gamma: T::Real,
    settings: Lasso,
) -> Move<T> {
    // By way of the peak, as the square of a part of g can overflow.
    let size = |z: T| {
        if !T::IS_COMPLEX {
            return z.peak();
        }
        z.peak() * z.scale(z.peak().recip_or_zero()).abs2().sqrt()
    };
    let smaller = |a: T::Real, b: T::Real| if a < b { a } else { b };
    let gamma = if settings.reweighted {
        gamma * (gamma * (gamma + power * size(w)).recip_or_zero())
    } else {
        gamma
    };
    let z = w.scale(power) + g;
    // The part of z that the penalty absorbs.
    let c = if T::IS_COMPLEX {
        z.scale(smaller(gamma * size(z).recip_or_zero(), one()))
    } else {
        T::from_real(smaller(z.re(), gamma).larger(if settings.non_negative {
            Float::neg_infinity()
        } else {
            -gamma
        }))
    };
    let push = g - c;
    let fall = (push.scale(inverse).conj() * push).re() * Real::of(0.5)
        + (gamma * size(w) - (c.conj() * w).re());
    Move { to: (z - c).scale(inverse), fall: if inverse > zero() { fall } else { zero() } }
}

impl<T: Scalar> LassoSolver<T> {
    /// The last sample's `γ`, before any reweighting.
    pub fn penalty(&self) -> f64 {
        self.gamma.wide()
    }

    /// The `ΔV` of the last sample's steps, on that sample's `V`.
    pub fn change(&self) -> f64 {
        self.change
    }

    /// The multiple of the identity that is part of `R`, to cover rounding.
    pub fn ridge(&self) -> f64 {
        self.r.ridge()
    }

    #[inline(always)]
    fn observe<S: Simd>(&mut self, simd: S, observation: Observation<T>) {
        let Observation { x, error, skipped, .. } = observation;
        let lambda = self.r.update(simd, observation);
        kernels::combine(simd, lambda.convert(), &mut self.g, error.conj(), x);
        if skipped > 0 {
            self.powers.iter_mut().enumerate().for_each(|(i, power)| *power = self.r.power(i));
        } else {
            let lambda = T::Real::of(lambda);
            self.powers
                .iter_mut()
                .zip(x.iter())
                .for_each(|(power, x)| *power = lambda * *power + x.abs2());
        }

        let Noise { error_power, input_energy, samples } = &mut self.noise;
        *samples = ERROR_MEMORY.min(*samples + 1.0);
        *error_power += (error.convert::<T::Wide>().abs2() - *error_power) / *samples;
        *input_energy = lambda * lambda * *input_energy
            + kernels::wide_energy(&x[..self.channels]) / self.channels as f64;
        let deviation = Float::sqrt(*error_power) * Float::sqrt(*input_energy);
        self.gamma =
            Real::of(self.settings.penalty.unwrap_or(self.settings.deviations * deviation));

        // A tap that the signal has barely reached would take up the whole error.
        let ridge = T::Real::of(self.r.ridge());
        let inverse = |power: T::Real, newest: T::Real| {
            if power + power > newest { (power + ridge).recip_or_zero() } else { zero() }
        };
        let (inverses, powers) = (self.inverses.iter_mut(), &self.powers[..]);
        match powers[..self.channels] {
            [newest] => {
                inverses.zip(powers).for_each(|(slot, &power)| *slot = inverse(power, newest))
            }
            ref newest => inverses
                .zip(powers)
                .zip(newest.iter().cycle())
                .for_each(|((slot, &power), &newest)| *slot = inverse(power, newest)),
        }
    }
}

impl<T: Scalar> Solver<T> for LassoSolver<T> {
    #[inline(always)]
    fn update<S: Simd>(&mut self, simd: S, w: &mut Vector<T>, observation: Observation<T>) {
        self.observe(simd, observation);
        let (settings, gamma, ridge, len) =
            (self.settings, self.gamma, T::Real::of(self.r.ridge()), w.len());
        self.change = 0.0;
        for _ in 0..settings.steps {
            let (falls, weights, g) = (&mut self.falls[..len], &w[..len], &self.g[..len]);
            let (powers, inverses) = (&self.powers[..len], &self.inverses[..len]);
            for i in 0..len {
                let fall =
                    best_move(weights[i], g[i], powers[i] + ridge, inverses[i], gamma, settings)
                        .fall;
                falls[i] = fall.larger(zero());
            }
            let Some(i) = kernels::position_of_peak(simd, &self.falls) else { break };

            self.r.column(simd, i, &mut self.column);
            let power = self.column[i].re();
            let Move { to, fall } =
                best_move(w[i], self.g[i], power, power.recip_or_zero(), gamma, settings);
            let to = if observation.gain == T::one() {
                to
            } else {
                w[i] + observation.gain * (to - w[i])
            };
            kernels::add_scaled(simd, &mut self.g, w[i] - to, &self.column);
            w[i] = to;
            self.change -= fall.wide();
        }
    }

    fn check_start(&self, taps: &[T]) -> Result<(), Error> {
        check_sign(self.settings.non_negative, taps)
    }

    fn reset(&mut self) {
        self.r.reset();
        self.g.clear();
        self.powers.clear();
        (self.noise, self.gamma, self.change) = (Noise::default(), zero(), 0.0);
    }

    fn protection(&self) -> Protection {
        if self.settings.penalty.is_some() { Protection::Lulls } else { Protection::Full }
    }
}
