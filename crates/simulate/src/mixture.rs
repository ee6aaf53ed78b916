//! Several sources heard at once, by an antenna array or a CDMA receiver.

use adaptive::Scalar;

use crate::Random;

/// Snapshots `x = Σ sₖ·signatureₖ + noise`, of independent sources `sₖ` of unit modulus: ±1 if `T` is
/// real, and of uniform phase if it is complex.
#[derive(Clone, Debug)]
pub struct Mixture<T> {
    /// Each source's steering vector or spreading code, times its amplitude.
    pub signatures: Vec<Vec<T>>,
    /// The power of the white noise in each element.
    pub noise_variance: f64,
}

impl<T: Scalar> Mixture<T> {
    /// Synchronous DS-CDMA on Gold codes of 7 chips, for up to 9 users. The first has unit amplitude,
    /// and the others `interferer_amplitude`.
    pub fn cdma(users: usize, interferer_amplitude: f64, noise_variance: f64) -> Self {
        // The two maximal-length sequences of degree 3, and their sums at each shift.
        let (a, b) = ([1, 1, 1, 0, 1, 0, 0], [1, 1, 1, 0, 0, 1, 0]);
        let sums = (0..7).map(|shift| std::array::from_fn(|i| a[i] ^ b[(i + 7 - shift) % 7]));
        let signature = |(user, code): (usize, [i32; 7])| {
            let amplitude = if user == 0 { 1.0 } else { interferer_amplitude } / libm::sqrt(7.0);
            code.iter().map(|&chip| (amplitude * f64::from(1 - 2 * chip)).convert()).collect()
        };
        let signatures =
            [a, b].into_iter().chain(sums).take(users).enumerate().map(signature).collect();
        Self { signatures, noise_variance }
    }

    /// One snapshot, and the first source's value in it.
    pub fn snapshot(&self, random: &mut Random) -> (Vec<T>, T) {
        let sources: Vec<T> = self.signatures.iter().map(|_| random.unit_modulus()).collect();
        let mut x = random.white::<T>(self.signatures[0].len(), libm::sqrt(self.noise_variance));
        for (signature, &source) in self.signatures.iter().zip(&sources) {
            x.iter_mut().zip(signature).for_each(|(x, &element)| *x += element * source);
        }
        (x, sources[0])
    }

    /// An element of `E[xxᴴ]`.
    pub fn correlation(&self, row: usize, column: usize) -> T {
        let noise = if row == column { self.noise_variance } else { 0.0 };
        self.signatures.iter().map(|s| s[row] * s[column].conj()).sum::<T>() + noise.convert()
    }
}
