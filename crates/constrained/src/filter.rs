//! The generalised sidelobe canceller.

use alloc::vec::Vec;

#[cfg(feature = "serde")]
use adaptive::saved::Stored;
use adaptive::{DelayLine, Filter, Method, Shape, Signal, check_length, check_samples, require};
use core_linalg::kernels::wide_energy;
use core_linalg::{Isa, Scalar, Simd, WithSimd, state};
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
    #[cfg_attr(not(feature = "serde"), expect(dead_code))]
    constraints: Constraints<T>,
    basis: Basis<T>,
    inner: Filter<T, M>,
    loading: Loading,
    position: u64,
}

state!([T: Scalar, M: Method<T>] ConstrainedFilter<T, M> { line, inner, loading, position });

#[cfg(feature = "serde")]
adaptive::resumable!([T: Scalar + Stored, M: Method<T> + Stored] ConstrainedFilter<T, M> as ["constrained filter", M::NAME, T::NAME],
    (Shape, Constraints<T>, M),
    |filter| (filter.shape, filter.constraints.clone(), filter.inner.method().clone()),
    |(shape, constraints, method)| ConstrainedFilter::new(shape, &constraints, method));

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
        let inner = Filter::new(Shape::regressors(basis.free()), method)?.unbalanced();
        let line = DelayLine::new(shape.weights());
        Ok(Self {
            isa: Isa::best(),
            shape,
            line,
            constraints: constraints.clone(),
            basis,
            inner,
            loading: Loading::default(),
            position: 0,
        })
    }

    /// Diagonal loading: adds this share of the input's power to the diagonal of `R`. That keeps the
    /// weights small, and so tolerant of a steering vector that is slightly wrong.
    ///
    /// After each frame the solver is told that one weight, in turn, should be zero. That works around
    /// any method, but doubles the cost and makes the memory half as many frames.
    pub fn loading(mut self, share: f64) -> Result<Self, Error> {
        require("loading", share, (0.0..=1e6).contains(&share), "from 0 to a million")?;
        self.loading.share = share;
        Ok(self)
    }

    /// Takes one frame and returns the error `d − y`.
    pub fn step_frame(&mut self, frame: &[T], desired: T) -> Result<T, Error> {
        self.step_loaded(frame, desired, None)
    }

    /// The same, with this power added to the diagonal in place of the usual share.
    pub(crate) fn step_loaded(
        &mut self,
        frame: &[T],
        desired: T,
        load: Option<f64>,
    ) -> Result<T, Error> {
        check_length("a frame", frame, self.shape.channels)?;
        check_samples(frame, Signal::Input, self.position)?;
        check_samples(&[desired], Signal::Desired, self.position)?;
        self.line.push(frame);
        let (quiescent, free) = self.isa.run(Split(&mut self.basis, self.line.window()));
        let error = self.inner.step_frame(free, desired - quiescent)?;
        self.position += 1;

        let x = &self.line.window()[..self.shape.weights()];
        let load = load.unwrap_or_else(|| self.loading.power(x));
        if load > 0.0 {
            free.fill(T::zero());
            free[(self.position % free.len() as u64) as usize] =
                Float::sqrt(load * free.len() as f64).convert();
            self.inner.step_frame(free, T::zero())?;
        }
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
        quiescent + core_linalg::kernels::dot(&self.inner.weights(), free)
    }

    /// The `w` of `y = wᴴx`.
    pub fn weights(&self) -> Vec<T> {
        self.basis.join(&self.inner.weights())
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
        (self.loading, self.position) =
            (Loading { share: self.loading.share, ..Loading::default() }, 0);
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

    /// As [`Filter::set_isa`].
    pub fn set_isa(&mut self, isa: Isa) {
        self.isa = isa;
        self.inner.set_isa(isa);
    }

    /// The samples processed since the filter was built or reset.
    pub fn position(&self) -> u64 {
        self.position
    }

    /// The method's state, in the coordinates that the constraints leave free.
    pub fn solver(&self) -> &M::Solver {
        self.inner.solver()
    }
}

struct Split<'a, 'x, T: Scalar>(&'a mut Basis<T>, &'x [T]);

impl<'a, T: Scalar> WithSimd for Split<'a, '_, T> {
    type Output = (T, &'a mut [T]);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        self.0.split(simd, self.1)
    }
}

/// Follows the input's power.
#[derive(Clone, Copy, Debug, Default)]
struct Loading {
    share: f64,
    mean: f64,
    samples: f64,
}

state!([] Loading { share, mean, samples });

impl Loading {
    /// What to add to the diagonal for this regressor.
    fn power<T: Scalar>(&mut self, x: &[T]) -> f64 {
        let power = if self.share > 0.0 { wide_energy(x) / x.len() as f64 } else { 0.0 };
        // Silence stays silence, so that the solver forgets nothing in it.
        if power == 0.0 {
            return 0.0;
        }
        self.samples = LOADING_MEMORY.min(self.samples + 1.0);
        self.mean += (power - self.mean) / self.samples;
        self.share * self.mean
    }
}
