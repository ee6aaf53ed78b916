//! Text tables of numbers.

mod cells;
mod survey;

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::PathBuf;

use adaptive::Complex64;
use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytes;

use super::{BATCH, Decoder, Opened, Source};
use crate::format::Layout;
use cells::{Rows, number};
use survey::Survey;

/// The bytes from which the table's form is worked out. They must hold its first row of data.
const SURVEYED: usize = 1 << 18;

struct Table {
    path: PathBuf,
    rows: Rows<Box<dyn Read>>,
    survey: Survey,
    chosen: Vec<usize>,
    complex: bool,
    last_line: u64,
    /// The first line that was empty and had data on both sides.
    gap: Option<u64>,
}

pub(super) fn open(file: File, source: &Source) -> Result<Opened> {
    let file_len = file.metadata()?.len();
    let (mut text, mut head) = (DecodeReaderBytes::new(file), Vec::new());
    text.by_ref().take(SURVEYED as u64).read_to_end(&mut head)?;
    let whole_lines = match head.len() {
        SURVEYED => (head.iter().rposition(|byte| b"\r\n".contains(byte)))
            .context("the first line is over 256 KiB long; a signal runs down a column")?,
        len => len,
    };
    let survey = Survey::of(&String::from_utf8_lossy(&head[..whole_lines]), &source.columns)?;

    let mut chosen = source.choose(survey.numeric.len(), &survey.headings)?;
    if source.columns.is_empty() {
        chosen.retain(|&column| survey.numeric[column]);
    }
    let complex = chosen.iter().any(|&column| survey.complex[column]);
    let layout = Layout { channels: chosen.len(), complex, double: true, rate: None };
    let frames = Some(survey.rows as u64 * file_len / head.len() as u64);
    let text: Box<dyn Read> = Box::new(Cursor::new(head).chain(text));
    let (path, rows) = (source.path.clone(), Rows::new(text, survey.dialect));
    let table = Table { path, rows, survey, chosen, complex, last_line: u64::MAX, gap: None };
    Ok(Opened { decoder: Box::new(table), layout, frames })
}

impl Decoder for Table {
    fn decode(&mut self, samples: &mut Vec<Complex64>) -> Result<()> {
        let Survey { first_line, decimal_comma, ref numeric, .. } = self.survey;
        while samples.len() < BATCH {
            let Some(row) = self.rows.next()? else { break };
            let line = row.line;
            if line < first_line || row.is_comment() {
                continue;
            }
            let (count, width) = (row.len(), numeric.len());
            let surplus = (width..count).any(|column| !row.cell(column).is_empty());
            ensure!(!surplus, "line {line} has {count} columns, but the table has {width}");
            for &column in &self.chosen {
                let (cell, place) =
                    (row.cell(column), || format!("line {line}, column {}", column + 1));
                match number(&cell, decimal_comma) {
                    None if cell.is_empty() => bail!("{} is empty", place()),
                    None => bail!("{}: {cell:?} is not a number", place()),
                    Some(z) if !z.is_finite() => {
                        bail!("{}: {cell:?} is not a finite number", place())
                    }
                    Some(z) if z.im != 0.0 && !self.complex => {
                        bail!("{}: {cell:?} is complex, but the column starts out real", place())
                    }
                    Some(z) => samples.push(z),
                }
            }
            // With one column, an empty line may as well be a missing sample.
            if width == 1 && self.gap.is_none() && line - 1 > self.last_line {
                self.gap = Some(self.last_line + 1);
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
