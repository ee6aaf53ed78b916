//! The learning curve, kept in bounded memory, and its plot.

use adaptive::{Real, Scalar};
use simulate::plot::{self, Chart, Curve};
use simulate::{decibels, power};

use crate::format::Layout;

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
    pub fn extend<T: Scalar>(&mut self, mut desired: &[T], mut error: &[T]) {
        while !desired.is_empty() {
            let samples = desired.len().min(self.width - self.filling.samples);
            let energy = |signal: &[T]| power(&signal[..samples]) * samples as f64;
            let piece = Bin { samples, desired: energy(desired), error: energy(error) };
            (desired, error) = (&desired[samples..], &error[samples..]);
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
}

pub fn svg<T: Scalar>(curve: &LearningCurve, taps: &[T], layout: Layout) -> String {
    let period = layout.rate.map_or(1.0, |rate| 1.0 / f64::from(rate));
    let level = |name: &str, energy: fn(&Bin) -> f64| {
        let point = |(i, bin): (usize, &Bin)| {
            ((i * curve.width) as f64 * period, decibels(energy(bin) / bin.samples as f64))
        };
        Curve { name: name.into(), points: curve.full.iter().enumerate().map(point).collect() }
    };
    let learning = Chart {
        title: format!("Learning curve: {:.1} dB of reduction", curve.reduction_db()),
        x_label: if layout.rate.is_some() { "Time (s)" } else { "Sample" }.into(),
        y_label: "Power (dB)".into(),
        curves: vec![level("error", |bin| bin.error), level("desired", |bin| bin.desired)],
    };

    let mut curves = Vec::new();
    for channel in 0..layout.channels {
        let name =
            if layout.channels > 1 { format!("channel {}", channel + 1) } else { "taps".into() };
        let taps = || taps[channel..].iter().step_by(layout.channels);
        let real = taps().map(|tap| tap.re().wide());
        if T::IS_COMPLEX {
            curves.push(Curve::indexed(format!("{name}, real"), real));
            curves.push(Curve::indexed(format!("{name}, imag"), taps().map(|tap| tap.im().wide())));
        } else {
            curves.push(Curve::indexed(name, real));
        }
    }
    let (title, x_label, y_label) = ("Final taps".into(), "Delay (samples)".into(), "Gain".into());
    plot::svg(&[learning, Chart { title, x_label, y_label, curves }])
}
