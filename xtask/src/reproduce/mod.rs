//! `cargo xtask reproduce`: the papers' experiments, run through the public API.

mod chapter2;
mod contenders;
mod cost;
mod html;
mod report;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use report::{Findings, Report};

#[derive(clap::Args)]
pub struct Options {
    /// Which to run, such as table-2.1 or figure-2.12; all by default
    #[arg(value_name = "EXPERIMENT")]
    experiments: Vec<String>,
    /// A folder of outside data sets. The experiments of chapter 2 generate all their data
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
}

struct Experiment {
    name: &'static str,
    run: fn() -> Result<Findings>,
}

const EXPERIMENTS: [Experiment; 11] = [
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
    Experiment { name: "table-2.5", run: cost::table },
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
        let seeded = |name: &str| name.starts_with("table") && name != "table-2.5";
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
