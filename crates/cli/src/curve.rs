//! The power of a signal and of an error over time, kept in bounded memory.

use adaptive::Scalar;
use simulate::plot::{Chart, Curve};
use simulate::{decibels, power};

/// When there are this many bins, neighbours merge.
const MAX_BINS: usize = 512;

#[derive(Clone, Copy, Default)]
struct Bin {
    samples: usize,
    desired: f64,
    error: f64,
}

impl Bin {
    fn merged(bins: &[Self]) -> Self {
        bins.iter().fold(Self::default(), |sum, bin| Self {
            samples: sum.samples + bin.samples,
            desired: sum.desired + bin.desired,
            error: sum.error + bin.error,
        })
    }
}

/// The energy of the two signals in equal stretches of time.
pub struct LearningCurve {
    full: Vec<Bin>,
    filling: Bin,
    width: usize,
}

impl Default for LearningCurve {
    fn default() -> Self {
        Self { full: Vec::new(), filling: Bin::default(), width: 1 }
    }
}

impl LearningCurve {
    pub fn extend<T: Scalar>(&mut self, desired: &[T], error: &[T]) {
        self.extend_frames(desired, error, 1);
    }

    /// With the mean over interleaved `channels`.
    pub fn extend_frames<T: Scalar>(
        &mut self,
        mut desired: &[T],
        mut error: &[T],
        channels: usize,
    ) {
        while !desired.is_empty() {
            let samples = (desired.len() / channels).min(self.width - self.filling.samples);
            let energy = |signal: &[T]| power(&signal[..samples * channels]) * samples as f64;
            let piece = Bin { samples, desired: energy(desired), error: energy(error) };
            (desired, error) = (&desired[samples * channels..], &error[samples * channels..]);
            self.filling = Bin::merged(&[self.filling, piece]);
            if self.filling.samples == self.width {
                self.full.push(std::mem::take(&mut self.filling));
            }
            if self.full.len() == MAX_BINS {
                self.full = self.full.chunks(2).map(Bin::merged).collect();
                self.width *= 2;
            }
        }
    }

    fn total(&self) -> Bin {
        Bin::merged(&[Bin::merged(&self.full), self.filling])
    }

    pub fn samples(&self) -> usize {
        self.total().samples
    }

    /// 0 if the desired signal is silent.
    pub fn reduction_db(&self) -> f64 {
        let Bin { desired, error, .. } = self.total();
        if desired > 0.0 { decibels(desired / error) } else { 0.0 }
    }

    /// The error and the desired signal in decibels, under those two `names`.
    pub fn chart(&self, title: String, names: [&str; 2], rate: Option<u32>) -> Chart {
        let x_label = if rate.is_some() { "Time (s)" } else { "Sample" }.into();
        let curves = self.curves(names, rate.map_or(1.0, |rate| 1.0 / f64::from(rate))).into();
        Chart { title, x_label, y_label: "Power (dB)".into(), curves }
    }

    /// The same against time in units of `period` a sample.
    pub fn curves(&self, [error, desired]: [&str; 2], period: f64) -> [Curve; 2] {
        let level = |name: &str, energy: fn(&Bin) -> f64| {
            let point = |(i, bin): (usize, &Bin)| {
                ((i * self.width) as f64 * period, decibels(energy(bin) / bin.samples as f64))
            };
            Curve::line(name, self.full.iter().enumerate().map(point))
        };
        [level(error, |bin| bin.error), level(desired, |bin| bin.desired)]
    }
}
