//! The discrete Fourier transform, through RustFFT.

use alloc::{sync::Arc, vec, vec::Vec};
use core::fmt;

use num_complex::Complex64;
use rustfft::{FftDirection, FftPlanner};

/// A transform of one length and direction, with its own scratch space. Neither direction divides
/// by the length.
#[derive(Clone)]
pub struct Fft {
    plan: Arc<dyn rustfft::Fft<f64>>,
    scratch: Vec<Complex64>,
}

impl Fft {
    /// `X[k] = Σ x[n]·exp(−2πi·kn / len)`.
    pub fn forward(len: usize) -> Self {
        Self::new(len, FftDirection::Forward)
    }

    /// The same with `+2πi`.
    pub fn inverse(len: usize) -> Self {
        Self::new(len, FftDirection::Inverse)
    }

    fn new(len: usize, direction: FftDirection) -> Self {
        let plan = FftPlanner::new().plan_fft(len, direction);
        Self { scratch: vec![Complex64::ZERO; plan.get_inplace_scratch_len()], plan }
    }

    /// Transforms `values` in place, without allocating.
    pub fn transform(&mut self, values: &mut [Complex64]) {
        self.plan.process_with_scratch(values, &mut self.scratch);
    }
}

impl fmt::Debug for Fft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Fft({}, {})", self.plan.len(), self.plan.fft_direction())
    }
}
