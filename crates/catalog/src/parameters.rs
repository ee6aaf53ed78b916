//! The names of the methods and of their parameters.

use std::fmt;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use sparse_l1::Form;

use crate::Error;

/// A method, and those of its parameters that are not left to their defaults.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
#[command(about = None, long_about = None)]
#[serde(default, deny_unknown_fields)]
pub struct Parameters {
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
    #[arg(long, value_name = "N")]
    pub window: Option<usize>,
    /// For lms: the share of the weights that is lost at each step
    #[arg(long, value_name = "G")]
    pub leakage: Option<f64>,
    /// For lms: what is replaced by its sign
    #[arg(long, ignore_case = true)]
    pub sign: Option<SignName>,
}

impl Parameters {
    /// Refuses any that is given but not among the `names`, since it would have no effect.
    pub(crate) fn allow(&self, names: &[&str]) -> Result<(), Error> {
        let given = [
            ("step_size", self.step_size.is_some()),
            ("forgetting_factor", self.forgetting_factor.is_some()),
            ("regularization", self.regularization.is_some()),
            ("penalty", self.penalty.is_some()),
            ("form", self.form.is_some()),
            ("update_every", self.update_every.is_some()),
            ("steps", self.steps.is_some()),
            ("order", self.order.is_some()),
            ("window", self.window.is_some()),
            ("leakage", self.leakage.is_some()),
            ("sign", self.sign.is_some()),
        ];
        match given.into_iter().find(|(name, given)| *given && !names.contains(name)) {
            Some((parameter, _)) => Err(Error::Unused { method: self.method, parameter }),
            None => Ok(()),
        }
    }
}

/// The methods.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MethodName {
    /// Conjugate gradients (CG-CLF): converges like RLS, with nothing to tune
    #[default]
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

/// The names of [`Form`].
#[derive(Clone, Copy, Debug, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "see above")]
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

/// The names of [`adaptive::Sign`].
#[derive(Clone, Copy, Debug, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "see above")]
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
