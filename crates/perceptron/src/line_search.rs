//! The exact minimum of the squared hinge along a line.

use core_linalg::{Vector, dispatch, kernels};

/// Far more than it takes: each round but the last changes the rows that count.
const MAX_ROUNDS: usize = 100;

/// `V(α) = Σ c·max(e − α·q, 0)² + 2·α·penalty[0] + α²·penalty[1]`, which is convex and piecewise quadratic.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub c: &'a Vector<f64>,
    pub e: &'a Vector<f64>,
    pub q: &'a Vector<f64>,
    pub penalty: [f64; 2],
}

impl Line<'_> {
    /// `−V′/2` and `V″/2`.
    fn derivatives(self, alpha: f64) -> (f64, f64) {
        let vectors = [self.c, self.e, self.q];
        let [fall, curvature] =
            dispatch!(|simd, vectors: [&'a Vector<f64>; 3], alpha: f64| -> [f64; 2] {
                kernels::sum_each(
                    simd,
                    vectors,
                    #[inline(always)]
                    |[fall, curvature], [c, e, q]| {
                        let r = q.mul_add(-alpha, e).max(0.0);
                        [(c * q).mul_add(r, fall), (c * q).mul_add(q * r.sign(), curvature)]
                    },
                )
            });
        (fall - self.penalty[0] - alpha * self.penalty[1], curvature + self.penalty[1])
    }

    /// The lowest point at `α ≥ 0`. Newton's method lands on it exactly once it is on the right piece, and a
    /// bracket keeps it from cycling between pieces. No sort is needed.
    pub fn minimum(self) -> f64 {
        let (mut alpha, mut low, mut high) = (0.0, 0.0, f64::INFINITY);
        for _ in 0..MAX_ROUNDS {
            let (fall, curvature) = self.derivatives(alpha);
            if fall.abs() <= 1e-13 * alpha * curvature || fall <= 0.0 && alpha == 0.0 {
                return alpha;
            }
            *if fall > 0.0 { &mut low } else { &mut high } = alpha;
            let newton = alpha + fall / curvature;
            alpha = if low < newton && newton < high { newton } else { low.midpoint(high) };
            if !alpha.is_finite() || high - low <= 1e-13 * low {
                break;
            }
        }
        low
    }
}
