//! `cargo xtask bench`.

use std::io::Write;

use adaptive::{
    AffineProjection, Complex32, Complex64, ConjugateGradient, Isa, Lattice, Lms, Method, Nlms,
    Partitioned, Real, Rls, Scalar, Sign, SlidingWindow, SteepestDescent,
};
use anyhow::{Context, Result, ensure};
use sparse_l1::{Lasso, Nnlms, Proportionate, ZeroAttracting};

use crate::batch_timing;
use crate::timing::{Call, Input, Job};

const LINEAR_SIZES: [usize; 5] = [16, 64, 256, 1024, 4096];
const QUADRATIC_SIZES: [usize; 6] = [8, 16, 32, 64, 128, 256];
const CALLS: [(&str, Call); 4] = [
    ("whole", Call::Whole),
    ("block160", Call::Blocks(160)),
    ("block16", Call::Blocks(16)),
    ("step", Call::Step),
];

#[derive(clap::Args)]
pub struct Options {
    /// A row must match each selector; commas mean "or". For example: nlms,cg f32 whole
    selectors: Vec<String>,
    /// Tap counts, in place of each method's usual ones
    #[arg(long, value_delimiter = ',')]
    taps: Vec<usize>,
    /// The input signal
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

fn linear(taps: usize) -> usize {
    (32 * taps).max(32_768)
}

pub fn run(options: &Options) -> Result<()> {
    let isa = Isa::available()
        .find(|isa| options.isa.as_ref().is_none_or(|name| name == isa.name()))
        .context("this processor does not have that instruction set")?;
    println!("method\tscalar\ttaps\tcall\tisa\tns_per_sample");
    let mut bench = Bench { options, isa, rows: 0 };
    bench.scalar::<f32>()?;
    bench.scalar::<f64>()?;
    bench.scalar::<Complex32>()?;
    bench.scalar::<Complex64>()?;
    bench.real::<f32>()?;
    bench.real::<f64>()?;
    bench.compositions()?;
    ensure!(bench.rows > 0, "no row matches {:?}", options.selectors);
    Ok(())
}

impl Bench<'_> {
    fn scalar<T: Scalar>(&mut self) -> Result<()> {
        let quadratic = |taps: usize| (16 * taps).max(65_536 / taps.max(1));
        self.method::<T>("lms", Lms::default(), &LINEAR_SIZES, linear)?;
        self.method::<T>("nlms", Nlms::default(), &LINEAR_SIZES, linear)?;
        self.method::<T>("rls", Rls::default(), &QUADRATIC_SIZES, quadratic)?;
        self.method::<T>("sd", SteepestDescent::default(), &QUADRATIC_SIZES, quadratic)?;
        self.method::<T>("lasso", Lasso::default(), &LINEAR_SIZES[..4], quadratic)?;
        self.method::<T>(
            "cg",
            ConjugateGradient::default(),
            &[8, 16, 32, 64, 128, 256, 1024, 4096],
            |taps| quadratic(taps).min(3 * taps + 4096),
        )?;
        self.rows("block-cg", T::NAME, &LINEAR_SIZES[2..], &CALLS, quadratic, |job, seconds| {
            job.nanoseconds::<T>(
                ConjugateGradient::default().update_every(job.taps.div_ceil(8)),
                seconds,
            )
        })?;
        self.method::<T>("lattice", Lattice::default(), &LINEAR_SIZES[..4], quadratic)?;
        self.method::<T>("sliding", SlidingWindow::default(), &QUADRATIC_SIZES[..4], |taps| {
            40 * taps.max(32)
        })?;
        self.method::<T>("apa", AffineProjection::default(), &LINEAR_SIZES[..4], linear)?;
        self.method::<T>("leaky-lms", Lms::default().leakage(1e-6), &LINEAR_SIZES[..4], linear)?;
        self.method::<T>(
            "sign-lms",
            Lms::default().sign(Sign::Error),
            &LINEAR_SIZES[..4],
            |taps| 2 * linear(taps),
        )?;
        for frame in [64, 160, 256] {
            let method = Partitioned::default().update_every(frame);
            self.method::<T>(&format!("partitioned{frame}"), method, &[2048, 4096], |taps| {
                2 * linear(taps)
            })?;
        }
        let (sizes, calls) = (&[4, 8, 16, 32], &[CALLS[0], CALLS[3]]);
        for (suffix, threads) in [("", false), ("-threads", true)] {
            let calls = &calls[..2 - usize::from(threads)];
            self.rows(
                &format!("bank-nlms{suffix}"),
                T::NAME,
                sizes,
                calls,
                |_| 2000,
                |job, s| job.bank_nanoseconds::<T>(Nlms::default(), threads, s),
            )?;
            self.rows(
                &format!("bank-rls{suffix}"),
                T::NAME,
                sizes,
                calls,
                |_| 2000,
                |job, s| job.bank_nanoseconds::<T>(Rls::default(), threads, s),
            )?;
        }
        Ok(())
    }

    fn real<R: Real>(&mut self) -> Result<()> {
        self.method::<R>("l1-nnlms", Nnlms::default(), &LINEAR_SIZES, linear)?;
        self.method::<R>("ipnlms", Proportionate::default(), &LINEAR_SIZES, linear)?;
        self.method::<R>("za-lms", ZeroAttracting::za(), &LINEAR_SIZES, linear)
    }

    /// Blind and constrained filters, and the batch methods. `gsc4` has four constraints.
    fn compositions(&mut self) -> Result<()> {
        if self.isa.name() != Isa::best().name() || self.options.input != Input::White {
            return Ok(());
        }
        let (cg, long) = (ConjugateGradient::default(), |_| 32_768);
        self.rows("sgd-cma", "c32", &[11, 31], &CALLS, long, |job, s| {
            job.blind_nanoseconds(Lms::default(), false, s)
        })?;
        self.rows("cgclf-cma", "c32", &[11, 31], &CALLS, long, |job, s| {
            job.blind_nanoseconds(cg, false, s)
        })?;
        let whole = &CALLS[..1];
        self.rows("echo", "f32", &[2048, 4096], &CALLS[..2], |_| 160_000, Job::echo_nanoseconds)?;
        self.rows("filtered-x", "f32", &[64, 256], &CALLS[3..], long, Job::filtered_x_nanoseconds)?;
        self.rows("classifier", "f64", &[100], whole, |_| 200_000, batch_timing::classifier)?;
        self.rows("cg-dense", "f64", &[64, 1024], whole, |_| 0, batch_timing::dense_solver)?;
        for (name, shuffled) in [("cg-sparse", false), ("cg-shuffled", true)] {
            let time = |job, seconds| batch_timing::sparse_solver(job, shuffled, seconds);
            self.rows(name, "f64", &[65_536], whole, |_| 0, time)?;
        }
        for count in [1, 2, 4, 8] {
            let time = |job: Job, seconds| job.constrained_nanoseconds::<Complex32>(count, seconds);
            self.rows(
                &format!("gsc{count}"),
                "c32",
                &[16, 64, 256, 1024],
                &CALLS[..1],
                |_| 4096,
                time,
            )?;
        }
        Ok(())
    }

    fn method<T: Scalar>(
        &mut self,
        name: &str,
        method: impl Method<T> + Copy,
        usual_sizes: &[usize],
        samples: impl Fn(usize) -> usize,
    ) -> Result<()> {
        self.rows(name, T::NAME, usual_sizes, &CALLS, samples, |job, seconds| {
            job.nanoseconds(method, seconds)
        })
    }

    fn rows(
        &mut self,
        name: &str,
        scalar: &str,
        usual_sizes: &[usize],
        calls: &[(&str, Call)],
        samples: impl Fn(usize) -> usize,
        time: impl Fn(Job, f64) -> Result<f64>,
    ) -> Result<()> {
        let Options { selectors, taps, input, seconds, .. } = self.options;
        for &taps in if taps.is_empty() { usual_sizes } else { taps } {
            for &(call_name, call) in calls {
                let key = [name, scalar, &taps.to_string(), call_name, self.isa.name()];
                if selectors.iter().all(|any| any.split(',').any(|word| key.contains(&word))) {
                    let job =
                        Job { taps, samples: samples(taps), call, input: *input, isa: self.isa };
                    let time = time(job, *seconds)?;
                    writeln!(std::io::stdout(), "{}\t{time:.1}", key.join("\t"))?;
                    self.rows += 1;
                }
            }
        }
        Ok(())
    }
}
