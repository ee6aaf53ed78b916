//! The sparse filters.
//!
//! - S1: the lasso's steps change `V = J/2 + γ·Σ|wᵢ|` by what it reports, which is never above 0.
//! - S2: non-negative filters stay non-negative.
//! - S3: the model's two recursions agree on the first step.

use adaptive::{Complex32, Complex64 as C, Filter, Method, Real, Scalar};
use proptest::test_runner::TestCaseResult;
use proptest::{prop_assert, prop_assume};
use simulate::Random;
use sparse_l1::{Form, Lasso, Model, Nnlms, Recursion};

use crate::oracle::{Equations, epsilon, minus, norm, wide};
use crate::stream::{Case, for_all_cases};
use crate::subject::Setting;

/// A case's ridge serves as a fixed penalty, which has the same units.
fn lasso(case: &Case) -> Lasso {
    let lasso = Lasso::default().forgetting_factor(case.lambda).steps(1 + case.seed as usize % 3);
    case.ridge.map_or(lasso, |penalty| lasso.penalty(penalty))
}

fn lasso_lowers_v<T: Scalar>(case: &Case) -> TestCaseResult {
    let lasso =
        if case.printed && !T::IS_COMPLEX { lasso(case).non_negative() } else { lasso(case) };
    let mut filter = Filter::<T, _>::new(case.shape, lasso)?;
    let mut equations = Equations::new::<T>(case, 0.0, wide(&filter.weights()));
    let (mut largest, mut falls) = (0.0, 0);
    for (frame, x, d) in case.samples::<T>() {
        let before = wide(&filter.weights());
        filter.step_frame(&frame, d)?;
        let (after, solver) = (wide(&filter.weights()), filter.solver());
        equations.observe(&x, d.convert());
        equations.raise_ridge(solver.ridge(), &before);

        let v = |w: &[C]| {
            equations.cost(w) / 2.0 + solver.penalty() * w.iter().map(|w| w.norm()).sum::<f64>()
        };
        largest = norm(&after).max(largest);
        let moved = norm(&minus(&after, &before)) + epsilon::<T>() * largest;
        let rounding = 64.0 * epsilon::<T>() * (v(&before) + equations.trace() * largest * moved);
        let change = v(&after) - v(&before);
        prop_assert!(
            (change - solver.change()).abs() <= rounding,
            "ΔV = {change}, not {}",
            solver.change()
        );
        prop_assert!(change <= rounding);
        falls += usize::from(change < -rounding);
    }
    // A penalty can be strong enough to hold every tap at zero.
    prop_assume!(falls > 0);
    Ok(())
}

fn stays_non_negative<R: Real>(case: &Case) -> TestCaseResult {
    fn check<R: Real>(case: &Case, method: impl Method<R>) -> TestCaseResult {
        let mut filter = Filter::new(case.shape, method)?;
        for (frame, _, d) in case.samples::<R>() {
            filter.step_frame(&frame, d)?;
            prop_assert!(
                filter.weights().iter().all(|w| w.wide() >= 0.0),
                "{:?}",
                filter.weights()
            );
        }
        Ok(())
    }
    for form in
        [Form::GainNormalized, Form::Plain, Form::Normalized, Form::Exponential, Form::SignSign]
    {
        check::<R>(case, Nnlms::non_negative().form(form))?;
        check::<R>(case, Nnlms::non_negative().form(form).step_size(1.0).penalty(0.5))?;
    }
    check::<R>(case, lasso(case).non_negative())
}

#[test]
fn s1_the_lasso_lowers_v_by_what_it_reports() {
    for property in [
        lasso_lowers_v::<f32>,
        lasso_lowers_v::<f64>,
        lasso_lowers_v::<Complex32>,
        lasso_lowers_v::<C>,
    ] {
        for_all_cases(Setting::PLAIN, property);
    }
}

#[test]
fn s2_non_negative_filters_stay_so() {
    for_all_cases(Setting::PLAIN, stays_non_negative::<f32>);
    for_all_cases(Setting::PLAIN, stays_non_negative::<f64>);
}

#[test]
fn s3_the_models_agree_on_the_first_step() {
    for_all_cases(Setting::PLAIN, |case| {
        let (mut random, taps) = (Random::new(case.seed), case.shape.weights());
        let [pole, noise_variance, jitter, step, penalty, start] =
            [(); 6].map(|()| random.uniform());
        let autocorrelation = (0..taps as i32).map(|lag| pole.powi(lag)).collect();
        let model = Model {
            autocorrelation,
            noise_variance,
            jitter_variance: jitter / 100.0,
            step_size: 0.001 + step / 20.0,
            penalty,
            start: 0.01 + start,
        };
        let plants = [(); 3].map(|()| random.plant::<f64>(taps));
        let forecast = |recursion| model.forecast(recursion, 2, |n| plants[n].clone());
        let (ours, papers) = (forecast(Recursion::Covariance)?, forecast(Recursion::Paper)?);
        prop_assert!((ours.excess_error[1] / papers.excess_error[1] - 1.0).abs() < 1e-10);
        prop_assert!(
            norm(&minus(&wide(&ours.mean_weights[1]), &wide(&papers.mean_weights[1]))) < 1e-12
        );
        Ok(())
    });
}
