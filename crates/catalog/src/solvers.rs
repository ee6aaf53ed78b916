//! The linear solvers by name, with their options.

use clap::ValueEnum;
use robustness::{Driver, Method, Perturbation, RowMatrix, Scalar, Solver, Splitting};

use crate::Error;

/// The linear solvers.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum SolverName {
    /// Conjugate gradients (CG-CLF), for a symmetric positive definite matrix
    Cg,
    /// Steepest descent (SD-CLF), for a matrix whose symmetric part is definite
    Sd,
    /// Conjugate gradients on the residual, for any matrix
    LeastSquares,
    /// Proportional-integral control (PI-CLF), which from a zero start is cg
    Pi,
    /// Hestenes and Stiefel's conjugate gradients
    StandardCg,
    /// Stationary: x += ω·r
    Richardson,
    /// Stationary, for a dominant diagonal
    Jacobi,
    /// Stationary, for a dominant diagonal or a positive definite matrix
    GaussSeidel,
    /// Gauss-Seidel, over-relaxed by ω
    Sor,
}

/// A solver and its settings.
#[derive(Clone, Copy, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Solve {
    /// How x moves
    #[arg(long, default_value = "cg", ignore_case = true)]
    pub method: SolverName,
    /// The relaxation [default: 1.5 for sor, 1 for richardson]
    #[arg(long)]
    pub omega: Option<f64>,
    /// The relative residual to reach [default: 1e-8]
    #[arg(long, value_name = "T")]
    pub tolerance: Option<f64>,
    /// [default: ten for each unknown, and at least 10000]
    #[arg(long, value_name = "N")]
    pub max_iterations: Option<usize>,
    /// Keeps cg, pi and standard-cg from scaling by the diagonal
    #[arg(long)]
    pub no_preconditioner: bool,
    /// Multiplies every step by 1 + DELTA
    #[arg(long, default_value_t = 0.0)]
    pub delta: f64,
}

/// How a solve ended.
#[derive(Debug)]
pub struct Solved<T> {
    /// The solution, if it converged.
    pub x: Result<Vec<T>, robustness::Error>,
    /// The steps taken.
    pub steps: usize,
    /// `|b − A·x| / |b|`, from a fresh product.
    pub relative_residual: f64,
}

impl Solve {
    /// The method, if the settings are sound.
    pub fn check(&self) -> Result<Method, Error> {
        if self.tolerance.is_some_and(|tolerance| !(tolerance > 0.0 && tolerance < 1.0)) {
            return Err(Error::Tolerance);
        }
        self.method.with(self.omega)
    }

    /// Solves `A·x = b`, and shows `watch` the relative residual at each step.
    pub fn run<T: Scalar>(
        &self,
        a: &RowMatrix<T>,
        b: &[T],
        mut watch: impl FnMut(f64),
    ) -> Result<Solved<T>, Error> {
        use SolverName::{Cg, Pi, StandardCg};
        let perturbation = Perturbation::constant(self.delta.convert())?;
        let (diagonal, mut solver);
        solver = Solver::new(self.check()?, a, b)?;
        if matches!(self.method, Cg | Pi | StandardCg) && !self.no_preconditioner {
            diagonal = Splitting::new(Method::Jacobi, a)?;
            solver = solver.precondition(&diagonal)?;
        }
        let driver = Driver {
            tolerance: self.tolerance.unwrap_or(solver.driver().tolerance),
            max_steps: self.max_iterations.unwrap_or(solver.driver().max_steps),
        };
        let report = driver.run_with(&mut solver, perturbation.gains(), |solver| {
            watch(solver.relative_residual())
        });
        let x = match solver.answer(report) {
            failure @ Err(robustness::Error::NotConverged { .. }) => failure,
            answer => Ok(answer?),
        };
        Ok(Solved { x, steps: report.steps, relative_residual: solver.relative_residual() })
    }
}

impl SolverName {
    /// The method, with this relaxation or its default.
    pub fn with(self, omega: Option<f64>) -> Result<Method, Error> {
        let relaxed = matches!(self, Self::Richardson | Self::Sor);
        if omega.is_some() && !relaxed {
            return Err(Error::Omega);
        }
        Ok(match self {
            Self::Cg => Method::ConjugateGradient,
            Self::Sd => Method::SteepestDescent,
            Self::LeastSquares => Method::LeastSquares,
            Self::Pi => Method::ProportionalIntegral,
            Self::StandardCg => Method::StandardConjugateGradient,
            Self::Richardson => Method::Richardson(omega.unwrap_or(1.0)),
            Self::Jacobi => Method::Jacobi,
            Self::GaussSeidel => Method::GaussSeidel,
            Self::Sor => Method::Sor(omega.unwrap_or(1.5)),
        })
    }
}
