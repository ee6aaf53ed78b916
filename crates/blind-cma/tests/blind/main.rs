//! Blind equalisers and the receiver, on simulated links.

mod equalizer;
#[cfg(feature = "fft")]
mod receiver;

use adaptive::{Complex32, Complex64, Scalar};
use blind_cma::Constellation;
use simulate::{Link, Random};

/// The symbols sent, and the samples received at this `gain`.
fn transmit(
    random: &mut Random,
    link: &Link,
    constellation: &Constellation,
    len: usize,
    gain: f64,
) -> (Vec<Complex64>, Vec<Complex32>) {
    let symbols = random.choose(constellation.points(), len);
    let samples = link.receive(random, &symbols).iter().map(|x| (x * gain).convert()).collect();
    (symbols, samples)
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
