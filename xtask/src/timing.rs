//! Times one filter on one job.

use std::hint::black_box;
use std::time::{Duration, Instant};

use adaptive::{Bank, BankMethod, Complex32, Filter, FilteredX, Isa, Method, Nlms, Scalar, Shape};
use anyhow::{Result, ensure};
use blind_cma::{Blind, Constellation};
use constrained::{ConstrainedFilter, Constraints};
use simulate::{Random, convolve, power, reduction_db, speech_like};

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

        let time = best_time(self.samples, budget, || {
            let mut filter = Filter::new(self.taps, method)?;
            filter.set_isa(self.isa);
            self.stream(&mut filter, black_box(&input), &desired, black_box(&mut error))
        })?;

        let last = self.samples - self.samples / 10;
        let reduction = reduction_db(&desired[last..], &error[last..]);
        ensure!(self.input != Input::White || reduction > 25.0, "only {reduction:.1} dB: {self:?}");
        Ok(time)
    }

    /// The same for a blind filter on QPSK through a three-tap channel, with or without a constraint
    /// on its middle tap. It always runs on the fastest instruction set.
    pub fn blind_nanoseconds(
        self,
        method: impl Method<Complex32> + Copy,
        constrained: bool,
        budget: f64,
    ) -> Result<f64> {
        let (random, taps) = (&mut Random::new(self.taps as u64), self.taps);
        let symbols: Vec<Complex32> = (0..self.samples).map(|_| random.symbol()).collect();
        let channel =
            [(0.93, 0.0), (0.28, 0.19), (0.0, -0.1)].map(|(re, im)| Complex32::new(re, im));
        let (mut input, mut output) = (convolve(&symbols, &channel), symbols);
        random.add_noise(&mut input, 0.01);
        let mut settings = Blind::new(Constellation::qpsk());
        if constrained {
            let middle: Vec<_> = (0..taps)
                .map(|i| Complex32::from(if i == taps / 2 { 0.93 } else { 0.0 }))
                .collect();
            settings = settings.constraints(Constraints::new(taps).look(&middle));
        }
        let time = best_time(self.samples, budget, || {
            let mut filter = settings.clone().filter(taps, method)?;
            let mut calls =
                black_box(&input).chunks(self.chunk()).zip(output.chunks_mut(self.chunk()));
            Ok(calls.try_for_each(|(x, y)| filter.process(x, y))?)
        })?;
        let dispersion: Vec<f32> =
            output[self.samples / 2..].iter().map(|y| y.norm_sqr() - 1.0).collect();
        ensure!(power(&dispersion) < 0.01, "the eye is not open: {self:?}");
        Ok(time)
    }

    /// NLMS on snapshots under `count` random constraints, for the cost of those.
    pub fn constrained_nanoseconds<T: Scalar>(self, count: usize, budget: f64) -> Result<f64> {
        let (random, taps) = (&mut Random::new(self.taps as u64), self.taps);
        let constraints =
            (0..count).fold(Constraints::<T>::new(taps), |all, _| all.look(&random.plant(taps)));
        let filter =
            ConstrainedFilter::new(Shape::regressors(taps), &constraints, Nlms::default())?;
        let input = random.white(self.samples + taps, 1.0);
        best_time(self.samples, budget, || {
            let mut filter = filter.clone();
            Ok(input.windows(taps).try_for_each(|x| filter.output(x).map(|y| _ = black_box(y)))?)
        })
    }

    /// For each sample of each of 256 filters.
    pub fn bank_nanoseconds<T: Scalar>(
        self,
        method: impl BankMethod,
        threads: bool,
        budget: f64,
    ) -> Result<f64> {
        const FILTERS: usize = 256;
        let (random, size) = (&mut Random::new(self.taps as u64), FILTERS * self.chunk());
        let mut signals = [Vec::new(), Vec::new()];
        for _ in 0..FILTERS {
            let input = random.white::<T>(self.samples, 1.0);
            signals[1].extend(convolve(&input, &random.plant(self.taps)));
            signals[0].extend(input);
        }
        random.add_noise(&mut signals[1], 0.01);
        let place = |k: usize| {
            k % size / self.chunk() * self.samples + k / size * self.chunk() + k % self.chunk()
        };
        let [input, desired] =
            signals.map(|signal| (0..signal.len()).map(|k| signal[place(k)]).collect::<Vec<T>>());
        let (mut bank, mut error) = (Bank::new(FILTERS, self.taps, method)?, desired.clone());
        let process = if threads { Bank::process_in_parallel } else { Bank::process };
        let time = best_time(input.len(), budget, || {
            bank.reset();
            let mut calls =
                input.chunks(size).zip(desired.chunks(size)).zip(error.chunks_mut(size));
            Ok(calls.try_for_each(|((x, d), e)| process(&mut bank, x, d, e))?)
        })?;
        let last = error.len() - FILTERS;
        ensure!(
            reduction_db(&desired[last..], &error[last..]) > 25.0,
            "the bank has not learned: {self:?}"
        );
        Ok(time)
    }

    /// The echo canceller at 16 kHz, with a tail of `taps`, on a room that fades over them.
    pub fn echo_nanoseconds(self, budget: f64) -> Result<f64> {
        let random = &mut Random::new(0);
        let (far, mut room) =
            (random.white::<f32>(self.samples, 0.1), random.plant::<f32>(self.taps));
        room.iter_mut().enumerate().for_each(|(k, tap)| {
            *tap *= if k < 200 { 0.0 } else { 1e-3f32.powf(k as f32 / self.taps as f32) }
        });
        let (microphone, mut clean) = (convolve(&far, &room), far.clone());
        let time = best_time(self.samples, budget, || {
            let (mut canceller, size) =
                (echo::Canceller::with_tail(16_000, self.taps as f64 / 16_000.0)?, self.chunk());
            let mut calls =
                far.chunks(size).zip(microphone.chunks(size)).zip(clean.chunks_mut(size));
            Ok(calls.try_for_each(|((x, d), e)| canceller.process(x, d, e))?)
        })?;
        let half = self.samples / 2;
        ensure!(
            reduction_db(&microphone[half..], &clean[half..]) > 25.0,
            "the echo is still heard: {self:?}"
        );
        Ok(time)
    }

    /// NLMS through a secondary path that is a delay of 16 samples.
    pub fn filtered_x_nanoseconds(self, budget: f64) -> Result<f64> {
        let (random, path) = (&mut Random::new(0), [vec![0.0; 16], vec![1.0]].concat());
        let reference = random.white::<f32>(self.samples, 1.0);
        let noise = convolve(&convolve(&reference, &random.plant(self.taps)), &path);
        let mut heard = Vec::new();
        let time = best_time(self.samples, budget, || {
            let mut control = FilteredX::new(self.taps, &path, Nlms::default())?;
            heard = [&noise[..], &[0.0; 16]].concat();
            for (n, &x) in reference.iter().enumerate() {
                heard[n + 16] += control.drive(x)?;
                control.learn(heard[n])?;
            }
            Ok(())
        })?;
        let last = self.samples - 1000..self.samples;
        ensure!(
            reduction_db(&noise[last.clone()], &heard[last]) > 25.0,
            "the noise is still heard: {self:?}"
        );
        Ok(time)
    }

    fn chunk(self) -> usize {
        match self.call {
            Call::Step => 1,
            Call::Blocks(size) => size,
            Call::Whole => self.samples,
        }
    }

    fn stream<T: Scalar, M: Method<T>>(
        self,
        filter: &mut Filter<T, M>,
        input: &[T],
        desired: &[T],
        error: &mut [T],
    ) -> Result<()> {
        if let Call::Step = self.call {
            for ((&x, &d), e) in input.iter().zip(desired).zip(error) {
                *e = filter.step(x, d)?;
            }
            return Ok(());
        }
        let size = self.chunk();
        for ((x, d), e) in input.chunks(size).zip(desired.chunks(size)).zip(error.chunks_mut(size))
        {
            filter.process(x, d, e)?;
        }
        Ok(())
    }
}

/// Nanoseconds a sample, from the fastest of at least two runs.
pub fn best_time(samples: usize, budget: f64, mut run: impl FnMut() -> Result<()>) -> Result<f64> {
    let (began, mut best, mut runs) = (Instant::now(), Duration::MAX, 0);
    while runs < 2 || began.elapsed().as_secs_f64() < budget {
        let start = Instant::now();
        run()?;
        (best, runs) = (best.min(start.elapsed()), runs + 1);
    }
    Ok(best.as_secs_f64() * 1e9 / samples as f64)
}
