//! The symbol clock: it keeps the raw samples, and interpolates them at the symbols' own times.

use alloc::{vec, vec::Vec};
use core::f64::consts::{FRAC_PI_2, PI, TAU};
use core::ops::Range;

use core_linalg::{Complex32, Complex64, Scalar};
use num_traits::Float;

use super::LOOK_AHEAD;
use super::line::LineFinder;

/// How far the symbol rate may be from nominal.
const MAX_OFFSET: f64 = 0.0105;
/// The symbols that the interpolator reaches on each side, and its positions between two samples.
const REACH: usize = 4;
const PHASES: usize = 512;
/// The power at the symbol rate is summed over this many symbols before its line is sought.
const GROUP: usize = 16;
/// The prominence at which that line is believed.
const CLOCK_LINE: f64 = 10.0;

/// The equaliser's regressors for a run of symbols.
pub(super) struct Regressors {
    /// Newest first.
    samples: Vec<Complex32>,
    spacing: usize,
    taps: usize,
}

impl Regressors {
    /// Centred on symbol `n`.
    pub fn get(&self, n: usize) -> &[Complex32] {
        let end = self.samples.len() - n * self.spacing;
        &self.samples[end - self.taps..end]
    }
}

/// The equaliser's length for this many samples a symbol.
pub(super) fn taps(spacing: usize) -> usize {
    if spacing == 1 { 15 } else { 22 }
}

#[derive(Clone, Debug)]
pub(super) struct Clock {
    raw: Vec<Complex32>,
    /// Where the next symbol lies in `raw`, and the samples from one to the next.
    time: f64,
    period: f64,
    nominal: f64,
    /// Where the stream ends in `raw`, once that is known.
    end: Option<usize>,
    /// A windowed sinc for each phase, which also keeps out what is above the symbol rate.
    kernels: Vec<f32>,
    /// The last regressor, or nothing if the clock has jumped since.
    regressor: Vec<Complex32>,
    finder: LineFinder,
}

impl Clock {
    pub fn new(nominal: f64) -> Self {
        let half = if nominal == 1.0 { 0 } else { Float::ceil(REACH as f64 * nominal) as usize };
        let weight = |phase: usize, i: usize| {
            let distance = i as f64 + 1.0 - half as f64 - phase as f64 / PHASES as f64;
            let (angle, across) = (TAU * distance / nominal, PI * distance / half as f64);
            let sinc = if angle == 0.0 { 1.0 } else { Float::sin(angle) / angle };
            (sinc * (0.42 + 0.5 * Float::cos(across) + 0.08 * Float::cos(2.0 * across))) as f32
        };
        let kernels =
            (0..=PHASES).flat_map(|phase| (0..2 * half).map(move |i| weight(phase, i))).collect();
        let finder = LineFinder::new(4 * LOOK_AHEAD / GROUP);
        let (raw, regressor) = (Vec::new(), Vec::new());
        let mut clock = Self {
            raw,
            time: 0.0,
            period: nominal,
            nominal,
            end: None,
            kernels,
            regressor,
            finder,
        };
        (clock.raw, clock.time) = (vec![Complex32::ZERO; clock.margin()], clock.margin() as f64);
        clock
    }

    /// The equaliser's samples for each symbol.
    pub fn spacing(&self) -> usize {
        if self.nominal == 1.0 { 1 } else { 2 }
    }

    /// The raw samples that a symbol's regressor may reach on either side.
    fn margin(&self) -> usize {
        ((taps(self.spacing()) / self.spacing() / 2 + REACH + 3) as f64 * self.nominal) as usize
    }

    /// How much faster than nominal the symbols come.
    pub fn offset(&self) -> f64 {
        self.nominal / self.period - 1.0
    }

    pub fn push(&mut self, sample: Complex32) {
        self.raw.push(sample);
    }

    pub fn finish(&mut self) {
        self.end = Some(self.raw.len());
        self.raw.resize(self.raw.len() + self.margin(), Complex32::ZERO);
    }

    /// How many symbols the samples so far cover.
    pub fn ready(&self) -> usize {
        let end = self.end.unwrap_or(self.raw.len().saturating_sub(self.margin()));
        Float::ceil((end as f64 - self.time) / self.period) as usize
    }

    /// The signal at `symbols` after the next symbol.
    fn sample(&self, symbols: f64) -> Complex32 {
        let (time, len) = (self.time + symbols * self.period, self.kernels.len() / (PHASES + 1));
        let whole = time as usize;
        if len == 0 {
            return self.raw[whole];
        }
        let kernel =
            &self.kernels[((time - whole as f64) * PHASES as f64 + 0.5) as usize * len..][..len];
        self.raw[whole + 1 - len / 2..].iter().zip(kernel).map(|(x, &weight)| x * weight).sum()
    }

    /// The sample at `index` in the regressor of symbol `n`.
    fn tap(&self, n: usize, index: usize) -> Complex32 {
        let spacing = self.spacing();
        self.sample(n as f64 + ((taps(spacing) / 2) as f64 - index as f64) / spacing as f64)
    }

    /// The regressors of the next `count` symbols. The clock does not move.
    pub fn regressors(&self, count: usize) -> Regressors {
        let (spacing, taps, last) = (self.spacing(), taps(self.spacing()), count.saturating_sub(1));
        Regressors {
            samples: (0..last * spacing + taps).map(|i| self.tap(last, i)).collect(),
            spacing,
            taps,
        }
    }

    /// The next symbol's regressor. The clock moves past it.
    pub fn next_regressor(&mut self) -> &[Complex32] {
        let (mut new, taps) = (self.spacing(), taps(self.spacing()));
        if self.regressor.is_empty() {
            self.regressor.resize(taps, Complex32::ZERO);
            new = taps;
        }
        self.regressor.copy_within(..taps - new, new);
        for index in 0..new {
            self.regressor[index] = self.tap(0, index);
        }
        self.pass(1);
        &self.regressor
    }

    /// Jumps over `symbols`.
    pub fn advance(&mut self, symbols: usize) {
        self.regressor.clear();
        self.pass(symbols);
    }

    fn pass(&mut self, symbols: usize) {
        self.time += symbols as f64 * self.period;
        let spent = (self.time as usize).min(self.raw.len()).saturating_sub(self.margin());
        if 2 * spent > self.raw.len() {
            self.raw.drain(..spent);
            self.time -= spent as f64;
            self.end = self.end.map(|end| end.saturating_sub(spent));
        }
    }

    /// Sets the rate and phase from the line that the signal's power has at the symbol rate, over these
    /// symbols. If there is no such line, the rate is nominal.
    pub fn measure(&mut self, symbols: Range<usize>) {
        if self.spacing() == 1 {
            return;
        }
        let in_group = |first: usize| {
            let power = |quarter: usize| {
                self.sample(first as f64 + quarter as f64 / 4.0).convert::<Complex64>().norm_sqr()
            };
            (0..4 * GROUP)
                .map(|k| [1.0.into(), -Complex64::I, (-1.0).into(), Complex64::I][k % 4] * power(k))
                .sum()
        };
        let groups: Vec<Complex64> =
            (0..symbols.len() / GROUP).map(|k| in_group(symbols.start + k * GROUP)).collect();
        let band = (MAX_OFFSET + self.offset().abs()) * TAU * GROUP as f64;
        let line = self.finder.find(&groups, band.min(FRAC_PI_2 * 1.5));
        if line.prominence < CLOCK_LINE.min(groups.len() as f64 / 2.0) {
            self.period = self.nominal;
            return;
        }
        // The power peaks at the symbols. The line's phase is that at the middle of the first group.
        let offset = line.frequency / TAU / GROUP as f64;
        let cycles = line.phase / TAU - offset * (symbols.start + GROUP / 2) as f64;
        let nearest = self.time - (cycles - Float::round(cycles)) * self.period;
        self.time = nearest.max(self.margin() as f64 - self.nominal);
        self.set_period(self.period / (1.0 + offset));
    }

    /// Takes a timing detector's output. An equaliser with this `memory` follows the timing itself, so
    /// what the detector sees is its lag, which measures the error in the rate.
    pub fn steer(&mut self, early: f64, memory: f64) {
        if self.spacing() > 1 {
            self.set_period(self.period * (1.0 + early / (14.0 * memory * memory)));
        }
    }

    fn set_period(&mut self, period: f64) {
        self.period =
            period.clamp(self.nominal * (1.0 - MAX_OFFSET), self.nominal * (1.0 + MAX_OFFSET));
    }
}
