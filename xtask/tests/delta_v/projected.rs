//! P6: the constraints hold, and the sidelobe canceller is the papers' projected recursion.

use adaptive::{
    ChangWillson, Complex64 as C, ConjugateGradient, Direction, Lms, Method, Rls, Scalar,
    SteepestDescent,
};
use core_linalg::Matrix;
use proptest::prop_assert;
use proptest::test_runner::TestCaseResult;

use crate::oracle::{dot, epsilon, minus, norm, wide};
use crate::stream::Case;
use crate::subject::Subject;

/// The CLF paths amplify rounding, so they can be followed for only this many steps.
const STEPS: usize = 10;

#[derive(Clone, Copy, PartialEq)]
enum Law {
    Conjugate,
    Steepest,
    ChangWillson,
    Gradient,
    LeastSquares,
}

fn plus(y: &[C], a: C, x: &[C]) -> Vec<C> {
    y.iter().zip(x).map(|(y, x)| y + a * x).collect()
}

fn quotient(numerator: C, denominator: C) -> C {
    if denominator.re > 0.0 { numerator / denominator.re } else { C::ZERO }
}

/// `v + G·(CᴴG)⁻¹·(f − Cᴴv)`: the move along the columns `G` that meets the constraints.
fn meet(columns: &[(Vec<C>, C)], g: &[Vec<C>], v: &[C], with_response: bool) -> Vec<C> {
    let gram = Matrix::from_fn(g.len(), |i, j| dot(&columns[i].0, &g[j]));
    let gap: Vec<C> =
        columns.iter().map(|(c, f)| if with_response { *f } else { C::ZERO } - dot(c, v)).collect();
    let amounts = gram.solve_positive_definite(&gap).expect("the constraints are independent");
    g.iter().zip(amounts).fold(v.to_vec(), |v, (g, amount)| plus(&v, amount, g))
}

fn follows<T: Scalar>(
    case: &Case,
    law: Law,
    method: impl Method<T>,
    ridge: f64,
    step: f64,
) -> TestCaseResult {
    let columns: Vec<(Vec<C>, C)> =
        case.constraint_columns::<T>().iter().map(|(c, f)| (wide(c), f.convert())).collect();
    let plain: Vec<Vec<C>> = columns.iter().map(|(c, _)| c.clone()).collect();
    let (order, lambda, gain) =
        (case.shape.weights(), case.lambda, case.gain::<T>().convert::<C>());
    let [mut g, mut p] = [(); 2].map(|()| vec![C::ZERO; order]);
    let mut w = meet(&columns, &plain, &g, true);
    let (mut past, mut subject) = (Vec::<Vec<C>>::new(), Subject::new(case, method)?);

    for (frame, x, d) in case.samples::<T>() {
        let earlier = subject.weights();
        let learned = subject.step(&frame, &x, d)?.is_some();
        let actual = subject.weights();
        for (column, response) in &columns {
            let gap = (dot(column, &actual) - response).norm();
            prop_assert!(
                gap <= 16.0 * epsilon::<T>() * norm(column) * norm(&actual),
                "Cᴴw − f = {gap:e}"
            );
        }
        if !learned || epsilon::<T>() > 1e-10 || past.len() == STEPS {
            continue;
        }

        let y = dot(&w, &x);
        let (z, e) = match case.setting.blind {
            true => (x.iter().map(|x| x * y.conj()).collect(), C::from(1.0 - y.norm_sqr())),
            false => (x, d.convert::<C>() - y),
        };
        let u = if law == Law::LeastSquares { z } else { meet(&columns, &plain, &z, false) };
        past.insert(0, u.clone());
        let r = Matrix::from_fn(order, |i, j| {
            let data: C =
                past.iter().zip(0..).map(|(u, age)| lambda.powi(age) * u[i] * u[j].conj()).sum();
            data + if i == j { ridge * lambda.powi(past.len() as i32) } else { 0.0 }
        });
        w = match law {
            Law::Gradient => meet(&columns, &plain, &plus(&w, gain * step * e.conj(), &u), true),
            Law::LeastSquares => {
                let solve =
                    |b: &Vec<C>| r.solve_positive_definite(b).expect("R is positive definite");
                let free =
                    meet(&columns, &plain.iter().map(solve).collect::<Vec<_>>(), &solve(&u), false);
                plus(&w, gain * e.conj(), &free)
            }
            _ => {
                let fresh = plus(&plus(&g, C::from(lambda - 1.0), &g), e.conj(), &u);
                if law == Law::Steepest {
                    p = g.clone();
                }
                let q = r.multiply(&p);
                let alpha = gain
                    * match law {
                        Law::Steepest => quotient(dot(&q, &fresh), dot(&q, &q)),
                        Law::ChangWillson => quotient(lambda * dot(&p, &g), dot(&p, &q)),
                        _ => quotient(dot(&p, &fresh), dot(&p, &q)),
                    };
                let (moved, next) = (plus(&w, alpha, &p), plus(&fresh, -alpha, &q));
                let beta = match law {
                    Law::ChangWillson => quotient(dot(&minus(&next, &g), &next), dot(&g, &g)),
                    _ => -quotient(dot(&q, &next), dot(&p, &q)),
                };
                (p, g) = (plus(&next, beta, &p), next);
                meet(&columns, &plain, &moved, true)
            }
        };
        let gap = norm(&minus(&actual, &w));
        prop_assert!(
            gap <= 1e-8 * norm(&w).max(norm(&earlier)),
            "step {}: off by {gap:e}",
            past.len()
        );
    }
    Ok(())
}

pub fn p6_the_constraints_hold_as_in_the_projected_recursions<T: Scalar>(
    case: &Case,
) -> TestCaseResult {
    let (lambda, power) = (case.lambda, case.level * case.level);
    let (ridge, step) =
        (case.ridge.unwrap_or(0.0).max(power), 0.01 / case.shape.weights() as f64 / power);
    let cg = ConjugateGradient::default().forgetting_factor(lambda).regularization(ridge);
    let sd = SteepestDescent::default().forgetting_factor(lambda).regularization(ridge);
    follows::<T>(case, Law::Conjugate, cg, ridge, step)?;
    follows::<T>(case, Law::Steepest, sd.direction(Direction::Printed), ridge, step)?;
    follows::<T>(case, Law::Gradient, Lms::default().step_size(step), ridge, step)?;
    follows::<T>(
        case,
        Law::LeastSquares,
        Rls::default().forgetting_factor(lambda).regularization(ridge),
        ridge,
        step,
    )?;
    if !case.setting.blind {
        let cw = ChangWillson::default().forgetting_factor(lambda).regularization(ridge);
        follows::<T>(case, Law::ChangWillson, cw, ridge, step)?;
    }
    Ok(())
}
