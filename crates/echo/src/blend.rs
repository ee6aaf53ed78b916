//! Keeping a wrong prediction out of the output.

use core_linalg::state;
use std::iter::zip;

use adaptive::{Complex64, Real};

/// The bands that share one factor. It is fitted to them and to those on either side.
const BANDS: usize = 8;
/// What is kept of the fit from one frame to the next.
const KEPT: f64 = 0.7;

/// Scales the predicted echo down wherever less of it would leave less energy, so that no part of the spectrum
/// comes out louder than it went in.
#[derive(Clone, Debug)]
pub struct Blend {
    /// Fading sums of `Re(d·conj(y))` and `|y|²`, with an empty pair at each end.
    sums: Vec<[f64; 2]>,
}

state!([] Blend { sums });

impl Blend {
    pub fn new(bands: usize) -> Self {
        Self { sums: vec![[0.0; 2]; bands.div_ceil(BANDS) + 2] }
    }

    pub fn reset(&mut self) {
        self.sums.fill([0.0; 2]);
    }

    pub fn apply(&mut self, microphone: &[Complex64], echo: &mut [Complex64]) {
        for (sums, (d, y)) in
            zip(&mut self.sums[1..], zip(microphone.chunks(BANDS), echo.chunks(BANDS)))
        {
            let kept = sums.map(|sum| if sums[1] > 1e-200 { KEPT * sum } else { 0.0 });
            *sums = zip(d, y).fold(kept, |[overlap, energy], (d, y)| {
                [overlap + (d * y.conj()).re, energy + y.norm_sqr()]
            });
        }
        for (sums, echo) in zip(self.sums.windows(3), echo.chunks_mut(BANDS)) {
            let [overlap, energy] = [0, 1].map(|k| sums[1][k] + 0.5 * (sums[0][k] + sums[2][k]));
            let share = (overlap * energy.recip_or_zero()).clamp(0.0, 1.0);
            echo.iter_mut().for_each(|y| *y *= share);
        }
    }
}
