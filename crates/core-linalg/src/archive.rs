//! The running state of a filter as bytes, bit for bit.

use alloc::vec::Vec;

use bytemuck::cast_slice_mut;

use crate::{Complex32, Complex64, Scalar, Vector};

/// What changes in a filter as it runs. Its sizes and parameters are not part of it: a state is loaded into a filter
/// that has been built, and so checked, in the usual way.
///
/// The order of the transfers is the stored format. To change it takes a new format version.
pub trait State {
    /// Saves each field to the archive, or loads it from there.
    fn transfer(&mut self, archive: &mut Archive);
}

/// Little-endian bytes on their way out of a [`State`], or into one.
#[derive(Debug)]
pub struct Archive<'a> {
    saved: Vec<u8>,
    /// What is left to load, if loading.
    unread: Option<&'a [u8]>,
    fits: bool,
}

impl<'a> Archive<'a> {
    /// The bytes of a state.
    pub fn save(state: &mut impl State) -> Vec<u8> {
        let mut archive = Archive { saved: Vec::new(), unread: None, fits: true };
        state.transfer(&mut archive);
        archive.saved
    }

    /// Overwrites a state, and returns whether the bytes fit it. If they do not, it must be dropped.
    #[must_use]
    pub fn load(state: &mut impl State, bytes: &'a [u8]) -> bool {
        let mut archive = Archive { saved: Vec::new(), unread: Some(bytes), fits: true };
        state.transfer(&mut archive);
        archive.fits && archive.unread == Some(&[])
    }

    /// Whether a state is being loaded, and all of it has fitted so far.
    pub fn is_loading(&self) -> bool {
        self.fits && self.unread.is_some()
    }

    /// Refuses the bytes unless `valid`.
    pub fn require(&mut self, valid: bool) {
        self.fits &= valid;
    }

    /// Transfers one of a few `values`.
    pub fn choice<V: Copy + PartialEq>(&mut self, value: &mut V, values: &[V]) {
        let mut number = [values.iter().position(|other| other == value).unwrap_or(0) as u8];
        self.words(&mut number, 1);
        let chosen = values.get(usize::from(number[0]));
        self.require(chosen.is_some());
        *value = *chosen.unwrap_or(value);
    }

    fn length(&mut self, len: usize) {
        let mut stored = len;
        stored.transfer(self);
        self.require(stored == len);
    }

    fn scalars<T: Scalar>(&mut self, values: &mut [T]) {
        self.words(cast_slice_mut(values), size_of::<T::Real>());
    }

    /// Transfers numbers of `size` bytes each.
    fn words(&mut self, bytes: &mut [u8], size: usize) {
        let turn = |bytes: &mut [u8]| {
            if cfg!(target_endian = "big") {
                bytes.chunks_exact_mut(size).for_each(<[u8]>::reverse);
            }
        };
        turn(bytes);
        match self.unread.as_mut().map(|unread| unread.split_off(..bytes.len())) {
            None => self.saved.extend_from_slice(bytes),
            Some(Some(stored)) => bytes.copy_from_slice(stored),
            Some(None) => self.fits = false,
        }
        turn(bytes);
    }
}

/// Implements [`State`] by a list of fields, with generics in brackets. The condition must hold once they are loaded:
/// give it for every field that is used as an index.
#[macro_export]
macro_rules! state {
    ([$($generics:tt)*] $type:ty { $($field:tt),* } $(if |$this:ident| $valid:expr)?) => {
        impl<$($generics)*> $crate::State for $type {
            fn transfer(&mut self, archive: &mut $crate::Archive) {
                $($crate::State::transfer(&mut self.$field, archive);)*
                $(let $this = &*self; archive.require($valid);)?
            }
        }
    };
}

macro_rules! numbers {
    ($($type:ty: $word:ty),+) => {$(
        impl State for $type {
            fn transfer(&mut self, archive: &mut Archive) {
                archive.words(bytemuck::bytes_of_mut(self), size_of::<$word>());
            }
        }
    )+};
}
numbers!(f32: f32, f64: f64, Complex32: f32, Complex64: f64, u32: u32, i64: i64);

/// A count, which must have room to go on.
impl State for u64 {
    fn transfer(&mut self, archive: &mut Archive) {
        archive.words(bytemuck::bytes_of_mut(self), size_of::<Self>());
        archive.require(*self < 1 << 60);
    }
}

impl State for usize {
    fn transfer(&mut self, archive: &mut Archive) {
        let mut wide = *self as u64;
        wide.transfer(archive);
        *self = wide.try_into().unwrap_or(usize::MAX);
    }
}

impl State for bool {
    fn transfer(&mut self, archive: &mut Archive) {
        archive.choice(self, &[false, true]);
    }
}

impl<S: State + Default> State for Option<S> {
    fn transfer(&mut self, archive: &mut Archive) {
        let (mut present, mut value) = (self.is_some(), self.take().unwrap_or_default());
        present.transfer(archive);
        value.transfer(archive);
        *self = present.then_some(value);
    }
}

impl<S: State, const N: usize> State for [S; N] {
    fn transfer(&mut self, archive: &mut Archive) {
        self.iter_mut().for_each(|element| element.transfer(archive));
    }
}

impl<S: State> State for Vec<S> {
    fn transfer(&mut self, archive: &mut Archive) {
        archive.length(self.len());
        self.iter_mut().for_each(|element| element.transfer(archive));
    }
}

impl<T: Scalar> State for Vector<T> {
    fn transfer(&mut self, archive: &mut Archive) {
        archive.length(self.len());
        archive.scalars(self);
    }
}

state!([A: State, B: State] (A, B) { 0, 1 });
