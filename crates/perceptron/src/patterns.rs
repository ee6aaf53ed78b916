//! The matrix `A`, which is never formed.

use core::iter::zip;

use adaptive::check_length;
use core_linalg::Vector;
use core_linalg::batch::{Operator, RowMatrix};
use num_traits::Float;

use crate::Error;
use crate::statistics::Statistics;

/// Rows of features in two classes, seen as the matrix `A` whose row `i` is `yᵢ·(featuresᵢ, 1)`.
#[derive(Clone, Debug)]
pub struct Patterns<'a> {
    pub(crate) features: &'a RowMatrix<'a, f64>,
    pub(crate) signs: Vector<f64>,
    /// How much each row counts.
    pub(crate) weights: Vector<f64>,
    pub(crate) statistics: Statistics,
}

impl<'a> Patterns<'a> {
    /// `yᵢ` is 1 where `positive` is true, and −1 elsewhere.
    pub fn new(features: &'a RowMatrix<'a, f64>, positive: &[bool]) -> Result<Self, Error> {
        check_length("the labels", positive, features.rows())?;
        if positive.iter().all(|&label| label == positive[0]) {
            return Err(Error::OneClass);
        }
        let mut weights = Vector::zeros(positive.len());
        weights.fill(1.0);
        let mut patterns = Self::unlabelled(features, weights)?;
        patterns.label(positive.iter().copied());
        Ok(patterns)
    }

    pub(crate) fn unlabelled(
        features: &'a RowMatrix<'a, f64>,
        weights: Vector<f64>,
    ) -> Result<Self, Error> {
        let statistics = Statistics::of(features, &weights)?;
        Ok(Self { features, signs: Vector::zeros(weights.len()), weights, statistics })
    }

    pub(crate) fn label(&mut self, positive: impl Iterator<Item = bool>) {
        zip(&mut self.signs[..], positive)
            .for_each(|(y, positive)| *y = if positive { 1.0 } else { -1.0 });
    }

    /// A zero for each row of `A`.
    pub(crate) fn per_row(&self) -> Vector<f64> {
        Vector::zeros(self.features.rows())
    }

    /// A zero for each column of `A`.
    pub(crate) fn per_column(&self) -> Vector<f64> {
        Vector::zeros(self.features.columns() + 1)
    }

    /// `y ← A·x`.
    pub(crate) fn multiply(&self, y: &mut [f64], x: &[f64]) {
        let (w, bias) = x.split_at(self.features.columns());
        self.features.multiply(y, w);
        zip(y, &self.signs[..]).for_each(|(y, sign)| *y = sign * (*y + bias[0]));
    }

    /// `x ← Aᵀ·v`. It leaves `v` multiplied by the signs.
    pub(crate) fn multiply_transposed(&self, x: &mut [f64], v: &mut Vector<f64>) {
        let (w, bias) = x.split_at_mut(self.features.columns());
        bias[0] = v.dot(&self.signs);
        zip(&mut v[..], &self.signs[..]).for_each(|(v, sign)| *v *= sign);
        self.features.multiply_adjoint(w, v);
    }

    /// `A·x`: positive for each row that the hyperplane `x` classifies correctly.
    pub fn margins(&self, x: &[f64]) -> Result<alloc::vec::Vec<f64>, Error> {
        check_length("the hyperplane", x, self.features.columns() + 1)?;
        let mut margins = alloc::vec![0.0; self.features.rows()];
        self.multiply(&mut margins, x);
        Ok(margins)
    }

    /// The distance from the hyperplane `x` to the nearest row, if it separates the classes by more than the
    /// rounding of `A·x`.
    pub fn separation(&self, x: &[f64]) -> Result<Option<f64>, Error> {
        let (margins, (w, bias)) = (self.margins(x)?, x.split_at(x.len() - 1));
        let mut least = f64::INFINITY;
        for (i, &margin) in margins.iter().enumerate().filter(|&(i, _)| self.weights[i] > 0.0) {
            let terms = self.features.row(i).entries().map(|(j, feature)| (feature * w[j]).abs());
            let rounding =
                2.0 * x.len() as f64 * f64::EPSILON * (terms.sum::<f64>() + bias[0].abs());
            if margin <= rounding || margin.is_nan() {
                return Ok(None);
            }
            least = least.min(margin);
        }
        Ok(Some(least / w.iter().fold(0.0, |norm, &w| Float::hypot(norm, w))))
    }
}
