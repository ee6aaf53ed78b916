//! NLMS and RLS in lanes, with the level guard's rules as masks in place of branches.

use core::iter::zip;

use core_linalg::kernels::{Across, LaneRows, Pack};
use core_linalg::{Real, Scalar, Simd, dispatch, state};
use num_traits::Float;

use super::lanes::{FilterLanes, Kalman};
use crate::Shape;
use crate::guard::{BURST, HARMFUL, ONSET};

/// A regressor's energy leaps by at least this factor. A long one has twice its mean just from filling up.
const LEAST_LEAP: f64 = 4.0;
/// RLS stops forgetting when `trace(P)` times the input power passes this for each tap.
const MOST_UNCERTAIN: f64 = 10.0;
/// An update leaves about `1/xᴴx` of `P` along `x`. This is the share of that which may be rounding error.
const MOST_ROUNDING: f64 = 0.01;

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Law {
    Nlms { mu: f64 },
    Rls { lambda: f64 },
}

/// The rows of [`Group::levels`]: means of `xᴴx`, `|d|²` and `|e|²` over the samples that taught something, their
/// count, the recent mean of `|e|²`, the fading peak of `|d|²`, and the square that chance would give the correlation.
const LEVELS: usize = 7;
/// How far the correlation's square must pass that to end a lull, and the most samples that it remembers.
const CORRELATED: f64 = 64.0;
const LULL_MEMORY: f64 = 1e5;
/// The samples that are turned into lanes at a time.
const TILE: usize = 16;

#[derive(Clone, Debug)]
pub struct Group<T: Scalar> {
    pub lanes: FilterLanes<T>,
    pub law: Law,
    taps: usize,
    /// The regularisation that the user gave, which turns the rules off.
    pub ridge: Option<f64>,
    levels: LaneRows<T::Real>,
    /// Of the regressor with the error over a lull, each at unit power.
    correlation: LaneRows<T>,
    /// A tile of the input, and one of the desired samples, which become the errors.
    inputs: LaneRows<T>,
    values: LaneRows<T>,
}

state!([T: Scalar] Group<T> { lanes, levels, correlation });

impl<T: Scalar> Group<T> {
    pub fn new(taps: usize, law: Law, ridge: Option<f64>) -> Self {
        let lanes = FilterLanes::new(taps, matches!(law, Law::Rls { .. }));
        let mut group = Self {
            lanes,
            law,
            taps,
            ridge,
            levels: LaneRows::zeros(LEVELS),
            correlation: LaneRows::zeros(taps),
            inputs: LaneRows::zeros(TILE),
            values: LaneRows::zeros(TILE),
        };
        group.reset();
        group
    }

    pub fn reset(&mut self) {
        let ridge = self.ridge.filter(|_| matches!(self.law, Law::Rls { .. }));
        self.lanes.reset(ridge.map_or(0.0, f64::recip));
        self.levels.clear();
        self.correlation.clear();
    }

    /// Each slice holds `len` samples for one filter after another. Returns whether every error is finite.
    pub fn process(&mut self, len: usize, input: &[T], desired: &[T], error: &mut [T]) -> bool {
        let (group, out) = (&mut *self, &mut *error);
        dispatch!(<T> |simd, group: &'a mut Group<T>, len: usize, input: &'a [T], desired: &'a [T], out: &'a mut [T]| -> () {
            for start in (0..len).step_by(TILE) {
                let tile = start..len.min(start + TILE);
                for (lane, (x, d)) in input.chunks_exact(len).zip(desired.chunks_exact(len)).enumerate() {
                    group.inputs.write_lane(lane, &x[tile.clone()]);
                    group.values.write_lane(lane, &d[tile.clone()]);
                }
                for row in 0..tile.len() {
                    group.lanes.x.shift();
                    for part in 0..LaneRows::<T>::parts(simd) {
                        group.lanes.x.set(0, part, group.inputs.get(simd, row, part));
                        group.step(simd, row, part);
                    }
                }
                for (lane, e) in out.chunks_exact_mut(len).enumerate() {
                    group.values.read_lane(lane, &mut e[tile.clone()]);
                }
            }
        });
        let sound = crate::error::all_within(error, Float::max_value());
        if !sound {
            self.reset();
            error.copy_from_slice(desired);
        }
        sound
    }

    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S, row: usize, part: usize) {
        let splat = |value: f64| Pack::<T::Real, S>::splat(simd, value);
        let (one, taps, fading) =
            (splat(1.0), self.taps as f64, Shape::from(self.taps).memory().recip());
        let mut levels = [one; LEVELS];
        for (level, kept) in levels.iter_mut().zip(self.levels.iter(simd, 0..LEVELS, part)) {
            *level = kept.re;
        }
        let [input, desired, error, count, recent, peak, chance] = levels;
        let (d, (y, energy)) = (self.values.get(simd, row, part), self.lanes.output(simd, part));

        // The first sound starts a filter. So does a leap in the input, if it has learned nothing but noise.
        let (first, heard) =
            (one - count.above(splat(0.0)), energy.above(T::Real::min_positive_value()));
        let leap = energy.above(input * splat((ONSET / taps).max(LEAST_LEAP)))
            * error.above(desired * splat(0.9));
        // A slow rise is no leap, but shows in an error that is louder than the desired signal.
        let harmful = error.above(desired * splat(HARMFUL)) * count.above(splat(taps));
        let guarded = splat(if self.ridge.is_some() { 0.0 } else { 1.0 });
        let start = guarded * heard * first.max(leap).max(harmful);
        let (kept, peak) = (one - start, (peak * splat(1.0 - fading / 4.0)).max(d.abs2()));
        let e = d - y.scale(kept);
        let recent = recent * kept + (e.abs2() - recent * kept) * splat(1.0 / 16.0);

        // As for `Nlms`: the energy below which a regressor is lost in the noise.
        let noise = input
            * kept
            * (recent.max(error) * desired.max(error).max(peak * splat(fading)).recip_or_zero());
        let inverse = (energy + self.ridge.map_or(noise, splat)).recip_or_zero();
        let worth = if self.ridge.is_some() { heard } else { energy * inverse };

        // A lull in which the error follows the input is a change of level, and the levels start again.
        // The lower the worth, the longer the correlation remembers, as the levels are then slow to follow by themselves.
        let (trust, unit) = (worth * worth, recent.recip_or_zero());
        let lull = (one - (trust * trust) * (trust * trust)) * splat(1.0 - 1.0 / LULL_MEMORY);
        let (lull, mut square) = (lull.max(one - heard) * chance.above(splat(0.0)), splat(0.0));
        let term = e.scale(unit.sqrt()).scale(energy.recip_or_zero().sqrt());
        for (mut sum, x) in zip(
            self.correlation.slots(simd, 0..self.taps, part),
            self.lanes.x.iter(simd, 0..self.taps, part),
        ) {
            sum.set(sum.get().scale(lull).add_conjugate_product(term, x));
            square = square + sum.get().abs2();
        }
        let chance = chance * lull + heard * (e.abs2() * unit);
        let renewed = start.max(square.above((chance + one) * splat(CORRELATED)));

        // Without its `chance`, the correlation is dropped at the next sample.
        let chance = chance * (one - renewed);
        let count = (count * (one - renewed) + worth).min(splat(fading.recip()));
        let weight = trust * count.max(one).recip_or_zero();
        let mean = |old: Pack<T::Real, S>, new: Pack<T::Real, S>| {
            old * kept + (new - old * kept) * weight.max(renewed)
        };
        let input = mean(input, energy);
        // Levels that have faded away are flushed, as subnormal numbers are slow.
        for (row, level) in
            [input, mean(desired, d.abs2()), mean(error, e.abs2()), count, recent, peak, chance]
                .into_iter()
                .enumerate()
        {
            self.levels.set(
                row,
                part,
                Across::real(level * level.above(T::Real::min_positive_value())),
            );
        }

        match self.law {
            Law::Nlms { mu } => {
                // In a lull the step falls with the square of the energy.
                let step = inverse
                    * splat(mu)
                    * if self.ridge.is_some() { one } else { (worth + worth).min(one) };
                self.lanes.gradient_step(simd, part, kept, e.scale(step));
            }
            Law::Rls { lambda } => {
                let [novelty, trace] = self.lanes.spread(simd, part);
                // The floor keeps P finite for a signal that swells from nothing.
                let floor = splat((T::Real::min_positive_value() / T::Real::epsilon()).wide());
                let unit = splat(taps) / input.max(energy).max(floor);
                let at_limit = guarded * trace.above(unit * splat(MOST_UNCERTAIN * taps));
                // P also starts again at an input so loud that rounding would leave it indefinite.
                let rounding = trace * T::Real::epsilon();
                let afresh = guarded * start.max((rounding * energy).above(splat(MOST_ROUNDING)));
                let goes_on = one - afresh;
                let lambda_now = one - trust * splat(1.0 - lambda) * (one - at_limit);
                let gain = goes_on * trust / (lambda_now + trust * novelty);
                // At the limit, doubt is added in place of forgetting, so that the filter still tracks.
                // New levels add the P that they would settle at, which forgetting could take very long to reach.
                let doubt = unit * afresh.max(renewed * splat(1.0 - lambda))
                    + goes_on
                        * at_limit
                        * trust
                        * (unit * splat((1.0 - lambda).powi(2)) + rounding);
                let factors = Kalman { kept, gain, scale: goes_on / lambda_now, drift: None };
                self.lanes.kalman_step(
                    simd,
                    part,
                    e,
                    factors,
                    #[inline(always)]
                    |_| doubt,
                );
            }
        }
        let burst = guarded * e.abs2().above(peak * splat(BURST * BURST));
        self.values.set(row, part, d - y.scale(kept * (one - burst)));
    }
}
