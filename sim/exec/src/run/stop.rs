//! Stopping every worker of a launch at a deadline.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Once};
use std::thread;
use std::time::Instant;

use parking_lot::{Condvar, Mutex};

#[derive(Default)]
struct Listeners {
    raised: bool,
    /// The addresses of the workers' stop flags.
    flags: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Signal(Mutex<Listeners>);

impl Signal {
    fn raise(&self) {
        let mut listeners = self.0.lock();
        listeners.raised = true;
        for &flag in &listeners.flags {
            // SAFETY: `listen` removes a flag, under this lock, before its borrow ends.
            unsafe { &*(flag as *const AtomicU32) }.store(1, Ordering::Relaxed);
        }
    }

    /// Runs `work`, during which `flag` follows the signal.
    pub(super) fn listen<T>(&self, flag: &AtomicU32, work: impl FnOnce() -> T) -> T {
        struct Leave<'a>(&'a Signal, usize);
        impl Drop for Leave<'_> {
            fn drop(&mut self) {
                self.0.0.lock().flags.retain(|&flag| flag != self.1);
            }
        }
        let leave = Leave(self, std::ptr::from_ref(flag) as usize);
        let mut listeners = self.0.lock();
        flag.store(listeners.raised.into(), Ordering::Relaxed);
        listeners.flags.push(leave.1);
        drop(listeners);
        work()
    }
}

struct Deadlines {
    pending: Vec<(Instant, Arc<Signal>)>,
    /// When the watchdog will look again. A later deadline need not wake it.
    alarm: Option<Instant>,
}

static DEADLINES: Mutex<Deadlines> = Mutex::new(Deadlines { pending: Vec::new(), alarm: None });
static CHANGED: Condvar = Condvar::new();

fn watch() {
    let mut deadlines = DEADLINES.lock();
    loop {
        let now = Instant::now();
        deadlines
            .pending
            .extract_if(.., |(deadline, _)| *deadline <= now)
            .for_each(|(_, signal)| signal.raise());
        let earliest = deadlines.pending.iter().map(|(deadline, _)| *deadline);
        deadlines.alarm = earliest.chain(deadlines.alarm.filter(|&alarm| alarm > now)).min();
        match deadlines.alarm {
            Some(alarm) => drop(CHANGED.wait_until(&mut deadlines, alarm)),
            None => CHANGED.wait(&mut deadlines),
        }
    }
}

/// Raises a signal at a deadline, unless it is dropped before.
pub(super) struct Timer(Arc<Signal>);

impl Timer {
    pub(super) fn start(signal: &Arc<Signal>, deadline: Instant) -> Self {
        static WATCHDOG: Once = Once::new();
        // Without the thread kernels still run, only with no limit.
        WATCHDOG
            .call_once(|| drop(thread::Builder::new().name("zesim-watchdog".into()).spawn(watch)));
        let mut deadlines = DEADLINES.lock();
        deadlines.pending.push((deadline, signal.clone()));
        if deadlines.alarm.is_none_or(|alarm| deadline < alarm) {
            deadlines.alarm = Some(deadline);
            CHANGED.notify_one();
        }
        Self(signal.clone())
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        DEADLINES.lock().pending.retain(|(_, signal)| !Arc::ptr_eq(signal, &self.0));
    }
}
