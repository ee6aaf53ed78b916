//! The `liapunov` command: arguments, files and messages.

mod beamform;
mod console;
mod curve;
mod equalize;
mod filter;
mod format;
mod read;
mod write;

use std::process::ExitCode;

use clap::Parser;

/// Adaptive signal processing with no step size to tune.
#[derive(Parser)]
#[command(name = "liapunov", version)]
enum Command {
    Filter(filter::Options),
    Equalize(equalize::Options),
    Beamform(beamform::Options),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Filter(options) => filter::run(&options),
        Command::Equalize(options) => equalize::run(&options),
        Command::Beamform(options) => beamform::run(&options),
    };
    let Err(error) = result else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    // 1 is for a job that failed, and 2 for bad arguments or input.
    match error.downcast_ref() {
        Some(adaptive::Error::UnstableStep { .. } | adaptive::Error::Diverged { .. }) => 1.into(),
        _ if error.is::<equalize::NoLock>() => 1.into(),
        _ => 2.into(),
    }
}
