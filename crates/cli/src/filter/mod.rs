//! `liapunov filter`.

mod figure;
mod job;
mod options;
mod signals;
mod state;

use adaptive::{Complex32, Complex64};
use anyhow::{Result, anyhow};

use crate::console::{print_summary, write_summary};
use crate::write::{check_targets, is_pipe};
pub use options::Options;
use signals::Signals;

pub fn run(options: &Options) -> Result<()> {
    let inputs = [Some(&options.input), options.desired.as_ref()];
    check_targets(&[&options.output, &options.save_taps, &options.plot, &options.state], &inputs)?;

    let signals = Signals::open(options)?;
    let summary = match (signals.layout.complex, signals.layout.double) {
        (false, false) => job::run::<f32>(options, signals),
        (false, true) => job::run::<f64>(options, signals),
        (true, false) => job::run::<Complex32>(options, signals),
        (true, true) => job::run::<Complex64>(options, signals),
    }?;
    if options.output.as_deref().is_some_and(is_pipe) {
        return write_summary(std::io::stderr(), &summary, options.json);
    }
    print_summary(&summary, options.json)
}

/// With parameters spelled as options.
fn explain(error: catalog::Error) -> anyhow::Error {
    match error {
        catalog::Error::Unused { parameter, .. } => {
            anyhow!(
                "--method {}",
                error.to_string().replace(parameter, &format!("--{}", parameter.replace('_', "-")))
            )
        }
        catalog::Error::Filter(error) => error.into(),
        error => error.into(),
    }
}
