//! `liapunov filter`.

mod figure;
mod job;
mod options;
mod signals;

use adaptive::{Complex32, Complex64, ConjugateGradient, Lms, Nlms, Rls, Scalar, SteepestDescent};
use anyhow::{Result, ensure};

use crate::console::print_summary;
use crate::write::check_targets;
use job::Summary;
use options::MethodName;
pub use options::Options;
use signals::Signals;

pub fn run(options: &Options) -> Result<()> {
    check_parameters(options)?;
    let inputs = [Some(&options.input), options.desired.as_ref()];
    check_targets(&[&options.output, &options.save_taps, &options.plot], &inputs)?;

    let signals = Signals::open(options)?;
    let summary = match (signals.layout.complex, signals.layout.double) {
        (false, false) => run_in::<f32>(options, signals),
        (false, true) => run_in::<f64>(options, signals),
        (true, false) => run_in::<Complex32>(options, signals),
        (true, true) => run_in::<Complex64>(options, signals),
    }?;
    print_summary(&summary, options.json)
}

fn check_parameters(options: &Options) -> Result<()> {
    let gradient = matches!(options.method, MethodName::Lms | MethodName::Nlms);
    ensure!(
        gradient || options.step_size.is_none(),
        "--step-size is for --method lms and nlms; the other methods work out their own step"
    );
    ensure!(
        !gradient || options.forgetting_factor.is_none(),
        "--forgetting-factor is for --method cg, sd and rls"
    );
    ensure!(
        options.method != MethodName::Lms || options.regularization.is_none(),
        "--method lms takes no --regularization"
    );
    Ok(())
}

fn run_in<T: Scalar>(options: &Options, signals: Signals) -> Result<Summary> {
    /// Runs a method's default, changed by each of the named options that was given.
    macro_rules! run {
        ($method:ty: $($parameter:ident),+) => {{
            let method = <$method>::default();
            $(let method = options.$parameter.map_or(method, |value| method.$parameter(value));)+
            job::run::<T>(method, options, signals)
        }};
    }
    match options.method {
        MethodName::Cg => run!(ConjugateGradient: forgetting_factor, regularization),
        MethodName::Sd => run!(SteepestDescent: forgetting_factor, regularization),
        MethodName::Rls => run!(Rls: forgetting_factor, regularization),
        MethodName::Nlms => run!(Nlms: step_size, regularization),
        MethodName::Lms => run!(Lms: step_size),
    }
}
