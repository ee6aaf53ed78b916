//! The arguments of `liapunov filter`.

use std::fmt;
use std::path::PathBuf;

use clap::ValueEnum;
use serde::Serialize;
use sparse_l1::Form;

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
    /// For the LMS family, apa and partitioned [default: each method's own]
    #[arg(long, value_name = "MU")]
    pub step_size: Option<f64>,
    /// For cg, sd, rls, lattice and the lassos [default: from the number of weights]
    #[arg(long, value_name = "L")]
    pub forgetting_factor: Option<f64>,
    /// For cg, sd, nlms, apa and the least-squares methods, in units of input power [default: from the signals' levels]
    #[arg(long, value_name = "R")]
    pub regularization: Option<f64>,
    /// The weight of the ℓ1 term, for the lassos, nnlms and l1-nnlms [default: from the signals]
    #[arg(long, value_name = "P")]
    pub penalty: Option<f64>,
    /// How nnlms and l1-nnlms size their step [default: gain-normalized]
    #[arg(long, ignore_case = true)]
    pub form: Option<FormName>,
    /// For cg and sd, which then cost far less on a long filter, and for partitioned: the samples between updates
    #[arg(long, value_name = "B")]
    pub update_every: Option<usize>,
    /// For cg and sd: the steps at each such update [default: 4]
    #[arg(long, value_name = "K")]
    pub steps: Option<usize>,
    /// For apa: the regressors that each step fits [default: 4]
    #[arg(long, value_name = "K")]
    pub order: Option<usize>,
    /// For sliding: the samples in the window [default: ten for each weight]
    #[arg(long = "window", value_name = "N")]
    pub length: Option<usize>,
    /// For lms: the share of the weights that is lost at each step
    #[arg(long, value_name = "G")]
    pub leakage: Option<f64>,
    /// For lms: what is replaced by its sign
    #[arg(long, ignore_case = true)]
    pub sign: Option<SignName>,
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
#[serde(rename_all = "kebab-case")]
pub enum MethodName {
    /// Conjugate gradients (CG-CLF): converges like RLS, with nothing to tune
    Cg,
    /// Steepest descent (SD-CLF)
    Sd,
    /// Recursive least squares
    Rls,
    /// RLS in time proportional to the taps, for one channel
    Lattice,
    /// Least squares over a sliding window
    Sliding,
    /// The partitioned frequency-domain filter: the cheapest for thousands of taps on one channel
    Partitioned,
    /// Affine projection
    Apa,
    /// Normalised LMS
    Nlms,
    /// Least mean squares
    Lms,
    /// The online lasso: for sparse systems, and safe on dense ones
    Lasso,
    /// The reweighted lasso, for systems known to be sparse
    SparseLasso,
    /// The lasso with taps that are never negative; this and those below are for real data
    NnLasso,
    /// Non-negative LMS
    Nnlms,
    /// Signed, ℓ1-penalised NNLMS
    L1Nnlms,
    /// Proportionate NLMS
    Pnlms,
    /// Improved proportionate NLMS
    Ipnlms,
    /// Zero-attracting LMS
    ZaLms,
    /// Reweighted zero-attracting LMS
    RzaLms,
    /// ℓ0-penalised LMS
    L0Lms,
}

impl fmt::Display for MethodName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FormName {
    GainNormalized,
    Plain,
    Normalized,
    Exponential,
    SignSign,
    Printed,
}

impl From<FormName> for Form {
    fn from(name: FormName) -> Self {
        match name {
            FormName::GainNormalized => Self::GainNormalized,
            FormName::Plain => Self::Plain,
            FormName::Normalized => Self::Normalized,
            FormName::Exponential => Self::Exponential,
            FormName::SignSign => Self::SignSign,
            FormName::Printed => Self::Printed,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SignName {
    Error,
    Data,
    Both,
}

impl From<SignName> for adaptive::Sign {
    fn from(name: SignName) -> Self {
        match name {
            SignName::Error => Self::Error,
            SignName::Data => Self::Data,
            SignName::Both => Self::Both,
        }
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Precision {
    F32,
    F64,
}
