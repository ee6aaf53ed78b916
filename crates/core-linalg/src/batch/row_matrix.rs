//! Stored matrices, dense or sparse.

use alloc::{borrow::Cow, vec, vec::Vec};
use core::iter::zip;

use num_traits::Float;

use super::Operator;
use crate::{Scalar, dispatch, kernels};

/// Why some arrays do not make a matrix. Rows and columns count from 0.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum MatrixError {
    /// There is no row or no column, or too many.
    #[error("the matrix is {rows} × {columns}, but each side must be from 1 to {}", u32::MAX)]
    Size { rows: usize, columns: usize },

    /// The last row is not complete.
    #[error("{values} values do not make whole rows of {columns}")]
    Ragged { values: usize, columns: usize },

    /// The row starts do not fit the other arrays.
    #[error("the row starts must rise from 0 to the number of values, which each need a column")]
    Starts,

    /// A row's columns are out of order or out of range.
    #[error("the columns of row {row} must rise, and be under {columns}")]
    Columns { row: usize, columns: usize },

    /// An element lies outside the matrix.
    #[error("row {row}, column {column} is outside the matrix")]
    Outside { row: usize, column: usize },
}

/// A matrix stored by rows, dense or compressed (CSR). It borrows its arrays or owns them.
#[derive(Clone, Debug)]
pub struct RowMatrix<'a, T: Scalar> {
    rows: usize,
    columns: usize,
    values: Cow<'a, [T]>,
    pattern: Option<Pattern<'a>>,
}

#[derive(Clone, Debug)]
struct Pattern<'a> {
    starts: Cow<'a, [usize]>,
    columns: Cow<'a, [u32]>,
}

/// The stored elements of one row.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a, T> {
    /// In order of column.
    pub values: &'a [T],
    /// Their columns, unless the row is dense.
    pub columns: Option<&'a [u32]>,
}

impl<T: Scalar> Row<'_, T> {
    /// Each column and its value.
    pub fn entries(self) -> impl Iterator<Item = (usize, T)> {
        let column = move |k: usize| self.columns.map_or(k, |columns| columns[k] as usize);
        self.values.iter().enumerate().map(move |(k, &value)| (column(k), value))
    }

    /// The part to the left of `column`.
    pub fn before(self, column: usize) -> Self {
        let count = self.columns.map_or(column, |c| c.partition_point(|&c| (c as usize) < column));
        Self { values: &self.values[..count], columns: self.columns.map(|c| &c[..count]) }
    }

    /// `Σ a[j]·x[j]`.
    #[inline]
    pub fn times(self, x: &[T]) -> T {
        let row = self.values;
        match self.columns {
            Some(columns) => zip(row, columns).map(|(&a, &j)| a * x[j as usize]).sum(),
            None => dispatch!(<T> |simd, row: &'a [T], x: &'a [T]| -> T {
                kernels::sweep_rows(simd, [row], Some(x), None)[0]
            }),
        }
    }
}

impl<'a, T: Scalar> RowMatrix<'a, T> {
    /// From `values` that list one row after another.
    pub fn dense(columns: usize, values: impl Into<Cow<'a, [T]>>) -> Result<Self, MatrixError> {
        let values = values.into();
        let rows = values.len().checked_div(columns).unwrap_or(0);
        if columns > 0 && rows * columns != values.len() {
            return Err(MatrixError::Ragged { values: values.len(), columns });
        }
        check_size(rows, columns).map(|()| Self { rows, columns, values, pattern: None })
    }

    /// From the three arrays of CSR form: row `i` has `values[starts[i]..starts[i + 1]]`, in the
    /// columns that `indices` gives, which rise.
    pub fn sparse(
        columns: usize,
        starts: impl Into<Cow<'a, [usize]>>,
        indices: impl Into<Cow<'a, [u32]>>,
        values: impl Into<Cow<'a, [T]>>,
    ) -> Result<Self, MatrixError> {
        let (starts, indices, values) = (starts.into(), indices.into(), values.into());
        let rows = starts.len().saturating_sub(1);
        check_size(rows, columns)?;
        if starts[0] != 0
            || !starts.is_sorted()
            || [indices.len(), values.len()] != [starts[rows]; 2]
        {
            return Err(MatrixError::Starts);
        }
        for (row, ends) in starts.windows(2).enumerate() {
            let indices = &indices[ends[0]..ends[1]];
            if !indices.is_sorted_by(|a, b| a < b) || indices.last() >= Some(&(columns as u32)) {
                return Err(MatrixError::Columns { row, columns });
            }
        }
        Ok(Self { rows, columns, values, pattern: Some(Pattern { starts, columns: indices }) })
    }

    /// A sparse matrix from `(row, column, value)` in any order. Repeated places are summed.
    pub fn from_entries(
        [rows, columns]: [usize; 2],
        mut entries: Vec<(usize, usize, T)>,
    ) -> Result<Self, MatrixError> {
        check_size(rows, columns)?;
        if let Some(&(row, column, _)) = entries.iter().find(|e| e.0 >= rows || e.1 >= columns) {
            return Err(MatrixError::Outside { row, column });
        }
        entries.sort_unstable_by_key(|&(row, column, _)| (row, column));
        let (mut starts, mut indices, mut values) = (vec![0; rows + 1], Vec::new(), Vec::new());
        for repeats in entries.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            starts[repeats[0].0 + 1] += 1;
            indices.push(repeats[0].1 as u32);
            values.push(repeats.iter().map(|entry| entry.2).sum());
        }
        (0..rows).for_each(|row| starts[row + 1] += starts[row]);
        Self::sparse(columns, starts, indices, values)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The stored elements, row after row.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// Whether the matrix is in compressed form.
    pub fn is_sparse(&self) -> bool {
        self.pattern.is_some()
    }

    /// Row `i`.
    #[inline(always)]
    pub fn row(&self, i: usize) -> Row<'_, T> {
        match &self.pattern {
            None => Row { values: &self.values[i * self.columns..][..self.columns], columns: None },
            Some(Pattern { starts, columns }) => {
                let span = starts[i]..starts[i + 1];
                Row { values: &self.values[span.clone()], columns: Some(&columns[span]) }
            }
        }
    }

    /// The element in row `i` and column `j`.
    pub fn get(&self, i: usize, j: usize) -> T {
        let Row { values, columns } = self.row(i);
        let place = columns.map_or(Some(j), |columns| columns.binary_search(&(j as u32)).ok());
        place.map_or(T::zero(), |place| values[place])
    }

    /// The row, column and value of each stored element.
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize, T)> {
        (0..self.rows).flat_map(|i| self.row(i).entries().map(move |(j, value)| (i, j, value)))
    }

    /// The row and column of the first element that is NaN, or has a part larger than `limit`.
    pub fn find_beyond(&self, limit: T::Real) -> Option<(usize, usize)> {
        let within = |a: T| a.re().abs() <= limit && a.im().abs() <= limit;
        self.entries().find(|entry| !within(entry.2)).map(|(i, j, _)| (i, j))
    }

    /// `y ← Aᴴ·x`. A row where `x` is zero is not read.
    pub fn multiply_adjoint(&self, y: &mut [T], x: &[T]) {
        assert!([x.len(), y.len()] == self.shape(), "the vectors do not fit the matrix");
        y.fill(T::zero());
        let (matrix, sum) = (self, &mut *y);
        dispatch!(<T> |simd, matrix: &'a RowMatrix<'a, T>, sum: &'a mut [T], x: &'a [T]| -> () {
            for (i, x) in x.iter().enumerate().filter(|(_, x)| !x.is_zero()) {
                let Row { values, columns } = matrix.row(i);
                match columns {
                    Some(at) => zip(values, at).for_each(|(&a, &j)| sum[j as usize] += x.conj() * a),
                    None => _ = kernels::sweep_rows(simd, [values], None, Some((sum, [x.conj()]))),
                }
            }
        });
        y.iter_mut().for_each(|y| *y = y.conj());
    }

    /// `y ← A·x` for a Hermitian matrix. If it is dense, only the lower triangle is read.
    pub fn multiply_hermitian(&self, y: &mut [T], x: &[T]) {
        if self.is_sparse() {
            return self.multiply(y, x);
        }
        assert!([y.len(), x.len()] == self.shape(), "the vectors do not fit the matrix");
        let values = self.values();
        dispatch!(<T> |simd, y: &'a mut [T], values: &'a [T], x: &'a [T]| -> () {
            kernels::multiply_by_lower_rows(simd, y, values, x)
        })
    }
}

impl<T: Scalar> Operator<T> for RowMatrix<'_, T> {
    fn shape(&self) -> [usize; 2] {
        [self.rows, self.columns]
    }

    fn multiply(&self, y: &mut [T], x: &[T]) {
        assert!([y.len(), x.len()] == self.shape(), "the vectors do not fit the matrix");
        if self.is_sparse() {
            return y.iter_mut().enumerate().for_each(|(i, y)| *y = self.row(i).times(x));
        }
        let values = self.values();
        dispatch!(<T> |simd, y: &'a mut [T], values: &'a [T], x: &'a [T]| -> () {
            kernels::multiply_by_rows(simd, y, values, x)
        })
    }

    fn elements(&self) -> Option<&RowMatrix<'_, T>> {
        Some(self)
    }
}

fn check_size(rows: usize, columns: usize) -> Result<(), MatrixError> {
    let fits = |side| (1..=u32::MAX as usize).contains(&side);
    if fits(rows) && fits(columns) { Ok(()) } else { Err(MatrixError::Size { rows, columns }) }
}
