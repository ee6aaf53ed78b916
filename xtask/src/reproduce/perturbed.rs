//! Sections 5.5.2 and 5.5.4 of the thesis: the largest perturbation that each filter bears.

use anyhow::{Context, Result};
use robustness::empirical_margin;
use simulate::plot::{Chart, Curve};
use simulate::{Ensemble, decibels};

use super::contenders::{Contender, Job, Trials};
use super::report::{Findings, Row};
use super::{antennas, chapter2};

const EQUALIZERS: [(Contender, f64); 4] = [
    (Contender::CgClf, 0.99),
    (Contender::SdClf, 0.99),
    (Contender::Rls, 0.70),
    (Contender::Lms, 0.01),
];
const EQUALIZER_SETUP: &str =
    "The equaliser of table 2.1 with W = 2.9, and every step multiplied by 1 + δ.";
const CRITERION: &str = "The figure is the largest δ, up to 2, at which the steady error is within 3 dB of the \
    unperturbed one. The thesis gives no criterion.";
const FIXED_STEP: &str =
    "This method merely sees a larger step, so its limit measures the step that it was given.";

fn row(
    method: &'static str,
    published: f64,
    error: impl Fn(f64) -> Result<Option<f64>>,
) -> Result<Row> {
    let nominal = error(0.0)?.context("it diverges unperturbed")?;
    let margin = empirical_margin(2.0, 0.01, |delta| {
        error(delta).map(|e| e.is_some_and(|e| e <= 2.0 * nominal))
    })?;
    let reason = match method {
        "RLS" | "RLS-CMA" => {
            "With δ on the step in the weights alone, RLS bears more than the CLF methods."
        }
        _ if method.contains("CLF") => {
            "Just under δ = 1 a step hardly lowers V, so the error settles higher or later."
        }
        _ => FIXED_STEP,
    };
    Ok(Row::compare(method, "largest δ".into(), published, margin, "").within(0.015, reason))
}

fn equalize(contender: Contender, trials: usize, len: usize, delta: f64) -> Result<Trials> {
    let (case, ensemble) = (chapter2::equalizer(0), Ensemble { trials, seed: 2008 });
    contender.run_job(Job { taps: case.taps, scenario: &*case.scenario, len, ensemble, delta })
}

pub fn equalizer_table() -> Result<Findings> {
    let row = |(contender, published): (Contender, f64)| {
        row(contender.name(), published, |delta| {
            Ok(equalize(contender, 60, 3000, delta)?.steady_error(2500))
        })
    };
    Ok(Findings {
        title: "Perturbed equalisers: the largest δ".into(),
        setup: format!(
            "{EQUALIZER_SETUP} 60 trials; the steady state is samples 2500 to 2999. {CRITERION}"
        ),
        rows: EQUALIZERS.into_iter().map(row).collect::<Result<_>>()?,
        charts: Vec::new(),
    })
}

pub fn equalizer_figure() -> Result<Findings> {
    let (mut rows, mut curves) = (Vec::new(), Vec::new());
    for (contender, delta) in EQUALIZERS {
        let (trials, name) = (equalize(contender, 200, 1000, delta)?, contender.name());
        let case = format!("error over the last 100 samples at δ = {delta}");
        rows.push(Row::unpublished(name, case, trials.steady_error(900), ""));
        curves.extend(
            trials
                .learning_curve()
                .map(|curve| Curve::indexed(name, curve.into_iter().map(decibels))),
        );
    }
    let title = "Perturbed equalisers".to_owned();
    let (x_label, y_label) = ("Sample".into(), "Mean squared error (dB)".into());
    let charts = vec![Chart { title: title.clone(), x_label, y_label, curves }];
    let setup = format!("{EQUALIZER_SETUP} 200 trials; each δ is the published one of table 5.2.");
    Ok(Findings { title, setup, rows, charts })
}

pub fn array_table() -> Result<Findings> {
    let published =
        antennas::METHODS.into_iter().filter_map(|(method, limit)| Some((method, limit?)));
    // A run fails only by diverging.
    let row = |(method, limit)| {
        row(method, limit, |delta| Ok(antennas::steady_error(method, 8, delta).ok()))
    };
    Ok(Findings {
        title: "Perturbed blind array: the largest δ".into(),
        setup: format!(
            "The array of figure 3.14, in 8 trials, with every step multiplied by 1 + δ. {CRITERION}"
        ),
        rows: published.map(row).collect::<Result<_>>()?,
        charts: Vec::new(),
    })
}
