//! Work on whole matrices: solving, margins and classifying.

use adaptive::{Complex64, Scalar};
use catalog::SolverName;
use numpy::{Element, PyArray1, PyArrayMethods, PyReadonlyArray1};
use perceptron::{Classifier, Trainer};
use pyo3::prelude::*;
use robustness::{Driver, Margins, Method, Perturbation, RowMatrix, Solver, Splitting};

use crate::calls::{named, refused, released};

/// The number of columns, the values by row, and the other two arrays of CSR form if it is sparse.
#[derive(FromPyObject)]
pub struct Matrix<'py>(
    usize,
    Bound<'py, PyAny>,
    Option<(PyReadonlyArray1<'py, usize>, PyReadonlyArray1<'py, u32>)>,
);

impl Matrix<'_> {
    /// Lends it, with no copy.
    fn with<T: Scalar + Element, R>(
        &self,
        work: impl FnOnce(&RowMatrix<T>) -> PyResult<R>,
    ) -> PyResult<R> {
        let values = self.1.cast::<PyArray1<T>>()?.try_readonly()?;
        let matrix = match &self.2 {
            Some((starts, indices)) => RowMatrix::sparse(
                self.0,
                starts.as_slice()?,
                indices.as_slice()?,
                values.as_slice()?,
            ),
            None => RowMatrix::dense(self.0, values.as_slice()?),
        };
        work(&matrix.map_err(refused)?)
    }
}

/// The tolerance, the most steps, δ, and whether to scale by the diagonal where the method can.
type Settings = (Option<f64>, Option<usize>, f64, bool);

#[pyfunction]
pub fn solve<'py>(
    a: Matrix,
    b: &Bound<'py, PyAny>,
    method: &str,
    omega: Option<f64>,
    settings: Settings,
) -> PyResult<Bound<'py, PyAny>> {
    let name: SolverName = named("method", method)?;
    let method = name.with(omega).map_err(refused)?;
    let settings = (settings.0, settings.1, settings.2, settings.3 && name.is_preconditioned());
    match b.is_instance_of::<PyArray1<f64>>() {
        true => a.with(|a| iterate::<f64>(a, b, method, settings)),
        false => a.with(|a| iterate::<Complex64>(a, b, method, settings)),
    }
}

fn iterate<'py, T: Scalar + Element>(
    a: &RowMatrix<T>,
    b: &Bound<'py, PyAny>,
    method: Method,
    settings: Settings,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, b, (tolerance, max_steps, delta, scaled)) =
        (b.py(), b.cast::<PyArray1<T>>()?.try_readonly()?, settings);
    if tolerance.is_some_and(|tolerance| !(tolerance > 0.0 && tolerance < 1.0)) {
        return Err(refused("tolerance must be between 0 and 1"));
    }
    let b = b.as_slice()?;
    let x = released(py, |watch| {
        let perturbation = Perturbation::constant(delta.cast())?;
        let (diagonal, mut solver);
        solver = Solver::new(method, a, b)?;
        if scaled {
            diagonal = Splitting::new(Method::Jacobi, a)?;
            solver = solver.precondition(&diagonal)?;
        }
        let usual = solver.driver();
        let driver = Driver {
            tolerance: tolerance.unwrap_or(usual.tolerance),
            max_steps: max_steps.unwrap_or(usual.max_steps),
        };
        let report = driver.run_with(&mut solver, perturbation.gains(), |_| watch.tick());
        solver.answer(report)
    })?;
    Ok(PyArray1::from_vec(py, x).into_any())
}

#[pyfunction]
pub fn margins(py: Python, a: Matrix, method: &str, omega: Option<f64>) -> PyResult<[f64; 3]> {
    let method = named::<SolverName>("method", method)?.with(omega).map_err(refused)?;
    a.with::<Complex64, _>(|a| {
        released(py, |_| {
            let margins = Margins::new(method, a)?;
            Ok::<_, robustness::Error>([
                margins.small_gain()?,
                margins.spectrum()?.constant_limit(),
                margins.thesis_bound()?,
            ])
        })
    })
}

/// Returns the hyperplanes.
#[pyfunction]
pub fn fit(
    py: Python,
    features: Matrix,
    labels: PyReadonlyArray1<usize>,
    weights: PyReadonlyArray1<f64>,
    c: f64,
    standardize: bool,
    tolerance: Option<f64>,
) -> PyResult<Vec<Vec<f64>>> {
    let driver = Driver {
        tolerance: tolerance.unwrap_or(perceptron::Hinge::DRIVER.tolerance),
        ..perceptron::Hinge::DRIVER
    };
    let trainer = Trainer::default()
        .c(c)
        .standardize(standardize)
        .sample_weights(weights.as_slice()?)
        .driver(driver);
    let labels = labels.as_slice()?;
    let classifier = features.with(|features| {
        released(py, |watch| trainer.fit_with(features, labels, |_, _| watch.tick()))
    })?;
    Ok(classifier.hyperplanes().into())
}

/// A score for each row, on each hyperplane.
#[pyfunction]
pub fn scores<'py>(
    py: Python<'py>,
    features: Matrix,
    hyperplanes: Vec<Vec<f64>>,
) -> PyResult<Vec<Bound<'py, PyArray1<f64>>>> {
    let classifier = Classifier::new(hyperplanes).map_err(refused)?;
    let each = |k| {
        features
            .with(|rows| released(py, |_| classifier.scores(k, rows)))
            .map(|scores| PyArray1::from_vec(py, scores))
    };
    (0..classifier.hyperplanes().len()).map(each).collect()
}
