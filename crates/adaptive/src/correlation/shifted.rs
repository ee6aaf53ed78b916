//! The stores for delay-line input, whose update costs `O(M)`.

use alloc::{vec, vec::Vec};

use core_linalg::{Archive, Scalar, Simd, State, Vector, kernels, state};

use super::ring::Ring;
#[cfg(feature = "fft")]
use super::spectral::Spectral;
use crate::Shape;

/// Each regressor is the last one moved down by a frame, so the new matrix is the old one moved
/// down its diagonal, with one new column for each channel.
#[derive(Clone, Debug)]
pub(super) struct Shifted<T: Scalar> {
    lambda: f64,
    /// The leading columns. They are the only sums, and in `f32` their rounding would call for
    /// a ridge large enough to slow a long filter down.
    columns: Vec<Vector<T::Wide>>,
    /// The last of them to be updated, in the filter's precision.
    rounded: Vector<T>,
    /// The last regressor.
    x: Vector<T>,
    rest: Rest<T>,
}

state!([T: Scalar] Shifted<T> { columns, rounded, x, rest });

/// How the other columns are known.
#[derive(Clone, Debug)]
pub(super) enum Rest<T: Scalar> {
    Ring(Ring<T>),
    #[cfg(feature = "fft")]
    Spectral(alloc::boxed::Box<Spectral<T>>),
}

impl<T: Scalar> State for Rest<T> {
    fn transfer(&mut self, archive: &mut Archive) {
        match self {
            Self::Ring(ring) => ring.transfer(archive),
            #[cfg(feature = "fft")]
            Self::Spectral(spectral) => spectral.outdate(),
        }
    }
}

impl<T: Scalar> Shifted<T> {
    pub fn new(shape: Shape, lambda: f64, rest: Rest<T>) -> Self {
        let [rounded, x] = [(); 2].map(|()| Vector::zeros(shape.weights()));
        Self { lambda, columns: vec![Vector::zeros(x.len()); shape.channels], rounded, x, rest }
    }

    /// Only [`Correlation::matrix`](super::Correlation::matrix) is public, and so only its elements are read.
    #[inline(always)]
    pub fn ring(&self) -> &Ring<T> {
        match &self.rest {
            Rest::Ring(ring) => ring,
            #[cfg(feature = "fft")]
            Rest::Spectral(_) => unreachable!("the spectral store has no elements"),
        }
    }

    #[inline(always)]
    pub fn ring_mut(&mut self) -> &mut Ring<T> {
        match &mut self.rest {
            Rest::Ring(ring) => ring,
            #[cfg(feature = "fft")]
            Rest::Spectral(_) => unreachable!("the spectral store has no elements"),
        }
    }

    /// Returns the order.
    pub fn reset(&mut self) -> usize {
        match &mut self.rest {
            Rest::Ring(ring) => ring.reset(),
            #[cfg(feature = "fft")]
            Rest::Spectral(spectral) => spectral.outdate(),
        }
        self.columns.iter_mut().for_each(Vector::clear);
        self.rounded.clear();
        self.x.clear();
        self.x.len()
    }

    #[inline(always)]
    pub fn push<S: Simd>(&mut self, simd: S, x: &Vector<T>) {
        kernels::copy(simd, &mut self.x, x);
        self.advance(simd);
    }

    /// Pushes the regressor that ended on the frame `age` places into `x`, if `x` reaches back
    /// that far, and returns its energy.
    #[inline(always)]
    pub fn replay<S: Simd>(&mut self, simd: S, x: &[T], age: usize) -> Option<T::Real> {
        let channels = self.columns.len();
        let frame = x.chunks_exact(channels).nth(age)?;
        self.x.copy_within(..x.len() - channels, channels);
        self.x[..channels].copy_from_slice(frame);
        self.advance(simd);
        Some(kernels::level(simd, &self.x).energy)
    }

    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S) {
        for (channel, column) in self.columns.iter_mut().enumerate().rev() {
            let newest = self.x[channel].conj();
            kernels::accumulate_wide(simd, self.lambda, column, newest, &self.x, &mut self.rounded);
            match &mut self.rest {
                Rest::Ring(ring) => ring.push_column(simd, channel, &self.rounded),
                #[cfg(feature = "fft")]
                Rest::Spectral(spectral) => spectral.outdate(),
            }
        }
    }

    #[inline(always)]
    pub fn multiply<S: Simd>(&mut self, simd: S, q: &mut Vector<T>, p: &Vector<T>) {
        match &mut self.rest {
            Rest::Ring(ring) => ring.multiply(simd, q, p),
            #[cfg(feature = "fft")]
            Rest::Spectral(spectral) => spectral.multiply(q, p, &self.rounded, &self.x),
        }
    }

    /// Replaces `z` with about `(S + ridge·I)⁻¹·z`, up to a factor, if that is cheap.
    #[cfg(feature = "fft")]
    pub fn precondition(&mut self, z: &mut Vector<T>, ridge: f64) {
        if let Rest::Spectral(spectral) = &mut self.rest {
            spectral.precondition(z, &self.rounded, ridge);
        }
    }
}
