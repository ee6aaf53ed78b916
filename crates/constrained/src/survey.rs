//! What a recording says about its source's bearing and its sensors' health.

use alloc::{vec, vec::Vec};
use core::fmt;

use adaptive::{Signal, check_samples};
use core_linalg::{Complex64, Scalar};

use crate::{Array, Error};

/// The power ratio below which a channel, or the difference of two, counts as nothing.
const NOTHING: f64 = 1e-5;

/// A channel that is better left out. Indices count from 0, and messages from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Fault {
    /// It is constant, or 50 dB below the median channel. A beamformer would put all its weight
    /// there, and hear nothing.
    Dead(usize),
    /// The first is a copy of the second, so it was not recorded where the array says.
    Copy(usize, usize),
}

impl Fault {
    /// The channel to leave out.
    pub fn channel(self) -> usize {
        let (Self::Dead(channel) | Self::Copy(channel, _)) = self;
        channel
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dead(channel) => write!(f, "channel {} is dead", channel + 1),
            Self::Copy(copy, of) => {
                write!(f, "channel {} is a copy of channel {}", copy + 1, of + 1)
            }
        }
    }
}

/// The correlations between an array's channels, gathered from snapshots.
#[derive(Clone, Debug)]
pub struct Survey {
    array: Array,
    /// `Σ x·xᴴ` by rows, and `Σ x`.
    products: Vec<Complex64>,
    sums: Vec<Complex64>,
    snapshots: u64,
}

impl Survey {
    /// With nothing heard yet.
    pub fn new(array: &Array) -> Self {
        let zeros = |len| vec![Complex64::ZERO; len];
        let (products, sums) = (zeros(array.sensors().pow(2)), zeros(array.sensors()));
        Self { array: array.clone(), products, sums, snapshots: 0 }
    }

    /// Takes in one sample from each sensor.
    pub fn add<T: Scalar>(&mut self, snapshot: &[T]) -> Result<(), Error> {
        self.array.check_channels(snapshot.len())?;
        check_samples(snapshot, Signal::Input, self.snapshots)?;
        let rows = self.products.chunks_exact_mut(snapshot.len());
        for ((row, sum), x) in rows.zip(&mut self.sums).zip(snapshot) {
            let x = x.convert::<Complex64>();
            row.iter_mut()
                .zip(snapshot)
                .for_each(|(r, y)| *r += x * y.convert::<Complex64>().conj());
            *sum += x;
        }
        self.snapshots += 1;
        Ok(())
    }

    /// The dead and duplicated channels.
    pub fn faults(&self) -> Vec<Fault> {
        let sensors = self.array.sensors();
        let product = |i: usize, j: usize| self.products[i * sensors + j];
        let spread =
            |i: usize| product(i, i).re - self.sums[i].norm_sqr() / self.snapshots.max(1) as f64;
        let mut spreads: Vec<f64> = (0..sensors).map(spread).collect();
        spreads.sort_by(f64::total_cmp);
        let is_dead = |i: usize| spread(i) <= NOTHING * spreads[sensors / 2];
        // A clean source at broadside is nearly alike on all sensors; only a copy is exactly so.
        let difference = |i, j| product(i, i).re + product(j, j).re - 2.0 * product(i, j).re;
        let original = |i| (0..i).find(|&j| !is_dead(j) && difference(i, j) <= 1e-12 * spread(i));
        let fault =
            |i| if is_dead(i) { Some(Fault::Dead(i)) } else { Some(Fault::Copy(i, original(i)?)) };
        let faults: Vec<Fault> = (0..sensors).filter_map(fault).collect();
        // If all channels are alike or silent, that is the signal and not a fault.
        let alike =
            faults.len() + 1 >= sensors && !faults.iter().any(|f| matches!(f, Fault::Dead(_)));
        if alike || faults.len() == sensors { Vec::new() } else { faults }
    }

    /// The bearing of the strongest source, to a tenth of a degree, or `None` in silence.
    ///
    /// A line of sensors cannot tell a bearing from its mirror image, and gives the one nearer to 0.
    pub fn bearing(&self, wavelength: f64) -> Option<f64> {
        let faults = self.faults();
        strongest_bearing(|bearing| self.power(bearing, wavelength, &faults))
    }

    /// The output energy of delay and sum.
    pub(crate) fn power(&self, bearing: f64, wavelength: f64, faults: &[Fault]) -> f64 {
        let mut a: Vec<Complex64> = self.array.steering(bearing, wavelength);
        faults.iter().for_each(|fault| a[fault.channel()] = Complex64::ZERO);
        self.products
            .chunks_exact(a.len())
            .zip(&a)
            .map(|(row, ai)| {
                (ai.conj() * row.iter().zip(&a).map(|(r, aj)| r * aj).sum::<Complex64>()).re
            })
            .sum()
    }
}

/// Searches in half degrees, and then in tenths around the best.
pub(crate) fn strongest_bearing(power: impl Fn(f64) -> f64) -> Option<f64> {
    let best_of = |tenths: &mut dyn Iterator<Item = i32>| {
        let powers = tenths.map(|tenths| (tenths, power(f64::from(tenths) / 10.0)));
        powers.fold((0, 0.0), |best, next| if next.1 > best.1 * (1.0 + 1e-9) { next } else { best })
    };
    let (coarse, found) = best_of(&mut (0..=1800).step_by(5).flat_map(|tenths| [tenths, -tenths]));
    let (fine, _) = best_of(&mut (0..5).flat_map(|offset| [coarse + offset, coarse - offset]));
    (found > 0.0).then_some(f64::from(fine) / 10.0)
}
