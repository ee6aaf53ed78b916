//! `cargo xtask reproduce`: the papers' experiments, run through the public API.

mod antennas;
mod cdma;
mod chapter2;
mod contenders;
mod cost;
mod html;
mod report;
mod sparse;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use report::{Findings, Report};

#[derive(clap::Args)]
pub struct Options {
    /// Which to run, such as table-2.1 or figure-2.12; all by default
    #[arg(value_name = "EXPERIMENT")]
    experiments: Vec<String>,
    /// A folder of outside data sets. The present experiments generate all their data
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
}

struct Experiment {
    name: &'static str,
    run: fn() -> Result<Findings>,
}

const EXPERIMENTS: [Experiment; 22] = [
    Experiment { name: "table-2.1", run: chapter2::equalization_table },
    Experiment { name: "figure-2.12", run: || chapter2::equalizer(0).figure() },
    Experiment { name: "figure-2.13", run: || chapter2::equalizer(1).figure() },
    Experiment { name: "table-2.2", run: chapter2::identification_table },
    Experiment { name: "figure-2.15", run: || chapter2::identifier(0).figure() },
    Experiment { name: "figure-2.16", run: || chapter2::identifier(1).figure() },
    Experiment { name: "table-2.3", run: chapter2::prediction_table },
    Experiment { name: "figure-2.18", run: || chapter2::predictor(0).figure() },
    Experiment { name: "figure-2.19", run: || chapter2::predictor(1).figure() },
    Experiment { name: "table-2.4", run: chapter2::misadjustment_table },
    Experiment { name: "table-2.5", run: cost::supervised },
    Experiment { name: "figure-2.21", run: || cdma::constrained(3) },
    Experiment { name: "figure-2.22", run: || cdma::constrained(5) },
    Experiment { name: "figure-3.11", run: antennas::sinr_figure },
    Experiment { name: "figure-3.12", run: || antennas::pattern_figure(0) },
    Experiment { name: "figure-3.13", run: || antennas::pattern_figure(1) },
    Experiment { name: "figure-3.14", run: || antennas::error_figure(20) },
    Experiment { name: "figure-3.15", run: || antennas::error_figure(200) },
    Experiment { name: "figure-3.16", run: || cdma::blind(3) },
    Experiment { name: "figure-3.17", run: || cdma::blind(5) },
    Experiment { name: "table-3.2", run: cost::blind },
    Experiment { name: "sparse-figure-1", run: sparse::figure },
];

pub fn run(options: &Options) -> Result<()> {
    let names = EXPERIMENTS.map(|experiment| experiment.name);
    if let Some(unknown) = options.experiments.iter().find(|name| !names.contains(&name.as_str())) {
        bail!("there is no experiment {unknown}; choose from {}", names.join(", "));
    }
    if let Some(data) = &options.data {
        ensure!(data.is_dir(), "--data {} is not a folder", data.display());
    }

    let mut reports = Vec::new();
    for Experiment { name, run } in EXPERIMENTS {
        if options.experiments.is_empty() || options.experiments.iter().any(|wanted| wanted == name)
        {
            let report = Report { name, findings: run().context(name)? };
            println!("{report}");
            reports.push(report);
        }
    }

    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("no workspace folder")?;
    let folder = root.join("target/reproduce");
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("results.json"), report::json(&reports)?)?;
    fs::write(folder.join("index.html"), html::page(&reports))?;
    println!("{}\nReport: {}", report::tally(&reports), folder.join("index.html").display());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::report::Verdict;
    use super::*;

    fn tables() -> impl Iterator<Item = Report> {
        let seeded = |name: &str| name.starts_with("table-2") && name != "table-2.5";
        let tables = EXPERIMENTS.into_iter().filter(move |experiment| seeded(experiment.name));
        tables.map(|Experiment { name, run }| Report { name, findings: run().unwrap() })
    }

    #[test]
    fn cg_clf_matches_the_thesis_wherever_the_thesis_is_consistent() {
        let rows = tables().flat_map(|report| report.findings.rows);
        let cells: Vec<_> = rows.filter(|row| row.method == "CG-CLF").collect();
        assert_eq!(cells.len(), 8);
        for cell in cells {
            assert_eq!(cell.verdict == Verdict::Matches, cell.case != "FIR 10", "{cell:?}");
        }
    }

    fn measured(findings: Result<Findings>, case: &str) -> Vec<(&'static str, f64)> {
        let rows = findings.unwrap().rows.into_iter().filter(|row| row.case.starts_with(case));
        let values: Vec<_> = rows.map(|row| (row.method, row.measured.unwrap())).collect();
        assert!(!values.is_empty(), "{case}");
        values
    }

    #[test]
    fn the_array_comes_near_the_best_sinr_and_a_look_direction_prevents_capture() {
        for (method, shortfall) in measured(antennas::sinr_figure(), "dB below") {
            assert!(method == "SGD-CMA" || shortfall < 0.6, "{method}: {shortfall}");
        }
        for (method, found) in measured(antennas::sinr_figure(), "runs of 20") {
            assert_eq!(found, 20.0, "{method}");
        }
    }

    #[test]
    fn blind_cdma_detects_the_user_only_on_raw_input() {
        let clf = |&(method, _): &(&str, f64)| method != "CSGD-CMA";
        assert!(
            measured(cdma::blind(3), "bit error rate, as")
                .into_iter()
                .filter(clf)
                .all(|(_, rate)| rate > 0.4)
        );
        assert!(
            measured(cdma::blind(3), "bit error rate, raw")
                .into_iter()
                .filter(clf)
                .all(|(_, rate)| rate < 0.03)
        );
    }

    #[test]
    fn the_sparse_model_follows_the_simulation() {
        let rows = sparse::figure().unwrap().rows;
        for (figure, limit) in [("mean-weight gap", 0.01), ("EMSE gap, dB", 0.6)] {
            let gaps: Vec<_> = rows.iter().filter(|row| row.case.ends_with(figure)).collect();
            assert_eq!(gaps.len(), 12);
            assert!(gaps.iter().all(|row| row.measured.unwrap() <= limit), "{gaps:#?}");
        }
    }

    #[test]
    fn the_tables_read_as_recorded() {
        // Chaotic methods differ in the last digits from one processor to another.
        let steady = ["CG-CLF", "RLS", "LMS", "Wiener"];
        let text = tables().map(|mut report| {
            report.findings.rows.retain(|row| steady.contains(&row.method));
            format!("{report:.2}")
        });
        insta::assert_snapshot!(text.collect::<Vec<_>>().join("\n"));
    }
}
