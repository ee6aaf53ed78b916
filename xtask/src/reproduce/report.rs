//! Published beside measured values, with verdicts.

use std::fmt;

use serde::Serialize;
use simulate::plot::Chart;

/// How far a measured value may lie from the published one, as a share of it.
const TOLERANCE: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(into = "&str")]
pub enum Verdict {
    Matches,
    Differs,
    Unpublished,
}

impl From<Verdict> for &str {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Matches => "matches",
            Verdict::Differs => "differs",
            Verdict::Unpublished => "unpublished",
        }
    }
}

/// One cell of a table.
#[derive(Debug, Serialize)]
pub struct Row {
    pub method: &'static str,
    pub case: String,
    pub published: Option<f64>,
    /// `None` if the method gave no value.
    pub measured: Option<f64>,
    pub verdict: Verdict,
    pub note: String,
}

impl Row {
    /// Judges `measured`. The `reason` is shown if it differs.
    pub fn compare(
        method: &'static str,
        case: String,
        published: f64,
        measured: Option<f64>,
        reason: &str,
    ) -> Self {
        let close = measured.is_some_and(|value| (value / published - 1.0).abs() <= TOLERANCE);
        let (verdict, note) =
            if close { (Verdict::Matches, "") } else { (Verdict::Differs, reason) };
        Self { method, case, published: Some(published), measured, verdict, note: note.into() }
    }

    /// The same, for a count or a limit that must agree within `tolerance`, and not just within a share.
    pub fn within(mut self, tolerance: f64, reason: &str) -> Self {
        let close =
            self.measured.zip(self.published).is_some_and(|(a, b)| (a - b).abs() <= tolerance);
        (self.verdict, self.note) =
            if close { (Verdict::Matches, "".into()) } else { (Verdict::Differs, reason.into()) };
        self
    }

    pub fn unpublished(
        method: &'static str,
        case: String,
        measured: Option<f64>,
        note: &str,
    ) -> Self {
        let (published, verdict) = (None, Verdict::Unpublished);
        Self { method, case, published, measured, verdict, note: note.into() }
    }

    /// The text of each column but the note, with numbers to `digits` significant figures.
    pub fn cells(&self, digits: usize) -> [String; 5] {
        let number = |value: Option<f64>| match value {
            None => "-".into(),
            Some(value) if value.fract() == 0.0 && value.abs() < 1e6 => format!("{value}"),
            Some(value) if (0.1..1000.0).contains(&value.abs()) => {
                let decimals = (digits as f64 - 1.0 - value.abs().log10().floor()).max(0.0);
                format!("{value:.*}", decimals as usize)
            }
            Some(value) => format!("{value:.*e}", digits - 1),
        };
        let verdict = <&str>::from(self.verdict).into();
        [
            self.method.into(),
            self.case.clone(),
            number(self.published),
            number(self.measured),
            verdict,
        ]
    }
}

pub const COLUMNS: [&str; 5] = ["method", "case", "published", "measured", "verdict"];

/// What an experiment found.
#[derive(Default)]
pub struct Findings {
    pub title: String,
    pub setup: String,
    pub rows: Vec<Row>,
    pub charts: Vec<Chart>,
}

impl Findings {
    /// Each note once, in order of first use, and each row's number in that list.
    pub fn footnotes(&self) -> (Vec<&str>, Vec<Option<usize>>) {
        let mut notes = Vec::new();
        let numbers = self.rows.iter().map(|row| {
            if !row.note.is_empty() && !notes.contains(&row.note.as_str()) {
                notes.push(row.note.as_str());
            }
            notes.iter().position(|&note| note == row.note).map(|at| at + 1)
        });
        let numbers = numbers.collect();
        (notes, numbers)
    }
}

pub struct Report {
    pub name: &'static str,
    pub findings: Findings,
}

/// The precision, 3 by default, is the number of significant figures.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(3);
        let Findings { title, rows, .. } = &self.findings;
        let width = rows.iter().map(|row| row.case.chars().count()).max().unwrap_or(0);
        let line = |[method, case, published, measured, verdict]: [String; 5]| {
            format!("  {method:13}{case:width$}{published:>11}{measured:>11}  {verdict}")
        };
        writeln!(f, "{}: {title}\n{}", self.name, line(COLUMNS.map(String::from)))?;
        let (notes, numbers) = self.findings.footnotes();
        for (row, number) in rows.iter().zip(numbers) {
            let mark = number.map(|number| format!(" [{number}]")).unwrap_or_default();
            writeln!(f, "{}{mark}", line(row.cells(digits)))?;
        }
        (1..).zip(notes).try_for_each(|(number, note)| writeln!(f, "  [{number}] {note}"))
    }
}

fn rows(reports: &[Report]) -> impl Iterator<Item = (&str, &Row)> {
    reports.iter().flat_map(|report| report.findings.rows.iter().map(|row| (report.name, row)))
}

pub fn json(reports: &[Report]) -> serde_json::Result<String> {
    #[derive(Serialize)]
    struct Entry<'a> {
        experiment: &'a str,
        #[serde(flatten)]
        row: &'a Row,
    }
    let entries: Vec<_> =
        rows(reports).map(|(experiment, row)| Entry { experiment, row }).collect();
    serde_json::to_string_pretty(&entries)
}

pub fn tally(reports: &[Report]) -> String {
    let count = |verdict| rows(reports).filter(|(_, row)| row.verdict == verdict).count();
    format!(
        "{} values match the published ones, {} differ, and {} were not published.",
        count(Verdict::Matches),
        count(Verdict::Differs),
        count(Verdict::Unpublished),
    )
}
