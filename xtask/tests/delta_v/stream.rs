//! Random cases, and a filter run over one beside the oracle.

use adaptive::{Complex64 as C, Descent, Method, Scalar, Shape, Store};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner};
use simulate::{Random, autoregressive};

use crate::oracle::{Equations, dot, epsilon, minus, norm, wide};
use crate::subject::{Setting, Subject};

const SAMPLES: usize = 60;

#[derive(Clone, Debug)]
pub struct Case {
    pub setting: Setting,
    pub shape: Shape,
    pub lambda: f64,
    /// The regularisation. Without one, the filter is at its defaults and damps itself.
    pub ridge: Option<f64>,
    /// The size of both signals.
    pub level: f64,
    /// Whether steepest descent takes the printed direction.
    pub printed: bool,
    /// The size and angle of δ.
    delta: (f64, f64),
    /// The pole that colours the input.
    colour: f64,
    pub seed: u64,
    samples: usize,
}

/// Dense and shifted stores, one channel and several, and matrices of more than one panel.
fn shapes() -> impl Strategy<Value = Shape> {
    prop_oneof![
        6 => (1..=12usize).prop_map(Shape::from),
        3 => (2..=6usize, 2..=3usize).prop_map(|(taps, channels)| Shape { taps, channels }),
        3 => (2..=12usize).prop_map(Shape::regressors),
        3 => (17..=36usize).prop_map(Shape::from),
        1 => Just(Shape { taps: 12, channels: 3 }),
        1 => Just(Shape::regressors(35)),
    ]
}

prop_compose! {
    fn cases(setting: Setting)(
        shape in shapes(),
        lambda in prop_oneof![0.9..1.0, Just(1.0)],
        ridge in prop::option::of(prop_oneof![1 => Just(0.0), 3 => 0.01..10.0]),
        exponent in -6.0..6.0,
        printed: bool,
        delta in (prop_oneof![Just(0.0), 0.0..0.9], 0.0..std::f64::consts::TAU),
        colour in -0.8..0.8,
        seed: u64,
    ) -> Case {
        // A blind filter is always given a ridge, and scales its input to unit power.
        let level = if setting.blind { 1.0 } else { 10f64.powf(exponent) };
        let ridge = if setting.blind { Some(ridge.map_or(1.0, |ridge: f64| ridge.max(1.0))) } else { ridge };
        let shape = if setting.constrained && shape.weights() < 4 { Shape::from(4) } else { shape };
        // The spectral store takes one channel, and a memory of at least half its taps.
        let (shape, lambda) = match (setting.store, shape.weights().max(2)) {
            (Store::Spectral, taps) => (Shape::from(taps), f64::max(lambda, 1.0 - 1.99 / taps as f64)),
            _ => (shape, lambda),
        };
        let ridge = ridge.map(|ridge| ridge * level * level);
        Case { setting, shape, lambda, ridge, level, printed, delta, colour, seed, samples: SAMPLES }
    }
}

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` override the count and the seed.
pub fn for_all_cases(setting: Setting, property: impl Fn(&Case) -> TestCaseResult) {
    let fixed = Config { cases: 48, rng_seed: RngSeed::Fixed(2008), ..Config::default() };
    let config = proptest::test_runner::contextualize_config(fixed);
    // Cases that a property sets aside must stay a minority.
    let config = Config { max_global_rejects: config.cases, failure_persistence: None, ..config };
    if let Err(failure) = TestRunner::new(config).run(&cases(setting), |case| property(&case)) {
        panic!("{failure}");
    }
}

/// What a CLF solver shows of itself.
pub struct Reading {
    pub residual: Vec<C>,
    pub direction: Vec<C>,
    pub ridge: f64,
    pub damping: f64,
    pub descent: Descent,
}

/// One sample of a CLF filter's life.
pub struct Step<'a> {
    /// With this sample in them.
    pub equations: &'a Equations,
    /// The same after the step, when the damping may have changed.
    pub next_equations: &'a Equations,
    pub before: Vec<C>,
    pub after: Vec<C>,
    pub direction_before: Vec<C>,
    pub direction_after: Vec<C>,
    pub carried_residual: Vec<C>,
    pub descent: Descent,
    pub delta: C,
    /// Bounds on what rounding has done to `g`, to `w` in this step, and to the running cost.
    pub residual_rounding: f64,
    pub weight_rounding: f64,
    pub cost_rounding: f64,
}

impl Step<'_> {
    /// A bound on what rounding has done to the cost in this step.
    pub fn step_cost_rounding(&self) -> f64 {
        2.0 * norm(&minus(&self.after, &self.before)) * self.residual_rounding
            + 2.0 * norm(&self.equations.residual(&self.before)) * self.weight_rounding
            + 64.0 * f64::EPSILON * self.equations.cost(&self.before)
    }
}

impl Case {
    /// `1 + δ`.
    pub fn gain<T: Scalar>(&self) -> T {
        (1.0 + C::from_polar(self.delta.0, self.delta.1)).convert()
    }

    /// The same with a real `δ` beyond 1 or −1, on a stream too short for the weights to run away.
    pub fn overshooting(&self) -> Self {
        let angle = if self.seed.is_multiple_of(2) { 0.0 } else { std::f64::consts::PI };
        let samples = SAMPLES.min(self.shape.taps + 10);
        Self { delta: (1.02 + self.delta.0 / 4.0, angle), samples, ..self.clone() }
    }

    /// Each frame, the regressor that it completes, and the desired sample.
    pub fn samples<T: Scalar>(&self) -> impl Iterator<Item = (Vec<T>, Vec<C>, T)> {
        let (mut random, Shape { channels, .. }) = (Random::new(self.seed), self.shape);
        let mut drive = random.white::<T>(SAMPLES * channels, self.level);
        // A first sample that was tiny by chance would make the level guard restart the filter.
        drive[0] = self.level.convert();
        let input = autoregressive(&drive, &[self.colour]);
        let plant = wide(&random.plant::<T>(self.shape.weights()));
        let mut x = vec![C::ZERO; plant.len()];
        (0..self.samples).map(move |n| {
            let frame = input[n * channels..][..channels].to_vec();
            x.rotate_right(channels);
            x[..channels].copy_from_slice(&wide(&frame));
            let noise = random.gaussian::<T>().convert::<C>() * self.level;
            (frame, x.clone(), (dot(&plant, &x) + noise).convert())
        })
    }

    pub fn steps<T: Scalar, M: Method<T>>(
        &self,
        method: M,
        read: impl Fn(&M::Solver) -> Reading,
        mut check: impl FnMut(&Step) -> TestCaseResult,
    ) -> TestCaseResult {
        let mut subject = Subject::<T, M>::new(self, method)?;
        let delta = self.gain::<T>().convert::<C>() - 1.0;
        let mut equations =
            Equations::new::<T>(self, self.ridge.unwrap_or(0.0), subject.free_weights());
        let (mut residual_rounding, mut cost_rounding) = (0.0, 0.0);

        for (frame, x, d) in self.samples::<T>() {
            let (before, earlier) = (subject.free_weights(), read(subject.solver()));
            let Some(sample) = subject.step(&frame, &x, d)? else { continue };
            let (after, later) = (subject.free_weights(), read(subject.solver()));
            let (direction_before, Reading { residual, direction, ridge, damping, descent }) =
                (earlier.direction, later);
            equations.observe(&sample.regressor, sample.target);
            equations.raise_ridge(ridge, &before);
            let mut next_equations = equations.clone();
            next_equations.set_damping(damping, &after);

            // Rounding errors of successive samples add as independent ones do, and fade.
            let weight_rounding =
                4.0 * epsilon::<T>() * sample.size.max(norm(&before)).max(norm(&after));
            let fresh = 4.0 * epsilon::<T>() * sample.gradient_size
                + equations.trace().max(next_equations.trace()) * weight_rounding;
            residual_rounding = f64::hypot(equations.lambda * residual_rounding, fresh);
            cost_rounding = equations.lambda * cost_rounding
                + 2.0 * norm(&minus(&after, &before)) * residual_rounding
                + 64.0 * epsilon::<T>() * (equations.cost(&before) + sample.error_size.powi(2));

            check(&Step {
                equations: &equations,
                next_equations: &next_equations,
                before,
                after,
                direction_before,
                direction_after: direction,
                carried_residual: residual,
                descent,
                delta,
                residual_rounding,
                weight_rounding,
                cost_rounding,
            })?;
            equations = next_equations;
        }
        Ok(())
    }
}
