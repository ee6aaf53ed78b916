use adaptive::{Filter, Method, Scalar};
use simulate::{Random, Trial, autoregressive, convolve, misalignment_db, power};

/// Input coloured by `pole`, and `path`'s answer to it with noise 30 dB down.
pub fn trial<T: Scalar>(random: &mut Random, path: &[T], pole: f64, len: usize) -> Trial<T> {
    let input = autoregressive(&random.white::<T>(len, 1.0), &[-pole]);
    let mut desired = convolve(&input, path);
    let noise = (power(&desired) / 1000.0).sqrt();
    random.add_noise(&mut desired, noise);
    Trial { input, desired }
}

pub fn run<T: Scalar>(filter: &mut Filter<T, impl Method<T>>, trial: &Trial<T>) -> Vec<T> {
    let mut error = trial.desired.clone();
    filter.process(&trial.input, &trial.desired, &mut error).unwrap();
    error
}

pub fn misalignment<T: Scalar>(method: impl Method<T>, path: &[T], trial: &Trial<T>) -> f64 {
    let mut filter = Filter::new(path.len(), method).unwrap();
    run(&mut filter, trial);
    misalignment_db(&filter.taps(), path)
}
