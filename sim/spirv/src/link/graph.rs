//! What uses what, among the functions and variables of the output.

use super::Place;
use crate::Id;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::hash_map::Entry;

/// Its nodes are output ids: functions, variables, and the constants that lead to them.
#[derive(Default)]
pub(super) struct Graph {
    /// Sorted by [`Graph::seal`].
    edges: Vec<(Id, Id)>,
    origins: FxHashMap<Id, Place>,
    pub kernels: Vec<Id>,
    pub other_roots: Vec<Id>,
}

impl Graph {
    pub fn add_use(&mut self, user: Id, used: Id) {
        if user != used && self.edges.last() != Some(&(user, used)) {
            self.edges.push((user, used));
        }
    }

    pub fn set_origin(&mut self, id: Id, place: Place) {
        self.origins.insert(id, place);
    }

    /// The function or variable that `id` is a copy of.
    pub fn origin(&self, id: Id) -> Option<Place> {
        self.origins.get(&id).copied()
    }

    /// Must come between the last [`Graph::add_use`] and the first walk.
    pub fn seal(&mut self) {
        self.edges.sort_unstable();
        self.edges.dedup();
    }

    /// Every pair of a user and what it uses.
    pub fn uses(&self) -> &[(Id, Id)] {
        &self.edges
    }

    fn used_by(&self, user: Id) -> impl Iterator<Item = Id> {
        let first = self.edges.partition_point(|edge| edge.0 < user);
        self.edges[first..].iter().take_while(move |edge| edge.0 == user).map(|edge| edge.1)
    }

    /// Everything that `root` reaches, nearest first.
    pub fn reached_from(&self, root: Id) -> Vec<Id> {
        let mut reached = vec![root];
        let mut seen = FxHashSet::from_iter([root]);
        let mut next = 0;
        while let Some(&user) = reached.get(next) {
            reached.extend(self.used_by(user).filter(|&used| seen.insert(used)));
            next += 1;
        }
        reached
    }

    /// A path from a kernel is preferred to a shorter one from another root.
    pub fn shortest_paths(&self) -> Paths {
        let mut paths = Paths::default();
        let mut next = 0;
        for roots in [&self.kernels, &self.other_roots] {
            roots.iter().for_each(|&root| paths.arrive(root, None));
            while let Some(&user) = paths.order.get(next) {
                self.used_by(user).for_each(|used| paths.arrive(used, Some(user)));
                next += 1;
            }
        }
        paths
    }
}

#[derive(Default)]
pub(super) struct Paths {
    order: Vec<Id>,
    previous: FxHashMap<Id, Option<Id>>,
}

impl Paths {
    fn arrive(&mut self, id: Id, from: Option<Id>) {
        if let Entry::Vacant(entry) = self.previous.entry(id) {
            entry.insert(from);
            self.order.push(id);
        }
    }

    pub fn reached(&self) -> impl Iterator<Item = Id> {
        self.order.iter().copied()
    }

    /// From a root to `id`, both included.
    pub fn path_to(&self, id: Id) -> Vec<Id> {
        let mut path: Vec<Id> = std::iter::successors(Some(id), |id| self.previous[id]).collect();
        path.reverse();
        path
    }
}
