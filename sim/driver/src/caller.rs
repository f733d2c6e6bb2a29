//! The caller's memory. Converting an argument is the one unsafe step: after it, an entry point
//! holds types that it can use safely.

use crate::error::require;
use crate::{Error, Result, chains};
use std::any::Any;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::NonNull;
use zesim_abi::{Chained, Fields, ze_base_desc_t, ze_result_t};

/// An entry point's parameter type, made from the C argument.
pub(crate) trait FromCaller<Raw>: Sized {
    /// # Safety
    /// A pointer must be null or as the specification requires, until the call returns.
    unsafe fn convert(raw: Raw, name: &str) -> Result<Self>;

    /// Tells an array its length.
    ///
    /// # Safety
    /// An array must have that many elements.
    unsafe fn counted(self, _count: usize) -> Self {
        self
    }
}

/// # Safety
/// As for `convert` and `counted`.
pub(crate) unsafe fn take<Raw, T: FromCaller<Raw>>(
    raw: Raw,
    name: &str,
    count: usize,
) -> Result<T> {
    // SAFETY: the caller's promise.
    unsafe { Ok(T::convert(raw, name)?.counted(count)) }
}

/// The value of an argument that is an integer. In the API, the last such before an array is its length.
pub(crate) fn count_in(argument: &dyn Any) -> Option<usize> {
    argument.downcast_ref::<u32>().map(|&count| count as usize).or(argument.downcast_ref().copied())
}

impl<T> FromCaller<T> for T {
    unsafe fn convert(raw: T, _: &str) -> Result<T> {
        Ok(raw)
    }
}

impl<T: Fields> FromCaller<*const T> for &T {
    unsafe fn convert(raw: *const T, name: &str) -> Result<Self> {
        let structure = checked(raw.cast_mut(), name)?;
        // SAFETY: the caller's promise.
        unsafe {
            if T::IS_CHAINED {
                chains::check(structure.cast::<ze_base_desc_t>().read().pNext)?;
            }
            Ok(structure.as_ref())
        }
    }
}

impl<T: Fields> FromCaller<*const T> for Option<&T> {
    unsafe fn convert(raw: *const T, name: &str) -> Result<Self> {
        // SAFETY: the caller's promise.
        (!raw.is_null()).then(|| unsafe { <&T>::convert(raw, name) }).transpose()
    }
}

impl FromCaller<*const c_char> for &CStr {
    unsafe fn convert(raw: *const c_char, name: &str) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok(unsafe { CStr::from_ptr(checked(raw.cast_mut(), name)?.as_ptr()) })
    }
}

fn checked<T>(raw: *mut T, name: &str) -> Result<NonNull<T>> {
    require!(raw.is_aligned(), INVALID_ARGUMENT, "`{name}` is misaligned");
    let null = || Error::new(ze_result_t::INVALID_NULL_POINTER, format!("`{name}` is null"));
    NonNull::new(raw).ok_or_else(null)
}

/// An input array, whose length is an earlier argument.
#[derive(Clone, Copy)]
pub(crate) struct Array<T> {
    start: *const T,
    length: usize,
}

impl<T> FromCaller<*const T> for Array<T> {
    unsafe fn convert(start: *const T, _: &str) -> Result<Self> {
        Ok(Self { start, length: 0 })
    }

    unsafe fn counted(self, length: usize) -> Self {
        Self { length, ..self }
    }
}

impl<T> Array<T> {
    pub const EMPTY: Self = Self { start: std::ptr::null(), length: 0 };

    pub fn is_null(&self) -> bool {
        self.start.is_null()
    }

    pub fn first(&self, count: usize) -> Result<&[T]> {
        assert!(count <= self.length, "{count} elements are asked of an array of {}", self.length);
        // SAFETY: `counted` was promised that many elements.
        unsafe { array(self.start, count) }
    }
}

/// An array that a descriptor points to.
///
/// # Safety
/// `start` must be null or point to `count` elements that outlive `'a`.
pub(crate) unsafe fn array<'a, T>(start: *const T, count: usize) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    let start = checked(start.cast_mut(), "an array")?;
    require!(std::alloc::Layout::array::<T>(count).is_ok(), INVALID_SIZE, "{count} is too many");
    // SAFETY: the caller's promise.
    Ok(unsafe { std::slice::from_raw_parts(start.as_ptr(), count) })
}

/// Where a result goes.
pub(crate) struct Out<T>(NonNull<T>);

impl<T> FromCaller<*mut T> for Out<T> {
    unsafe fn convert(raw: *mut T, name: &str) -> Result<Self> {
        checked(raw, name).map(Self)
    }
}

impl<T> FromCaller<*mut T> for Option<Out<T>> {
    unsafe fn convert(raw: *mut T, name: &str) -> Result<Self> {
        (!raw.is_null()).then(|| checked(raw, name).map(Out)).transpose()
    }
}

impl<T: Copy> Out<T> {
    /// For a pointer inside a structure.
    ///
    /// # Safety
    /// As for `convert`.
    pub unsafe fn new(raw: *mut T, name: &str) -> Result<Self> {
        checked(raw, name).map(Self)
    }

    /// Reads an argument that is both input and output.
    pub fn get(&self) -> T {
        // SAFETY: `convert` was promised a valid pointer.
        unsafe { self.0.read() }
    }

    pub fn set(&self, value: T) {
        // SAFETY: `convert` was promised a valid pointer.
        unsafe { self.0.write(value) }
    }

    /// An element of an output array.
    ///
    /// # Safety
    /// `index` must be below the length that the caller gave.
    pub unsafe fn at(&self, index: usize) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { self.0.add(index) })
    }
}

impl<T: Chained> Out<T> {
    pub fn stype(&self) -> u32 {
        self.header().get().stype
    }

    /// Sets every field except `stype` and `pNext`, which are the caller's.
    pub fn fill(&self, value: T) {
        let (header, place) = (self.header().get(), self.0.as_ptr());
        // SAFETY: `convert` was promised a valid pointer.
        unsafe {
            value.write_fields(place);
            header.write_fields(place.cast());
        }
    }

    /// The structure of a type that the caller chained to this.
    pub fn chained<U: Chained>(&self) -> Option<Out<U>> {
        // SAFETY: `convert` was promised a valid chain.
        unsafe { chains::find(self.header().get().pNext) }.map(Out)
    }

    /// Fills the structure of `value`'s type, if the caller chained one to this.
    pub fn fill_chained<U: Chained>(&self, value: U) {
        self.chained().inspect(|link| link.fill(value));
    }

    /// Refuses a chain with a structure that we can neither fill nor skip.
    pub fn check_chain(&self) -> Result<()> {
        // SAFETY: `convert` was promised a valid chain.
        unsafe { chains::check(self.header().get().pNext) }
    }

    fn header(&self) -> Out<ze_base_desc_t> {
        Out(self.0.cast())
    }
}

/// The first `T` in a descriptor's `pNext` chain. Structures of other types are skipped.
///
/// # Safety
/// `next` must be null or the start of a valid chain that outlives `'a`.
pub(crate) unsafe fn chained<'a, T: Chained>(next: *const c_void) -> Option<&'a T> {
    // SAFETY: the caller's promise.
    unsafe { chains::find(next).map(|link| link.as_ref()) }
}

/// Settles the count of a list query, and gives the places to fill. A count of 0 or no array asks
/// how many there are; a count that is too high is lowered.
pub(crate) fn places<T: Copy>(count: Out<u32>, out: Option<Out<T>>, total: usize) -> Vec<Out<T>> {
    let room = count.get() as usize;
    let given = room.min(total);
    count.set(if room == 0 || out.is_none() { total } else { given } as u32);
    // SAFETY: the caller said that it has room for that many.
    out.map_or(Vec::new(), |out| (0..given).map(|index| unsafe { out.at(index) }).collect())
}

/// Answers a list query.
pub(crate) fn list<T: Copy>(count: Out<u32>, out: Option<Out<T>>, items: &[T]) {
    for (place, item) in places(count, out, items.len()).iter().zip(items) {
        place.set(*item);
    }
}

/// A NUL-terminated field of fixed size.
pub(crate) fn text_field<const SIZE: usize>(text: &str) -> [u8; SIZE] {
    let mut field = [0; SIZE];
    let length = text.floor_char_boundary(SIZE - 1);
    field[..length].copy_from_slice(&text.as_bytes()[..length]);
    field
}
