//! The methods, one to a file, and the two solvers that families of them share.

mod baselines;
mod clf_solver;
mod conjugate_gradient;
mod fixed_step_descent;
mod gradient_solver;
mod lms;
mod nlms;
mod rls;
mod steepest_descent;
mod window;

pub use baselines::{ChangWillson, StandardConjugateGradient};
pub use clf_solver::{ClfSolver, Descent};
pub use conjugate_gradient::ConjugateGradient;
pub use fixed_step_descent::FixedStepDescent;
pub use gradient_solver::GradientSolver;
pub use lms::Lms;
pub use nlms::Nlms;
pub use rls::{Rls, RlsSolver};
pub use steepest_descent::{Direction, Liapunov, SteepestDescent};
