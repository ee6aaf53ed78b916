//! Times what is built around the filters.

use std::hint::black_box;

use adaptive::{
    Bank, BankMethod, Complex32, ConjugateGradient, Filter, FilteredX, Method, Nlms, Scalar, Shape,
};
use anyhow::{Result, ensure};
use blind_cma::{Blind, Constellation};
use constrained::{ConstrainedFilter, Constraints};
use simulate::{Ensemble, Identification, Random, convolve, power};

use super::Job;

impl Job {
    /// A blind filter on QPSK through a three-tap channel, with or without a constraint
    /// on its middle tap.
    pub fn blind(self, method: impl Method<Complex32> + Copy, constrained: bool) -> Result<f64> {
        let (random, taps) = (&mut Random::new(self.size as u64), self.size);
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
        let time = self.best_time(self.samples, || {
            let mut filter = settings.clone().filter(taps, method)?;
            let mut calls =
                black_box(&input).chunks(self.chunk()).zip(output.chunks_mut(self.chunk()));
            Ok(calls.try_for_each(|(x, y)| filter.process(x, y))?)
        })?;
        let dispersion: Vec<f32> =
            output[self.samples / 2..].iter().map(|y| y.norm_sqr() - 1.0).collect();
        ensure!(power(&dispersion) < 0.01, "the eye is not open");
        Ok(time)
    }

    /// NLMS on snapshots under `count` random constraints, for the cost of those.
    pub fn constrained(self, count: usize) -> Result<f64> {
        let (random, taps) = (&mut Random::new(self.size as u64), self.size);
        let constraints = (0..count)
            .fold(Constraints::<Complex32>::new(taps), |all, _| all.look(&random.plant(taps)));
        let filter =
            ConstrainedFilter::new(Shape::regressors(taps), &constraints, Nlms::default())?;
        let input = random.white(self.samples + taps, 1.0);
        self.best_time(self.samples, || {
            let mut filter = filter.clone();
            Ok(input.windows(taps).try_for_each(|x| filter.output(x).map(|y| _ = black_box(y)))?)
        })
    }

    /// For each sample of each of 256 filters.
    pub fn bank<T: Scalar>(self, method: impl BankMethod, threads: bool) -> Result<f64> {
        const FILTERS: usize = 256;
        let (random, size) = (&mut Random::new(self.size as u64), FILTERS * self.chunk());
        let mut signals = [Vec::new(), Vec::new()];
        for _ in 0..FILTERS {
            let input = random.white::<T>(self.samples, 1.0);
            signals[1].extend(convolve(&input, &random.plant(self.size)));
            signals[0].extend(input);
        }
        random.add_noise(&mut signals[1], 0.01);
        let place = |k: usize| {
            k % size / self.chunk() * self.samples + k / size * self.chunk() + k % self.chunk()
        };
        let [input, desired] =
            signals.map(|signal| (0..signal.len()).map(|k| signal[place(k)]).collect::<Vec<T>>());
        let (mut bank, mut error) = (Bank::new(FILTERS, self.size, method)?, desired.clone());
        let process = if threads { Bank::process_in_parallel } else { Bank::process };
        let time = self.best_time(input.len(), || {
            bank.reset();
            let mut calls =
                input.chunks(size).zip(desired.chunks(size)).zip(error.chunks_mut(size));
            Ok(calls.try_for_each(|((x, d), e)| process(&mut bank, x, d, e))?)
        })?;
        let last = error.len() - FILTERS;
        self.require_learning(&desired[last..], &error[last..]).map(|()| time)
    }

    /// The echo canceller at 16 kHz, with a tail of `taps`, on a room that fades over them.
    pub fn echo(self) -> Result<f64> {
        let random = &mut Random::new(0);
        let (far, mut room) =
            (random.white::<f32>(self.samples, 0.1), random.plant::<f32>(self.size));
        room.iter_mut().enumerate().for_each(|(k, tap)| {
            *tap *= if k < 200 { 0.0 } else { 1e-3f32.powf(k as f32 / self.size as f32) }
        });
        let (microphone, mut clean) = (convolve(&far, &room), far.clone());
        let time = self.best_time(self.samples, || {
            let (mut canceller, size) =
                (echo::Canceller::with_tail(16_000, self.size as f64 / 16_000.0)?, self.chunk());
            let mut calls =
                far.chunks(size).zip(microphone.chunks(size)).zip(clean.chunks_mut(size));
            Ok(calls.try_for_each(|((x, d), e)| canceller.process(x, d, e))?)
        })?;
        let half = self.samples / 2;
        self.require_learning(&microphone[half..], &clean[half..]).map(|()| time)
    }

    /// NLMS through a secondary path that is a delay of 16 samples.
    pub fn filtered_x(self) -> Result<f64> {
        let (random, path) = (&mut Random::new(0), [vec![0.0; 16], vec![1.0]].concat());
        let reference = random.white::<f32>(self.samples, 1.0);
        let noise = convolve(&convolve(&reference, &random.plant(self.size)), &path);
        let mut heard = Vec::new();
        let time = self.best_time(self.samples, || {
            let mut control = FilteredX::new(self.size, &path, Nlms::default())?;
            heard = [&noise[..], &[0.0; 16]].concat();
            for (n, &x) in reference.iter().enumerate() {
                heard[n + 16] += control.drive(x)?;
                control.learn(heard[n])?;
            }
            Ok(())
        })?;
        let last = self.samples - 1000..self.samples;
        self.require_learning(&noise[last.clone()], &heard[last]).map(|()| time)
    }

    /// For each sample of 256 trials of CG-CLF, with their signals, on so many threads, or with 0 on all.
    pub fn ensemble(self, threads: usize) -> Result<f64> {
        let (ensemble, scenario) = (
            Ensemble { trials: 256, seed: 1 },
            Identification { taps: self.size, noise_variance: 1e-4 },
        );
        let filter = Filter::<f64, _>::new(self.size, ConjugateGradient::default())?;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        self.best_time(ensemble.trials * self.samples, || {
            let curve =
                pool.install(|| ensemble.learning_curve(&filter, &scenario, self.samples))?;
            self.require_learning(&[1.0], &[curve[self.samples - 1].sqrt()])
        })
    }
}
