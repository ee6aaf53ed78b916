//! Averages a learning curve over seeded trials.

use adaptive::{ConjugateGradient, Filter};
use simulate::{Ensemble, Identification, decibels};

fn main() -> Result<(), adaptive::Error> {
    let scenario = Identification { taps: 8, noise_variance: 1e-3 };
    let filter = Filter::<f64, _>::new(8, ConjugateGradient::default())?;
    let curve = Ensemble { trials: 100, seed: 1 }.learning_curve(&filter, &scenario, 200)?;
    println!("after 200 samples: {:.1} dB", decibels(curve[199]));
    assert!(decibels(curve[199]) < -27.0);
    Ok(())
}
