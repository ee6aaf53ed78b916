//! Beamformers: narrowband on complex channels, and wideband on real ones.

use std::iter::zip;

use adaptive::Complex64;
use constrained::{Array, Error, Fault, Medium, Survey, WidebandBeamformer, WidebandSurvey};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::calls::{refused, streamed};

#[derive(Clone, Copy, FromPyObject)]
pub enum Wave {
    Length(f64),
    RateAndSpeed(f64, Option<f64>),
}

fn medium(rate: f64, speed: Option<f64>) -> Medium {
    let air = Medium::air(rate);
    Medium { speed: speed.unwrap_or(air.speed), ..air }
}

enum Band {
    Narrow(Box<constrained::Beamformer<Complex64>>),
    Wide(Box<WidebandBeamformer<f64>>),
}

#[pyclass]
pub struct Beamformer(Band, usize);

#[pymethods]
impl Beamformer {
    #[new]
    fn new(
        positions: Vec<[f64; 2]>,
        wave: Wave,
        bearing: f64,
        left_out: Vec<usize>,
    ) -> PyResult<Self> {
        let faults: Vec<Fault> = left_out.into_iter().map(Fault::Dead).collect();
        let band = Array::new(&positions).and_then(|array| {
            Ok(match wave {
                Wave::Length(length) => Band::Narrow(
                    constrained::Beamformer::new(&array, bearing, length, &faults)?.into(),
                ),
                Wave::RateAndSpeed(rate, speed) => Band::Wide(
                    WidebandBeamformer::new(&array, medium(rate, speed), bearing, &faults)?.into(),
                ),
            })
        });
        Ok(Self(band.map_err(refused)?, positions.len()))
    }

    fn process<'py>(&mut self, x: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let (py, sensors) = (x.py(), self.1);
        match &mut self.0 {
            Band::Narrow(narrow) => each_chunk(x, sensors, |x, y| {
                zip(x.chunks(sensors), y)
                    .try_for_each(|(x, y)| narrow.step(x).map(|output| *y = output))
            })
            .map(|y| PyArray1::from_vec(py, y).into_any()),
            Band::Wide(wide) => each_chunk(x, sensors, |x, y| wide.process(x, y))
                .map(|y| PyArray1::from_vec(py, y).into_any()),
        }
    }

    fn latency(&self) -> usize {
        if let Band::Wide(wide) = &self.0 { wide.latency() } else { 0 }
    }

    fn save(&self) -> PyResult<String> {
        match &self.0 {
            Band::Narrow(narrow) => serde_json::to_string(narrow),
            Band::Wide(wide) => serde_json::to_string(wide),
        }
        .map_err(refused)
    }

    fn load(&mut self, saved: &str) -> PyResult<()> {
        match &mut self.0 {
            Band::Narrow(narrow) => serde_json::from_str(saved).map(|loaded| *narrow = loaded),
            Band::Wide(wide) => serde_json::from_str(saved).map(|loaded| *wide = loaded),
        }
        .map_err(refused)
    }
}

/// Gives `process` the frames of `x` a chunk at a time, with room for an output from each.
fn each_chunk<T: adaptive::Scalar + numpy::Element>(
    x: &Bound<PyAny>,
    sensors: usize,
    process: impl FnMut(&[T], &mut [T]) -> Result<(), Error> + Send,
) -> PyResult<Vec<T>> {
    let frames = x.extract::<PyReadonlyArray1<T>>()?;
    let frames = frames.as_slice()?;
    streamed(x.py(), frames, sensors, process)
}

/// The strongest bearing, and the channels to leave out.
#[pyfunction]
pub fn survey(
    x: &Bound<PyAny>,
    positions: Vec<[f64; 2]>,
    wave: Wave,
) -> PyResult<(Option<f64>, Vec<usize>)> {
    let (array, sensors) = (Array::new(&positions).map_err(refused)?, positions.len());
    let (bearing, faults) = match wave {
        Wave::Length(length) => {
            adaptive::require("wavelength", length, length > 0.0 && length.is_finite(), "above 0")
                .map_err(refused)?;
            let mut survey = Survey::new(&array);
            each_chunk::<Complex64>(x, sensors, |x, _| {
                x.chunks(sensors).try_for_each(|x| survey.add(x))
            })?;
            (survey.bearing(length), survey.faults())
        }
        Wave::RateAndSpeed(rate, speed) => {
            let mut survey = WidebandSurvey::new(&array, medium(rate, speed)).map_err(refused)?;
            each_chunk::<f64>(x, sensors, |x, _| survey.add(x))?;
            (survey.bearing(), survey.faults())
        }
    };
    Ok((bearing, faults.into_iter().map(Fault::channel).collect()))
}
