//! The arguments of `liapunov filter`.

use std::path::PathBuf;

use catalog::Parameters;
use clap::ValueEnum;

use crate::read::{RawType, Source};

const EXAMPLES: &str = "\
A signal is PATH or PATH:COLUMNS, with columns by name or by number from 1. The extension gives the
format: .wav, .flac, .csv (or .tsv, .txt, .dat), .npy, .f32, .cf32 or .sigmf-meta. The path stdin, or -,
is raw samples on standard input, and -o - writes raw f32 to standard output.

Examples:
  liapunov filter far.wav mic.wav --taps 128 -o clean.wav --plot learning.svg
  liapunov filter leads.csv:7,8,9 leads.csv:2 --taps 4 -o rest.csv
  liapunov filter tone.wav --predict 1 --taps 16 --save-taps predictor.npy
  sox both.wav -t f32 - | liapunov filter stdin:1 stdin:2 --channels 2 --taps 64 -o - > rest.f32";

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
    #[command(flatten)]
    pub parameters: Parameters,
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
    /// The type of the samples on standard input
    #[arg(long, value_name = "TYPE", default_value = "f32", ignore_case = true)]
    pub raw: RawType,
    /// The channels on standard input
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub channels: usize,
    /// Resumes from this file if it exists, and saves the filter to it at the end
    #[arg(long, value_name = "FILE")]
    pub state: Option<PathBuf>,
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

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Precision {
    F32,
    F64,
}
