//! Work on whole matrices: solving, margins and classifying.

use adaptive::{Complex64, Scalar};
use catalog::{Solve, SolverName};
use numpy::{Element, PyArray1, PyArrayMethods, PyReadonlyArray1};
use perceptron::{Classifier, Trainer};
use pyo3::prelude::*;
use robustness::{Driver, Margins, RowMatrix};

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
    let (method, (tolerance, max_iterations, delta, scaled)) = (named("method", method)?, settings);
    let solve =
        Solve { method, omega, tolerance, max_iterations, no_preconditioner: !scaled, delta };
    match b.is_instance_of::<PyArray1<f64>>() {
        true => a.with(|a| iterate::<f64>(a, b, solve)),
        false => a.with(|a| iterate::<Complex64>(a, b, solve)),
    }
}

fn iterate<'py, T: Scalar + Element>(
    a: &RowMatrix<T>,
    b: &Bound<'py, PyAny>,
    solve: Solve,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, b) = (b.py(), b.cast::<PyArray1<T>>()?.try_readonly()?);
    let b = b.as_slice()?;
    let x = released(py, |watch| solve.run(a, b, |_| watch.tick()))?.x.map_err(refused)?;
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
