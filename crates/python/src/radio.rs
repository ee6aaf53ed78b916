//! Blind equalisers.

use adaptive::saved::Stored;
use adaptive::{Complex32, Complex64, Method};
use blind_cma::{Blind, Constellation, Criterion, Error, Receiver};
use catalog::Builder;
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::calls::{CHUNK, Keywords, parameters, refused, released, streamed};

#[derive(FromPyObject)]
pub enum Points {
    Name(String),
    Given(Vec<Complex64>),
}

impl Points {
    fn constellation(&self) -> PyResult<Constellation> {
        match self {
            Self::Given(points) => Constellation::new(points).map_err(refused),
            Self::Name(name) => Constellation::named(name).ok_or_else(|| {
                refused(format!(
                    "constellation is {name:?}, but must be {} or an array of points",
                    Constellation::NAMES
                ))
            }),
        }
    }
}

trait AnyEqualizer: Send + Sync {
    fn process(&mut self, samples: &[Complex32], symbols: &mut [Complex32]) -> Result<(), Error>;
    fn save(&self) -> serde_json::Result<String>;
    fn load(&mut self, saved: &str) -> serde_json::Result<()>;
}

impl<M: Method<Complex32, Solver: Send + Sync> + Stored> AnyEqualizer
    for blind_cma::Equalizer<Complex32, M>
{
    fn process(&mut self, samples: &[Complex32], symbols: &mut [Complex32]) -> Result<(), Error> {
        self.process(samples, symbols)
    }

    fn save(&self) -> serde_json::Result<String> {
        serde_json::to_string(self)
    }

    fn load(&mut self, saved: &str) -> serde_json::Result<()> {
        serde_json::from_str(saved).map(|loaded| *self = loaded)
    }
}

struct Recipe(Blind<Complex32>, usize);

impl Builder<Complex32> for Recipe {
    type Output = Result<Box<dyn AnyEqualizer>, Error>;

    fn build<M: Method<Complex32, Solver: Send + Sync> + Stored + 'static>(
        self,
        method: M,
    ) -> Self::Output {
        Ok(Box::new(self.0.equalizer(self.1, method)?))
    }
}

#[pyclass]
pub struct Equalizer(Box<dyn AnyEqualizer>, usize);

#[pymethods]
impl Equalizer {
    #[new]
    fn new(
        points: Points,
        samples_per_symbol: usize,
        taps: Option<usize>,
        criterion: &str,
        method: &str,
        keywords: Keywords,
    ) -> PyResult<Self> {
        let criterion: Criterion = serde_json::from_value(criterion.into())
            .map_err(|error| refused(format!("criterion: {error}")))?;
        let blind = Blind::new(points.constellation()?).criterion(criterion);
        let recipe = Recipe(taps.into_iter().fold(blind, Blind::taps), samples_per_symbol);
        let built = parameters(method, &keywords)?.build_classic(recipe).map_err(refused)?;
        Ok(Self(built.map_err(refused)?, samples_per_symbol))
    }

    fn process<'py>(
        &mut self,
        py: Python<'py>,
        samples: PyReadonlyArray1<Complex32>,
    ) -> PyResult<Bound<'py, PyArray1<Complex32>>> {
        let samples = samples.as_slice()?;
        adaptive::check_length("samples", samples, samples.len() / self.1 * self.1)
            .map_err(refused)?;
        let symbols =
            streamed(py, samples, self.1, |samples, symbols| self.0.process(samples, symbols))?;
        Ok(PyArray1::from_vec(py, symbols))
    }

    fn save(&self) -> PyResult<String> {
        self.0.save().map_err(refused)
    }

    fn load(&mut self, saved: &str) -> PyResult<()> {
        self.0.load(saved).map_err(refused)
    }
}

/// The symbols, their error's power, the carrier's and the clock's offsets, and where the training starts.
type Reception<'py> = (Bound<'py, PyArray1<Complex32>>, f64, f64, f64, Option<u64>);

#[pyfunction]
pub fn equalize<'py>(
    py: Python<'py>,
    samples: PyReadonlyArray1<Complex32>,
    points: Points,
    samples_per_symbol: f64,
    training: Option<Vec<Complex32>>,
) -> PyResult<Reception<'py>> {
    let (samples, constellation, mut symbols) =
        (samples.as_slice()?, points.constellation()?, Vec::new());
    let lock = released(py, |watch| {
        let receiver = Receiver::new(constellation, samples_per_symbol)?;
        let mut receiver =
            training.iter().try_fold(receiver, |receiver, known| receiver.training(known))?;
        for samples in samples.chunks(CHUNK) {
            watch.tick();
            receiver.process(samples, &mut symbols)?;
        }
        Ok::<_, Error>(receiver.finish(&mut symbols))
    })?;
    let lock =
        lock.ok_or_else(|| refused("no lock; check constellation and samples_per_symbol"))?;
    Ok((
        PyArray1::from_vec(py, symbols),
        lock.error_power,
        lock.carrier_offset,
        lock.clock_offset,
        lock.training_start,
    ))
}
