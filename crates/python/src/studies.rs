//! Simulated and predicted convergence.

use adaptive::require;
use catalog::{Error, Sample};
use pyo3::prelude::*;
use simulate::{Ensemble, Equalization, Identification, Scenario, Trial, mean_curve};
use sparse_l1::{Model, Recursion};

use crate::calls::{Keywords, parameters, released};

/// Dozens of trials are held at once.
const MAX_SAMPLES: usize = 1_000_000;

fn check_samples(samples: usize) -> Result<f64, adaptive::Error> {
    require("samples", samples as f64, (1..=MAX_SAMPLES).contains(&samples), "from 1 to a million")
}

#[pyfunction]
pub fn learning_curve(
    py: Python,
    sizes: [usize; 4],
    method: &str,
    keywords: Keywords,
    noise_variance: f64,
    channel: Option<(Vec<f64>, usize)>,
) -> PyResult<Vec<f64>> {
    let ([taps, samples, trials, seed], parameters) = (sizes, parameters(method, &keywords)?);
    released(py, |watch| {
        check_samples(samples)?;
        require("trials", trials as f64, trials > 0, "at least 1")?;
        require(
            "noise_variance",
            noise_variance,
            (0.0..1e100).contains(&noise_variance),
            "finite, and at least 0",
        )?;
        let scenario: Box<dyn Scenario<f64>> = match channel {
            Some((channel, delay)) => {
                require("delay", delay as f64, delay < samples, "under the number of samples")?;
                Box::new(Equalization { channel, noise_variance, delay })
            }
            None => Box::new(Identification { taps, noise_variance }),
        };
        let curves = Ensemble { trials, seed: seed as u64 }.run(|random| {
            let mut filter = f64::filter(taps.into(), &parameters)?;
            let (Trial { input, desired }, mut error) =
                (scenario.trial(random, samples), vec![0.0; samples]);
            filter.process(&input, &desired, &mut error)?;
            Ok::<_, Error>(error.into_iter().map(|e| e * e).collect::<Vec<_>>())
        });
        let mut failure = Ok(());
        let mean = mean_curve(
            curves
                .inspect(|_| watch.tick())
                .map_while(|curve| curve.map_err(|e| failure = Err(e)).ok()),
        );
        failure.map(|()| mean)
    })
}

#[pyfunction]
pub fn sparse_forecast(
    py: Python,
    plant: Vec<f64>,
    autocorrelation: Vec<f64>,
    samples: usize,
    values: [f64; 5],
) -> PyResult<(Vec<Vec<f64>>, Vec<f64>)> {
    let [step_size, penalty, noise_variance, jitter_variance, start] = values;
    let model =
        Model { autocorrelation, noise_variance, jitter_variance, step_size, penalty, start };
    let forecast = released(py, |watch| {
        check_samples(samples)?;
        let watch = std::cell::RefCell::new(watch);
        model.forecast(Recursion::default(), samples, |_| {
            watch.borrow_mut().tick();
            plant.clone()
        })
    })?;
    Ok((forecast.mean_weights, forecast.excess_error))
}
