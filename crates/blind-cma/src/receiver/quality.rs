//! How near symbols lie to their constellation.

use core_linalg::{Complex32, Complex64, Scalar};

use crate::Constellation;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Quality {
    pub symbols: usize,
    error_energy: f64,
}

impl Quality {
    pub fn of(constellation: &Constellation, symbols: &[Complex32]) -> Self {
        let mut quality = Self::default();
        symbols.iter().for_each(|&y| _ = quality.add(constellation, y));
        quality
    }

    /// Returns the decision.
    pub fn add(&mut self, constellation: &Constellation, y: Complex32) -> Complex64 {
        let decision = constellation.nearest(y.convert());
        self.merge(Self {
            symbols: 1,
            error_energy: (decision - y.convert::<Complex64>()).norm_sqr(),
        });
        decision
    }

    pub fn merge(&mut self, other: Self) {
        self.symbols += other.symbols;
        self.error_energy += other.error_energy;
    }

    pub fn error_power(self) -> f64 {
        self.error_energy / self.symbols.max(1) as f64
    }
}
