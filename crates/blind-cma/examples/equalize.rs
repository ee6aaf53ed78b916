//! Opens the eye of a QPSK signal with no training.

use adaptive::{Complex32, ConjugateGradient};
use blind_cma::{Blind, Constellation};

fn main() -> Result<(), blind_cma::Error> {
    // QPSK with an echo, at some unknown level.
    let symbol = |n: usize| Complex32::I.powu((n * n * n % 1009) as u32);
    let received = |n| (symbol(n + 1) + symbol(n) * 0.4) * 300.0;

    let mut equalizer =
        Blind::new(Constellation::qpsk()).equalizer(1, ConjugateGradient::default())?;
    let outputs =
        (0..1000).map(|n| equalizer.step(&[received(n)])).collect::<Result<Vec<_>, _>>()?;
    println!("the last symbols: {:.2?}", &outputs[996..]);
    assert!(outputs[900..].iter().all(|y| (y.norm() - 1.0).abs() < 0.05));
    Ok(())
}
