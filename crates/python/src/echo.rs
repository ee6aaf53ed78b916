//! Echo cancellation.

use std::iter::zip;
use std::sync::{Mutex, PoisonError};

use adaptive::{Error, Real, check_length};
use echo::Survey;
use numpy::{Element, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::calls::{CHUNK, refused, released, streamed};

#[derive(FromPyObject)]
pub enum Call<'py> {
    Single(PyReadonlyArray1<'py, f32>, PyReadonlyArray1<'py, f32>),
    Double(PyReadonlyArray1<'py, f64>, PyReadonlyArray1<'py, f64>),
}

/// Its resampler is not `Sync`, as a Python class must be.
#[pyclass]
pub struct Canceller(Mutex<echo::Canceller>);

impl Canceller {
    fn own(&mut self) -> &mut echo::Canceller {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn run<'py, R: Real + Element>(
        &mut self,
        py: Python<'py>,
        far: &[R],
        microphone: &[R],
    ) -> PyResult<Bound<'py, PyAny>> {
        check_length("far", far, microphone.len()).map_err(refused)?;
        let (canceller, mut far) = (self.own(), far.chunks(CHUNK));
        let clean = streamed(py, microphone, 1, |microphone, clean| {
            canceller.process(far.next().unwrap_or_default(), microphone, clean)
        })?;
        Ok(PyArray1::from_vec(py, clean).into_any())
    }
}

#[pymethods]
impl Canceller {
    #[new]
    fn new(rate: u32, tail: Option<f64>) -> PyResult<Self> {
        echo::Canceller::with_tail(rate, tail.unwrap_or(echo::Canceller::TAIL))
            .map(|canceller| Self(canceller.into()))
            .map_err(refused)
    }

    fn process<'py>(&mut self, py: Python<'py>, call: Call) -> PyResult<Bound<'py, PyAny>> {
        match call {
            Call::Single(far, microphone) => self.run(py, far.as_slice()?, microphone.as_slice()?),
            Call::Double(far, microphone) => self.run(py, far.as_slice()?, microphone.as_slice()?),
        }
    }

    fn latency(&mut self) -> usize {
        self.own().latency()
    }

    fn save(&mut self) -> PyResult<String> {
        serde_json::to_string(self.own()).map_err(refused)
    }

    fn load(&mut self, saved: &str) -> PyResult<()> {
        serde_json::from_str(saved).map(|loaded| *self.own() = loaded).map_err(refused)
    }
}

/// The output, and the delay and drift if there is an echo.
type Cancelled<'py> = (Bound<'py, PyAny>, Option<(f64, f64)>);

#[pyfunction]
pub fn cancel_echo<'py>(
    py: Python<'py>,
    call: Call,
    rate: u32,
    tail: Option<f64>,
) -> PyResult<Cancelled<'py>> {
    let tail = tail.unwrap_or(echo::Canceller::TAIL);
    match call {
        Call::Single(far, microphone) => {
            cancel(py, far.as_slice()?, microphone.as_slice()?, rate, tail)
        }
        Call::Double(far, microphone) => {
            cancel(py, far.as_slice()?, microphone.as_slice()?, rate, tail)
        }
    }
}

fn cancel<'py, R: Real + Element>(
    py: Python<'py>,
    far: &[R],
    microphone: &[R],
    rate: u32,
    tail: f64,
) -> PyResult<Cancelled<'py>> {
    let (clean, found) = released(py, |watch| {
        check_length("far", far, microphone.len())?;
        let chunks = || zip(far.chunks(CHUNK), microphone.chunks(CHUNK));
        let (mut survey, mut clean) = (Survey::new(rate)?, Vec::with_capacity(far.len()));
        for (far, microphone) in chunks().inspect(|_| watch.tick()) {
            survey.push(far, microphone)?;
        }
        let mut cleaner = survey.cleaner(tail)?;
        for (far, microphone) in chunks().inspect(|_| watch.tick()) {
            cleaner.rehearse(far, microphone)?;
        }
        for (far, microphone) in chunks().inspect(|_| watch.tick()) {
            clean.extend(cleaner.push(far, microphone)?);
        }
        clean.extend(cleaner.finish::<R>()?);
        Ok::<_, Error>((clean, survey.alignment()))
    })?;
    Ok((
        PyArray1::from_vec(py, clean).into_any(),
        found.map(|found| (found.delay, found.drift_ppm)),
    ))
}
