//! The weighted mean and variance of each feature.

use alloc::{vec, vec::Vec};
use core::iter::zip;

use core_linalg::batch::{Row, RowMatrix};
use core_linalg::dispatch;

use crate::Error;
use crate::error::FEATURE_LIMIT;

#[derive(Clone, Debug)]
pub struct Statistics {
    /// The sum of the weights.
    pub total: f64,
    pub mean: Vec<f64>,
    /// Exactly 0 for a constant feature.
    pub variance: Vec<f64>,
}

impl Statistics {
    /// One pass, which also finds features that are not finite.
    pub fn of(features: &RowMatrix<f64>, weights: &[f64]) -> Result<Self, Error> {
        // Sums about one of the rows lose nothing to a large offset.
        let mut origin = vec![0.0; features.columns()];
        let first = weights.iter().position(|&c| c > 0.0).ok_or(Error::OneClass)?;
        features.row(first).entries().for_each(|(j, x)| origin[j] = x);
        let total = weights.iter().sum::<f64>();

        let [stored, mut mean, mut variance] = sums(features, weights, &origin);
        for (j, origin) in origin.iter().enumerate() {
            let zeros = if features.is_sparse() { total - stored[j] } else { 0.0 };
            let shift = (mean[j] - zeros * origin) / total;
            variance[j] = (variance[j] + zeros * origin * origin) / total - shift * shift;
            mean[j] = origin + shift;
        }
        let is_sound = |(mean, variance): (&f64, &f64)| {
            mean.abs() <= FEATURE_LIMIT && *variance <= FEATURE_LIMIT * FEATURE_LIMIT
        };
        if !zip(&mean, &variance).all(is_sound) {
            check_features(features)?;
        }
        variance.iter_mut().for_each(|variance| *variance = variance.max(0.0));
        Ok(Self { total, mean, variance })
    }
}

pub fn check_features(features: &RowMatrix<f64>) -> Result<(), Error> {
    let bad = features.find_beyond(FEATURE_LIMIT);
    bad.map_or(Ok(()), |(row, column)| Err(Error::Feature { row, column }))
}

/// `Σ c`, `Σ c·(x − origin)` and `Σ c·(x − origin)²` over the stored elements of each column. The first is
/// left at 0 for a dense matrix.
fn sums(features: &RowMatrix<f64>, weights: &[f64], origin: &[f64]) -> [Vec<f64>; 3] {
    dispatch!(|_simd,
               features: &'a RowMatrix<'a, f64>,
               weights: &'a [f64],
               origin: &'a [f64]|
     -> [Vec<f64>; 3] {
        let [mut stored, mut first, mut second] = [(); 3].map(|()| vec![0.0; origin.len()]);
        for (i, &c) in weights.iter().enumerate() {
            let add = |offset: f64, first: &mut f64, second: &mut f64| {
                *first += c * offset;
                *second += c * offset * offset;
            };
            match features.row(i) {
                Row { values, columns: None } => {
                    for ((x, origin), (first, second)) in
                        zip(zip(values, origin), zip(&mut first, &mut second))
                    {
                        add(x - origin, first, second);
                    }
                }
                row => row.entries().for_each(|(j, x)| {
                    stored[j] += c;
                    add(x - origin[j], &mut first[j], &mut second[j]);
                }),
            }
        }
        [stored, first, second]
    })
}
