//! Figure 1 of Chen, Richard, Bermudez and Honeine: ℓ1-NNLMS's model over Monte Carlo runs.

use std::f64::consts::TAU;

use adaptive::Filter;
use anyhow::Result;
use simulate::plot::{Chart, Curve};
use simulate::{Ensemble, Random, autoregressive, decibels, mean_curve};
use sparse_l1::{Form, Model, Nnlms, Recursion};

use super::antennas::mean;
use super::report::{Findings, Row};

const TAPS: usize = 30;
const SAMPLES: usize = 10_000;
/// Weights are compared once in each block, and the excess error as the block's mean.
const BLOCK: usize = 100;
const POLE: f64 = 0.5;
const JITTERS: [f64; 3] = [0.0, 0.001, 0.005];
const SETUP: &str = "30 taps, AR(1) input with pole 0.5 and unit power, η = 0.005, λ = 0.06, noise variance 0.01. \
    The plant's taps jitter (nst.1), and also drift along sinusoids (nst.2). The paper omits the starting weights \
    and the run length: here all parts start at 0.1, for 1000 runs of 10,000 samples. Its plots were not available, \
    so no match with them is claimed. Its second-order recursion diverges as printed, and is run corrected. A gap is \
    the largest between model and simulation, over blocks of 100 samples.";

/// The mean taps at sample `n`.
fn plant(drifts: bool, n: usize) -> Vec<f64> {
    let tap = |i: usize| {
        let w = match i {
            1..=5 => 0.55 - 0.1 * i as f64,
            26.. => -0.1 * (i - 25) as f64,
            _ => 0.0,
        };
        let phase = n as f64 / 2500.0 + (i - 1) as f64 / TAPS as f64;
        if drifts { w + w.abs() / 10.0 * (TAU * phase).sin() } else { w }
    };
    (1..=TAPS).map(tap).collect()
}

/// For each block, the weights at its start and then its mean excess error.
struct Course(Vec<f64>);

impl Course {
    fn weight(&self, tap: usize) -> impl Iterator<Item = f64> {
        self.0.chunks(TAPS + 1).map(move |block| block[tap])
    }

    fn excess_db(&self) -> impl Iterator<Item = f64> {
        self.weight(TAPS).map(decibels)
    }
}

fn forecast(model: &Model, recursion: Recursion, plants: &[Vec<f64>]) -> Result<Course> {
    let forecast = model.forecast(recursion, SAMPLES, |n| plants[n].clone())?;
    let blocks =
        forecast.mean_weights.iter().step_by(BLOCK).zip(forecast.excess_error.chunks(BLOCK));
    Ok(Course(blocks.flat_map(|(w, excess)| w.iter().copied().chain([mean(excess)])).collect()))
}

fn trial(model: &Model, plants: &[Vec<f64>], random: &mut Random) -> Result<Vec<f64>> {
    let method =
        Nnlms::default().form(Form::Printed).step_size(model.step_size).penalty(model.penalty);
    let mut filter = Filter::new(TAPS, method.start(model.start))?;
    let mut input =
        autoregressive(&random.white(BLOCK + SAMPLES, (1.0 - POLE * POLE).sqrt()), &[-POLE]);
    // The model's regressor is full from the first sample.
    filter.freeze();
    filter.process(&input[..BLOCK], &[0.0; BLOCK], &mut [0.0; BLOCK])?;
    filter.unfreeze();

    input.reverse();
    let (mut course, mut excess) = (Vec::new(), [0.0; BLOCK]);
    for (n, x) in input.windows(TAPS).take(SAMPLES).rev().enumerate() {
        if n % BLOCK == 0 {
            course.extend_from_slice(&filter.weights());
        }
        let (y, energy) = plants[n]
            .iter()
            .zip(x)
            .fold((0.0, 0.0), |(y, energy), (w, x)| (y + w * x, energy + x * x));
        // The jitter of all the taps reaches the output as one Gaussian.
        let jitter = (model.jitter_variance * energy).sqrt() * random.gaussian::<f64>();
        let noise = model.noise_variance.sqrt() * random.gaussian::<f64>();
        excess[n % BLOCK] = (filter.step(x[0], y + jitter + noise)? - noise).powi(2);
        if n % BLOCK == BLOCK - 1 {
            course.push(mean(&excess));
        }
    }
    Ok(course)
}

fn largest_gap(a: impl Iterator<Item = f64>, b: impl Iterator<Item = f64>) -> f64 {
    a.zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

fn curve(name: String, values: impl Iterator<Item = f64>) -> Curve {
    Curve::line(name, (0..).step_by(BLOCK).map(f64::from).zip(values))
}

/// Every tap's course as one curve, drawn there and back along the first sample, where all are zero.
fn fan(name: &str, course: &Course) -> Curve {
    let there_and_back = |tap| {
        let points = curve(String::new(), course.weight(tap)).points;
        points.clone().into_iter().chain(points.into_iter().rev())
    };
    Curve::line(name, (0..TAPS).flat_map(there_and_back))
}

pub fn figure() -> Result<Findings> {
    let (mut rows, mut weight_charts, mut error_charts) = (Vec::new(), Vec::new(), Vec::new());
    for (name, drifts) in [("nst.1", false), ("nst.2", true)] {
        let plants: Vec<_> = (0..=SAMPLES).map(|n| plant(drifts, n)).collect();
        let chart = |what: &str, curves| Chart {
            title: format!(
                "A plant that {} ({name})",
                if drifts { "jitters and drifts" } else { "jitters" }
            ),
            x_label: "Sample".into(),
            y_label: what.into(),
            curves,
        };
        let (mut models, mut simulations) = (Vec::new(), Vec::new());
        for jitter_variance in JITTERS {
            let autocorrelation = (0..TAPS as i32).map(|lag| POLE.powi(lag)).collect();
            let model = Model {
                autocorrelation,
                noise_variance: 0.01,
                jitter_variance,
                step_size: 0.005,
                penalty: 0.06,
                start: 0.1,
            };
            let trials =
                Ensemble { trials: 1000, seed: 2014 }.run(|random| trial(&model, &plants, random));
            let simulated = Course(mean_curve(trials.collect::<Result<Vec<_>>>()?));
            let mut row = |method, what: &str, value| {
                rows.push(Row::unpublished(
                    method,
                    format!("{name}, jitter {jitter_variance}: {what}"),
                    Some(value),
                    "",
                ));
            };
            let settled: Vec<_> = simulated.weight(TAPS).skip(3 * SAMPLES / 4 / BLOCK).collect();
            row("simulation", "final EMSE, dB", decibels(mean(&settled)));

            for (method, recursion) in
                [("covariance", Recursion::Covariance), ("paper's", Recursion::Paper)]
            {
                let predicted = forecast(&model, recursion, &plants)?;
                let gaps =
                    (0..TAPS).map(|tap| largest_gap(predicted.weight(tap), simulated.weight(tap)));
                row(method, "mean-weight gap", gaps.fold(0.0, f64::max));
                row(
                    method,
                    "EMSE gap, dB",
                    largest_gap(predicted.excess_db(), simulated.excess_db()),
                );
                if recursion == Recursion::Paper {
                    models.push(curve(
                        format!("model, jitter {jitter_variance}"),
                        predicted.excess_db(),
                    ));
                    if jitter_variance == JITTERS[1] {
                        weight_charts.push(chart(
                            "Mean weights",
                            vec![fan("model", &predicted), fan("simulation", &simulated)],
                        ));
                    }
                }
            }
            simulations
                .push(curve(format!("runs, jitter {jitter_variance}"), simulated.excess_db()));
        }
        error_charts.push(chart("Excess mean squared error (dB)", [models, simulations].concat()));
    }
    let (title, charts) = (
        "ℓ1-NNLMS: the model over Monte Carlo runs".into(),
        [weight_charts, error_charts].concat(),
    );
    Ok(Findings { title, setup: SETUP.into(), rows, charts })
}
