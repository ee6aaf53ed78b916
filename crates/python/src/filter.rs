//! `Filter`, with or without constraints.

use std::iter::zip;

use adaptive::{Complex32, Complex64, Scalar, Shape, check_length};
use catalog::{AnyFilter, MethodName, Parameters, Sample};
use constrained::Constraints;
use numpy::{Element, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::calls::{CHUNK, Keywords, names, parameters, refused, released};

enum Typed {
    F32(Box<dyn AnyFilter<f32>>),
    F64(Box<dyn AnyFilter<f64>>),
    C32(Box<dyn AnyFilter<Complex32>>),
    C64(Box<dyn AnyFilter<Complex64>>),
}

/// The same code for whichever type the filter has.
macro_rules! each {
    ($typed:expr, $filter:ident => $body:expr) => {
        match $typed {
            Typed::F32($filter) => $body,
            Typed::F64($filter) => $body,
            Typed::C32($filter) => $body,
            Typed::C64($filter) => $body,
        }
    };
}

/// Each column of `C`, with its response.
type Equations = Option<Vec<(Vec<Complex64>, Complex64)>>;

fn build<T: Sample>(
    shape: Shape,
    parameters: &Parameters,
    equations: Equations,
) -> PyResult<Box<dyn AnyFilter<T>>> {
    let Some(equations) = equations else { return T::filter(shape, parameters).map_err(refused) };
    let constraints = equations.iter().fold(
        Constraints::new(shape.weights()),
        |constraints, (column, response)| {
            constraints
                .with(&column.iter().map(|c| c.convert()).collect::<Vec<T>>(), response.convert())
        },
    );
    catalog::constrained_filter(shape, &constraints, parameters).map_err(refused)
}

#[pyclass]
pub struct Filter(Typed, Shape);

#[pymethods]
impl Filter {
    #[new]
    fn new(
        dtype: &str,
        taps: usize,
        channels: usize,
        method: &str,
        keywords: Keywords,
        equations: Equations,
    ) -> PyResult<Self> {
        let (shape, parameters) = (Shape { taps, channels }, &parameters(method, &keywords)?);
        let typed = match dtype {
            "float32" => Typed::F32(build(shape, parameters, equations)?),
            "float64" => Typed::F64(build(shape, parameters, equations)?),
            "complex64" => Typed::C32(build(shape, parameters, equations)?),
            "complex128" => Typed::C64(build(shape, parameters, equations)?),
            _ => {
                return Err(refused(format!(
                    "dtype is {dtype}, but must be float32, float64, complex64 or complex128"
                )));
            }
        };
        Ok(Self(typed, shape))
    }

    fn process(
        &mut self,
        x: &Bound<PyAny>,
        d: &Bound<PyAny>,
        y: &Bound<PyAny>,
        e: &Bound<PyAny>,
    ) -> PyResult<()> {
        each!(&mut self.0, filter => process(&mut **filter, self.1, [x, d, y, e]))
    }

    fn taps<'py>(&self, py: Python<'py>) -> Bound<'py, PyAny> {
        each!(&self.0, filter => PyArray1::from_vec(py, filter.taps()).into_any())
    }

    fn start_from(&mut self, taps: &Bound<PyAny>) -> PyResult<()> {
        each!(&mut self.0, filter => filter.start_from(taps.extract::<PyReadonlyArray1<_>>()?.as_slice()?).map_err(refused))
    }

    fn set_frozen(&mut self, frozen: bool) {
        each!(&mut self.0, filter => filter.set_frozen(frozen));
    }

    fn reset(&mut self) {
        each!(&mut self.0, filter => filter.reset());
    }

    fn position(&self) -> u64 {
        each!(&self.0, filter => filter.position())
    }

    fn save(&self) -> PyResult<String> {
        each!(&self.0, filter => filter.save().map_err(refused))
    }

    fn load(&mut self, saved: &str) -> PyResult<()> {
        each!(&mut self.0, filter => filter.load(saved).map_err(refused))
    }
}

fn process<T: Sample + Element>(
    filter: &mut dyn AnyFilter<T>,
    shape: Shape,
    arrays: [&Bound<PyAny>; 4],
) -> PyResult<()> {
    let (py, [x, d, y, e]) = (arrays[0].py(), arrays.map(|array| array.cast::<PyArray1<T>>()));
    let (x, d, mut y, mut e) =
        (x?.try_readonly()?, d?.try_readonly()?, y?.try_readwrite()?, e?.try_readwrite()?);
    let (x, d, y, e) = (x.as_slice()?, d.as_slice()?, y.as_slice_mut()?, e.as_slice_mut()?);
    check_length("x", x, d.len() * shape.channels).map_err(refused)?;
    // A long filter can take milliseconds over a sample.
    let chunk = if shape.weights() > 512 { CHUNK / 8 } else { CHUNK };
    released(py, |watch| {
        let inputs = zip(x.chunks(chunk * shape.channels), d.chunks(chunk));
        for ((x, d), (y, e)) in zip(inputs, zip(y.chunks_mut(chunk), e.chunks_mut(chunk))) {
            watch.tick();
            filter.process(x, d, e)?;
            zip(y, zip(d, e)).for_each(|(y, (&d, e))| *y = d - *e);
        }
        Ok::<_, catalog::Error>(())
    })
}

#[pyfunction]
pub fn methods() -> Vec<String> {
    names::<MethodName>()
}
