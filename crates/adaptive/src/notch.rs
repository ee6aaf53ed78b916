//! Removing mains hum with no reference.

use alloc::{vec, vec::Vec};
use core::f64::consts::{PI, TAU};

use core_linalg::{Complex64, Real, state};

use crate::{Error, Signal, check_length, check_samples, require};

/// The most harmonics, the fundamental among them.
const MAX_HARMONICS: usize = 1000;
/// The width of each notch at half power, as a share of the frequency: half a hertz at 50 Hz.
const WIDTH: f64 = 0.01;
/// How far the frequency may stray, as a share of itself.
const RANGE: f64 = 0.02;

/// Takes a tone and its harmonics out of a signal, and follows the tone's frequency within 2%.
///
/// Each harmonic has one complex weight, which LMS fits to it. The weights turn when the frequency is wrong, and that
/// corrects it. They learn from a high-passed error, so an offset or a heartbeat passes through untouched.
///
/// ```
/// use adaptive::Notch;
///
/// let hum: Vec<f64> = (0..20_000).map(|n| 3.0 + (0.316 * f64::from(n)).sin()).collect();
/// let (mut notch, mut clean) = (Notch::new(50.0, 1000.0)?, vec![0.0; 20_000]);
/// notch.process(&hum, &mut clean)?;
/// assert!((clean[19_999] - 3.0).abs() < 0.01 && (notch.frequency() - 50.29).abs() < 0.01);
/// # Ok::<(), adaptive::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Notch {
    nominal: f64,
    rate: f64,
    /// The oscillator, and the radians that it turns by with each sample.
    phase: Complex64,
    omega: f64,
    weights: Vec<Complex64>,
    /// The inverse of the high-pass filter's response at each harmonic.
    corrections: Vec<Complex64>,
    /// The low-passed error, and the mean square of the high-passed one.
    trend: f64,
    noise: f64,
    position: u64,
}

state!([] Notch { phase, omega, weights, trend, noise, position } if |notch| notch.weights.iter().all(|w| w.is_finite()));

#[cfg(feature = "serde")]
crate::resumable!([] Notch as ["notch"], (f64, f64, usize),
    |notch| (notch.nominal, notch.rate, notch.weights.len()),
    |(frequency, rate, harmonics)| Notch::with_harmonics(frequency, rate, harmonics));

impl Notch {
    /// How many harmonics are taken out by default.
    pub const HARMONICS: usize = 20;

    /// For hum at `frequency` and up to 19 multiples of it, in a signal of this sample `rate`.
    pub fn new(frequency: f64, rate: f64) -> Result<Self, Error> {
        Self::with_harmonics(frequency, rate, Self::HARMONICS)
    }

    /// The same for this many `harmonics`, counting the fundamental. Those too near half the rate are left out.
    pub fn with_harmonics(frequency: f64, rate: f64, harmonics: usize) -> Result<Self, Error> {
        require("the sample rate", rate, rate > 0.0 && rate.is_finite(), "above 0")?;
        let room = 0.495 * rate / frequency;
        require(
            "the frequency",
            frequency,
            (1.0..1e7).contains(&room),
            "above 0 and under half the sample rate",
        )?;
        require(
            "harmonics",
            harmonics as f64,
            (1..=MAX_HARMONICS).contains(&harmonics),
            "from 1 to 1000",
        )?;
        let (count, omega) = (harmonics.min(room as usize), TAU * frequency / rate);
        let correction = |k: usize| {
            let delay = Complex64::cis(-omega * k as f64);
            (1.0 - (1.0 - Self::smoothing(omega)) * delay) / (1.0 - delay)
        };
        let (weights, corrections) =
            (vec![Complex64::ZERO; count], (1..=count).map(correction).collect());
        Ok(Self {
            nominal: frequency,
            rate,
            phase: Complex64::ONE,
            omega,
            weights,
            corrections,
            trend: 0.0,
            noise: 0.0,
            position: 0,
        })
    }

    /// The high-pass filter's corner lies near the fundamental.
    fn smoothing(omega: f64) -> f64 {
        omega / (1.0 + omega)
    }

    /// The frequency that is being followed.
    pub fn frequency(&self) -> f64 {
        self.omega * self.rate / TAU
    }

    /// The amplitude of each harmonic.
    pub fn amplitudes(&self) -> Vec<f64> {
        self.weights.iter().map(|w| w.norm()).collect()
    }

    /// Fills `clean` with the `signal` less its hum. If a sample is refused, those before it have been processed.
    pub fn process<R: Real>(&mut self, signal: &[R], clean: &mut [R]) -> Result<(), Error> {
        check_length("the output", clean, signal.len())?;
        signal
            .iter()
            .zip(clean)
            .try_for_each(|(&sample, clean)| self.step(sample).map(|value| *clean = value))
    }

    /// The same for one sample.
    pub fn step<R: Real>(&mut self, sample: R) -> Result<R, Error> {
        check_samples(&[sample], Signal::Input, self.position)?;
        let nominal = TAU * self.nominal / self.rate;
        let harmonics = || core::iter::successors(Some(self.phase), |z| Some(z * self.phase));
        let error = sample.wide()
            - self.weights.iter().zip(harmonics()).map(|(w, z)| (w * z).re).sum::<f64>();
        let fast = if self.position == 0 { 0.0 } else { error - self.trend };
        self.trend = error - (1.0 - Self::smoothing(nominal)) * fast;

        // At first the weights are plain means over the samples so far, which settle within a few cycles.
        let settled = WIDTH * nominal / 2.0;
        let share = settled.max(
            (self.position as f64 + 4.0 * PI / nominal + 2.0 * self.weights.len() as f64).recip(),
        );
        self.noise += share * (fast * fast - self.noise);
        // Only the lines that stand out from the noise in their notches steer.
        let (chance, mut turn, mut strength) = (20.0 * share * self.noise, 0.0, 0.0);
        for (((w, correction), z), k) in
            self.weights.iter_mut().zip(&self.corrections).zip(harmonics()).zip(1u32..)
        {
            let (step, excess) =
                (2.0 * share * fast * correction * z.conj(), w.norm_sqr() - chance);
            if excess > 0.0 {
                turn += f64::from(k) * (step * w.conj()).im * (excess / w.norm_sqr());
                strength += f64::from(k * k) * excess;
            }
            *w += step;
        }
        let miss = turn * (strength + chance).recip_or_zero();
        self.omega =
            (self.omega + settled * miss).clamp((1.0 - RANGE) * nominal, (1.0 + RANGE) * nominal);
        self.phase *= Complex64::cis(self.omega) * (1.5 - 0.5 * self.phase.norm_sqr());
        self.position += 1;
        if self.noise < 1e-280 {
            // Silence would take these through the slow subnormal numbers.
            self.weights.fill(Complex64::ZERO);
            (self.noise, self.trend) = (0.0, sample.wide());
        }
        Ok(R::of(error))
    }
}
