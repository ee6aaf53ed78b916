//! `liapunov equalize`.

use std::collections::VecDeque;
use std::fmt;
use std::path::PathBuf;

use adaptive::{Complex32, Complex64, Scalar};
use anyhow::{Context, Result, ensure};
use blind_cma::{Constellation, Lock, Receiver};
use serde::Serialize;
use simulate::decibels;
use simulate::plot::{Chart, Curve};

use crate::console::print_summary;
use crate::curve::LearningCurve;
use crate::format::{Format, Layout};
use crate::read::{Reader, Source};
use crate::write::{Plot, Writer, check_targets, commit};

const EXAMPLES: &str = "\
IQ is .cf32, .cs16, .cs8, .cu8, .sigmf-meta or .npy, or two columns of a .wav or .csv file.

Examples:
  liapunov equalize pass.sigmf-meta --constellation bpsk --samples-per-symbol 2 -o symbols.cf32
  liapunov equalize burst.cu8 --constellation 16qam --samples-per-symbol 4 --training preamble.npy \\
      -o symbols.npy --plot eye.svg";

/// The symbols that a plot shows.
const PLOTTED: usize = 3000;

/// Recovers the symbols of a baseband capture: clock, equaliser and carrier
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub struct Options {
    /// The capture
    iq: Source,
    /// bpsk, qpsk, 8psk, 16qam or 64qam, or a file of your own points
    #[arg(long)]
    constellation: String,
    /// 1 if already on the symbol clock, or from 2 to 64; the true rate may be 1% off
    #[arg(long, value_name = "K", default_value_t = 1.0)]
    samples_per_symbol: f64,
    /// At least 48 symbols that are sent somewhere in the capture
    #[arg(long, value_name = "FILE")]
    training: Option<Source>,
    /// Writes one value for each symbol period, at unit power; 0 where there is no signal
    #[arg(short, long, value_name = "SYMBOLS")]
    output: Option<PathBuf>,
    /// Draws the constellation and the error curve
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Prints the summary as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Debug)]
pub struct NoLock {
    trained: bool,
}

impl fmt::Display for NoLock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let training =
            if self.trained { ", and that the training symbols are in the capture" } else { "" };
        write!(
            f,
            "no lock, so nothing was written; check --constellation and --samples-per-symbol{training}"
        )
    }
}

impl std::error::Error for NoLock {}

#[derive(Serialize)]
struct Summary {
    locked: bool,
    evm_db: Option<f64>,
    symbols: usize,
    locked_symbols: usize,
    carrier_offset: Option<f64>,
    clock_offset_ppm: Option<f64>,
    training_delay: Option<u64>,
}

impl Summary {
    fn new(lock: Option<Lock>, symbols: usize) -> Self {
        Self {
            locked: lock.is_some(),
            evm_db: lock.map(|lock| decibels(lock.error_power.max(f64::MIN_POSITIVE))),
            symbols,
            locked_symbols: lock.map_or(0, |lock| lock.symbols),
            carrier_offset: lock.map(|lock| lock.carrier_offset),
            clock_offset_ppm: lock.map(|lock| 1e6 * lock.clock_offset),
            training_delay: lock.and_then(|lock| lock.training_start),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "symbols    {}, {} of them in lock", self.symbols, self.locked_symbols)?;
        if let (Some(evm), Some(carrier), Some(clock)) =
            (self.evm_db, self.carrier_offset, self.clock_offset_ppm)
        {
            write!(
                f,
                "\nEVM        {evm:.1} dB\ncarrier    {carrier:+.5} cycles a symbol\nclock      {clock:+.0} ppm"
            )?;
        }
        self.training_delay.map_or(Ok(()), |delay| write!(f, "\ntraining   from symbol {delay}"))
    }
}

pub fn run(options: &Options) -> Result<()> {
    let points = Source::from(&*options.constellation);
    let inputs = [Some(&options.iq), options.training.as_ref(), Some(&points)];
    check_targets(&[&options.output, &options.plot], &inputs)?;
    let constellation = constellation(&options.constellation, &points)?;
    let mut receiver = Receiver::new(constellation.clone(), options.samples_per_symbol)?;
    if let Some(training) = &options.training {
        let symbols = Reader::open_complex(training)?.head(4096)?;
        receiver =
            receiver.training(&symbols).with_context(|| training.path.display().to_string())?;
    }

    let mut reader = Reader::open_complex(&options.iq)?;
    let rate =
        reader.layout.rate.map(|rate| (f64::from(rate) / options.samples_per_symbol).ceil() as u32);
    let layout = Layout { channels: 1, complex: true, double: false, bits: None, rate };
    let mut file = Writer::open(options.output.as_deref(), "symbol", layout)?;
    let plot = Plot::open(options.plot.as_deref())?;
    let (mut symbols, mut count, mut figure) = (Vec::new(), 0, Figure::default());
    let mut deliver = |symbols: &mut Vec<Complex32>| -> Result<()> {
        file.as_mut().map(|file| file.write(symbols)).transpose()?;
        if plot.is_some() {
            figure.extend(symbols, &constellation);
        }
        count += symbols.drain(..).count();
        Ok(())
    };
    let name = || options.iq.path.display().to_string();
    reader.for_each(|samples| {
        receiver.process(samples, &mut symbols).with_context(name)?;
        deliver(&mut symbols)
    })?;
    let lock = receiver.finish(&mut symbols);
    deliver(&mut symbols)?;

    if lock.is_some() {
        commit([file], plot, || figure.charts(&constellation))?;
    }
    print_summary(&Summary::new(lock, count), options.json)?;
    ensure!(lock.is_some(), NoLock { trained: options.training.is_some() });
    Ok(())
}

fn constellation(name: &str, file: &Source) -> Result<Constellation> {
    if let Some(named) = Constellation::named(name) {
        return Ok(named);
    }
    let (names, is_file) = (Constellation::NAMES, Format::of(&file.path).is_ok());
    ensure!(is_file, "the constellation is {name:?}, but must be {names} or a file of points");
    Constellation::new(&Reader::open_complex(file)?.head(1025)?).context(name.to_owned())
}

#[derive(Default)]
struct Figure {
    errors: LearningCurve,
    /// The latest symbols, but for the very last, which may be from after the signal has ended.
    recent: VecDeque<Complex32>,
}

impl Figure {
    const DOUBTFUL: usize = 200;

    fn extend(&mut self, symbols: &[Complex32], constellation: &Constellation) {
        for &y in symbols {
            let (y, received) = (y.convert::<Complex64>(), y != Complex32::ZERO);
            let decision = if received { constellation.nearest(y) } else { y };
            self.errors.extend(&[decision], &[decision - y]);
            self.recent.extend(received.then(|| y.convert::<Complex32>()));
        }
        self.recent.drain(..self.recent.len().saturating_sub(PLOTTED + Self::DOUBTFUL));
    }

    fn charts(&self, constellation: &Constellation) -> Vec<Chart> {
        let shown = self.recent.len().saturating_sub(Self::DOUBTFUL).max(self.recent.len() / 2);
        let received = self.recent.iter().take(shown).map(|y| (y.re.into(), y.im.into()));
        let ideal = constellation.points().iter().map(|point| (point.re, point.im));
        let [error, _] = self.errors.curves(["error", "symbols"], 1.0);
        vec![
            Chart {
                title: "Constellation".into(),
                x_label: "In phase".into(),
                y_label: "Quadrature".into(),
                curves: vec![
                    Curve::constellation("ideal", ideal),
                    Curve::dots("received", received),
                ],
            },
            Chart {
                title: "Distance from the nearest point".into(),
                x_label: "Symbol".into(),
                y_label: "EVM (dB)".into(),
                curves: vec![error],
            },
        ]
    }
}
