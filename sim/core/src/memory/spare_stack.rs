//! A program's stack for signals may have a few kilobytes, which is too little for tracing a fault.

use super::os::{Mapping, PAGE, READ_WRITE};
use std::ptr::{null, null_mut};

const SIZE: usize = 256 << 10;

/// Runs `work`, on a larger stack if the thread is on its stack for signals. It must not unwind.
pub(super) fn with_room(mut work: &mut dyn FnMut()) {
    extern "C" fn run(work: &mut &mut dyn FnMut()) {
        work();
    }
    // SAFETY: zeros are a valid `stack_t`, and the call only reads the present one into it.
    let is_cramped = unsafe {
        let mut present: libc::stack_t = std::mem::zeroed();
        libc::sigaltstack(null(), &mut present);
        present.ss_flags & libc::SS_ONSTACK != 0
    };
    let Some(stack) = is_cramped.then(|| Mapping::new(SIZE, READ_WRITE, PAGE, 0)).flatten() else {
        return work();
    };
    // SAFETY: the sets are initialised before they are read, and the stack is ours and aligned.
    unsafe {
        // Another signal would start at the top of the stack that we have left, over our frames.
        let [mut all, mut before] = std::mem::zeroed();
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut before);
        call_on(&mut work, run, stack.range().end);
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, null_mut());
    }
}

/// Calls `function(argument)` with the stack pointer at `top`. A stack trace passes through it.
#[unsafe(naked)]
unsafe extern "C" fn call_on(
    argument: &mut &mut dyn FnMut(),
    function: extern "C" fn(&mut &mut dyn FnMut()),
    top: usize,
) {
    std::arch::naked_asm!(
        ".cfi_startproc",
        "push rbp",
        ".cfi_def_cfa_offset 16",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        "mov rsp, rdx",
        "call rsi",
        "leave",
        ".cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_endproc",
    )
}
