//! Sections 4.4 and 5.5.6 of the thesis: batch perceptrons.

use std::path::Path;

use anyhow::Result;
use perceptron::{Batch, Driver, Patterns, Report, Rule, Stop, ls_svm};
use robustness::{Perturbation, empirical_margin};
use simulate::plot::{Chart, Curve};

use super::data::{self, IRIS_CLASSES, IRIS_CREDIT, Set};
use super::report::{Findings, Row};

const PAIRS: [[usize; 2]; 3] = [[0, 1], [0, 2], [1, 2]];
const NO_START: &str = "The thesis gives no start, and its own look random: several of its residuals are below \
    the least that b = 1 allows.";
const SETUP: &str = "From x = 0 and b = 1, until |r| < 0.001. Both Ho-Kashyap rules have μ = 1.5, and LS-SVM γ = 1.";
const PERTURBED: Driver = Driver { max_steps: 2000, ..Batch::DRIVER };

/// CGA restarts after `period` steps.
fn rules(period: usize) -> [(&'static str, Rule); 5] {
    [
        ("HK", Rule::HoKashyap { step_size: 1.5 }),
        ("AHK", Rule::AdaptiveHoKashyap { step_size: 1.5 }),
        ("CGA", Rule::Restarted { period }),
        ("CGP-CLF", Rule::ConjugateGradient),
        ("SDP-CLF", Rule::SteepestDescent),
    ]
}

struct Outcome {
    method: &'static str,
    x: Vec<f64>,
    margins: Vec<f64>,
    /// LS-SVM has none.
    report: Option<Report>,
}

impl Outcome {
    fn of(
        set: &Set,
        (method, rule): (&'static str, Rule),
        driver: Driver,
        delta: f64,
    ) -> Result<Self> {
        let patterns = Patterns::new(&set.features, &set.positive)?;
        let mut batch = Batch::new(&patterns, rule)?;
        let report =
            Some(driver.run_with(&mut batch, Perturbation::constant(delta)?.gains(), |_| {}));
        Ok(Self { method, x: batch.x().into(), margins: patterns.margins(batch.x())?, report })
    }

    /// Every rule, and then LS-SVM.
    fn all(set: &Set) -> Result<Vec<Self>> {
        let patterns = Patterns::new(&set.features, &set.positive)?;
        let x = ls_svm(&patterns, 1.0)?;
        let svm = Self { method: "LS-SVM", margins: patterns.margins(&x)?, x, report: None };
        let rules = rules(set.features.columns() + 1).into_iter();
        rules.map(|rule| Self::of(set, rule, Batch::DRIVER, 0.0)).chain([Ok(svm)]).collect()
    }

    fn percent_correct(&self) -> f64 {
        100.0 * self.margins.iter().filter(|&&margin| margin > 0.0).count() as f64
            / self.margins.len() as f64
    }

    /// The least of `measure`, given the row's number and margin, over the rows that are classified correctly.
    fn least(&self, measure: impl Fn(usize, f64) -> f64) -> Option<f64> {
        let correct = self.margins.iter().enumerate().filter(|(_, margin)| **margin > 0.0);
        correct.map(|(i, &margin)| measure(i, margin)).reduce(f64::min)
    }

    fn distance(&self) -> Option<f64> {
        self.least(|_, margin| margin / self.x[0].hypot(self.x[1]))
    }

    /// What the thesis's column M fits: the length of a row's projection onto the hyperplane.
    fn projection(&self, set: &Set) -> Option<f64> {
        let square = |x: &[f64]| x.iter().map(|x| x * x).sum::<f64>();
        self.least(|i, margin| {
            (square(set.features.row(i).values) + 1.0 - margin * margin / square(&self.x)).sqrt()
        })
    }
}

fn name(pair: [usize; 2]) -> String {
    pair.map(|class| IRIS_CLASSES[class]).join("/")
}

fn chart(pair: [usize; 2], set: &Set, outcomes: &[Outcome]) -> Chart {
    let points = || set.features.values().chunks(2).map(|point| (point[0], point[1]));
    let range = |part: fn((f64, f64)) -> f64| {
        (
            points().map(part).fold(f64::MAX, f64::min) - 0.1,
            points().map(part).fold(0.0, f64::max) + 0.1,
        )
    };
    let ((left, right), (bottom, top)) = (range(|point| point.0), range(|point| point.1));
    let class = |k: usize| {
        let own = points().zip(&set.positive).filter(|(_, positive)| **positive == (k == 0));
        Curve::dots(IRIS_CLASSES[pair[k]], own.map(|(point, _)| point))
    };
    let line = |Outcome { method, x, .. }: &Outcome| {
        let widths = (0..=400).map(|k| bottom + (top - bottom) * f64::from(k) / 400.0);
        let points = widths.map(|width| (-(x[1] * width + x[2]) / x[0], width));
        Curve::line(*method, points.filter(|point| (left..=right).contains(&point.0)))
    };
    Chart {
        title: format!("Separating lines, {}", name(pair)),
        x_label: "Petal length (cm)".into(),
        y_label: "Petal width (cm)".into(),
        curves: [class(0), class(1)].into_iter().chain(outcomes.iter().map(line)).collect(),
    }
}

fn findings(title: &str, details: &str, rows: Vec<Row>, charts: Vec<Chart>) -> Findings {
    Findings { title: title.into(), setup: format!("{SETUP} {details}"), rows, charts }
}

pub fn iris_table() -> Result<Findings> {
    let percents = [[100.0; 6], [100.0; 6], [95.0, 50.0, 94.0, 95.0, 94.0, 95.0]];
    let column_m = [
        [1.3050, 1.3118, 1.3105, 1.2989, 1.2893, 1.3133],
        [1.2561, 1.2625, 1.2554, 1.2504, 1.2463, 1.2664],
        [3.3292, 0.8636, 3.3297, 3.3295, 3.3318, 2.9931],
    ];
    let residuals = [
        [9.96e-4, 0.341, 7.3e-3, 8.01e-4, 0.951],
        [9.98e-4, 0.174, 2.7e-3, 8.42e-4, 0.696],
        [2.01, 2.75e-7, 3.59, 2.08, 3.52],
    ];
    let (mut rows, mut charts) = (Vec::new(), Vec::new());
    for (k, pair) in PAIRS.into_iter().enumerate() {
        let (set, case) = (data::iris(pair)?, |figure: &str| format!("{}, {figure}", name(pair)));
        let outcomes = Outcome::all(&set)?;
        for (m, outcome @ Outcome { method, report, .. }) in outcomes.iter().enumerate() {
            let percent = Some(outcome.percent_correct());
            rows.push(
                Row::compare(method, case("% correct"), percents[k][m], percent, "")
                    .within(0.5, NO_START),
            );
            rows.push(Row::compare(
                method,
                case("M"),
                column_m[k][m],
                outcome.projection(&set),
                NO_START,
            ));
            rows.extend(report.map(|r| {
                Row::compare(method, case("|r|"), residuals[k][m], Some(r.residual), NO_START)
            }));
            let note =
                "The thesis calls M this distance, but M fits a projection onto the hyperplane.";
            rows.push(Row::unpublished(
                method,
                case("nearest correct row, cm"),
                outcome.distance(),
                note,
            ));
        }
        charts.push(chart(pair, &set, &outcomes));
    }
    for outcome in
        Outcome::all(&data::xor()?)?.iter().filter(|outcome| outcome.method.contains("CLF"))
    {
        let reason =
            "The minimum is x = 0, which classifies no point; any other count is rounding.";
        rows.push(Row::compare(
            outcome.method,
            "XOR, % correct".into(),
            75.0,
            Some(outcome.percent_correct()),
            reason,
        ));
    }
    let details = format!("At most 1000 steps; CGA restarts every 3. {IRIS_CREDIT}");
    Ok(findings("Perceptrons on iris petals, and XOR", &details, rows, charts))
}

pub fn steps_table() -> Result<Findings> {
    let published = [[462, 1000, 1000, 79, 1000], [295, 1000, 1000, 107, 1000], [1000; 5]];
    let mut rows = Vec::new();
    for (pair, published) in PAIRS.into_iter().zip(published) {
        for (Outcome { method, report, .. }, published) in
            Outcome::all(&data::iris(pair)?)?.into_iter().zip(published)
        {
            let stalled = report.is_some_and(|report| report.stop == Stop::Stalled);
            let reason =
                if stalled { "It stops once no step helps; the thesis runs on." } else { NO_START };
            rows.push(Row::compare(
                method,
                name(pair),
                published.into(),
                report.map(|r| r.steps as f64),
                reason,
            ));
        }
    }
    Ok(findings(
        "Perceptrons on iris petals: steps",
        "At most 1000. The thesis's times are not compared.",
        rows,
        Vec::new(),
    ))
}

pub fn uci_table(folder: Option<&Path>) -> Result<Findings> {
    let published = [
        (
            "ionosphere",
            [None, Some((89.7, 8.07)), Some((91.3, 7.83)), Some((91.3, 7.89)), Some((88.5, 9.05))],
        ),
        (
            "bupa",
            [
                Some((66.2, 15.54)),
                None,
                Some((66.9, 15.61)),
                Some((66.9, 15.54)),
                Some((67.2, 15.73)),
            ],
        ),
        (
            "pima",
            [
                Some((73.7, 19.05)),
                None,
                Some((74.3, 19.79)),
                Some((73.9, 19.02)),
                Some((66.4, 21.85)),
            ],
        ),
    ];
    let reason = "Most published residuals are below the least that b = 1 allows, so the thesis used other rows or margins.";
    let mut rows = Vec::new();
    for (name, published) in published {
        let Some(folder) = folder else {
            let note = "Skipped. Get Ionosphere and Liver Disorders (BUPA) from the UCI Machine Learning Repository, and \
                Pima from Weka's diabetes.arff. Save them as ionosphere.csv, bupa.csv and pima.csv, with a heading \
                and the class last, and give their folder as --data.";
            rows.push(Row::unpublished("all", name.into(), None, note));
            continue;
        };
        for (outcome, published) in
            Outcome::all(&data::read(&folder.join(format!("{name}.csv")))?)?.iter().zip(published)
        {
            let (method, percent) = (outcome.method, Some(outcome.percent_correct()));
            let (residual, case) =
                (outcome.report.map(|report| report.residual), format!("{name}, % correct"));
            match published {
                Some((their_percent, their_residual)) => rows.extend([
                    Row::compare(method, case, their_percent, percent, "").within(0.5, reason),
                    Row::compare(method, format!("{name}, |r|"), their_residual, residual, "")
                        .within(0.1, reason),
                ]),
                None => rows.push(Row::unpublished(
                    method,
                    case,
                    percent,
                    "The thesis reports a failure, which does not occur.",
                )),
            }
        }
    }
    let details = "All rows, raw features, at most 1000 steps. Ionosphere was collected by the Space Physics Group of \
        Johns Hopkins APL, BUPA by BUPA Medical Research, and Pima by the US National Institute of Diabetes and \
        Digestive and Kidney Diseases.";
    Ok(findings("Perceptrons on three larger sets", details, rows, Vec::new()))
}

/// The thesis's largest `δ` for each rule, on the two separable pairs.
const LIMITS: [[f64; 5]; 2] = [[0.99, 0.87, 0.99, 0.99, 0.99], [0.99, 0.23, 0.99, 0.99, 0.99]];
const PERTURBED_SETUP: &str = "At most 2000 steps, each multiplied by 1 + δ; CGA restarts every 4.";

pub fn margin_table() -> Result<Findings> {
    let mut rows = Vec::new();
    for (pair, limits) in PAIRS.into_iter().zip(LIMITS) {
        let set = data::iris(pair)?;
        for (rule, published) in rules(4).into_iter().zip(limits) {
            let margin = empirical_margin(2.0, 0.01, |delta| -> Result<bool> {
                let outcome = Outcome::of(&set, rule, PERTURBED, delta)?;
                // A runaway can end on a separating line by chance.
                let start = (set.positive.len() as f64).sqrt();
                Ok(outcome.percent_correct() == 100.0
                    && outcome.report.is_some_and(|r| r.residual < 0.999 * start))
            })?;
            let reason = "The limit of a rule with a fixed step depends on that step, and on where δ enters.";
            rows.push(
                Row::compare(rule.0, name(pair), published, margin, "").within(0.015, reason),
            );
        }
    }
    let details = format!(
        "{PERTURBED_SETUP} The figure is the largest δ, up to 2, at which the residual falls and the classes are separated."
    );
    Ok(findings("Perturbed perceptrons: the largest δ", &details, rows, Vec::new()))
}

pub fn perturbed_figure(k: usize) -> Result<Findings> {
    let set = data::iris(PAIRS[k])?;
    let run = |(rule, delta)| Outcome::of(&set, rule, PERTURBED, delta);
    let outcomes = rules(4).into_iter().zip(LIMITS[k]).map(run).collect::<Result<Vec<_>>>()?;
    let row = |outcome: &Outcome| {
        Row::compare(outcome.method, "% correct".into(), 100.0, Some(outcome.percent_correct()), "")
            .within(0.5, NO_START)
    };
    let details = format!("{PERTURBED_SETUP} Each δ is the published one of table 5.4.");
    let (rows, charts) =
        (outcomes.iter().map(row).collect(), vec![chart(PAIRS[k], &set, &outcomes)]);
    Ok(findings(&format!("Perturbed perceptrons, {}", name(PAIRS[k])), &details, rows, charts))
}
