//! State that comes with threads, and that a forked child must therefore make anew.

use std::sync::atomic::{AtomicPtr, Ordering};

/// The value is never dropped, since its threads run until the process ends.
#[derive(Default)]
pub(crate) struct PerProcess<T>(AtomicPtr<(u32, T)>);

impl<T: Default + Sync> PerProcess<T> {
    pub(crate) fn get(&self) -> &'static T {
        let process = std::process::id();
        loop {
            let old = self.0.load(Ordering::Acquire);
            // SAFETY: the pointer is null or comes from a box that is never freed.
            if let Some((_, value)) = unsafe { old.as_ref() }.filter(|(id, _)| *id == process) {
                return value;
            }
            let new = Box::into_raw(Box::new((process, T::default())));
            let _ = self.0.compare_exchange(old, new, Ordering::AcqRel, Ordering::Acquire);
        }
    }
}
