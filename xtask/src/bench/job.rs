//! What is timed, and how.

use std::fmt;
use std::hint::black_box;
use std::iter::zip;
use std::time::{Duration, Instant};

use adaptive::{Filter, Isa, Method, Scalar};
use anyhow::{Result, ensure};
use catalog::{Builder, MethodName, Parameters, Sample};
use simulate::{Random, convolve, reduction_db, speech_like};

/// How the filter is called.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Call {
    Step,
    Blocks(usize),
    Whole,
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Step => f.write_str("step"),
            Self::Blocks(size) => write!(f, "block{size}"),
            Self::Whole => f.write_str("whole"),
        }
    }
}

/// What it is given.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Input {
    White,
    Speech,
    /// White noise that stops after a quarter of the run
    Silence,
}

/// One row of the table.
#[derive(Clone, Copy, Debug)]
pub struct Job {
    /// The taps, for a filter.
    pub size: usize,
    pub samples: usize,
    pub call: Call,
    pub input: Input,
    pub isa: Isa,
    /// The time to spend repeating it.
    pub seconds: f64,
}

impl Job {
    /// Nanoseconds for each of `count` things that `run` does, from the fastest of at least two runs.
    pub fn best_time(self, count: usize, mut run: impl FnMut() -> Result<()>) -> Result<f64> {
        let (began, mut best, mut runs) = (Instant::now(), Duration::MAX, 0);
        while runs < 2 || began.elapsed().as_secs_f64() < self.seconds {
            let start = Instant::now();
            run()?;
            (best, runs) = (best.min(start.elapsed()), runs + 1);
        }
        Ok(best.as_secs_f64() * 1e9 / count as f64)
    }

    /// The samples in one call.
    pub fn chunk(self) -> usize {
        match self.call {
            Call::Step => 1,
            Call::Blocks(size) => size,
            Call::Whole => self.samples,
        }
    }

    /// The input, and its way through a random system with noise 40 dB down.
    pub fn signals<T: Scalar>(self, non_negative: bool) -> [Vec<T>; 2] {
        let random = &mut Random::new(self.size as u64);
        let mut input: Vec<T> = match self.input {
            Input::Speech => speech_like(random, self.samples),
            _ => random.white(self.samples, 1.0),
        };
        if self.input == Input::Silence {
            input[self.samples / 4..].fill(T::zero());
        }
        let mut plant = random.plant::<T>(self.size);
        plant.iter_mut().filter(|_| non_negative).for_each(|tap| *tap = T::from_real(tap.peak()));
        let mut desired = convolve(&input, &plant);
        random.add_noise(&mut desired, 0.01);
        [input, desired]
    }

    /// The time per sample to build a filter and identify that system.
    pub fn nanoseconds<T: Sample>(self, parameters: &Parameters) -> Result<f64> {
        let [input, desired] =
            self.signals::<T>(matches!(parameters.method, MethodName::Nnlms | MethodName::NnLasso));
        let (mut error, size) = (desired.clone(), self.chunk());
        let time = self.best_time(self.samples, || {
            let (input, error) = (black_box(&input[..]), black_box(&mut error[..]));
            // `step` is compiled here for the five classic methods. The others get calls of one sample.
            if self.call == Call::Step {
                let steps = Steps { job: self, input, desired: &desired, error };
                if let Ok(result) = parameters.build_classic(steps) {
                    return result;
                }
            }
            let mut filter = T::filter(self.size.into(), parameters)?;
            filter.set_isa(self.isa);
            let mut calls =
                zip(zip(input.chunks(size), desired.chunks(size)), error.chunks_mut(size));
            Ok(calls.try_for_each(|((x, d), e)| filter.process(x, d, e))?)
        })?;
        let last = self.samples - self.samples / 10;
        self.require_learning(&desired[last..], &error[last..]).map(|()| time)
    }

    /// A filter that does not learn from white noise gets no time.
    pub fn require_learning<T: Scalar>(self, desired: &[T], error: &[T]) -> Result<()> {
        let reduction = reduction_db(desired, error);
        ensure!(self.input != Input::White || reduction > 25.0, "only {reduction:.1} dB");
        Ok(())
    }
}

struct Steps<'a, T> {
    job: Job,
    input: &'a [T],
    desired: &'a [T],
    error: &'a mut [T],
}

impl<T: Scalar> Builder<T> for Steps<'_, T> {
    type Output = Result<()>;

    fn build<M: Method<T>>(self, method: M) -> Result<()> {
        let mut filter = Filter::new(self.job.size, method)?;
        filter.set_isa(self.job.isa);
        for ((&x, &d), e) in zip(zip(self.input, self.desired), self.error) {
            *e = filter.step(x, d)?;
        }
        Ok(())
    }
}
