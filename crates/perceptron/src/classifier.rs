//! A trained model.

use alloc::{vec, vec::Vec};

use adaptive::{check_length, require};
use core_linalg::batch::{Operator, RowMatrix};

use crate::Error;
use crate::statistics::check_features;

/// Hyperplanes on raw features. Two classes share one, whose positive side is class 1. With more, each has
/// its own, and the highest score wins.
#[derive(Clone, Debug, PartialEq)]
pub struct Classifier {
    hyperplanes: Vec<Vec<f64>>,
}

impl Classifier {
    /// From what [`Self::hyperplanes`] gave.
    pub fn new(hyperplanes: Vec<Vec<f64>>) -> Result<Self, Error> {
        let (count, len) = (hyperplanes.len(), hyperplanes.first().map_or(0, Vec::len));
        require(
            "the number of hyperplanes",
            count as f64,
            count == 1 || count > 2,
            "1, or 3 or more",
        )?;
        require("the length of a hyperplane", len as f64, len > 1, "at least 2")?;
        for hyperplane in &hyperplanes {
            check_length("a hyperplane", hyperplane, len)?;
            hyperplane
                .iter()
                .try_for_each(|&w| require("a weight", w, w.is_finite(), "finite").map(drop))?;
        }
        Ok(Self { hyperplanes })
    }

    /// Each is a weight for every feature, and then the bias.
    pub fn hyperplanes(&self) -> &[Vec<f64>] {
        &self.hyperplanes
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.hyperplanes.len().max(2)
    }

    /// The number of features.
    pub fn features(&self) -> usize {
        self.hyperplanes[0].len() - 1
    }

    /// The score of each row on hyperplane number `hyperplane`.
    ///
    /// # Panics
    /// If there is no such hyperplane.
    pub fn scores(&self, hyperplane: usize, features: &RowMatrix<f64>) -> Result<Vec<f64>, Error> {
        let (w, bias) = self.hyperplanes[hyperplane].split_at(self.features());
        if features.columns() != w.len() {
            let (actual, expected) = (features.columns(), w.len());
            return Err(adaptive::Error::Length { name: "a row", actual, expected }.into());
        }
        let mut scores = vec![0.0; features.rows()];
        features.multiply(&mut scores, w);
        if let Some(row) = scores.iter().position(|score| !score.is_finite()) {
            check_features(features)?;
            let terms = features.row(row).entries().map(|(j, x)| (j, (x * w[j]).abs()));
            let column = terms.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(j, _)| j);
            return Err(Error::Feature { row, column });
        }
        scores.iter_mut().for_each(|score| *score += bias[0]);
        Ok(scores)
    }

    /// The class of each row.
    pub fn predict(&self, features: &RowMatrix<f64>) -> Result<Vec<usize>, Error> {
        Ok(self.predict_with_lead(features)?.into_iter().map(|(class, _)| class).collect())
    }

    /// The class of each row, and how far its score is ahead of the next class's.
    pub fn predict_with_lead(&self, features: &RowMatrix<f64>) -> Result<Vec<(usize, f64)>, Error> {
        let first = self.scores(0, features)?.into_iter();
        if self.hyperplanes.len() == 1 {
            return Ok(first.map(|score| (usize::from(score > 0.0), score.abs())).collect());
        }
        let mut ranks: Vec<_> = first.map(|score| (0, score, f64::MIN)).collect();
        for class in 1..self.hyperplanes.len() {
            for (rank, score) in ranks.iter_mut().zip(self.scores(class, features)?) {
                *rank = if score > rank.1 {
                    (class, score, rank.1)
                } else {
                    (rank.0, rank.1, rank.2.max(score))
                };
            }
        }
        Ok(ranks.into_iter().map(|(class, best, next)| (class, best - next)).collect())
    }
}
