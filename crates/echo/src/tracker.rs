//! Finding the bulk delay, and following it to a fraction of a sample.

use std::f64::consts::TAU;
use std::iter::zip;

use adaptive::{Complex32, Real};
use bytemuck::{cast_slice, cast_slice_mut};
use core_linalg::kernels::{self, update_each};
use core_linalg::{Fft, Simd, Vector, dispatch, state};

use crate::clock::Clock;
use crate::history::History;

/// The far end is searched over this many blocks of the microphone.
const BLOCKS: usize = 8;
/// The lags about the delay whose pattern is followed, and how many of them come before it.
const PATTERN: usize = 512;
const BEFORE: usize = 128;
/// A pattern is matched at this many points to a sample, within this many samples.
const FINE: usize = 4;
const REACH: usize = 4;
/// How far a peak's evidence must pass its rivals', and by how many standard deviations a match must pass chance.
const CLEAR: f32 = 4.0;
const MATCH: f64 = 5.0;

/// How the microphone's echo lies against the far end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Alignment {
    /// The samples by which the strongest path lags the far end. It is negative if the microphone leads.
    pub delay: f64,
    /// How much faster the echo runs than the far end, in parts per million. The delay shrinks at this rate.
    pub drift_ppm: f64,
}

/// Correlates each quarter of a second of the microphone with two seconds of the far end, both whitened.
#[derive(Clone, Debug)]
pub struct Tracker {
    pub clock: Clock,
    /// The later blocks that have borne out the clock's delay, if it stands for a peak at all. One click in each signal
    /// makes a peak, too.
    pub matches: Option<usize>,
    fft: Fft<f32>,
    signal: Vector<f32>,
    spectra: [Vector<f32>; 2],
    /// For each lag from minus one block: the correlation over the last second, and its fading square.
    recent: Vector<f32>,
    evidence: Vector<f32>,
    pattern: Pattern,
}

state!([] Tracker { clock, matches, recent, evidence, pattern });

impl Tracker {
    pub fn new(rate: u32) -> Self {
        let fft = Fft::at_least(2 * rate as usize);
        let [signal, recent, evidence] = [(); 3].map(|()| Vector::zeros(fft.signal_len()));
        let spectra = [(); 2].map(|()| Vector::zeros(fft.spectrum_len()));
        Self {
            clock: Clock::default(),
            matches: None,
            fft,
            signal,
            spectra,
            recent,
            evidence,
            pattern: Pattern::new(),
        }
    }

    /// The samples between updates.
    pub fn block(&self) -> usize {
        self.signal.len() / BLOCKS
    }

    /// The far end that an update reads.
    pub fn window(&self) -> usize {
        self.signal.len()
    }

    /// Forgets the signals, but not the drift, and takes the echo to be at `delay` if there is one.
    pub fn restart(&mut self, delay: Option<f64>) {
        self.recent.clear();
        self.evidence.clear();
        self.lock(delay.unwrap_or(0.0));
        self.matches = delay.map(|_| 1);
    }

    /// Whether the clock's delay is that of an echo.
    pub fn is_locked(&self) -> bool {
        self.matches > Some(0)
    }

    /// How far the strongest path lies beyond the clock's delay, which stays with the peak that was first found.
    pub fn strongest_offset(&self) -> f64 {
        self.pattern.strongest as f64 - BEFORE as f64
    }

    fn lock(&mut self, delay: f64) {
        self.clock.jump(delay);
        self.pattern.known.fill(Complex32::ZERO);
        self.pattern.strongest = BEFORE;
        self.matches = Some(0);
    }

    /// Takes in the block that ends with the far end's newest sample. The microphone is `late` by that many.
    /// Returns whether the block bears out the delay.
    pub fn update(&mut self, far: &History<f32>, microphone: &History<f64>, late: usize) -> bool {
        self.clock.advance(self.block() as f64);
        if !self.correlate(far, microphone, late) {
            return false;
        }
        if let Some(place) = self.new_peak() {
            self.lock(place as f64 - self.block() as f64);
        }
        let start = self.clock.delay.round() + self.block() as f64 - BEFORE as f64;
        if let Some(matches) = &mut self.matches
            && start >= 0.0
            && let Some(lags) = self.signal.get(start as usize..start as usize + PATTERN)
        {
            let matched = self.pattern.follow(lags, &mut self.clock);
            *matches += usize::from(matched);
            return matched;
        }
        false
    }

    /// Leaves the correlation in `signal`, at unit power, unless either signal is silent.
    fn correlate(&mut self, far: &History<f32>, microphone: &History<f64>, late: usize) -> bool {
        let (block, tracker) = (self.block(), self);
        dispatch!(|simd,
                   tracker: &'a mut Tracker,
                   far: &'a History<f32>,
                   microphone: &'a History<f64>,
                   late: usize,
                   block: usize|
         -> bool {
            let Tracker { fft, signal, spectra: [x, d], recent, evidence, .. } = tracker;
            far.read(far.len, signal);
            transform(simd, fft, x, signal);
            // At the start of the window, the block meets the far end's last block at place `block`.
            signal.clear();
            microphone.read(far.len - late as i64, &mut signal[..block]);
            // Sharp ends would correlate with each other.
            for k in 0..block / 16 {
                let ramp = (k as f32 + 0.5) / (block / 16) as f32;
                signal[k] *= ramp;
                signal[block - 1 - k] *= ramp;
            }
            transform(simd, fft, d, signal);
            // Dividing by the modulus to the power 3/4 leaves the weak bands a little less say.
            update_each(
                simd,
                [d],
                [x],
                #[inline(always)]
                |[d], [x]| {
                    let product = x.conjugate_times(d);
                    let root = product.powers().sqrt().sqrt();
                    [product * (root * root.sqrt()).recip_or_zero()]
                },
            );
            fft.inverse(signal, d);
            let power = kernels::level(simd, signal).energy / signal.len() as f32;
            if !power.is_normal() {
                return false;
            }
            kernels::scale(simd, signal, power.sqrt().recip());
            update_each(
                simd,
                [recent, evidence],
                [signal],
                #[inline(always)]
                |[recent, evidence], [new]| {
                    let recent = recent.mul_add(0.7, new);
                    [recent, evidence.mul_add(0.9, recent * recent)]
                },
            );
            true
        })
    }

    /// The place of a peak that stands clear of all far from it, and of the one that is being followed.
    fn new_peak(&self) -> Option<usize> {
        let evidence = &self.evidence;
        let place = dispatch!(|simd, evidence: &'a Vector<f32>| -> Option<usize> {
            kernels::position_of_peak(simd, evidence)
        })?;
        let highest = |values: &[f32]| values.iter().fold(0.0, |peak, &value| value.larger(peak));
        let around = |place: usize, reach: usize| {
            place.saturating_sub(reach).min(evidence.len())..evidence.len().min(place + reach)
        };
        let (peak, followed) = (evidence[place], (self.clock.delay + self.block() as f64) as usize);
        let stake = self.matches.map_or(0.0, |matches| if matches > 0 { CLEAR } else { 1.5 });
        if peak < stake * highest(&evidence[around(followed, 2 * REACH)]) {
            return None;
        }
        let own = around(place, self.block() / 4);
        let rival = highest(&evidence[..own.start]).max(highest(&evidence[own.end..]));
        (peak > CLEAR * rival).then_some(place)
    }
}

/// At unit peak, so that the products of two spectra stay in range.
#[inline(always)]
fn transform(simd: impl Simd, fft: &mut Fft<f32>, spectrum: &mut [f32], signal: &mut Vector<f32>) {
    let peak = kernels::peak(simd, signal);
    kernels::scale(simd, signal, peak.recip_or_zero());
    fft.forward(spectrum, signal);
}

/// The shape of the correlation about the delay. Matching all of it is far more exact than finding its peak.
#[derive(Clone, Debug)]
struct Pattern {
    known: Vec<Complex32>,
    strongest: usize,
    fresh: Vec<Complex32>,
    fft: Fft<f32>,
    fine_fft: Fft<f32>,
    /// Scratch.
    signal: Vec<f32>,
    product: Vec<Complex32>,
}

state!([] Pattern { known, strongest });

impl Pattern {
    fn new() -> Self {
        let [known, fresh, product] =
            [1, 1, FINE].map(|factor| vec![Complex32::ZERO; factor * PATTERN / 2 + 1]);
        let (fft, fine_fft) = (Fft::new(PATTERN), Fft::new(FINE * PATTERN));
        Self {
            known,
            strongest: BEFORE,
            fresh,
            fft,
            fine_fft,
            signal: vec![0.0; FINE * PATTERN],
            product,
        }
    }

    /// Corrects the clock by how far `lags`, cut about its rounded delay, lie from the pattern. Returns whether they
    /// match it.
    fn follow(&mut self, lags: &[f32], clock: &mut Clock) -> bool {
        self.signal[..PATTERN].copy_from_slice(lags);
        self.fft.forward(cast_slice_mut(&mut self.fresh), &mut self.signal[..PATTERN]);
        self.advance_fresh(clock.delay - clock.delay.round());

        self.product.fill(Complex32::ZERO);
        zip(&mut self.product, zip(&self.fresh, &self.known))
            .for_each(|(product, (a, b))| *product = a * b.conj());
        let chance = (2.0 * kernels::wide_energy::<f32>(cast_slice(&self.product))).sqrt();
        self.fine_fft.inverse(&mut self.signal, cast_slice_mut(&mut self.product));
        let at =
            |k: isize| f64::from(self.signal[k.rem_euclid((FINE * PATTERN) as isize) as usize]);
        let reach = (FINE * REACH) as isize;
        let best = (-reach..=reach).max_by(|&a, &b| at(a).total_cmp(&at(b))).unwrap_or(0);
        let (clarity, bend) = (at(best) / chance, 2.0 * at(best) - at(best - 1) - at(best + 1));
        let matches = clarity > MATCH && best.abs() < reach && bend > 0.0;
        if matches {
            let miss = (best as f64 + (at(best + 1) - at(best - 1)) / (2.0 * bend)) / FINE as f64;
            clock.correct(miss, clarity.powi(-2));
            self.advance_fresh(miss);
        }
        for (known, fresh) in zip(&mut self.known, &mut self.fresh) {
            *known = *known * 0.97 + *fresh;
            *fresh = *known;
        }
        self.fft.inverse(&mut self.signal[..PATTERN], cast_slice_mut(&mut self.fresh));
        self.strongest = (0..PATTERN)
            .max_by(|&a, &b| self.signal[a].abs().total_cmp(&self.signal[b].abs()))
            .unwrap_or(BEFORE);
        matches
    }

    fn advance_fresh(&mut self, samples: f64) {
        let (turn, mut phase) =
            (Complex32::cis((TAU * samples / PATTERN as f64) as f32), Complex32::ONE);
        for bin in &mut self.fresh {
            (*bin, phase) = (*bin * phase, phase * turn);
        }
    }
}
