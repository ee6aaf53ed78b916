//! `cargo xtask reproduce`: the papers' experiments, run through the public API.

mod antennas;
mod cdma;
mod chapter2;
mod contenders;
mod cost;
mod data;
mod html;
mod linear;
mod perceptrons;
mod perturbed;
mod report;
mod sparse;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use antennas::Steps::{Exact, Perturbed};
use report::{Findings, Report};

#[derive(clap::Args)]
pub struct Options {
    /// Which to run, such as table-2.1 or figure-2.12; all by default
    #[arg(value_name = "EXPERIMENT")]
    experiments: Vec<String>,
    /// A folder with ionosphere.csv, bupa.csv and pima.csv, for table-4.3
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
}

struct Experiment {
    name: &'static str,
    /// It is given the folder of outside data.
    run: fn(Option<&Path>) -> Result<Findings>,
}

const EXPERIMENTS: [Experiment; 40] = [
    Experiment { name: "table-2.1", run: |_| chapter2::equalization_table() },
    Experiment { name: "figure-2.12", run: |_| chapter2::equalizer(0).figure() },
    Experiment { name: "figure-2.13", run: |_| chapter2::equalizer(1).figure() },
    Experiment { name: "table-2.2", run: |_| chapter2::identification_table() },
    Experiment { name: "figure-2.15", run: |_| chapter2::identifier(0).figure() },
    Experiment { name: "figure-2.16", run: |_| chapter2::identifier(1).figure() },
    Experiment { name: "table-2.3", run: |_| chapter2::prediction_table() },
    Experiment { name: "figure-2.18", run: |_| chapter2::predictor(0).figure() },
    Experiment { name: "figure-2.19", run: |_| chapter2::predictor(1).figure() },
    Experiment { name: "table-2.4", run: |_| chapter2::misadjustment_table() },
    Experiment { name: "table-2.5", run: |_| cost::supervised() },
    Experiment { name: "figure-2.21", run: |_| cdma::constrained(3, 0.0) },
    Experiment { name: "figure-2.22", run: |_| cdma::constrained(5, 0.0) },
    Experiment { name: "figure-3.11", run: |_| antennas::sinr_figure(Exact) },
    Experiment { name: "figure-3.12", run: |_| antennas::pattern_figure(Exact, 0) },
    Experiment { name: "figure-3.13", run: |_| antennas::pattern_figure(Exact, 1) },
    Experiment { name: "figure-3.14", run: |_| antennas::error_figure(Exact, 20) },
    Experiment { name: "figure-3.15", run: |_| antennas::error_figure(Exact, 200) },
    Experiment { name: "figure-3.16", run: |_| cdma::blind(3, 0.0) },
    Experiment { name: "figure-3.17", run: |_| cdma::blind(5, 0.0) },
    Experiment { name: "table-3.2", run: |_| cost::blind() },
    Experiment { name: "table-4.1", run: |_| perceptrons::iris_table() },
    Experiment { name: "table-4.2", run: |_| perceptrons::steps_table() },
    Experiment { name: "table-4.3", run: perceptrons::uci_table },
    Experiment { name: "table-5.1", run: |_| linear::table() },
    Experiment { name: "figure-5.19", run: |_| linear::figure() },
    Experiment { name: "table-5.2", run: |_| perturbed::equalizer_table() },
    Experiment { name: "figure-5.20", run: |_| perturbed::equalizer_figure() },
    Experiment { name: "figure-5.21", run: |_| cdma::constrained(3, 0.99) },
    Experiment { name: "table-5.3", run: |_| perturbed::array_table() },
    Experiment { name: "figure-5.22", run: |_| antennas::error_figure(Perturbed, 200) },
    Experiment { name: "figure-5.23", run: |_| antennas::sinr_figure(Perturbed) },
    Experiment { name: "figure-5.24", run: |_| antennas::pattern_figure(Perturbed, 0) },
    Experiment { name: "figure-5.25", run: |_| antennas::pattern_figure(Perturbed, 1) },
    Experiment { name: "figure-5.26", run: |_| cdma::blind(5, 0.99) },
    Experiment { name: "table-5.4", run: |_| perceptrons::margin_table() },
    Experiment { name: "figure-5.27", run: |_| perceptrons::perturbed_figure(0) },
    Experiment { name: "figure-5.28", run: |_| perceptrons::perturbed_figure(1) },
    Experiment { name: "journal-table-1", run: |_| linear::journal_table() },
    Experiment { name: "sparse-figure-1", run: |_| sparse::figure() },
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
            let report = Report { name, findings: run(options.data.as_deref()).context(name)? };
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
        tables.map(|Experiment { name, run }| Report { name, findings: run(None).unwrap() })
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
        for (method, shortfall) in measured(antennas::sinr_figure(Exact), "dB below") {
            assert!(method == "SGD-CMA" || shortfall < 0.6, "{method}: {shortfall}");
        }
        for (method, found) in measured(antennas::sinr_figure(Exact), "runs of 20") {
            assert_eq!(found, 20.0, "{method}");
        }
    }

    #[test]
    fn blind_cdma_detects_the_user_only_on_raw_input() {
        let clf = |&(method, _): &(&str, f64)| method != "CSGD-CMA";
        assert!(
            measured(cdma::blind(3, 0.0), "bit error rate, as")
                .into_iter()
                .filter(clf)
                .all(|(_, rate)| rate > 0.4)
        );
        assert!(
            measured(cdma::blind(3, 0.0), "bit error rate, raw")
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
    fn the_jacobi_step_counts_are_the_published_ones() {
        assert_eq!(linear::jacobi_steps().unwrap(), [6009, 7877, 3837, 1749]);
    }

    #[test]
    fn the_journal_table_and_the_clf_perceptron_margins_reproduce() {
        let rows =
            [linear::journal_table(), perceptrons::margin_table()].map(|found| found.unwrap().rows);
        let published = rows
            .iter()
            .flatten()
            .filter(|row| row.published.is_some() && !row.method.contains("HK"));
        assert_eq!(
            published.inspect(|row| assert_eq!(row.verdict, Verdict::Matches, "{row:?}")).count(),
            23
        );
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
