//! `liapunov predict`.

use std::borrow::Cow;
use std::fmt;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use perceptron::RowMatrix;
use serde::Serialize;

use super::classes::Classes;
use super::figure;
use super::model::Model;
use crate::console::print_summary;
use crate::format::Format;
use crate::read::{Examples, Source};
use crate::write::{Plot, Staged, check_targets, commit_files};

const EXAMPLES: &str = "\
With no -o, no --json and no labels in the table, the predictions go to standard output.

Example:
  liapunov predict iris.json new-flowers.csv -o species.csv";

/// Classifies the rows of a table with a trained model
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// From `liapunov train`
    model: PathBuf,
    /// PATH, whose columns are matched by name, or PATH:COLUMNS in the model's order
    table: Source,
    /// Writes the class of each row, as a table
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Draws how well each class is told from the others
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Prints the summary as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Summary {
    /// Over the rows that have a label.
    accuracy: Option<f64>,
    rows: usize,
    labelled_rows: usize,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "rows      {}", self.rows)?;
        self.accuracy.map_or(Ok(()), |accuracy| {
            write!(
                f,
                "\naccuracy  {:.1}% of {} labelled rows",
                100.0 * accuracy,
                self.labelled_rows
            )
        })
    }
}

pub fn run(options: &Options) -> Result<()> {
    let inputs = [Some(&options.table), Some(&Source::whole(&options.model))];
    check_targets(&[&options.output, &options.plot], &inputs)?;
    let (model, classifier) = Model::read(&options.model)?;
    let mut examples = Examples::for_model(&options.table, &model.features, &model.label)?;
    let labelled = examples.label().is_some();
    let file = options.output.as_deref().map(Staged::new).transpose()?;
    let plot = Plot::open(options.plot.as_deref())?;

    let listed = file.is_none() && !options.json && !labelled;
    let (sink, separator): (Box<dyn Write>, char) = match &file {
        Some(file) => match Format::of(file.target()) {
            Ok(Format::Table(separator)) => (Box::new(file.file()?), separator),
            _ => bail!("{}: the extension must be .csv, .tsv, .txt or .dat", file.name()),
        },
        None if listed => (Box::new(std::io::stdout()), ','),
        None => (Box::new(std::io::sink()), ','),
    };
    let mut table = csv::WriterBuilder::new().delimiter(separator as u8).from_writer(sink);
    table.write_record(["prediction"])?;

    let (classes, mut row) = (Classes::of(&model.classes), Vec::new());
    let (mut summary, mut correct, mut unknown) = (Summary::default(), 0, None);
    let mut leads = vec![Vec::new(); model.classes.len()];
    while examples.read(&mut row)? {
        let (class, lead) = classifier.predict_with_lead(&RowMatrix::dense(row.len(), &row)?)?[0];
        table.write_record([as_text(&model.classes[class]).as_bytes()])?;
        row.clear();
        summary.rows += 1;
        let mut group = (!labelled).then_some(class);
        if let Some(label) = examples.label_text()? {
            group = classes.find(&label);
            summary.labelled_rows += 1;
            correct += usize::from(group == Some(class));
            unknown = unknown.or_else(|| group.is_none().then(|| (examples.label_place(), label)));
        }
        if let Some(group) = group.filter(|_| plot.is_some()) {
            leads[group].push(if group == class { lead } else { -lead });
        }
    }
    table.flush()?;
    if let Some((place, label)) = unknown {
        eprintln!("notice: {place}: the model has no class {label:?}; such rows count as mistakes");
    }
    summary.accuracy =
        (summary.labelled_rows > 0).then(|| correct as f64 / summary.labelled_rows as f64);
    commit_files(file, plot, || vec![figure::leads(&model.classes, leads, labelled)])?;
    if listed { Ok(()) } else { print_summary(&summary, options.json) }
}

/// Keeps a spreadsheet from running a label as a formula.
fn as_text(label: &str) -> Cow<'_, str> {
    let is_formula = label.len() > 1 && label.starts_with(['=', '+', '-', '@', '\t', '\r']);
    if is_formula && label.parse::<f64>().is_err() {
        format!("'{label}").into()
    } else {
        label.into()
    }
}
