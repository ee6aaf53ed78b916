//! Signals with colour.

use std::f64::consts::{PI, TAU};

use adaptive::Scalar;

use crate::{Random, power};

/// `signal` through the FIR system `taps`, from rest. The result is as long as `signal`, and is
/// summed in double precision.
pub fn convolve<T: Scalar>(signal: &[T], taps: &[T]) -> Vec<T> {
    let output = |n: usize| {
        let terms = taps.iter().zip(signal[..=n].iter().rev());
        terms.map(|(tap, x)| tap.convert::<T::Wide>() * x.convert()).sum::<T::Wide>().convert()
    };
    (0..signal.len()).map(output).collect()
}

/// Solves `u[n] + a[0]·u[n−1] + a[1]·u[n−2] + … = drive[n]`, from rest.
pub fn autoregressive<T: Scalar>(drive: &[T], a: &[f64]) -> Vec<T> {
    let mut u: Vec<T> = Vec::with_capacity(drive.len());
    for &v in drive {
        let feedback: T = a.iter().zip(u.iter().rev()).map(|(a, &u)| a.convert::<T>() * u).sum();
        u.push(v - feedback);
    }
    u
}

/// What makes speech hard for a filter, at about 8 kHz and unit power: syllables of different
/// loudness, each a pitched or noisy source through two resonances, and pauses 50 dB down.
pub fn speech_like<T: Scalar>(random: &mut Random, len: usize) -> Vec<T> {
    let mut speech: Vec<f64> = Vec::with_capacity(len);
    while speech.len() < len {
        let mut between = |low: f64, high: f64| low + (high - low) * random.uniform();
        let (length, pause) = (between(600.0, 2400.0) as usize, between(-1500.0, 2500.0) as usize);
        let (pitch, voicing) = (between(40.0, 90.0) as usize, between(-8.0, 24.0).max(0.0));
        let (formants, loudness) = ([between(0.04, 0.11), between(0.12, 0.35)], between(0.2, 1.0));

        let mut syllable = random.white::<f64>(length, 1.0);
        syllable.iter_mut().step_by(pitch).for_each(|x| *x += voicing);
        for frequency in formants {
            syllable = autoregressive(&syllable, &[-1.9 * libm::cos(TAU * frequency), 0.9025]);
        }
        let gain = loudness / libm::sqrt(power(&syllable));
        let envelope = |n: usize| libm::sin(PI * n as f64 / length as f64);
        speech.extend(syllable.iter().enumerate().map(|(n, x)| gain * envelope(n) * x));
        speech.extend(std::iter::repeat_n(0.0, pause));
    }
    speech.truncate(len);
    let gain = libm::sqrt(power(&speech).max(f64::MIN_POSITIVE)).recip();
    let mut speech: Vec<T> = speech.iter().map(|x| (gain * x).convert()).collect();
    random.add_noise(&mut speech, 3e-3);
    speech
}
