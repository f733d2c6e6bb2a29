//! A handler for SIGSEGV that passes on whatever is not ours.
//!
//! The program may install a handler over ours, and call ours from it. We then install another over
//! that, so each of ours needs an entry point of its own that knows what it displaced.

use super::spare_stack::with_room;
use super::step::after_instruction;
use libc::{SA_RESETHAND, SA_SIGINFO, SIG_DFL, SIG_IGN, SIGSEGV, c_void, siginfo_t};
use parking_lot::RwLock;
use std::ptr::{null, null_mut};
use std::sync::{Arc, OnceLock, Weak};

#[derive(Clone, Copy)]
pub(super) struct PageFault {
    pub address: usize,
    pub writes: bool,
    pub instruction: usize,
}

/// How an access that has faulted goes on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Resume {
    Freely,
    /// For one instruction, after which the resolver hears of it.
    ForOneStep,
}

pub(super) trait Resolver: Send + Sync {
    /// `None` if the fault is not its own.
    fn resolve(&self, fault: PageFault) -> Option<Resume>;
    fn stepped(&self);
}

type Handler = extern "C" fn(i32, *mut siginfo_t, *mut c_void);

const HANDLERS: [Handler; 8] =
    [on::<0>, on::<1>, on::<2>, on::<3>, on::<4>, on::<5>, on::<6>, on::<7>];
static DISPLACED: [OnceLock<libc::sigaction>; HANDLERS.len()] = [const { OnceLock::new() }; _];
static RESOLVERS: RwLock<Vec<Weak<dyn Resolver>>> = RwLock::new(Vec::new());

pub(super) fn register(resolver: Weak<dyn Resolver>) {
    let mut resolvers = RESOLVERS.write();
    resolvers.retain(|resolver| resolver.strong_count() > 0);
    resolvers.push(resolver);
}

fn resolvers() -> impl Iterator<Item = Arc<dyn Resolver>> {
    (0..).map_while(|index| RESOLVERS.read_recursive().get(index).map(Weak::upgrade)).flatten()
}

/// Puts our handler first, unless it is.
pub(super) fn take_signal() {
    // SAFETY: zeros are a valid `sigaction`, and the call only reads the present one into it.
    let present = unsafe {
        let mut present: libc::sigaction = std::mem::zeroed();
        libc::sigaction(SIGSEGV, null(), &mut present);
        present
    };
    if HANDLERS.iter().any(|&handler| handler as usize == present.sa_sigaction) {
        return;
    }
    let level = DISPLACED.iter().position(|displaced| {
        let displaced = displaced.get_or_init(|| present);
        (displaced.sa_sigaction, displaced.sa_flags) == (present.sa_sigaction, present.sa_flags)
    });
    if let Some(level) = level {
        // The program's handler keeps its mask and its stack.
        let sa_flags = present.sa_flags & !SA_RESETHAND | SA_SIGINFO;
        let ours = libc::sigaction { sa_sigaction: HANDLERS[level] as usize, sa_flags, ..present };
        // SAFETY: the handler has the type that SA_SIGINFO asks for.
        unsafe { libc::sigaction(SIGSEGV, &ours, null_mut()) };
    }
}

/// Our threads inherit the mask of the program's, and a blocked fault is fatal.
pub(super) fn unblock_signal() {
    // SAFETY: the set is initialised before it is used.
    unsafe {
        let mut set = std::mem::zeroed();
        libc::sigemptyset(&mut set);
        libc::sigaddset(&mut set, SIGSEGV);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &set, null_mut());
    }
}

extern "C" fn on<const LEVEL: usize>(signal: i32, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: both come from the kernel, perhaps through the program's handler, which may drop them.
    let given = unsafe { info.as_ref().zip(context.cast::<libc::ucontext_t>().as_mut()) };
    let mut fault = given.filter(|(info, _)| info.si_code > 0);
    // SAFETY: the thread has an errno.
    let errno = unsafe { *libc::__errno_location() };
    let mut resume = None;
    if let Some((info, context)) = &mut fault {
        with_room(&mut || {
            resume = resolvers().find_map(|resolver| resolver.resolve(describe(info, context)));
            if resume == Some(Resume::ForOneStep) {
                after_instruction(context, || resolvers().for_each(|it| it.stepped()));
            }
        });
    }
    // SAFETY: as above.
    unsafe { *libc::__errno_location() = errno };
    let Some(displaced) = DISPLACED[LEVEL].get().filter(|_| resume.is_none()) else { return };
    // SAFETY: a handler is called with the type that its flags give it.
    unsafe {
        match displaced.sa_sigaction {
            SIG_IGN if fault.is_none() => {}
            SIG_DFL | SIG_IGN => {
                libc::signal(signal, SIG_DFL);
                // A fault comes again by itself.
                if fault.is_none() {
                    libc::raise(signal);
                }
            }
            handler => {
                if displaced.sa_flags & SA_RESETHAND != 0 {
                    libc::signal(signal, SIG_DFL);
                }
                // In the C calling convention, a handler may ignore the last two arguments.
                std::mem::transmute::<usize, Handler>(handler)(signal, info, context);
            }
        }
    }
}

fn describe(info: &siginfo_t, context: &libc::ucontext_t) -> PageFault {
    const WRITE: i64 = 2;
    let registers = &context.uc_mcontext.gregs;
    PageFault {
        // SAFETY: a SIGSEGV from the kernel has an address.
        address: unsafe { info.si_addr() } as usize,
        writes: registers[libc::REG_ERR as usize] & WRITE != 0,
        instruction: registers[libc::REG_RIP as usize] as usize,
    }
}
