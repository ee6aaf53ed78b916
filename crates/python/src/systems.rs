//! Identification, and hum removal.

use adaptive::{Complex64, Scalar, Structure};
use numpy::{Element, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::calls::{refused, released, streamed};

/// `inputs` holds one signal after the other.
#[pyfunction]
pub fn identify<'py>(
    inputs: &Bound<'py, PyAny>,
    output: &Bound<'py, PyAny>,
    sizes: [usize; 4],
    sparse: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let [taps, poles, degree, lead] = sizes;
    let structure = Structure { taps, poles, degree, lead, sparse };
    match output.is_instance_of::<PyArray1<f64>>() {
        true => fit::<f64>(structure, inputs, output),
        false => fit::<Complex64>(structure, inputs, output),
    }
}

fn fit<'py, T>(
    structure: Structure,
    inputs: &Bound<'py, PyAny>,
    output: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>>
where
    T: Scalar<Real = f64, Wide = T> + Element + IntoPyObject<'py>,
{
    let (py, inputs, output) = (
        inputs.py(),
        inputs.cast::<PyArray1<T>>()?.try_readonly()?,
        output.cast::<PyArray1<T>>()?.try_readonly()?,
    );
    let output = output.as_slice()?;
    let inputs: Vec<&[T]> = inputs.as_slice()?.chunks(output.len().max(1)).collect();
    let model = released(py, |_| structure.identify(&inputs, output))?;
    let free_run = PyArray1::from_vec(py, model.free_run);
    Ok((model.numerators, model.denominator, model.offset, free_run, model.validation_nmse_db)
        .into_pyobject(py)?
        .into_any())
}

#[pyclass]
pub struct Notch(adaptive::Notch);

#[pymethods]
impl Notch {
    #[new]
    fn new(frequency: f64, rate: f64, harmonics: Option<usize>) -> PyResult<Self> {
        let notch = adaptive::Notch::with_harmonics(
            frequency,
            rate,
            harmonics.unwrap_or(adaptive::Notch::HARMONICS),
        );
        notch.map(Self).map_err(refused)
    }

    fn process<'py>(
        &mut self,
        py: Python<'py>,
        signal: PyReadonlyArray1<f64>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let signal = signal.as_slice()?;
        let clean = streamed(py, signal, 1, |signal, clean| self.0.process(signal, clean))?;
        Ok(PyArray1::from_vec(py, clean))
    }

    fn frequency(&self) -> f64 {
        self.0.frequency()
    }

    fn save(&self) -> PyResult<String> {
        serde_json::to_string(&self.0).map_err(refused)
    }

    fn load(&mut self, saved: &str) -> PyResult<()> {
        serde_json::from_str(saved).map(|loaded| self.0 = loaded).map_err(refused)
    }
}
