//! The `liapunov` command: arguments, files and messages.

mod beamform;
mod cancel;
mod classify;
mod console;
mod curve;
mod equalize;
mod filter;
mod format;
mod identify;
mod linear;
mod notch;
mod read;
mod write;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use clap_complete::{Generator, Shell};

/// Adaptive signal processing with no step size to tune.
#[derive(Parser)]
#[command(name = "liapunov", version)]
enum Command {
    Filter(filter::Options),
    Echo(cancel::Options),
    Identify(identify::Options),
    Notch(notch::Options),
    Equalize(equalize::Options),
    Beamform(beamform::Options),
    Train(classify::train::Options),
    Predict(classify::predict::Options),
    Solve(linear::solve::Options),
    Margin(linear::margin::Options),
    /// Prints a script that completes commands and options in a shell
    #[command(
        after_help = "Example:\n  liapunov completions bash > ~/.local/share/bash-completion/completions/liapunov"
    )]
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: Shell,
    },
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Filter(options) => filter::run(&options),
        Command::Echo(options) => cancel::run(&options),
        Command::Identify(options) => identify::run(&options),
        Command::Notch(options) => notch::run(&options),
        Command::Equalize(options) => equalize::run(&options),
        Command::Beamform(options) => beamform::run(&options),
        Command::Train(options) => classify::train::run(&options),
        Command::Predict(options) => classify::predict::run(&options),
        Command::Solve(options) => linear::solve::run(&options),
        Command::Margin(options) => linear::margin::run(&options),
        Command::Completions { shell } => print_completions(shell),
    };
    let Err(error) = result else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    if is_failed_job(&error) { 1.into() } else { 2.into() }
}

fn print_completions(shell: Shell) -> anyhow::Result<()> {
    let mut command = Command::command().bin_name("liapunov");
    command.build();
    Ok(shell.try_generate(&command, &mut std::io::stdout())?)
}

/// As against bad arguments or input.
fn is_failed_job(error: &anyhow::Error) -> bool {
    use adaptive::Error::{Diverged, UnstableModel, UnstableStep};
    matches!(error.downcast_ref(), Some(UnstableStep { .. } | Diverged { .. } | UnstableModel))
        || matches!(error.downcast_ref(), Some(robustness::Error::NotConverged { .. }))
        || matches!(error.downcast_ref(), Some(perceptron::Error::NotConverged { .. }))
        || error.is::<equalize::NoLock>()
        || error.is::<linear::margin::NoMargin>()
}
