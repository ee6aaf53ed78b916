//! The weighted least-squares problem, rebuilt from the data with none of the filters' shortcuts.

use adaptive::{Complex64 as C, Real, Scalar};
use core_linalg::Matrix;
use num_traits::Float;

use crate::stream::Case;

pub fn epsilon<T: Scalar>() -> f64 {
    T::Real::epsilon().wide()
}

pub fn wide<T: Scalar>(x: &[T]) -> Vec<C> {
    x.iter().map(|x| x.convert()).collect()
}

pub fn dot(a: &[C], b: &[C]) -> C {
    a.iter().zip(b).map(|(a, b)| a.conj() * b).sum()
}

pub fn norm(x: &[C]) -> f64 {
    dot(x, x).re.sqrt()
}

pub fn minus(a: &[C], b: &[C]) -> Vec<C> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

/// `J(w) = Σ weight·|d − wᴴx|² + Σ weight·|w − centre|²`.
#[derive(Clone)]
pub struct Equations {
    pub lambda: f64,
    order: usize,
    samples: Vec<(f64, Vec<C>, C)>,
    ridges: Vec<(f64, Vec<C>)>,
    /// The terms of the damping, which are ridges that can be taken back.
    dampings: Vec<(f64, Vec<C>)>,
}

impl Equations {
    /// With a ridge about the weights at the `start`.
    pub fn new<T: Scalar>(case: &Case, ridge: f64, start: Vec<C>) -> Self {
        let (lambda, order) = (T::Real::of(case.lambda).wide(), start.len());
        Self {
            lambda,
            order,
            samples: Vec::new(),
            ridges: vec![(ridge, start)],
            dampings: Vec::new(),
        }
    }

    pub fn observe(&mut self, x: &[C], d: C) {
        self.samples.iter_mut().for_each(|(weight, ..)| *weight *= self.lambda);
        self.ridges
            .iter_mut()
            .chain(&mut self.dampings)
            .for_each(|(weight, _)| *weight *= self.lambda);
        self.samples.push((1.0, x.to_vec(), d));
    }

    /// Brings the ridge up to `total` with a penalty on moving away from `w`.
    pub fn raise_ridge(&mut self, total: f64, w: &[C]) {
        self.ridges.push((total - weight_of(&self.ridges), w.to_vec()));
    }

    /// Raises the damping in the same way, or lowers it about the mean of its centres.
    pub fn set_damping(&mut self, total: f64, w: &[C]) {
        let (old, mut centre) = (weight_of(&self.dampings), w.to_vec());
        if total < old {
            centre.fill(C::ZERO);
            self.dampings.iter().for_each(|(weight, c)| add(&mut centre, (weight / old).into(), c));
        }
        self.dampings.push((total - old, centre));
    }

    fn penalties(&self) -> impl Iterator<Item = &(f64, Vec<C>)> {
        self.ridges.iter().chain(&self.dampings)
    }

    fn ridge(&self) -> f64 {
        weight_of(&self.ridges) + weight_of(&self.dampings)
    }

    pub fn cost(&self, w: &[C]) -> f64 {
        let errors = self.samples.iter().map(|(weight, x, d)| weight * (d - dot(w, x)).norm_sqr());
        let moves =
            self.penalties().map(|(weight, centre)| weight * norm(&minus(w, centre)).powi(2));
        errors.chain(moves).sum()
    }

    /// `b − R·w`.
    pub fn residual(&self, w: &[C]) -> Vec<C> {
        let mut g = vec![C::ZERO; self.order];
        for (weight, x, d) in &self.samples {
            add(&mut g, weight * (d - dot(w, x)).conj(), x);
        }
        for (weight, centre) in self.penalties() {
            add(&mut g, weight.into(), &minus(centre, w));
        }
        g
    }

    /// `R·p`.
    pub fn times(&self, p: &[C]) -> Vec<C> {
        self.matrix().multiply(p)
    }

    /// `R⁻¹·g`.
    pub fn solve(&self, g: &[C]) -> Vec<C> {
        self.matrix().solve_positive_definite(g).expect("R is positive definite")
    }

    /// `gᴴR⁻¹g`.
    pub fn liapunov(&self, w: &[C]) -> f64 {
        let g = self.residual(w);
        dot(&g, &self.solve(&g)).re
    }

    pub fn trace(&self) -> f64 {
        let data: f64 = self.samples.iter().map(|(weight, x, _)| weight * dot(x, x).re).sum();
        data + self.order as f64 * self.ridge()
    }

    pub fn condition(&self) -> f64 {
        let eigenvalues = self.matrix().hermitian_eigenvalues().expect("R is Hermitian");
        eigenvalues[self.order - 1] / eigenvalues[0]
    }

    fn matrix(&self) -> Matrix<C> {
        let ridge = self.ridge();
        Matrix::from_fn(self.order, |i, j| {
            let data: C =
                self.samples.iter().map(|(weight, x, _)| weight * x[i] * x[j].conj()).sum();
            data + if i == j { ridge } else { 0.0 }
        })
    }
}

fn weight_of(penalties: &[(f64, Vec<C>)]) -> f64 {
    penalties.iter().map(|(weight, _)| weight).sum()
}

fn add(y: &mut [C], a: C, x: &[C]) {
    y.iter_mut().zip(x).for_each(|(y, x)| *y += a * x);
}
