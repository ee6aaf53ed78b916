//! Monte Carlo runs across all cores.

use adaptive::{Error, Filter, Method, Scalar};
use rayon::prelude::*;

use crate::{Random, Scenario, Trial};

/// Trials whose curves are held in memory at once.
const BATCH: usize = 64;

/// Independent trials. Each has its own random stream and results are combined in the order of the
/// trials, so they do not depend on the number of threads.
#[derive(Clone, Copy, Debug)]
pub struct Ensemble {
    /// How many.
    pub trials: usize,
    /// Picks the family of streams.
    pub seed: u64,
}

impl Ensemble {
    /// The result of each trial, in order. They are worked out a batch at a time, as they are
    /// asked for.
    pub fn run<R: Send>(self, trial: impl Fn(&mut Random) -> R + Sync) -> impl Iterator<Item = R> {
        let batch = BATCH.max(4 * rayon::current_num_threads());
        (0..self.trials).step_by(batch).flat_map(move |first| {
            let streams = (first..self.trials.min(first + batch)).into_par_iter();
            streams.map(|k| trial(&mut Random::stream(self.seed, k as u64))).collect::<Vec<_>>()
        })
    }

    /// The squared error at each of `len` samples, for each trial of a copy of `filter`.
    pub fn squared_errors<T: Scalar, M: Method<T, Solver: Sync>>(
        self,
        filter: &Filter<T, M>,
        scenario: &(impl Scenario<T> + ?Sized),
        len: usize,
    ) -> impl Iterator<Item = Result<Vec<f64>, Error>> {
        self.run(move |random| {
            let Trial { input, desired } = scenario.trial(random, len);
            let mut error = vec![T::zero(); len];
            filter.clone().process(&input, &desired, &mut error)?;
            Ok(error.iter().map(|e| e.convert::<T::Wide>().abs2()).collect())
        })
    }

    /// The mean over the trials of [`Self::squared_errors`], or the first trial's error.
    pub fn learning_curve<T: Scalar, M: Method<T, Solver: Sync>>(
        self,
        filter: &Filter<T, M>,
        scenario: &(impl Scenario<T> + ?Sized),
        len: usize,
    ) -> Result<Vec<f64>, Error> {
        let mut failure = Ok(());
        let curves = self.squared_errors(filter, scenario, len);
        let mean = mean_curve(curves.map_while(|curve| curve.map_err(|e| failure = Err(e)).ok()));
        failure.map(|()| mean)
    }
}

/// The mean of some curves of equal length, point by point.
pub fn mean_curve(curves: impl IntoIterator<Item = impl AsRef<[f64]>>) -> Vec<f64> {
    let (mut sum, mut count) = (Vec::new(), 0.0);
    for curve in curves {
        sum.resize(curve.as_ref().len(), 0.0);
        sum.iter_mut().zip(curve.as_ref()).for_each(|(sum, x)| *sum += x);
        count += 1.0;
    }
    sum.iter().map(|sum| sum / count).collect()
}
