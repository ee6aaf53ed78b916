//! Learns an unknown system from its input and output.

use adaptive::{ConjugateGradient, Filter};

fn main() -> Result<(), adaptive::Error> {
    // An unknown system: the input plus half of it a sample later.
    let input: Vec<f32> = (0..200).map(|n| ((n * n) as f32).sin()).collect();
    let desired: Vec<f32> = (0..200).map(|n| input[n] + 0.5 * input[n.max(1) - 1]).collect();

    let mut filter = Filter::new(4, ConjugateGradient::default())?;
    let mut error = vec![0.0; input.len()];
    filter.process(&input, &desired, &mut error)?;
    println!("taps: {:.3?}", filter.taps());
    assert!((filter.taps()[1] - 0.5).abs() < 1e-3);
    Ok(())
}
