//! From labelled rows to a classifier.

use alloc::{vec, vec::Vec};
use core::iter::zip;

use adaptive::{check_length, require};
use core_linalg::Vector;
use core_linalg::batch::{Driver, RowMatrix, Stop};

use crate::{Classifier, Direction, Error, Hinge, Patterns, Penalty, Separability};

/// How much the rows of each class count.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ClassWeights<'a> {
    /// All alike, so a large class counts for more than a small one.
    #[default]
    Equal,
    /// So that every class counts the same in all.
    Balanced,
    /// One weight for each class.
    Given(&'a [f64]),
}

/// Trains a [`Classifier`] by minimising `C·Σ cᵢ·hingeᵢ² + |w|²/2` with [`Hinge`], each class against the
/// rest. That is the objective of a linear support vector machine, with a free bias.
#[derive(Clone, Copy, Debug)]
pub struct Trainer<'a> {
    c: f64,
    standardize: bool,
    class_weights: ClassWeights<'a>,
    sample_weights: Option<&'a [f64]>,
    driver: Driver,
}

impl Default for Trainer<'_> {
    fn default() -> Self {
        let (class_weights, driver) = (ClassWeights::Equal, Hinge::DRIVER);
        Self { c: 1.0, standardize: true, class_weights, sample_weights: None, driver }
    }
}

impl<'a> Trainer<'a> {
    /// The most classes.
    pub const MAX_CLASSES: usize = 10_000;

    /// The weight of the errors against the L2 term; by default 1. Less gives a smoother model.
    #[must_use]
    pub fn c(self, c: f64) -> Self {
        Self { c, ..self }
    }

    /// Whether `w` is measured on standardised features, as by default. Turn it off for features that share
    /// a unit, such as word counts, where the rare ones should not be magnified.
    #[must_use]
    pub fn standardize(self, standardize: bool) -> Self {
        Self { standardize, ..self }
    }

    /// Multiplies the weight of each row by that of its class.
    #[must_use]
    pub fn class_weights(self, class_weights: ClassWeights<'a>) -> Self {
        Self { class_weights, ..self }
    }

    /// A weight for each row: 2 is the same as repeating it, and 0 as leaving it out.
    #[must_use]
    pub fn sample_weights(self, weights: &'a [f64]) -> Self {
        Self { sample_weights: Some(weights), ..self }
    }

    /// Replaces [`Hinge::DRIVER`].
    #[must_use]
    pub fn driver(self, driver: Driver) -> Self {
        Self { driver, ..self }
    }

    /// Trains on a row of `features` for each of the `labels`, which number the classes from 0.
    pub fn fit(&self, features: &RowMatrix<f64>, labels: &[usize]) -> Result<Classifier, Error> {
        self.fit_with(features, labels, |_, _| {})
    }

    /// The same, and `observe` sees the number of each hyperplane and every step towards it.
    pub fn fit_with(
        &self,
        features: &RowMatrix<f64>,
        labels: &[usize],
        mut observe: impl FnMut(usize, &Hinge),
    ) -> Result<Classifier, Error> {
        let l2 =
            0.5 / require("C", self.c, (1e-12..=1e12).contains(&self.c), "from 1e-12 to 1e12")?;
        let tolerance = self.driver.tolerance;
        require("the tolerance", tolerance, (0.0..1.0).contains(&tolerance), "from 0 to 1")?;
        let penalty = if self.standardize { Penalty::Standardized(l2) } else { Penalty::Raw(l2) };
        Classifier::new(self.each_problem(features, labels, |number, patterns| {
            let Some(patterns) = patterns else {
                // A class with no rows is never predicted.
                return Ok([vec![0.0; features.columns()], vec![-1e100]].concat());
            };
            let mut hinge = Hinge::new(patterns, penalty, Direction::Cheapest)?;
            let report = self.driver.run_with(&mut hinge, [], |hinge| observe(number, hinge));
            match report.stop {
                // V is convex, so a stall is its minimum as far as the precision can tell.
                Stop::Converged | Stop::Stalled => Ok(hinge.x().to_vec()),
                _ => Err(Error::NotConverged { steps: report.steps }),
            }
        })?)
    }

    /// For each hyperplane that [`Self::fit`] would give, whether any could make no mistake.
    pub fn separability(
        &self,
        features: &RowMatrix<f64>,
        labels: &[usize],
    ) -> Result<Vec<Separability>, Error> {
        self.each_problem(features, labels, |_, patterns| match patterns {
            Some(patterns) => Hinge::separability(patterns, self.driver.max_steps),
            None => Ok(Separability::Undecided),
        })
    }

    /// Gives `solve` each class against the rest, or `None` for a class with no rows.
    fn each_problem<R>(
        &self,
        features: &RowMatrix<f64>,
        labels: &[usize],
        mut solve: impl FnMut(usize, Option<&Patterns>) -> Result<R, Error>,
    ) -> Result<Vec<R>, Error> {
        check_length("the labels", labels, features.rows())?;
        let (weights, present) = self.weights(labels)?;
        let mut patterns = Patterns::unlabelled(features, weights)?;
        let problem = |(number, class): (usize, usize)| {
            patterns.label(labels.iter().map(|&label| label == class));
            solve(number, present[class].then_some(&patterns))
        };
        (usize::from(present.len() == 2)..present.len()).enumerate().map(problem).collect()
    }

    /// The weight of each row, and whether each class has any.
    fn weights(&self, labels: &[usize]) -> Result<(Vector<f64>, Vec<bool>), Error> {
        let label = labels.iter().copied().max().unwrap_or(0);
        if label >= Self::MAX_CLASSES {
            return Err(Error::Label { label, limit: Self::MAX_CLASSES });
        }
        let mut weights = Vector::zeros(labels.len());
        match self.sample_weights {
            Some(given) => {
                weights.copy_from_slice(checked("the sample weights", given, labels.len())?)
            }
            None => weights.fill(1.0),
        }
        let mut totals = vec![0.0; label + 1];
        zip(labels, &weights[..]).for_each(|(&label, weight)| totals[label] += weight);

        let even = totals.iter().sum::<f64>() / totals.iter().filter(|&&t| t > 0.0).count() as f64;
        let factors: Vec<f64> = match self.class_weights {
            ClassWeights::Equal => vec![1.0; totals.len()],
            ClassWeights::Balanced => {
                totals.iter().map(|&t| if t > 0.0 { even / t } else { 0.0 }).collect()
            }
            ClassWeights::Given(given) => checked("the class weights", given, totals.len())?.into(),
        };
        zip(labels, &mut weights[..]).for_each(|(&label, weight)| *weight *= factors[label]);
        let present: Vec<bool> =
            zip(totals, factors).map(|(total, factor)| total * factor > 0.0).collect();
        match present.iter().filter(|&&present| present).count() {
            0 | 1 => Err(Error::OneClass),
            _ => Ok((weights, present)),
        }
    }
}

fn checked<'w>(name: &'static str, weights: &'w [f64], len: usize) -> Result<&'w [f64], Error> {
    check_length(name, weights, len)?;
    for &weight in weights {
        require("a weight", weight, (0.0..=1e12).contains(&weight), "from 0 to 1e12")?;
    }
    Ok(weights)
}
