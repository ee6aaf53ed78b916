//! The controllers: each method's direction and step.

use core::mem::swap;

use core_linalg::batch::{Operator, Stop};
use core_linalg::clf::{Parabola, is_weak};
use core_linalg::{Real, Scalar, Vector};
use num_traits::Float;

use crate::{Method, Solver};

impl<T: Scalar> Solver<'_, T> {
    /// `z ← P·r`, or `z ← P·Aᴴr` for least squares.
    fn precondition_residual(&mut self) {
        let r = if self.method == Method::LeastSquares { &self.gradient } else { &self.system.r };
        match self.preconditioner {
            Some(preconditioner) => preconditioner.multiply(&mut self.z, r),
            None => self.z.copy_from_slice(r),
        }
    }

    /// `x += gain·M⁻¹·P·r`.
    pub(crate) fn stationary_step(&mut self, gain: T) -> Result<(), Stop> {
        self.precondition_residual();
        if let Some(splitting) = &self.splitting {
            splitting.multiply(&mut self.p, &self.z);
        }
        self.system.multiply(&mut self.q, &self.p);
        self.system.advance(gain, &self.p, &self.q, Parabola::default());
        self.measure();
        Ok(())
    }

    /// The best step for `V = rᴴr`, along `z` or, if `conjugate`, along the part of it that does not undo
    /// the last step.
    pub(crate) fn residual_step(&mut self, gain: T, conjugate: bool) -> Result<(), Stop> {
        self.precondition_residual();
        let (Self { system, z, p, q, image, .. }, one) = (&mut *self, T::one());
        system.multiply(image, z);
        if conjugate {
            let [overlap, curvature] = q.dot_both(image, q);
            let mut beta = -overlap.scale(curvature.re().recip_or_zero());
            let [fresh, stale] = system.r.dot_both(image, q);
            if is_weak(beta * stale, fresh) {
                beta = T::zero();
            }
            p.combine(beta, one, z);
            q.combine(beta, one, image);
        } else {
            swap(p, z);
            swap(q, image);
        }
        let [slope, curvature] = q.dot_both(&system.r, q);
        let along = Parabola { slope, curvature: curvature.re() };
        if along.is_flat(system.r_energy) {
            return Err(Stop::Stalled);
        }
        system.advance(gain * along.best_step(), p, q, along);
        self.measure();
        Ok(())
    }

    /// The step for `V = rᴴA⁻¹r` along `p`, and the next direction.
    pub(crate) fn conjugate_step(&mut self, gain: T) -> Result<(), Stop> {
        let integrator = self.start_directions();
        let Self { system, z, p, q, method, preconditioner, r_z, .. } = self;
        system.multiply(q, p);
        let [slope, curvature] = p.dot_both(&system.r, q);
        let mut along = Parabola { slope, curvature: curvature.re() };
        let tiny = T::Real::min_positive_value();
        if along.curvature <= tiny {
            return Err(if p.energy() > tiny.sqrt().wide() {
                Stop::Indefinite
            } else {
                Stop::Stalled
            });
        }
        let standard = *method == Method::StandardConjugateGradient;
        let alpha =
            gain * Parabola { slope: if standard { *r_z } else { slope }, ..along }.best_step();
        system.advance(alpha, p, q, along);
        along.slope -= alpha.scale(along.curvature);

        if let Some(integrator) = integrator {
            *p = integrator;
            system.multiply(q, p);
            let [slope, curvature] = p.dot_both(&system.r, q);
            along = Parabola { slope, curvature: curvature.re() };
        }
        let z = match preconditioner {
            Some(preconditioner) => {
                preconditioner.multiply(z, &system.r);
                &*z
            }
            None => &system.r,
        };
        let [z_r, z_q] = z.dot_both(&system.r, q);
        system.r_energy =
            if preconditioner.is_some() { system.r.energy() } else { z_r.re().wide() };

        let mut beta = -z_q.conj().scale(along.curvature.recip_or_zero());
        if standard {
            beta = z_r.scale(r_z.re().recip_or_zero());
        } else if *method != Method::UnguardedConjugateGradient
            && is_weak(beta.conj() * along.slope, z_r)
        {
            beta = T::zero();
        }
        *r_z = z_r;
        p.combine(beta, T::one(), z);
        Ok(())
    }

    /// Before the first step, sets `p`, and returns PI-CLF's integrator as that step leaves it.
    fn start_directions(&mut self) -> Option<Vector<T>> {
        if core::mem::replace(&mut self.started, true) {
            return None;
        }
        self.precondition_residual();
        let Self { system, z, p, q, method, r_z, .. } = self;
        *r_z = z.dot(&system.r);
        let mut integrator = None;
        if *method == Method::ProportionalIntegral {
            system.multiply(q, p);
            let [overlap, curvature] = q.dot_both(z, p);
            p.combine(-overlap.scale(curvature.re().recip_or_zero()), T::one(), z);
            integrator = Some(p.clone());
        }
        if integrator.is_some() || p.energy() == 0.0 {
            p.copy_from_slice(z);
        }
        integrator
    }
}
