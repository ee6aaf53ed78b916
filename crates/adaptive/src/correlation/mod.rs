//! The correlation matrix `R` that the CLF methods read through products.

mod dense;
mod ring;
mod shifted;
#[cfg(feature = "fft")]
mod spectral;

use core_linalg::{Archive, Real, Scalar, Simd, State, Vector, kernels, state};
use num_traits::Float;

use crate::{Error, Observation, Shape};
use dense::Dense;
use ring::Ring;
use shifted::{Rest, Shifted};

/// The least ridge, as a share of the trace. Without it, rounding in the directions that a tone or
/// a constant never excites grows into the weights.
const RIDGE_FLOOR: f64 = 1e-6;
/// From a regressor of this size, six FFTs take less time than one pass over the matrix.
#[cfg(feature = "fft")]
const SPECTRAL_BYTES: usize = 1536;

/// `R = S + (ρ + ν)·I`, where `ν` is the damping and `S ← λ·S + x·xᴴ`.
///
/// The ridge `ρ` fades like `S` until it meets a floor. Raising it leaves the residual alone, so
/// the penalty that it adds is centred on the present weights and does not pull them to zero.
#[derive(Clone, Debug)]
pub struct Correlation<T: Scalar> {
    store: Kind<T>,
    lambda: f64,
    first_ridge: f64,
    ridge: f64,
    /// A further multiple of the identity, which fades alike and which the solver may reset.
    pub(crate) damping: f64,
    trace: f64,
    /// `Σλᵏ`: how many samples `S` remembers.
    samples: f64,
}

state!([T: Scalar] Correlation<T> { store, ridge, damping, trace, samples });

/// How a CLF method keeps `R`. The result is the same, to rounding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Store {
    /// Whichever is faster.
    #[default]
    Automatic,
    /// As a matrix: `O(M²)` time and memory, for any shape of up to 8192 weights.
    Matrix,
    /// As one column, with products by FFT: `O(M log M)` time and `O(M)` memory. It needs one channel, and a
    /// memory of at least half the taps.
    #[cfg(feature = "fft")]
    Spectral,
}

#[derive(Clone, Debug)]
enum Kind<T: Scalar> {
    Dense(Dense<T>),
    Shifted(Shifted<T>),
}

impl<T: Scalar> State for Kind<T> {
    fn transfer(&mut self, archive: &mut Archive) {
        match self {
            Self::Dense(dense) => dense.transfer(archive),
            Self::Shifted(shifted) => shifted.transfer(archive),
        }
    }
}

impl<T: Scalar> Correlation<T> {
    /// Starts from `R = ridge·I`, for a `method` that needs only products. With `in_blocks` those are rare.
    #[cfg_attr(not(feature = "fft"), expect(unused_variables, reason = "there is no choice"))]
    pub(crate) fn new(
        method: &'static str,
        shape: Shape,
        lambda: T::Real,
        ridge: f64,
        store: Store,
        in_blocks: bool,
    ) -> Result<Self, Error> {
        #[cfg(feature = "fft")]
        {
            // Undoing the fade across the taps magnifies rounding by `λ⁻ᴹ`.
            let (lambda, taps) = (lambda.wide(), shape.taps);
            let accurate = (1.0 - lambda) * taps as f64 <= 2.0;
            let quicker = in_blocks || taps * size_of::<T>() >= SPECTRAL_BYTES;
            if store == Store::Spectral
                || store == Store::Automatic
                    && accurate
                    && quicker
                    && shape.check_line(method).is_ok()
            {
                shape.check_line("the spectral store")?;
                crate::require(
                    "forgetting_factor",
                    lambda,
                    accurate,
                    "at least 1 − 2/taps for the spectral store",
                )?;
                let rest = Rest::Spectral(spectral::Spectral::new(taps, lambda).into());
                return Ok(Self::of(
                    Kind::Shifted(Shifted::new(shape, lambda, rest)),
                    shape,
                    lambda,
                    ridge,
                ));
            }
        }
        shape.check_matrix(method).map(|()| Self::matrix(shape, lambda, ridge))
    }

    /// Starts from `R = ridge·I`, in whichever matrix suits the shape.
    pub fn matrix(shape: Shape, lambda: T::Real, ridge: f64) -> Self {
        // A small matrix is quicker to update than to turn in a ring, but over a long memory the
        // rounding of its sums would call for a large ridge.
        let memory = (1.0 - lambda.wide()).recip();
        let small = shape.weights() * size_of::<T>() <= 128;
        let store = if shape.taps < 4 || small && Self::rounding(memory) < 10.0 * RIDGE_FLOOR {
            Kind::Dense(Dense::new(shape.weights(), lambda))
        } else {
            Kind::Shifted(Shifted::new(shape, lambda.wide(), Rest::Ring(Ring::new(shape))))
        };
        Self::of(store, shape, lambda.wide(), ridge)
    }

    fn of(store: Kind<T>, shape: Shape, lambda: f64, ridge: f64) -> Self {
        let trace = shape.weights() as f64 * ridge;
        Self { store, lambda, first_ridge: ridge, ridge, damping: 0.0, trace, samples: 0.0 }
    }

    /// The share of the trace that rounding can reach in the dense store's sums of `samples` terms.
    #[inline(always)]
    fn rounding(samples: f64) -> f64 {
        T::Real::epsilon().wide() * samples / 10.0
    }

    /// Starts again.
    pub fn reset(&mut self) {
        let order = match &mut self.store {
            Kind::Dense(dense) => dense.reset(),
            Kind::Shifted(shifted) => shifted.reset(),
        };
        (self.ridge, self.damping, self.samples) = (self.first_ridge, 0.0, 0.0);
        self.trace = order as f64 * self.ridge;
    }

    /// `ρ`.
    pub fn ridge(&self) -> f64 {
        self.ridge
    }

    /// Takes in a regressor, and returns the factor by which the past has faded.
    ///
    /// The shifted store cannot jump over samples. It is first fed those that it missed, which
    /// then count as evidence that the present weights are right.
    #[inline(always)]
    pub fn update<S: Simd>(&mut self, simd: S, observation: Observation<T>) -> f64 {
        let mut faded = self.lambda;
        if observation.skipped > 0 {
            faded *= self.catch_up(simd, observation);
        }
        let rounding = match &mut self.store {
            Kind::Dense(dense) => {
                dense.push(simd, observation.x);
                Self::rounding(self.samples)
            }
            // Its sums are kept in double precision.
            Kind::Shifted(shifted) => {
                shifted.push(simd, observation.x);
                0.0
            }
        };
        self.account(observation.energy);
        self.ridge = self.ridge.larger(RIDGE_FLOOR.larger(rounding) * self.trace);
        faded
    }

    #[inline(always)]
    fn catch_up<S: Simd>(&mut self, simd: S, observation: Observation<T>) -> f64 {
        let mut faded = 1.0;
        for age in (1..=observation.skipped.min(observation.x.len())).rev() {
            let Kind::Shifted(shifted) = &mut self.store else { break };
            if let Some(energy) = shifted.replay(simd, observation.x, age) {
                self.account(energy);
                faded *= self.lambda;
            }
        }
        faded
    }

    #[inline(always)]
    fn account(&mut self, energy: T::Real) {
        self.trace = self.lambda * self.trace + energy.wide();
        self.samples = self.lambda * self.samples + 1.0;
        self.ridge *= self.lambda;
        self.damping *= self.lambda;
    }

    /// `column ← R[.., k]`.
    #[inline(always)]
    pub fn column<S: Simd>(&mut self, simd: S, k: usize, column: &mut Vector<T>) {
        match &mut self.store {
            Kind::Dense(dense) => dense.column(simd, k, column),
            Kind::Shifted(shifted) => shifted.ring_mut().column(simd, k, column),
        }
        column[k] += (self.ridge + self.damping).convert();
    }

    /// `S[k, k]`: the diagonal without the ridge.
    pub fn power(&self, k: usize) -> T::Real {
        match &self.store {
            Kind::Dense(dense) => dense.diagonal(k),
            Kind::Shifted(shifted) => shifted.ring().diagonal(k),
        }
    }

    /// Replaces `z` with a multiple of about `R⁻¹·z`, if the store has a cheap way.
    #[cfg_attr(not(feature = "fft"), expect(unused_variables, reason = "no store has"))]
    pub(crate) fn precondition(&mut self, z: &mut Vector<T>) {
        #[cfg(feature = "fft")]
        if let Kind::Shifted(shifted) = &mut self.store {
            shifted.precondition(z, self.ridge + self.damping);
        }
    }

    /// `q ← R·p`.
    #[inline(always)]
    pub fn multiply<S: Simd>(&mut self, simd: S, q: &mut Vector<T>, p: &Vector<T>) {
        match &mut self.store {
            Kind::Dense(dense) => dense.multiply(simd, q, p),
            Kind::Shifted(shifted) => shifted.multiply(simd, q, p),
        }
        kernels::add_scaled(simd, q, (self.ridge + self.damping).convert(), p);
    }
}
