//! Section 2.6 of the thesis: equalisation, identification and prediction.

use anyhow::{Context, Result};
use core_linalg::Matrix;
use simulate::plot::{Chart, Curve};
use simulate::{Equalization, Identification, Prediction, Scenario, decibels};

use super::contenders::{self, Contender};
use super::report::{Findings, Row};

const SAMPLES: usize = 200;

/// One column of a table, and one figure.
pub struct Case {
    job: &'static str,
    name: String,
    setup: &'static str,
    pub scenario: Box<dyn Scenario<f64>>,
    pub taps: usize,
    /// The first sample of the steady state.
    settled: usize,
    /// In the order of [`Contender::PUBLISHED`].
    published: [f64; 6],
    /// Why the methods that converge miss in this case, if they do.
    caveat: &'static str,
}

const PULSE_WIDTHS: [f64; 2] = [2.9, 3.5];

pub fn equalizer(column: usize) -> Case {
    let channel = Equalization::raised_cosine(PULSE_WIDTHS[column]);
    Case {
        job: "Equalisation",
        name: format!("W = {}", PULSE_WIDTHS[column]),
        setup: "Symbols ±1 pass through a raised-cosine channel and are wanted 7 samples late. The \
            published errors need 12 taps and noise of standard deviation 0.001; the thesis says \
            11 taps and variance 0.001.",
        scenario: Box::new(Equalization { channel, noise_variance: 1e-6, delay: 7 }),
        taps: 12,
        settled: 60,
        published: [
            [1.65e-6, 1.79e-6, 1.16e-6, 1.68e-6, 1.23e-3, 1.24e-1],
            [1.57e-4, 2.44e-3, 1.03e-4, 1.64e-4, 2.32e-2, 2.42e-1],
        ][column],
        caveat: "The method is still converging at these samples; the thesis gives no window.",
    }
}

pub fn identifier(column: usize) -> Case {
    let taps = [10, 20][column];
    Case {
        job: "Identification",
        name: format!("FIR {taps}"),
        setup: "Unit white noise passes through a random system of unit gain, and noise of variance \
            0.01 is added. The thesis gives neither its systems nor its noise.",
        scenario: Box::new(Identification { taps, noise_variance: 0.01 }),
        taps,
        settled: 40,
        published: [
            [1.36e-2, 1.36e-2, 8.06e-3, 1.37e-2, 4.35e-2, 4.66e-1],
            [1.36e-2, 1.36e-2, 8.11e-3, 1.36e-2, 4.74e-2, 4.81e-1],
        ][column],
        caveat: "The thesis prints about the same error for 10 and 20 taps. It depends on the tap \
            count, so one set-up cannot match both.",
    }
}

pub fn predictor(column: usize) -> Case {
    let (spread, a1, drive_variance) = [(3, -0.975, 1.0), (10, -1.5955, 0.04)][column];
    Case {
        job: "Prediction",
        name: format!("spread {spread}"),
        setup: "Two taps predict a second-order process with a2 = 0.95. The thesis gives only the \
            eigenvalue spread: a1 = -0.975 with drive variance 1 gives spread 3, and \
            a1 = -1.5955 with 0.04 gives spread 10.",
        scenario: Box::new(Prediction { coefficients: vec![a1, 0.95], drive_variance }),
        taps: 2,
        settled: 10,
        published: [
            [1.03, 1.03, 0.96, 1.03, 16.72, 76.05],
            [4.18e-2, 4.18e-2, 4.29e-2, 4.18e-2, 1.37e-1, 5.58e-2],
        ][column],
        caveat: "The thesis gives neither the process nor the averaging window.",
    }
}

impl Case {
    fn steady_error(&self, contender: Contender) -> Result<Option<f64>> {
        Ok(contender.run(self.taps, &*self.scenario, SAMPLES)?.steady_error(self.settled))
    }

    fn reason(&self, contender: Contender, measured: Option<f64>) -> &'static str {
        match contender {
            Contender::Lms if measured.is_none() => {
                "A step of 0.05 diverges on this input. The thesis does not give its step."
            }
            Contender::Lms => "The thesis does not give its step.",
            Contender::StandardCg => "Standard CG has no steady state to compare.",
            Contender::Rls => {
                "This is the error before the update, as for the other methods. Most published RLS \
                 values lie below the least error possible, and fit the error after the update."
            }
            _ => self.caveat,
        }
    }

    fn findings(&self, title: String, rows: Vec<Row>) -> Findings {
        let window = format!("The steady state is samples {} to {}.", self.settled, SAMPLES - 1);
        let setup = [self.setup, &window, contenders::SETUP].join(" ");
        Findings { title, setup, rows, charts: Vec::new() }
    }

    fn error_rows(&self) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        for (contender, published) in Contender::PUBLISHED.into_iter().zip(self.published) {
            let (method, measured) = (contender.name(), self.steady_error(contender)?);
            let reason = self.reason(contender, measured);
            rows.push(Row::compare(method, self.name.clone(), published, measured, reason));
            if contender == Contender::Rls {
                let case = format!("{}, a posteriori", self.name);
                let measured = self.steady_error(Contender::PosteriorRls)?;
                rows.push(Row::compare(method, case, published, measured, self.caveat));
            } else if contender == Contender::SdClf {
                let case = format!("{}, fresh direction", self.name);
                let measured = self.steady_error(Contender::FreshSdClf)?;
                rows.push(Row::unpublished(
                    method,
                    case,
                    measured,
                    "The library's default direction.",
                ));
            }
        }
        Ok(rows)
    }

    pub fn figure(&self) -> Result<Findings> {
        let floor = self.steady_error(Contender::CgClf)?.context("CG-CLF diverged")?;
        let (mut curves, mut rows) = (Vec::new(), Vec::new());
        for contender in Contender::PUBLISHED {
            let curve = contender.run(self.taps, &*self.scenario, SAMPLES)?.learning_curve();
            let last_high = |curve: &Vec<f64>| curve.iter().rposition(|&error| error > 2.0 * floor);
            let settled = curve.as_ref().map(|curve| last_high(curve).map_or(0, |n| n + 1));
            let (samples, note) = match settled {
                None => (None, "It diverges, and is not drawn."),
                Some(n) if n > SAMPLES - 10 => (None, "It does not settle within the run."),
                Some(n) => (Some(n as f64), ""),
            };
            let case = "samples until within 3 dB of CG-CLF's steady error".into();
            rows.push(Row::unpublished(contender.name(), case, samples, note));
            curves.extend(
                curve.map(|c| Curve::indexed(contender.name(), c.into_iter().map(decibels))),
            );
        }
        let title = format!("{}, {}", self.job, self.name);
        let (x_label, y_label) = ("Sample".into(), "Mean squared error (dB)".into());
        let charts = vec![Chart { title: title.clone(), x_label, y_label, curves }];
        Ok(Findings { charts, ..self.findings(format!("{title}: learning curves"), rows) })
    }
}

fn error_table(case: fn(usize) -> Case) -> Result<Findings> {
    let (first, second) = (case(0), case(1));
    let rows = first.error_rows()?.into_iter().chain(second.error_rows()?).collect();
    Ok(first.findings(format!("{}: steady mean squared error", first.job), rows))
}

pub fn equalization_table() -> Result<Findings> {
    let mut findings = error_table(equalizer)?;
    for (column, published_spread) in [6.07, 46.821].into_iter().enumerate() {
        let (Case { name, taps, .. }, channel) =
            (equalizer(column), Equalization::raised_cosine(PULSE_WIDTHS[column]));

        let stated = input_correlation(&channel, 11, 1e-3).hermitian_eigenvalues();
        let spread = stated.map(|eigenvalues| eigenvalues[10] / eigenvalues[0]);
        let case = format!("{name}, eigenvalue spread");
        let reason = "The channel is not the thesis's.";
        findings.rows.push(Row::compare("Wiener", case, published_spread, spread, reason));

        let tap_at = |i: usize| 7usize.checked_sub(i).and_then(|lag| channel.get(lag)).copied();
        let cross: Vec<f64> = (0..taps).map(|i| tap_at(i).unwrap_or(0.0)).collect();
        let wiener = input_correlation(&channel, taps, 1e-6).solve_positive_definite(&cross);
        let least = wiener.map(|w| 1.0 - w.iter().zip(&cross).map(|(w, b)| w * b).sum::<f64>());
        let note = "No fixed filter of this length can do better.";
        findings.rows.push(Row::unpublished("Wiener", format!("{name}, least error"), least, note));
    }
    Ok(findings)
}

/// Of white symbols through `channel`, with noise.
fn input_correlation(channel: &[f64], taps: usize, noise_variance: f64) -> Matrix<f64> {
    Matrix::from_fn(taps, |i, j| {
        let shifted = channel.iter().skip(i.abs_diff(j));
        let signal: f64 = channel.iter().zip(shifted).map(|(a, b)| a * b).sum();
        signal + if i == j { noise_variance } else { 0.0 }
    })
}

pub fn identification_table() -> Result<Findings> {
    error_table(identifier)
}

pub fn prediction_table() -> Result<Findings> {
    error_table(predictor)
}

pub fn misadjustment_table() -> Result<Findings> {
    let columns = [
        (predictor(0), 0.0731, [13.09, 13.11, 12.12, 13.11, 227.78, 1039.37]),
        (predictor(1), 0.0322, [0.30, 0.30, 0.33, 0.30, 3.25, 0.74]),
    ];
    let mut rows = Vec::new();
    for (case, least, published) in &columns {
        for (contender, &published) in Contender::PUBLISHED.into_iter().zip(published) {
            let measured = case.steady_error(contender)?.map(|error| (error - least) / least);
            let reason = match contender {
                Contender::Lms | Contender::StandardCg => case.reason(contender, measured),
                _ => "Subtracting Jmin magnifies a small difference in the error of table 2.3.",
            };
            rows.push(Row::compare(
                contender.name(),
                case.name.clone(),
                published,
                measured,
                reason,
            ));
        }
    }
    let mut findings = columns[0].0.findings("Prediction: misadjustment".into(), rows);
    findings.setup += " The figure is (MSE − Jmin) / Jmin, which the thesis calls a percentage, with \
        its Jmin of 0.0731 and 0.0322. Those belong to processes of unit power; the true minima \
        here are the drive variances, so the figure overstates the misadjustment.";
    Ok(findings)
}
