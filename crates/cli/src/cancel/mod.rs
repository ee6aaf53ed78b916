//! `liapunov echo`.

mod call;

use std::collections::VecDeque;
use std::fmt;
use std::iter::zip;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use echo::{Canceller, Cleaner, Survey};
use serde::Serialize;

use crate::console::print_summary;
use crate::curve::LearningCurve;
use crate::read::Source;
use crate::write::{Plot, Writer, check_targets, commit};
use call::Call;

/// The most microphones.
const MAX_CHANNELS: usize = 64;

const EXAMPLES: &str = "\
Example:
  liapunov echo far.wav mic.wav -o clean.wav --plot echo.svg";

/// Takes the echo of FAR out of MIC, and finds the delay and the clock drift itself
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// What the loudspeaker played
    far: Source,
    /// What the microphone heard; each channel is cleaned by itself
    #[arg(value_name = "MIC")]
    microphone: Source,
    /// The length of the echo after its first arrival, in samples [default: 128 ms]
    #[arg(long, value_name = "N")]
    taps: Option<u32>,
    /// The sample rate, for inputs that do not carry one
    #[arg(long, value_name = "HZ")]
    rate: Option<u32>,
    /// Writes the microphone without the echo: aligned with it, as long, and in its sample format
    #[arg(short, long, value_name = "CLEAN")]
    output: Option<PathBuf>,
    /// Draws the level before and after
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Prints the summary as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Summary {
    /// At the start, in the first channel that has an echo.
    delay_samples: Option<i64>,
    drift_ppm: f64,
    /// The microphone's energy over the output's.
    reduction_db: f64,
    samples: usize,
    clipped_samples: u64,
    rate: u32,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(delay) = self.delay_samples else {
            return write!(f, "no echo found; the microphone is passed through");
        };
        writeln!(
            f,
            "delay      {delay} samples ({:.1} ms)",
            1000.0 * delay as f64 / f64::from(self.rate)
        )?;
        write!(
            f,
            "drift      {:.0} ppm\nreduction  {:.1} dB",
            self.drift_ppm.round() + 0.0,
            self.reduction_db
        )
    }
}

pub fn run(options: &Options) -> Result<()> {
    check_targets(
        &[&options.output, &options.plot],
        &[Some(&options.far), Some(&options.microphone)],
    )?;
    let call = Call::open(options)?;
    let (layout, rate) = (call.layout(), call.rate);
    ensure!(
        layout.channels <= MAX_CHANNELS,
        "the microphone has {} channels, but at most {MAX_CHANNELS} are taken",
        layout.channels
    );
    let mut surveys = vec![Survey::new(rate)?; layout.channels];
    ensure!(
        options.taps.is_none_or(|taps| (1..=rate).contains(&taps)),
        "--taps must be from 1 to {rate}, which is a second"
    );
    let tail = options.taps.map_or(Canceller::TAIL, |taps| f64::from(taps) / f64::from(rate));
    let plot = Plot::open(options.plot.as_deref())?;
    let mut writer = Writer::open(options.output.as_deref(), "clean", layout)?;

    let frames = survey(call, &mut surveys)?;
    let mut cleaners =
        surveys.iter().map(|survey| survey.cleaner(tail)).collect::<Result<Vec<_>, _>>()?;
    let opening = cleaners.iter().map(Cleaner::unrehearsed).max().unwrap_or(0);
    Call::open(options)?.stream(opening, |far, microphones| {
        Ok(zip(&mut cleaners, microphones)
            .try_for_each(|(cleaner, heard)| cleaner.rehearse(far, heard))?)
    })?;

    let curve = cancel(Call::open(options)?, cleaners, writer.as_mut())?;
    let clipped_samples = writer.as_ref().map_or(0, Writer::clipped);
    let title = format!("Echo cancellation: {:.1} dB of reduction", curve.reduction_db());
    commit([writer], plot, || vec![curve.chart(title, ["output", "microphone"], Some(rate))])?;

    let found = surveys.iter().find_map(Survey::alignment);
    let summary = Summary {
        delay_samples: found.map(|found| found.delay.round() as i64),
        drift_ppm: found.map_or(0.0, |found| found.drift_ppm),
        reduction_db: curve.reduction_db(),
        samples: frames,
        clipped_samples,
        rate,
    };
    warn(&summary, &surveys);
    print_summary(&summary, options.json)
}

/// Returns the microphone's length.
fn survey(call: Call, surveys: &mut [Survey]) -> Result<usize> {
    let (width, rate, mut silent, mut same) = (call.far_channels(), call.rate as usize, true, true);
    let extent = call.stream(usize::MAX, |far, microphones| {
        silent &= far.iter().all(|&x| x == 0.0);
        same &= microphones.iter().all(|heard| heard == far);
        Ok(zip(&mut *surveys, microphones)
            .try_for_each(|(survey, heard)| survey.push(far, heard))?)
    })?;
    ensure!(extent.frames > 0, "the microphone has no samples");
    for (wrong, warning) in [
        (silent, "the far end is silent"),
        (
            same && !silent,
            "the two signals are the same; FAR is what was played, and MIC what was heard",
        ),
        (
            width > 1,
            "the far end's channels are mixed into one, so the echo of their differences stays",
        ),
        (
            extent.frames - extent.far_frames > 2 * rate,
            "the far end ends seconds before the microphone",
        ),
    ] {
        if wrong {
            eprintln!("warning: {warning}");
        }
    }
    Ok(extent.frames)
}

/// One microphone on its way through. The queues wait for the channel with the longest latency.
#[derive(Clone, Default)]
struct Channel {
    heard: VecDeque<f64>,
    clean: VecDeque<f64>,
}

fn cancel(
    call: Call,
    mut cleaners: Vec<Cleaner>,
    mut writer: Option<&mut Writer>,
) -> Result<LearningCurve> {
    let (mut channels, mut curve) =
        (vec![Channel::default(); cleaners.len()], LearningCurve::default());
    let mut drain = |channels: &mut [Channel]| {
        let (ready, count) = (
            channels.iter().map(|c| c.clean.len().min(c.heard.len())).min().unwrap_or(0),
            channels.len(),
        );
        let [mut heard, mut clean] = [(); 2].map(|()| vec![0.0; ready * count]);
        for (k, channel) in channels.iter_mut().enumerate() {
            for (frames, queue) in
                [(&mut heard, &mut channel.heard), (&mut clean, &mut channel.clean)]
            {
                zip(frames.iter_mut().skip(k).step_by(count), queue.drain(..ready))
                    .for_each(|(slot, x)| *slot = x);
            }
        }
        curve.extend_frames(&heard, &clean, count);
        writer.as_mut().map_or(Ok(()), |writer| writer.write(&clean))
    };
    call.stream(usize::MAX, |far, microphones| {
        for ((channel, cleaner), heard) in zip(zip(&mut channels, &mut cleaners), microphones) {
            channel.heard.extend(heard);
            channel.clean.extend(cleaner.push(far, heard)?);
        }
        drain(&mut channels)
    })?;
    for (channel, cleaner) in zip(&mut channels, cleaners) {
        channel.clean.extend(cleaner.finish::<f64>()?);
    }
    drain(&mut channels).map(|()| curve)
}

fn warn(summary: &Summary, surveys: &[Survey]) {
    if let Some(delay) = summary.delay_samples {
        if delay < 0 {
            eprintln!(
                "warning: the microphone leads the far end by {} samples; are the files swapped?",
                -delay
            );
        }
        for (number, _) in zip(1.., surveys).filter(|(_, survey)| survey.alignment().is_none()) {
            eprintln!("notice: channel {number} has no echo, and is passed through");
        }
    }
    if summary.clipped_samples > 0 {
        eprintln!("warning: {} samples of the output were clipped", summary.clipped_samples);
    }
}
