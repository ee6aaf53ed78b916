//! Solves a small system by conjugate gradients.

use robustness::{Method, RowMatrix, Solver};

fn main() -> Result<(), robustness::Error> {
    let a = RowMatrix::dense(2, &[4.0, 1.0, 1.0, 3.0])?;
    let x: Vec<f64> = Solver::new(Method::ConjugateGradient, &a, &[6.0, 7.0])?.solve()?;
    println!("x = {x:.6?}");
    assert!((x[1] - 2.0).abs() < 1e-12);
    Ok(())
}
