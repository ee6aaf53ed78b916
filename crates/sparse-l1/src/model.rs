//! How the printed ℓ1-NNLMS converges, worked out from the statistics of its signals.

use alloc::{vec, vec::Vec};

use adaptive::{Error, check_length, require, require_positive};
use core_linalg::kernels::dot;
use core_linalg::multiply_square;

use crate::checks::require_non_negative;

/// Each sample costs `O(M³)`.
const MAX_TAPS: usize = 512;

/// A design tool for [`Nnlms`](crate::Nnlms), signed and in its [printed](crate::Form::Printed) form: it
/// predicts the mean weights and the excess error without simulating.
///
/// It assumes Gaussian input that is independent of the weights, and approximates third and fourth moments
/// of the weights after the first step.
#[derive(Clone, Debug)]
pub struct Model {
    /// The input's autocorrelation at lags 0, 1, 2, …, one for each tap.
    pub autocorrelation: Vec<f64>,
    /// The power of the noise on the desired signal.
    pub noise_variance: f64,
    /// The variance of a white jitter on each of the plant's taps.
    pub jitter_variance: f64,
    /// `η`.
    pub step_size: f64,
    /// `λ`.
    pub penalty: f64,
    /// The size that all parts start from.
    pub start: f64,
}

/// Two ways to carry the second moments. They agree exactly on the first step, and closely after it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Recursion {
    /// The covariance of the parts, which is slightly more accurate.
    #[default]
    Covariance,
    /// The paper's second moment of their error, with its misprints corrected. As printed it diverges.
    Paper,
}

/// One entry for each sample, before its update.
#[derive(Clone, Debug, Default)]
pub struct Forecast {
    /// `E[w]`.
    pub mean_weights: Vec<Vec<f64>>,
    /// The mean squared error above the noise.
    pub excess_error: Vec<f64>,
}

impl Model {
    /// Follows a plant whose mean taps at sample `n` are `plant(n)`. A step that is too large gives
    /// [`Error::Diverged`].
    pub fn forecast(
        &self,
        recursion: Recursion,
        samples: usize,
        plant: impl Fn(usize) -> Vec<f64>,
    ) -> Result<Forecast, Error> {
        self.check()?;
        let (taps, eta) = (self.autocorrelation.len(), self.step_size);
        let n = 2 * taps;
        let sign = |i: usize| if i < taps { 1.0 } else { -1.0 };
        // The correlation of s = [x; −x], and the drive that the jitter adds.
        let rs: Vec<f64> = (0..n * n)
            .map(|at| {
                sign(at / n)
                    * sign(at % n)
                    * self.autocorrelation[(at / n % taps).abs_diff(at % taps)]
            })
            .collect();
        let [mut jitter, mut moment, mut rk, mut rkr] = [(); 4].map(|()| vec![0.0; n * n]);
        multiply_square(n, &mut jitter, &rs, &rs);
        jitter.iter_mut().for_each(|x| *x *= self.jitter_variance);
        let times_rs = |v: &[f64]| -> Vec<f64> { rs.chunks(n).map(|row| dot(row, v)).collect() };
        let optimum = |sample: usize| -> Result<Vec<f64>, Error> {
            let w = plant(sample);
            check_length("the plant", &w, taps)?;
            w.iter().try_for_each(|&w| {
                require("a tap of the plant", w, w.is_finite(), "finite").map(drop)
            })?;
            Ok((0..n).map(|i| (sign(i) * w[i % taps]).max(0.0)).collect())
        };

        let (mut forecast, mut mean, mut target) =
            (Forecast::default(), vec![self.start; n], optimum(0)?);
        let shrink = 1.0 - eta * self.penalty;
        for sample in 0..samples {
            let v: Vec<f64> = mean.iter().zip(&target).map(|(m, target)| m - target).collect();
            let (h, next) = (times_rs(&v), optimum(sample + 1)?);
            if recursion == Recursion::Paper && sample == 0 {
                moment.iter_mut().enumerate().for_each(|(at, k)| *k = v[at / n] * v[at % n]);
            }
            multiply_square(n, &mut rk, &rs, &moment);
            multiply_square(n, &mut rkr, &rk, &rs);
            let bias = if recursion == Recursion::Covariance { dot(&v, &h) } else { 0.0 };
            let spread: f64 = rk.iter().step_by(n + 1).sum();
            let excess =
                bias + spread + self.jitter_variance * taps as f64 * self.autocorrelation[0];
            if !(0.0..1e100).contains(&(excess + 1e-12)) {
                return Err(Error::Diverged { sample: sample as u64 });
            }
            forecast.mean_weights.push((0..taps).map(|i| mean[i] - mean[i + taps]).collect());
            forecast.excess_error.push(excess);

            let (m, error_power) = (&mean, self.noise_variance + excess);
            let c: Vec<f64> = h.iter().map(|h| shrink - eta * h).collect();
            let drift: Vec<f64> = (0..n).map(|i| next[i] - shrink * target[i]).collect();
            let lead: Vec<f64> = (0..n)
                .map(|i| shrink * v[i] - eta * (rk[i * n + i] + target[i] * h[i]) - drift[i] / 2.0)
                .collect();
            for (i, row) in moment.chunks_mut(n).enumerate() {
                for (j, k) in row.iter_mut().enumerate() {
                    let (at, across) = (i * n + j, j * n + i);
                    let noise = error_power * rs[at] + jitter[at];
                    *k = match recursion {
                        Recursion::Covariance => {
                            let carried = c[i] * c[j] * *k
                                - eta * (m[i] * rk[at] * c[j] + c[i] * rk[across] * m[j])
                                + eta * eta * m[i] * m[j] * rkr[at];
                            carried
                                + eta * eta * (noise + h[i] * h[j] + rkr[at]) * (*k + m[i] * m[j])
                        }
                        Recursion::Paper => {
                            let pull = |i: usize, j: usize| {
                                lead[i] * drift[j] + shrink * eta * rk[j * n + i] * m[j]
                            };
                            let carried = shrink * shrink * *k - pull(i, j) - pull(j, i);
                            carried
                                + eta
                                    * eta
                                    * (noise + 2.0 * rkr[at])
                                    * (*k - v[i] * v[j] + m[i] * m[j])
                        }
                    };
                }
            }
            let coupling = |i: usize| {
                if recursion == Recursion::Covariance { eta * rk[i * n + i] } else { 0.0 }
            };
            (mean, target) = ((0..n).map(|i| c[i] * m[i] - coupling(i)).collect(), next);
        }
        Ok(forecast)
    }

    fn check(&self) -> Result<(), Error> {
        let (taps, lags) = (self.autocorrelation.len(), &self.autocorrelation);
        if !(1..=MAX_TAPS).contains(&taps) {
            return Err(Error::Size { name: "the model's taps", value: taps, limit: MAX_TAPS });
        }
        for &value in lags {
            require(
                "an autocorrelation",
                value,
                value.is_finite() && value.abs() <= lags[0],
                "finite, and no larger than at lag 0",
            )?;
        }
        require_positive::<f64>("step_size", self.step_size)?;
        require_positive::<f64>("start", self.start)?;
        let others = [
            ("noise_variance", self.noise_variance),
            ("jitter_variance", self.jitter_variance),
            ("penalty", self.penalty),
        ];
        others.into_iter().try_for_each(|(name, value)| require_non_negative(name, value).map(drop))
    }
}
