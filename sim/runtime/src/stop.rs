//! Stopping every worker of a launch at a deadline.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Condvar, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

#[derive(Default)]
struct Listeners {
    raised: bool,
    /// The addresses of the workers' stop flags.
    flags: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct Signal(Mutex<Listeners>);

impl Signal {
    pub(crate) fn raise(&self) {
        let mut listeners = self.0.lock();
        listeners.raised = true;
        for &flag in &listeners.flags {
            // SAFETY: `listen` removes a flag, under this lock, before its borrow ends.
            unsafe { &*(flag as *const AtomicU32) }.store(1, Ordering::Relaxed);
        }
    }

    /// Runs `work`, during which `flag` follows the signal.
    pub(crate) fn listen<T>(&self, flag: &AtomicU32, work: impl FnOnce() -> T) -> T {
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

#[derive(Default)]
struct Deadlines {
    pending: Vec<(Instant, Arc<Signal>)>,
    /// When the watchdog will look again. A later deadline need not wake it.
    alarm: Option<Instant>,
    has_thread: bool,
}

/// Its thread waits on the standard library's primitives, which keep no table that a fork can break.
#[derive(Default)]
pub(crate) struct Watchdog {
    deadlines: std::sync::Mutex<Deadlines>,
    changed: Condvar,
}

/// Dropping it withdraws its signal's deadlines.
pub(crate) struct Timer(&'static Watchdog, Arc<Signal>);

impl Watchdog {
    fn deadlines(&self) -> MutexGuard<'_, Deadlines> {
        self.deadlines.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn watch(&self) {
        let mut deadlines = self.deadlines();
        loop {
            let now = Instant::now();
            deadlines
                .pending
                .extract_if(.., |(deadline, _)| *deadline <= now)
                .for_each(|(_, signal)| signal.raise());
            let earliest = deadlines.pending.iter().map(|(deadline, _)| *deadline);
            deadlines.alarm = earliest.chain(deadlines.alarm.filter(|&alarm| alarm > now)).min();
            let time = deadlines.alarm.map_or(Duration::MAX, |alarm| alarm - now);
            deadlines = self
                .changed
                .wait_timeout(deadlines, time)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
        }
    }

    pub(crate) fn raise_at(&'static self, signal: &Arc<Signal>, deadline: Instant) -> Timer {
        let mut deadlines = self.deadlines();
        // Without the thread kernels still run, only with no limit.
        deadlines.has_thread = deadlines.has_thread
            || thread::Builder::new().name("zesim-watchdog".into()).spawn(|| self.watch()).is_ok();
        deadlines.pending.push((deadline, signal.clone()));
        if deadlines.alarm.is_none_or(|alarm| deadline < alarm) {
            deadlines.alarm = Some(deadline);
            self.changed.notify_one();
        }
        Timer(self, signal.clone())
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        self.0.deadlines().pending.retain(|(_, signal)| !Arc::ptr_eq(signal, &self.1));
    }
}
