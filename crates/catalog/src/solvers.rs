//! The names of the linear solvers.

use clap::ValueEnum;
use robustness::Method;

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

impl SolverName {
    /// Whether it is scaled by the matrix's diagonal by default.
    pub fn is_preconditioned(self) -> bool {
        matches!(self, Self::Cg | Self::Pi | Self::StandardCg)
    }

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
