//! The caller's memory: the lists that it gives, and the places for our answers.

use crate::constants::{INVALID_VALUE, Result, SUCCESS, Status};
use std::mem::MaybeUninit;

/// A pointer to one result, which may be null.
pub type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

pub fn give<T>(out: Out<T>, value: T) {
    out.map(|out| out.write(value));
}

pub fn status(work: impl FnOnce() -> Result) -> Status {
    work().err().unwrap_or(SUCCESS)
}

/// For a function that returns a handle, and its status through a pointer.
pub fn created(out: Out<Status>, work: impl FnOnce() -> Result<usize>) -> usize {
    let handle = work();
    give(out, handle.err().unwrap_or(SUCCESS));
    handle.unwrap_or(0)
}

/// An array whose length another parameter gives.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Array<T>(*mut T);

impl<T: Copy> Array<T> {
    pub fn new(start: *mut T) -> Self {
        Self(start)
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// Empty if it is null.
    ///
    /// # Safety
    /// `count` must be within the length that the caller gave.
    pub unsafe fn read(self, count: usize) -> Vec<T> {
        let count = if self.is_null() { 0 } else { count };
        // SAFETY: the caller's promise.
        Vec::from_iter((0..count).map(|index| unsafe { self.0.add(index).read_unaligned() }))
    }

    /// Does nothing if it is null.
    ///
    /// # Safety
    /// There must be room for the values.
    pub unsafe fn write(self, values: &[T]) {
        if !self.is_null() {
            // SAFETY: the caller's promise.
            unsafe { self.0.cast::<u8>().copy_from(values.as_ptr().cast(), size_of_val(values)) };
        }
    }

    pub fn cast<U>(self) -> Array<U> {
        Array(self.0.cast())
    }
}

impl Array<usize> {
    /// # Safety
    /// It must be null, or pairs of a key and a value that end with a key of zero.
    pub unsafe fn property(self, wanted: usize) -> Option<usize> {
        // SAFETY: the caller's promise, and nothing is read after the last key.
        let at = |index| unsafe { self.0.add(index).read() };
        let mut keys = (0..).step_by(2).take_while(|&index| !self.is_null() && at(index) != 0);
        keys.find(|&index| at(index) == wanted).map(|index| at(index + 1))
    }
}

/// The last three parameters of `clGetPlatformIDs` and its like.
///
/// # Safety
/// `list` must be null or have `room` elements.
pub unsafe fn list(handles: &[usize], room: u32, list: Array<usize>, count: Out<u32>) -> Result {
    if room == 0 && !list.is_null() || list.is_null() && count.is_none() {
        return Err(INVALID_VALUE);
    }
    // SAFETY: no more than `room` are written.
    unsafe { list.write(&handles[..handles.len().min(room as usize)]) };
    give(count, handles.len() as u32);
    Ok(())
}

/// The value of a `clGet...Info` query.
pub struct Answer(Vec<u8>);

impl Answer {
    /// # Safety
    /// `place` must be null or have `room` bytes.
    pub unsafe fn write(self, room: usize, place: Array<u8>, size: Out<usize>) -> Result {
        if !place.is_null() && room < self.0.len() {
            return Err(INVALID_VALUE);
        }
        // SAFETY: there is room.
        unsafe { place.write(&self.0) };
        give(size, self.0.len());
        Ok(())
    }

    pub fn bytes(bytes: &[u8]) -> Self {
        Self(bytes.into())
    }

    pub fn text(text: impl AsRef<[u8]>) -> Self {
        Self([text.as_ref(), &[0]].concat())
    }

    pub fn uint(number: impl Into<u32>) -> Self {
        Self::bytes(&number.into().to_ne_bytes())
    }

    pub fn ulong(number: impl Into<u64>) -> Self {
        Self::bytes(&number.into().to_ne_bytes())
    }

    /// Sizes or handles.
    pub fn words(words: impl IntoIterator<Item = usize>) -> Self {
        Self(words.into_iter().flat_map(usize::to_ne_bytes).collect())
    }
}

/// Defines a `clGet...Info` from a function of its handles and the query.
macro_rules! info_function {
    ($name:ident($($handle:ident),*) = $answer:path) => {
        /// # Safety
        /// `place` must be null or have `room` bytes.
        pub unsafe extern "C" fn $name(
            $($handle: usize,)*
            query: u32,
            room: usize,
            place: $crate::caller::Array<u8>,
            size: $crate::caller::Out<usize>,
        ) -> $crate::constants::Status {
            $crate::caller::status(|| {
                let answer = $answer($($handle,)* query)?;
                // SAFETY: the caller's promise.
                unsafe { answer.write(room, place, size) }
            })
        }
    };
}
pub(crate) use info_function;
