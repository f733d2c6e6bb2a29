//! Exports that jump to the driver's function, whatever its parameters.

use crate::{driver, tables, warn};
use std::arch::naked_asm;
use std::sync::Once;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use zesim_abi::ze_result_t;
use zesim_control::attachment::LOADER_ADVICE;

#[repr(C)]
pub(super) struct Route {
    /// First, since the export jumps through it.
    target: AtomicPtr<()>,
    name: &'static str,
}

impl Route {
    pub(super) const fn new(name: &'static str) -> Self {
        Self { target: AtomicPtr::new(first_call as *mut ()), name }
    }

    extern "C" fn resolve(&self) -> *mut () {
        let target = tables::function(self.name).map_or_else(|| self.refusal(), |it| it as _);
        self.target.store(target, Relaxed);
        target
    }

    fn refusal(&self) -> *mut () {
        // In the C calling convention, a function may ignore the arguments that it is given.
        extern "C" fn answer<const VALUE: u32>() -> usize {
            VALUE as usize
        }
        static WARNED: Once = Once::new();
        if self.name.starts_with("zel") {
            let advice = format!("{} needs a real Level Zero loader. {LOADER_ADVICE}", self.name);
            WARNED.call_once(|| warn(&advice));
        }
        if self.name.ends_with("DefaultContext") || self.name.ends_with("ToDeviceHandle") {
            answer::<0> as _
        } else if driver::is_loaded() {
            answer::<{ ze_result_t::UNSUPPORTED_FEATURE.0 }> as _
        } else {
            answer::<{ ze_result_t::UNINITIALIZED.0 }> as _
        }
    }
}

/// Resolves the route in r11, and goes there with the arguments as they came.
///
/// It keeps every register in which a Level Zero function takes arguments, and its 72 bytes
/// restore the alignment that a call needs.
#[unsafe(naked)]
unsafe extern "C" fn first_call() {
    naked_asm!(
        "push rdi; push rsi; push rdx; push rcx; push r8; push r9",
        "sub rsp, 24; movsd [rsp], xmm0; movsd [rsp + 8], xmm1",
        "mov rdi, r11; call {resolve}",
        "movsd xmm0, [rsp]; movsd xmm1, [rsp + 8]; add rsp, 24",
        "pop r9; pop r8; pop rcx; pop rdx; pop rsi; pop rdi",
        "jmp rax",
        resolve = sym Route::resolve,
    )
}

/// Exports each prefix joined to each of the endings after it, and to the suffix. r11 carries no argument.
macro_rules! export {
    (suffix $suffix:literal; $($prefix:ident { $($ending:ident)* })*) => {$($(const _: () = {
        use $crate::stand_in::routes::Route;
        static ROUTE: Route = Route::new(concat!(stringify!($prefix), stringify!($ending), $suffix));

        #[unsafe(naked)]
        #[unsafe(export_name = concat!(stringify!($prefix), stringify!($ending), $suffix))]
        unsafe extern "C" fn jump() {
            std::arch::naked_asm!("lea r11, [rip + {}]; jmp [r11]", sym ROUTE)
        }
    };)*)*};
}
pub(super) use export;
