//! The generalised sidelobe canceller.

use alloc::vec::Vec;

use adaptive::{DelayLine, Filter, Method, Shape, Signal, check_length, check_samples, require};
use core_linalg::kernels::wide_energy;
use core_linalg::{Complex64, Isa, Scalar, Simd, WithSimd};
use num_traits::Float;

use crate::{Basis, Constraints, Error};

/// The samples over which the input power is averaged for loading.
const LOADING_MEMORY: f64 = 256.0;

/// An adaptive filter whose weights keep `Cᴴw = f` to rounding, with any method.
///
/// An ordinary [`Filter`] learns, from the part of the input that the constraints leave free, what
/// the quiescent weights get wrong. Its level guard falls back on those weights.
#[derive(Clone, Debug)]
pub struct ConstrainedFilter<T: Scalar, M: Method<T>> {
    isa: Isa,
    shape: Shape,
    line: DelayLine<T>,
    basis: Basis<T>,
    inner: Filter<T, M>,
    loading: Loading,
}

impl<T: Scalar, M: Method<T>> ConstrainedFilter<T, M> {
    /// Starts from the smallest weights that keep the constraints.
    pub fn new(
        shape: impl Into<Shape>,
        constraints: &Constraints<T>,
        method: M,
    ) -> Result<Self, Error> {
        let (shape, basis) = (shape.into().check()?, Basis::new(constraints)?);
        if basis.weights() != shape.weights() {
            let (actual, expected) = (basis.weights(), shape.weights());
            return Err(adaptive::Error::Length { name: "a constraint", actual, expected }.into());
        }
        let inner = Filter::new(Shape::regressors(basis.free()), method)?;
        let line = DelayLine::new(shape.weights());
        Ok(Self { isa: Isa::best(), shape, line, basis, inner, loading: Loading::new(0.0) })
    }

    /// Diagonal loading: the solver sees white noise of this share of the input's power on top of
    /// the input. That keeps the weights small, and so tolerant of a steering vector that is
    /// slightly wrong. The noise does not reach the output, and the level guard's limiter is skipped.
    pub fn loading(mut self, share: f64) -> Result<Self, Error> {
        require("loading", share, (0.0..=1e6).contains(&share), "from 0 to a million")?;
        self.loading = Loading::new(share);
        Ok(self)
    }

    /// Takes one frame and returns the error `d − y`.
    pub fn step_frame(&mut self, frame: &[T], desired: T) -> Result<T, Error> {
        self.step_loaded(frame, desired, None)
    }

    /// The same, with noise of this power in place of the usual loading.
    pub(crate) fn step_loaded(
        &mut self,
        frame: &[T],
        desired: T,
        noise: Option<f64>,
    ) -> Result<T, Error> {
        check_length("a frame", frame, self.shape.channels)?;
        check_samples(frame, Signal::Input, self.inner.position())?;
        check_samples(&[desired], Signal::Desired, self.inner.position())?;
        self.line.push(frame);
        let (quiescent, free) = self.isa.run(Split(&mut self.basis, self.line.window()));
        let target = desired - quiescent;
        if self.loading.share == 0.0 && noise.is_none() {
            return Ok(self.inner.step_frame(free, target)?);
        }
        let error = target - dot(self.inner.weights(), free);
        let x = &self.line.window()[..self.shape.weights()];
        let noise = noise.unwrap_or_else(|| self.loading.noise_power(x));
        self.loading.add(free, noise);
        self.inner.step_frame(free, target)?;
        Ok(error)
    }

    /// Takes one frame and returns `y`, while minimising its power: LCMV, or MVDR if the only
    /// constraint is a look direction.
    pub fn output(&mut self, frame: &[T]) -> Result<T, Error> {
        Ok(-self.step_frame(frame, T::zero())?)
    }

    /// As [`Filter::process`]. For LCMV, give a desired signal of zeros and negate the error.
    pub fn process(&mut self, input: &[T], desired: &[T], error: &mut [T]) -> Result<(), Error> {
        check_length("input", input, desired.len().saturating_mul(self.shape.channels))?;
        check_length("error", error, desired.len())?;
        error.fill(T::zero());
        for ((frame, &d), e) in input.chunks_exact(self.shape.channels).zip(desired).zip(error) {
            *e = self.step_frame(frame, d)?;
        }
        Ok(())
    }

    /// `wᴴx` for a whole regressor, which is neither kept nor learned from.
    #[cfg(feature = "fft")]
    pub(crate) fn apply(&mut self, x: &[T]) -> T {
        let (quiescent, free) = self.isa.run(Split(&mut self.basis, x));
        quiescent + dot(self.inner.weights(), free)
    }

    /// The `w` of `y = wᴴx`.
    pub fn weights(&self) -> Vec<T> {
        self.basis.join(self.inner.weights())
    }

    /// As [`Filter::taps`].
    pub fn taps(&self) -> Vec<T> {
        self.weights().iter().map(|w| w.conj()).collect()
    }

    /// Resets the filter and starts it from the taps nearest to these that keep the constraints.
    pub fn start_from(&mut self, taps: &[T]) -> Result<(), Error> {
        check_length("taps", taps, self.shape.weights())?;
        let conjugate = |values: &[T]| values.iter().map(|x| x.conj()).collect::<Vec<_>>();
        self.inner.start_from(&conjugate(&self.basis.nearest(&conjugate(taps))))?;
        self.forget_input();
        Ok(())
    }

    /// Makes the filter as it was when new.
    pub fn reset(&mut self) {
        self.inner.reset();
        self.forget_input();
    }

    fn forget_input(&mut self) {
        self.line.clear();
        self.loading = Loading::new(self.loading.share);
    }

    /// Stops learning.
    pub fn freeze(&mut self) {
        self.inner.freeze();
    }

    /// Resumes learning.
    pub fn unfreeze(&mut self) {
        self.inner.unfreeze();
    }

    /// As [`Filter::set_gain`]. Only the step is perturbed, so the constraints still hold.
    pub fn set_gain(&mut self, gain: T) -> Result<(), Error> {
        Ok(self.inner.set_gain(gain)?)
    }

    /// The samples processed since the filter was built or reset.
    pub fn position(&self) -> u64 {
        self.inner.position()
    }

    /// The method's state, in the coordinates that the constraints leave free.
    pub fn solver(&self) -> &M::Solver {
        self.inner.solver()
    }
}

pub(crate) fn dot<T: Scalar>(a: &[T], b: &[T]) -> T {
    a.iter().zip(b).map(|(a, &b)| a.conj() * b).sum()
}

struct Split<'a, 'x, T: Scalar>(&'a mut Basis<T>, &'x [T]);

impl<'a, T: Scalar> WithSimd for Split<'a, '_, T> {
    type Output = (T, &'a mut [T]);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        self.0.split(simd, self.1)
    }
}

/// Noise injection, the one form of loading that works around every solver.
#[derive(Clone, Copy, Debug)]
struct Loading {
    share: f64,
    power: f64,
    samples: f64,
    /// A linear congruential generator, whose top bits give signs.
    state: u64,
}

impl Loading {
    fn new(share: f64) -> Self {
        Self { share, power: 0.0, samples: 0.0, state: 0 }
    }

    fn noise_power<T: Scalar>(&mut self, x: &[T]) -> f64 {
        let power = wide_energy(x) / x.len() as f64;
        // Silence stays silence, so that the solver forgets nothing in it.
        if power == 0.0 {
            return 0.0;
        }
        self.samples = LOADING_MEMORY.min(self.samples + 1.0);
        self.power += (power - self.power) / self.samples;
        self.share * self.power
    }

    fn add<T: Scalar>(&mut self, free: &mut [T], power: f64) {
        let size = Float::sqrt(power / if T::IS_COMPLEX { 2.0 } else { 1.0 });
        for x in free {
            self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let part = |bit: u32| if self.state >> bit & 1 == 0 { size } else { -size };
            *x += Complex64::new(part(63), part(62)).cast();
        }
    }
}
