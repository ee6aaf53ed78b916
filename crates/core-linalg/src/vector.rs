//! Aligned storage that the kernels can read in whole registers.

use alloc::{vec, vec::Vec};
use core::fmt;
use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use pulp::Simd;

use crate::Scalar;
use crate::lanes::Register;

/// One cache line, which is also the widest register.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u8; 64]);

/// A slice of fixed length that starts on a cache line and is followed by zeros up to the next.
/// The kernels therefore need no loop for leftover elements.
#[derive(Clone)]
pub struct Vector<T> {
    lines: Vec<Line>,
    len: usize,
    scalar: PhantomData<T>,
}

impl<T: Scalar> Vector<T> {
    /// The most scalars that a register holds. A kernel that reads a plain slice may look this
    /// far past the elements that it uses.
    pub const PADDING: usize = size_of::<Line>() / size_of::<T>();

    /// A vector of `len` zeros.
    pub fn zeros(len: usize) -> Self {
        Self { lines: vec![Line::zeroed(); len.div_ceil(Self::PADDING)], len, scalar: PhantomData }
    }

    /// The number of elements.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Sets every element to zero.
    pub fn clear(&mut self) {
        self.lines.fill(Line::zeroed());
    }

    /// The elements and the zeros after them.
    #[inline(always)]
    pub fn padded(&self) -> &[T] {
        cast_slice(&self.lines)
    }

    #[inline(always)]
    pub(crate) fn padded_mut(&mut self) -> &mut [T] {
        cast_slice_mut(&mut self.lines)
    }

    #[inline(always)]
    pub(crate) fn registers<S: Simd>(&self) -> &[Register<T, S>] {
        cast_slice(&self.lines)
    }

    #[inline(always)]
    pub(crate) fn registers_mut<S: Simd>(&mut self) -> &mut [Register<T, S>] {
        cast_slice_mut(&mut self.lines)
    }
}

impl<T: Scalar> From<&[T]> for Vector<T> {
    fn from(values: &[T]) -> Self {
        let mut vector = Self::zeros(values.len());
        vector.copy_from_slice(values);
        vector
    }
}

impl<T: Scalar> Deref for Vector<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.padded()[..self.len]
    }
}

impl<T: Scalar> DerefMut for Vector<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        let len = self.len;
        &mut self.padded_mut()[..len]
    }
}

impl<T: Scalar> fmt::Debug for Vector<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
