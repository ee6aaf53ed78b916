//! Constraints as a change of coordinates.

use alloc::vec::Vec;

use adaptive::{check_length, require};
use core_linalg::kernels::{add_scaled, dots, wide_energy};
use core_linalg::{Complex64, Real, Scalar, Simd, Vector};
use num_traits::Float;

use crate::{Constraints, Error};

/// Writes the weights as `w = f̄ + B·v`. The quiescent weights `f̄` are the smallest that keep the
/// constraints, and `B` is an orthonormal basis of the moves that the constraints do not see.
/// So no `v` can break them, however long a solver runs.
///
/// `B` is kept as one Householder reflector for each constraint: `O(MK)` time and memory.
#[derive(Clone, Debug)]
pub struct Basis<T: Scalar> {
    /// Each is `I − uuᴴ`. In turn they send the columns of `C` to the last coordinates.
    reflectors: Vec<Vector<T>>,
    /// `f̄` in those coordinates, last first.
    quiescent: Vec<T>,
    rotated: Vector<T>,
}

impl<T: Scalar> Basis<T> {
    /// Refuses constraints that are too many, dependent or not finite.
    pub fn new(constraints: &Constraints<T>) -> Result<Self, Error> {
        let Constraints { weights, ref equations } = *constraints;
        if equations.len() >= weights {
            return Err(Error::TooManyConstraints { constraints: equations.len(), weights });
        }
        let (mut reflectors, mut quiescent) =
            (Vec::<Vec<Complex64>>::new(), Vec::<Complex64>::new());
        for (k, (column, response)) in equations.iter().enumerate() {
            check_length("a constraint", column, weights)?;
            for part in column.iter().chain([response]).flat_map(|c| [c.re(), c.im()]) {
                require("a constraint's value", part.wide(), part.is_finite(), "finite")?;
            }
            let mut column: Vec<Complex64> = column.iter().map(|c| c.convert()).collect();
            reflectors.iter().for_each(|u| reflect(&mut column, u));

            let (pivot, whole) = (weights - 1 - k, wide_energy(&column));
            let new = wide_energy(&column[..=pivot]);
            if new <= whole * T::Real::epsilon().wide() {
                return Err(Error::Dependent { constraint: k + 1 });
            }
            // The column is sent to the side away from where it lies, so that nothing cancels.
            let image = -Complex64::from_polar(Float::sqrt(new), column[pivot].arg());
            let earlier: Complex64 =
                column.iter().rev().zip(&quiescent).map(|(c, q)| c.conj() * q).sum();
            quiescent.push((response.convert::<Complex64>() - earlier) / image.conj());

            column[pivot] -= image;
            column[pivot + 1..].fill(Complex64::ZERO);
            let norm = Float::sqrt(wide_energy(&column) / 2.0);
            reflectors.push(column.iter().map(|u| u / norm).collect());
        }
        let narrow = |values: &[Complex64]| values.iter().map(|x| x.convert()).collect::<Vec<T>>();
        Ok(Self {
            reflectors: reflectors.iter().map(|u| Vector::from(&narrow(u)[..])).collect(),
            quiescent: narrow(&quiescent),
            rotated: Vector::zeros(weights),
        })
    }

    /// The length of `w`.
    pub fn weights(&self) -> usize {
        self.rotated.len()
    }

    /// The length of `v`.
    pub fn free(&self) -> usize {
        self.weights() - self.quiescent.len()
    }

    /// Splits the start of `x` into `f̄ᴴx` and `Bᴴx`.
    #[inline(always)]
    pub fn split<S: Simd>(&mut self, simd: S, x: &[T]) -> (T, &mut [T]) {
        let (len, free) = (self.weights(), self.free());
        self.rotated.copy_from_slice(&x[..len]);
        for u in &self.reflectors {
            let [along] = dots(simd, u, [&self.rotated]);
            add_scaled(simd, &mut self.rotated, -along, u);
        }
        let (free, fixed) = self.rotated.split_at_mut(free);
        (self.quiescent.iter().zip(fixed.iter().rev()).map(|(q, &x)| q.conj() * x).sum(), free)
    }

    /// `w = f̄ + B·v`.
    pub fn join(&self, v: &[T]) -> Vec<T> {
        let mut w: Vec<T> = v.iter().chain(self.quiescent.iter().rev()).copied().collect();
        self.reflectors.iter().rev().for_each(|u| reflect(&mut w, u));
        w
    }

    /// The `v` whose weights lie nearest to `w`.
    pub fn nearest(&self, w: &[T]) -> Vec<T> {
        let mut v = w.to_vec();
        self.reflectors.iter().for_each(|u| reflect(&mut v, u));
        v.truncate(self.free());
        v
    }
}

fn reflect<T: Scalar>(x: &mut [T], u: &[T]) {
    let along: T = u.iter().zip(&*x).map(|(u, &x)| u.conj() * x).sum();
    x.iter_mut().zip(u).for_each(|(x, &u)| *x -= along * u);
}
