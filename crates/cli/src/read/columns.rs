//! `PATH` or `PATH:COLUMNS`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use crate::format::Format;

/// The most columns in a file. More usually means that time runs along the rows.
const MAX_COLUMNS: usize = 4096;

const STDIN: &str = "stdin";

/// A file, and the columns wanted from it. None means all.
#[derive(Clone, Debug)]
pub struct Source {
    pub path: PathBuf,
    pub columns: Vec<String>,
}

impl From<&str> for Source {
    /// Both paths and column names can hold colons, so the path ends at the first colon that
    /// follows a known extension.
    fn from(text: &str) -> Self {
        let mut colons = text.match_indices(':').map(|(at, _)| at);
        match colons.find(|&at| &text[..at] == STDIN || Format::of(Path::new(&text[..at])).is_ok())
        {
            Some(at) if !Path::new(text).exists() => Self {
                path: text[..at].into(),
                columns: text[at + 1..].split(',').map(|name| name.trim().into()).collect(),
            },
            _ => Self::whole(Path::new(if text == "-" { STDIN } else { text })),
        }
    }
}

impl Source {
    /// All of a file.
    pub fn whole(path: &Path) -> Self {
        Self { path: path.into(), columns: Vec::new() }
    }

    pub fn is_pipe(&self) -> bool {
        self.path == Path::new(STDIN)
    }

    /// The positions of the wanted columns among `count`. Each of the `headings` is a row with a
    /// label for every column, the one nearest the data last.
    pub(super) fn choose(&self, count: usize, headings: &[Vec<String>]) -> Result<Vec<usize>> {
        ensure!(
            (1..=MAX_COLUMNS).contains(&count),
            "there are {count} columns, but 1 to {MAX_COLUMNS} can be read; \
             a signal runs down a column"
        );
        if self.columns.is_empty() {
            return Ok((0..count).collect());
        }
        self.columns.iter().map(|wanted| find(wanted, count, headings)).collect()
    }
}

/// By number from 1, or else by name.
pub(super) fn find(wanted: &str, count: usize, headings: &[Vec<String>]) -> Result<usize> {
    if let Some(number) = wanted.parse::<usize>().ok().filter(|n| (1..=count).contains(n)) {
        return Ok(number - 1);
    }
    find_named(wanted, count, headings)
}

pub(super) fn find_named(wanted: &str, count: usize, headings: &[Vec<String>]) -> Result<usize> {
    let exactly = |label: &str| label == wanted;
    let in_any_case = |label: &str| label.to_lowercase() == wanted.to_lowercase();
    for matches in [&exactly as &dyn Fn(&str) -> bool, &in_any_case] {
        for row in headings.iter().rev().filter(|_| !wanted.is_empty()) {
            match (0..count).filter(|&i| matches(&row[i])).collect::<Vec<_>>()[..] {
                [] => {}
                [column] => return Ok(column),
                [a, b, ..] => {
                    bail!(
                        "columns {} and {} are both called {wanted:?}; give a number",
                        a + 1,
                        b + 1
                    )
                }
            }
        }
    }
    if headings.is_empty() {
        bail!("there is no column {wanted:?}; the columns are numbered 1 to {count}");
    }
    // The last two rows are the names and, if there are any, their units.
    let label = |i: usize| {
        let rows = headings.iter().skip(headings.len().saturating_sub(2));
        format!("{} {:?}", i + 1, rows.map(|row| &*row[i]).collect::<Vec<_>>().join(" ").trim())
    };
    let labels: Vec<String> = (0..count).map(label).collect();
    bail!("there is no column {wanted:?}; the columns are {}", labels.join(", "))
}
