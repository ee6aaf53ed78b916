//! `liapunov identify`.

use std::fmt;
use std::path::{Path, PathBuf};

use adaptive::{Complex64, Identified, Scalar, Structure};
use anyhow::{Result, ensure};
use serde::Serialize;
use simulate::decibels;
use simulate::plot::{Chart, Curve};

use crate::console::print_summary;
use crate::format::{Layout, has_extension};
use crate::read::{Reader, Source, common_rate};
use crate::write::{Plot, Staged, Writer, check_targets, commit_files};

/// The most values in a recording, which is held in memory several times over.
const MAX_VALUES: usize = 1 << 27;
/// The samples of the second half that a plot shows.
const PLOTTED: usize = 500;

const EXAMPLES: &str = "\
Examples:
  liapunov identify arm.csv:torque arm.csv:acceleration --taps 9 --poles 8 -o arm.json --plot arm.svg
  liapunov identify in.cf32 out.cf32 --taps 16 --degree 5 -o amplifier.json";

/// Fits a model to the first half of a recording, and checks it on the second
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// What went into the system; each column is an input
    input: Source,
    /// What came out
    #[arg(value_name = "OUTPUT")]
    response: Source,
    /// The taps for each input
    #[arg(long, value_name = "N")]
    taps: usize,
    /// The past outputs, which make the model ARX and not FIR
    #[arg(long, value_name = "P", default_value_t = 0)]
    poles: usize,
    /// Adds x·|x|, x·|x|², … up to this degree, as for an amplifier
    #[arg(long, value_name = "D", default_value_t = 1)]
    degree: usize,
    /// The taps that come before the present sample, for an output that was recorded early
    #[arg(long, value_name = "L", default_value_t = 0)]
    lead: usize,
    /// Keeps only the coefficients that the data call for
    #[arg(long)]
    sparse: bool,
    /// Reads each two real columns as the I and Q of one complex channel
    #[arg(long)]
    iq: bool,
    /// The sample rate, for inputs that do not carry one
    #[arg(long, value_name = "HZ", value_parser = clap::value_parser!(u32).range(1..))]
    rate: Option<u32>,
    /// Writes the model: all of it as .json, or its coefficients in any signal format
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// Draws the fit, and the impulse and frequency responses
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Prints the summary as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Summary {
    validation_nmse_db: f64,
    samples: usize,
    /// Those that are not zero.
    coefficients: usize,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { validation_nmse_db, samples, coefficients } = self;
        writeln!(
            f,
            "model      {coefficients} coefficients, from the first half of {samples} samples"
        )?;
        write!(f, "free run   {validation_nmse_db:.1} dB of error over the second half")
    }
}

#[derive(Serialize)]
struct Model<'a, T> {
    format: &'static str,
    version: u32,
    numerators: &'a [Vec<Vec<T>>],
    denominator: &'a [T],
    offset: T,
    lead: usize,
}

pub fn run(options: &Options) -> Result<()> {
    check_targets(
        &[&options.output, &options.plot],
        &[Some(&options.input), Some(&options.response)],
    )?;
    let readers =
        [Reader::open(&options.input, options.iq)?, Reader::open(&options.response, options.iq)?];
    readers[1].require_one_channel()?;
    let rate = common_rate(&[&readers[0], &readers[1]], options.rate)?;
    match readers.iter().any(|reader| reader.layout.complex) {
        true => identify::<Complex64>(options, readers, rate),
        false => identify::<f64>(options, readers, rate),
    }
}

fn identify<T: Scalar<Real = f64, Wide = T> + Serialize>(
    options: &Options,
    readers: [Reader; 2],
    rate: Option<u32>,
) -> Result<()> {
    let (channels, plot) = (readers[0].layout.channels, Plot::open(options.plot.as_deref())?);
    let [frames, output] = readers.map(|mut reader| {
        let (mut values, limit) = (Vec::<T>::new(), MAX_VALUES / reader.layout.channels);
        reader.fill_finite(&mut values, limit + 1)?;
        ensure!(
            values.len() <= MAX_VALUES,
            "{} has over {MAX_VALUES} values; use a part of it",
            reader.source.path.display()
        );
        Ok(values)
    });
    let (frames, mut output) = (frames?, output?);
    let samples = output.len().min(frames.len() / channels);
    if output.len() * channels != frames.len() {
        eprintln!(
            "notice: the shorter signal ends after {samples} samples; the rest of the other is left out"
        );
    }
    output.truncate(samples);
    let inputs: Vec<Vec<T>> = (0..channels)
        .map(|k| frames.iter().skip(k).step_by(channels).take(samples).copied().collect())
        .collect();

    let Options { taps, poles, degree, lead, sparse, .. } = *options;
    let model = Structure { taps, poles, degree, lead, sparse }
        .identify(&inputs.iter().map(Vec::as_slice).collect::<Vec<_>>(), &output)?;
    let file =
        options.output.as_deref().map(|path| write(path, &model, rate)).transpose()?.flatten();
    commit_files(file, plot, || charts(&model, &output, rate))?;
    let coefficients = model
        .numerators
        .iter()
        .flatten()
        .flatten()
        .chain(&model.denominator[1..])
        .filter(|c| !c.is_zero())
        .count();
    print_summary(
        &Summary { validation_nmse_db: model.validation_nmse_db, samples, coefficients },
        options.json,
    )
}

fn write<T: Scalar + Serialize>(
    path: &Path,
    model: &Identified<T>,
    rate: Option<u32>,
) -> Result<Option<Staged>> {
    let Identified { ref numerators, ref denominator, offset, lead, .. } = *model;
    if has_extension(path, "json") {
        let (staged, model) = (
            Staged::new(path)?,
            Model { format: "liapunov-system", version: 1, numerators, denominator, offset, lead },
        );
        return staged
            .fill(|file| writeln!(file, "{}", serde_json::to_string_pretty(&model)?))
            .map(|()| Some(staged));
    }
    let columns: Vec<&Vec<T>> =
        numerators.iter().flatten().chain((denominator.len() > 1).then_some(denominator)).collect();
    let mut writer = Writer::new(
        path,
        "coefficient",
        Layout { channels: columns.len(), complex: T::IS_COMPLEX, double: true, bits: None, rate },
    )?;
    for k in 0..columns[0].len().max(denominator.len()) {
        writer.write(
            &columns
                .iter()
                .map(|column| column.get(k).copied().unwrap_or_default())
                .collect::<Vec<T>>(),
        )?;
    }
    writer.finish()
}

fn charts<T: Scalar<Real = f64>>(
    model: &Identified<T>,
    output: &[T],
    rate: Option<u32>,
) -> Vec<Chart> {
    let chart = |title: String, x_label: &str, y_label: &str, curves| Chart {
        title,
        x_label: x_label.into(),
        y_label: y_label.into(),
        curves,
    };
    let value = |value: &T| if T::IS_COMPLEX { value.abs2().sqrt() } else { value.re() };
    let (half, of) = (output.len() / 2, if T::IS_COMPLEX { " (modulus)" } else { "" });
    let trace = |name: &str, values: &[T]| {
        Curve::line(name, (half..).map(|n| n as f64).zip(values.iter().take(PLOTTED).map(value)))
    };
    let each_input = |points: &dyn Fn(usize) -> Vec<(f64, f64)>| {
        (0..model.numerators.len())
            .map(|k| Curve::line(format!("input {}", k + 1), points(k)))
            .collect()
    };

    let len = model.numerators[0][0].len().max(if model.denominator.len() > 1 { 200 } else { 0 });
    let impulse = |k| {
        (0..)
            .map(|n| f64::from(n) - model.lead as f64)
            .zip(model.impulse_response(k, len).iter().map(value))
            .collect()
    };
    let (unit, x_label) =
        rate.map_or((1.0, "Frequency (cycles a sample)"), |rate| (rate.into(), "Frequency (Hz)"));
    let frequencies =
        || (if T::IS_COMPLEX { -512 } else { 0 }..=512).map(|k| f64::from(k) / 1024.0);
    let gain = |k| {
        frequencies()
            .map(|f| (f * unit, decibels(model.frequency_response(k, f).norm_sqr())))
            .collect()
    };
    vec![
        chart(
            format!("Free run: {:.1} dB of error", model.validation_nmse_db),
            "Sample",
            &format!("Output{of}"),
            vec![trace("model", &model.free_run), trace("measured", &output[half..])],
        ),
        chart(
            "Impulse response".into(),
            "Delay (samples)",
            &format!("Gain{of}"),
            each_input(&impulse),
        ),
        chart("Frequency response".into(), x_label, "Gain (dB)", each_input(&gain)),
    ]
}
