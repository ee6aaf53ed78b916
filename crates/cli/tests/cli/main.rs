//! The commands as a user runs them, on files that the tests make.

mod beamform;
mod classify;
mod echo;
mod equalize;
mod formats;
mod fuzz;
mod identify;
mod jobs;
mod linear;
mod refusals;
mod streams;
#[path = "../support/mod.rs"]
mod support;
mod tables;

use std::fs;

use adaptive::Scalar;
use simulate::{Random, convolve};
use support::Folder;

const PLANT: [f64; 3] = [0.5, 0.25, -0.125];

/// White input, and that input through [`PLANT`] with noise 60 dB down.
fn signals<T: Scalar>(len: usize) -> (Vec<T>, Vec<T>) {
    let mut random = Random::new(1);
    let input = random.white(len, 0.1);
    let mut desired = convolve(&input, &PLANT.map(Scalar::convert));
    random.add_noise(&mut desired, 1e-4);
    (input, desired)
}

#[track_caller]
fn assert_near<T: Scalar>(values: &[T], expected: &[T], tolerance: f64) {
    assert_eq!(values.len(), expected.len());
    for (&value, &expected) in values.iter().zip(expected) {
        assert!(
            (value - expected).convert::<T::Wide>().peak() <= tolerance,
            "{value} ≠ {expected}"
        );
    }
}

impl Folder {
    /// With `x.npy` and `d.npy` from [`signals`].
    fn with_signals(len: usize) -> Self {
        let (folder, (input, desired)) = (Self::new(), signals::<f64>(len));
        folder.save_npy("x.npy", &input);
        folder.save_npy("d.npy", &desired);
        folder
    }

    fn filter(&self, arguments: &str) -> std::process::Output {
        self.run(&format!("filter {arguments}"))
    }

    fn save(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn save_wav(&self, name: &str, sample_rate: u32, bits: u16, channels: &[&[f64]]) {
        let spec = hound::WavSpec {
            channels: channels.len() as u16,
            sample_rate,
            bits_per_sample: bits,
            sample_format: hound::SampleFormat::Int,
        };
        let mut writer = hound::WavWriter::create(self.path(name), spec).unwrap();
        for n in 0..channels[0].len() {
            for channel in channels {
                writer.write_sample((channel[n] * 2f64.powi(i32::from(bits) - 1)) as i32).unwrap();
            }
        }
        writer.finalize().unwrap();
    }
}
