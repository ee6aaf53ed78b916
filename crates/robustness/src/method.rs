//! The solvers by name.

use core::fmt;

/// How `x` moves, given the residual `r = b − A·x` and a preconditioner `P`, which is `I` by default.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    /// `x += ω·P·r`, for this `ω`.
    Richardson(f64),
    /// `x += D⁻¹·r`, where `D` is the diagonal.
    Jacobi,
    /// `x += (D + lower triangle)⁻¹·r`.
    GaussSeidel,
    /// Successive over-relaxation: `x += (D/ω + lower triangle)⁻¹·r`, for this `ω` between 0 and 2.
    Sor(f64),
    /// SD-CLF: the step along `P·r` that lowers `V = rᴴr` most. It converges if `A + Aᴴ` is definite.
    SteepestDescent,
    /// CG-CLF on `V = rᴴA⁻¹r`, for a Hermitian positive definite matrix. It turns back to `P·r` when its
    /// direction is weak, and so converges for any `|δₖ|` bounded below 1.
    ConjugateGradient,
    /// CG-CLF as the thesis prints it. Under perturbation its direction can vanish.
    UnguardedConjugateGradient,
    /// PI-CLF. Its integrator shapes only the second direction, and from a zero start not even that,
    /// so it is CG-CLF unless [`Solver::first_direction`](crate::Solver::first_direction) is given.
    ProportionalIntegral,
    /// Hestenes and Stiefel's gains, which assume that every earlier step was exact.
    StandardConjugateGradient,
    /// CG-CLF on `V = rᴴr`, for a stored matrix of any shape and kind. Its steps grow with the condition
    /// number, where the others' grow with its root.
    LeastSquares,
}

impl Method {
    pub(crate) fn needs_definite(self) -> bool {
        matches!(
            self,
            Self::ConjugateGradient
                | Self::UnguardedConjugateGradient
                | Self::ProportionalIntegral
                | Self::StandardConjugateGradient
        )
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Richardson(_) => "Richardson",
            Self::Jacobi => "Jacobi",
            Self::GaussSeidel => "Gauss-Seidel",
            Self::Sor(_) => "SOR",
            Self::SteepestDescent => "SD-CLF",
            Self::ConjugateGradient => "CG-CLF",
            Self::UnguardedConjugateGradient => "unguarded CG-CLF",
            Self::ProportionalIntegral => "PI-CLF",
            Self::StandardConjugateGradient => "standard CG",
            Self::LeastSquares => "least-squares CG",
        })
    }
}
