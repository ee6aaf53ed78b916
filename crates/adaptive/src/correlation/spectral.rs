//! Products with the correlation matrix of one delay line, by FFT, with no matrix kept.

use alloc::vec::Vec;
use core::iter::zip;

use core_linalg::kernels::update_each;
use core_linalg::{Fft, Real, Scalar, Simd, Vector, dispatch};
use num_traits::Float;

/// With `D = diag(λ^(i/2))`, `D·S·D = T − L·Lᴴ`. `T` is the Hermitian Toeplitz matrix whose first column
/// is `D` times that of `S`, and `L` the strictly lower triangular one whose second column holds `D·x`
/// moved down by one. Each product with those is a convolution.
#[derive(Clone, Debug)]
pub(super) struct Spectral<T: Scalar> {
    fft: Fft<T>,
    /// The diagonals of `D` and `D⁻¹`.
    fade: Vec<T::Real>,
    unfade: Vec<T::Real>,
    /// The spectra of `T` and `L`, and the inverse of the preconditioner's, and whether each is current.
    toeplitz: Vector<T::Real>,
    triangle: Vector<T::Real>,
    whitener: Vector<T::Real>,
    has_factors: bool,
    has_whitener: bool,
    signal: Vector<T>,
    spectra: [Vector<T::Real>; 2],
}

impl<T: Scalar> Spectral<T> {
    pub fn new(order: usize, lambda: f64) -> Self {
        let fft = Fft::at_least(2 * order);
        let powers = |sign: f64| {
            (0..order).map(|i| Real::of(Float::powf(lambda, sign * i as f64 / 2.0))).collect()
        };
        let [toeplitz, triangle, whitener, a, b] =
            [(); 5].map(|()| Vector::zeros(fft.spectrum_len()));
        let (fade, unfade, signal) = (powers(1.0), powers(-1.0), Vector::zeros(fft.signal_len()));
        let (has_factors, has_whitener) = (false, false);
        Self {
            fft,
            fade,
            unfade,
            toeplitz,
            triangle,
            whitener,
            has_factors,
            has_whitener,
            signal,
            spectra: [a, b],
        }
    }

    #[inline(always)]
    pub fn outdate(&mut self) {
        (self.has_factors, self.has_whitener) = (false, false);
    }

    /// `q ← S·p`, where `S` has this first `column` and `x` is the last regressor.
    pub fn multiply(&mut self, q: &mut [T], p: &[T], column: &[T], x: &[T]) {
        let store = self;
        dispatch!(<T> |simd, store: &'a mut Spectral<T>, q: &'a mut [T], p: &'a [T], column: &'a [T], x: &'a [T]| -> () {
            if !core::mem::replace(&mut store.has_factors, true) {
                let Spectral { fft, fade, toeplitz, triangle, signal, .. } = store;
                hermitian_spectrum(fft, toeplitz, signal, column, fade.iter().copied());
                load(signal, x, fade.iter().copied());
                fft.forward(triangle, signal);
            }
            store.convolve(simd, q, p);
        })
    }

    #[inline(always)]
    fn convolve<S: Simd>(&mut self, simd: S, q: &mut [T], p: &[T]) {
        let Self { fft, unfade, toeplitz, triangle, signal, spectra: [u, v], .. } = self;
        let share = T::Real::of((signal.len() as f64).recip());
        load(signal, p, unfade.iter().map(|&unfade| unfade * share));
        fft.forward(u, signal);
        update_each(
            simd,
            [v],
            [triangle, u],
            #[inline(always)]
            |_, [l, u]| [l.conjugate_times(u) * share],
        );
        fft.inverse(signal, v);
        signal[0] = T::zero();
        signal[p.len()..].fill(T::zero());
        fft.forward(v, signal);
        update_each(
            simd,
            [u],
            [toeplitz, triangle, v],
            #[inline(always)]
            |[u], [t, l, v]| [t * u - l.times(v)],
        );
        fft.inverse(signal, u);
        zip(q, zip(&signal[..], &*unfade)).for_each(|(q, (y, &unfade))| *q = y.scale(unfade));
    }

    /// Divides the spectrum of `z` by that of the input, smoothed by Bartlett's window so that it stays
    /// positive. That is a circulant preconditioner of twice the order, scaled to be near the identity.
    pub fn precondition(&mut self, z: &mut [T], column: &[T], ridge: f64) {
        let store = self;
        dispatch!(<T> |simd, store: &'a mut Spectral<T>, z: &'a mut [T], column: &'a [T], ridge: f64| -> () {
            let Spectral { fft, fade, whitener, signal, spectra: [u, _], .. } = store;
            if !core::mem::replace(&mut store.has_whitener, true) {
                let slope = T::Real::of((z.len() as f64).recip());
                let window = zip(&*fade, 0u32..).map(|(&fade, i)| fade - fade * slope * Real::of(i.into()));
                hermitian_spectrum(fft, whitener, signal, column, window);
                let mean = T::Real::of((column[0].re().wide() + ridge) / signal.len() as f64);
                let (ridge, zero) = (T::Real::of(ridge), T::Real::of(0.0));
                update_each(simd, [whitener], [], #[inline(always)] |[s], []| [(s.max(zero) + ridge).recip_or_zero() * mean]);
            }
            load(signal, z, core::iter::repeat(Real::of(1.0)));
            fft.forward(u, signal);
            update_each(simd, [u], [whitener], #[inline(always)] |[u], [w]| [u * w]);
            fft.inverse(signal, u);
            z.copy_from_slice(&signal[..z.len()]);
        })
    }
}

/// Fills `signal` with `values` times `weights`, and then zeros.
#[inline(always)]
fn load<T: Scalar>(signal: &mut [T], values: &[T], weights: impl Iterator<Item = T::Real>) {
    let (start, rest) = signal.split_at_mut(values.len());
    zip(start, zip(values, weights))
        .for_each(|(slot, (value, weight))| *slot = value.scale(weight));
    rest.fill(T::zero());
}

/// The real spectrum, in both parts of each bin, of a weighted `column` and its mirror image.
#[inline(always)]
fn hermitian_spectrum<T: Scalar>(
    fft: &mut Fft<T>,
    spectrum: &mut [T::Real],
    signal: &mut [T],
    column: &[T],
    weights: impl Iterator<Item = T::Real>,
) {
    load(signal, column, weights);
    signal[0] = signal[0].scale(Real::of(0.5));
    fft.forward(spectrum, signal);
    spectrum.as_chunks_mut().0.iter_mut().for_each(|bin: &mut [_; 2]| *bin = [bin[0] + bin[0]; 2]);
}
