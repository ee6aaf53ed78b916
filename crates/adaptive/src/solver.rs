//! What a method must provide to drive a [`Filter`](crate::Filter).

use core::fmt::Debug;

use core_linalg::kernels::{self, BLOCK};
use core_linalg::{Real, Scalar, Simd, State, Vector, state};
use num_traits::Float;

use crate::{Error, Shape};

/// A way of moving the weights, with its parameters.
pub trait Method<T: Scalar>: Clone + Debug + Send + Sync {
    /// What a saved filter calls it.
    const NAME: &'static str;

    /// The state that the method keeps beside the weights.
    type Solver: Solver<T>;

    /// Checks the parameters and allocates all that the solver will need.
    fn solver(&self, shape: Shape) -> Result<Self::Solver, Error>;

    /// Fills the parameters that the user left open, for a criterion that knows better than the
    /// defaults for supervised filters.
    #[must_use]
    fn or_defaults(self, _defaults: Defaults) -> Self
    where
        Self: Sized,
    {
        self
    }
}

/// How a solver should behave on regressors whose elements have unit power.
#[derive(Clone, Copy, Debug)]
pub struct Defaults {
    /// How many samples to remember.
    pub memory: f64,
    /// How many samples' worth of evidence the starting weights count for.
    pub prior: f64,
    /// The length of a regressor.
    pub weights: usize,
}

impl Defaults {
    /// The LMS step that forgets as fast on white input, within what is stable on coloured input.
    pub(crate) fn step_size(self) -> f64 {
        self.memory.max(10.0 * self.weights as f64).recip()
    }
}

/// Moves weights, given regressors and errors. It does not know where they come from.
///
/// Mark the methods that take a [`Simd`] token `#[inline(always)]`.
pub trait Solver<T: Scalar>: Clone + Debug + State {
    /// Whether [`Self::update_block`] is implemented and, unless the solver has a form of its own,
    /// [`Self::gradient_step`].
    const HAS_BLOCK_FORM: bool = false;

    /// Whether the solver keeps the weights in a form of its own, and so gets only blocks. It starts from `w`, and
    /// moves it only in [`Self::write_weights`].
    const HAS_OWN_FORM: bool = false;

    /// Whether bad weights linger so long that it is quicker to start again from zero.
    const UNLEARNS_SLOWLY: bool = false;

    /// Learns from one sample.
    fn update<S: Simd>(&mut self, simd: S, w: &mut Vector<T>, observation: Observation<T>);

    /// Learns from the regressor `factor·x`, which `scratch` has room for. The observation's energy
    /// is that of `x`, and either may be zero.
    #[inline(always)]
    fn update_scaled<S: Simd>(
        &mut self,
        simd: S,
        w: &mut Vector<T>,
        observation: Observation<T>,
        factor: T,
        scratch: &mut Vector<T>,
    ) {
        let energy = observation.energy * factor.abs2();
        if energy > Float::min_positive_value() {
            kernels::assign(simd, scratch, factor, observation.x);
            self.update(simd, w, Observation { x: scratch, energy, ..observation });
        }
    }

    /// The `c` of the update `w ← w + c·x`, for a solver that has a block form but no form of its own. The filter
    /// makes such a step itself.
    fn gradient_step(&self, _energy: T::Real, _error: T, _gain: T) -> T {
        T::zero()
    }

    /// Filters a block and learns from it, as if sample by sample, or leaves `w` and returns `false`.
    fn update_block<S: Simd>(&mut self, _simd: S, _w: &mut Vector<T>, _block: Block<T>) -> bool {
        false
    }

    /// Brings `w` up to date with the solver's own form.
    fn write_weights(&mut self, _w: &mut Vector<T>) {}

    /// Refuses starting taps that the method cannot have.
    fn check_start(&self, _taps: &[T]) -> Result<(), Error> {
        Ok(())
    }

    /// Forgets all that was learned.
    fn reset(&mut self);

    /// How much the filter's level guard should do for this solver.
    fn protection(&self) -> Protection;

    /// Receives the guard's measurements, every few samples.
    fn set_levels<S: Simd>(&mut self, _simd: S, _w: &Vector<T>, _levels: Levels) {}

    /// Called when the error is far larger than the desired signal. A solver whose parameters
    /// can be to blame, for input whose parts reach `input_peak`, says so.
    fn blame(&self, _sample: u64, _input_peak: f64) -> Option<Error> {
        None
    }
}

/// One sample's evidence.
#[derive(Clone, Copy, Debug)]
pub struct Observation<'a, T: Scalar> {
    /// The regressor. It is never all zeros.
    pub x: &'a Vector<T>,
    /// `xᴴx`.
    pub energy: T::Real,
    /// The a priori error.
    pub error: T,
    /// The factor on the step: 1 unless a perturbation is being studied.
    pub gain: T,
    /// The samples that passed unseen since the solver last learned.
    pub skipped: usize,
}

/// Up to [`BLOCK`] consecutive samples of one channel, newest first.
#[derive(Debug)]
pub struct Block<'a, T: Scalar> {
    /// The delay line, whose regressors start at `0..samples`.
    pub line: &'a [T],
    /// How many there are.
    pub samples: usize,
    /// The desired samples on entry, and the errors on return.
    pub errors: &'a mut [T; BLOCK],
    /// As in [`Observation`]. It is real, unless the solver has a form of its own.
    pub gain: T,
    /// As in [`Observation`].
    pub skipped: usize,
    /// Whether the sample before these ended the last block that the solver learned from.
    pub follows_on: bool,
}

/// Which of the level guard's rules apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protection {
    /// None: the recursion runs exactly as written.
    Off,
    /// Hold the weights through lulls. For when the user has chosen how to start.
    Lulls,
    /// Also restart after a quiet start, and keep harm out of the output.
    Full,
}

/// The signal levels that scale-free defaults are set from.
#[derive(Clone, Copy, Debug, Default)]
pub struct Levels {
    /// The mean of `xᴴx` over the filter's memory.
    pub regressor_energy: f64,
    /// The `xᴴx` at which the output of a typical filter for these signals would be as loud as the
    /// latest errors. A regressor below it is lost in the noise.
    pub noise_energy: f64,
    /// The same for the errors over the filter's memory.
    pub lasting_noise_energy: f64,
    /// The output's amplitude for a unit of input on each channel: the size of a typical `w`.
    /// It is 0 until it is known.
    pub gain: f64,
}

state!([] Levels { regressor_energy, noise_energy, lasting_noise_energy, gain });

impl Levels {
    /// What a normalised step adds to `xᴴx`: the larger of the two noise energies.
    #[inline(always)]
    pub fn regularization(self) -> f64 {
        self.noise_energy.larger(self.lasting_noise_energy)
    }
}
