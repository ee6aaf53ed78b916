//! `liapunov filter`.

mod figure;
mod job;
mod options;
mod signals;

use adaptive::{
    AffineProjection, Complex32, Complex64, ConjugateGradient, Lattice, Lms, LmsVariant, Nlms,
    Partitioned, Real, Rls, Scalar, SlidingWindow, SteepestDescent,
};
use anyhow::{Result, bail, ensure};
use sparse_l1::{Lasso, Nnlms, Proportionate, ZeroAttracting};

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
        (false, false) => run_real::<f32>(options, signals),
        (false, true) => run_real::<f64>(options, signals),
        (true, false) => run_in::<Complex32>(options, signals),
        (true, true) => run_in::<Complex64>(options, signals),
    }?;
    print_summary(&summary, options.json)
}

fn check_parameters(options: &Options) -> Result<()> {
    use MethodName::{
        Apa, Cg, L1Nnlms, Lasso, Lattice, Lms, Nlms, NnLasso, Nnlms, Partitioned, Rls, Sd, Sliding,
        SparseLasso,
    };
    let method = options.method;
    let (lasso, nnlms) =
        (matches!(method, Lasso | SparseLasso | NnLasso), matches!(method, Nnlms | L1Nnlms));
    let step_free = lasso || matches!(method, Cg | Sd | Rls | Lattice | Sliding);
    ensure!(
        !step_free || options.step_size.is_none(),
        "--method {method} works out its own step, and takes no --step-size"
    );
    for (option, given, taken) in [
        ("forgetting-factor", options.forgetting_factor.is_some(), step_free && method != Sliding),
        (
            "regularization",
            options.regularization.is_some(),
            matches!(method, Cg | Sd | Rls | Lattice | Sliding | Nlms | Apa),
        ),
        ("penalty", options.penalty.is_some(), lasso || nnlms),
        ("update-every", options.update_every.is_some(), matches!(method, Cg | Sd | Partitioned)),
        ("steps", options.steps.is_some(), matches!(method, Cg | Sd)),
        ("order", options.order.is_some(), method == Apa),
        ("window", options.length.is_some(), method == Sliding),
        ("leakage", options.leakage.is_some(), method == Lms),
        ("sign", options.sign.is_some(), method == Lms),
        ("form", options.form.is_some(), nnlms),
    ] {
        ensure!(taken || !given, "--method {method} takes no --{option}");
    }
    Ok(())
}

/// A method, changed by each of the named options that was given.
macro_rules! with {
    ($method:expr, $options:ident: $($parameter:ident),+) => {{
        let method = $method;
        $(let method = $options.$parameter.map_or(method, |value| method.$parameter(value.into()));)+
        method
    }};
}

fn run_real<R: Real>(options: &Options, signals: Signals) -> Result<Summary> {
    let nnlms = |method: Nnlms, signals| {
        job::run::<R>(with!(method, options: step_size, penalty, form), options, signals)
    };
    let proportionate = |method: Proportionate, signals| {
        job::run::<R>(with!(method, options: step_size), options, signals)
    };
    let attracting = |method: ZeroAttracting, signals| {
        job::run::<R>(with!(method, options: step_size), options, signals)
    };
    match options.method {
        MethodName::Nnlms => nnlms(Nnlms::non_negative(), signals),
        MethodName::L1Nnlms => nnlms(Nnlms::default(), signals),
        MethodName::Pnlms => proportionate(Proportionate::pnlms(0.01), signals),
        MethodName::Ipnlms => proportionate(Proportionate::default(), signals),
        MethodName::ZaLms => attracting(ZeroAttracting::za(), signals),
        MethodName::RzaLms => attracting(ZeroAttracting::rza(), signals),
        MethodName::L0Lms => attracting(ZeroAttracting::l0(), signals),
        _ => run_in::<R>(options, signals),
    }
}

fn run_in<T: Scalar>(options: &Options, signals: Signals) -> Result<Summary> {
    macro_rules! run {
        ($method:expr => $($parameter:ident),+) => {
            job::run::<T>(with!($method, options: $($parameter),+), options, signals)
        };
    }
    match options.method {
        MethodName::Cg => {
            run!(ConjugateGradient::default() => forgetting_factor, regularization, update_every, steps)
        }
        MethodName::Sd => {
            run!(SteepestDescent::default() => forgetting_factor, regularization, update_every, steps)
        }
        MethodName::Rls => run!(Rls::default() => forgetting_factor, regularization),
        MethodName::Nlms => run!(Nlms::default() => step_size, regularization),
        MethodName::Lattice => run!(Lattice::default() => forgetting_factor, regularization),
        MethodName::Sliding => run!(SlidingWindow::default() => length, regularization),
        MethodName::Apa => run!(AffineProjection::default() => order, step_size, regularization),
        MethodName::Partitioned => run!(Partitioned::default() => update_every, step_size),
        MethodName::Lms if options.leakage.is_some() || options.sign.is_some() => {
            run!(LmsVariant::from(with!(Lms::default(), options: step_size)) => leakage, sign)
        }
        MethodName::Lms => run!(Lms::default() => step_size),
        MethodName::Lasso => run!(Lasso::default() => forgetting_factor, penalty),
        MethodName::SparseLasso => run!(Lasso::sparse() => forgetting_factor, penalty),
        MethodName::NnLasso => run!(Lasso::default().non_negative() => forgetting_factor, penalty),
        method => bail!(
            "--method {method} is for real data, but these signals are complex; use --method lasso"
        ),
    }
}
