//! The batch methods, with `V` rebuilt from `x` and `b` at every step.
//!
//! - B1: SDP-CLF and CGP-CLF change `rᵀr` by `(δ² − 1)·(rᵀp)² / pᵀp`, and never lower a margin.
//! - B2: Ho-Kashyap changes it by `−m·(2 − m)·|n|² − m²·|A·A⁺n|²`, with `n = max(−r, 0)` and `m = (1 + δ)·μ`.
//! - B3: the CLF solvers change their `V` by `(|δ|² − 1)·|slope|² / curvature`.
//! - B4: guarded CG-CLF multiplies `V` by at most `1 − (1 − |δ|²) / (4·condition)`.
//! - B5: an exact hinge step gains at least what the steepest quadratic would, and a shorter one still gains.

use adaptive::{Complex64 as C, Scalar};
use core_linalg::Matrix;
use perceptron::{Batch, Direction, Hinge, Patterns, Penalty, Rule};
use proptest::test_runner::TestCaseResult;
use proptest::{prop_assert, prop_assume};
use robustness::{Iteration, Method, RowMatrix, Solver};
use simulate::Random;

use crate::oracle::{dot, minus, norm, wide};
use crate::stream::{Case, for_all_cases};
use crate::subject::Setting;

const STEPS: usize = 12;
const ROWS: usize = 40;

/// Runs `property` with `|δ| < 1`, and with `|δ| > 1`.
fn on_both_sides(property: fn(&Case) -> TestCaseResult) {
    for_all_cases(Setting::PLAIN, property);
    for_all_cases(Setting::PLAIN, |case| property(&case.overshooting()));
}

/// Checks one step against the law `ΔV = (|δ|² − 1)·best`, and returns whether it stood clear of rounding.
fn follows_the_law(
    delta: C,
    [old, new]: [f64; 2],
    best: f64,
    reported: f64,
) -> Result<bool, proptest::test_runner::TestCaseError> {
    let (law, rounding) = ((delta.norm_sqr() - 1.0) * best, 1e-8 * old);
    prop_assert!((new - old - law).abs() <= rounding, "ΔV = {:e}, not {law:e}", new - old);
    prop_assert!((reported - law).abs() <= rounding, "{reported:e} was reported, not {law:e}");
    let clear = law.abs() > rounding;
    prop_assert!(!clear || (new < old) == (delta.norm() < 1.0));
    Ok(clear)
}

/// Features and labels, and the matrix `A` written out.
struct Classes {
    features: RowMatrix<'static, f64>,
    positive: Vec<bool>,
    rows: Vec<Vec<C>>,
}

impl Classes {
    fn new(case: &Case) -> Self {
        let (mut random, columns) = (Random::new(case.seed), case.shape.weights().min(8));
        let positive: Vec<bool> = (0..ROWS).map(|i| i % 3 == 0).collect();
        let (distance, mut values) =
            (6.0 * random.uniform(), random.white::<f64>(ROWS * columns, 1.0));
        (0..ROWS).for_each(|i| values[i * columns] += distance * f64::from(positive[i]));
        let signed = |(row, &positive): (&[f64], &bool)| {
            row.iter().chain(&[1.0]).map(|&a| C::from(if positive { a } else { -a })).collect()
        };
        let rows = values.chunks(columns).zip(&positive).map(signed).collect();
        Self { features: RowMatrix::dense(columns, values).unwrap(), positive, rows }
    }

    fn times(&self, x: &[C]) -> Vec<C> {
        self.rows.iter().map(|row| dot(row, x)).collect()
    }

    fn transposed_times(&self, v: &[C]) -> Vec<C> {
        (0..self.rows[0].len())
            .map(|j| self.rows.iter().zip(v).map(|(row, v)| row[j] * v).sum())
            .collect()
    }

    fn residual(&self, batch: &Batch) -> Vec<C> {
        minus(&wide(batch.b()), &self.times(&wide(batch.x())))
    }
}

fn negative_part(r: &[C]) -> Vec<C> {
    r.iter().map(|r| (-r.re).max(0.0).into()).collect()
}

#[test]
fn b1_the_clf_perceptrons_follow_the_law_and_keep_their_margins() {
    on_both_sides(|case| {
        let (classes, gain) = (Classes::new(case), case.gain::<f64>());
        let patterns = Patterns::new(&classes.features, &classes.positive)?;
        for rule in [Rule::SteepestDescent, Rule::ConjugateGradient] {
            let (mut batch, mut clear) = (Batch::new(&patterns, rule)?, 0);
            for _ in 0..STEPS {
                let (r, b) = (classes.residual(&batch), batch.b().to_vec());
                prop_assume!(batch.step(gain).is_ok());
                let next = classes.residual(&batch);
                let p = minus(&r, &next);
                let best = (dot(&r, &p).re / norm(&p)).powi(2);
                let values = [&r, &next].map(|r| norm(r).powi(2));
                clear += usize::from(follows_the_law(
                    C::from(gain - 1.0),
                    values,
                    best,
                    batch.change(),
                )?);
                prop_assert!(gain < 0.0 || batch.b().iter().zip(b).all(|(new, old)| *new >= old));
            }
            prop_assert!(clear > 0);
        }
        Ok(())
    });
}

#[test]
fn b2_ho_kashyap_follows_its_identity() {
    for_all_cases(Setting::PLAIN, |case| {
        let (classes, gain, mu) = (Classes::new(case), case.gain::<f64>(), 2.0 * case.lambda - 0.9);
        let patterns = Patterns::new(&classes.features, &classes.positive)?;
        let mut batch = Batch::new(&patterns, Rule::HoKashyap { step_size: mu })?;
        let normal = Matrix::from_fn(classes.rows[0].len(), |i, j| {
            classes.rows.iter().map(|a| a[i] * a[j]).sum::<C>()
        });
        for _ in 0..STEPS {
            let r = classes.residual(&batch);
            prop_assume!(batch.step(gain).is_ok());
            let (n, m) = (negative_part(&r), gain * mu);
            let projected = classes
                .times(&normal.solve_positive_definite(&classes.transposed_times(&n)).unwrap());
            let law = -m * (2.0 - m) * norm(&n).powi(2) - (m * norm(&projected)).powi(2);
            let (old, new) = (norm(&r).powi(2), norm(&classes.residual(&batch)).powi(2));
            prop_assert!(
                (new - old - law).abs() <= 1e-9 * old,
                "ΔV = {:e}, not {law:e}",
                new - old
            );
        }
        Ok(())
    });
}

fn solvers_follow_the_law<T: Scalar>(case: &Case) -> TestCaseResult {
    let (mut random, order, gain) =
        (Random::new(case.seed), case.shape.weights() + 1, case.gain::<T>());
    let (root, b) =
        (random.white::<T>(order * order, case.level), random.white::<T>(order, case.level));
    let element = |i: usize, j: usize| {
        let product: T = (0..order).map(|k| root[i * order + k] * root[j * order + k].conj()).sum();
        product + (f64::from(i == j) * case.level * case.level).convert()
    };
    let values: Vec<T> = (0..order * order).map(|k| element(k / order, k % order)).collect();
    let (a, matrix) = (
        RowMatrix::dense(order, values)?,
        Matrix::<C>::from_fn(order, |i, j| element(i, j).convert()),
    );
    let (delta, eigenvalues) = (gain.convert::<C>() - 1.0, matrix.hermitian_eigenvalues().unwrap());

    use Method::{
        ConjugateGradient, LeastSquares, ProportionalIntegral, SteepestDescent,
        UnguardedConjugateGradient,
    };
    for method in [
        SteepestDescent,
        LeastSquares,
        ConjugateGradient,
        UnguardedConjugateGradient,
        ProportionalIntegral,
    ] {
        let on_residual = matches!(method, SteepestDescent | LeastSquares);
        let residual = |solver: &Solver<T>| minus(&wide(&b), &matrix.multiply(&wide(&solver.x())));
        let value = |r: &[C]| if on_residual { dot(r, r) } else { dot(r, &matrix.solve_positive_definite(r).unwrap()) }.re;
        let (mut solver, mut clear) = (Solver::new(method, &a, &b)?, 0);
        for step in 0..STEPS {
            let (r, next_direction) = (residual(&solver), wide(&solver.direction()));
            if solver.relative_residual() < 1e-4 || solver.step(gain).is_err() {
                break;
            }
            let p = if on_residual {
                wide(&solver.direction())
            } else if step == 0 {
                r.clone()
            } else {
                next_direction
            };
            let (q, values) = (matrix.multiply(&p), [value(&r), value(&residual(&solver))]);
            let probe = if on_residual { &q } else { &p };
            let best = dot(probe, &r).norm_sqr() / dot(probe, &q).re;
            clear += usize::from(follows_the_law(delta, values, best, solver.change())?);
            if method == ConjugateGradient && delta.norm() < 1.0 {
                let rate = 1.0
                    - (1.0 - delta.norm_sqr()) * eigenvalues[0] / (4.0 * eigenvalues[order - 1]);
                prop_assert!(values[1] <= rate * values[0], "{values:?}, at a rate of {rate}");
            }
        }
        prop_assert!(clear > 0, "{method}");
    }
    Ok(())
}

#[test]
fn b3_b4_the_clf_solvers_follow_the_law_and_the_guard_gives_a_rate() {
    on_both_sides(solvers_follow_the_law::<f64>);
    on_both_sides(solvers_follow_the_law::<C>);
}

#[test]
fn b5_hinge_steps_up_to_the_exact_one_lower_v() {
    for_all_cases(Setting::PLAIN, |case| {
        let (classes, gain) = (Classes::new(case), case.gain::<f64>().min(1.0));
        let patterns = Patterns::new(&classes.features, &classes.positive)?;
        let (l2, last) = (
            case.ridge.map_or(0.0, |ridge| ridge / case.level.powi(2)),
            classes.features.columns(),
        );
        let hinges = |x: &[C]| negative_part(&minus(&classes.times(x), &[C::ONE; ROWS]));
        let value = |x: &[C]| norm(&hinges(x)).powi(2) + l2 * norm(&x[..last]).powi(2);
        for direction in [Direction::Cheapest, Direction::Standardized] {
            let mut hinge = Hinge::new(&patterns, Penalty::Raw(l2), direction)?;
            for _ in 0..STEPS {
                let x = wide(hinge.x());
                if hinge.residual() < 1e-4 {
                    break;
                }
                prop_assert!(hinge.step(gain).is_ok());
                let (p, next) = (wide(hinge.direction()), wide(hinge.x()));
                let (q, change) = (classes.times(&p), value(&next) - value(&x));
                let slope = dot(&q, &hinges(&x)).re - l2 * dot(&x[..last], &p[..last]).re;
                let least = slope * slope / (norm(&q).powi(2) + l2 * norm(&p[..last]).powi(2));
                prop_assert!(
                    change < 0.0 && change <= -gain * least + 1e-12 * value(&x),
                    "{change:e}, {least:e}"
                );
                prop_assert!((hinge.value() - value(&next)).abs() <= 1e-10 * value(&x));
                let left = dot(&q, &hinges(&next)).re - l2 * dot(&next[..last], &p[..last]).re;
                prop_assert!(
                    gain < 1.0 || left.abs() <= 1e-7 * slope,
                    "the slope is still {left:e} of {slope:e}"
                );
            }
        }
        Ok(())
    });
}
