//! One run of a filter from files to files.

use std::fmt;

use adaptive::{Error, Isa, Lms, Scalar, Shape, Signal};
use anyhow::{Result, anyhow, ensure};
use catalog::{AnyFilter, MethodName, Sample};
use serde::Serialize;

use super::options::Options;
use super::signals::{Signals, peak};
use super::{explain, figure, state};
use crate::console::progress_bar;
use crate::curve::LearningCurve;
use crate::format::Layout;
use crate::write::{Plot, Staged, Writer, commit_files, finish, is_pipe};

#[derive(Serialize)]
pub struct Summary {
    samples: usize,
    /// The desired signal's energy over the error's, for the whole run.
    reduction_db: f64,
    method: MethodName,
    taps: usize,
    channels: usize,
    scalar: &'static str,
    instruction_set: &'static str,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { samples, reduction_db, taps, channels, scalar, instruction_set, .. } = self;
        let each =
            if *channels > 1 { format!(" on each of {channels} channels") } else { "".into() };
        writeln!(f, "filter     {}, {taps} taps{each}, {scalar}, {instruction_set}", self.method)?;
        write!(f, "samples    {samples}\nreduction  {reduction_db:.1} dB")
    }
}

pub fn run<T: Sample>(options: &Options, mut signals: Signals) -> Result<Summary> {
    let (layout, taps) = (signals.layout, options.taps);
    let shape = Shape { taps, channels: layout.channels };
    let mut filter = T::filter(shape, &options.parameters).map_err(explain)?;
    let mut waiting = signals.waiting();
    options
        .state
        .as_deref()
        .map(|path| state::load(path, &mut *filter, &mut waiting))
        .transpose()?;
    if options
        .parameters
        .forgetting_factor
        .is_some_and(|lambda| (1.0 - lambda) * shape.weights() as f64 > 1.0)
    {
        eprintln!("notice: this forgetting factor remembers fewer samples than there are weights");
    }

    // Every output is opened first, so that a bad name does not cost a whole run.
    let single = Layout { channels: 1, ..layout };
    let mut error_file = match options.output.as_deref() {
        Some(path) if is_pipe(path) => Some(Writer::pipe(single)),
        path => Writer::open(path, "error", single)?,
    };
    let mut taps_file = Writer::open(options.save_taps.as_deref(), "taps", layout)?;
    let plot = Plot::open(options.plot.as_deref())?;
    let state_file = options.state.as_deref().map(Staged::new).transpose()?;

    let curve = stream(&mut *filter, shape, &mut signals, &mut waiting, error_file.as_mut())?;

    let response = filter.taps();
    taps_file.as_mut().map(|file| file.write(&response)).transpose()?;
    let mut files = finish([error_file, taps_file])?;
    // The state goes last, so that a run that is cut off can be repeated.
    files.extend(state_file.map(|file| state::save(file, &*filter, &waiting)).transpose()?);
    commit_files(files, plot, || figure::charts(&curve, &response, layout).into())?;

    Ok(Summary {
        samples: curve.samples(),
        reduction_db: curve.reduction_db(),
        method: options.parameters.method,
        taps,
        channels: layout.channels,
        scalar: T::NAME,
        instruction_set: Isa::best().name(),
    })
}

fn stream<T: Scalar>(
    filter: &mut dyn AnyFilter<T>,
    shape: Shape,
    signals: &mut Signals,
    waiting: &mut Vec<T>,
    mut error_file: Option<&mut Writer>,
) -> Result<LearningCurve> {
    let progress = progress_bar(signals.expected_frames())?;
    let (mut curve, mut error) = (LearningCurve::default(), Vec::new());
    // After LMS diverges the rest is still read, to name a step that suits all of the input.
    let (mut unstable, mut input_peak) = (None, 0f64);
    let streamed = signals.stream(waiting, &mut |input: &[T], desired| {
        progress.inc(desired.len() as u64);
        if unstable.is_none() {
            error.resize(desired.len(), T::zero());
            match filter.process(input, desired, &mut error) {
                Err(catalog::Error::Filter(Error::UnstableStep {
                    sample,
                    step_size,
                    stable_step,
                })) => {
                    unstable = Some((sample, step_size, stable_step));
                }
                result => {
                    result.map_err(explain)?;
                    curve.extend(desired, &error);
                    return error_file.as_mut().map_or(Ok(()), |file| file.write(&error));
                }
            }
        }
        input_peak = input_peak.max(peak(input));
        Ok(())
    });
    drop(progress);

    if let Some((sample, step_size, so_far)) = unstable {
        let stable_step = Lms::stable_step::<T>(shape.weights(), input_peak).min(so_far);
        return Err(Error::UnstableStep { sample, step_size, stable_step }.into());
    }
    let longer = streamed.map_err(|error| match error.downcast_ref() {
        Some(Error::NonFinite { signal, .. } | Error::TooLarge { signal, .. }) => {
            anyhow!("{}: {error}", signals.path(*signal).display())
        }
        _ => error,
    })?;
    let shorter = if longer == Some(Signal::Input) { Signal::Desired } else { Signal::Input };
    let (samples, path) = (curve.samples(), signals.path(shorter).display());
    ensure!(samples > 0, "{path} has no samples");
    if let Some(longer) = longer {
        eprintln!(
            "notice: {path} ends after {samples} samples; the rest of the {longer} is left out"
        );
    }
    Ok(curve)
}
