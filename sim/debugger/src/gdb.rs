//! gdb's interface for generated code: a list of ELF files, and a function that it watches.

use std::ptr::{NonNull, null_mut};

use parking_lot::Mutex;

use crate::elf;
use crate::subject::Subject;

#[repr(C)]
struct Entry {
    next: *mut Entry,
    previous: *mut Entry,
    file: *const u8,
    size: u64,
}

#[repr(u32)]
enum Change {
    None,
    Added,
    Removed,
}

#[repr(C)]
struct Descriptor {
    version: u32,
    change: Change,
    changed: *mut Entry,
    first: *mut Entry,
}

#[unsafe(no_mangle)]
static mut __jit_debug_descriptor: Descriptor =
    Descriptor { version: 1, change: Change::None, changed: null_mut(), first: null_mut() };

#[unsafe(no_mangle)]
#[inline(never)]
extern "C" fn __jit_debug_register_code() {
    // SAFETY: it does nothing. The compiler must assume that it reads the list.
    unsafe { std::arch::asm!("nop") };
}

/// Guards the descriptor and the entries' links.
static LIST: Mutex<()> = Mutex::new(());

/// While it exists, gdb knows the code.
pub struct Registration {
    entry: NonNull<Entry>,
    _file: Vec<u8>,
}

// SAFETY: the entry is reached only under the lock.
unsafe impl Send for Registration {}
// SAFETY: a shared reference gives access to nothing.
unsafe impl Sync for Registration {}

impl Registration {
    pub fn new(subject: &Subject<'_>) -> Result<Self, String> {
        let file = elf::write(subject).map_err(|cause| cause.to_string())?;
        let (list, _lock) = (&raw mut __jit_debug_descriptor, LIST.lock());
        // SAFETY: the lock is held, and every entry in the list is alive.
        unsafe {
            let (next, size) = ((*list).first, file.len() as u64);
            let entry = Entry { next, previous: null_mut(), file: file.as_ptr(), size };
            let entry = NonNull::from(Box::leak(Box::new(entry)));
            if let Some(next) = next.as_mut() {
                next.previous = entry.as_ptr();
            }
            ((*list).first, (*list).changed) = (entry.as_ptr(), entry.as_ptr());
            (*list).change = Change::Added;
            __jit_debug_register_code();
            Ok(Self { entry, _file: file })
        }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let (list, _lock) = (&raw mut __jit_debug_descriptor, LIST.lock());
        // SAFETY: as in `new`, which made the entry as a box. Nothing leads to it when it is freed.
        unsafe {
            let Entry { next, previous, .. } = *self.entry.as_ptr();
            *previous.as_mut().map_or(&mut (*list).first, |it| &mut it.next) = next;
            if let Some(next) = next.as_mut() {
                next.previous = previous;
            }
            ((*list).changed, (*list).change) = (self.entry.as_ptr(), Change::Removed);
            __jit_debug_register_code();
            ((*list).changed, (*list).change) = (null_mut(), Change::None);
            drop(Box::from_raw(self.entry.as_ptr()));
        }
    }
}

/// Whether a debugger, or any other tracer, is watching this process.
pub fn is_attached() -> bool {
    let status = std::fs::read("/proc/self/status").unwrap_or_default();
    let status = String::from_utf8_lossy(&status);
    status.lines().filter_map(|it| it.strip_prefix("TracerPid:")).any(|id| id.trim() != "0")
}

/// Stops this thread in the debugger, if there is one.
pub fn pause() {
    if is_attached() {
        // SAFETY: the debugger takes the signal.
        unsafe { libc::raise(libc::SIGTRAP) };
    }
}
