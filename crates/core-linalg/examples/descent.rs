//! Solves two equations with the step rule that every CLF method shares.

use core_linalg::clf::Parabola;
use core_linalg::{Vector, dispatch, kernels};

fn main() {
    // R = diag(1, 4) and b = (1, 4). From w = 0 the residual g is b.
    let (mut w, mut g) = (Vector::zeros(2), Vector::from(&[1.0, 4.0][..]));
    for _ in 0..30 {
        let (p, q) = (&g.clone(), &Vector::from(&[g[0], 4.0 * g[1]][..]));
        let (w, g) = (&mut w, &mut g);
        dispatch!(|simd,
                   w: &'a mut Vector<f64>,
                   g: &'a mut Vector<f64>,
                   p: &'a Vector<f64>,
                   q: &'a Vector<f64>|
         -> () {
            let alpha = Parabola::of_cost(simd, p, q, g).best_step();
            kernels::add_scaled(simd, w, alpha, p);
            kernels::add_scaled(simd, g, -alpha, q);
        });
    }
    println!("w = {w:.6?}");
    assert!(w.iter().all(|w| (w - 1.0).abs() < 1e-6));
}
