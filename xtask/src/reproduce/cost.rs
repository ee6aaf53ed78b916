//! Tables 2.5 and 3.2: the thesis's operation counts beside this library's times.

use adaptive::{ConjugateGradient, Isa, Lms, Rls, SteepestDescent};
use anyhow::Result;
use catalog::{MethodName, Parameters};

use super::report::{Findings, Row};
use crate::bench::{Call, Input, Job};

const SECONDS: f64 = 0.05;

/// A method, its published operations, and its time.
type Cell = (&'static str, usize, Result<f64>);

pub fn supervised() -> Result<Findings> {
    let setup = "The CLF filters do fewer operations than published, as delay-line input lets them \
        update R in O(M). Block calls in f64";
    table(setup, &[16, 64, 256], |m, job| {
        let time = |method| job.nanoseconds::<f64>(&Parameters { method, ..Default::default() });
        vec![
            ("CG-CLF", 5 * m * m + 16 * m, time(MethodName::Cg)),
            ("SD-CLF", 5 * m * m + 12 * m - 1, time(MethodName::Sd)),
            ("RLS", 6 * m * m + 7 * m + 2, time(MethodName::Rls)),
            ("LMS", 4 * m + 1, time(MethodName::Lms)),
        ]
    })
}

pub fn blind() -> Result<Findings> {
    let setup = "The thesis applies constraints as a matrix; here one costs O(M). It prints the count for \
        CRLS-CMA with two terms in M², and the first is read as M³. Block calls in complex f32";
    let (cg, sd, rls, lms) =
        (ConjugateGradient::default(), SteepestDescent::default(), Rls::default(), Lms::default());
    table(setup, &[11, 31], |m, job| {
        let job = Job { samples: 8192, ..job };
        vec![
            ("CGCLF-CMA", 6 * m * m + 18 * m - 1, job.blind(cg, false)),
            ("SDCLF-CMA", 6 * m * m + 14 * m - 2, job.blind(sd, false)),
            ("RLS-CMA", 7 * m * m + 9 * m + 1, job.blind(rls, false)),
            ("SGD-CMA", 4 * m + 3, job.blind(lms, false)),
            ("CCGCLF-CMA", 10 * m * m + 17 * m - 1, job.blind(cg, true)),
            ("CSDCLF-CMA", 10 * m * m + 13 * m - 2, job.blind(sd, true)),
            ("CRLS-CMA", 4 * m * m * m + 27 * m * m - 2 * m, job.blind(rls, true)),
            ("CSGD-CMA", 2 * m * m + 4 * m + 3, job.blind(lms, true)),
        ]
    })
}

fn table(
    setup: &str,
    sizes: &[usize],
    cells: impl Fn(usize, Job) -> Vec<Cell>,
) -> Result<Findings> {
    let (isa, mut rows) = (Isa::best(), Vec::new());
    for &taps in sizes {
        let job = Job {
            seconds: SECONDS,
            size: taps,
            samples: 32 * taps.max(64),
            call: Call::Whole,
            input: Input::White,
            isa,
        };
        for (method, operations, time) in cells(taps, job) {
            let note = "The published figure counts operations; the measured one is nanoseconds, \
                which the thesis does not give.";
            let row = Row::unpublished(method, format!("{taps} taps"), Some(time?), note);
            rows.push(Row { published: Some(operations as f64), ..row });
        }
    }
    Ok(Findings {
        title: "Cost per sample: published FLOP, measured ns".into(),
        setup: format!(
            "{setup} on one core of this machine ({}), best of several runs.",
            isa.name()
        ),
        rows,
        charts: Vec::new(),
    })
}
