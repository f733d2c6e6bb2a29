//! The order of a function's blocks, and which dominate which.

use smallvec::SmallVec;

use super::function::{Block, End, Function};

const UNREACHED: u32 = u32::MAX;

pub(crate) struct Flow {
    /// The reachable blocks, in reverse postorder.
    pub(crate) order: Vec<Block>,
    positions: Vec<u32>,
    /// One for each edge from a reachable block.
    pub(crate) predecessors: Vec<SmallVec<[Block; 2]>>,
    pub(crate) dominator: Vec<Block>,
    /// The blocks that each dominates immediately, in order.
    pub(crate) children: Vec<SmallVec<[Block; 2]>>,
    /// The first and last number of each subtree in a walk of the dominator tree.
    pub(crate) spans: Vec<(u32, u32)>,
    /// Whether every path from the block stops the launch.
    pub(crate) is_doomed: Vec<bool>,
}

/// Of a branch's targets, those that `comes_early` picks come first.
fn reverse_postorder(function: &Function, comes_early: impl Fn(Block) -> bool) -> Vec<Block> {
    let successors = |block: Block| {
        let mut all: SmallVec<[Block; 2]> =
            function.blocks[block].end.edges().iter().map(|edge| edge.to).collect();
        all.sort_by_key(|&to| !comes_early(to));
        all
    };
    let mut is_seen = vec![false; function.blocks.len()];
    let mut path = vec![(Block(0), successors(Block(0)))];
    let mut order = Vec::new();
    while let Some((block, rest)) = path.last_mut() {
        match rest.pop() {
            Some(next) if !std::mem::replace(&mut is_seen[next], true) => {
                path.push((next, successors(next)));
            }
            Some(_) => {}
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}

impl Flow {
    pub(crate) fn new(function: &Function) -> Self {
        let count = function.blocks.len();
        let mut order = reverse_postorder(function, |_| false);
        let mut is_doomed = vec![false; count];
        for &block in order.iter().rev() {
            let end = &function.blocks[block].end;
            is_doomed[block] =
                !matches!(end, End::Return(_)) && end.edges().iter().all(|edge| is_doomed[edge.to]);
        }
        // A work-item must report its fault before its neighbours go on and miss it at a barrier.
        if is_doomed.contains(&true) {
            order = reverse_postorder(function, |block| is_doomed[block]);
        }
        let mut flow = Self {
            order,
            positions: vec![UNREACHED; count],
            predecessors: vec![SmallVec::new(); count],
            dominator: vec![Block(0); count],
            children: vec![SmallVec::new(); count],
            spans: vec![(UNREACHED, 0); count],
            is_doomed,
        };
        for (position, &block) in (0..).zip(&flow.order) {
            flow.positions[block] = position;
            for edge in function.blocks[block].end.edges() {
                flow.predecessors[edge.to].push(block);
            }
        }
        flow.find_dominators();
        flow.number_tree();
        flow
    }

    /// Cooper, Harvey and Kennedy's iteration.
    fn find_dominators(&mut self) {
        let mut is_known = vec![false; self.positions.len()];
        is_known[0] = true;
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for position in 1..self.order.len() {
                let block = self.order[position];
                let known =
                    self.predecessors[block].iter().copied().rev().filter(|&it| is_known[it]);
                let common = known.reduce(|x, y| self.common_dominator(x, y)).unwrap_or_default();
                has_changed |= !is_known[block] || self.dominator[block] != common;
                (is_known[block], self.dominator[block]) = (true, common);
            }
        }
    }

    fn common_dominator(&self, mut x: Block, mut y: Block) -> Block {
        while x != y {
            let later = if self.positions[x] > self.positions[y] { &mut x } else { &mut y };
            *later = self.dominator[*later];
        }
        x
    }

    fn number_tree(&mut self) {
        let mut sizes = vec![1; self.positions.len()];
        for &block in self.order[1..].iter().rev() {
            sizes[self.dominator[block]] += sizes[block];
        }
        let mut next_free = vec![1; self.positions.len()];
        self.spans[0] = (0, sizes[0] - 1);
        for &block in &self.order[1..] {
            let parent = self.dominator[block];
            let first = next_free[parent];
            self.spans[block] = (first, first + sizes[block] - 1);
            next_free[parent] += sizes[block];
            next_free[block] = first + 1;
            self.children[parent].push(block);
        }
    }

    pub(crate) fn is_reachable(&self, block: Block) -> bool {
        self.positions[block] != UNREACHED
    }

    pub(crate) fn dominates(&self, above: Block, below: Block) -> bool {
        (self.spans[above].0..=self.spans[above].1).contains(&self.spans[below].0)
    }

    /// Whether every circle is entered through one block only.
    pub(crate) fn is_reducible(&self) -> bool {
        self.order.iter().all(|&block| {
            let is_forward = |from: Block| self.positions[from] < self.positions[block];
            self.predecessors[block]
                .iter()
                .all(|&from| is_forward(from) || self.dominates(block, from))
        })
    }
}
