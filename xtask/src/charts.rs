//! `cargo xtask charts`: the README's two figures.

use std::fs;

use adaptive::{ConjugateGradient, Filter, Method, Nlms};
use anyhow::{Result, ensure};
use simulate::plot::{Chart, Curve, svg};
use simulate::{Ensemble, Random, Scenario, Trial, autoregressive, convolve, decibels};

const TAPS: usize = 32;

pub fn run() -> Result<()> {
    let docs = crate::root().join("docs");
    fs::write(docs.join("learning.svg"), svg(&[learning()?]))?;
    Ok(fs::write(
        docs.join("speed.svg"),
        svg(&[speed(&fs::read_to_string(docs.join("performance.md"))?)?]),
    )?)
}

/// A random system on AR(1) input of unit power, with noise 40 dB down.
struct Coloured;

impl Scenario<f64> for Coloured {
    fn trial(&self, random: &mut Random, len: usize) -> Trial<f64> {
        const POLE: f64 = 0.9;
        let input = autoregressive(&random.white(len, (1.0 - POLE * POLE).sqrt()), &[-POLE]);
        let mut desired = convolve(&input, &random.plant(TAPS));
        random.add_noise(&mut desired, 0.01);
        Trial { input, desired }
    }
}

fn learning() -> Result<Chart> {
    fn curve(name: &str, method: impl Method<f64, Solver: Sync>) -> Result<Curve> {
        let errors = Ensemble { trials: 500, seed: 1 }.learning_curve(
            &Filter::new(TAPS, method)?,
            &Coloured,
            3000,
        )?;
        let point = |(k, errors): (usize, &[f64])| {
            (10.0 * k as f64, decibels(errors.iter().sum::<f64>() / 10.0))
        };
        Ok(Curve::line(name, errors.chunks(10).enumerate().map(point)))
    }
    Ok(Chart {
        title: format!("Learning {TAPS} taps from coloured input, with no parameter set"),
        x_label: "Sample".into(),
        y_label: "Mean squared error (dB)".into(),
        curves: vec![
            curve("CG-CLF", ConjugateGradient::default())?,
            curve("NLMS", Nlms::default())?,
        ],
    })
}

/// From the `f32` rows of the page's first table, so that the two cannot differ.
fn speed(page: &str) -> Result<Chart> {
    let numbers = |row: &str| row.split([' ', '*']).filter_map(|cell| cell.parse().ok()).collect();
    let is_row = |line: &&str| line.starts_with("| f32 |");
    let rows: Vec<Vec<f64>> =
        page.lines().skip_while(|line| !is_row(line)).take_while(is_row).map(numbers).collect();
    ensure!(
        !rows.is_empty() && rows.iter().all(|row| row.len() == 9),
        "the table of NLMS has changed its form"
    );
    let curve = |name, column: usize| {
        Curve::line(name, rows.iter().map(|row| (row[0].log2(), row[column] / row[1])))
    };
    Ok(Chart {
        title: "NLMS in f32".into(),
        x_label: "Taps, as a power of two".into(),
        y_label: "Time, as a multiple of ours".into(),
        curves: vec![curve("Liapunov", 1), curve("fastest library", 5), curve("hand-tuned C", 7)],
    })
}
