//! The least-squares lattice.

use core::iter::zip;

use core_linalg::{Real, Scalar, Simd, Vector, dispatch, kernels, state};
use num_traits::{Float, one, zero};

use super::window::{Window, window_setters};
use crate::{
    Block, Error, Method, Observation, Protection, Shape, Solver, require, require_positive,
};

/// The taps take the square of this many steps to work out.
const MAX_TAPS: usize = 1 << 14;
/// No stage's error energy counts as less than this share of the input's. A tone would otherwise leave the
/// later stages to fit rounding.
const ENERGY_FLOOR: f64 = 1e-7;

/// [`Rls`](crate::Rls) for one delay line, in `O(M)` time and memory.
///
/// This is the a priori lattice with error feedback, which keeps no inverse and is stable in `f32`. Stage `m`
/// holds the errors of predicting the newest and the oldest of `m + 1` samples from the rest:
///
/// ```text
/// f[m+1] = f[m] + conj(κf)·b′[m]     b[m+1] = b′[m] + conj(κb)·f[m]     e[m+1] = e[m] − conj(h)·b[m]
/// ```
///
/// where `b′` is `b` a sample ago, and each coefficient takes an exact least-squares step. The taps are worked
/// out when they are asked for, in `O(M²)`.
///
/// Unlike the other methods, it forgets the response at frequencies that the input has stopped exciting.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Lattice {
    window: Window,
}

impl Lattice {
    window_setters!();
}

impl<T: Scalar> Method<T> for Lattice {
    const NAME: &'static str = "lattice";

    type Solver = LatticeSolver<T>;

    fn solver(&self, shape: Shape) -> Result<Self::Solver, Error> {
        let (taps, lambda) =
            (shape.check_line("the lattice")?, self.window.lambda::<T::Real>(shape)?);
        if taps > MAX_TAPS {
            return Err(Error::TooManyWeights {
                method: "the lattice",
                weights: taps,
                limit: MAX_TAPS,
            });
        }
        let remembers = (1.0 - lambda.wide()) * taps as f64 <= 4.0;
        require(
            "forgetting_factor",
            lambda.wide(),
            remembers,
            "at least 1 − 4/taps for the lattice",
        )?;
        self.window
            .regularization
            .map(|ridge| require_positive::<T>("regularization", ridge))
            .transpose()?;
        let [start, kappa_f, kappa_b, h, b, k, new_b, f, e] = [(); 9].map(|()| Vector::zeros(taps));
        let [forward, backward, inverse_backward, gamma, inverse_gamma] =
            [(); 5].map(|()| Vector::zeros(taps));
        Ok(LatticeSolver {
            window: self.window,
            lambda,
            silent_for: None,
            start,
            has_start: false,
            kappa_f,
            kappa_b,
            h,
            b,
            k,
            forward,
            backward,
            inverse_backward,
            gamma,
            new_b,
            f,
            e,
            inverse_gamma,
            predictors: [(); 4].map(|()| Vector::zeros(taps)),
        })
    }
}

/// The state of [`Lattice`].
#[derive(Clone, Debug)]
pub struct LatticeSolver<T: Scalar> {
    window: Window,
    lambda: T::Real,
    /// The zeros since the last sound, if there has been one.
    silent_for: Option<usize>,
    /// Given weights, to which the lattice adds its own.
    start: Vector<T>,
    has_start: bool,
    kappa_f: Vector<T>,
    kappa_b: Vector<T>,
    h: Vector<T>,
    b: Vector<T>,
    /// `γ·b / B`: each stage's gain.
    k: Vector<T>,
    /// The energies `F` and `B` of the two errors, and the ratio `γ` of a posteriori to a priori errors.
    forward: Vector<T::Real>,
    backward: Vector<T::Real>,
    inverse_backward: Vector<T::Real>,
    gamma: Vector<T::Real>,
    /// Scratch. Element `m` of the last three is what stage `m` hands on.
    new_b: Vector<T>,
    f: Vector<T>,
    e: Vector<T>,
    inverse_gamma: Vector<T::Real>,
    predictors: [Vector<T::Wide>; 4],
}

state!([T: Scalar] LatticeSolver<T> {
    silent_for, start, has_start, kappa_f, kappa_b, h, b, k, forward, backward, inverse_backward, gamma
} if |lattice| lattice.silent_for <= Some(lattice.b.len()));

/// Replaces terms with `start` plus their running sum. Four at a time, the additions do not wait on each other.
#[inline(always)]
fn accumulate<T: Scalar>(mut sum: T, terms: &mut [T]) {
    let (groups, rest) = terms.as_chunks_mut();
    for group in groups {
        let [a, b, c, d] = *group;
        *group = [sum + a, sum + (a + b), sum + (a + b) + c, sum + ((a + b) + (c + d))];
        sum = group[3];
    }
    for term in rest {
        sum += *term;
        *term = sum;
    }
}

impl<T: Scalar> LatticeSolver<T> {
    /// The state that `R = ridge·diag(λ⁻ᵐ)` stands for, unless the `opening` samples are silent.
    #[cold]
    fn begin(&mut self, opening: &[T]) {
        let loudest = opening.iter().fold(zero(), |loudest, x| x.abs2().larger(loudest));
        if loudest <= Float::min_positive_value() {
            return;
        }
        let ridge = self.window.regularization.map_or(loudest, Real::of);
        self.silent_for = Some(0);
        for vector in [&mut self.kappa_f, &mut self.kappa_b, &mut self.h, &mut self.b, &mut self.k]
        {
            vector.clear();
        }
        self.forward.fill(ridge);
        self.gamma.fill(one());
        for m in 0..self.b.len() {
            self.backward[m] = ridge * self.lambda.powi(-(m as i32));
            self.inverse_backward[m] = self.backward[m].recip_or_zero();
        }
    }

    /// Takes a sample and returns the error. With no `desired` sample it confirms its own output.
    #[inline(always)]
    fn advance(&mut self, x: T, desired: Option<T>, gain: T) -> T {
        let (taps, heard) = (self.b.len(), x.abs2() > Float::min_positive_value());
        self.silent_for =
            if heard { Some(0) } else { self.silent_for.map(|zeros| taps.min(zeros + 1)) };
        if self.silent_for.is_none_or(|zeros| zeros == taps) {
            return desired.unwrap_or_default();
        }
        let (lambda, inner) = (self.lambda, taps - 1);
        let floor = (lambda * self.backward[0] + x.abs2()) * Real::of(ENERGY_FLOOR);
        let floor = floor.larger(Float::min_positive_value());

        self.f[0] = x;
        products(&mut self.f[1..], &self.kappa_f[..inner], &self.b[..inner]);
        accumulate(x, &mut self.f[1..]);
        self.new_b[0] = x;
        predict(
            (&mut self.new_b[1..], &mut self.kappa_f[..inner], &mut self.kappa_b[..inner]),
            &mut self.forward[..inner],
            (&self.f, &self.b, &self.k, &self.gamma),
            [lambda, floor],
        );
        core::mem::swap(&mut self.b, &mut self.new_b);

        products(&mut self.e, &self.h, &self.b);
        accumulate(T::zero(), &mut self.e);
        let novelties =
            zip(&self.b[..], &self.inverse_backward[..]).map(|(b, &inverse)| b.abs2() * inverse);
        zip(&mut self.inverse_gamma[1..], novelties).for_each(|(term, novelty)| *term = novelty);
        self.inverse_gamma[0] = lambda;
        accumulate(lambda, &mut self.inverse_gamma[1..]);
        let (y, d) = (self.e[inner], desired.unwrap_or(self.e[inner]));
        estimate(
            (&mut self.h, &mut self.k),
            (&mut self.gamma, &mut self.backward, &mut self.inverse_backward),
            (&self.b, &self.e, &self.inverse_gamma),
            // A gain on the step is a change of the desired sample.
            if gain == T::one() { d } else { y + gain.conj() * (d - y) },
            [lambda, floor],
        );
        d - y
    }
}

// The loops are functions of their own so that the compiler knows that their slices do not overlap.

#[inline(always)]
fn products<T: Scalar>(products: &mut [T], coefficients: &[T], values: &[T]) {
    zip(products, zip(coefficients, values))
        .for_each(|(product, (c, &value))| *product = c.conj() * value);
}

/// Finds the new backward errors, and updates the reflection coefficients.
#[inline(always)]
#[allow(clippy::type_complexity, reason = "the tuples only group the slices")]
fn predict<T: Scalar>(
    (new_b, kappa_f, kappa_b): (&mut [T], &mut [T], &mut [T]),
    forward: &mut [T::Real],
    (f, b, k, gamma): (&[T], &[T], &[T], &[T::Real]),
    [lambda, floor]: [T::Real; 2],
) {
    let len = forward.len();
    let (new_b, kappa_f, kappa_b) = (&mut new_b[..len], &mut kappa_f[..len], &mut kappa_b[..len]);
    let (next_f, f, b, k, gamma) = (&f[1..][..len], &f[..len], &b[..len], &k[..len], &gamma[..len]);
    for m in 0..len {
        new_b[m] = b[m] + kappa_b[m].conj() * f[m];
        forward[m] = (lambda * forward[m] + gamma[m] * f[m].abs2()).larger(floor);
        kappa_f[m] -= k[m] * next_f[m].conj();
        kappa_b[m] -= f[m].scale(gamma[m] / forward[m]) * new_b[m].conj();
    }
}

/// Updates the gains, and the coefficients that estimate `d`. `outputs` are those of each order.
#[inline(always)]
#[allow(clippy::type_complexity, reason = "the tuples only group the slices")]
fn estimate<T: Scalar>(
    (h, k): (&mut [T], &mut [T]),
    (gamma, backward, inverse): (&mut [T::Real], &mut [T::Real], &mut [T::Real]),
    (b, outputs, inverse_gamma): (&[T], &[T], &[T::Real]),
    d: T,
    [lambda, floor]: [T::Real; 2],
) {
    let len = h.len();
    let (k, gamma, backward, inverse) =
        (&mut k[..len], &mut gamma[..len], &mut backward[..len], &mut inverse[..len]);
    let (b, outputs, inverse_gamma) = (&b[..len], &outputs[..len], &inverse_gamma[..len]);
    for m in 0..len {
        gamma[m] = lambda / inverse_gamma[m];
        backward[m] = (lambda * backward[m] + gamma[m] * b[m].abs2()).larger(floor);
        inverse[m] = backward[m].recip();
        k[m] = b[m].scale(gamma[m] * inverse[m]);
        h[m] += k[m] * (d - outputs[m]).conj();
    }
}

impl<T: Scalar> Solver<T> for LatticeSolver<T> {
    const HAS_BLOCK_FORM: bool = true;
    const HAS_OWN_FORM: bool = true;

    fn update<S: Simd>(&mut self, _: S, _: &mut Vector<T>, _: Observation<T>) {
        unreachable!("the lattice is built only for a delay line, which gives it blocks");
    }

    fn update_block<S: Simd>(&mut self, _: S, w: &mut Vector<T>, block: Block<T>) -> bool {
        if self.silent_for.is_none() {
            self.start.copy_from_slice(w);
            self.has_start = w.iter().any(|w| !w.is_zero());
        }
        let lattice = self;
        dispatch!(<T> |simd, lattice: &'a mut LatticeSolver<T>, block: Block<'a, T>| -> () {
            let Block { line, samples, errors, gain, skipped, .. } = block;
            if lattice.has_start {
                for (age, error) in errors[..samples].iter_mut().enumerate() {
                    lattice.e.copy_from_slice(&line[age..][..lattice.start.len()]);
                    *error -= kernels::dots(simd, &lattice.start, [&lattice.e])[0];
                }
            }
            for age in (0..samples + skipped.min(lattice.b.len() - 1)).rev() {
                if lattice.silent_for.is_none() {
                    lattice.begin(&line[age.min(samples - 1)..=age]);
                }
                let error = lattice.advance(line[age], errors[..samples].get(age).copied(), gain);
                errors[..samples].iter_mut().skip(age).take(1).for_each(|slot| *slot = error);
            }
        });
        true
    }

    /// Builds the predictors of each order from the last. The backward one is needed as it was a sample ago,
    /// which the gain vector gives.
    fn write_weights(&mut self, w: &mut Vector<T>) {
        if self.silent_for.is_none() {
            return;
        }
        let Self { predictors: [forward, backward, gain, sum], .. } = self;
        let taps = w.len();
        for vector in [&mut *forward, backward, gain, sum] {
            vector.clear();
        }
        // The backward predictor lies at the end of its vector, so that it grows at its start.
        (forward[0], backward[taps - 1]) = (one(), one());
        for m in 0..taps {
            let [h, k, b, kappa_f, kappa_b] =
                [&self.h, &self.k, &self.b, &self.kappa_f, &self.kappa_b]
                    .map(|v| v[m].convert::<T::Wide>());
            for (c, (g, w)) in zip(&mut backward[taps - 1 - m..], zip(&mut gain[..], &mut sum[..]))
            {
                *w += h * *c;
                (*c, *g) = (*c + *g * b.conj(), *g + k * *c);
            }
            if m + 1 < taps {
                for (a, c) in zip(&mut forward[..], &mut backward[taps - 2 - m..]) {
                    (*a, *c) = (*a + kappa_f * *c, *c + kappa_b * *a);
                }
            }
        }
        zip(&mut w[..], zip(&self.start[..], &sum[..]))
            .for_each(|(w, (&start, sum))| *w = start + sum.convert());
    }

    fn reset(&mut self) {
        (self.silent_for, self.backward[0]) = (None, zero());
    }

    fn protection(&self) -> Protection {
        self.window.protection()
    }
}
