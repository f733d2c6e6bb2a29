//! The objects behind handles. A handle is an address that is never reused, so a stale one is
//! always recognised. The driver looks it up, and never reads through it.

use crate::headers::Headers;
use rustc_hash::FxHashMap;
use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(crate) type Object = Arc<dyn Any + Send + Sync>;

/// The lock is the standard library's, which can be held across a fork.
pub(crate) struct Registry(Mutex<Table>);

pub(crate) struct Table {
    pub objects: FxHashMap<usize, Object>,
    pub headers: Headers,
}

impl Registry {
    pub fn new(headers: Headers) -> Self {
        Self(Mutex::new(Table { objects: FxHashMap::default(), headers }))
    }

    pub fn lock(&self) -> MutexGuard<'_, Table> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn insert(&self, object: Object) -> usize {
        let mut table = self.lock();
        let number = table.headers.issue();
        table.objects.insert(number, object);
        number
    }
}
