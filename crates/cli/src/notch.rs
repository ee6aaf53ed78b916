//! `liapunov notch`.

use std::fmt;
use std::path::PathBuf;

use adaptive::Notch;
use anyhow::{Context, Result, ensure};
use serde::Serialize;
use simulate::plot::{Chart, Curve};

use crate::console::print_summary;
use crate::curve::LearningCurve;
use crate::format::Layout;
use crate::read::{Reader, Source, common_rate};
use crate::write::{Plot, Writer, check_targets, commit};

const EXAMPLES: &str = "\
Examples:
  liapunov notch interview.wav --frequency 50 -o clean.wav
  liapunov notch ecg.csv:MLII,V5 --frequency 60 --rate 360 -o clean.csv --plot hum.svg";

/// Takes mains hum and its harmonics out of a signal, with no reference
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub struct Options {
    /// The signal; each column is cleaned by itself
    signal: Source,
    /// The hum's frequency, which may be 2% off
    #[arg(long, value_name = "HZ")]
    frequency: f64,
    /// The sample rate, for a signal that does not carry one
    #[arg(long, value_name = "HZ")]
    rate: Option<f64>,
    /// The multiples of the frequency to take out, counting the first
    #[arg(long, value_name = "N", default_value_t = Notch::HARMONICS)]
    harmonics: usize,
    /// Writes the signal without the hum
    #[arg(short, long, value_name = "CLEAN")]
    output: Option<PathBuf>,
    /// Draws the level of what was removed, and the harmonics
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Prints the summary as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Summary {
    /// The signal's energy over the output's.
    reduction_db: f64,
    /// At the end, in the column with the most hum.
    frequency_hz: f64,
    hum_rms: f64,
    samples: usize,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "hum        {:.2} Hz, {:.3e} RMS", self.frequency_hz, self.hum_rms)?;
        write!(f, "samples    {}\nreduction  {:.1} dB", self.samples, self.reduction_db)
    }
}

pub fn run(options: &Options) -> Result<()> {
    check_targets(&[&options.output, &options.plot], &[Some(&options.signal)])?;
    let (mut reader, path) = (Reader::open(&options.signal, false)?, options.signal.path.display());
    ensure!(!reader.layout.complex, "{path} is complex, but hum is taken out of real signals");
    let whole_rate = common_rate(&[&reader], options.rate.map(|rate| rate.round() as u32))?;
    let rate = options
        .rate
        .or(whole_rate.map(f64::from))
        .context("the signal has no sample rate; give one with --rate")?;
    let notch = Notch::with_harmonics(options.frequency, rate, options.harmonics);
    let layout = Layout { rate: whole_rate.filter(|&rate| rate > 0), bits: None, ..reader.layout };
    let (mut notches, mut curve) = (vec![notch?; layout.channels], LearningCurve::default());
    let mut writer = Writer::open(options.output.as_deref(), "clean", layout)?;
    let (plot, mut removed) = (Plot::open(options.plot.as_deref())?, LearningCurve::default());

    reader.for_each(|frames: &[f64]| {
        let cleaned = frames
            .iter()
            .zip((0..layout.channels).cycle())
            .map(|(&sample, k)| notches[k].step(sample));
        let clean = cleaned.collect::<Result<Vec<f64>, _>>().with_context(|| path.to_string())?;
        curve.extend_frames(frames, &clean, layout.channels);
        if plot.is_some() {
            let hum: Vec<f64> =
                frames.iter().zip(&clean).map(|(signal, clean)| signal - clean).collect();
            removed.extend_frames(&clean, &hum, layout.channels);
        }
        writer.as_mut().map_or(Ok(()), |writer| writer.write(&clean))
    })?;
    ensure!(curve.samples() > 0, "{path} has no samples");

    let rms = |notch: &Notch| notch.amplitudes().iter().map(|a| a * a / 2.0).sum::<f64>().sqrt();
    let loudest =
        notches.iter().max_by(|a, b| rms(a).total_cmp(&rms(b))).context("there is no column")?;
    commit([writer], plot, || {
        vec![
            removed.chart("Hum removal".into(), ["removed", "output"], layout.rate),
            harmonics(&notches),
        ]
    })?;
    let (reduction_db, samples) = (curve.reduction_db(), curve.samples());
    print_summary(
        &Summary {
            reduction_db,
            frequency_hz: loudest.frequency(),
            hum_rms: rms(loudest),
            samples,
        },
        options.json,
    )
}

fn harmonics(notches: &[Notch]) -> Chart {
    let curve = |(number, notch): (usize, &Notch)| {
        let levels = notch.amplitudes().into_iter().map(|amplitude| 20.0 * amplitude.log10());
        Curve::dots(
            format!("column {number}"),
            (1..).map(|k| f64::from(k) * notch.frequency()).zip(levels),
        )
    };
    let (title, x_label, y_label) =
        ("Hum at the end".into(), "Frequency (Hz)".into(), "Amplitude (dB)".into());
    Chart { title, x_label, y_label, curves: (1..).zip(notches).map(curve).collect() }
}
