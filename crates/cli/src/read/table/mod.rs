//! Text tables of numbers.

mod cells;
mod examples;
mod survey;

use std::fs::File;
use std::io::{Cursor, Read, Seek};
use std::path::PathBuf;

use adaptive::Complex64;
use anyhow::{Context, Result, bail, ensure};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{BATCH, Decoder, Opened, Source};
use crate::format::Layout;
use cells::{Rows, has_thousands, number};
pub use examples::{Column, Examples};
use survey::Survey;

/// The bytes from which the table's form is worked out. They must hold its first row of data.
const SURVEYED: usize = 1 << 18;

/// The file as UTF-8.
fn decoded(mut file: File) -> Result<impl Read> {
    let (mut head, mut detector) = (Vec::new(), EncodingDetector::new(Iso2022JpDetection::Deny));
    (&file).take(SURVEYED as u64).read_to_end(&mut head)?;
    file.rewind()?;
    detector.feed(&head, false);
    let encoding = detector.guess(None, Utf8Detection::Allow);
    Ok(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).bom_override(true).build(file))
}

/// The rows of data in a file.
struct Table {
    rows: Rows<Box<dyn Read>>,
    survey: Survey,
    expected_rows: u64,
}

impl Table {
    /// `wanted` are the columns that the user named.
    fn new(file: File, wanted: &[String]) -> Result<Self> {
        let file_len = file.metadata()?.len();
        let (mut text, mut head) = (decoded(file)?, Vec::new());
        text.by_ref().take(SURVEYED as u64).read_to_end(&mut head)?;
        let whole_lines = match head.len() {
            SURVEYED => (head.iter().rposition(|byte| b"\r\n".contains(byte)))
                .context("the first line is over 256 KiB long; a signal runs down a column")?,
            len => len,
        };
        let survey = Survey::of(&String::from_utf8_lossy(&head[..whole_lines]), wanted)?;
        let expected_rows = survey.rows as u64 * file_len / head.len() as u64;
        let text: Box<dyn Read> = Box::new(Cursor::new(head).chain(text));
        Ok(Self { rows: Rows::new(text, survey.dialect), survey, expected_rows })
    }

    fn width(&self) -> usize {
        self.survey.numeric.len()
    }

    /// Moves to the next row of data, if there is one.
    fn advance(&mut self) -> Result<bool> {
        let width = self.width();
        while let Some(row) = self.rows.next()? {
            let (line, count) = (row.line, row.len());
            if line >= self.survey.first_line && !row.is_comment() {
                let surplus = (width..count).any(|column| !row.cell(column).is_empty());
                ensure!(!surplus, "line {line} has {count} columns, but the table has {width}");
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Where a cell of this row is, in words.
    fn place(&self, column: usize) -> String {
        let name = self.survey.names().map(|names| &names[column]).filter(|name| !name.is_empty());
        let name = name.map(|name| format!(" ({name})")).unwrap_or_default();
        format!("line {}, column {}{name}", self.rows.row.line, column + 1)
    }

    fn number(&self, column: usize, may_be_complex: bool) -> Result<Complex64> {
        let (cell, place) = (self.rows.row.cell(column), || self.place(column));
        match number(&cell, self.survey.decimal_comma) {
            None if cell.is_empty() => bail!("{} is empty", place()),
            None if has_thousands(&cell) => {
                bail!("{}: {cell:?} groups its thousands; save the table with no grouping", place())
            }
            None => bail!("{}: {cell:?} is not a number", place()),
            Some(z) if !z.is_finite() => bail!("{}: {cell:?} is not a finite number", place()),
            Some(z) if z.im != 0.0 && !may_be_complex => {
                bail!("{}: {cell:?} is complex, in a column of real numbers", place())
            }
            Some(z) => Ok(z),
        }
    }
}

/// Columns of a table as channels.
struct Signal {
    path: PathBuf,
    table: Table,
    chosen: Vec<usize>,
    complex: bool,
    last_line: u64,
    /// Whether a line was empty and had data on both sides.
    gap_seen: bool,
}

pub(super) fn open(file: File, source: &Source) -> Result<Opened> {
    let table = Table::new(file, &source.columns)?;
    let (survey, frames) = (&table.survey, Some(table.expected_rows));
    let mut chosen = source.choose(table.width(), &survey.headings)?;
    if source.columns.is_empty() {
        chosen.retain(|&column| survey.numeric[column]);
    }
    let complex = chosen.iter().any(|&column| survey.complex[column]);
    let layout = Layout { channels: chosen.len(), complex, double: true, bits: None, rate: None };
    let path = source.path.clone();
    let signal = Signal { path, table, chosen, complex, last_line: u64::MAX, gap_seen: false };
    Ok(Opened { decoder: Box::new(signal), layout, frames })
}

impl Decoder for Signal {
    fn decode(&mut self, parts: &mut Vec<f64>) -> Result<()> {
        while parts.len() < BATCH && self.table.advance()? {
            let row = &self.table.rows.row;
            ensure!(
                !row.is_total(),
                "line {} is a summary ({:?}), and not a sample; remove it",
                row.line,
                row.cell(0)
            );
            for &column in &self.chosen {
                let value = self.table.number(column, self.complex)?;
                parts.extend(&[value.re, value.im][..1 + usize::from(self.complex)]);
            }
            // With one column, an empty line may as well be a missing sample.
            let line = self.table.rows.row.line;
            if self.table.width() == 1 && !self.gap_seen && line - 1 > self.last_line {
                self.gap_seen = true;
                let (path, line) = (self.path.display(), self.last_line + 1);
                eprintln!(
                    "notice: {path}: lines with no sample are skipped, the first at line {line}"
                );
            }
            self.last_line = line;
        }
        Ok(())
    }
}
