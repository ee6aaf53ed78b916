//! The filters that chapter 2 compares, and their learning curves.

use adaptive::{
    ChangWillson, ConjugateGradient, Direction, Filter, Lms, Method, Rls,
    StandardConjugateGradient, SteepestDescent,
};
use anyhow::Result;
use simulate::{Ensemble, Scenario, Trial, mean_curve};

/// Ten times the thesis's 200 trials, whose sampling error table 2.4 would magnify to about 5%.
const ENSEMBLE: Ensemble = Ensemble { trials: 2000, seed: 2008 };
const LAMBDA: f64 = 0.99;

pub const SETUP: &str = "2000 trials in f64 with forgetting factor 0.99 and default safeguards. \
    LMS has step 0.05, RLS starts from R = 0.004 I, and SD-CLF steps along the printed direction. \
    CG is standard conjugate gradients; it does not settle, so its figure is the median trial's.";

#[derive(Clone, Copy, PartialEq)]
pub enum Contender {
    CgClf,
    SdClf,
    FreshSdClf,
    Rls,
    PosteriorRls,
    CgCw,
    Lms,
    StandardCg,
}

impl Contender {
    pub const PUBLISHED: [Self; 6] =
        [Self::CgClf, Self::SdClf, Self::Rls, Self::CgCw, Self::Lms, Self::StandardCg];

    /// As in the thesis.
    pub fn name(self) -> &'static str {
        match self {
            Self::CgClf => "CG-CLF",
            Self::SdClf | Self::FreshSdClf => "SD-CLF",
            Self::Rls | Self::PosteriorRls => "RLS",
            Self::CgCw => "CG-CW",
            Self::Lms => "LMS",
            Self::StandardCg => "CG",
        }
    }

    pub fn run(self, taps: usize, scenario: &dyn Scenario<f64>, len: usize) -> Result<Trials> {
        self.run_job(Job { taps, scenario, len, ensemble: ENSEMBLE, delta: 0.0 })
    }

    pub fn run_job(self, job: Job) -> Result<Trials> {
        let sd = SteepestDescent::default().forgetting_factor(LAMBDA);
        let rls = Rls::default().forgetting_factor(LAMBDA).regularization(0.004);
        let curves = match self {
            Self::CgClf => job.prior(ConjugateGradient::default().forgetting_factor(LAMBDA)),
            Self::SdClf => job.prior(sd.direction(Direction::Printed)),
            Self::FreshSdClf => job.prior(sd),
            Self::Rls => job.prior(rls),
            Self::PosteriorRls => job.posterior(rls),
            Self::CgCw => job.prior(ChangWillson::default().forgetting_factor(LAMBDA)),
            Self::Lms => job.prior(Lms::default().step_size(0.05)),
            Self::StandardCg => {
                job.prior(StandardConjugateGradient::default().forgetting_factor(LAMBDA))
            }
        }?;
        Ok(Trials { curves, by_median: self == Self::StandardCg })
    }
}

/// A trial's squared errors, or `None` if it diverged.
type Curve = Option<Vec<f64>>;

pub struct Job<'a> {
    pub taps: usize,
    pub scenario: &'a dyn Scenario<f64>,
    pub len: usize,
    pub ensemble: Ensemble,
    /// The perturbation of every step.
    pub delta: f64,
}

impl Job<'_> {
    fn prior(&self, method: impl Method<f64, Solver: Sync>) -> Result<Vec<Curve>> {
        let mut filter = Filter::new(self.taps, method)?;
        filter.set_gain(1.0 + self.delta)?;
        Ok(self.ensemble.squared_errors(&filter, self.scenario, self.len).map(Result::ok).collect())
    }

    /// The errors of the weights after each update.
    fn posterior(&self, method: Rls) -> Result<Vec<Curve>> {
        let filter = Filter::<f64, _>::new(self.taps, method)?;
        let curves = self.ensemble.run(|random| {
            let (Trial { input, desired }, mut filter) =
                (self.scenario.trial(random, self.len), filter.clone());
            let squared_error = |n: usize| {
                filter.step(input[n], desired[n]).ok()?;
                let past = input[..=n].iter().rev();
                let output: f64 = filter.weights().iter().zip(past).map(|(w, x)| w * x).sum();
                Some((desired[n] - output).powi(2))
            };
            (0..self.len).map(squared_error).collect()
        });
        Ok(curves.collect())
    }
}

pub struct Trials {
    curves: Vec<Curve>,
    by_median: bool,
}

impl Trials {
    /// The mean squared error at each sample. There is none if a trial diverged.
    pub fn learning_curve(&self) -> Option<Vec<f64>> {
        if self.by_median {
            let len = self.curves.iter().flatten().next()?.len();
            return (0..len).map(|n| self.median(|curve| curve[n])).collect();
        }
        Some(mean_curve(self.curves.iter().map(Option::as_ref).collect::<Option<Vec<_>>>()?))
    }

    /// The mean squared error from sample `first` on.
    pub fn steady_error(&self, first: usize) -> Option<f64> {
        let tail =
            |curve: &[f64]| curve[first..].iter().sum::<f64>() / (curve.len() - first) as f64;
        if self.by_median { self.median(tail) } else { Some(tail(&self.learning_curve()?)) }
    }

    fn median(&self, figure: impl Fn(&[f64]) -> f64) -> Option<f64> {
        let figure = |curve: &Curve| curve.as_deref().map_or(f64::INFINITY, &figure);
        let mut figures: Vec<f64> = self.curves.iter().map(figure).collect();
        figures.sort_by(f64::total_cmp);
        Some(figures[figures.len() / 2]).filter(|median| median.is_finite())
    }
}
