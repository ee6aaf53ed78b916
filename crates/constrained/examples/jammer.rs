//! Nulls a jammer while the look direction keeps unit gain.

use adaptive::{Complex32, ConjugateGradient, Shape};
use constrained::{Array, ConstrainedFilter, Constraints};

fn main() -> Result<(), constrained::Error> {
    // Eight antennas, half a wavelength apart, listen to 15° while a jammer sits at −30°.
    let array = Array::linear(8, 0.5)?;
    let look = Constraints::new(8).look(&array.steering(15.0, 1.0));
    let mut filter =
        ConstrainedFilter::new(Shape::regressors(8), &look, ConjugateGradient::default())?;

    let jammer: Vec<Complex32> = array.steering(-30.0, 1.0);
    for n in 0..100 {
        let snapshot: Vec<_> = jammer.iter().map(|a| a * Complex32::cis((n * n) as f32)).collect();
        filter.output(&snapshot)?;
    }
    println!("gain on the jammer: {:.1e}", array.gain(&filter.weights(), -30.0, 1.0));
    assert!((array.gain(&filter.weights(), 15.0, 1.0) - 1.0).abs() < 1e-5);
    assert!(array.gain(&filter.weights(), -30.0, 1.0) < 1e-6);
    Ok(())
}
