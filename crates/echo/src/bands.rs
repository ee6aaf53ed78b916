//! A Kalman filter in each band, which predicts the microphone from the far end's last frames.

use std::iter::zip;

use adaptive::{Complex32, Complex64, FilterLanes, Kalman, Real, Scalar};
use core_linalg::kernels::{Across, LaneRows, Pack, wide_energy};
use core_linalg::{Simd, dispatch, state};

use crate::path_gain::{PathGain, Prior};
use crate::review::{Review, Stale};

const WIDTH: usize = FilterLanes::<Complex32>::WIDTH;
/// The expected power of the response at the end of the tail, against that at its start.
const TAIL_LEVEL: f64 = 0.03;
/// What is kept from one frame to the next: of the error's power, and of its regression on the far end's.
const NOISE_KEPT: f64 = 0.8;
const REGRESSION_KEPT: f64 = 0.98;
/// The variance that a frame adds: to the gain and phase of the whole response, and as a share of what that regression
/// finds.
const WOBBLE: f64 = 1e-3;
const NEW_RESPONSE: f64 = 1e-2;

/// Each band is weighed by its own recent error, so a talker at the microphone slows learning where and when they
/// speak, with no detector. Two things add uncertainty back: the whole response may change in gain and phase, and
/// part of the error that follows the far end may be a new response.
#[derive(Clone, Debug)]
pub struct Bands {
    groups: Vec<Group>,
    /// The share of a response's energy that is expected in each tap.
    profile: Vec<f32>,
    /// The far end's energy in each frame that the taps span.
    energies: Vec<f64>,
    gain: PathGain,
    review: Review,
}

state!([] Bands { groups, energies, gain, review });

#[derive(Clone, Debug)]
struct Group {
    lanes: FilterLanes<Complex32>,
    /// The recent error power, and the two sums that regress it on the far end's.
    levels: LaneRows<f32>,
    /// The microphone, and then the echo.
    values: LaneRows<Complex32>,
}

state!([] Group { lanes, levels });

impl Bands {
    /// For an echo that begins one frame into the `taps`.
    pub fn new(bands: usize, taps: usize) -> Self {
        let decay = TAIL_LEVEL.powf((taps as f64 - 2.0).max(8.0).recip());
        let shape = |i: usize| if i == 0 { 0.3 } else { decay.powi(i as i32 - 1) };
        let total: f64 = (0..taps).map(shape).sum();
        let group = Group {
            lanes: FilterLanes::new(taps, true),
            levels: LaneRows::zeros(3),
            values: LaneRows::zeros(1),
        };
        Self {
            groups: vec![group; bands.div_ceil(WIDTH)],
            profile: (0..taps).map(|i| (shape(i) / total) as f32).collect(),
            energies: vec![0.0; taps],
            gain: PathGain::default(),
            review: Review::default(),
        }
    }

    /// Forgets the far end's last frames, and keeps the response.
    pub fn interrupt(&mut self) {
        self.groups.iter_mut().for_each(|group| group.lanes.x.clear());
        self.energies.fill(0.0);
        self.review = Review::default();
    }

    /// Forgets the response too.
    pub fn reset(&mut self) {
        self.interrupt();
        for group in &mut self.groups {
            group.lanes.reset(0.0);
            group.levels.clear();
        }
        self.gain = PathGain::default();
    }

    /// Takes the tracker's verdict on a block.
    pub fn end_block(&mut self, has_echo: bool) {
        match self.review.end_block(has_echo) {
            Some(Stale::Response) => self.reset(),
            Some(Stale::Level) => self.gain = PathGain::default(),
            None => {}
        }
    }

    /// Predicts this frame's `echo`, and then learns from the microphone.
    pub fn step(&mut self, far: &[Complex64], microphone: &[Complex64], echo: &mut [Complex64]) {
        self.energies.rotate_right(1);
        self.energies[0] = wide_energy(far);
        let energy: f64 =
            zip(&self.energies, &self.profile).map(|(energy, share)| energy * share.wide()).sum();
        zip(&mut self.groups, far.chunks(WIDTH))
            .for_each(|(group, far)| group.lanes.push(far.iter().map(|x| x.convert())));
        echo.fill(Complex64::ZERO);
        if energy < f32::MIN_POSITIVE.into() {
            return;
        }
        let heard = wide_energy(microphone);
        let mut prior = self.gain.update(energy, heard);
        prior.level /= far.len() as f64;
        let (groups, profile, out) = (&mut self.groups[..], &self.profile[..], &mut *echo);
        dispatch!(|simd,
                   groups: &'a mut [Group],
                   profile: &'a [f32],
                   prior: Prior,
                   microphone: &'a [Complex64],
                   out: &'a mut [Complex64]|
         -> () {
            for (group, (microphone, echo)) in
                zip(groups, zip(microphone.chunks(WIDTH), out.chunks_mut(WIDTH)))
            {
                microphone
                    .iter()
                    .enumerate()
                    .for_each(|(lane, d)| group.values.set_lane(0, lane, d.convert()));
                for part in 0..LaneRows::<f32>::parts(simd) {
                    group.step(simd, part, profile, prior);
                }
                echo.iter_mut()
                    .enumerate()
                    .for_each(|(lane, y)| *y = group.values.lane(0, lane).convert());
            }
        });
        let error: f64 = zip(microphone, &*echo).map(|(d, y)| (d - y).norm_sqr()).sum();
        self.gain.record_error(energy, error);
        self.review.record(prior.activity, heard, error);
        if !error.is_finite() {
            echo.fill(Complex64::ZERO);
            self.reset();
        }
    }
}

impl Group {
    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S, part: usize, profile: &[f32], prior: Prior) {
        let splat = |value: f64| Pack::<f32, S>::splat(simd, value);
        let (kept, mut far) = (splat(prior.kept), splat(0.0));
        for (i, &share) in profile.iter().enumerate() {
            far = self.lanes.x.get(simd, i, part).abs2().mul_add(share, far);
        }
        let y = self.lanes.output(simd, part).0.scale(kept);
        let e = self.values.get(simd, 0, part) - y;
        self.values.set(0, part, y);

        let weight = far * splat(prior.level.recip_or_zero());
        let mut levels = [e.abs2() * splat(1.0 - NOISE_KEPT), e.abs2() * weight, far * weight];
        for (row, fade) in [NOISE_KEPT, REGRESSION_KEPT, REGRESSION_KEPT].into_iter().enumerate() {
            let level = self.levels.get(simd, row, part).re.mul_add(splat(fade), levels[row]);
            levels[row] = level * level.above(f32::MIN_POSITIVE);
            self.levels.set(row, part, Across::real(levels[row]));
        }
        let [noise, error_sum, far_sum] = levels;
        let misalignment = (error_sum * far_sum.recip_or_zero()).min(splat(prior.gain));

        let [novelty, trace] = self.lanes.spread(simd, part);
        // Nothing is less sure than the prior, and a pause of the far end forgets nothing.
        let ageing = splat(prior.gain).above(trace) * splat(prior.activity);
        let fresh = misalignment.mul_add(ageing * splat(NEW_RESPONSE), splat(prior.grant));
        let gain = kept * (kept * novelty + noise).recip_or_zero();
        let factors = Kalman { kept, gain, scale: kept, drift: Some(ageing * splat(WOBBLE)) };
        self.lanes.kalman_step(
            simd,
            part,
            e,
            factors,
            #[inline(always)]
            |i| fresh * profile[i],
        );
    }
}
