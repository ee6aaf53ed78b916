//! The arguments of `liapunov filter`.

use std::path::PathBuf;

use clap::ValueEnum;
use serde::Serialize;

use crate::read::Source;

const EXAMPLES: &str = "\
A signal is PATH or PATH:COLUMNS, with columns by name or by number from 1. The extension gives the
format: .wav, .csv (or .tsv, .txt, .dat), .npy or .cf32.

Examples:
  liapunov filter far.wav mic.wav --taps 128 -o clean.wav --plot learning.svg
  liapunov filter leads.csv:7,8,9 leads.csv:2 --taps 4 -o rest.csv
  liapunov filter tone.wav --predict 1 --taps 16 --save-taps predictor.npy";

/// Learns to predict DESIRED from INPUT, and writes what is left over
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub struct Options {
    /// The signal to filter; several columns are several reference channels
    pub input: Source,
    /// The signal to match
    #[arg(required_unless_present = "predict", conflicts_with = "predict")]
    pub desired: Option<Source>,
    /// The filter's length, for each channel
    #[arg(long, value_name = "N")]
    pub taps: usize,
    /// How the filter learns
    #[arg(long, default_value = "cg", ignore_case = true)]
    pub method: MethodName,
    /// For lms and nlms [default: from the input's level; 0.5]
    #[arg(long, value_name = "MU")]
    pub step_size: Option<f64>,
    /// For cg, sd and rls [default: a memory of ten samples for each weight]
    #[arg(long, value_name = "L")]
    pub forgetting_factor: Option<f64>,
    /// For all but lms, in units of input power [default: from the signals' levels]
    #[arg(long, value_name = "R")]
    pub regularization: Option<f64>,
    /// Predicts INPUT from its own samples at least DELAY old, in place of DESIRED
    #[arg(long, value_name = "DELAY", value_parser = clap::value_parser!(u32).range(1..=1 << 20))]
    pub predict: Option<u32>,
    /// [default: the inputs'; f64 for text]
    #[arg(long, ignore_case = true)]
    pub precision: Option<Precision>,
    /// Reads each two real columns as the I and Q of one complex channel
    #[arg(long)]
    pub iq: bool,
    /// The sample rate, for inputs that do not carry one
    #[arg(long, value_name = "HZ", value_parser = clap::value_parser!(u32).range(1..))]
    pub rate: Option<u32>,
    /// Writes the error, DESIRED less the filter's output
    #[arg(short, long, value_name = "ERROR")]
    pub output: Option<PathBuf>,
    /// Writes the final impulse response, a column for each channel
    #[arg(long, value_name = "FILE")]
    pub save_taps: Option<PathBuf>,
    /// Draws the learning curve and the taps
    #[arg(long, value_name = "FILE.svg")]
    pub plot: Option<PathBuf>,
    /// Prints the summary as one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MethodName {
    /// Conjugate gradients (CG-CLF): converges like RLS, with nothing to tune
    Cg,
    /// Steepest descent (SD-CLF)
    Sd,
    /// Recursive least squares
    Rls,
    /// Normalised LMS: the choice for thousands of taps
    Nlms,
    /// Least mean squares
    Lms,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Precision {
    F32,
    F64,
}
