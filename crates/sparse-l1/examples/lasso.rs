//! Finds one echo in a long window from few samples.

use adaptive::Filter;
use sparse_l1::Lasso;

fn main() -> Result<(), adaptive::Error> {
    // One echo among 256 taps is found within 300 samples.
    let input: Vec<f32> = (0..300u32).map(|n| ((n * n) as f32).sin()).collect();
    let desired: Vec<f32> =
        (0..300).map(|n| if n < 100 { 0.0 } else { 0.5 * input[n - 100] }).collect();

    let mut filter = Filter::new(256, Lasso::sparse())?;
    filter.process(&input, &desired, &mut [0.0; 300])?;
    println!("tap 100: {:.3}", filter.taps()[100]);
    assert!((filter.taps()[100] - 0.5).abs() < 0.02);
    Ok(())
}
