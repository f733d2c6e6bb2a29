//! Kernels compute with IEEE's defaults, whatever mode their host has set.
//!
//! Programs built with fast-math options flush subnormal numbers, and so do the threads they start.

pub(crate) fn with_defaults<T>(work: impl FnOnce() -> T) -> T {
    use std::arch::asm;

    /// Rounds to nearest, keeps subnormal numbers, and masks every exception.
    const DEFAULT: u32 = 0x1f80;

    fn set(mode: u32) {
        // SAFETY: the mode is either the one that Rust assumes, or the one that our caller had.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const mode, options(nostack)) };
    }

    let mut saved = 0u32;
    // SAFETY: this only stores the mode in `saved`.
    unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut saved, options(nostack)) };
    set(DEFAULT);
    let result = work();
    set(saved);
    result
}
