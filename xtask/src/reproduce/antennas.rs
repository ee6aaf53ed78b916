//! Section 3.6.1 of the thesis: ten antennas find a constant-modulus source blindly.

use std::sync::OnceLock;

use adaptive::{
    Complex64, ConjugateGradient, Direction, FixedStepDescent, Lms, Method, Rls, Shape,
    SteepestDescent,
};
use anyhow::{Result, anyhow};
use blind_cma::{Blind, Constellation};
use constrained::{Array, Constraints, sinr};
use core_linalg::Matrix;
use simulate::plot::{Chart, Curve};
use simulate::{Ensemble, Mixture, decibels, mean_curve};

use super::report::{Findings, Row};

const SENSORS: usize = 10;
/// The wanted source, the first interferer, and the two that join halfway.
const BEARINGS: [f64; 4] = [15.0, -20.0, -50.0, 30.0];
const NOISE: f64 = 0.1;
const HALF: usize = 5000;
/// The SINR is measured once in this many samples.
const STRIDE: usize = 20;
const LAMBDA: f64 = 0.99;

const SETUP: &str = "Ten antennas half a wavelength apart hear unit sources at 15° (wanted) and -20°, \
    joined halfway by two at -50° and 30°, in noise of power 0.1. 40 trials with forgetting factor 0.99. \
    The thesis gives no start or steps: all start from the first antenna and R = I, NLSD-CMA has step \
    0.001 and SGD-CMA 0.01. Its plots give no values to compare with.";

fn array() -> Array {
    Array::linear(SENSORS, 0.5).expect("ten sensors make an array")
}

/// In the first or second half.
fn scene(half: usize) -> Mixture<Complex64> {
    let signatures = BEARINGS[..2 + 2 * half].iter().map(|&bearing| array().steering(bearing, 1.0));
    Mixture { signatures: signatures.collect(), noise_variance: NOISE }
}

/// The SINR of the MVDR weights, in decibels.
fn best_sinr(half: usize, source: usize) -> f64 {
    let scene = scene(half);
    let correlation = Matrix::from_fn(SENSORS, |i, j| scene.correlation(i, j));
    let w = correlation
        .solve_positive_definite(&scene.signatures[source])
        .expect("noise makes R definite");
    decibels(sinr(&w, &scene.signatures, source, NOISE))
}

struct Run {
    /// Which of the first two sources the filter settled on.
    captured: usize,
    sinr_db: Vec<f64>,
    squared_errors: Vec<f64>,
    /// At the end of each half.
    weights: Vec<Vec<Complex64>>,
}

type Runs = Vec<Run>;

fn runs(
    settings: &Blind<Complex64>,
    method: impl Method<Complex64, Solver: Sync>,
    trials: usize,
    delta: f64,
) -> Result<Runs> {
    let mut filter = settings.clone().filter(Shape::regressors(SENSORS), method)?;
    filter.set_gain((1.0 + delta).into())?;
    let runs = Ensemble { trials, seed: 2008 }.run(|random| {
        let (mut filter, mut squared_errors, mut history) =
            (filter.clone(), Vec::new(), Vec::new());
        let scenes = [scene(0), scene(1)];
        for n in 0..2 * HALF {
            let y = filter.step_frame(&scenes[n / HALF].snapshot(random).0)?;
            squared_errors.push((1.0 - y.norm_sqr()).powi(2));
            if (n + 1) % STRIDE == 0 {
                history.push((filter.weights(), &scenes[n / HALF].signatures));
            }
        }
        let weights = [HALF, 2 * HALF].map(|n| history[n / STRIDE - 1].0.clone());
        let captured = usize::from(sinr(&weights[0], &scenes[0].signatures, 0, NOISE) < 1.0);
        let sinr_db = history
            .iter()
            .map(|(w, sources)| decibels(sinr(w, sources, captured, NOISE)))
            .collect();
        Ok(Run { captured, sinr_db, squared_errors, weights: weights.into() })
    });
    runs.collect()
}

/// Whether each method's steps carry the largest `δ` that the thesis says it can bear.
#[derive(Clone, Copy, PartialEq)]
pub enum Steps {
    Exact,
    Perturbed,
}

/// The methods, and those `δ`.
pub const METHODS: [(&str, Option<f64>); 5] = [
    ("CGCLF-CMA", Some(0.99)),
    ("SDCLF-CMA", Some(0.99)),
    ("RLS-CMA", Some(0.89)),
    ("NLSD-CMA", Some(0.19)),
    ("SGD-CMA", None),
];

fn unconstrained(method: &str, trials: usize, delta: f64) -> Result<Runs> {
    let mut first = [Complex64::ZERO; SENSORS];
    first[0] = Complex64::ONE;
    let blind = &Blind::new(Constellation::qpsk()).signal_power(1.0).start(&first);
    let nlsd = FixedStepDescent::new(1e-3).forgetting_factor(LAMBDA).regularization(1.0);
    let (cg, sd, rls) = methods();
    match method {
        "CGCLF-CMA" => runs(blind, cg, trials, delta),
        "SDCLF-CMA" => runs(blind, sd, trials, delta),
        "RLS-CMA" => runs(blind, rls, trials, delta),
        "NLSD-CMA" => runs(blind, nlsd, trials, delta),
        _ => runs(blind, Lms::default().step_size(0.01), trials, delta),
    }
}

/// The mean squared modulus error over the last 1000 samples.
pub fn steady_error(method: &str, trials: usize, delta: f64) -> Result<f64> {
    let runs = unconstrained(method, trials, delta)?;
    Ok(mean(&mean_curve(runs.iter().map(|run| &run.squared_errors[2 * HALF - 1000..]))))
}

/// Several figures come from the same runs.
fn contenders(steps: Steps) -> Result<&'static [(&'static str, Runs)]> {
    type Shared = OnceLock<Result<Vec<(&'static str, Runs)>>>;
    static RUNS: [Shared; 2] = [const { OnceLock::new() }; 2];
    let all = RUNS[steps as usize].get_or_init(|| {
        let delta = |limit: Option<f64>| if steps == Steps::Exact { Some(0.0) } else { limit };
        let chosen =
            METHODS.into_iter().filter_map(|(method, limit)| Some((method, delta(limit)?)));
        chosen.map(|(method, delta)| Ok((method, unconstrained(method, 40, delta)?))).collect()
    });
    all.as_deref().map_err(|error| anyhow!("{error}"))
}

/// As the thesis runs them in all its constrained and blind experiments.
pub fn methods() -> (ConjugateGradient, SteepestDescent, Rls) {
    (
        ConjugateGradient::default().forgetting_factor(LAMBDA).regularization(1.0),
        SteepestDescent::default()
            .direction(Direction::Printed)
            .forgetting_factor(LAMBDA)
            .regularization(1.0),
        Rls::default().forgetting_factor(LAMBDA).regularization(1.0),
    )
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn findings(
    steps: Steps,
    title: String,
    x_label: &str,
    y_label: &str,
    curves: Vec<Curve>,
    rows: Vec<Row>,
) -> Findings {
    let (title, setup) = match steps {
        Steps::Exact => (title, SETUP.into()),
        Steps::Perturbed => {
            (title + ", perturbed", format!("{SETUP} Each δ is the published one of table 5.3."))
        }
    };
    let chart =
        Chart { title: title.clone(), x_label: x_label.into(), y_label: y_label.into(), curves };
    Findings { title, setup, rows, charts: vec![chart] }
}

pub fn sinr_figure(steps: Steps) -> Result<Findings> {
    let (mut curves, mut rows) = (Vec::new(), Vec::new());
    for (method, runs) in contenders(steps)? {
        let curve = mean_curve(runs.iter().map(|run| &run.sinr_db));
        curves.push(Curve::line(*method, (1..).map(|k| (k * STRIDE) as f64).zip(curve)));
        for half in 0..2 {
            let end = (half + 1) * HALF / STRIDE;
            let shortfall = |run: &Run| {
                best_sinr(half, run.captured) - mean(&run.sinr_db[end - 1000 / STRIDE..end])
            };
            let case = format!("dB below the best SINR, {} sources", 2 + 2 * half);
            let note = "Over the last 1000 samples of the half, for whichever source was captured.";
            rows.push(Row::unpublished(
                method,
                case,
                Some(mean(&runs.iter().map(shortfall).collect::<Vec<_>>())),
                note,
            ));
        }
        let captures = runs.iter().filter(|run| run.captured == 1).count() as f64;
        let note = "The criterion cannot tell one constant-modulus source from another. The thesis does not mention this.";
        rows.push(Row::unpublished(
            method,
            "runs of 40 that capture the interferer".into(),
            Some(captures),
            note,
        ));
    }

    if steps == Steps::Exact {
        rows.extend(look_direction_rows()?);
    }
    Ok(findings(steps, "Blind array: SINR".into(), "Sample", "SINR (dB)", curves, rows))
}

fn look_direction_rows() -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    let look = Constraints::new(SENSORS).look(&array().steering(BEARINGS[0], 1.0));
    let (blind, (cg, sd, rls)) = (&Blind::new(Constellation::qpsk()).constraints(look), methods());
    for (method, runs) in [
        ("CCGCLF-CMA", runs(blind, cg, 20, 0.0)?),
        ("CSDCLF-CMA", runs(blind, sd, 20, 0.0)?),
        ("CRLS-CMA", runs(blind, rls, 20, 0.0)?),
    ] {
        let found =
            |run: &&Run| run.captured == 0 && run.sinr_db.last().is_some_and(|&db| db > 15.0);
        let (case, note) =
            ("runs of 20 that find the wanted source".into(), "With a look direction of 15°.");
        rows.push(Row::unpublished(
            method,
            case,
            Some(runs.iter().filter(found).count() as f64),
            note,
        ));
    }
    Ok(rows)
}

pub fn pattern_figure(steps: Steps, half: usize) -> Result<Findings> {
    let (mut curves, mut rows, array) = (Vec::new(), Vec::new(), array());
    for (method, runs) in contenders(steps)? {
        let gain = |bearing: f64| {
            let relative =
                |w: &[Complex64]| array.gain(w, bearing, 1.0) / array.gain(w, BEARINGS[0], 1.0);
            let wanted = runs.iter().filter(|run| run.captured == 0);
            decibels(mean(&wanted.map(|run| relative(&run.weights[half])).collect::<Vec<_>>()))
        };
        let bearings = (-360..=360).map(|quarters| f64::from(quarters) / 4.0);
        curves.push(Curve::line(*method, bearings.map(|bearing| (bearing, gain(bearing)))));
        for &bearing in &BEARINGS[1..2 + 2 * half] {
            let note = "The mean over the runs that found the wanted source.";
            rows.push(Row::unpublished(
                method,
                format!("gain at {bearing}°, dB"),
                Some(gain(bearing)),
                note,
            ));
        }
    }
    let title = format!("Blind array: beampattern at sample {}", (half + 1) * HALF);
    Ok(findings(steps, title, "Bearing (degrees)", "Gain (dB)", curves, rows))
}

/// Averaged over `width` samples at a time.
pub fn error_figure(steps: Steps, width: usize) -> Result<Findings> {
    let (mut curves, mut rows) = (Vec::new(), Vec::new());
    for (method, runs) in contenders(steps)? {
        let curve = mean_curve(runs.iter().map(|run| &run.squared_errors));
        let levels = curve.chunks(width).map(|chunk| decibels(mean(chunk)));
        curves.push(Curve::line(*method, (1..).map(|k| (k * width) as f64).zip(levels)));
        let last = decibels(mean(&curve[2 * HALF - 1000..]));
        rows.push(Row::unpublished(
            method,
            "error over the last 1000 samples, dB".into(),
            Some(last),
            "",
        ));
    }
    let title = format!("Blind array: modulus error, means of {width} samples");
    Ok(findings(steps, title, "Sample", "Mean of (1 − |y|²)² (dB)", curves, rows))
}
