//! The CLF trainer on the squared hinge.

use alloc::vec::Vec;
use core::iter::zip;

use adaptive::require;
use core_linalg::batch::{Driver, Iteration, Stop};
use core_linalg::clf::is_weak;
use core_linalg::{Real, Vector};
use num_traits::Float;

use crate::line_search::Line;
use crate::preconditioner::{MAX_FEATURES, Preconditioner};
use crate::{Error, Patterns};

/// The first Newton matrix is made from this many rows for each feature. The count doubles with each step,
/// as the rows that matter settle.
const FIRST_SAMPLE: f64 = 30.0;
/// How many multiplications of a blocked matrix product are worth one element read by a plain step. About
/// 15 take the same time, and a Newton step is worth several plain ones.
const BLOCKED_WORK: f64 = 100.0;

/// The weight `λⱼ` on the square of each feature's coefficient. The bias is free.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Penalty {
    /// This much on standardised features, whatever their units.
    Standardized(f64),
    /// This much on the features as they are.
    Raw(f64),
}

/// What multiplies the gradient before it is made conjugate to the last direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    /// The inverse Hessian, factored as often as the steps since the last time have paid for. With up to a
    /// few hundred dense features that is every step, and with over 4096 it is never.
    #[default]
    Cheapest,
    /// Only the implicit standardisation, which keeps no matrix.
    Standardized,
}

/// Whether some hyperplane has the classes on its two sides.
#[derive(Clone, Debug, PartialEq)]
pub enum Separability {
    /// This one does, by more than rounding. It is the first found, and may pass close to some rows.
    Separable {
        /// The weights, and then the bias.
        hyperplane: Vec<f64>,
        /// The distance to the nearest row.
        distance: f64,
    },
    /// The classes' convex hulls come within `gap` of each other, so no slab between them is wider.
    NotSeparable {
        /// In the features' units. It is at the level of the tolerance.
        gap: f64,
    },
    /// The steps ran out, or rounding ended them.
    Undecided,
}

/// Conjugate directions with exact line searches on
///
/// ```text
/// V(x) = Σ cᵢ·max(1 − (A·x)ᵢ, 0)² + Σ λⱼ·xⱼ²
/// ```
///
/// That is the thesis's `|b − A·x|²` with the best margins `b ≥ 1` put in, so `b` stays positive. A step
/// costs one product with `A` and one with `Aᵀ`. A gain from 0 to 1 lowers `V`; a larger one may not.
#[derive(Clone, Debug)]
pub struct Hinge<'a> {
    patterns: &'a Patterns<'a>,
    lambda: Vector<f64>,
    preconditioner: Preconditioner<'a>,
    direction: Direction,
    /// The work that may be spent on the next factorisation, and the rows that it may read.
    credit: f64,
    sample: f64,
    x: Vector<f64>,
    /// `1 − A·x`.
    e: Vector<f64>,
    /// `−∇V/2`, and that preconditioned.
    g: Vector<f64>,
    s: Vector<f64>,
    /// The direction, and `A·p`.
    p: Vector<f64>,
    q: Vector<f64>,
    scratch: Vector<f64>,
    value: f64,
    /// The larger of `gᵀs` and the standardised `gᵀg`: about how far `V` can still fall.
    decrement: f64,
    /// Whether there is no penalty, and every row is on its right side.
    separated: bool,
}

impl<'a> Hinge<'a> {
    /// The stopping rule of [`Trainer`](crate::Trainer).
    pub const DRIVER: Driver = Driver { tolerance: 1e-6, max_steps: 20_000 };

    /// Starts from `x = 0`.
    pub fn new(
        patterns: &'a Patterns<'a>,
        penalty: Penalty,
        direction: Direction,
    ) -> Result<Self, Error> {
        let (Penalty::Standardized(l2) | Penalty::Raw(l2)) = penalty;
        require("the penalty", l2, (0.0..=1e20).contains(&l2), "from 0 to 1e20")?;
        let [mut lambda, x, g, s, p] = [(); 5].map(|()| patterns.per_column());
        for (lambda, variance) in zip(&mut lambda[..], &patterns.statistics.variance) {
            *lambda = if penalty == Penalty::Raw(l2) { l2 } else { l2 * variance };
        }
        let [mut e, q, scratch] = [(); 3].map(|()| patterns.per_row());
        e.fill(1.0);
        let mut hinge = Self {
            patterns,
            preconditioner: Preconditioner::new(patterns, &lambda),
            direction,
            credit: 0.0,
            sample: FIRST_SAMPLE * x.len() as f64,
            lambda,
            x,
            e,
            g,
            s,
            p,
            q,
            scratch,
            value: 0.0,
            decrement: 0.0,
            separated: false,
        };
        hinge.factor_if_paid_for();
        hinge.measure();
        Ok(hinge)
    }

    /// Trains with no penalty until the answer is known, or for `max_steps`.
    pub fn separability(
        patterns: &'a Patterns<'a>,
        max_steps: usize,
    ) -> Result<Separability, Error> {
        let mut hinge = Self::new(patterns, Penalty::Raw(0.0), Direction::Cheapest)?;
        let report = Driver { max_steps, ..Self::DRIVER }.run(&mut hinge);
        Ok(match patterns.separation(&hinge.x)? {
            Some(distance) => Separability::Separable { hyperplane: hinge.x.to_vec(), distance },
            None if report.stop != Stop::Converged || hinge.separated => Separability::Undecided,
            None => hinge
                .hull_gap()
                .map_or(Separability::Undecided, |gap| Separability::NotSeparable { gap }),
        })
    }

    /// The hyperplane.
    pub fn x(&self) -> &[f64] {
        &self.x
    }

    /// The direction of the last step.
    pub fn direction(&self) -> &[f64] {
        &self.p
    }

    /// `V`.
    pub fn value(&self) -> f64 {
        self.value
    }

    /// The distance between the two classes' means, each weighted by `c·r`.
    fn hull_gap(&self) -> Option<f64> {
        let Patterns { signs, weights, .. } = self.patterns;
        let (mut v, mut totals, mut gap) =
            (self.patterns.per_row(), [0.0; 2], self.patterns.per_column());
        let side = |i: usize| usize::from(signs[i] > 0.0);
        for i in 0..v.len() {
            v[i] = weights[i] * self.e[i].max(0.0);
            totals[side(i)] += v[i];
        }
        (0..v.len()).for_each(|i| v[i] /= totals[side(i)]);
        self.patterns.multiply_transposed(&mut gap, &mut v);
        Some(Float::sqrt(gap.energy())).filter(|gap| gap.is_finite())
    }

    fn factor_if_paid_for(&mut self) {
        let (features, c, e) = (self.patterns.features, &self.patterns.weights, &self.e);
        if self.direction == Direction::Standardized || features.columns() > MAX_FEATURES {
            return;
        }
        let active = || (0..e.len()).filter(|&i| e[i] > 0.0 && c[i] > 0.0);
        let (count, order) = (active().count() as f64, self.x.len() as f64);
        let stride = Float::floor(count / self.sample).max(1.0);
        self.credit += BLOCKED_WORK * (features.values().len() + 10 * e.len()) as f64;
        self.sample *= 2.0;
        if self.credit >= order * order * (count / stride / 2.0 + order / 6.0) {
            self.credit = 0.0;
            let rows = active().step_by(stride as usize).map(|i| (i, stride * c[i]));
            // A sample can miss a rare feature, whose curvature would then seem to be nil.
            self.preconditioner.factor(rows, &self.lambda, (stride - 1.0) / e.len() as f64);
        }
    }

    /// Brings all that follows from `x` and `e` up to date.
    fn measure(&mut self) {
        let Self { patterns, lambda, x, e, g, s, scratch, .. } = self;
        for (pull, (c, e)) in zip(&mut scratch[..], zip(&patterns.weights[..], &e[..])) {
            *pull = c * e.larger(0.0);
        }
        self.value = scratch.dot(e) + weighted_dot(lambda, x, x);
        self.separated = lambda.iter().all(|&lambda| lambda == 0.0)
            && zip(&patterns.weights[..], &e[..]).all(|(&c, &e)| c == 0.0 || e < 0.5);
        patterns.multiply_transposed(g, scratch);
        (0..g.len()).for_each(|j| g[j] -= lambda[j] * x[j]);
        s.copy_from_slice(g);
        self.decrement = self.preconditioner.apply(s).max(g.dot(s));
    }
}

fn weighted_dot(weights: &[f64], a: &[f64], b: &[f64]) -> f64 {
    zip(weights, zip(a, b)).map(|(weight, (a, b))| weight * a * b).sum()
}

impl Iteration for Hinge<'_> {
    type Gain = f64;

    fn step(&mut self, gain: f64) -> Result<(), Stop> {
        let Self { patterns, lambda, x, e, g, s, p, q, scratch: z, .. } = self;
        patterns.multiply(z, s);
        let (mut overlap, mut curvature) = (weighted_dot(lambda, s, p), weighted_dot(lambda, p, p));
        for ((c, e), (z, q)) in zip(zip(&patterns.weights[..], &e[..]), zip(&z[..], &q[..])) {
            let h = if *e > 0.0 { c * q } else { 0.0 };
            (overlap, curvature) = (overlap + h * z, curvature + h * q);
        }
        let beta = -overlap * curvature.recip_or_zero();
        let [fresh, stale] = g.dot_both(s, p);
        let beta = if is_weak(beta * stale, fresh) { 0.0 } else { beta };
        p.combine(beta, 1.0, s);
        q.combine(beta, 1.0, z);

        let penalty = [weighted_dot(lambda, x, p), weighted_dot(lambda, p, p)];
        let alpha = Line { c: &patterns.weights, e, q, penalty }.minimum();
        if alpha * (fresh + beta * stale) <= f64::EPSILON * self.value {
            return Err(Stop::Stalled);
        }
        x.add_scaled(gain * alpha, p);
        e.add_scaled(-gain * alpha, q);
        self.factor_if_paid_for();
        self.measure();
        Ok(())
    }

    /// The root of the share of `V` that is still to be gained.
    fn residual(&self) -> f64 {
        if self.separated { 0.0 } else { Float::sqrt(self.decrement * self.value.recip_or_zero()) }
    }

    fn refresh(&mut self) {
        self.patterns.multiply(&mut self.e, &self.x);
        self.e.iter_mut().for_each(|e| *e = 1.0 - *e);
        self.measure();
    }
}
