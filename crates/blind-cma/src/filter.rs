//! A criterion, a solver and a level guard on one delay line.

use alloc::{vec, vec::Vec};

#[cfg(feature = "serde")]
use adaptive::saved::Stored;
use adaptive::{
    Defaults, DelayLine, Method, Observation, Shape, Signal, Solver, check_length, check_samples,
    require,
};
use constrained::Basis;
use core_linalg::{Isa, Real, Scalar, Simd, Vector, WithSimd, kernels, state};
use num_traits::{Float, one, zero};

use crate::centring::recentre;
use crate::criterion::{Judge, Judgement};
use crate::level::{Action, LevelGuard};
use crate::{Blind, Carrier, Criterion, Error};

/// An output this large, on input near unit power, means that the weights have run away.
const RUNAWAY: f64 = 1e6;
/// The most that an error times the line's power counts for. The modulus error grows with the square of the output, so one
/// outlier could otherwise throw a gradient step out of bounds.
const OUTLIER: f64 = 8.0;
/// The level and the centre of the response are seen to once in this many frames.
const UPKEEP: u64 = 64;

/// A blind adaptive filter. [`Blind`] builds it.
///
/// The input is scaled to unit power, so the output is at the constellation's scale whatever the
/// gain before it. A sample far above or below that level is not learned from, and a lasting change
/// of level starts the filter again. The output is zero until the line has first filled. Streaming does not allocate.
#[derive(Clone, Debug)]
pub struct BlindFilter<T: Scalar, M: Method<T>> {
    /// What it was built from.
    #[cfg(feature = "serde")]
    pub(crate) recipe: (Blind<T>, Shape, M),
    isa: Isa,
    shape: Shape,
    /// The input, times `scale`.
    line: DelayLine<T>,
    frame: Vec<T>,
    scale: T::Real,
    fixed_scale: Option<T::Real>,
    /// One over the line's length.
    per_weight: T::Real,
    guard: LevelGuard<T::Real>,
    basis: Option<Basis<T>>,
    /// The past decisions that are fed back, newest first.
    decisions: Vec<T>,
    judge: Judge<T>,
    first_criterion: Criterion,
    solver: M::Solver,
    /// What the solver moves, what that starts from, what it multiplies, and the solver's regressor.
    v: Vector<T>,
    start: Vector<T>,
    z: Vector<T>,
    u: Vector<T>,
    gain: T,
    frozen: bool,
    /// Whether no setting fixes the delay, and whether training has.
    free_delay: bool,
    trained: bool,
    /// The errors that were clipped since the last upkeep.
    outliers: u64,
    position: u64,
    age: u64,
}

state!([T: Scalar, M: Method<T>] BlindFilter<T, M> {
    line, scale, guard, decisions, judge, solver, v, start, gain, frozen, trained, outliers, position, age
});

#[cfg(feature = "serde")]
adaptive::resumable!([T: Scalar + Stored, M: Method<T> + Stored] BlindFilter<T, M> as ["blind filter", M::NAME, T::NAME],
    (Blind<T>, Shape, M),
    |filter| filter.recipe.clone(),
    |(settings, shape, method)| BlindFilter::new(settings, shape, method));

impl<T: Scalar, M: Method<T>> BlindFilter<T, M> {
    pub(crate) fn new(settings: Blind<T>, shape: Shape, method: M) -> Result<Self, Error> {
        if !T::IS_COMPLEX && !settings.constellation.is_real() {
            return Err(Error::Settings("a complex constellation needs complex samples"));
        }
        let weights = shape.check()?.weights();
        let basis = settings.constraints.as_ref().map(Basis::new).transpose()?;
        let mut start = starting_weights(&settings, weights, basis.as_ref())?;
        require("feedback", settings.feedback as f64, settings.feedback <= 4096, "at most 4096")?;
        let free = Shape::regressors(start.len() + settings.feedback);
        start.resize(free.weights(), T::zero());

        let power = settings.signal_power.or(basis.as_ref().map(|_| 1.0));
        let valid = |power: f64| power > 0.0 && T::Real::of(power).is_normal();
        power.map(|power| require("signal_power", power, valid(power), "above 0")).transpose()?;
        let fixed_scale = power.map(|power| Real::of(Float::sqrt(power).recip()));

        let memory = settings.memory(free.weights());
        let defaults = Defaults { memory, prior: weights as f64, weights: free.weights() };
        let start = Vector::from(&start[..]);
        Ok(Self {
            #[cfg(feature = "serde")]
            recipe: (settings.clone(), shape, method.clone()),
            isa: Isa::best(),
            shape,
            line: DelayLine::new(weights),
            frame: vec![T::zero(); shape.channels],
            scale: fixed_scale.unwrap_or(one()),
            fixed_scale,
            per_weight: Real::of((weights as f64).recip()),
            guard: LevelGuard::new(
                shape.taps,
                memory,
                settings.max_hold.unwrap_or(memory as usize),
            ),
            free_delay: basis.is_none()
                && settings.start.is_none()
                && settings.feedback == 0
                && shape.taps >= 8,
            trained: false,
            outliers: 0,
            basis,
            decisions: vec![T::zero(); settings.feedback],
            first_criterion: settings.criterion,
            judge: Judge::new(settings.constellation, settings.criterion),
            solver: method.or_defaults(defaults).solver(free)?,
            v: start.clone(),
            z: Vector::zeros(start.len()),
            u: Vector::zeros(start.len()),
            start,
            gain: T::one(),
            frozen: false,
            position: 0,
            age: 0,
        })
    }

    /// Takes one frame and returns the output.
    pub fn step_frame(&mut self, frame: &[T]) -> Result<T, Error> {
        self.step_knowing(frame, None)
    }

    /// The same when the symbol is known: the filter and its phase loop learn from that.
    pub fn train(&mut self, frame: &[T], symbol: T) -> Result<T, Error> {
        check_samples(&[symbol], Signal::Desired, self.position)?;
        self.trained = true;
        self.step_knowing(frame, Some(&symbol))
    }

    fn step_knowing(&mut self, frame: &[T], known: Option<&T>) -> Result<T, Error> {
        check_length("a frame", frame, self.shape.channels)?;
        let mut output = [T::zero()];
        self.isa.run(Process { filter: self, input: frame, known, output: &mut output })?;
        Ok(output[0])
    }

    /// Takes interleaved frames and fills `output`. After an error, the rest of it is zero.
    pub fn process(&mut self, input: &[T], output: &mut [T]) -> Result<(), Error> {
        check_length("input", input, output.len().saturating_mul(self.shape.channels))?;
        output.fill(T::zero());
        Ok(self.isa.run(Process { filter: self, input, known: None, output })?)
    }

    /// The `w` of `y = wᴴx` for the input as it comes, followed by any weights on past decisions.
    pub fn weights(&self) -> Vec<T> {
        let (forward, feedback) = self.v.split_at(self.v.len() - self.decisions.len());
        let forward =
            self.basis.as_ref().map_or_else(|| forward.to_vec(), |basis| basis.join(forward));
        forward.iter().map(|w| w.scale(self.scale)).chain(feedback.iter().copied()).collect()
    }

    /// The criterion in use.
    pub fn criterion(&self) -> Criterion {
        self.judge.criterion
    }

    /// Hands over to another criterion, keeping what has been learned.
    pub fn set_criterion(&mut self, criterion: Criterion) {
        self.judge.criterion = criterion;
    }

    /// The state of the phase loop.
    pub fn carrier(&self) -> Carrier {
        self.judge.carrier
    }

    /// Starts the phase loop from an estimate.
    pub fn set_carrier(&mut self, carrier: Carrier) -> Result<(), Error> {
        for value in [carrier.phase, carrier.frequency] {
            require("the carrier", value, value.is_finite(), "finite")?;
        }
        self.judge.carrier = carrier;
        Ok(())
    }

    /// Multiplies every further step by `gain`, to study a perturbation `1 + δ`.
    pub fn set_gain(&mut self, gain: T) -> Result<(), Error> {
        require("gain", gain.abs2().wide(), gain.abs2().is_finite(), "finite")?;
        self.gain = gain;
        Ok(())
    }

    /// Stops learning and watching the level. The phase loop runs on.
    pub fn freeze(&mut self) {
        self.frozen = true;
    }

    /// Resumes learning.
    pub fn unfreeze(&mut self) {
        self.frozen = false;
    }

    /// Makes the filter as it was when new.
    pub fn reset(&mut self) {
        self.forget();
        (self.gain, self.frozen, self.trained, self.position) = (T::one(), false, false, 0);
    }

    /// The method's state, in the coordinates that any constraints leave free.
    pub fn solver(&self) -> &M::Solver {
        &self.solver
    }

    /// The frames taken since the filter was built or reset.
    pub fn position(&self) -> u64 {
        self.position
    }

    /// The frames learned from since the last start or restart.
    pub fn age(&self) -> u64 {
        self.age
    }

    pub(crate) fn free_weights(&self) -> &[T] {
        &self.v
    }

    /// Drops what was learned but not the level, and gives the weights to be set.
    pub(crate) fn start_afresh(&mut self) -> &mut [T] {
        self.unlearn();
        &mut self.v
    }

    #[inline(always)]
    fn sample<S: Simd>(
        &mut self,
        simd: S,
        frame: &[T],
        known: Option<T>,
    ) -> Result<T, adaptive::Error> {
        check_samples(frame, Signal::Input, self.position)?;
        let (mut y, mut energy, power) = self.filter(simd, frame);
        let action = if self.frozen { Action::Hold } else { self.guard.admit(power) };
        if action == Action::Restart {
            self.restart();
            (y, energy, _) = self.filter_line(simd);
        } else if action == Action::Hold && !self.guard.knows_level() && self.fixed_scale.is_none()
        {
            y = T::zero();
        }
        let limit = if action == Action::Hold { Real::SAMPLE_LIMIT } else { Real::of(RUNAWAY) };
        if !kernels::Level::of(y).is_within(limit) {
            self.forget();
            return Err(adaptive::Error::Diverged { sample: self.position });
        }

        let Judgement { factor, mut error, output, decision } = self.judge.judge(y, known);
        if action != Action::Hold {
            self.age += 1;
            let size = error.peak() * energy * self.per_weight;
            if size > Real::of(OUTLIER) && self.fixed_scale.is_none() {
                error = self.clip(error, size);
            }
            self.solver.update_scaled(
                simd,
                &mut self.v,
                Observation { x: &self.z, energy, error, gain: self.gain, skipped: 0 },
                factor,
                &mut self.u,
            );
            if self.age.is_multiple_of(UPKEEP) && self.fixed_scale.is_none() {
                self.keep_up();
            }
        }
        if !self.decisions.is_empty() {
            self.decisions.rotate_right(1);
            self.decisions[0] = decision;
        }
        self.position += 1;
        Ok(output)
    }

    /// Takes the frame into the line and fills `z`. Returns the output, `zᴴz`, and the line's power.
    #[inline(always)]
    fn filter<S: Simd>(&mut self, simd: S, frame: &[T]) -> (T, T::Real, T::Real) {
        let plain = self.basis.is_none() && self.decisions.is_empty();
        if let ([x], true) = (frame, plain) {
            let (y, energy) =
                self.line.push_and_filter(simd, &[x.scale(self.scale)], &mut self.z, &self.v);
            return (y, energy, energy * self.per_weight);
        }
        self.frame.iter_mut().zip(frame).for_each(|(scaled, x)| *scaled = x.scale(self.scale));
        self.line.push(&self.frame);
        self.filter_line(simd)
    }

    #[inline(always)]
    fn filter_line<S: Simd>(&mut self, simd: S) -> (T, T::Real, T::Real) {
        let x = &self.line.window()[..self.shape.weights()];
        let (quiescent, free) = match &mut self.basis {
            Some(basis) => {
                let (quiescent, free) = basis.split(simd, x);
                (quiescent, &*free)
            }
            None => (T::zero(), x),
        };
        let (forward, feedback) = self.z.split_at_mut(free.len());
        forward.copy_from_slice(free);
        feedback.copy_from_slice(&self.decisions);
        let [y, energy] = kernels::dots(simd, &self.z, [&self.v, &self.z]);
        let power = kernels::level(simd, x).energy * self.per_weight;
        (quiescent + y.conj(), energy.re(), power)
    }

    #[cold]
    fn clip(&mut self, error: T, size: T::Real) -> T {
        self.outliers += 1;
        error.scale(T::Real::of(OUTLIER) / size)
    }

    /// Brings a level that has crept away back to 1, and a response that has wandered back to the middle. Weights
    /// that make outliers of most outputs, as a long tone can leave them, start again.
    #[cold]
    fn keep_up(&mut self) {
        if core::mem::take(&mut self.outliers) > UPKEEP / 2 {
            return self.restart();
        }
        let forward = self.v.len() - self.decisions.len();
        let drift = self.guard.take_drift().map(Float::sqrt);
        if let Some(drift) = drift {
            self.line.scale(drift.recip());
            self.v[..forward].iter_mut().for_each(|v| *v = v.scale(drift));
            self.scale /= drift;
        }
        let blind =
            matches!(self.criterion(), Criterion::ConstantModulus | Criterion::MultiModulus);
        let moved =
            self.free_delay && blind && !self.trained && recentre(&mut self.v, self.shape.channels);
        if moved || drift.is_some() {
            self.solver.reset();
        }
    }

    /// Starts again at the level of the line.
    #[cold]
    fn restart(&mut self) {
        let x = &self.line.window()[..self.shape.weights()];
        let mut power = T::Real::of(kernels::wide_energy(x) / x.len() as f64);
        if self.fixed_scale.is_none() {
            let factor = power.sqrt().recip();
            self.line.scale(factor);
            (self.scale, power) = (self.scale * factor, one());
        }
        self.guard.reset(power);
        self.unlearn();
    }

    #[cold]
    fn forget(&mut self) {
        self.line.clear();
        self.scale = self.fixed_scale.unwrap_or(one());
        self.guard.reset(zero());
        self.unlearn();
    }

    fn unlearn(&mut self) {
        self.v.copy_from_slice(&self.start);
        self.solver.reset();
        (self.age, self.outliers) = (0, 0);
        self.decisions.fill(T::zero());
        (self.judge.criterion, self.judge.carrier) = (self.first_criterion, Carrier::default());
    }
}

/// In the solver's coordinates.
fn starting_weights<T: Scalar>(
    settings: &Blind<T>,
    weights: usize,
    basis: Option<&Basis<T>>,
) -> Result<Vec<T>, Error> {
    let middle = (0..weights)
        .map(|i| if i == weights / 2 && basis.is_none() { T::one() } else { T::zero() });
    let mut w = settings.start.clone().unwrap_or_else(|| middle.collect());
    check_length("the start", &w, weights)?;
    let size = kernels::wide_energy(&w);
    require("the start's energy", size, size < RUNAWAY, "finite and under a million")?;
    let mut start = w.clone();
    if let Some(basis) = basis {
        check_length("the regressor", &w, basis.weights())?;
        start = basis.nearest(&w);
        w = basis.join(&start);
    }
    if w.iter().all(|w| w.is_zero()) { Err(Error::ZeroStart) } else { Ok(start) }
}

struct Process<'a, T: Scalar, M: Method<T>> {
    filter: &'a mut BlindFilter<T, M>,
    input: &'a [T],
    known: Option<&'a T>,
    output: &'a mut [T],
}

impl<T: Scalar, M: Method<T>> WithSimd for Process<'_, T, M> {
    type Output = Result<(), adaptive::Error>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let (channels, known) = (self.filter.shape.channels, self.known.copied());
        for (n, output) in self.output.iter_mut().enumerate() {
            *output = self.filter.sample(simd, &self.input[n * channels..][..channels], known)?;
        }
        Ok(())
    }
}
