//! Approximate inverses of `H = Aᵀ·diag(h)·A + diag(penalty)`.

use alloc::vec::Vec;
use core::iter::zip;

use core_linalg::batch::{Cholesky, NormalMatrix, Row};
use core_linalg::{Real, kernels};
use num_traits::Float;

use crate::Patterns;

/// The most features for which `H` is formed. It then takes 134 MB, and its factor as much again.
pub const MAX_FEATURES: usize = 4096;
/// The rows that are made dense at a time.
const BLOCK: usize = 256;
/// The least share of the diagonal that is added, so that repeated features leave `H` definite.
const DAMPING: f64 = 1e-12;

/// Works in coordinates where each feature has mean 0 and `H` a unit diagonal. That alone is the implicit
/// standardisation; with the factors of `H` it gives Newton's direction.
#[derive(Clone, Debug)]
pub struct Preconditioner<'a> {
    patterns: &'a Patterns<'a>,
    /// For each feature, or 0 if it is constant, and then for the bias.
    scales: Vec<f64>,
    factors: Option<Cholesky>,
}

impl<'a> Preconditioner<'a> {
    pub fn new(patterns: &'a Patterns<'a>, penalty: &[f64]) -> Self {
        let (total, variances) = (patterns.statistics.total, &patterns.statistics.variance);
        let diagonal =
            zip(variances, penalty).map(|(&v, l2)| if v > 0.0 { total * v + l2 } else { 0.0 });
        let scales = diagonal.chain([total]).map(|d| Float::sqrt(d.recip_or_zero())).collect();
        Self { patterns, scales, factors: None }
    }

    /// Factors `H` from `rows`, each with its `h`. `doubt` is added to the unit diagonal. Returns whether
    /// that worked.
    pub fn factor(
        &mut self,
        rows: impl Iterator<Item = (usize, f64)>,
        penalty: &[f64],
        doubt: f64,
    ) -> bool {
        let (scales, mean, order) =
            (&self.scales, &self.patterns.statistics.mean, self.scales.len());
        let diagonal = zip(scales, penalty).map(|(s, l2)| s * s * l2 + doubt.max(DAMPING));
        let mut normal = NormalMatrix::from_diagonal(&diagonal.collect::<Vec<_>>());
        let mut block = Vec::with_capacity(BLOCK * order);
        for (i, h) in rows {
            let (root, start) = (Float::sqrt(h), block.len());
            let unit = |x: f64, (mean, scale): (&f64, &f64)| (x - mean) * scale * root;
            match self.patterns.features.row(i) {
                Row { values, columns: None } => {
                    block
                        .extend(zip(values, zip(mean, scales)).map(|(&x, column)| unit(x, column)));
                }
                row => {
                    block.extend(zip(mean, scales).map(|column| unit(0.0, column)));
                    row.entries()
                        .for_each(|(j, x)| block[start + j] = unit(x, (&mean[j], &scales[j])));
                }
            }
            block.push(scales[order - 1] * root);
            if block.len() == BLOCK * order {
                normal.add_rows(&block);
                block.clear();
            }
        }
        normal.add_rows(&block);
        self.factors = normal.factor();
        self.factors.is_some()
    }

    /// Replaces `g` with about `H⁻¹·g`. Returns the square of `g` in the standard coordinates.
    pub fn apply(&self, g: &mut [f64]) -> f64 {
        let (mean, last) = (&self.patterns.statistics.mean, g.len() - 1);
        let rescale = |g: &mut [f64]| zip(g, &self.scales).for_each(|(g, scale)| *g *= scale);
        let bias = g[last];
        zip(&mut *g, mean).for_each(|(g, mean)| *g -= mean * bias);
        rescale(g);
        let energy = kernels::wide_energy(g);
        if let Some(factors) = &self.factors {
            factors.solve(g);
        }
        rescale(g);
        g[last] -= kernels::dot(mean, g);
        energy
    }
}
