//! Times the command line and the Python package, where they have been built.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use adaptive::Complex32;
use anyhow::{Result, anyhow, ensure};
use catalog::{MethodName, Parameters};
use clap::ValueEnum;
use simulate::{Random, convolve};
use tempfile::TempDir;

use super::Job;
use crate::python;

/// Each command that reads samples or rows, on the files of [`Programs::command`].
pub const COMMANDS: [(&str, &str); 9] = [
    ("filter", "filter x.f32 d.f32 --taps 64 --method nlms --rate 16000 -o out.wav"),
    ("echo", "echo x.f32 d.f32 --rate 16000 -o out.wav"),
    ("identify", "identify x.f32 d.f32 --taps 16"),
    ("notch", "notch d.f32 --frequency 50 --rate 1000 -o out.f32"),
    ("equalize", "equalize qpsk.cf32 --constellation qpsk -o out.cf32"),
    ("beamform", "beamform table.csv:a,b --positions positions.csv --rate 16000 -o out.wav"),
    ("train", "train table.csv --label class -o model.json"),
    ("predict", "predict model.json table.csv -o out.csv"),
    ("solve", "solve chain.mtx -o out.mtx"),
];

const PYTHON: &str = "
import sys, timeit, liapunov, numpy
x, d = (numpy.fromfile(name, 'f4') for name in ('x.f32', 'd.f32'))
print(min(timeit.repeat(lambda: liapunov.Filter(int(sys.argv[1]), sys.argv[2], 'f4').process(x, d), number=1, repeat=3)))";

#[derive(Clone, Copy, PartialEq)]
pub enum Interface {
    Rust,
    /// The whole process, with the reading of its files.
    CommandLine,
    Python,
}

impl Interface {
    pub fn name(self) -> &'static str {
        ["rust", "cli", "python"][self as usize]
    }
}

pub struct Programs {
    binary: PathBuf,
    folder: TempDir,
}

impl Programs {
    pub fn find() -> Result<Self> {
        let binary = std::env::current_exe()?
            .with_file_name(format!("liapunov{}", std::env::consts::EXE_SUFFIX));
        Ok(Self { binary, folder: tempfile::tempdir()? })
    }

    pub fn interfaces(&self) -> impl Iterator<Item = Interface> {
        let built = [true, self.binary.exists(), python::interpreter().exists()];
        [Interface::Rust, Interface::CommandLine, Interface::Python]
            .into_iter()
            .filter(move |&it| built[it as usize])
    }

    pub fn filter(&self, job: Job, method: &str, interface: Interface) -> Result<f64> {
        if interface == Interface::Rust {
            let method = MethodName::from_str(method, false).map_err(|error| anyhow!(error))?;
            return job.nanoseconds::<f32>(&Parameters { method, ..Default::default() });
        }
        self.save_signals(job)?;
        if interface == Interface::CommandLine {
            return self
                .time(job, &format!("filter x.f32 d.f32 --method {method} --taps {}", job.size));
        }
        let seconds = self.run(Command::new(python::interpreter()).args([
            "-c",
            PYTHON,
            &job.size.to_string(),
            method,
        ]))?;
        Ok(seconds.trim().parse::<f64>()? * 1e9 / job.samples as f64)
    }

    pub fn command(&self, job: Job, arguments: &str) -> Result<f64> {
        let ([x, d], rows, mut random) =
            (self.save_signals(Job { size: 16, ..job })?, job.samples, Random::new(0));
        let symbols: Vec<Complex32> = (0..rows).map(|_| random.symbol()).collect();
        let mut received = convolve(&symbols, &[Complex32::ONE, Complex32::new(0.3, 0.2)]);
        random.add_noise(&mut received, 0.03);
        self.save("qpsk.cf32", bytes(received.iter().flat_map(|z| [z.re, z.im])))?;

        let mut table = String::from("a,b,class\n");
        let mut chain = format!(
            "%%MatrixMarket matrix coordinate real symmetric\n{rows} {rows} {}\n1 1 3\n",
            2 * rows - 1
        );
        for (row, (x, d)) in x.iter().zip(d).enumerate() {
            writeln!(table, "{x},{d},{}", u8::from(x + d + random.gaussian::<f32>() > 0.0))?;
            if row > 0 {
                writeln!(chain, "{0} {0} 3\n{0} {row} -1", row + 1)?;
            }
        }
        self.save("table.csv", table)?;
        self.save("chain.mtx", chain)?;
        self.save("positions.csv", "x\n0\n0.1\n")?;
        if arguments.starts_with("predict") {
            self.run(
                Command::new(&self.binary)
                    .args("train table.csv --label class -o model.json".split(' ')),
            )?;
        }
        self.time(job, arguments)
    }

    fn save_signals(&self, job: Job) -> Result<[Vec<f32>; 2]> {
        let [x, d] = job.signals::<f32>(false);
        self.save("x.f32", bytes(x.iter().copied()))?;
        self.save("d.f32", bytes(d.iter().copied())).map(|()| [x, d])
    }

    fn save(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        Ok(fs::write(self.folder.path().join(name), contents)?)
    }

    fn time(&self, job: Job, arguments: &str) -> Result<f64> {
        job.best_time(job.samples, || {
            self.run(Command::new(&self.binary).args(arguments.split(' '))).map(drop)
        })
    }

    fn run(&self, command: &mut Command) -> Result<String> {
        let output = command.current_dir(&self.folder).output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
        Ok(String::from_utf8(output.stdout)?)
    }
}

fn bytes(values: impl Iterator<Item = f32>) -> Vec<u8> {
    values.flat_map(f32::to_le_bytes).collect()
}
