//! Sections 2.6.4 and 3.6.2 of the thesis: one DS-CDMA user among others 20 dB stronger.

use adaptive::{ChangWillson, Lms, Method, Shape};
use anyhow::{Context, Result};
use blind_cma::{Blind, Constellation};
use constrained::{ConstrainedFilter, Constraints};
use core_linalg::Matrix;
use simulate::plot::{Chart, Curve};
use simulate::{Ensemble, Mixture, decibels, mean_curve, power};

use super::antennas::{mean, methods};
use super::report::{Findings, Row};

const CHIPS: usize = 7;
const SETUP: &str = "Gold codes of 7 chips, 8 dB SNR, unit gain on the wanted user's code, forgetting \
    factor 0.99 and R = I at the start. The thesis gives neither its codes nor values from its plots. \
    CRLS is in sidelobe-canceller form, and does not diverge as the printed recursion does.";

/// The number of users, and the `δ` of every step.
type Load = (usize, f64);

fn title((users, delta): Load, filters: &str) -> String {
    let perturbed = if delta > 0.0 { format!(", δ = {delta}") } else { "".into() };
    format!("DS-CDMA with {users} users: {filters}{perturbed}")
}

fn scene(users: usize) -> (Mixture<f64>, Constraints<f64>) {
    let scene = Mixture::cdma(users, 10.0, 10f64.powf(-0.8));
    let constraints = Constraints::new(CHIPS).look(&scene.signatures[0]);
    (scene, constraints)
}

fn quadratic(matrix: &Matrix<f64>, w: &[f64]) -> f64 {
    matrix.multiply(w).iter().zip(w).map(|(a, b)| a * b).sum()
}

/// The expected output power after each symbol.
fn output_power((users, delta): Load, method: impl Method<f64, Solver: Sync>) -> Result<Vec<f64>> {
    let (scene, constraints) = scene(users);
    let mut filter = ConstrainedFilter::new(Shape::regressors(CHIPS), &constraints, method)?;
    filter.set_gain(1.0 + delta)?;
    let correlation = Matrix::from_fn(CHIPS, |i, j| scene.correlation(i, j));
    let trials = Ensemble { trials: 100, seed: 2008 }.run(|random| {
        let mut filter = filter.clone();
        let step = |_| {
            filter
                .output(&scene.snapshot(random).0)
                .map(|_| quadratic(&correlation, &filter.weights()))
        };
        (0..500).map(step).collect::<Result<Vec<_>, _>>()
    });
    Ok(mean_curve(trials.collect::<Result<Vec<_>, _>>()?))
}

pub fn constrained(users: usize, delta: f64) -> Result<Findings> {
    let load = (users, delta);
    let (cg, sd, rls) = methods();
    let cw = ChangWillson::default().forgetting_factor(0.99).regularization(1.0);
    let contenders = [
        ("CCG-CLF", output_power(load, cg)?),
        ("CSD-CLF", output_power(load, sd)?),
        ("CRLS", output_power(load, rls)?),
        ("CCG-CW", output_power(load, cw)?),
        ("CLMS", output_power(load, Lms::default().step_size(5e-4))?),
    ];
    let (mut curves, mut rows) = (Vec::new(), Vec::new());
    for (method, curve) in contenders {
        for symbols in [10, 100, 500] {
            let case = format!("output power after {symbols} symbols, dB");
            rows.push(Row::unpublished(method, case, Some(decibels(curve[symbols - 1])), ""));
        }
        curves.push(Curve::indexed(method, curve.into_iter().map(decibels)));
    }
    let (scene, _) = scene(users);
    let correlation = Matrix::from_fn(CHIPS, |i, j| scene.correlation(i, j));
    let unscaled =
        correlation.solve_positive_definite(&scene.signatures[0]).context("R is singular")?;
    let least = -decibels(quadratic(&correlation, &unscaled));
    rows.push(Row::unpublished("MVDR", "least output power, dB".into(), Some(least), ""));

    let title = title(load, "constrained filters");
    let (x_label, y_label) = ("Symbol".into(), "Expected output power (dB)".into());
    let (chart, setup) = (
        Chart { title: title.clone(), x_label, y_label, curves },
        format!("{SETUP} 100 trials; CLMS has step 0.0005."),
    );
    Ok(Findings { title, setup, rows, charts: vec![chart] })
}

const BLIND_TRIALS: usize = 40;
const SYMBOLS: usize = 2000;
const SETTLED: usize = 1500;

/// The squared modulus error at each symbol and the bit error rate at the end, over the trials that do not
/// diverge, and the number that do.
fn detect(
    (users, delta): Load,
    normalised: bool,
    method: impl Method<f64, Solver: Sync>,
) -> Result<(Vec<f64>, f64, usize)> {
    let (scene, constraints) = scene(users);
    let mut filter = Blind::new(Constellation::bpsk())
        .constraints(constraints)
        .filter(Shape::regressors(CHIPS), method)?;
    filter.set_gain(1.0 + delta)?;
    let trials = Ensemble { trials: BLIND_TRIALS, seed: 2008 }.run(|random| {
        let (mut filter, mut errors, mut wrong) = (filter.clone(), Vec::new(), Vec::new());
        for _ in 0..SYMBOLS {
            let (x, bit) = scene.snapshot(random);
            let norm = if normalised { (power(&x) * CHIPS as f64).sqrt() } else { 1.0 };
            let y = filter.step_frame(&x.iter().map(|x| x / norm).collect::<Vec<_>>()).ok()?;
            errors.push((1.0 - y * y).powi(2));
            wrong.push(f64::from(y * bit < 0.0));
        }
        Some((errors, mean(&wrong[SETTLED..])))
    });
    let (errors, rates): (Vec<_>, Vec<_>) = trials.flatten().collect();
    Ok((mean_curve(errors), mean(&rates), BLIND_TRIALS - rates.len()))
}

pub fn blind(users: usize, delta: f64) -> Result<Findings> {
    let load = (users, delta);
    let (mut curves, mut rows, (cg, sd, rls)) = (Vec::new(), Vec::new(), methods());
    let printed = "The thesis scales each input vector to unit length. The wanted user is then far below \
        unit modulus, so the error falls by letting interference in, and the user is not detected.";
    for (normalised, input, step, note) in
        [(true, "as printed", 0.01, printed), (false, "raw input", 1e-6, "")]
    {
        let contenders = [
            ("CCGCLF-CMA", detect(load, normalised, cg)?),
            ("CSDCLF-CMA", detect(load, normalised, sd)?),
            ("CRLS-CMA", detect(load, normalised, rls)?),
            ("CSGD-CMA", detect(load, normalised, Lms::default().step_size(step))?),
        ];
        for (method, (errors, rate, diverged)) in contenders {
            if diverged > 0 {
                let case = format!("trials that diverge, {input}");
                rows.push(Row::unpublished(
                    method,
                    case,
                    Some(diverged as f64),
                    "They are left out.",
                ));
            }
            if diverged == BLIND_TRIALS {
                continue;
            }
            rows.push(Row::unpublished(
                method,
                format!("bit error rate, {input}"),
                Some(rate),
                note,
            ));
            if normalised {
                let last = Some(decibels(mean(&errors[SETTLED..])));
                rows.push(Row::unpublished(
                    method,
                    "modulus error as printed, dB".into(),
                    last,
                    "",
                ));
                let levels = errors.chunks(10).map(|chunk| decibels(mean(chunk)));
                curves.push(Curve::line(method, (1..).map(|k| f64::from(10 * k)).zip(levels)));
            }
        }
    }
    let title = title(load, "blind filters, as printed");
    let (x_label, y_label) = ("Symbol".into(), "Mean of (1 − y²)² (dB)".into());
    let chart = Chart { title: title.clone(), x_label, y_label, curves };
    let setup = format!(
        "{SETUP} 40 trials; figures are for the last 500 symbols. CSGD-CMA has step 0.01, or 1e-6 on raw input."
    );
    Ok(Findings { title, setup, rows, charts: vec![chart] })
}
