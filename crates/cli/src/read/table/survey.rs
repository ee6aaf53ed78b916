//! The form of a table, from its opening lines. What settles each question is that the body is made
//! of numbers, which general dialect sniffers cannot assume.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};

use super::cells::{BLANKS, Dialect, Row, Rows, has_thousands, is_comment, number};

pub struct Survey {
    pub dialect: Dialect,
    pub decimal_comma: bool,
    /// Where the data starts, after any titles, names and units.
    pub first_line: u64,
    pub headings: Vec<Vec<String>>,
    /// For each column, whether it holds numbers, and whether any is complex.
    pub numeric: Vec<bool>,
    pub complex: Vec<bool>,
    /// Whether it has no number in any row, as against a run of missing ones.
    pub wordy: Vec<bool>,
    /// The rows of data that were seen.
    pub rows: usize,
}

impl Survey {
    /// `wanted` are the columns that the user named.
    pub fn of(text: &str, wanted: &[String]) -> Result<Self> {
        ensure!(!text.contains('\0'), "this is not text, or is UTF-16 with no byte-order mark");
        let separator = separator(text);
        let survey = Self::with(text, separator, wanted)?;
        if separator != b',' || survey.numeric.len() != 2 || !survey.headings.is_empty() {
            return Ok(survey);
        }
        // With no heading over two columns, "12,5" may be a single number.
        match Self::with(text, b';', wanted) {
            Ok(one) if one.decimal_comma && one.rows >= survey.rows && is_one_column(text) => {
                let names_second = wanted.iter().any(|column| column == "2");
                if names_second {
                    return Ok(survey);
                }
                ensure!(
                    !one.headings.is_empty(),
                    "line {} could be two columns or a number with a decimal comma; \
                     put a row of column names above it",
                    one.first_line
                );
                Ok(one)
            }
            _ => Ok(survey),
        }
    }

    /// The row of the heading that names the columns. A title has fewer different cells, and so do units.
    pub fn names(&self) -> Option<&[String]> {
        let variety = |row: &&Vec<String>| {
            row.iter().filter(|cell| !cell.is_empty()).collect::<HashSet<_>>().len()
        };
        self.headings.iter().rev().max_by_key(variety).map(Vec::as_slice)
    }

    fn with(text: &str, separator: u8, wanted: &[String]) -> Result<Self> {
        let old_mac = text.contains('\r') && !text.contains('\n');
        let dialect = Dialect { separator, line_end: if old_mac { b'\r' } else { b'\n' } };
        let (mut reader, mut rows) = (Rows::new(text.as_bytes(), dialect), Vec::new());
        while let Some(row) = reader.next()? {
            rows.push(row.clone());
        }
        let is_number = |cell: &str| {
            number(cell, false).or_else(|| number(cell, true)).is_some() || has_thousands(cell)
        };
        let has_number = |row: &Row| row.cells().any(|cell| is_number(&cell));
        let content = || rows.iter().filter(|row| !row.is_comment());

        // The later half of the rows with numbers shows what the body looks like.
        let candidates: Vec<&Row> = content().filter(|row| has_number(row)).collect();
        let body = &candidates[candidates.len() / 2..];
        let mut widths: Vec<usize> = body.iter().map(|row| row.len()).collect();
        widths.sort_unstable();
        let width = *widths.get(widths.len() / 2).context("there are no numbers in the file")?;
        let numeric: Vec<bool> =
            (0..width).map(|i| body.iter().any(|row| is_number(&row.cell(i)))).collect();

        // Rows just above the first complete one that hold any number are damaged data, and not
        // headings to be dropped unseen.
        let complete = |row: &Row| (0..width).all(|i| !numeric[i] || is_number(&row.cell(i)));
        let rest: Vec<&Row> = content().collect();
        let mut first = rest.iter().position(|row| complete(row)).context("no row is complete")?;
        while first > 0 && has_number(rest[first - 1]) {
            first -= 1;
        }
        // A heading can have numbers for some of its names.
        let is_wanted = |cell: &str| wanted.iter().any(|name| name.eq_ignore_ascii_case(cell));
        if first + 1 < rest.len()
            && rest[first].cells().any(|cell| is_wanted(&cell) && !is_number(&cell))
        {
            first += 1;
        }
        let (data, first_line) = (&rest[first..], rest[first].line);

        let decimal_comma = has_decimal_commas(data)?;
        let is_complex =
            |cell: &str| number(cell, decimal_comma).is_some() && cell.contains(['i', 'j']);
        let complex = (0..width).map(|i| data.iter().any(|row| is_complex(&row.cell(i)))).collect();
        let wordy = (0..width).map(|i| !data.iter().any(|row| is_number(&row.cell(i)))).collect();
        let above = rows.iter().take_while(|row| row.line < first_line);
        let headings = above.filter_map(|row| heading(row, separator, &numeric)).collect();
        Ok(Self {
            dialect,
            decimal_comma,
            first_line,
            headings,
            numeric,
            complex,
            wordy,
            rows: data.len(),
        })
    }
}

fn data_lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let has_digit = |line: &&str| line.contains(|c: char| c.is_ascii_digit());
    text.split(['\r', '\n'])
        .map(str::trim)
        .filter(has_digit)
        .filter(|line| !is_comment(line.as_bytes()))
}

/// The first of tab, semicolon, bar and comma that most of the last lines hold, or else blanks.
fn separator(text: &str) -> u8 {
    let all: Vec<&str> = data_lines(text).collect();
    let lines = &all[all.len() / 2..];
    let mostly =
        |holds: &dyn Fn(&str) -> bool| 2 * lines.iter().filter(|l| holds(l)).count() > lines.len();
    // Commas that only occur inside blank-separated numbers are decimal commas.
    let blank_separated = |line: &str| {
        line.contains(' ') && line.split_whitespace().all(|cell| number(cell, true).is_some())
    };
    let found = b"\t;|,".iter().find(|&&byte| mostly(&|line| line.contains(char::from(byte))));
    match found {
        Some(b',') if mostly(&blank_separated) => BLANKS,
        Some(&separator) => separator,
        // One column: its heading, too, is one cell.
        None if mostly(&|line| !line.contains(' ') || number(line, false).is_some()) => b';',
        None => BLANKS,
    }
}

/// Whether every line that starts like a number is one, given decimal commas.
fn is_one_column(text: &str) -> bool {
    let starts_like_number =
        |line: &&str| line.starts_with(|c: char| c.is_ascii_digit() || c == '-');
    data_lines(text).filter(starts_like_number).all(|line| number(line, true).is_some())
}

fn has_decimal_commas(data: &[&Row]) -> Result<bool> {
    let mut ambiguous = None;
    for row in data {
        for cell in row.cells().filter(|cell| number(cell, true).is_some()) {
            let Some((whole, fraction)) = cell.trim_start_matches(['-', '+']).split_once(',')
            else {
                continue;
            };
            if fraction.len() != 3 || whole.len() > 3 || whole.starts_with('0') {
                return Ok(true);
            }
            ambiguous.get_or_insert((row.line, cell));
        }
    }
    if let Some((line, cell)) = ambiguous {
        bail!(
            "line {line}: the comma in {cell:?} could mark decimals or thousands; \
             save the table with decimal points and no grouping"
        );
    }
    Ok(false)
}

/// The labels in `row`, if it has one for each column. NumPy writes its heading as a comment.
fn heading(row: &Row, separator: u8, numeric: &[bool]) -> Option<Vec<String>> {
    let mut labels: Vec<String> = row.cells().map(String::from).collect();
    labels[0] = labels[0].trim_start_matches(['#', '%', ' ']).into();
    if separator == BLANKS && labels[0].is_empty() {
        labels.remove(0);
    }
    let needed = numeric.iter().rposition(|&numeric| numeric)? + 1;
    let fits = labels.len() >= needed && labels.iter().skip(numeric.len()).all(String::is_empty);
    labels.resize(numeric.len(), String::new());
    fits.then_some(labels)
}
