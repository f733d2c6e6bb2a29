//! Lets a thread that has faulted run one instruction, and then calls back.

use super::spare_stack::with_room;
use libc::{REG_EFL, SA_SIGINFO, SIGTRAP, c_void, siginfo_t, ucontext_t};
use std::cell::Cell;
use std::ptr::{null, null_mut};

const TRAP_FLAG: i64 = 0x100;

thread_local! {
    static AFTERWARDS: Cell<Option<fn()>> = const { Cell::new(None) };
}

/// Arranges for `then` to run after the instruction at which `context` resumes. It does nothing
/// if the program or a debugger has a use for SIGTRAP.
pub(super) fn after_instruction(context: &mut ucontext_t, then: fn()) {
    // SAFETY: the mask is the kernel's, zeros are a valid `sigaction`, and the handler has the type
    // that SA_SIGINFO asks for.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(SIGTRAP, null(), &mut action);
        let ours = on_trap as *const () as usize;
        if ![libc::SIG_DFL, ours].contains(&action.sa_sigaction)
            || libc::sigismember(&context.uc_sigmask, SIGTRAP) != 0
            || zesim_debugger::is_attached()
        {
            return;
        }
        (action.sa_sigaction, action.sa_flags) = (ours, SA_SIGINFO);
        libc::sigaction(SIGTRAP, &action, null_mut());
    }
    AFTERWARDS.set(Some(then));
    context.uc_mcontext.gregs[REG_EFL as usize] |= TRAP_FLAG;
}

extern "C" fn on_trap(signal: i32, _: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: it comes from the kernel, perhaps through a later handler, which may drop it.
    let context = unsafe { context.cast::<ucontext_t>().as_mut() };
    let Some((then, context)) = AFTERWARDS.take().zip(context) else {
        // SAFETY: this is what the signal did before we took it.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
        return;
    };
    context.uc_mcontext.gregs[REG_EFL as usize] &= !TRAP_FLAG;
    // SAFETY: the thread has an errno.
    let errno = unsafe { *libc::__errno_location() };
    with_room(&mut || then());
    // SAFETY: as above.
    unsafe { *libc::__errno_location() = errno };
}
