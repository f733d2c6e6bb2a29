//! Whether an object has been destroyed, and whether submitted commands still use it.

use crate::order::Record;
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

pub struct Lifetime {
    pub(crate) noun: &'static str,
    /// What it was made from, and must not be used without.
    parent: Option<Arc<Lifetime>>,
    ended: AtomicBool,
    /// Those made from it that have not ended.
    children: AtomicUsize,
    users: Mutex<VecDeque<Arc<Record>>>,
}

impl Lifetime {
    pub fn new(noun: &'static str, parent: Option<&Arc<Self>>) -> Arc<Self> {
        parent.inspect(|parent| _ = parent.children.fetch_add(1, Relaxed));
        let (parent, users) = (parent.cloned(), Mutex::default());
        Arc::new(Self { noun, parent, ended: false.into(), children: 0.into(), users })
    }

    pub(crate) fn end(&self) {
        if !self.ended.swap(true, Relaxed) {
            self.parent.iter().for_each(|parent| _ = parent.children.fetch_sub(1, Relaxed));
        }
    }

    pub(crate) fn children(&self) -> usize {
        self.children.load(Relaxed)
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.ended.load(Relaxed)
    }

    /// Itself, its parent, and so on.
    pub(crate) fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |lifetime| lifetime.parent.as_deref())
    }

    pub(crate) fn add_user(&self, record: &Arc<Record>) {
        for lifetime in self.lineage() {
            let mut users = lifetime.users.lock();
            // Sweeping only when it would have to grow keeps the cost of each call constant.
            if users.len() == users.capacity() {
                users.retain(|user| user.is_in_flight());
                let kept = users.len();
                users.reserve(kept);
            }
            users.push_back(record.clone());
        }
    }

    /// The oldest command that uses it and that the host has not waited for.
    pub(crate) fn user(&self) -> Option<Arc<Record>> {
        let mut users = self.users.lock();
        while users.pop_front_if(|user| !user.is_in_flight()).is_some() {}
        users.front().cloned()
    }
}
