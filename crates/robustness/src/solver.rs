//! A system with a method on it.

use alloc::vec::Vec;

use core_linalg::batch::{Driver, Iteration, Operator, Report, Stop};
use core_linalg::{Real, Scalar, Vector, kernels};
use num_traits::Float;

use crate::system::System;
use crate::{Error, Method, Splitting, checks};

/// Solves `A·x = b`, from `x = 0`.
///
/// [`solve`](Self::solve) runs it to the end. For another tolerance, a perturbation or an observer, give it
/// to a [`Driver`], and the report to [`answer`](Self::answer).
pub struct Solver<'a, T: Scalar> {
    pub(crate) method: Method,
    pub(crate) system: System<'a, T>,
    pub(crate) splitting: Option<Splitting<'a, T>>,
    pub(crate) preconditioner: Option<&'a dyn Operator<T>>,
    /// The preconditioned residual, the direction, and their products with `A`.
    pub(crate) z: Vector<T>,
    pub(crate) p: Vector<T>,
    pub(crate) image: Vector<T>,
    pub(crate) q: Vector<T>,
    /// For conjugate gradients: whether `p` is set, and `zᴴr`.
    pub(crate) started: bool,
    pub(crate) r_z: T,
    /// For least squares: `Aᴴr`, and the sum of the squares of `A`.
    pub(crate) gradient: Vector<T>,
    a_energy: f64,
}

impl<'a, T: Scalar> Solver<'a, T> {
    /// Checks that `a` suits the method. It is a [`RowMatrix`](crate::RowMatrix), a
    /// [`MatrixFree`](crate::MatrixFree), or any other [`Operator`].
    pub fn new(method: Method, a: &'a dyn Operator<T>, b: &[T]) -> Result<Self, Error> {
        let (system, [rows, columns]) = (System::new(method, a, b)?, a.shape());
        let splitting = match Splitting::new(method, a) {
            _ if method == Method::LeastSquares => None,
            Err(Error::NotStationary { .. }) => None,
            splitting => Some(splitting?),
        };
        let least_squares = a.elements().filter(|_| method == Method::LeastSquares);
        let mut solver = Self {
            method,
            system,
            splitting,
            preconditioner: None,
            z: Vector::zeros(columns),
            p: Vector::zeros(columns),
            image: Vector::zeros(rows),
            q: Vector::zeros(rows),
            started: false,
            r_z: T::zero(),
            gradient: Vector::zeros(least_squares.map_or(0, |a| a.columns())),
            a_energy: least_squares.map_or(0.0, |a| kernels::wide_energy(a.values())),
        };
        solver.measure();
        Ok(solver)
    }

    /// Uses `preconditioner`, which is near `A⁻¹`, or near `(AᴴA)⁻¹` for least squares. For conjugate
    /// gradients it must be Hermitian positive definite.
    pub fn precondition(mut self, preconditioner: &'a dyn Operator<T>) -> Result<Self, Error> {
        if matches!(self.method, Method::Jacobi | Method::GaussSeidel | Method::Sor(_)) {
            return Err(Error::TakesNoPreconditioner { method: self.method });
        }
        for side in preconditioner.shape() {
            checks::length("the preconditioner", side, self.p.len())?;
        }
        self.preconditioner = Some(preconditioner);
        Ok(self)
    }

    /// Starts from `x`.
    pub fn start_from(mut self, x: &[T]) -> Result<Self, Error> {
        checks::vector("the start", x, self.p.len())?;
        self.system.x = self.system.to_units(x);
        self.refresh();
        Ok(self)
    }

    /// Gives conjugate gradients their first direction, in place of the residual, or PI-CLF the start of
    /// its integrator.
    pub fn first_direction(mut self, p: &[T]) -> Result<Self, Error> {
        checks::vector("the direction", p, self.p.len())?;
        if self.method.needs_definite() {
            self.p = self.system.to_units(p);
        }
        Ok(self)
    }

    /// The default stopping rule: a relative residual of 1e-8, or 1e-4 in single precision, within ten
    /// steps for each unknown, or 10,000 if that is more.
    pub fn driver(&self) -> Driver {
        let tolerance = if size_of::<T::Real>() > 4 { 1e-8 } else { 1e-4 };
        Driver { tolerance, max_steps: self.p.len().saturating_mul(10).max(10_000) }
    }

    /// Runs to the end, and returns `x` only if it converged.
    pub fn solve(mut self) -> Result<Vec<T>, Error> {
        let report = self.driver().run(&mut self);
        self.answer(report)
    }

    /// `x`, if the run that gave `report` converged.
    pub fn answer(&self, Report { stop, steps, .. }: Report) -> Result<Vec<T>, Error> {
        let (method, relative_residual, x) = (self.method, self.relative_residual(), self.x());
        match stop {
            Stop::Converged if x.iter().all(|&x| checks::is_finite(x)) => Ok(x),
            Stop::Converged => Err(Error::Overflow),
            Stop::Indefinite => Err(Error::Indefinite { method }),
            _ => Err(Error::NotConverged { method, stop, steps, relative_residual }),
        }
    }

    /// The present estimate, converged or not.
    pub fn x(&self) -> Vec<T> {
        self.system.to_user(&self.system.x)
    }

    /// `|b − A·x| / |b|`. During a run it is carried from step to step; after one it is the true value.
    pub fn relative_residual(&self) -> f64 {
        self.system.relative_residual()
    }

    /// The direction of the next step for conjugate gradients, and of the last for the others.
    pub fn direction(&self) -> Vec<T> {
        self.system.to_user(&self.p)
    }

    /// The `ΔV` that the control law predicted for the last step. Stationary methods give 0.
    pub fn change(&self) -> f64 {
        self.system.change()
    }

    /// Brings what follows from `r` up to date.
    pub(crate) fn measure(&mut self) {
        self.system.r_energy = self.system.r.energy();
        if let (Method::LeastSquares, Some(a)) = (self.method, self.system.a.elements()) {
            a.multiply_adjoint(&mut self.gradient, &self.system.r);
        }
    }
}

impl<T: Scalar> Iteration for Solver<'_, T> {
    type Gain = T;

    fn step(&mut self, gain: T) -> Result<(), Stop> {
        match self.method {
            Method::SteepestDescent => self.residual_step(gain, false),
            Method::LeastSquares => self.residual_step(gain, true),
            method if method.needs_definite() => self.conjugate_step(gain),
            _ => self.stationary_step(gain),
        }
    }

    /// The relative residual. With more equations than unknowns that need not vanish, so
    /// `|Aᴴr| / (|A|·|r|)` counts if it is smaller.
    fn residual(&self) -> f64 {
        let scale = self.a_energy * self.system.r_energy;
        if self.q.len() > self.p.len() && scale.is_normal() {
            let gradient = kernels::wide_energy(&self.gradient) * scale.recip_or_zero();
            return self.relative_residual().min(Float::sqrt(gradient));
        }
        self.relative_residual()
    }

    fn refresh(&mut self) {
        self.system.refresh();
        self.measure();
    }
}
