//! Writing a structure without its padding, in which a Rust value has whatever lay on the stack.

pub trait Fields: Copy {
    /// Whether it begins like `ze_base_desc_t`.
    const IS_CHAINED: bool = false;

    /// # Safety
    /// `to` must be valid for writes.
    unsafe fn write_fields(&self, to: *mut Self) {
        // SAFETY: the caller's promise.
        unsafe { to.write(*self) }
    }
}

macro_rules! without_padding {
    ($($type:ty)*) => {$(impl Fields for $type {})*};
}

without_padding!(u8 u16 u32 u64 usize i32 i64 f32 f64);

impl<T> Fields for *const T {}
impl<T> Fields for *mut T {}

impl<T: Fields, const N: usize> Fields for [T; N] {
    unsafe fn write_fields(&self, to: *mut Self) {
        for (index, element) in self.iter().enumerate() {
            // SAFETY: the caller's promise covers each element.
            unsafe { element.write_fields(to.cast::<T>().add(index)) }
        }
    }
}
