//! How large a perturbation a stationary method can bear.

use alloc::{vec, vec::Vec};
use core::f64::consts::{PI, TAU};

use core_linalg::batch::Operator;
use core_linalg::{Complex64 as C, Matrix, Scalar};

use crate::{Error, Method, Splitting, checks};

/// The work is cubic in the order, on matrices twice as large.
const MAX_ORDER: usize = 2048;
/// The relative accuracy of the small-gain margin.
const ACCURACY: f64 = 1e-7;
/// Any point that is unlikely to be an eigenvalue of the level-set pencil.
const SHIFT: C = C::new(0.31, 0.17);

/// The iteration `x += (1 + δ)·M⁻¹·r`, whose error is multiplied by `I − (1 + δ)·L` with `L = M⁻¹A`.
///
/// ```
/// use robustness::{Margins, Method, RowMatrix};
///
/// let margins = Margins::new(Method::Jacobi, &RowMatrix::dense(2, &[1.0, 0.9, -0.9, 1.0])?)?;
/// assert!((margins.small_gain()? - 0.0743).abs() < 1e-4);
/// assert!((margins.spectrum()?.constant_limit() - 0.1050).abs() < 1e-4);
/// # Ok::<(), robustness::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Margins {
    l: Matrix<C>,
    hermitian: bool,
    eigenvalues: core::cell::OnceCell<Option<Spectrum>>,
}

/// The eigenvalues of `L`.
#[derive(Clone, Debug)]
pub struct Spectrum(Vec<C>);

impl Spectrum {
    /// A constant real `δ` converges exactly when `−1 < δ <` this. It is negative if the method itself
    /// diverges.
    ///
    /// If `L` is far from normal, the residual can grow for a very long time before it falls.
    pub fn constant_limit(&self) -> f64 {
        let largest = self.0.iter().map(|l| l.norm()).fold(0.0, f64::max);
        let vanished = |l: &C| l.norm() <= 16.0 * f64::EPSILON * largest;
        let limit = |l: &C| if vanished(l) { 0.0 } else { 2.0 * l.re.max(0.0) / l.norm_sqr() };
        self.0.iter().map(limit).fold(f64::INFINITY, f64::min) - 1.0
    }

    /// The factor by which the error shrinks at each step in the long run, under a constant `delta`.
    pub fn rate(&self, delta: f64) -> f64 {
        self.0.iter().map(|l| (1.0 - (1.0 + delta) * l).norm()).fold(0.0, f64::max)
    }
}

fn identity(i: usize, j: usize) -> C {
    if i == j { C::ONE } else { C::ZERO }
}

/// The smallest singular value and the largest.
fn singular_range(matrix: &Matrix<C>) -> Result<(f64, f64), Error> {
    let values = matrix.singular_values().ok_or(Error::BadlyScaled)?;
    Ok((values[values.len() - 1], values[0]))
}

impl Margins {
    /// For Richardson, Jacobi, Gauss-Seidel or SOR on `a`, of order at most 2048.
    pub fn new<T: Scalar>(method: Method, a: &impl Operator<T>) -> Result<Self, Error> {
        let (splitting, [order, _]) = (Splitting::new(method, a)?, a.shape());
        if !(1..=MAX_ORDER).contains(&order) {
            return Err(Error::TooLarge { order, limit: MAX_ORDER });
        }
        let [mut axis, mut column] = [(); 2].map(|()| vec![T::zero(); order]);
        let mut l = vec![T::zero(); order * order];
        for (j, l) in l.chunks_exact_mut(order).enumerate() {
            axis[j] = T::one();
            a.multiply(&mut column, &axis);
            axis[j] = T::zero();
            checks::vector("the matrix", &column, order)?;
            splitting.multiply(l, &column);
        }
        if !l.iter().all(|&l| checks::is_finite(l)) || checks::largest(&l) > 1e100 {
            return Err(Error::BadlyScaled);
        }
        let l = Matrix::<C>::from_fn(order, |i, j| l[j * order + i].convert());
        let hermitian = (0..order).all(|i| (0..=i).all(|j| l.get(i, j) == l.get(j, i).conj()));
        Ok(Self { l, hermitian, eigenvalues: Default::default() })
    }

    /// The eigenvalues of `L`, which give the exact limit for a constant `δ`.
    pub fn spectrum(&self) -> Result<&Spectrum, Error> {
        let find = || match self.hermitian {
            true => Some(self.l.hermitian_eigenvalues()?.into_iter().map(C::from).collect()),
            false => self.l.eigenvalues(),
        };
        self.eigenvalues.get_or_init(|| find().map(Spectrum)).as_ref().ok_or(Error::BadlyScaled)
    }

    /// The method converges for every `δₖ` that stays below this in size, though it vary, be complex or be
    /// a matrix. It is 0 if the method itself diverges, and never above 1.
    ///
    /// It is the least of [`Self::gain_limits`] around the unit circle. Each round finds every angle at
    /// which they cross the least value so far, so no narrow dip is missed.
    pub fn small_gain(&self) -> Result<f64, Error> {
        let spectrum = self.spectrum()?;
        if self.hermitian || spectrum.constant_limit() <= 0.0 {
            return Ok(spectrum.constant_limit().clamp(0.0, 1.0));
        }
        let poles = spectrum.0.iter().map(|l| 1.0 - l);
        let slowest = poles.max_by(|a, b| a.norm().total_cmp(&b.norm())).unwrap_or_default();
        let (w, mut angles, mut least) = (self.inverse()?, vec![PI, slowest.arg()], 1.0);
        loop {
            let lowest = limits(&w, &angles)?.into_iter().fold(least, f64::min);
            if lowest >= least * (1.0 - ACCURACY) && least < 1.0 {
                return Ok(lowest);
            }
            least = lowest.min(1.0 - f64::EPSILON);
            let mut edges = crossings(&w, least * (1.0 - ACCURACY))?;
            edges.extend(edges.first().map(|first| first + TAU));
            angles = edges.array_windows().map(|&[low, high]| low.midpoint(high)).collect();
        }
    }

    /// `σ_min(I + (e^{iθ} − 1)·L⁻¹)` for each angle `θ`: the smallest perturbation that sustains an
    /// oscillation of `θ` radians a step.
    pub fn gain_limits(&self, angles: &[f64]) -> Result<Vec<f64>, Error> {
        limits(&self.inverse()?, angles)
    }

    /// The value of the thesis's Theorem 5, `σ_min(L − 2I) / σ_max(L)`. **It is no guarantee**: a method
    /// can diverge well inside it, unless `L` is Hermitian with an eigenvalue of 1 or more.
    pub fn thesis_bound(&self) -> Result<f64, Error> {
        if self.hermitian {
            let sizes =
                |shift: f64| self.spectrum().map(|l| l.0.iter().map(move |l| (l - shift).norm()));
            return Ok(sizes(2.0)?.fold(f64::INFINITY, f64::min) / sizes(0.0)?.fold(0.0, f64::max));
        }
        let shifted =
            Matrix::from_fn(self.l.order(), |i, j| self.l.get(i, j) - 2.0 * identity(i, j));
        Ok(singular_range(&shifted)?.0 / singular_range(&self.l)?.1)
    }

    fn inverse(&self) -> Result<Matrix<C>, Error> {
        self.l.solve(&Matrix::from_fn(self.l.order(), identity)).ok_or(Error::BadlyScaled)
    }
}

/// `w` is `L⁻¹`.
fn limits(w: &Matrix<C>, angles: &[f64]) -> Result<Vec<f64>, Error> {
    let limit = |&angle: &f64| {
        let turn = C::cis(angle) - 1.0;
        let matrix = Matrix::from_fn(w.order(), |i, j| identity(i, j) + turn * w.get(i, j));
        Ok(singular_range(&matrix)?.0)
    };
    angles.iter().map(limit).collect()
}

/// The angles, in order, at which a singular value of `I + (z − 1)·W` equals `level`. They are the
/// eigenvalues on the unit circle of the pencil `E − z·F`, whose rows say that `u` and `v` are singular
/// vectors:
///
/// ```text
/// (I − W)·v − level·u + z·W·v = 0        Wᴴu + z·((I − Wᴴ)·u − level·v) = 0
/// ```
fn crossings(w: &Matrix<C>, level: f64) -> Result<Vec<f64>, Error> {
    let order = w.order();
    let pencil = |row: usize, column: usize| {
        let (i, j) = (row % order, column % order);
        let (w, w_adjoint, one) = (w.get(i, j), w.get(j, i).conj(), identity(i, j));
        match (row < order, column < order) {
            (true, true) => (one - w, -w),
            (true, false) => (-level * one, C::ZERO),
            (false, true) => (C::ZERO, level * one),
            (false, false) => (w_adjoint, w_adjoint - one),
        }
    };
    // The eigenvalues of (E − SHIFT·F)⁻¹·F are 1 / (z − SHIFT).
    let shifted = Matrix::from_fn(2 * order, |i, j| pencil(i, j).0 - SHIFT * pencil(i, j).1);
    let inverted = shifted.solve(&Matrix::from_fn(2 * order, |i, j| pencil(i, j).1));
    let eigenvalues = inverted.and_then(|matrix| matrix.eigenvalues()).ok_or(Error::BadlyScaled)?;
    let points = eigenvalues.into_iter().map(|inverse| SHIFT + inverse.inv());
    let mut angles: Vec<f64> =
        points.filter(|z| (z.norm() - 1.0).abs() < 1e-6).map(C::arg).collect();
    angles.sort_by(f64::total_cmp);
    Ok(angles)
}
