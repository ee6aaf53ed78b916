//! Finding a tone in noise: the common step of clock, carrier and training recovery.

use alloc::{vec, vec::Vec};
use core::f64::consts::TAU;

use bytemuck::cast_slice_mut;
use core_linalg::kernels::wide_energy;
use core_linalg::{Complex64, Fft, Real};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Line {
    /// In radians a value.
    pub frequency: f64,
    /// At the first value.
    pub phase: f64,
    /// The line's power over the mean of the spectrum. Chance gives about the logarithm of the
    /// number of values, and a pure tone that number itself.
    pub prominence: f64,
}

#[derive(Clone, Debug)]
pub(super) struct LineFinder {
    fft: Fft<Complex64>,
    padded: Vec<Complex64>,
    spectrum: Vec<Complex64>,
}

impl LineFinder {
    /// For up to `len` values.
    pub fn new(len: usize) -> Self {
        let padded = 2 * len.next_power_of_two();
        let zeros = vec![Complex64::ZERO; padded];
        Self { fft: Fft::new(padded), padded: zeros.clone(), spectrum: zeros }
    }

    /// The strongest line within `band` radians a value of zero.
    pub fn find(&mut self, values: &[Complex64], band: f64) -> Line {
        let len = self.spectrum.len();
        self.padded[..values.len()].copy_from_slice(values);
        self.padded[values.len()..].fill(Complex64::ZERO);
        self.fft.forward(cast_slice_mut(&mut self.spectrum), &mut self.padded);

        let at = |bin: isize| self.spectrum[(bin + len as isize) as usize & (len - 1)];
        let reach = ((band / TAU * len as f64) as isize).min(len as isize / 2);
        let powers = (-reach..=reach).map(|bin| (at(bin).norm_sqr(), bin));
        let (power, bin) =
            powers.fold((0.0, 0), |best, next| if next.0 > best.0 { next } else { best });
        // The top of a parabola through the neighbours.
        let [below, peak, above] = [-1, 0, 1].map(|side| at(bin + side).norm());
        let shift =
            (0.5 * (above - below) * (2.0 * peak - above - below).recip_or_zero()).clamp(-0.5, 0.5);
        let per_bin = TAU / len as f64;
        Line {
            frequency: (bin as f64 + shift) * per_bin,
            phase: at(bin).arg() - shift * per_bin * (values.len() as f64 - 1.0) / 2.0,
            prominence: power * wide_energy(values).recip_or_zero(),
        }
    }
}
