//! The plant: `A·x = b`, with the state `x` and the output `r = b − A·x`.

use core_linalg::batch::{Banded, Operator};
use core_linalg::clf::Parabola;
use core_linalg::{Scalar, Vector};
use num_traits::Float;

use crate::{Error, Method, checks};

pub struct System<'a, T: Scalar> {
    pub a: &'a dyn Operator<T>,
    shortcut: Shortcut<T>,
    /// `b`, `x` and `r` are kept in this unit, so that their squares stay in range. It is a power of two.
    unit: f64,
    b: Vector<T>,
    b_energy: f64,
    pub x: Vector<T>,
    pub r: Vector<T>,
    /// `rᴴr`, which whoever moves `r` keeps up to date.
    pub r_energy: f64,
    /// `ΔV` of the last step, in units squared.
    change: f64,
}

/// A quicker way to the same product.
enum Shortcut<T: Scalar> {
    None,
    Hermitian,
    Banded(Banded<T>),
}

impl<'a, T: Scalar> System<'a, T> {
    pub fn new(method: Method, a: &'a dyn Operator<T>, b: &[T]) -> Result<Self, Error> {
        let [rows, columns] = a.shape();
        if method != Method::LeastSquares {
            checks::square(method, a.shape())?;
        }
        checks::vector("the right-hand side", b, rows)?;
        let shortcut = match a.elements() {
            None if method == Method::LeastSquares => return Err(Error::NeedsElements { method }),
            None => Shortcut::None,
            Some(a) => match (checks::elements(method, a)?, Banded::new(a)) {
                (_, Some(banded)) => Shortcut::Banded(banded),
                (true, None) => Shortcut::Hermitian,
                (false, None) => Shortcut::None,
            },
        };
        let unit =
            Float::exp2(Float::floor(Float::log2(checks::largest(b).max(f64::MIN_POSITIVE))));
        let b = scaled(b, unit.recip());
        let (x, r, b_energy) = (Vector::zeros(columns), b.clone(), b.energy());
        Ok(Self { a, shortcut, unit, b, b_energy, x, r, r_energy: b_energy, change: 0.0 })
    }

    pub fn to_units(&self, values: &[T]) -> Vector<T> {
        scaled(values, self.unit.recip())
    }

    pub fn to_user(&self, values: &[T]) -> alloc::vec::Vec<T> {
        scaled(values, self.unit).to_vec()
    }

    pub fn change(&self) -> f64 {
        self.change * self.unit * self.unit
    }

    /// `|r| / |b|`, or `|r|` if `b` is zero.
    pub fn relative_residual(&self) -> f64 {
        Float::sqrt(self.r_energy / if self.b_energy > 0.0 { self.b_energy } else { 1.0 })
    }

    /// `q ← A·p`.
    pub fn multiply(&self, q: &mut [T], p: &[T]) {
        match (&self.shortcut, self.a.elements()) {
            (Shortcut::Banded(banded), _) => banded.multiply(q, p),
            (Shortcut::Hermitian, Some(a)) => a.multiply_hermitian(q, p),
            _ => self.a.multiply(q, p),
        }
    }

    /// `x += α·p` and `r −= α·q`, where `V` follows the parabola `along`.
    pub fn advance(&mut self, alpha: T, p: &Vector<T>, q: &Vector<T>, along: Parabola<T>) {
        self.x.add_scaled(alpha, p);
        self.r.add_scaled(-alpha, q);
        self.change = along.change(alpha);
    }

    /// `r ← b − A·x`, by the caller's own matrix.
    pub fn refresh(&mut self) {
        self.a.multiply(&mut self.r, &self.x);
        self.r.combine(-T::one(), T::one(), &self.b);
        self.r_energy = self.r.energy();
    }
}

fn scaled<T: Scalar>(values: &[T], factor: f64) -> Vector<T> {
    let mut scaled = Vector::from(values);
    scaled.iter_mut().for_each(|value| *value = value.convert::<T::Wide>().scale(factor).convert());
    scaled
}
