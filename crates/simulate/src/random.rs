//! Random numbers that are the same on every machine.

use std::f64::consts::TAU;

use adaptive::{Complex64, Scalar};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::power;

/// A seeded source. It calls `libm` by name, because the platform's own functions round differently
/// from one system to the next.
#[derive(Clone, Debug)]
pub struct Random(ChaCha8Rng);

impl Random {
    /// The first stream of `seed`.
    pub fn new(seed: u64) -> Self {
        Self::stream(seed, 0)
    }

    /// One of the independent streams of `seed`.
    pub fn stream(seed: u64, stream: u64) -> Self {
        let mut generator = ChaCha8Rng::seed_from_u64(seed);
        generator.set_stream(stream);
        Self(generator)
    }

    /// Uniform on `[0, 1)`.
    pub fn uniform(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Gaussian of unit power; circular if `T` is complex.
    pub fn gaussian<T: Scalar>(&mut self) -> T {
        let radius = libm::sqrt(-2.0 * libm::log(1.0 - self.uniform()));
        let (sin, cos) = libm::sincos(TAU * self.uniform());
        unit_power(radius * cos, radius * sin)
    }

    /// A symbol of unit power: BPSK, or QPSK if `T` is complex.
    pub fn symbol<T: Scalar>(&mut self) -> T {
        let bits = self.0.next_u32();
        let sign = |bit: u32| if bits & bit == 0 { 1.0 } else { -1.0 };
        unit_power(sign(1), sign(2))
    }

    /// ±1, or of uniform phase if `T` is complex.
    pub fn unit_modulus<T: Scalar>(&mut self) -> T {
        if !T::IS_COMPLEX {
            return self.symbol();
        }
        let (sin, cos) = libm::sincos(TAU * self.uniform());
        Complex64::new(cos, sin).convert()
    }

    /// `len` draws from `points`, each as likely as the next.
    pub fn choose<T: Copy>(&mut self, points: &[T], len: usize) -> Vec<T> {
        (0..len).map(|_| points[(self.uniform() * points.len() as f64) as usize]).collect()
    }

    /// White Gaussian noise.
    pub fn white<T: Scalar>(&mut self, len: usize, rms: f64) -> Vec<T> {
        let mut noise = vec![T::zero(); len];
        self.add_noise(&mut noise, rms);
        noise
    }

    /// Adds white Gaussian noise to `signal`.
    pub fn add_noise<T: Scalar>(&mut self, signal: &mut [T], rms: f64) {
        signal.iter_mut().for_each(|x| *x += self.gaussian::<T::Wide>().scale(rms).convert());
    }

    /// The taps of a random FIR system of unit power gain.
    pub fn plant<T: Scalar>(&mut self, taps: usize) -> Vec<T> {
        let plant = self.white::<T::Wide>(taps, 1.0);
        let norm = libm::sqrt(power(&plant) * taps as f64);
        plant.iter().map(|tap| tap.scale(norm.recip()).convert()).collect()
    }
}

/// From two parts of unit power each.
fn unit_power<T: Scalar>(re: f64, im: f64) -> T {
    let share = if T::IS_COMPLEX { std::f64::consts::FRAC_1_SQRT_2 } else { 1.0 };
    Complex64::new(share * re, share * im).convert()
}
