//! Tells cars from lorries by raw features.

use perceptron::{RowMatrix, Trainer};

fn main() -> Result<(), perceptron::Error> {
    // Lengths in millimetres and weights in tonnes: the scales do not matter.
    let features = RowMatrix::dense(2, &[4100.0, 1.1, 4500.0, 1.4, 9000.0, 8.0, 12000.0, 13.0])?;
    let classifier = Trainer::default().fit(&features, &[0, 0, 1, 1])?;
    println!("hyperplane: {:?}", classifier.hyperplanes()[0]);
    assert_eq!(classifier.predict(&RowMatrix::dense(2, &[11000.0, 9.5])?)?, [1]);
    Ok(())
}
