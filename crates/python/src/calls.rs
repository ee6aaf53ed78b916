//! What every call from Python needs: errors, names, and a way to be stopped.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::{Duration, Instant};

use catalog::Parameters;
use clap::ValueEnum;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

/// The samples between looks at the clock.
pub const CHUNK: usize = 2048;

pub fn refused(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// Lets Ctrl-C stop long work.
pub struct Watch(Instant);

impl Watch {
    /// If there has been a signal, this unwinds to [`released`], as the library's loops have no other way out.
    pub fn tick(&mut self) {
        if self.0.elapsed() > Duration::from_millis(50) {
            Python::attach(|py| py.check_signals())
                .unwrap_or_else(|signal| resume_unwind(Box::new(signal)));
            self.0 = Instant::now();
        }
    }
}

/// Does `work` without the GIL.
pub fn released<R: Send, E: Display>(
    py: Python,
    work: impl FnOnce(&mut Watch) -> Result<R, E> + Send,
) -> PyResult<R> {
    py.detach(|| match catch_unwind(AssertUnwindSafe(|| work(&mut Watch(Instant::now())))) {
        Ok(result) => result.map_err(refused),
        Err(payload) => {
            Err(*payload.downcast::<PyErr>().unwrap_or_else(|panic| resume_unwind(panic)))
        }
    })
}

/// Has `process` turn each `width` values of `input` into one output, a chunk at a time and without the GIL.
pub fn streamed<X: Sync, Y: Clone + Default + Send, E: Display>(
    py: Python,
    input: &[X],
    width: usize,
    mut process: impl FnMut(&[X], &mut [Y]) -> Result<(), E> + Send,
) -> PyResult<Vec<Y>> {
    let mut output = vec![Y::default(); input.len() / width];
    released(py, |watch| {
        input.chunks(CHUNK * width).zip(output.chunks_mut(CHUNK)).try_for_each(|(input, output)| {
            watch.tick();
            process(input, output)
        })
    })
    .map(|()| output)
}

/// One of the command line's names for this `argument`.
pub fn named<V: ValueEnum>(argument: &str, name: &str) -> PyResult<V> {
    V::from_str(&name.replace('_', "-"), true).map_err(|_| {
        refused(format!("{argument} is {name:?}, but must be one of {}", names::<V>().join(", ")))
    })
}

pub fn names<V: ValueEnum>() -> Vec<String> {
    V::value_variants()
        .iter()
        .filter_map(|value| Some(value.to_possible_value()?.get_name().into()))
        .collect()
}

/// Keyword arguments, each as JSON.
pub type Keywords = BTreeMap<String, String>;

pub fn parameters(method: &str, keywords: &Keywords) -> PyResult<Parameters> {
    let fields: Vec<String> =
        keywords.iter().map(|(name, value)| format!("{name:?}: {value}")).collect();
    let parse = |fields: &[String]| {
        serde_json::from_str::<Parameters>(&format!("{{{}}}", fields.join(",")))
    };
    // One at a time first, so that an error can name its argument.
    for (name, field) in keywords.keys().zip(fields.chunks(1)) {
        parse(field).map_err(|error| {
            let message = error.to_string();
            PyTypeError::new_err(format!(
                "{name}: {}",
                message.split(" at line").next().unwrap_or_default()
            ))
        })?;
    }
    Ok(Parameters { method: named("method", method)?, ..parse(&fields).map_err(refused)? })
}
