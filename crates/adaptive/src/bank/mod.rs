//! Many small filters at once.

mod group;
mod lanes;

use alloc::{vec, vec::Vec};

use core_linalg::{Real, Scalar, state};

use crate::error::all_within;
use crate::{Error, Method, Nlms, Rls, Shape, Signal, check_length, check_samples, require};
use group::{Group, Law};
pub use lanes::{FilterLanes, Kalman};

/// The most scalars of state: 1 GB at most.
const MAX_STATE: usize = 1 << 26;

fn are_samples<T: Scalar>(values: &[T]) -> bool {
    all_within(values, Real::SAMPLE_LIMIT)
}

/// A method that runs in lanes: [`Nlms`] or [`Rls`], with their own parameters.
pub trait BankMethod {
    #[doc(hidden)]
    fn law<T: Scalar>(&self, taps: usize) -> Result<(Law, Option<f64>), Error>;
}

impl BankMethod for Nlms {
    fn law<T: Scalar>(&self, _: usize) -> Result<(Law, Option<f64>), Error> {
        Method::<T>::solver(self, 1.into())?;
        Ok((Law::Nlms { mu: self.step_size.unwrap_or(Self::DEFAULT_STEP) }, self.regularization))
    }
}

impl BankMethod for Rls {
    fn law<T: Scalar>(&self, taps: usize) -> Result<(Law, Option<f64>), Error> {
        Method::<T>::solver(self, 1.into())?;
        Ok((
            Law::Rls { lambda: self.window.lambda(Shape::from(taps))? },
            self.window.regularization,
        ))
    }
}

/// Independent filters of one length, each in a SIMD lane: for sub-bands, channels or trials. It gains most over a
/// [`Filter`](crate::Filter) for each with RLS of a few taps.
///
/// By default each restarts after a quiet start, learns little in a lull, and keeps bursts out of its error. A
/// `regularization` turns those rules off.
///
/// ```
/// use adaptive::{Bank, Nlms};
///
/// // Two filters of one tap, and three samples for each.
/// let mut bank = Bank::new(2, 1, Nlms::default().step_size(1.0))?;
/// let mut error = [0.0; 6];
/// bank.process(&[1.0, 1.0, 1.0, 2.0, 2.0, 2.0], &[3.0, 3.0, 3.0, 1.0, 1.0, 1.0], &mut error)?;
/// assert_eq!((bank.taps(0), bank.taps(1)), (vec![3.0], vec![0.5]));
/// # Ok::<(), adaptive::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Bank<T: Scalar> {
    groups: Vec<Group<T>>,
    filters: usize,
    taps: usize,
    position: u64,
}

state!([T: Scalar] Bank<T> { groups, position });

#[cfg(feature = "serde")]
crate::resumable!([T: Scalar] Bank<T> as ["bank", T::NAME], (usize, usize, Law, Option<f64>),
|bank| (bank.filters, bank.taps, bank.groups[0].law, bank.groups[0].ridge),
|(filters, taps, law, regularization)| match law {
    Law::Nlms { mu } => Bank::new(filters, taps, Nlms { step_size: Some(mu), regularization }),
    Law::Rls { lambda } => {
        let rls = Rls::default().forgetting_factor(lambda);
        Bank::new(filters, taps, regularization.map_or(rls, |ridge| rls.regularization(ridge)))
    }
});

impl<T: Scalar> Bank<T> {
    const WIDTH: usize = FilterLanes::<T>::WIDTH;

    /// That many `filters`, with zero weights.
    pub fn new(filters: usize, taps: usize, method: impl BankMethod) -> Result<Self, Error> {
        require("the number of filters", filters as f64, filters > 0, "at least 1")?;
        let (law, ridge) = method.law::<T>(Shape::from(taps).check()?.taps)?;
        let each = 48
            + 4 * taps
            + if let Law::Rls { .. } = law { taps.saturating_mul(taps) / 2 } else { 0 };
        if filters.max(Self::WIDTH).saturating_mul(each) > MAX_STATE {
            return Err(Error::BankTooLarge { filters, taps });
        }
        Ok(Self {
            groups: vec![Group::new(taps, law, ridge); filters.div_ceil(Self::WIDTH)],
            filters,
            taps,
            position: 0,
        })
    }

    /// Takes the same number of samples for each filter, laid out one filter after another, and fills `error` alike.
    /// With one sample each, that is a frame.
    ///
    /// If a sample is refused, none has been processed.
    pub fn process(&mut self, input: &[T], desired: &[T], error: &mut [T]) -> Result<(), Error> {
        let Some(len) = self.check(input, desired, error, are_samples)? else { return Ok(()) };
        let size = Self::WIDTH * len;
        let jobs = self
            .groups
            .iter_mut()
            .zip(input.chunks(size))
            .zip(desired.chunks(size))
            .zip(error.chunks_mut(size));
        let failures =
            jobs.map(|(((group, x), d), e)| usize::from(!group.process(len, x, d, e))).sum();
        self.finish(len, failures)
    }

    /// The same, and with the same result, across rayon's threads. Unlike [`Self::process`] it can lock and allocate.
    #[cfg(feature = "rayon")]
    pub fn process_in_parallel(
        &mut self,
        input: &[T],
        desired: &[T],
        error: &mut [T],
    ) -> Result<(), Error> {
        use rayon::prelude::*;
        let in_parallel = |values: &[T]| values.par_chunks(1 << 15).all(are_samples);
        let Some(len) = self.check(input, desired, error, in_parallel)? else { return Ok(()) };
        let size = Self::WIDTH * len;
        let jobs = (
            &mut self.groups,
            input.par_chunks(size),
            desired.par_chunks(size),
            error.par_chunks_mut(size),
        );
        let failures = jobs
            .into_par_iter()
            .map(|(group, x, d, e)| usize::from(!group.process(len, x, d, e)))
            .sum();
        self.finish(len, failures)
    }

    /// The impulse response that one filter has learned.
    ///
    /// # Panics
    /// If there is no such filter.
    pub fn taps(&self, filter: usize) -> Vec<T> {
        assert!(filter < self.filters, "there is no filter {filter}");
        let w = &self.groups[filter / Self::WIDTH].lanes.w;
        (0..self.taps).map(|i| w.lane(i, filter % Self::WIDTH).conj()).collect()
    }

    /// Makes the bank as it was when new.
    pub fn reset(&mut self) {
        self.groups.iter_mut().for_each(Group::reset);
        self.position = 0;
    }

    /// The samples for each filter, if there are any.
    fn check(
        &self,
        input: &[T],
        desired: &[T],
        error: &[T],
        are_samples: impl Fn(&[T]) -> bool,
    ) -> Result<Option<usize>, Error> {
        let len = desired.len().div_ceil(self.filters);
        for (name, values) in [("desired", desired), ("input", input), ("error", error)] {
            check_length(name, values, len * self.filters)?;
        }
        for (signal, values) in [(Signal::Input, input), (Signal::Desired, desired)] {
            if !are_samples(values) {
                let sample = |k: usize| self.position + (k % len) as u64;
                values
                    .iter()
                    .enumerate()
                    .try_for_each(|(k, &value)| check_samples(&[value], signal, sample(k)))?;
            }
        }
        Ok(Some(len).filter(|&len| len > 0))
    }

    fn finish(&mut self, len: usize, failures: usize) -> Result<(), Error> {
        self.position += len as u64;
        if failures > 0 { Err(Error::Diverged { sample: self.position - 1 }) } else { Ok(()) }
    }
}
