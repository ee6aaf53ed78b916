//! The discrete Fourier transform, through RustFFT and RealFFT.

use alloc::{sync::Arc, vec, vec::Vec};
use core::fmt;

use bytemuck::cast_slice_mut;
use num_complex::Complex;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::{FftNum, FftPlanner};

use crate::{Real, Scalar};

/// Both transforms of one length, with their scratch space. Neither divides by the length, and neither
/// allocates.
///
/// A spectrum is the real and imaginary part of each bin in turn. That of a real signal ends at half the
/// sample rate.
#[derive(Clone)]
pub struct Fft<T: Scalar> {
    plan: Arc<dyn Plan<T::Real>>,
    len: usize,
    scratch: Vec<T::Real>,
}

impl<T: Scalar> Fft<T> {
    /// For signals of `len` samples.
    pub fn new(len: usize) -> Self {
        let plan = T::Real::plan(len, T::IS_COMPLEX);
        Self { scratch: vec![T::Real::of(0.0); 2 * plan.scratch_len()], plan, len }
    }

    /// For the least length of at least `len` that transforms quickly.
    pub fn at_least(len: usize) -> Self {
        let lengths = [1, 3, 5, 9].map(|odd| odd * len.div_ceil(odd).next_power_of_two().max(16));
        Self::new(lengths.into_iter().min().unwrap_or(len))
    }

    /// The samples in a signal.
    pub fn signal_len(&self) -> usize {
        self.len
    }

    /// The numbers in a spectrum: two for each bin.
    pub fn spectrum_len(&self) -> usize {
        2 * if T::IS_COMPLEX { self.len } else { self.len / 2 + 1 }
    }

    /// `X[k] = Σ x[n]·exp(−2πi·kn / len)`. It spoils `signal`.
    pub fn forward(&mut self, spectrum: &mut [T::Real], signal: &mut [T]) {
        self.plan.forward(spectrum, cast_slice_mut(signal), &mut self.scratch);
    }

    /// The same with `+2πi`. It spoils `spectrum`.
    pub fn inverse(&mut self, signal: &mut [T], spectrum: &mut [T::Real]) {
        self.plan.inverse(cast_slice_mut(signal), spectrum, &mut self.scratch);
    }
}

impl<T: Scalar> fmt::Debug for Fft<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Fft({})", self.len)
    }
}

/// Hides the libraries' own number traits, whose method names clash with `Float`'s.
pub trait Plan<R>: Send + Sync {
    /// In complex numbers.
    fn scratch_len(&self) -> usize;
    fn forward(&self, spectrum: &mut [R], signal: &mut [R], scratch: &mut [R]);
    fn inverse(&self, signal: &mut [R], spectrum: &mut [R], scratch: &mut [R]);
}

pub fn plan<R: FftNum + bytemuck::Pod>(len: usize, complex: bool) -> Arc<dyn Plan<R>> {
    if complex {
        let mut planner = FftPlanner::new();
        Arc::new([planner.plan_fft_forward(len), planner.plan_fft_inverse(len)])
    } else {
        let mut planner = RealFftPlanner::new();
        Arc::new((planner.plan_fft_forward(len), planner.plan_fft_inverse(len)))
    }
}

fn pairs<R: bytemuck::Pod>(parts: &mut [R]) -> &mut [Complex<R>] {
    cast_slice_mut(parts)
}

impl<R: FftNum + bytemuck::Pod> Plan<R> for [Arc<dyn rustfft::Fft<R>>; 2] {
    fn scratch_len(&self) -> usize {
        self[0].get_outofplace_scratch_len().max(self[1].get_outofplace_scratch_len())
    }

    fn forward(&self, spectrum: &mut [R], signal: &mut [R], scratch: &mut [R]) {
        self[0].process_outofplace_with_scratch(pairs(signal), pairs(spectrum), pairs(scratch));
    }

    fn inverse(&self, signal: &mut [R], spectrum: &mut [R], scratch: &mut [R]) {
        self[1].process_outofplace_with_scratch(pairs(spectrum), pairs(signal), pairs(scratch));
    }
}

impl<R: FftNum + bytemuck::Pod> Plan<R> for (Arc<dyn RealToComplex<R>>, Arc<dyn ComplexToReal<R>>) {
    fn scratch_len(&self) -> usize {
        self.0.get_scratch_len().max(self.1.get_scratch_len())
    }

    fn forward(&self, spectrum: &mut [R], signal: &mut [R], scratch: &mut [R]) {
        self.0
            .process_with_scratch(signal, pairs(spectrum), pairs(scratch))
            .expect("the lengths fit");
    }

    fn inverse(&self, signal: &mut [R], spectrum: &mut [R], scratch: &mut [R]) {
        // An imaginary part at either end is reported, but only after it has been dropped, as is wanted.
        let result = self.1.process_with_scratch(pairs(spectrum), signal, pairs(scratch));
        assert!(
            matches!(result, Ok(()) | Err(realfft::FftError::InputValues(..))),
            "the lengths do not fit"
        );
    }
}
