//! The methods, one to a file, and the two solvers that families of them share.

mod affine_projection;
mod baselines;
mod cadence;
mod clf_solver;
mod conjugate_gradient;
mod fixed_step_descent;
mod gradient_solver;
mod lattice;
mod lms;
mod lms_variant;
mod nlms;
#[cfg(feature = "fft")]
mod partitioned;
mod rls;
mod sliding_window;
mod steepest_descent;
mod window;

pub use affine_projection::AffineProjection;
pub use baselines::{ChangWillson, StandardConjugateGradient};
pub use clf_solver::{ClfSolver, Descent};
pub use conjugate_gradient::ConjugateGradient;
pub use fixed_step_descent::FixedStepDescent;
pub use lattice::Lattice;
pub use lms::Lms;
pub use lms_variant::{LmsVariant, Sign};
pub use nlms::Nlms;
#[cfg(feature = "fft")]
pub use partitioned::Partitioned;
pub use rls::Rls;
pub use sliding_window::SlidingWindow;
pub use steepest_descent::{Direction, Liapunov, SteepestDescent};
