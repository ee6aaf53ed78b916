//! Times one filter on one job.

use std::hint::black_box;
use std::time::{Duration, Instant};

use adaptive::{Filter, Isa, Method, Scalar};
use anyhow::{Result, ensure};
use simulate::{Random, convolve, reduction_db, speech_like};

/// How the filter is called.
#[derive(Clone, Copy, Debug)]
pub enum Call {
    Step,
    Blocks(usize),
    Whole,
}

/// What it is given.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Input {
    White,
    Speech,
    /// White noise that stops after a quarter of the run
    Silence,
}

/// The identification of a random system, with noise 40 dB down.
#[derive(Clone, Copy, Debug)]
pub struct Job {
    pub taps: usize,
    pub samples: usize,
    pub call: Call,
    pub input: Input,
    pub isa: Isa,
}

impl Job {
    /// The best time per sample over repeated runs, each of which builds its filter anew.
    /// A filter that does not learn has no time.
    pub fn nanoseconds<T: Scalar>(self, method: impl Method<T> + Copy, budget: f64) -> Result<f64> {
        let random = &mut Random::new(self.taps as u64);
        let mut input: Vec<T> = match self.input {
            Input::Speech => speech_like(random, self.samples),
            _ => random.white(self.samples, 1.0),
        };
        if self.input == Input::Silence {
            input[self.samples / 4..].fill(T::zero());
        }
        let mut desired = convolve(&input, &random.plant(self.taps));
        random.add_noise(&mut desired, 0.01);
        let mut error = desired.clone();

        let (began, mut best, mut runs) = (Instant::now(), Duration::MAX, 0);
        while runs < 2 || began.elapsed().as_secs_f64() < budget {
            let start = Instant::now();
            let mut filter = Filter::new(self.taps, method)?;
            filter.set_isa(self.isa);
            self.stream(&mut filter, black_box(&input), &desired, black_box(&mut error))?;
            (best, runs) = (best.min(start.elapsed()), runs + 1);
        }

        let last = self.samples - self.samples / 10;
        let reduction = reduction_db(&desired[last..], &error[last..]);
        ensure!(self.input != Input::White || reduction > 25.0, "only {reduction:.1} dB: {self:?}");
        Ok(best.as_secs_f64() * 1e9 / self.samples as f64)
    }

    fn stream<T: Scalar, M: Method<T>>(
        self,
        filter: &mut Filter<T, M>,
        input: &[T],
        desired: &[T],
        error: &mut [T],
    ) -> Result<()> {
        let size = match self.call {
            Call::Whole => self.samples,
            Call::Blocks(size) => size,
            Call::Step => {
                for ((&x, &d), e) in input.iter().zip(desired).zip(error) {
                    *e = filter.step(x, d)?;
                }
                return Ok(());
            }
        };
        for ((x, d), e) in input.chunks(size).zip(desired.chunks(size)).zip(error.chunks_mut(size))
        {
            filter.process(x, d, e)?;
        }
        Ok(())
    }
}
