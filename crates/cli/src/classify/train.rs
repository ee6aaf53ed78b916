//! `liapunov train`.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use perceptron::{ClassWeights, RowMatrix, Separability, Trainer};
use serde::Serialize;
use simulate::plot::{Chart, Curve};

use super::classes::Classes;
use super::figure;
use super::model::Model;
use crate::console::print_summary;
use crate::read::{Examples, Source};
use crate::write::{Plot, Staged, check_targets, commit_files};

/// More distinct labels than this are a measurement or a name, and not classes.
const MAX_CLASSES: usize = 1000;

const EXAMPLES: &str = "\
Examples:
  liapunov train iris.csv --label species -o iris.json --plot training.svg
  liapunov train patients.csv:age,glucose,bmi --label outcome --balanced -o model.json";

/// Trains a linear classifier on a table
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub struct Options {
    /// PATH, whose other columns are the features, or PATH:COLUMNS to choose them
    table: Source,
    /// The column of classes, by name or by number from 1
    #[arg(long, value_name = "COLUMN")]
    label: String,
    /// The weight of the errors against the L2 term; less gives a smoother model
    #[arg(short = 'C', long = "cost", value_name = "C", default_value_t = 1.0)]
    c: f64,
    /// Makes every class count the same, however few its rows
    #[arg(long)]
    balanced: bool,
    /// Writes the model
    #[arg(short, long, value_name = "MODEL.json")]
    output: Option<PathBuf>,
    /// Draws the fall of V, and how well each class is told from the others
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Prints the summary as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Summary {
    /// On the training rows.
    accuracy: f64,
    rows: usize,
    features: usize,
    classes: Vec<String>,
    separability: Vec<Verdict>,
}

/// Whether a class can be told from the rest with no mistake.
#[derive(Serialize)]
struct Verdict {
    class: String,
    verdict: &'static str,
    /// If it cannot: no slab between them is wider than this.
    gap: Option<f64>,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { accuracy, rows, features, classes, separability } = self;
        writeln!(f, "table     {rows} rows, {features} features, {} classes", classes.len())?;
        write!(f, "accuracy  {:.1}% on the training rows", 100.0 * accuracy)?;
        for Verdict { class, verdict, gap } in separability {
            let bound =
                gap.map(|gap| format!(" (no gap is wider than {gap:.0e})")).unwrap_or_default();
            write!(f, "\nclass     {class:?} from the rest: {verdict}{bound}")?;
        }
        Ok(())
    }
}

pub fn run(options: &Options) -> Result<()> {
    check_targets(&[&options.output, &options.plot], &[Some(&options.table)])?;
    let model_file = options.output.as_deref().map(Staged::new).transpose()?;
    let plot = Plot::open(options.plot.as_deref())?;
    let mut examples = Examples::for_training(&options.table, &options.label)?;
    let (columns, label) = (examples.features(), examples.label().context("there is no label")?);
    let (values, labels, classes) = read(&mut examples)?;
    let features = RowMatrix::dense(columns.len(), values)?;

    let weights = if options.balanced { ClassWeights::Balanced } else { ClassWeights::Equal };
    let trainer = Trainer::default().c(options.c).class_weights(weights);
    let positives = &classes[usize::from(classes.len() == 2)..];
    let mut values = vec![Vec::new(); positives.len()];
    let classifier =
        trainer.fit_with(&features, &labels, |k, hinge| values[k].push(hinge.value()))?;
    if values.iter().all(|values| values[values.len() - 1] == values[0]) {
        eprintln!("notice: no straight line through these features tells the classes apart at all");
    }
    let verdicts = trainer.separability(&features, &labels)?.into_iter().zip(positives);
    let separability = verdicts.map(|(answer, class)| Verdict::new(class, answer)).collect();

    let (mut leads, mut correct) = (vec![Vec::new(); classes.len()], 0);
    for ((class, lead), &label) in classifier.predict_with_lead(&features)?.into_iter().zip(&labels)
    {
        correct += usize::from(class == label);
        leads[label].push(if class == label { lead } else { -lead });
    }
    let model = Model::new(label, columns, classes.clone(), &classifier);
    if let Some(file) = &model_file {
        file.fill(|file| writeln!(file, "{}", serde_json::to_string_pretty(&model)?))?;
    }
    commit_files(model_file, plot, || {
        vec![descent(positives, values), figure::leads(&classes, leads, true)]
    })?;

    let (rows, features) = (features.rows(), features.columns());
    let accuracy = correct as f64 / rows as f64;
    print_summary(&Summary { accuracy, rows, features, classes, separability }, options.json)
}

/// The features, the class of each row, and the classes' names.
fn read(examples: &mut Examples) -> Result<(Vec<f64>, Vec<usize>, Vec<String>)> {
    let (mut values, mut labels, mut classes) = (Vec::new(), Vec::new(), Classes::default());
    while examples.read(&mut values)? {
        let label = examples
            .label_text()?
            .with_context(|| format!("{} has no label", examples.label_place()))?;
        labels.push(classes.find_or_add(label));
        ensure!(
            classes.names.len() <= MAX_CLASSES,
            "{}: there are over {MAX_CLASSES} different labels; is this the column of classes?",
            examples.label_place()
        );
    }
    let names = classes.sorted(&mut labels).names;
    ensure!(
        names.len() > 1,
        "every row has the label {:?}, but a classifier needs two classes",
        names.concat()
    );
    Ok((values, labels, names))
}

impl Verdict {
    fn new(class: &str, answer: Separability) -> Self {
        let (verdict, gap) = match answer {
            Separability::Separable { .. } => ("separable", None),
            Separability::NotSeparable { gap } => ("not separable", Some(gap)),
            Separability::Undecided => ("undecided", None),
        };
        Self { class: class.into(), verdict, gap }
    }
}

fn descent(classes: &[String], values: Vec<Vec<f64>>) -> Chart {
    let curve = |(class, values): (&String, Vec<f64>)| {
        Curve::indexed(class, values.into_iter().map(f64::log10))
    };
    Chart {
        title: "Training, each class against the rest".into(),
        x_label: "Step".into(),
        y_label: "log₁₀ V".into(),
        curves: classes.iter().zip(values).map(curve).collect(),
    }
}
