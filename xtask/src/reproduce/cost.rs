//! Table 2.5: the thesis's operation counts beside this library's times.

use adaptive::{ConjugateGradient, Isa, Lms, Rls, SteepestDescent};
use anyhow::Result;

use super::report::{Findings, Row};
use crate::timing::{Call, Input, Job};

const SECONDS: f64 = 0.05;

pub fn table() -> Result<Findings> {
    let (isa, mut rows) = (Isa::best(), Vec::new());
    for m in [16, 64, 256] {
        let job =
            Job { taps: m, samples: 32 * m.max(64), call: Call::Whole, input: Input::White, isa };
        let cells = [
            (
                "CG-CLF",
                5 * m * m + 16 * m,
                job.nanoseconds::<f64>(ConjugateGradient::default(), SECONDS)?,
            ),
            (
                "SD-CLF",
                5 * m * m + 12 * m - 1,
                job.nanoseconds::<f64>(SteepestDescent::default(), SECONDS)?,
            ),
            ("RLS", 6 * m * m + 7 * m + 2, job.nanoseconds::<f64>(Rls::default(), SECONDS)?),
            ("LMS", 4 * m + 1, job.nanoseconds::<f64>(Lms::default(), SECONDS)?),
        ];
        for (method, operations, time) in cells {
            let note = "The published figure counts operations; the measured one is nanoseconds, \
                which the thesis does not give.";
            let row = Row::unpublished(method, format!("{m} taps"), Some(time), note);
            rows.push(Row { published: Some(operations as f64), ..row });
        }
    }
    Ok(Findings {
        title: "Cost per sample: published FLOP, measured ns".into(),
        setup: format!(
            "Block calls in f64 on one core of this machine ({}), best of several runs. The CLF \
             filters do fewer operations than published, as delay-line input lets them update R \
             in O(M).",
            isa.name()
        ),
        rows,
        chart: None,
    })
}
