//! Rows of cells, and the numbers in them.

use std::borrow::Cow;
use std::io::{Chain, Read, Repeat, Take, repeat};

use adaptive::Complex64;
use anyhow::{Result, ensure};
use csv::ByteRecord;

/// The separator that stands for any run of blanks.
pub const BLANKS: u8 = b' ';
/// The most bytes in a row. A quote that is never closed would otherwise take in the whole file.
const MAX_ROW: u64 = 1 << 22;

#[derive(Clone, Copy)]
pub struct Dialect {
    pub separator: u8,
    /// A line feed, or the carriage return of old Macs.
    pub line_end: u8,
}

/// Reads the rows that are not empty.
pub struct Rows<R> {
    reader: csv::Reader<Take<Chain<R, Take<Repeat>>>>,
    dialect: Dialect,
    record: ByteRecord,
    /// The last row read.
    pub row: Row,
}

#[derive(Clone, Default)]
pub struct Row {
    /// Counted from 1.
    pub line: u64,
    cells: ByteRecord,
}

impl<R: Read> Rows<R> {
    pub fn new(text: R, dialect: Dialect) -> Self {
        // With every row closed by one known byte, the reader's position gives its line.
        let reader = csv::ReaderBuilder::new()
            .delimiter(dialect.separator)
            .terminator(csv::Terminator::Any(dialect.line_end))
            .has_headers(false)
            .flexible(true)
            .from_reader(text.chain(repeat(dialect.line_end).take(1)).take(MAX_ROW));
        Self { reader, dialect, record: ByteRecord::new(), row: Row::default() }
    }

    pub fn next(&mut self) -> Result<Option<&Row>> {
        while self.read_record()? {
            let cells = self.record.iter().map(<[u8]>::trim_ascii);
            self.row.cells.clear();
            self.row
                .cells
                .extend(cells.filter(|cell| self.dialect.separator != BLANKS || !cell.is_empty()));
            if !self.row.cells.as_slice().is_empty() {
                let end = self.reader.position();
                self.row.line =
                    if self.dialect.line_end == b'\n' { end.line() - 1 } else { end.record() };
                return Ok(Some(&self.row));
            }
        }
        Ok(None)
    }

    fn read_record(&mut self) -> Result<bool> {
        self.reader.get_mut().set_limit(MAX_ROW);
        let more = self.reader.read_byte_record(&mut self.record)?;
        let (whole, line) = (self.reader.get_ref().limit() > 0, self.row.line);
        ensure!(whole, "the row after line {line} is over 4 MiB long; is a quote left open?");
        Ok(more)
    }
}

impl Row {
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// Cells past the end of the row are empty.
    pub fn cell(&self, column: usize) -> Cow<'_, str> {
        String::from_utf8_lossy(self.cells.get(column).unwrap_or_default())
    }

    pub fn cells(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.cells.iter().map(String::from_utf8_lossy)
    }

    /// Whether it is a spreadsheet's summary, in English, French or German.
    pub fn is_total(&self) -> bool {
        let words = [
            "total",
            "totals",
            "grand total",
            "sum",
            "mean",
            "average",
            "somme",
            "moyenne",
            "summe",
            "gesamt",
            "ergebnis",
            "mittelwert",
        ];
        let first = self.cells[0].strip_suffix(b":").unwrap_or(&self.cells[0]);
        words.iter().any(|word| first.eq_ignore_ascii_case(word.as_bytes()))
    }

    pub fn is_comment(&self) -> bool {
        is_comment(&self.cells[0])
    }
}

/// Spreadsheets write their errors, such as `#N/A` and `#DIV/0!`, in capitals after a `#`. Those
/// are missing samples and must not be skipped.
pub fn is_comment(start: &[u8]) -> bool {
    match start {
        b"#N/A" | b"#NV" | [b'#', b'A'..=b'Z', .., b'!' | b'?'] => start.contains(&b' '),
        _ => matches!(start, [b'#' | b'%', ..]),
    }
}

/// Whether it is like `1,234.5` or `1 234,5`: not read, but no word either.
pub fn has_thousands(cell: &str) -> bool {
    let marks = [',', '.', ' ', '\'', '\u{a0}', '\u{202f}'];
    let groups: Vec<&str> = cell.trim_start_matches(['-', '+']).split(marks).collect();
    let thousands = groups.get(1..groups.len().max(3) - 1).unwrap_or(&[""]);
    (1..=3).contains(&groups[0].len())
        && thousands.iter().all(|group| group.len() == 3)
        && groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()))
}

/// A real number, or a complex one as NumPy and MATLAB write it.
pub fn number(cell: &str, decimal_comma: bool) -> Option<Complex64> {
    if decimal_comma {
        // Beside decimal commas, a point can only group thousands.
        return if cell.contains('.') { None } else { number(&cell.replace(',', "."), false) };
    }
    if let Ok(real) = cell.parse::<f64>() {
        return Some(real.into());
    }
    if let Some(size) = cell.strip_prefix('−') {
        return size.parse().ok().map(|size: f64| (-size).into());
    }
    let bare = cell.trim_start_matches('(').trim_end_matches(')');
    // `Complex` would also take the heading "i", and the date "2024-05" for a difference.
    let is_imaginary =
        bare.strip_suffix(['i', 'j'])?.ends_with(|c: char| c.is_ascii_digit() || c == '.');
    bare.parse().ok().filter(|_| is_imaginary)
}
