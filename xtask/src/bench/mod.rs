//! `cargo xtask bench`.

mod batch;
mod commands;
mod compositions;
mod job;

use std::io::Write;

use adaptive::{Complex32, Complex64, ConjugateGradient, Isa, Lms, Nlms, Rls};
use anyhow::{Context, Result, ensure};
use catalog::{MethodName, Parameters, Sample};

use crate::methods::every_method;
use commands::{Interface, Programs};
pub use job::{Call, Input, Job};

const CALLS: [Call; 4] = [Call::Whole, Call::Blocks(160), Call::Blocks(16), Call::Step];
const WHOLE: &[Call] = &[Call::Whole];

#[derive(clap::Args)]
pub struct Options {
    /// A row must match each selector; commas mean "or". For example: nlms,cg f32 whole
    selectors: Vec<String>,
    /// Sizes, in place of each row's usual ones: taps, or samples and rows for the `liapunov-*` commands
    #[arg(long, value_delimiter = ',')]
    sizes: Vec<usize>,
    /// The input signal of the supervised filters
    #[arg(long, default_value = "white")]
    input: Input,
    /// An instruction set, in place of the fastest: avx512, avx2, neon or scalar
    #[arg(long)]
    isa: Option<String>,
    /// The time to spend repeating each row
    #[arg(long, default_value_t = 0.12)]
    seconds: f64,
}

struct Bench<'a> {
    options: &'a Options,
    isa: Isa,
    rows: usize,
}

pub fn run(options: &Options) -> Result<()> {
    let isa = Isa::available()
        .find(|isa| options.isa.as_ref().is_none_or(|name| name == isa.name()))
        .context("this processor does not have that instruction set")?;
    println!("method\tscalar\tsize\tcall\tisa\tns_per_sample");
    let mut bench = Bench { options, isa, rows: 0 };
    bench.supervised::<f32>()?;
    bench.supervised::<f64>()?;
    bench.supervised::<Complex32>()?;
    bench.supervised::<Complex64>()?;
    if bench.is_on_fastest() && options.input == Input::White {
        bench.banks::<f32>()?;
        bench.banks::<f64>()?;
        bench.banks::<Complex32>()?;
        bench.banks::<Complex64>()?;
        bench.compositions()?;
        bench.programs()?;
    }
    ensure!(bench.rows > 0, "no row matches {:?}", options.selectors);
    Ok(())
}

/// Enough samples for any method whose work grows with the taps to converge.
fn linear(taps: usize) -> usize {
    (32 * taps).max(32_768)
}

/// The sizes at which a method is timed, and the samples that it gets.
fn plan(parameters: &Parameters) -> (&'static [usize], fn(usize) -> usize) {
    use MethodName::*;
    const LONG: &[usize] = &[5, 11, 16, 31, 32, 64, 100, 128, 256, 1000, 1024, 4096];
    const SHORT: &[usize] = &[5, 8, 11, 16, 31, 32, 64, 100, 128, 256];
    fn quadratic(taps: usize) -> usize {
        (16 * taps).max(65_536 / taps.max(1))
    }
    match parameters.method {
        Cg if parameters.update_every.is_some() => (&LONG[8..], quadratic),
        Cg | Sd => (&[5, 8, 11, 16, 31, 32, 64, 100, 128, 256, 1000, 1024, 4096], |taps| {
            quadratic(taps).min(4 * taps + 4096)
        }),
        Rls => (SHORT, quadratic),
        Sliding => (&SHORT[..7], |taps| 40 * taps.max(32)),
        Lattice => (&LONG[..11], quadratic),
        Lasso | SparseLasso | NnLasso => (&LONG[..11], |taps| 2 * quadratic(taps)),
        Partitioned => (&[1000, 1024, 2048, 4096], |taps| 2 * linear(taps)),
        Nlms | Lms if parameters.sign.is_none() => (LONG, linear),
        _ => (&LONG[..11], |taps| 8 * linear(taps)),
    }
}

impl Bench<'_> {
    fn is_on_fastest(&self) -> bool {
        self.isa.name() == Isa::best().name()
    }

    fn supervised<T: Sample>(&mut self) -> Result<()> {
        for (k, (name, parameters)) in every_method(1).iter().enumerate() {
            // Only these take all their kernels from the set that the filter is given.
            let follows_isa = ["lms", "nlms", "rls", "cg", "sd"].contains(&&name[..]);
            if T::filter(2.into(), parameters).is_ok() && (follows_isa || self.is_on_fastest()) {
                let (sizes, samples) = plan(parameters);
                self.rows([name, T::NAME], sizes, &CALLS, samples, |job| {
                    job.nanoseconds::<T>(&every_method(job.size)[k].1)
                })?;
            }
        }
        Ok(())
    }

    fn banks<T: Sample>(&mut self) -> Result<()> {
        let (sizes, samples) = (&[5, 8, 16, 32], |_| 1920);
        for (suffix, threads, calls) in [("", false, &CALLS[..]), ("-threads", true, &CALLS[..2])] {
            self.rows([&format!("bank-nlms{suffix}"), T::NAME], sizes, calls, samples, |job| {
                job.bank::<T>(Nlms::default(), threads)
            })?;
            self.rows([&format!("bank-rls{suffix}"), T::NAME], sizes, calls, samples, |job| {
                job.bank::<T>(Rls::default(), threads)
            })?;
        }
        Ok(())
    }

    /// All that is built around the filters, and the batch methods. `gsc4` has four constraints.
    fn compositions(&mut self) -> Result<()> {
        let (cg, long) = (ConjugateGradient::default(), |_| 32_768);
        self.rows(["sgd-cma", "c32"], &[11, 31], &CALLS, long, |job| {
            job.blind(Lms::default(), false)
        })?;
        self.rows(["cgclf-cma", "c32"], &[11, 31], &CALLS, long, |job| job.blind(cg, false))?;
        self.rows(["echo", "f32"], &[2048, 4096], &CALLS[..2], |_| 160_000, Job::echo)?;
        self.rows(["filtered-x", "f32"], &[64, 256], &[Call::Step], long, Job::filtered_x)?;
        for count in [1, 2, 4, 8] {
            let key = [&format!("gsc{count}"), "c32"];
            self.rows(
                key,
                &[16, 64, 256, 1024],
                &[Call::Step],
                |_| 4096,
                |job| job.constrained(count),
            )?;
        }
        for (name, threads) in [("ensemble", 1), ("ensemble-threads", 0)] {
            self.rows([name, "f64"], &[16], WHOLE, |_| 2000, |job| job.ensemble(threads))?;
        }
        self.rows(["classifier", "f64"], &[100], WHOLE, |_| 200_000, batch::classifier)?;
        self.rows(["cg-dense", "f64"], &[64, 1024], WHOLE, |_| 0, batch::dense_solver)?;
        for (name, shuffled) in [("cg-sparse", false), ("cg-shuffled", true)] {
            self.rows(
                [name, "f64"],
                &[65_536],
                WHOLE,
                |_| 0,
                |job| batch::sparse_solver(job, shuffled),
            )?;
        }
        Ok(())
    }

    /// One long job through each interface, and each command on a file and on ten times as much.
    fn programs(&mut self) -> Result<()> {
        let programs = Programs::find()?;
        for (method, samples) in [("nlms", 1 << 23), ("cg", 1 << 20)] {
            for interface in programs.interfaces() {
                let time = |job| programs.filter(job, method, interface);
                self.rows(
                    [&format!("{}-{method}", interface.name()), "f32"],
                    &[16, 64, 256],
                    WHOLE,
                    |_| samples,
                    time,
                )?;
            }
        }
        if programs.interfaces().any(|interface| interface == Interface::CommandLine) {
            for (name, arguments) in commands::COMMANDS {
                let time = |job| programs.command(job, arguments);
                self.rows(
                    [&format!("liapunov-{name}"), "file"],
                    &[200_000, 2_000_000],
                    WHOLE,
                    |size| size,
                    time,
                )?;
            }
        }
        Ok(())
    }

    fn rows(
        &mut self,
        [name, scalar]: [&str; 2],
        usual_sizes: &[usize],
        calls: &[Call],
        samples: impl Fn(usize) -> usize,
        time: impl Fn(Job) -> Result<f64>,
    ) -> Result<()> {
        let Options { selectors, sizes, input, seconds, .. } = self.options;
        for &size in if sizes.is_empty() { usual_sizes } else { sizes } {
            for &call in calls {
                let key = [name, scalar, &size.to_string(), &call.to_string(), self.isa.name()];
                if selectors.iter().all(|any| any.split(',').any(|word| key.contains(&word))) {
                    let job = Job {
                        size,
                        samples: samples(size),
                        call,
                        input: *input,
                        isa: self.isa,
                        seconds: *seconds,
                    };
                    // A row that has not learned has no time, and the others go on.
                    let time = time(job)
                        .map_or_else(|error| format!("{error:#}"), |time| format!("{time:.1}"));
                    writeln!(std::io::stdout(), "{}\t{time}", key.join("\t"))?;
                    self.rows += 1;
                }
            }
        }
        Ok(())
    }
}
