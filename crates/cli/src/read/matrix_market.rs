//! Matrix Market files: coordinate or array; real, integer, complex or pattern; any symmetry.
//!
//! The readers on crates.io each lack one of those forms, or allocate what a header claims.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use adaptive::{Complex64, Scalar};
use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytes;
use robustness::RowMatrix;

use super::open_file;

/// The most rows or columns.
const MAX_SIDE: usize = 1 << 28;
/// A matrix with a longer side than this must have an entry for each row and column.
const MAX_EMPTY_SIDE: usize = 1 << 20;
const MAX_LINE: u64 = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
enum Symmetry {
    General,
    Symmetric,
    Skew,
    Hermitian,
}

pub struct MatrixFile {
    pub shape: [usize; 2],
    pub complex: bool,
    /// With the mirror images of a symmetric file's.
    entries: Vec<(usize, usize, Complex64)>,
}

struct Lines<R> {
    text: R,
    buffer: Vec<u8>,
    number: u64,
}

impl<R: BufRead> Lines<R> {
    /// The next line that is not empty, nor a comment if `skip_comments`.
    fn next(&mut self, skip_comments: bool) -> Result<Option<&str>> {
        loop {
            self.buffer.clear();
            self.number += 1;
            let len = self.text.by_ref().take(MAX_LINE).read_until(b'\n', &mut self.buffer)?;
            ensure!((len as u64) < MAX_LINE, "the line is over 64 KiB long");
            match self.buffer.trim_ascii() {
                [] if len == 0 => return Ok(None),
                [] => {}
                [b'%', ..] if skip_comments => {}
                _ => break,
            }
        }
        Ok(Some(str::from_utf8(&self.buffer).context("this is not text")?))
    }
}

impl MatrixFile {
    pub fn read(path: &Path) -> Result<Self> {
        let name = || path.display().to_string();
        let text = BufReader::new(DecodeReaderBytes::new(open_file(path).with_context(name)?));
        let mut lines = Lines { text, buffer: Vec::new(), number: 0 };
        Self::parse(&mut lines).with_context(|| format!("{}: line {}", name(), lines.number))
    }

    fn parse(lines: &mut Lines<impl BufRead>) -> Result<Self> {
        let banner = lines.next(false)?.unwrap_or_default().to_lowercase();
        let words: Vec<&str> = banner.split_whitespace().collect();
        let ["%%matrixmarket", "matrix", form @ ("coordinate" | "array"), field, symmetry] =
            words[..]
        else {
            bail!(
                "a Matrix Market file starts like \"%%MatrixMarket matrix coordinate real general\""
            );
        };
        let parts = match field {
            "pattern" if form == "coordinate" => 0,
            "real" | "double" | "integer" | "unsigned-integer" => 1,
            "complex" => 2,
            _ => bail!("the values of this {form} file cannot be of the type {field:?}"),
        };
        let symmetry = match symmetry {
            "general" => Symmetry::General,
            "symmetric" => Symmetry::Symmetric,
            "skew-symmetric" => Symmetry::Skew,
            "hermitian" => Symmetry::Hermitian,
            _ => bail!("{symmetry:?} is not general, symmetric, skew-symmetric or hermitian"),
        };

        let sizes = lines.next(true)?.unwrap_or_default().split_whitespace().map(str::parse);
        let sizes: Vec<usize> = sizes.collect::<Result<_, _>>().unwrap_or_default();
        let (shape @ [rows, columns], listed) = match (form, &sizes[..]) {
            ("coordinate", &[rows, columns, count]) => ([rows, columns], Some(count)),
            ("array", &[rows, columns]) => ([rows, columns], None),
            _ => bail!(
                "this must give the rows, the columns and, in a coordinate file, the number of entries"
            ),
        };
        let fits = shape.iter().all(|side| (1..=MAX_SIDE).contains(side));
        ensure!(
            fits,
            "the matrix is {rows} × {columns}, but each side must be from 1 to {MAX_SIDE}"
        );
        ensure!(
            symmetry == Symmetry::General || rows == columns,
            "only a square matrix has a symmetry"
        );

        // An array goes down each column in turn, from the diagonal if the rest follows by symmetry.
        let (top, count) = match symmetry {
            Symmetry::General => (None, rows * columns),
            Symmetry::Skew => (Some(1), rows * (rows - 1) / 2),
            _ => (Some(0), rows * (rows + 1) / 2),
        };
        let mut places =
            (0..columns).flat_map(|j| (top.map_or(0, |top| j + top)..rows).map(move |i| (i, j)));
        let (count, mut entries, mut below) = (listed.unwrap_or(count), Vec::new(), None);
        for read in 0..count {
            let line = lines.next(true)?;
            let line =
                line.with_context(|| format!("the file ends after {read} of its {count} entries"))?;
            let place = if listed.is_some() { None } else { places.next() };
            let (i, j, value) = entry(line, place, parts, shape)?;
            entries.push((i, j, value));
            let mirrored = match symmetry {
                Symmetry::General => continue,
                Symmetry::Symmetric => value,
                Symmetry::Skew => -value,
                Symmetry::Hermitian => value.conj(),
            };
            ensure!(
                i != j || mirrored == value,
                "this diagonal entry breaks the symmetry that line 1 declares"
            );
            if i != j {
                let one_side = *below.get_or_insert(i > j) == (i > j);
                ensure!(
                    one_side,
                    "a file with a symmetry lists one triangle; call it general if it has both"
                );
                entries.push((j, i, mirrored));
            }
        }
        ensure!(lines.next(true)?.is_none(), "the file should end after its {count} entries");
        let filled = rows.max(columns) <= entries.len().max(MAX_EMPTY_SIDE);
        ensure!(filled, "the matrix is {rows} × {columns}, but has only {count} entries");
        Ok(Self { shape, complex: parts == 2, entries })
    }

    /// Dense if over a third of it is filled.
    pub fn into_matrix<T: Scalar>(self) -> Result<RowMatrix<'static, T>> {
        let [rows, columns] = self.shape;
        if 3 * self.entries.len() > rows * columns {
            return Ok(RowMatrix::dense(columns, self.into_values())?);
        }
        let entries = self.entries.into_iter().map(|(i, j, value)| (i, j, value.convert()));
        Ok(RowMatrix::from_entries(self.shape, entries.collect())?)
    }

    /// Every element, row after row.
    pub fn into_values<T: Scalar>(self) -> Vec<T> {
        let mut values = vec![T::zero(); self.shape[0] * self.shape[1]];
        self.entries
            .into_iter()
            .for_each(|(i, j, value)| values[i * self.shape[1] + j] += value.convert());
        values
    }
}

/// The line gives the row and column, unless the `place` is known, and then a value in `parts` numbers.
fn entry(
    line: &str,
    place: Option<(usize, usize)>,
    parts: usize,
    [rows, columns]: [usize; 2],
) -> Result<(usize, usize, Complex64)> {
    let (mut words, expected) =
        (line.split_ascii_whitespace(), parts + 2 * usize::from(place.is_none()));
    let miscounted = || format!("the count of numbers in an entry of this file must be {expected}");
    let mut index = |name: &str, limit: usize| {
        let word = words.next().with_context(miscounted)?;
        let index = word.parse().ok().filter(|index| (1..=limit).contains(index));
        index
            .map(|index: usize| index - 1)
            .with_context(|| format!("{word:?} is not a {name} from 1 to {limit}"))
    };
    let (i, j) = match place {
        Some(place) => place,
        None => (index("row", rows)?, index("column", columns)?),
    };
    let mut value = [1.0, 0.0];
    for part in &mut value[..parts] {
        let word = words.next().with_context(miscounted)?;
        // Fortran writes a D before the exponent.
        let number = word.parse().or_else(|_| word.replace(['D', 'd'], "e").parse::<f64>());
        *part = number
            .ok()
            .filter(|x| x.is_finite())
            .with_context(|| format!("{word:?} is not a finite number"))?;
    }
    ensure!(words.next().is_none(), miscounted());
    Ok((i, j, Complex64::new(value[0], value[1])))
}
