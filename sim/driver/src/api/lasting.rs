//! Handles that the program only asks for and never destroys. Each is made at the first asking.

use crate::handles::{self, Handle};
use crate::leaks;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::Arc;
use zesim_core::Device;

/// By the kind of handle, the address of its device, and a number that tells that device's apart.
static MADE: Mutex<BTreeMap<(&str, usize, usize), usize>> = Mutex::new(BTreeMap::new());

pub(super) fn handle<H: Handle>(
    device: &Arc<Device>,
    which: usize,
    make: impl FnOnce(Arc<Device>) -> H::Object,
) -> H {
    let create = || {
        let number = handles::create::<H>(Arc::new(make(device.clone()))).number();
        leaks::forget(number);
        number
    };
    let key = (H::NOUN, Arc::as_ptr(device).addr(), which);
    H::from_number(*MADE.lock().entry(key).or_insert_with(create))
}
