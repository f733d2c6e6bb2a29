//! What work-items learn of each other through atomics.
//!
//! A vector clock would have an entry for every work-item that has ever released. Knowledge is
//! instead a node in a graph of releases, which is searched only when two accesses conflict.

use std::collections::{BTreeMap, BinaryHeap};

use rustc_hash::FxHashMap;

use super::record::Record;

/// A node and all its ancestors. Zero is none. A later node has a greater number.
pub(super) type Knowledge = u32;

/// The accesses of its own group that one work-item has released.
#[derive(Clone, Copy, Default)]
pub(super) struct Release {
    pub(super) group_start: u64,
    pub(super) item: u64,
    /// The ticks of its group's and its sub-group's last barriers, for reads and for writes.
    pub(super) group: [u64; 2],
    pub(super) sub_group: [u64; 2],
}

struct Node {
    /// It knows of no access at this tick or later.
    tick: u64,
    parents: [Knowledge; 2],
    /// An index into the releases, unless it only joins its parents.
    release: Option<u32>,
}

/// A walk over one node's ancestors, latest first, which the next question goes on with.
#[derive(Default)]
struct Search {
    root: Knowledge,
    frontier: BinaryHeap<Knowledge>,
    /// The nodes so far that have a release, by the start of its group.
    seen: BTreeMap<u64, Vec<Knowledge>>,
}

#[derive(Default)]
pub(super) struct Releases {
    nodes: Vec<Node>,
    releases: Vec<Release>,
    search: Search,
    /// For an access, the last node that took a long search to prove to know of it.
    proofs: FxHashMap<Record, Knowledge>,
}

impl Releases {
    pub(super) fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    fn node(&self, knowledge: Knowledge) -> &Node {
        &self.nodes[knowledge as usize - 1]
    }

    fn add(&mut self, node: Node) -> Knowledge {
        self.nodes.push(node);
        self.nodes.len() as Knowledge
    }

    pub(super) fn release(&mut self, tick: u64, release: Release, known: Knowledge) -> Knowledge {
        self.releases.push(release);
        self.add(Node { tick, parents: [known, 0], release: Some(self.releases.len() as u32 - 1) })
    }

    pub(super) fn join(&mut self, x: Knowledge, y: Knowledge) -> Knowledge {
        let (earlier, later) = (x.min(y), x.max(y));
        if earlier == 0 || earlier == later || self.node(later).parents.contains(&earlier) {
            return later;
        }
        let tick = self.nodes[self.nodes.len() - 1].tick;
        self.add(Node { tick, parents: [earlier, later], release: None })
    }

    fn covers(&self, node: Knowledge, old: Record, sub_group_size: u64) -> bool {
        let (node, manner) = (self.node(node), old.manner());
        node.release.map(|it| &self.releases[it as usize]).is_some_and(|release| {
            let class = usize::from(manner.writes);
            (release.group_start..node.tick).contains(&old.tick())
                && (old.item() == release.item
                    || old.tick() < release.group[class]
                    || old.tick() < release.sub_group[class]
                        && old.item() / sub_group_size == release.item / sub_group_size)
        })
    }

    /// Whether a node knows of an access.
    pub(super) fn knows(&mut self, root: Knowledge, old: Record, sub_group_size: u64) -> bool {
        const LONG: usize = 16;
        if self.search.root != root {
            self.search = Search { root, frontier: [root].into(), seen: BTreeMap::new() };
        }
        let own_group = self.search.seen.range(..=old.tick()).next_back();
        if own_group
            .is_some_and(|(_, nodes)| nodes.iter().any(|&it| self.covers(it, old, sub_group_size)))
        {
            return true;
        }
        let proof = self.proofs.get(&old).copied();
        for steps in 0.. {
            let next = self.search.frontier.peek().copied();
            let Some(next) = next.filter(|&it| it != 0 && self.node(it).tick > old.tick()) else {
                break;
            };
            if proof == Some(next) || self.covers(next, old, sub_group_size) {
                self.proofs.extend((steps > LONG).then_some((old, root)));
                return true;
            }
            while self.search.frontier.peek() == Some(&next) {
                self.search.frontier.pop();
            }
            let &Node { parents, release, .. } = self.node(next);
            self.search.frontier.extend(parents.into_iter().filter(|&parent| parent != 0));
            if let Some(release) = release {
                let start = self.releases[release as usize].group_start;
                self.search.seen.entry(start).or_default().push(next);
            }
        }
        false
    }
}
