//! The squared hinge as a criterion for the adaptive filters' solvers.

use alloc::{vec, vec::Vec};
use core::iter::zip;

use adaptive::{Defaults, Method, Observation, Shape, Solver, check_length};
use core_linalg::batch::RowMatrix;
use core_linalg::{Isa, Real, Simd, Vector, WithSimd};
use num_traits::Float;

use crate::statistics::check_features;
use crate::{Classifier, Error};

/// Over about so many rows, it is judged whether the rows have shrunk to under this share of their variance while
/// over this share of them is got wrong.
const RECENT: f64 = 200.0;
const SHRUNK: f64 = 0.01;
const WRONG: f64 = 0.25;

/// Learns two classes from a stream, a row at a time, without allocating.
///
/// The regressor is the row, standardised by all the rows so far, and a 1. The error is
/// `y·max(1 − y·score, 0)`, so a row that is well on its side teaches nothing. By default the method
/// remembers 100 of the others for each feature, and at least 1000. If the rows shrink to a speck that it
/// cannot classify, as after a wild outlier or a change of units, it starts again.
///
/// ```
/// use adaptive::ConjugateGradient;
/// use perceptron::Online;
///
/// let mut online = Online::new(1, ConjugateGradient::default())?;
/// for n in 0..200 {
///     let degrees = 20.0 + 10.0 * f64::from(n).sin();
///     online.learn(&[degrees], degrees > 25.0)?;
/// }
/// assert!(online.learn(&[28.0], true)? > 0.0);
/// # Ok::<(), perceptron::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Online<M: Method<f64>> {
    solver: M::Solver,
    w: Vector<f64>,
    u: Vector<f64>,
    /// The rows since it was built, and since it last started.
    position: usize,
    rows: usize,
    mean: Vec<f64>,
    /// The sums of squares about the mean.
    spread: Vec<f64>,
    /// Of the recent rows: their mean, their variance once standardised, and the share of mistakes.
    centre: Vec<f64>,
    variance: f64,
    mistakes: f64,
    gain: f64,
}

impl<M: Method<f64>> Online<M> {
    /// For rows of `features` values.
    pub fn new(features: usize, method: M) -> Result<Self, Error> {
        let weights = Shape::regressors(features).check()?.weights() + 1;
        let defaults = Defaults { memory: 100.0 * weights.max(10) as f64, prior: 1.0, weights };
        let solver = method.or_defaults(defaults).solver(Shape::regressors(weights))?;
        let ([w, u], zeros) = ([(); 2].map(|()| Vector::zeros(weights)), vec![0.0; features]);
        Ok(Self {
            solver,
            w,
            u,
            position: 0,
            rows: 0,
            mean: zeros.clone(),
            centre: zeros.clone(),
            spread: zeros,
            variance: 1.0,
            mistakes: 0.0,
            gain: 1.0,
        })
    }

    /// Learns from a row, and returns the score that it had before: positive for the `positive` class. A row
    /// that is refused changes nothing, and if the weights run away they start again.
    pub fn learn(&mut self, features: &[f64], positive: bool) -> Result<f64, Error> {
        check_length("a row", features, self.mean.len())?;
        check_features(&RowMatrix::dense(features.len(), features)?).map_err(
            |error| match error {
                Error::Feature { column, .. } => Error::Feature { row: self.position, column },
                other => other,
            },
        )?;
        if self.variance < SHRUNK && self.mistakes > WRONG {
            self.restart();
        }
        (self.position, self.rows) = (self.position + 1, self.rows + 1);
        let (share, mut square) = ((self.rows as f64).min(RECENT).recip(), 0.0);
        for (j, &x) in features.iter().enumerate() {
            let offset = x - self.mean[j];
            self.mean[j] += offset / self.rows as f64;
            self.spread[j] += offset * (x - self.mean[j]);
            self.centre[j] += share * (x - self.centre[j]);
            let scale = self.scale(j);
            self.u[j] = (x - self.mean[j]) * scale;
            square += Float::powi((x - self.centre[j]) * scale, 2);
        }
        self.u[features.len()] = 1.0;

        let ([score, energy], y) =
            (self.u.dot_both(&self.w, &self.u), if positive { 1.0 } else { -1.0 });
        self.variance += (square - self.variance) / RECENT;
        // The floor keeps a faultless run from turning this subnormal and slow.
        self.mistakes =
            (self.mistakes + (f64::from(y * score <= 0.0) - self.mistakes) / RECENT).max(1e-9);
        if y * score < 1.0 {
            let (error, gain) = (y - score, self.gain);
            let observation = Observation { x: &self.u, energy, error, gain, skipped: 0 };
            Isa::best().run(Update { solver: &mut self.solver, w: &mut self.w, observation });
        }
        if !self.w.energy().is_finite() {
            self.restart();
            return Err(adaptive::Error::Diverged { sample: self.position as u64 - 1 }.into());
        }
        Ok(score)
    }

    /// Multiplies every further step by `gain`, to study a perturbation `1 + δ`.
    pub fn set_gain(&mut self, gain: f64) -> Result<(), Error> {
        self.gain = adaptive::require("gain", gain, gain.is_finite(), "finite")?;
        Ok(())
    }

    /// What has been learned so far, on raw features.
    pub fn classifier(&self) -> Result<Classifier, Error> {
        let mut x: Vec<f64> = (0..self.mean.len()).map(|j| self.w[j] * self.scale(j)).collect();
        x.push(self.w[x.len()] - zip(&x, &self.mean).map(|(w, mean)| w * mean).sum::<f64>());
        Classifier::new(vec![x])
    }

    fn restart(&mut self) {
        self.w.clear();
        self.solver.reset();
        self.mean.fill(0.0);
        self.spread.fill(0.0);
        (self.rows, self.variance, self.mistakes) = (0, 1.0, 0.0);
    }

    fn scale(&self, j: usize) -> f64 {
        Float::sqrt((self.spread[j] / self.rows.max(1) as f64).recip_or_zero())
    }
}

struct Update<'a, V> {
    solver: &'a mut V,
    w: &'a mut Vector<f64>,
    observation: Observation<'a, f64>,
}

impl<V: Solver<f64>> WithSimd for Update<'_, V> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        self.solver.update(simd, self.w, self.observation);
    }
}
