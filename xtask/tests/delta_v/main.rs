//! The ΔV suites: what is true of each filter at every sample, for all four scalars.
//!
//! With a step of `(1 + δ)·α`, and `g̃` the residual of the old weights on the new equations:
//!
//! - P1: the residual that the filter carries is `b − R·w`.
//! - P2: CG-CLF and SD-CLF on the cost change it by `−(1 − |δ|²)·|pᴴg̃|² / pᴴRp`.
//! - P3: SD-CLF on the residual changes `gᴴg` by `−(1 − |δ|²)·|qᴴg̃|² / qᴴq`.
//!   So both fall for `|δ| < 1`, and rise for `|δ| > 1`.
//! - P4: each direction of CG-CLF is `R`-conjugate to the last.
//! - P5: RLS solves `R·w = b`, and its error after the update is `e·(1 − (1 + δ)*·c·xᴴu)`.
//! - P6: constrained weights keep `Cᴴw = f`, and follow the papers' projected recursions.
//! - P7: a block update lowers the cost by what it reports, and the weights rest between updates.
//!
//! The sparse filters' properties, S1 to S3, are in `sparse.rs`, and the batch methods', B1 to B5, in
//! `batch.rs`.
//!
//! P1 to P4 are checked for supervised filters in each store, and for constrained and blind ones. For the blind
//! ones they are known as T1 (P1), T2 (P3), T3 and T4 (P2), and T5 (P4, with `pᴴg = −δ·pᴴg̃`).
//!
//! `R`, `b` and `V` are rebuilt from the data in double precision. The filters are asked only for
//! their weights, their direction, and the size of their ridge and damping.

mod batch;
mod oracle;
mod projected;
mod sparse;
mod stream;
mod subject;

use adaptive::{
    ChangWillson, Complex32, Complex64 as C, ConjugateGradient, Direction, Filter,
    FixedStepDescent, Liapunov, Rls, Scalar, SteepestDescent,
};
use proptest::test_runner::TestCaseResult;
use proptest::{prop_assert, prop_assume};

use oracle::{Equations, dot, epsilon, minus, norm, wide};
use projected::p6_the_constraints_hold_as_in_the_projected_recursions;
use stream::{Case, Reading, Step, for_all_cases};
use subject::Setting;

/// Makes a test of each property for each scalar, in one setting.
macro_rules! suite {
    ($suite:ident, blind: $blind:literal, constrained: $constrained:literal, store: $store:ident, $($more:ident),*) => {
        mod $suite {
            const SETTING: crate::Setting = crate::Setting { blind: $blind, constrained: $constrained, store: adaptive::Store::$store };
            suite!(@properties
                p1_the_carried_residual_is_the_true_one,
                p2_conjugate_gradients_lower_the_cost,
                p2_steepest_descent_lowers_the_cost,
                p3_steepest_descent_lowers_the_residual,
                p2_p3_an_overshoot_raises_v,
                p4_directions_are_conjugate
                $(, $more)*
            );
        }
    };
    (@properties $($property:ident),+) => {$(
        mod $property {
            suite!(@test $property, f32, f32);
            suite!(@test $property, f64, f64);
            suite!(@test $property, c32, crate::Complex32);
            suite!(@test $property, c64, crate::C);
        }
    )+};
    (@test $property:ident, $name:ident, $scalar:ty) => {
        #[test]
        fn $name() {
            crate::for_all_cases(super::SETTING, crate::$property::<$scalar>);
        }
    };
}

suite!(supervised, blind: false, constrained: false, store: Automatic, p5_rls_is_exact);
suite!(spectral, blind: false, constrained: false, store: Spectral, p7_a_block_update_lowers_the_cost);
suite!(with_constraints, blind: false, constrained: true, store: Automatic, p6_the_constraints_hold_as_in_the_projected_recursions);
suite!(blind, blind: true, constrained: false, store: Automatic,);
suite!(blind_with_constraints, blind: true, constrained: true, store: Automatic, p6_the_constraints_hold_as_in_the_projected_recursions);

/// Runs a CLF filter over a case, and gives each [`Step`] to `check`. A macro, because the bound
/// that says "has a CLF solver" is not public.
macro_rules! each_step {
    ($scalar:ty, $case:expr, $method:expr, $check:expr) => {{
        let method = $method.forgetting_factor($case.lambda);
        let method = $case.ridge.map_or(method, |ridge| method.regularization(ridge));
        $case.steps::<$scalar, _>(
            method,
            |solver| Reading {
                residual: wide(solver.residual()),
                direction: wide(solver.direction()),
                ridge: solver.ridge(),
                damping: solver.damping(),
                descent: solver.descent(),
            },
            $check,
        )
    }};
}

fn conjugate(case: &Case) -> ConjugateGradient {
    ConjugateGradient::default().store(case.setting.store)
}

fn steepest(liapunov: Liapunov, case: &Case) -> SteepestDescent {
    let direction = if case.printed { Direction::Printed } else { Direction::Fresh };
    SteepestDescent::default().liapunov(liapunov).direction(direction).store(case.setting.store)
}

fn p1_holds(step: &Step) -> TestCaseResult {
    let drift = norm(&minus(&step.carried_residual, &step.next_equations.residual(&step.after)));
    prop_assert!(drift <= step.residual_rounding, "{drift:e} > {:e}", step.residual_rounding);
    Ok(())
}

fn p1_the_carried_residual_is_the_true_one<T: Scalar>(case: &Case) -> TestCaseResult {
    let check = p1_holds;
    each_step!(T, case, conjugate(case), check)?;
    each_step!(T, case, steepest(Liapunov::Residual, case), check)?;
    each_step!(T, case, steepest(Liapunov::Cost, case), check)?;
    if case.setting.blind {
        each_step!(T, case, FixedStepDescent::new(1e-4), check)
    } else {
        each_step!(T, case, ChangWillson::default(), check)
    }
}

/// Counts the steps whose ΔV stands clear of rounding, so that a suite cannot pass by excusing all.
#[derive(Default)]
struct Descents {
    steps: usize,
    strict: usize,
}

impl Descents {
    fn check(&mut self, step: &Step, actual: f64, law: f64, rounding: f64) -> TestCaseResult {
        prop_assert!(
            (actual - law).abs() <= rounding,
            "ΔV = {actual:e}, not {law:e} ± {rounding:e}"
        );
        let reported = step.descent.change;
        prop_assert!(
            (actual - reported).abs() <= rounding,
            "ΔV = {actual:e}, reported {reported:e}"
        );
        self.steps += 1;
        if law.abs() > rounding {
            prop_assert!((actual < 0.0) == (step.delta.norm() < 1.0), "ΔV = {actual:e}");
            self.strict += 1;
        }
        Ok(())
    }

    /// A case that is mostly rounding does not count towards the number of cases required.
    fn finish(self) -> TestCaseResult {
        prop_assume!(2 * self.strict > self.steps);
        Ok(())
    }

    fn check_cost(&mut self, step: &Step, p: &[C]) -> TestCaseResult {
        let Step { equations, before, after, .. } = step;
        let (old, new) = (equations.cost(before), equations.cost(after));
        let (g, curvature) = (equations.residual(before), dot(p, &equations.times(p)).re);
        let best = if curvature > 0.0 { dot(p, &g).norm_sqr() / curvature } else { 0.0 };
        let rounding = step.step_cost_rounding();
        self.check(step, new - old, -(1.0 - step.delta.norm_sqr()) * best, rounding)?;

        // The same change, as V = gᴴR⁻¹g.
        let change = equations.liapunov(after) - equations.liapunov(before);
        prop_assert!((change - (new - old)).abs() <= 1e-6 * old, "{change:e} ≠ {:e}", new - old);
        let (value, new) = (step.descent.value, step.next_equations.cost(after));
        prop_assert!((value - new).abs() <= step.cost_rounding, "V = {new:e}, reported {value:e}");
        Ok(())
    }
}

fn p2_conjugate_gradients_lower_the_cost<T: Scalar>(case: &Case) -> TestCaseResult {
    let mut descents = Descents::default();
    let check = |step: &Step| descents.check_cost(step, &step.direction_before);
    each_step!(T, case, conjugate(case), check)?;
    descents.finish()
}

fn p2_steepest_descent_lowers_the_cost<T: Scalar>(case: &Case) -> TestCaseResult {
    let mut descents = Descents::default();
    let check = |step: &Step| descents.check_cost(step, &step.direction_after);
    each_step!(T, case, steepest(Liapunov::Cost, case), check)?;
    descents.finish()
}

fn p3_steepest_descent_lowers_the_residual<T: Scalar>(case: &Case) -> TestCaseResult {
    let mut descents = Descents::default();
    let check = |step: &Step| {
        let Step { equations, before, after, residual_rounding, .. } = step;
        let (g, q) = (equations.residual(before), equations.times(&step.direction_after));
        let (old, new) = (norm(&g).powi(2), norm(&equations.residual(after)).powi(2));
        let best = if norm(&q) > 0.0 { (dot(&q, &g).norm() / norm(&q)).powi(2) } else { 0.0 };
        let rounding = 4.0 * residual_rounding * (norm(&g) + residual_rounding);
        let carried = norm(&step.next_equations.residual(after));
        prop_assert!((step.descent.value.sqrt() - carried).abs() <= *residual_rounding);
        descents.check(step, new - old, -(1.0 - step.delta.norm_sqr()) * best, rounding)
    };
    each_step!(T, case, steepest(Liapunov::Residual, case), check)?;
    descents.finish()
}

fn p2_p3_an_overshoot_raises_v<T: Scalar>(case: &Case) -> TestCaseResult {
    let case = &case.overshooting();
    p2_conjugate_gradients_lower_the_cost::<T>(case)?;
    p2_steepest_descent_lowers_the_cost::<T>(case)?;
    p3_steepest_descent_lowers_the_residual::<T>(case)
}

fn p4_directions_are_conjugate<T: Scalar>(case: &Case) -> TestCaseResult {
    // With one weight, no second direction exists.
    prop_assume!(case.shape.weights() > 1);
    let check = |step: &Step| {
        let (p, next, g) =
            (&step.direction_before, &step.direction_after, &step.equations.residual(&step.after));
        let q = step.equations.times(p);
        let left = dot(p, g) + step.delta * dot(p, &step.equations.residual(&step.before));
        prop_assert!(
            left.norm() <= 4.0 * norm(p) * step.residual_rounding,
            "pᴴg + δ·pᴴg̃ = {left:e}"
        );
        if norm(p) > 0.0 && norm(next) > 0.0 {
            // The new direction is a difference of two vectors, scaled up to unit size.
            let beta = dot(&q, g) / dot(p, &q);
            let difference = minus(g, &p.iter().map(|p| beta * p).collect::<Vec<_>>());
            let cancellation = (norm(g) + beta.norm() * norm(p)) / norm(&difference);
            let size = step.equations.trace() * norm(p) * norm(next);
            let (product, rounding) = (dot(next, &q).norm(), 16.0 * epsilon::<T>() * size);
            prop_assert!(product <= rounding * cancellation, "pᴴRp = {product:e} of {size:e}");
        }
        Ok(())
    };
    each_step!(T, case, conjugate(case), check)
}

fn p7_a_block_update_lowers_the_cost<T: Scalar>(case: &Case) -> TestCaseResult {
    let (steps, mut falls, mut rests) = (1 + case.seed as usize % 4, 0, 0);
    let mut check = |step: &Step| {
        p1_holds(step)?;
        let Step { equations, before, after, .. } = step;
        let (old, new) = (equations.cost(before), equations.cost(after));
        let rounding = steps as f64 * step.step_cost_rounding();
        prop_assert!(
            (new - old - step.descent.change).abs() <= rounding && step.descent.change <= 0.0
        );
        falls += usize::from(new < old - rounding);
        rests += usize::from(before == after);
        Ok(())
    };
    each_step!(T, case, conjugate(case).update_every(4).steps(steps), &mut check)?;
    each_step!(T, case, steepest(Liapunov::Cost, case).update_every(4).steps(steps), &mut check)?;
    prop_assert!(falls > 20 && rests > 40, "{falls} falls and {rests} rests");
    Ok(())
}

fn p5_rls_is_exact<T: Scalar>(case: &Case) -> TestCaseResult {
    let ridge = case.ridge.unwrap_or(0.0).max(0.1 * case.level * case.level);
    let method = Rls::default().forgetting_factor(case.lambda).regularization(ridge);
    let mut exact = Filter::<T, _>::new(case.shape, method)?;
    let mut perturbed = exact.clone();
    perturbed.set_gain(case.gain())?;
    let mut equations = Equations::new::<T>(case, ridge, vec![C::ZERO; case.shape.weights()]);
    let mut rounding = 0.0;

    for (frame, x, d) in case.samples::<T>() {
        let novelty = dot(&x, &equations.solve(&x)).re;
        equations.observe(&x, d.convert());
        let condition = equations.condition();
        // Nearer the limit of the precision, RLS regularises itself on purpose.
        prop_assume!(condition.max(novelty) < 0.5 / epsilon::<T>().sqrt());
        rounding = f64::max(equations.lambda * rounding, 32.0 * epsilon::<T>() * condition);

        exact.step_frame(&frame, d)?;
        let solution = equations.solve(&equations.residual(&vec![C::ZERO; x.len()]));
        let gap = norm(&minus(&wide(&exact.weights()), &solution));
        prop_assert!(gap <= rounding * norm(&solution).max(1.0), "|w − R⁻¹b| = {gap:e}");

        let prior = perturbed.step_frame(&frame, d)?.convert::<C>();
        let w = wide(&perturbed.weights());
        let share = novelty / (equations.lambda + novelty);
        let law = prior * (1.0 - case.gain::<T>().convert::<C>().conj() * share);
        let gap = (d.convert::<C>() - dot(&w, &x) - law).norm();
        prop_assert!(gap <= rounding * (prior.norm() + norm(&w) * norm(&x)), "off by {gap:e}");
    }
    Ok(())
}
