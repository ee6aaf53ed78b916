//! `liapunov margin`.

use std::f64::consts::PI;
use std::fmt;
use std::path::PathBuf;

use adaptive::Complex64;
use anyhow::{Result, ensure};
use catalog::SolverName;
use robustness::{Margins, Method};
use serde::Serialize;
use simulate::plot::{Chart, Curve};

use crate::console::print_summary;
use crate::read::{MatrixFile, Source};
use crate::write::{Plot, check_targets, commit_files};

const EXAMPLES: &str = "\
Example:
  liapunov margin grid.mtx --method gauss-seidel --plot margins.svg";

/// Finds how large an error δ in its steps a stationary solver can bear
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub struct Options {
    /// The matrix, as a Matrix Market file
    #[arg(value_name = "A.mtx")]
    matrix: PathBuf,
    /// A stationary one: jacobi, gauss-seidel, sor or richardson
    #[arg(long, ignore_case = true, hide_possible_values = true)]
    method: SolverName,
    /// The relaxation [default: 1.5 for sor, 1 for richardson]
    #[arg(long)]
    omega: Option<f64>,
    /// Draws the rate of convergence against δ, and the margin at each frequency
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Prints the summary as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Debug)]
pub struct NoMargin(Method);

impl fmt::Display for NoMargin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} does not converge on this matrix even with exact steps", self.0)
    }
}

impl std::error::Error for NoMargin {}

#[derive(Serialize)]
struct Summary {
    small_gain: f64,
    constant_limit: f64,
    thesis_bound: f64,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "small gain      {:7.4}  any smaller δ converges, though it vary",
            self.small_gain
        )?;
        writeln!(
            f,
            "constant limit  {:7.4}  a constant δ converges from −1 up to this",
            self.constant_limit
        )?;
        write!(f, "thesis's bound  {:7.4}  from its Theorem 5; no guarantee", self.thesis_bound)
    }
}

pub fn run(options: &Options) -> Result<()> {
    check_targets(&[&options.plot], &[Some(&Source::whole(&options.matrix))])?;
    let (method, plot) =
        (options.method.with(options.omega)?, Plot::open(options.plot.as_deref())?);
    let a = MatrixFile::read(&options.matrix)?.into_matrix::<Complex64>()?;
    let margins = Margins::new(method, &a)?;
    let summary = Summary {
        small_gain: margins.small_gain()?,
        constant_limit: margins.spectrum()?.constant_limit(),
        thesis_bound: margins.thesis_bound()?,
    };
    let charts = if plot.is_some() { charts(&margins, &summary, a.rows())? } else { Vec::new() };
    commit_files(None, plot, || charts)?;
    print_summary(&summary, options.json)?;
    ensure!(summary.constant_limit > 0.0, NoMargin(method));
    Ok(())
}

fn charts(margins: &Margins, summary: &Summary, order: usize) -> Result<Vec<Chart>> {
    let (spectrum, end) = (margins.spectrum()?, 1.25 * summary.constant_limit.max(0.0) + 0.25);
    let deltas = (0..=200).map(|k| -1.0 + (end + 1.0) * f64::from(k) / 200.0);
    let mut charts = vec![Chart {
        title: "Constant δ".into(),
        x_label: "δ".into(),
        y_label: "Factor on the error at each step".into(),
        curves: vec![
            Curve::line("spectral radius", deltas.map(|delta| (delta, spectrum.rate(delta)))),
            Curve::line("stable below", [(-1.0, 1.0), (end, 1.0)]),
        ],
    }];
    if summary.small_gain > 0.0 {
        // Each angle costs a singular value decomposition.
        let half = (9000 / order).clamp(8, 90) as i32;
        let angles: Vec<f64> =
            (-half..=half).map(|k| PI * f64::from(k) / f64::from(half)).collect();
        let limits = margins.gain_limits(&angles)?;
        charts.push(Chart {
            title: "Varying δ".into(),
            x_label: "Frequency (radians a step)".into(),
            y_label: "Least |δ| that sustains it".into(),
            curves: vec![
                Curve::line("at this frequency", angles.into_iter().zip(limits)),
                Curve::line(
                    "small-gain margin",
                    [-PI, PI].map(|angle| (angle, summary.small_gain)),
                ),
            ],
        });
    }
    Ok(charts)
}
