//! What theory says of a filter before it is run.

use alloc::vec::Vec;
use core::iter::zip;

use core_linalg::batch::Row;
use core_linalg::{Matrix, Real, Scalar, kernels};
use num_traits::Float;

use crate::{
    Error, Lms, Nlms, Rls, Shape, Signal, check_length, check_samples, require,
    require_normalized_step, require_positive,
};

/// The work is cubic in the taps.
const MAX_TAPS: usize = 2048;

/// The best fixed filter for two stationary signals, and how near the adaptive ones come to it.
///
/// The forecasts take the input to be Gaussian, and its regressors to be independent of the weights.
///
/// ```
/// use adaptive::{Design, Lms};
///
/// // White input, two taps, and noise of power 0.01.
/// let design = Design::from_correlations(&[1.0, 0.0], &[0.6, 0.8], 1.01)?;
/// assert!((design.taps()[1] - 0.8f64).abs() < 1e-9 && (design.least_error() - 0.01).abs() < 1e-9);
/// assert!((design.largest_step() - 0.5).abs() < 1e-9);
/// assert!((design.forecast(&Lms::default().step_size(0.05))?.misadjustment() - 1.0 / 18.0).abs() < 1e-9);
/// # Ok::<(), adaptive::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Design<T: Scalar> {
    taps: Vec<T>,
    desired_power: f64,
    least_error: f64,
    /// Each eigenvalue of `R`, with the energy of the best weights along its eigenvector.
    modes: Vec<(f64, f64)>,
}

/// A method whose mean squared error theory can tell: [`Lms`], [`Nlms`] or [`Rls`].
pub trait Predictable {
    #[doc(hidden)]
    fn model<T: Scalar>(&self, design: &Design<T>) -> Result<Model, Error>;
}

#[derive(Clone, Copy, Debug)]
pub enum Model {
    Gradient { step: f64, normalized: bool },
    LeastSquares { lambda: f64 },
}

/// The mean squared error of one method.
#[derive(Clone, Debug)]
pub struct Forecast<'a, T: Scalar> {
    design: &'a Design<T>,
    model: Model,
}

impl<T: Scalar> Design<T> {
    /// For each lag `k`, `autocorrelation` is the mean of `x[n]·conj(x[n − k])` and `cross_correlation` that of
    /// `d[n]·conj(x[n − k])`. `desired_power` is the mean of `|d|²`.
    pub fn from_correlations(
        autocorrelation: &[T],
        cross_correlation: &[T],
        desired_power: f64,
    ) -> Result<Self, Error> {
        let order = check_taps(autocorrelation.len())?;
        check_length("the cross-correlation", cross_correlation, order)?;
        let total = kernels::wide_energy(autocorrelation) + kernels::wide_energy(cross_correlation);
        require("the energy of the correlations", total, total.is_finite(), "finite")?;
        let power = require_positive::<f64>("the input power", autocorrelation[0].convert())?;
        // The ridge picks the smallest of the equally good answers that a tone leaves.
        let matrix = Matrix::<T::Wide>::from_fn(order, |i, j| {
            match autocorrelation[i.abs_diff(j)].convert::<T::Wide>() {
                _ if i == j => (power * (1.0 + order as f64 * 1e-14)).convert(),
                lag if i > j => lag,
                lag => lag.conj(),
            }
        });
        let cross: Vec<T::Wide> = cross_correlation.iter().map(|p| p.convert()).collect();
        let taps = matrix.solve_positive_definite(&cross).ok_or(Error::NotACorrelation)?;
        let least_error = desired_power - kernels::dot(&taps, &cross).re();
        require(
            "desired_power",
            desired_power,
            least_error >= -1e-5 * desired_power && desired_power.is_finite(),
            "at least what the input explains",
        )?;
        let modes = matrix.modes(&taps).ok_or(Error::NotACorrelation)?;
        Ok(Self {
            taps: taps.iter().map(|tap| tap.convert()).collect(),
            desired_power,
            least_error: least_error.max(0.0),
            modes,
        })
    }

    /// Estimates the correlations from two signals that are many times longer than the filter.
    pub fn from_signals(input: &[T], desired: &[T], taps: usize) -> Result<Self, Error> {
        let (order, len) = (check_taps(taps)?, input.len());
        check_length("the desired signal", desired, len)?;
        require("the length of the signals", len as f64, len > order, "above the number of taps")?;
        for (n, (x, d)) in zip(0.., zip(input, desired)) {
            check_samples(&[*x], Signal::Input, n).and(check_samples(&[*d], Signal::Desired, n))?;
        }
        let [x, d] = [input, desired]
            .map(|signal| signal.iter().map(|x| x.convert()).collect::<Vec<T::Wide>>());
        let past: Vec<T::Wide> = x.iter().map(|x| x.conj()).collect();
        let lags = |signal: &[T::Wide]| -> Vec<T::Wide> {
            (0..order)
                .map(|k| {
                    Row { values: &signal[k..], columns: None }
                        .times(&past)
                        .scale((len as f64).recip())
                })
                .collect()
        };
        let wide =
            Design::from_correlations(&lags(&x), &lags(&d), kernels::wide_energy(&d) / len as f64)?;
        // The estimates take both signals to be zero beyond their ends, which would add to the least error.
        let reversed: Vec<T::Wide> = wide.taps.iter().rev().copied().collect();
        let errors = zip(x.windows(order), &d[order - 1..])
            .map(|(values, &d)| (d - Row { values, columns: None }.times(&reversed)).abs2());
        let least_error = errors.sum::<f64>() / (len + 1 - order) as f64;
        Ok(Self {
            taps: wide.taps.iter().map(|tap| tap.convert()).collect(),
            least_error,
            desired_power: wide.desired_power,
            modes: wide.modes,
        })
    }

    /// The Wiener solution, in convolution order.
    pub fn taps(&self) -> &[T] {
        &self.taps
    }

    /// Its mean squared error.
    pub fn least_error(&self) -> f64 {
        self.least_error
    }

    /// The step of [`Lms`] at which its mean squared error ceases to converge, if regressors are independent. Those of a
    /// delay line are not, and bursts begin well before this.
    pub fn largest_step(&self) -> f64 {
        let (mut stable, mut unstable) = (0.0, 2.0 / self.trace());
        for _ in 0..60 {
            let step = f64::midpoint(stable, unstable);
            *if self.feedback(step, false) < 1.0 { &mut stable } else { &mut unstable } = step;
        }
        stable
    }

    /// A step for [`Lms`] that gives no bursts on a delay line. Under one regressor in a thousand is loud enough to make
    /// it overshoot, by Laurent and Massart's bound on a sum of Gaussian squares.
    pub fn safe_step(&self) -> f64 {
        let (odds, eigenvalues) =
            (Self::KURTOSIS * Float::ln(1e3), || self.modes.iter().map(|mode| mode.0));
        let spread = Float::sqrt(2.0 * odds * eigenvalues().map(|l| l * l).sum::<f64>());
        2.0 / (self.trace() + spread + odds * eigenvalues().fold(0.0, f64::max))
    }

    /// What `method` will do on these signals. There is no telling for a step above [`Self::safe_step`].
    pub fn forecast(&self, method: &impl Predictable) -> Result<Forecast<'_, T>, Error> {
        Ok(Forecast { design: self, model: method.model(self)? })
    }

    const KURTOSIS: f64 = if T::IS_COMPLEX { 1.0 } else { 2.0 };

    fn trace(&self) -> f64 {
        self.modes.iter().map(|mode| mode.0).sum()
    }

    /// For each mode, the share of its error that a step removes on average, and the part of that which its own
    /// randomness puts back.
    fn rates(&self, step: f64, normalized: bool) -> impl Iterator<Item = (f64, f64)> {
        let (trace, kurtosis) = (self.trace(), Self::KURTOSIS);
        let typical = self.modes.iter().map(|(l, _)| l * l).sum::<f64>() / trace;
        // A strong mode makes the regressor loud, and so its own normalised step small.
        let power = move |l: f64| {
            if normalized { l / (1.0 + kurtosis * (l - typical) / trace).max(0.5) } else { l }
        };
        let step = step * trace / self.modes.iter().map(|&(l, _)| power(l)).sum::<f64>();
        self.modes.iter().map(move |&(l, _)| {
            (step * power(l), if normalized { 0.0 } else { kurtosis * step * l })
        })
    }

    /// The share of the steady error that the steps themselves cause.
    fn feedback(&self, step: f64, normalized: bool) -> f64 {
        self.rates(step, normalized).map(|(rate, back)| rate / (2.0 - back).max(0.0)).sum()
    }
}

fn check_taps(taps: usize) -> Result<usize, Error> {
    require("the number of taps", taps as f64, (1..=MAX_TAPS).contains(&taps), "from 1 to 2048")
        .map(|_| taps)
}

impl<T: Scalar> Forecast<'_, T> {
    /// The steady error above the least, as a share of the least.
    pub fn misadjustment(&self) -> f64 {
        match self.model {
            Model::Gradient { step, normalized } => {
                (1.0 - self.design.feedback(step, normalized)).recip() - 1.0
            }
            Model::LeastSquares { lambda } => {
                self.least_squares_excess((1.0 + lambda) / (1.0 - lambda))
            }
        }
    }

    /// The mean squared error in the long run.
    pub fn steady_error(&self) -> f64 {
        self.design.least_error * (1.0 + self.misadjustment())
    }

    /// The mean squared error at each sample from zero weights, once the delay line is full.
    pub fn learning_curve(&self) -> impl Iterator<Item = f64> {
        let Design { least_error, desired_power, ref modes, .. } = *self.design;
        let (mut modes, mut sum, mut squares) = (modes.clone(), 0.0, 0.0);
        core::iter::repeat_with(move || match self.model {
            Model::Gradient { step, normalized } => {
                let error = least_error + modes.iter().map(|(l, left)| l * left).sum::<f64>();
                for ((l, left), (rate, back)) in
                    zip(&mut modes, self.design.rates(step, normalized))
                {
                    *left = *left * (1.0 - rate * (2.0 - back))
                        + rate * rate * error * l.recip_or_zero();
                }
                error
            }
            Model::LeastSquares { lambda } => {
                let error = least_error * (1.0 + self.least_squares_excess(sum * sum / squares));
                (sum, squares) = (lambda * sum + 1.0, lambda * lambda * squares + 1.0);
                desired_power.min(error)
            }
        })
    }

    /// For a fit to this many equally weighted samples.
    fn least_squares_excess(&self, samples: f64) -> f64 {
        let taps = self.design.taps.len() as f64;
        taps / Float::max(samples - taps, 0.0)
    }
}

impl Predictable for Lms {
    fn model<T: Scalar>(&self, design: &Design<T>) -> Result<Model, Error> {
        let step = require_positive::<f64>(
            "step_size",
            self.step_size.unwrap_or(Self::DEFAULT_STEP / design.trace()),
        )?;
        // The default step is cut back for a loud regressor.
        require(
            "step_size",
            step,
            self.step_size.is_none() || step <= design.safe_step(),
            "at most the design's safe step",
        )?;
        Ok(Model::Gradient { step, normalized: false })
    }
}

impl Predictable for Nlms {
    fn model<T: Scalar>(&self, design: &Design<T>) -> Result<Model, Error> {
        let (mu, trace) = (
            require_normalized_step(self.step_size.unwrap_or(Self::DEFAULT_STEP))?,
            design.trace(),
        );
        let delta =
            self.regularization.unwrap_or(trace * design.least_error / design.desired_power);
        require("regularization", delta, delta >= 0.0, "at least 0")?;
        Ok(Model::Gradient { step: mu / (trace + delta), normalized: true })
    }
}

impl Predictable for Rls {
    fn model<T: Scalar>(&self, design: &Design<T>) -> Result<Model, Error> {
        Ok(Model::LeastSquares { lambda: self.window.lambda(Shape::from(design.taps.len()))? })
    }
}
