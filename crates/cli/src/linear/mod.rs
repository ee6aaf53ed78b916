//! `liapunov solve` and `liapunov margin`.

pub mod margin;
pub mod solve;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use robustness::Method;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum MethodName {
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

impl MethodName {
    fn with(self, omega: Option<f64>) -> Result<Method> {
        let relaxed = matches!(self, Self::Richardson | Self::Sor);
        ensure!(relaxed || omega.is_none(), "only richardson and sor take --omega");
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
