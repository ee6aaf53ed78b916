//! `cargo xtask`: the project's own tasks.

mod bench;
mod charts;
mod methods;
mod python;
mod reproduce;
mod soak;

use std::path::{Path, PathBuf};

use clap::Parser;

/// The project's own tasks.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Runs the papers' experiments and writes a report to target/reproduce
    Reproduce(reproduce::Options),
    /// Prints the time per sample of each method, scalar and size, as TSV
    Bench(bench::Options),
    /// Runs every streaming method through silence, tones, clipping and worse, and checks that it recovers
    Soak(soak::Options),
    /// Draws the README's figures into docs
    Charts,
    /// Builds the Python package in target/python, and runs pytest, ruff and mypy
    Python,
}

/// The workspace's folder.
fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Reproduce(options) => reproduce::run(&options),
        Task::Bench(options) => bench::run(&options),
        Task::Soak(options) => soak::run(&options),
        Task::Charts => charts::run(),
        Task::Python => python::run(),
    }
}
