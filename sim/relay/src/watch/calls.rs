//! Every call that we know the parameters of, with passing it on as the default.

use zesim_abi::*;

macro_rules! declare {
    ($($getter:ident {$($minor:literal $name:ident $(($($argument:ident: $type:ty),*))?;)*})*) => {
        /// The arguments of each method must be as the specification requires.
        pub trait Calls {
            fn next(&self) -> &Api;

            $($($(
                unsafe fn $name(&self, $($argument: $type),*) -> ze_result_t {
                    // SAFETY: the caller's promise.
                    unsafe { self.next().$name($($argument),*) }
                }
            )?)*)*
        }
    };
}

with_functions!(declare);

/// A call's result, for `?`.
pub fn checked(result: ze_result_t) -> Result<(), ze_result_t> {
    if result == ze_result_t::SUCCESS { Ok(()) } else { Err(result) }
}

/// The answer to a query that is made once for the count, and once for the items.
pub fn list<T: Clone>(blank: T, ask: impl Fn(*mut u32, *mut T) -> ze_result_t) -> Vec<T> {
    let mut count = 0;
    let counted = checked(ask(&mut count, std::ptr::null_mut()));
    let mut items = vec![blank; count as usize];
    let filled = counted.and_then(|()| checked(ask(&mut count, items.as_mut_ptr())));
    items.truncate(filled.map_or(0, |()| count as usize));
    items
}

/// # Safety
/// `start` must be null, or point at `count` values that outlive `'a`.
pub unsafe fn array<'a, T>(start: *const T, count: usize) -> Option<&'a [T]> {
    // SAFETY: the caller's promise.
    (!start.is_null()).then(|| unsafe { std::slice::from_raw_parts(start, count) })
}

/// # Safety
/// `text` must be null or a C string.
pub unsafe fn string(text: *const c_char) -> Option<String> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { std::ffi::CStr::from_ptr(text) }.to_string_lossy().into())
}

/// # Safety
/// `link` must be null or start a valid chain of structures.
pub unsafe fn chained<T: Chained>(mut link: *mut c_void) -> Option<*mut T> {
    // SAFETY: the caller's promise.
    while let Some(base) = unsafe { link.cast::<ze_base_desc_t>().as_ref() } {
        if base.stype == T::STYPE {
            return Some(link.cast());
        }
        link = base.pNext;
    }
    None
}
