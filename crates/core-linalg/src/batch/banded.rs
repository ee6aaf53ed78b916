//! Sparse matrices whose elements lie mostly on a few diagonals, as those of grids and filters do.

use alloc::{vec, vec::Vec};
use core::iter::zip;

use super::{Operator, RowMatrix};
use crate::{Scalar, dispatch};

/// The bytes of the product that are summed at a time, in the first-level cache.
const TILE: usize = 4096;

/// A copy of a sparse matrix with its fuller diagonals stored whole. Those need no indices, so their
/// products run in SIMD.
#[derive(Clone, Debug)]
pub struct Banded<T: Scalar> {
    shape: [usize; 2],
    diagonals: Vec<Diagonal<T>>,
    rest: Vec<(u32, u32, T)>,
}

#[derive(Clone, Debug)]
struct Diagonal<T> {
    /// Where it starts; one of the two is 0.
    row: usize,
    column: usize,
    values: Vec<T>,
}

impl<T: Scalar> Banded<T> {
    /// `None` unless the matrix is sparse, with two thirds of its elements on diagonals that are at least
    /// half full.
    pub fn new(matrix: &RowMatrix<T>) -> Option<Self> {
        let [rows, columns] = matrix.is_sparse().then(|| matrix.shape())?;
        let number = |i: usize, j: usize| rows - 1 + j - i;
        let mut counts = vec![0u32; rows + columns - 1];
        matrix.entries().for_each(|(i, j, _)| counts[number(i, j)] += 1);
        let is_full = |count: u32| 2 * count as usize >= rows.min(columns);
        let covered: usize = counts.iter().filter(|&&n| is_full(n)).map(|&n| n as usize).sum();
        if 3 * covered < 2 * matrix.values().len() {
            return None;
        }

        let (mut diagonals, mut rest, mut places) = (Vec::new(), Vec::new(), counts);
        for (number, place) in places.iter_mut().enumerate() {
            let full = is_full(*place);
            *place = if full { diagonals.len() as u32 } else { u32::MAX };
            if full {
                let (row, column) =
                    ((rows - 1).saturating_sub(number), number.saturating_sub(rows - 1));
                let values = vec![T::zero(); (rows - row).min(columns - column)];
                diagonals.push(Diagonal { row, column, values });
            }
        }
        for (i, j, value) in matrix.entries() {
            match diagonals.get_mut(places[number(i, j)] as usize) {
                Some(diagonal) => diagonal.values[i.min(j)] = value,
                None => rest.push((i as u32, j as u32, value)),
            }
        }
        Some(Self { shape: [rows, columns], diagonals, rest })
    }
}

impl<T: Scalar> Operator<T> for Banded<T> {
    fn shape(&self) -> [usize; 2] {
        self.shape
    }

    fn multiply(&self, y: &mut [T], x: &[T]) {
        assert!([y.len(), x.len()] == self.shape, "the vectors do not fit the matrix");
        let (diagonals, tiles) = (&self.diagonals[..], &mut *y);
        dispatch!(<T> |_simd, diagonals: &'a [Diagonal<T>], tiles: &'a mut [T], x: &'a [T]| -> () {
            let size = TILE / size_of::<T>();
            for (first, y) in zip((0..).step_by(size), tiles.chunks_mut(size)) {
                y.fill(T::zero());
                for Diagonal { row, column, values } in diagonals {
                    let (above, done) = (row.saturating_sub(first), first.saturating_sub(*row));
                    if let (Some(y), Some(values)) = (y.get_mut(above..), values.get(done..)) {
                        for (y, (&a, &x)) in zip(y, zip(values, &x[column + done..])) {
                            *y += a * x;
                        }
                    }
                }
            }
        });
        self.rest.iter().for_each(|&(i, j, a)| y[i as usize] += a * x[j as usize]);
    }
}
