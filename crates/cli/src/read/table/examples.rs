//! Tables of features, with or without a column of labels.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::Table;
use super::cells::number;
use super::survey::Survey;
use crate::format::Format;
use crate::read::columns::{find, find_named};
use crate::read::{Source, open_file};

/// What people and programs write for a label that they do not have.
const MISSING: [&str; 5] = ["", "?", "nan", "n/a", "#n/a"];

/// How a model finds a column again: by name, or by number from 1 if its table had no heading.
#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Column {
    Name(String),
    Number(usize),
}

pub struct Examples {
    path: PathBuf,
    table: Table,
    features: Vec<usize>,
    label: Option<usize>,
}

impl Examples {
    /// The features are the columns that `source` names, or else all the numbers but the label.
    pub fn for_training(source: &Source, label: &str) -> Result<Self> {
        Self::open(source, Some(label), |table, mut features| {
            let label = find(label, table.width(), &table.survey.headings)?;
            features.retain(|&column| column != label);
            if source.columns.is_empty() {
                features.retain(|&column| is_feature(&table.survey, column));
            }
            if let Some(names) = table.survey.names() {
                for &column in features.iter().filter(|&&column| !names[column].is_empty()) {
                    find_named(&names[column], table.width(), &[names.into()])?;
                }
            }
            ensure!(!features.is_empty(), "there is no column of numbers but the label");
            Ok((features, Some(label)))
        })
    }

    /// The features are the columns that `source` names, in the model's order, or else the model's own.
    pub fn for_model(source: &Source, features: &[Column], label: &Column) -> Result<Self> {
        let name = if let Column::Name(name) = label { Some(name.as_str()) } else { None };
        Self::open(source, name, |table, named| {
            let (width, count) = (table.width(), features.len());
            let locate = |column: &Column| match column {
                Column::Name(name) => find_named(name, width, &table.survey.headings),
                Column::Number(number) => find(&number.to_string(), width, &[]),
            };
            let by_number = features.iter().all(|column| matches!(column, Column::Number(_)));
            let features = if !source.columns.is_empty() || by_number && width == count {
                ensure!(
                    named.len() == count,
                    "the model takes {count} columns, not {}",
                    named.len()
                );
                named
            } else {
                let found = features.iter().map(locate).collect::<Result<_>>();
                found.context(
                    "the model needs a column that is not here; TABLE:COLUMNS gives them in order",
                )?
            };
            let label = locate(label).ok().filter(|label| !features.contains(label));
            Ok((features, label))
        })
    }

    fn open(
        source: &Source,
        label: Option<&str>,
        choose: impl FnOnce(&Table, Vec<usize>) -> Result<(Vec<usize>, Option<usize>)>,
    ) -> Result<Self> {
        let open = || {
            let file = open_file(&source.path)?;
            let is_table = matches!(Format::of(&source.path), Ok(Format::Table(_)));
            ensure!(is_table, "a table's extension must be .csv, .tsv, .txt or .dat");
            let wanted: Vec<String> =
                source.columns.iter().cloned().chain(label.map(String::from)).collect();
            let table = Table::new(file, &wanted)?;
            let (features, label) =
                choose(&table, source.choose(table.width(), &table.survey.headings)?)?;
            Ok(Self { path: source.path.clone(), table, features, label })
        };
        open().with_context(|| source.path.display().to_string())
    }

    fn column(&self, column: usize) -> Column {
        let name =
            self.table.survey.names().map(|names| &names[column]).filter(|name| !name.is_empty());
        name.map_or(Column::Number(column + 1), |name| Column::Name(name.clone()))
    }

    pub fn features(&self) -> Vec<Column> {
        self.features.iter().map(|&column| self.column(column)).collect()
    }

    pub fn label(&self) -> Option<Column> {
        self.label.map(|column| self.column(column))
    }

    /// Appends the features of the next row, if there is one.
    pub fn read(&mut self, values: &mut Vec<f64>) -> Result<bool> {
        let mut read = || {
            let more = self.table.advance()?;
            for &column in self.features.iter().filter(|_| more) {
                let value = self.table.number(column, false)?;
                let limit = <f64 as adaptive::Real>::SAMPLE_LIMIT;
                ensure!(
                    value.re.abs() <= limit,
                    "{} is beyond {limit:e}",
                    self.table.place(column)
                );
                values.push(value.re);
            }
            Ok(more)
        };
        read().with_context(|| self.path.display().to_string())
    }

    /// The label of the row just read, or `None` if it has none.
    pub fn label_text(&self) -> Result<Option<String>> {
        let Some(column) = self.label else { return Ok(None) };
        let (cell, survey) = (self.table.rows.row.cell(column), &self.table.survey);
        if cell.contains(char::REPLACEMENT_CHARACTER) {
            bail!("{} is not UTF-8; save the table as UTF-8", self.label_place());
        }
        // Among words, "NA" may be a place.
        if MISSING.iter().any(|mark| cell.eq_ignore_ascii_case(mark))
            || survey.numeric[column] && cell == "NA"
        {
            return Ok(None);
        }
        let has_comma = survey.decimal_comma && number(&cell, true).is_some();
        Ok(Some(if has_comma { cell.replace(',', ".") } else { cell.into() }))
    }

    pub fn label_place(&self) -> String {
        format!("{}: {}", self.path.display(), self.table.place(self.label.unwrap_or(0)))
    }
}

/// Says why, if it is not.
fn is_feature(survey: &Survey, column: usize) -> bool {
    let (number, name) = (column + 1, survey.names().map(|names| names[column].as_str()));
    match (survey.wordy[column], name) {
        (true, Some("")) => {}
        (true, None) => eprintln!("notice: column {number} holds no number, and is left out"),
        (true, Some(name)) => {
            eprintln!("notice: column {number} ({name}) holds no number, and is left out")
        }
        // pandas and R write row numbers under no name, and those would give away a sorted table.
        (false, Some("")) => eprintln!("notice: column {number} has no name, and is left out"),
        (false, _) => return true,
    }
    false
}
