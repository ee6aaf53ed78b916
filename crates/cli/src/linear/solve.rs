//! `liapunov solve`.

use std::fmt;
use std::path::{Path, PathBuf};

use adaptive::{Complex64, Scalar};
use anyhow::{Result, ensure};
use catalog::{Solve, Solved};
use robustness::Method;
use serde::Serialize;
use simulate::plot::{Chart, Curve};

use crate::console::print_summary;
use crate::format::{Layout, has_extension};
use crate::read::{MatrixFile, Reader, Source};
use crate::write::{Plot, Staged, Writer, check_targets, commit_files};

/// The plot keeps between this many steps and twice as many.
const PLOTTED: usize = 1000;

const EXAMPLES: &str = "\
Examples:
  liapunov solve stiffness.mtx load.mtx -o displacement.mtx --plot residual.svg
  liapunov solve survey.mtx readings.csv --method least-squares -o heights.csv";

/// Solves A·x = b by iteration
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub struct Options {
    /// The matrix, as a Matrix Market file
    #[arg(value_name = "A.mtx")]
    matrix: PathBuf,
    /// The right-hand side: Matrix Market, or one column of any signal file [default: all ones]
    #[arg(value_name = "B")]
    right: Option<Source>,
    #[command(flatten)]
    solve: Solve,
    /// Writes x, if it converged: .mtx, or any signal format
    #[arg(short, long, value_name = "X")]
    output: Option<PathBuf>,
    /// Draws the residual at each step, converged or not
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Prints the summary as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Summary {
    converged: bool,
    iterations: usize,
    /// `|b − A·x| / |b|`, from a fresh product.
    relative_residual: f64,
    method: String,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { converged, iterations, relative_residual, method } = self;
        writeln!(f, "method      {method}\nconverged   {}", if *converged { "yes" } else { "no" })?;
        write!(
            f,
            "iterations  {iterations}\nresidual    {relative_residual:.2e} of the right-hand side"
        )
    }
}

pub fn run(options: &Options) -> Result<()> {
    let inputs = [Some(&Source::whole(&options.matrix)), options.right.as_ref()];
    check_targets(&[&options.output, &options.plot], &inputs)?;
    let method = options.solve.check()?;

    let matrix = MatrixFile::read(&options.matrix)?;
    let b = match &options.right {
        Some(source) => right_hand_side(source)?,
        None => vec![Complex64::ONE; matrix.shape[0]],
    };
    if matrix.complex || b.iter().any(|b| b.im != 0.0) {
        solve(options, method, matrix, b)
    } else {
        solve(options, method, matrix, b.iter().map(|b| b.re).collect())
    }
}

fn right_hand_side(source: &Source) -> Result<Vec<Complex64>> {
    let path = source.path.display();
    if has_extension(&source.path, "mtx") {
        let file = MatrixFile::read(&source.path)?;
        let [rows, columns] = file.shape;
        ensure!(rows == 1 || columns == 1, "{path} is {rows} × {columns}, but must be a vector");
        return Ok(file.into_values());
    }
    let mut reader = Reader::open(source, false)?;
    reader.require_one_channel()?;
    reader.head(usize::MAX)
}

fn solve<T: Scalar>(
    options: &Options,
    method: Method,
    matrix: MatrixFile,
    b: Vec<T>,
) -> Result<()> {
    let a = matrix.into_matrix::<T>()?;
    let output = options.output.as_deref().map(Output::open::<T>).transpose()?;
    let plot = Plot::open(options.plot.as_deref())?;

    let (mut points, mut step, mut stride) = (Vec::new(), 0usize, 1);
    let Solved { x, steps, relative_residual } = options.solve.run(&a, &b, |residual| {
        if step.is_multiple_of(stride) {
            points.push((step as f64, residual.log10()));
        }
        if points.len() == 2 * PLOTTED {
            (points, stride) = (points.iter().copied().step_by(2).collect(), 2 * stride);
        }
        step += 1;
    })?;

    let file =
        output.zip(x.as_ref().ok()).map(|(output, x)| output.write(x)).transpose()?.flatten();
    let (title, x_label, y_label) =
        ("Convergence".into(), "Step".into(), "log₁₀ of the relative residual".into());
    let curves = vec![Curve::line(method.to_string(), points)];
    commit_files(file, plot, || vec![Chart { title, x_label, y_label, curves }])?;

    let summary = Summary {
        converged: x.is_ok(),
        iterations: steps,
        relative_residual,
        method: method.to_string(),
    };
    print_summary(&summary, options.json)?;
    Ok(x.map(drop)?)
}

enum Output {
    MatrixMarket(Staged),
    Signal(Writer),
}

impl Output {
    fn open<T: Scalar>(path: &Path) -> Result<Self> {
        if has_extension(path, "mtx") {
            return Staged::new(path).map(Self::MatrixMarket);
        }
        let layout =
            Layout { channels: 1, complex: T::IS_COMPLEX, double: true, bits: None, rate: None };
        Writer::new(path, "x", layout).map(Self::Signal)
    }

    fn write<T: Scalar>(self, x: &[T]) -> Result<Option<Staged>> {
        match self {
            Self::Signal(mut writer) => writer.write(x).and_then(|()| writer.finish()),
            Self::MatrixMarket(staged) => {
                staged.fill(|file| {
                    let field = if T::IS_COMPLEX { "complex" } else { "real" };
                    writeln!(file, "%%MatrixMarket matrix array {field} general\n{} 1", x.len())?;
                    x.iter().try_for_each(|x| match T::IS_COMPLEX {
                        true => writeln!(file, "{:?} {:?}", x.re(), x.im()),
                        false => writeln!(file, "{:?}", x.re()),
                    })
                })?;
                Ok(Some(staged))
            }
        }
    }
}
