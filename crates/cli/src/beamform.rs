//! `liapunov beamform`.

use std::fmt;
use std::path::PathBuf;

use adaptive::Complex64;
use anyhow::{Context, Result, ensure};
use constrained::{Array, Beamformer, Fault, Medium, Survey, WidebandBeamformer, WidebandSurvey};
use serde::Serialize;
use simulate::decibels;
use simulate::plot::{Chart, Curve};

use crate::console::print_summary;
use crate::format::Layout;
use crate::read::{Reader, Source, common_rate};
use crate::write::{Plot, Writer, check_targets, commit};

const EXAMPLES: &str = "\
Real channels are wideband, as from microphones. Complex channels are narrowband snapshots.
A bearing is in degrees from the x axis towards the y axis.

Examples:
  liapunov beamform room.wav --positions microphones.csv -o talker.wav --plot pattern.svg
  liapunov beamform snapshots.npy --positions antennas.csv --wavelength 0.125 --bearing 15 -o out.cf32";

/// Listens to one bearing with an array, and nulls what else is loud
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub struct Options {
    /// The recording, with a column for each sensor
    array: Source,
    /// A row for each sensor: x, or x and y. In metres for real channels
    #[arg(long, value_name = "FILE")]
    positions: Source,
    /// [default: that of the strongest source]
    #[arg(long, value_name = "DEGREES")]
    bearing: Option<f64>,
    /// For complex channels, in the positions' unit [default: 1]
    #[arg(long, value_name = "LENGTH")]
    wavelength: Option<f64>,
    /// For real channels, in metres a second [default: 343]
    #[arg(long)]
    speed: Option<f64>,
    /// The sample rate, for real channels that do not carry one
    #[arg(long, value_name = "HZ", value_parser = clap::value_parser!(u32).range(1..))]
    rate: Option<u32>,
    /// Reads each two real columns as the I and Q of one complex channel
    #[arg(long)]
    iq: bool,
    /// Writes the output, as long as the input and aligned with it
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Draws the final beampattern
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Prints the summary as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Summary {
    bearing_degrees: f64,
    samples: usize,
    /// Counted from 1.
    channels_left_out: Vec<usize>,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "bearing    {:.1} degrees\nsamples    {}", self.bearing_degrees, self.samples)
    }
}

/// The file is read twice: to survey it, and to filter it.
struct Job<'a> {
    options: &'a Options,
    array: Array,
    file: Option<Writer>,
    summary: Summary,
}

pub fn run(options: &Options) -> Result<()> {
    check_targets(
        &[&options.output, &options.plot],
        &[Some(&options.array), Some(&options.positions)],
    )?;
    let array = read_positions(&options.positions)
        .with_context(|| options.positions.path.display().to_string())?;
    let reader = Reader::open(&options.array, options.iq)?;
    let layout = Layout { rate: common_rate(&[&reader], options.rate)?, ..reader.layout };
    array.check_channels(layout.channels)?;

    let single = Layout { channels: 1, bits: None, ..layout };
    let file = Writer::open(options.output.as_deref(), "output", single)?;
    let plot = Plot::open(options.plot.as_deref())?;
    let summary = Summary { bearing_degrees: 0.0, samples: 0, channels_left_out: Vec::new() };
    let mut job = Job { options, array, file, summary };
    let curves = if layout.complex { job.narrowband() } else { job.wideband(layout.rate) }?;

    let title = format!("Beampattern, steered to {:.1}°", job.summary.bearing_degrees);
    let (x_label, y_label) = ("Bearing (degrees)".into(), "Gain (dB)".into());
    commit([job.file], plot, || vec![Chart { title, x_label, y_label, curves }])?;
    print_summary(&job.summary, options.json)
}

fn read_positions(source: &Source) -> Result<Array> {
    let mut reader = Reader::open(source, false)?;
    let Layout { channels: columns, complex, .. } = reader.layout;
    ensure!(!complex && columns <= 3, "a row must be one sensor's real x, y and perhaps z");
    let values = reader.head::<f64>(2048)?;
    // Sources are taken to lie in the x-y plane, where height makes no difference. But a column of
    // sensor numbers must not pass for x.
    let numbered = |first: f64| {
        values.iter().step_by(columns).zip(0..).all(|(&x, k)| x == first + f64::from(k))
    };
    ensure!(
        columns == 1 || !source.columns.is_empty() || !(numbered(0.0) || numbered(1.0)),
        "the first column could be x or the sensors' numbers; name the columns, as in {}:1,2",
        source.path.display()
    );
    let positions =
        values.chunks_exact(columns).map(|row| [row[0], row.get(1).copied().unwrap_or(0.0)]);
    Ok(Array::new(&positions.collect::<Vec<_>>())?)
}

impl Job<'_> {
    fn narrowband(&mut self) -> Result<Vec<Curve>> {
        ensure!(self.options.speed.is_none(), "--speed is for real channels; give --wavelength");
        let (wavelength, sensors) = (self.options.wavelength.unwrap_or(1.0), self.array.sensors());
        let mut survey = Survey::new(&self.array);
        self.read(|x: &[Complex64]| {
            x.chunks(sensors).try_for_each(|x| survey.add(x)).map(|()| Vec::new())
        })?;
        let faults = survey.faults();
        // Checks the wavelength before it is searched with.
        Beamformer::<Complex64>::new(&self.array, 0.0, wavelength, &faults)?;
        let bearing = self.steer(&faults, || survey.bearing(wavelength))?;

        let mut beamformer =
            Beamformer::<Complex64>::new(&self.array, bearing, wavelength, &faults)?;
        self.read(|x| x.chunks(sensors).map(|snapshot| beamformer.step(snapshot)).collect())?;
        let weights = beamformer.weights();
        Ok(vec![pattern("pattern", |bearing| self.array.gain(&weights, bearing, wavelength))])
    }

    fn wideband(&mut self, rate: Option<u32>) -> Result<Vec<Curve>> {
        ensure!(
            self.options.wavelength.is_none(),
            "--wavelength is for complex channels; see --iq"
        );
        let air =
            Medium::air(rate.context("the file has no sample rate; give one with --rate")?.into());
        let medium = Medium { speed: self.options.speed.unwrap_or(air.speed), ..air };
        let mut survey = WidebandSurvey::new(&self.array, medium)?;
        self.read(|x: &[f64]| survey.add(x).map(|()| Vec::new()))?;
        let faults = survey.faults();
        let bearing = self.steer(&faults, || survey.bearing())?;

        let mut beamformer = WidebandBeamformer::new(&self.array, medium, bearing, &faults)?;
        let (sensors, latency) = (self.array.sensors(), beamformer.latency());
        let mut early = latency;
        let mut process = |x: &[f64]| {
            let mut output = vec![0.0; x.len() / sensors];
            beamformer.process(x, &mut output)?;
            early -= output.drain(..early.min(output.len())).count();
            Ok(output)
        };
        self.read(&mut process)?;
        self.write(&process(&vec![0.0; latency * sensors])?)?;

        let curve = |share: f64| {
            let hertz = medium.sample_rate / share;
            pattern(&format!("{hertz:.0} Hz"), |bearing| {
                beamformer.gain(bearing, medium.speed / hertz)
            })
        };
        Ok([32.0, 16.0, 8.0, 4.0].map(curve).into())
    }

    /// Goes through the file, and writes whatever `process` makes of each piece.
    fn read<T: adaptive::Scalar>(
        &mut self,
        mut process: impl FnMut(&[T]) -> Result<Vec<T>, constrained::Error>,
    ) -> Result<()> {
        let source = &self.options.array;
        Reader::open(source, self.options.iq)?.for_each(|input| {
            self.write(&process(input).with_context(|| source.path.display().to_string())?)
        })
    }

    fn write<T: adaptive::Scalar>(&mut self, output: &[T]) -> Result<()> {
        self.summary.samples += output.len();
        self.file.as_mut().map_or(Ok(()), |file| file.write(output))
    }

    fn steer(&mut self, faults: &[Fault], strongest: impl FnOnce() -> Option<f64>) -> Result<f64> {
        for fault in faults {
            eprintln!("notice: {fault}, and is left out");
            self.summary.channels_left_out.push(fault.channel() + 1);
        }
        let bearing = self.options.bearing.or_else(strongest);
        self.summary.bearing_degrees =
            bearing.context("there is no signal to take a bearing from")?;
        Ok(self.summary.bearing_degrees)
    }
}

/// `gain` is a power ratio. Nulls are cut off, so that they do not set the scale.
fn pattern(name: &str, gain: impl Fn(f64) -> f64) -> Curve {
    let bearings = (-360..=360).map(|halves| f64::from(halves) / 2.0);
    Curve::line(name, bearings.map(|bearing| (bearing, decibels(gain(bearing)).max(-60.0))))
}
