//! The partitioned frequency-domain filter.

use alloc::{vec, vec::Vec};
use core::iter::zip;

use core_linalg::kernels::{self, BLOCK, Pack, update_each};
use core_linalg::{Fft, Real, Scalar, Simd, Vector, dispatch, state};
use num_traits::Float;

use crate::{
    Block, Error, Levels, Method, Observation, Protection, Shape, Solver, require,
    require_normalized_step,
};

/// How much of the error's spectrum, and of the input's, is kept from one frame to the next.
const SMOOTHING: f64 = 0.7;
/// A bin's input power counts as at least this share of the mean, as a strong neighbour leaks into its error.
const LEAKAGE: f64 = 1e-2;
/// A bin's error is news when it has this many times its floor, which takes about this many frames to rise.
const NEWS: f64 = 4.0;
const FLOOR_FRAMES: f64 = 200.0;
/// For Kalman control: the share of a bin's uncertainty that a full step removes. Half of each transform holds
/// errors, and neighbouring partitions share half of their input.
const TAUGHT: f64 = 0.25;
/// And the share of the error that may be new misalignment, in the time that the taps span.
const DRIFT: f64 = 0.02;

/// The taps are cut into partitions of one frame each, which filter and learn through FFTs, with a step for
/// each frequency. It is the cheapest way to run thousands of taps.
///
/// The weights move once a frame. The first partition also runs in the time domain, so the output comes sample
/// by sample with no delay.
///
/// By default each bin's step is a Kalman gain, which is large while the weights are uncertain and small in
/// noise. One partition a frame, beside the first, is cleared of the wrap-around that its steps leave.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Partitioned {
    frame: Option<usize>,
    step_size: Option<f64>,
}

impl Partitioned {
    /// The samples in a frame, at most 65,536. The default is the power of two that gives 8 to 16
    /// partitions, and at least 16.
    #[must_use]
    pub fn update_every(self, frame: usize) -> Self {
        Self { frame: Some(frame), ..self }
    }

    /// Uses a fixed step between 0 and 2, normalised in each bin, in place of the Kalman gain. A long tone
    /// then lets the taps wander at the other frequencies.
    #[must_use]
    pub fn step_size(self, step_size: f64) -> Self {
        Self { step_size: Some(step_size), ..self }
    }
}

impl<T: Scalar> Method<T> for Partitioned {
    const NAME: &'static str = "partitioned";

    type Solver = PartitionedSolver<T>;

    fn solver(&self, shape: Shape) -> Result<Self::Solver, Error> {
        let taps = shape.check_line("the partitioned filter")?;
        let frame = self.frame.unwrap_or(taps.div_ceil(16).next_power_of_two().max(16));
        require("update_every", frame as f64, (1..=1 << 16).contains(&frame), "from 1 to 65536")?;
        let fft = Fft::new(2 * frame);
        let [spectrum, error, noise, power, quiet, total] =
            [(); 6].map(|()| Vector::zeros(fft.spectrum_len()));
        let [weights, uncertainties, inputs] =
            [(); 3].map(|()| vec![spectrum.clone(); taps.div_ceil(frame)]);
        Ok(PartitionedSolver {
            step_size: self.step_size.map(require_normalized_step).transpose()?,
            taps,
            fft,
            levels: Levels::default(),
            started: false,
            filled: 0,
            turn: 0,
            granted: 0.0,
            weights,
            uncertainties,
            inputs,
            noise,
            power,
            quiet,
            head: Vector::zeros(frame.min(taps)),
            recent: Vector::zeros(2 * frame),
            pending: Vector::zeros(frame),
            outputs: Vector::zeros(BLOCK),
            signal: Vector::zeros(2 * frame),
            spectrum,
            error,
            total,
        })
    }
}

/// The state of [`Partitioned`].
#[derive(Clone, Debug)]
pub struct PartitionedSolver<T: Scalar> {
    step_size: Option<f64>,
    taps: usize,
    fft: Fft<T>,
    levels: Levels,
    started: bool,
    /// The samples of this frame so far, and the partition that was last cleared of wrap-around.
    filled: usize,
    turn: usize,
    /// The prior variance of the response, which follows the signals' gain up.
    granted: f64,
    /// For each partition: the spectrum of its taps, the variance of each bin of that, and the spectrum of the
    /// two frames of input that it meets.
    weights: Vec<Vector<T::Real>>,
    uncertainties: Vec<Vector<T::Real>>,
    inputs: Vec<Vector<T::Real>>,
    /// The smoothed power spectra of the error, and of the input over all partitions.
    noise: Vector<T::Real>,
    power: Vector<T::Real>,
    /// The floor of the first.
    quiet: Vector<T::Real>,
    /// The first partition's `w`.
    head: Vector<T>,
    /// The last frame of input and this one.
    recent: Vector<T>,
    /// This frame's errors so far, and then the later partitions' output for the rest of it.
    pending: Vector<T>,
    /// Scratch.
    outputs: Vector<T>,
    signal: Vector<T>,
    spectrum: Vector<T::Real>,
    error: Vector<T::Real>,
    total: Vector<T::Real>,
}

state!([T: Scalar] PartitionedSolver<T> {
    levels, started, filled, turn, granted, weights, uncertainties, inputs, noise, power, quiet, head, recent, pending
} if |solver| solver.filled <= solver.frame());

impl<T: Scalar> PartitionedSolver<T> {
    fn frame(&self) -> usize {
        self.pending.len()
    }

    /// The taps of partition `p`.
    fn span(&self, p: usize) -> core::ops::Range<usize> {
        p * self.frame()..self.taps.min((p + 1) * self.frame())
    }

    /// Starts a frame after a gap. `past` is the input before it, newest first.
    #[cold]
    fn resume(&mut self, w: &[T], past: &[T]) {
        let frame = self.frame();
        if !core::mem::replace(&mut self.started, true) {
            zip(&mut self.head[..], w).for_each(|(head, &w)| *head = w);
            for p in 0..self.weights.len() {
                let span = self.span(p);
                self.signal.clear();
                zip(&mut self.signal[..], &w[span]).for_each(|(tap, w)| *tap = w.conj());
                self.fft.forward(&mut self.weights[p], &mut self.signal);
            }
        }
        for p in (0..self.inputs.len()).rev() {
            let older = past[..self.taps - 1].iter().skip(p * frame);
            self.recent.clear();
            zip(self.recent.iter_mut().rev(), older).for_each(|(slot, &x)| *slot = x);
            self.transform_input(p);
        }
        self.recent.copy_within(frame.., 0);
    }

    #[inline(always)]
    fn transform_input(&mut self, p: usize) {
        self.signal.copy_from_slice(&self.recent);
        self.fft.forward(&mut self.inputs[p], &mut self.signal);
    }

    /// Cuts partition `p` down to its span of taps, and puts their conjugates in `w`, or else in the head.
    #[inline(always)]
    fn constrain(&mut self, p: usize, w: Option<&mut [T]>) {
        let (len, share) = (self.span(p).len(), T::Real::of(0.5 / self.frame() as f64));
        self.fft.inverse(&mut self.signal, &mut self.weights[p]);
        self.signal[..len].iter_mut().for_each(|tap| *tap = tap.scale(share));
        self.signal[len..].fill(T::zero());
        let head = if p == 0 { &mut self.head[..] } else { &mut [] };
        zip(w.unwrap_or(head), &self.signal[..]).for_each(|(w, tap)| *w = tap.conj());
        self.fft.forward(&mut self.weights[p], &mut self.signal);
    }

    /// Works out what all partitions but the first add to the coming frame.
    #[inline(always)]
    fn look_ahead<S: Simd>(&mut self, simd: S) {
        self.spectrum.clear();
        for (w, x) in zip(&self.weights[1..], &self.inputs) {
            update_each(
                simd,
                [&mut self.spectrum],
                [w, x],
                #[inline(always)]
                |[y], [w, x]| [y + w.times(x)],
            );
        }
        self.fft.inverse(&mut self.signal, &mut self.spectrum);
        let (frame, share) = (self.frame(), T::Real::of(0.5 / self.frame() as f64));
        zip(&mut self.pending[..], &self.signal[frame..])
            .for_each(|(y, sum)| *y = sum.scale(share));
        self.filled = 0;
    }

    #[inline(always)]
    fn end_frame<S: Simd>(&mut self, simd: S, gain: T) {
        let (frame, count) = (self.frame(), self.weights.len());
        self.inputs.rotate_right(1);
        self.transform_input(0);
        self.recent.copy_within(frame.., 0);
        self.total.clear();
        self.spectrum.clear();
        for (p, x) in zip(&self.uncertainties, &self.inputs) {
            let sums = [&mut self.total, &mut self.spectrum];
            update_each(
                simd,
                sums,
                [p, x],
                #[inline(always)]
                |[total, doubt], [p, x]| [total + x.powers(), p.mul_add(x.powers(), doubt)],
            );
        }
        let [sum] = kernels::sum_each(
            simd,
            [&self.total],
            #[inline(always)]
            |[sum], [power]| [sum + power * T::Real::of(0.5 / frame as f64)],
        );
        if sum > Float::min_positive_value() {
            self.signal[..frame].fill(T::zero());
            zip(&mut self.signal[frame..], &self.pending[..])
                .for_each(|(slot, &e)| *slot = gain.conj() * e);
            self.fft.forward(&mut self.error, &mut self.signal);
            self.learn(simd, sum.wide());
            self.constrain(0, None);
            if count > 1 {
                self.turn = 1 + self.turn % (count - 1);
                self.constrain(self.turn, None);
            }
        }
    }

    /// `total` holds `Σ|X|²` over the partitions, with this `mean`, and `spectrum` the error power that their
    /// uncertainty predicts.
    #[inline(always)]
    fn learn<S: Simd>(&mut self, simd: S, mean: f64) {
        let Self {
            weights,
            uncertainties,
            inputs,
            noise,
            power,
            quiet,
            spectrum: step,
            error,
            total,
            ..
        } = self;
        let splat = |value: f64| Pack::<T::Real, S>::splat(simd, value);
        let (kept, fresh, floor) = (
            splat(SMOOTHING),
            splat(1.0 - SMOOTHING),
            splat(LEAKAGE * mean + 2.0 * self.levels.regularization()),
        );
        update_each(
            simd,
            [noise, power, total],
            [error],
            #[inline(always)]
            |[noise, power, total], [e]| {
                let power = power.mul_add(kept, total * fresh).max(total);
                [noise.mul_add(kept, e.powers() * fresh), power, (power + floor).recip_or_zero()]
            },
        );
        if let Some(mu) = self.step_size.map(splat) {
            update_each(
                simd,
                [error],
                [total],
                #[inline(always)]
                |[e], [inverse]| [e * mu * inverse],
            );
            for (w, x) in zip(weights, &*inputs) {
                update_each(
                    simd,
                    [w],
                    [x, error],
                    #[inline(always)]
                    |[w], [x, e]| [w + x.conjugate_times(e)],
                );
            }
            return;
        }

        let (count, typical) = (weights.len() as f64, self.levels.gain * self.levels.gain);
        let (grant, most) = (
            splat((typical - self.granted).max(0.0) / count),
            splat(typical.max(self.granted) / count),
        );
        self.granted = typical.max(self.granted);
        let (drift, rate, taught) = (total, splat(DRIFT / count), splat(TAUGHT));
        update_each(
            simd,
            [step, drift, quiet],
            [noise, power],
            #[inline(always)]
            |[doubt, inverse, quiet], [noise, power]| {
                let (rise, fall) = (
                    noise * splat(FLOOR_FRAMES.recip()),
                    (quiet - noise).max(splat(0.0)) * splat(0.05),
                );
                let quiet = quiet.mul_add(splat(1.0 - FLOOR_FRAMES.recip()), rise) - fall;
                // A steady error counts only in the strong bins, or a long tone would leave the others to learn noise.
                let strength = power * (power + splat(mean)).recip_or_zero();
                let news =
                    (noise - quiet * splat(NEWS)).max(noise * strength * strength * strength);
                let misalignment = ((news + news) * inverse).min(most);
                // The error already holds what the uncertainty causes, so the larger stands for their sum.
                [doubt.max(noise).recip_or_zero(), misalignment.mul_add(rate, grant), quiet]
            },
        );
        for ((w, p), x) in zip(zip(weights, uncertainties), &*inputs) {
            update_each(
                simd,
                [w, p],
                [x, error, step, drift],
                #[inline(always)]
                |[w, p], [x, e, step, drift]| {
                    let k = p * step;
                    [
                        w + (x * k).conjugate_times(e),
                        (k * x.powers() * taught).negated_mul_add(p, p + drift).min(most),
                    ]
                },
            );
        }
    }
}

impl<T: Scalar> Solver<T> for PartitionedSolver<T> {
    const HAS_BLOCK_FORM: bool = true;
    const HAS_OWN_FORM: bool = true;
    const UNLEARNS_SLOWLY: bool = true;

    fn update<S: Simd>(&mut self, _: S, _: &mut Vector<T>, _: Observation<T>) {
        unreachable!(
            "the partitioned filter is built only for a delay line, which gives it blocks"
        );
    }

    fn update_block<S: Simd>(&mut self, _: S, w: &mut Vector<T>, block: Block<T>) -> bool {
        let (solver, w) = (self, &w[..]);
        dispatch!(<T> |simd, solver: &'a mut PartitionedSolver<T>, w: &'a [T], block: Block<'a, T>| -> () {
            let (Block { line, samples: mut left, errors, gain, skipped, .. }, frame) = (block, solver.frame());
            let mut resumed = skipped > 0 || !solver.started;
            if resumed {
                solver.resume(w, &line[left..]);
            }
            while left > 0 {
                if solver.filled == frame && !resumed {
                    solver.end_frame(simd, gain);
                }
                if core::mem::take(&mut resumed) || solver.filled == frame {
                    solver.look_ahead(simd);
                }
                let count = left.min(frame - solver.filled);
                left -= count;
                solver.outputs.clear();
                kernels::correlate(simd, &mut solver.outputs, count, &solver.head, &line[left..]);
                let past = zip(&mut solver.recent[frame + solver.filled..], &mut solver.pending[solver.filled..]);
                let new = zip(zip(&line[left..][..count], &mut errors[left..][..count]), &solver.outputs[..count]);
                for ((recent, pending), ((&x, e), &y)) in zip(past, new.rev()) {
                    *e -= y + *pending;
                    (*recent, *pending) = (x, *e);
                }
                solver.filled += count;
            }
        });
        true
    }

    fn write_weights(&mut self, w: &mut Vector<T>) {
        for p in 0..self.weights.len() {
            let span = self.span(p);
            self.constrain(p, Some(&mut w[span]));
        }
    }

    fn reset(&mut self) {
        for spectrum in
            self.uncertainties.iter_mut().chain([&mut self.noise, &mut self.power, &mut self.quiet])
        {
            spectrum.clear();
        }
        (self.started, self.turn, self.granted, self.levels) = (false, 0, 0.0, Levels::default());
    }

    fn protection(&self) -> Protection {
        Protection::Full
    }

    #[inline(always)]
    fn set_levels<S: Simd>(&mut self, _: S, _: &Vector<T>, levels: Levels) {
        self.levels = levels;
    }
}
