//! The trainers of the thesis's chapter 4, which move the margins `b` as well as `x`.

use alloc::vec::Vec;
use core::iter::zip;

use adaptive::{check_length, require, require_positive};
use core_linalg::batch::{Driver, Iteration, Stop};
use core_linalg::clf::{Parabola, is_weak};
use core_linalg::{Real, Vector};
use num_traits::Float;

use crate::preconditioner::{MAX_FEATURES, Preconditioner};
use crate::{Error, Patterns};

/// How a [`Batch`] lowers `V = rᵀr`, where `r = b − A·x`. The gradient has the parts `gx = Aᵀr` and
/// `gb = |r| − r`, and moves `r` along `g = A·gx − gb`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// `b += (μ/2)·gb`, with `x` the least-squares solution for `b`.
    HoKashyap {
        /// `μ`, above 0 and at most 2.
        step_size: f64,
    },
    /// The same for `b`, but `x` takes a gradient step of `1 / λ_max(AᵀA)`.
    AdaptiveHoKashyap {
        /// `μ`, above 0 and at most 2.
        step_size: f64,
    },
    /// CGA, after Nagaraja and Bose: sums of gradients, each divided by its square.
    Restarted {
        /// The steps after which the sum starts again.
        period: usize,
    },
    /// SDP-CLF: the best step along the gradient.
    SteepestDescent,
    /// CGP-CLF: the best step along a conjugate direction. It turns back to the gradient when `β < 0` or the
    /// direction is weak, so `b` never falls.
    ConjugateGradient,
    /// CGP-CLF as printed, which can make `b` negative and end on a wrong hyperplane.
    UnguardedConjugateGradient,
}

/// A direction for `x` and `b`, and the one in which it takes `r` down.
#[derive(Clone, Debug)]
struct Move {
    x: Vector<f64>,
    b: Vector<f64>,
    r: Vector<f64>,
}

impl Move {
    fn combine(&mut self, beta: f64, weight: f64, other: &Self) {
        self.x.combine(beta, weight, &other.x);
        self.b.combine(beta, weight, &other.b);
        self.r.combine(beta, weight, &other.r);
    }
}

/// Looks for `x` and `b > 0` with `A·x = b`, from `x = 0` and `b = 1`. A step costs one product with `A`
/// and one with `Aᵀ`.
///
/// On classes that overlap, `|r|` never reaches the tolerance. [`Trainer`](crate::Trainer) is the one to use.
#[derive(Clone, Debug)]
pub struct Batch<'a> {
    patterns: &'a Patterns<'a>,
    rule: Rule,
    /// Ho-Kashyap's `(AᵀA)⁻¹`, and the adaptive form's step.
    inverse: Option<Preconditioner<'a>>,
    x_step: f64,
    x: Vector<f64>,
    b: Vector<f64>,
    r: Vector<f64>,
    g: Move,
    p: Move,
    steps: usize,
    change: f64,
}

impl<'a> Batch<'a> {
    /// The thesis's stopping rule.
    pub const DRIVER: Driver = Driver { tolerance: 1e-3, max_steps: 1000 };

    /// Checks the rule's parameters.
    pub fn new(patterns: &'a Patterns<'a>, rule: Rule) -> Result<Self, Error> {
        let (mut inverse, mut x_step) = (None, 0.0);
        if let Rule::HoKashyap { step_size: mu } | Rule::AdaptiveHoKashyap { step_size: mu } = rule
        {
            require("step_size", mu, mu > 0.0 && mu <= 2.0, "above 0 and at most 2")?;
        }
        match rule {
            Rule::HoKashyap { .. } => inverse = Some(normal_inverse("Ho-Kashyap", patterns, 0.0)?),
            Rule::AdaptiveHoKashyap { .. } => x_step = largest_eigenvalue(patterns).recip(),
            Rule::Restarted { period } => _ = require("period", 0.0, period > 0, "at least 1")?,
            _ => {}
        }
        let g = Move { x: patterns.per_column(), b: patterns.per_row(), r: patterns.per_row() };
        let (p, Move { x, mut b, r }) = (g.clone(), g.clone());
        b.fill(1.0);
        let mut batch =
            Self { patterns, rule, inverse, x_step, x, b, r, g, p, steps: 0, change: 0.0 };
        batch.refresh();
        Ok(batch)
    }

    /// Starts from the hyperplane `x`, which Ho-Kashyap ignores, and the positive margins `b`.
    pub fn start_from(mut self, x: &[f64], b: &[f64]) -> Result<Self, Error> {
        check_length("x", x, self.x.len())?;
        check_length("b", b, self.b.len())?;
        x.iter().try_for_each(|&x| require("a weight", x, x.is_finite(), "finite").map(drop))?;
        b.iter().try_for_each(|&b| require_positive::<f64>("a margin", b).map(drop))?;
        (self.x, self.b) = (x.into(), b.into());
        self.refresh();
        Ok(self)
    }

    /// The hyperplane.
    pub fn x(&self) -> &[f64] {
        &self.x
    }

    /// The margins.
    pub fn b(&self) -> &[f64] {
        &self.b
    }

    /// The `ΔV` predicted for the last step.
    pub fn change(&self) -> f64 {
        self.change
    }

    /// Sets `g` to the rule's plain direction.
    fn find_gradient(&mut self) {
        let Self { patterns, r, g, .. } = self;
        let (share, in_x) = match self.rule {
            Rule::HoKashyap { step_size } => (step_size / 2.0, [0.0, 1.0]),
            Rule::AdaptiveHoKashyap { step_size } => (step_size / 2.0, [self.x_step; 2]),
            Rule::Restarted { .. } => (1.0, [2.0, 0.0]),
            _ => (1.0, [1.0, 0.0]),
        };
        for (r, (gb, pull)) in zip(&r[..], zip(&mut g.b[..], &mut g.r[..])) {
            *gb = share * (r.abs() - r);
            *pull = in_x[0] * r + in_x[1] * *gb;
        }
        patterns.multiply_transposed(&mut g.x, &mut g.r);
        if let Some(inverse) = &self.inverse {
            inverse.apply(&mut g.x);
        }
        patterns.multiply(&mut g.r, &g.x);
        g.r.add_scaled(-1.0, &g.b);
    }
}

impl Iteration for Batch<'_> {
    type Gain = f64;

    fn step(&mut self, gain: f64) -> Result<(), Stop> {
        self.find_gradient();
        let Self { r, g, p, rule, .. } = self;
        let (beta, weight) = match *rule {
            Rule::Restarted { period } => (
                f64::from(!self.steps.is_multiple_of(period)),
                (g.x.energy() + g.b.energy()).recip_or_zero(),
            ),
            Rule::ConjugateGradient | Rule::UnguardedConjugateGradient => {
                let ([overlap, curvature], [fresh, stale]) =
                    (p.r.dot_both(&g.r, &p.r), r.dot_both(&g.r, &p.r));
                let beta = -overlap * curvature.recip_or_zero();
                let unsafe_for_b = beta < 0.0 || is_weak(beta * stale, fresh);
                (if *rule == Rule::ConjugateGradient && unsafe_for_b { 0.0 } else { beta }, 1.0)
            }
            _ => (0.0, 1.0),
        };
        p.combine(beta, weight, g);

        let [slope, curvature] = p.r.dot_both(r, &p.r);
        let along = Parabola { slope, curvature };
        if along.is_flat(r.energy()) {
            return Err(Stop::Stalled);
        }
        let fixed = matches!(rule, Rule::HoKashyap { .. } | Rule::AdaptiveHoKashyap { .. });
        let alpha = gain * if fixed { 1.0 } else { along.best_step() };
        self.x.add_scaled(alpha, &p.x);
        self.b.add_scaled(alpha, &p.b);
        r.add_scaled(-alpha, &p.r);
        (self.change, self.steps) = (along.change(alpha), self.steps + 1);
        Ok(())
    }

    /// `|b − A·x|`.
    fn residual(&self) -> f64 {
        Float::sqrt(self.r.energy())
    }

    fn refresh(&mut self) {
        if let Some(inverse) = &self.inverse {
            self.patterns.multiply_transposed(&mut self.x, &mut self.b.clone());
            inverse.apply(&mut self.x);
        }
        self.patterns.multiply(&mut self.r, &self.x);
        self.r.combine(-1.0, 1.0, &self.b);
    }
}

/// The least-squares support vector machine: the hyperplane that minimises `|w|² + gamma·|1 − A·x|²`.
pub fn ls_svm(patterns: &Patterns, gamma: f64) -> Result<Vec<f64>, Error> {
    let inverse =
        normal_inverse("LS-SVM", patterns, require_positive::<f64>("gamma", gamma)?.recip())?;
    let mut x = patterns.per_column();
    patterns.multiply_transposed(&mut x, &mut patterns.weights.clone());
    inverse.apply(&mut x);
    Ok(x.to_vec())
}

fn normal_inverse<'a>(
    method: &'static str,
    patterns: &'a Patterns<'a>,
    l2: f64,
) -> Result<Preconditioner<'a>, Error> {
    let columns = patterns.features.columns();
    if columns > MAX_FEATURES {
        return Err(Error::TooWide { method, columns, limit: MAX_FEATURES });
    }
    let mut penalty = patterns.per_column();
    penalty[..columns].fill(l2);
    let mut inverse = Preconditioner::new(patterns, &penalty);
    let factored = inverse.factor(patterns.weights.iter().copied().enumerate(), &penalty, 0.0);
    factored.then_some(inverse).ok_or(Error::Singular)
}

/// Of `AᵀA`, by the power method. Half of it would do for a stable step.
fn largest_eigenvalue(patterns: &Patterns) -> f64 {
    let (mut x, mut image, mut size) = (patterns.per_column(), patterns.per_row(), 1.0);
    x.iter_mut().zip(1..).for_each(|(x, j)| *x = 1.5 + Float::sin(f64::from(j)));
    for _ in 0..100 {
        x.iter_mut().for_each(|x| *x /= size);
        patterns.multiply(&mut image, &x);
        patterns.multiply_transposed(&mut x, &mut image);
        size = x.iter().fold(0.0, |norm, &x| Float::hypot(norm, x));
    }
    size
}
