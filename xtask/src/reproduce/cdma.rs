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
    factor 0.99 and R = I at the start. The thesis gives neither its codes nor values from its plots.";

fn scene(users: usize) -> (Mixture<f64>, Constraints<f64>) {
    let scene = Mixture::cdma(users, 10.0, 10f64.powf(-0.8));
    let constraints = Constraints::new(CHIPS).look(&scene.signatures[0]);
    (scene, constraints)
}

fn quadratic(matrix: &Matrix<f64>, w: &[f64]) -> f64 {
    matrix.multiply(w).iter().zip(w).map(|(a, b)| a * b).sum()
}

/// The expected output power after each symbol.
fn output_power(users: usize, method: impl Method<f64, Solver: Sync> + Clone) -> Result<Vec<f64>> {
    let (scene, constraints) = scene(users);
    let filter = ConstrainedFilter::new(Shape::regressors(CHIPS), &constraints, method)?;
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

pub fn constrained(users: usize) -> Result<Findings> {
    let (cg, sd, rls) = methods();
    let cw = ChangWillson::default().forgetting_factor(0.99).regularization(1.0);
    let contenders = [
        ("CCG-CLF", output_power(users, cg)?),
        ("CSD-CLF", output_power(users, sd)?),
        ("CRLS", output_power(users, rls)?),
        ("CCG-CW", output_power(users, cw)?),
        ("CLMS", output_power(users, Lms::default().step_size(5e-4))?),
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

    let title = format!("DS-CDMA with {users} users: constrained filters");
    let (x_label, y_label) = ("Symbol".into(), "Expected output power (dB)".into());
    let (chart, setup) = (
        Chart { title: title.clone(), x_label, y_label, curves },
        format!("{SETUP} 100 trials; CLMS has step 0.0005."),
    );
    Ok(Findings { title, setup, rows, charts: vec![chart] })
}

const SYMBOLS: usize = 2000;
const SETTLED: usize = 1500;

/// The squared modulus error at each symbol, and the bit error rate at the end.
fn detect(
    users: usize,
    normalised: bool,
    method: impl Method<f64, Solver: Sync> + Clone,
) -> Result<(Vec<f64>, f64)> {
    let (scene, constraints) = scene(users);
    let filter = Blind::new(Constellation::bpsk())
        .constraints(constraints)
        .filter(Shape::regressors(CHIPS), method)?;
    let trials = Ensemble { trials: 40, seed: 2008 }.run(|random| {
        let (mut filter, mut errors, mut wrong) = (filter.clone(), Vec::new(), Vec::new());
        for _ in 0..SYMBOLS {
            let (x, bit) = scene.snapshot(random);
            let norm = if normalised { (power(&x) * CHIPS as f64).sqrt() } else { 1.0 };
            let y = filter.step_frame(&x.iter().map(|x| x / norm).collect::<Vec<_>>())?;
            errors.push((1.0 - y * y).powi(2));
            wrong.push(f64::from(y * bit < 0.0));
        }
        Ok((errors, mean(&wrong[SETTLED..])))
    });
    let (errors, rates): (Vec<_>, Vec<_>) = trials.collect::<Result<_>>()?;
    Ok((mean_curve(errors), mean(&rates)))
}

pub fn blind(users: usize) -> Result<Findings> {
    let (mut curves, mut rows, (cg, sd, rls)) = (Vec::new(), Vec::new(), methods());
    let printed = "The thesis scales each input vector to unit length. The wanted user is then far below \
        unit modulus, so the error falls by letting interference in, and the user is not detected.";
    for (normalised, input, step, note) in
        [(true, "as printed", 0.01, printed), (false, "raw input", 1e-6, "")]
    {
        let contenders = [
            ("CCGCLF-CMA", detect(users, normalised, cg)?),
            ("CSDCLF-CMA", detect(users, normalised, sd)?),
            ("CRLS-CMA", detect(users, normalised, rls)?),
            ("CSGD-CMA", detect(users, normalised, Lms::default().step_size(step))?),
        ];
        for (method, (errors, rate)) in contenders {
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
    let title = format!("DS-CDMA with {users} users: blind filters, as printed");
    let (x_label, y_label) = ("Symbol".into(), "Mean of (1 − y²)² (dB)".into());
    let chart = Chart { title: title.clone(), x_label, y_label, curves };
    let setup = format!(
        "{SETUP} 40 trials; figures are for the last 500 symbols. CSGD-CMA has step 0.01, or 1e-6 on raw input."
    );
    Ok(Findings { title, setup, rows, charts: vec![chart] })
}
