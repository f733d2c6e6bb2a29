//! The loops of a reducible function, and an order of its blocks that keeps each loop together.

use super::flow::Flow;
use super::function::Block;

pub(crate) type LoopId = usize;

pub(crate) struct Loop {
    pub(crate) header: Block,
    pub(crate) parent: Option<LoopId>,
    /// The indexes of its first and its last step.
    pub(crate) enter: usize,
    pub(crate) repeat: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Block(Block),
    /// Before a loop's header. Edges from outside the loop lead here.
    Enter(LoopId),
    /// After a loop's last block. Edges back to its header lead here.
    Repeat(LoopId),
}

/// Every edge leads to a later step, and the steps under one in the tree follow it without a gap.
pub(crate) struct Nest {
    pub(crate) loops: Vec<Loop>,
    /// The innermost loop of each block.
    pub(crate) loop_of: Vec<Option<LoopId>>,
    pub(crate) steps: Vec<Step>,
    /// Each step's dominator, with a loop's `Enter` standing for the blocks in it that it leaves by.
    pub(crate) parents: Vec<usize>,
    pub(crate) step_of: Vec<usize>,
}

impl Nest {
    pub(crate) fn new(flow: &Flow) -> Self {
        let count = flow.dominator.len();
        let mut nest = Self {
            loops: Vec::new(),
            loop_of: vec![None; count],
            steps: Vec::new(),
            parents: Vec::new(),
            step_of: vec![usize::MAX; count],
        };
        flow.order.iter().rev().for_each(|&block| nest.find_loop(flow, block));
        // Code that stops the launch must not wait for a loop's other lanes, which may never end.
        for &block in flow.order.iter().filter(|&&block| flow.is_doomed[block]) {
            let around = flow.predecessors[block].iter().map(|&from| nest.loop_of[from]);
            nest.loop_of[block] = around.reduce(|x, y| nest.common_loop(x, y)).flatten();
        }
        nest.order_steps(flow);
        nest
    }

    /// Inner loops are found first, so a loop's id is less than its parent's.
    fn find_loop(&mut self, flow: &Flow, header: Block) {
        let latches = flow.predecessors[header].iter().copied();
        let mut pending: Vec<_> = latches.filter(|&from| flow.dominates(header, from)).collect();
        if pending.is_empty() {
            return;
        }
        let id = self.loops.len();
        self.loops.push(Loop { header, parent: None, enter: 0, repeat: 0 });
        self.loop_of[header] = Some(id);
        while let Some(block) = pending.pop() {
            let entry = match self.enclosing(self.loop_of[block]).last() {
                Some(outermost) if outermost == id => continue,
                Some(inner) => {
                    self.loops[inner].parent = Some(id);
                    self.loops[inner].header
                }
                None => {
                    self.loop_of[block] = Some(id);
                    block
                }
            };
            pending.extend(&flow.predecessors[entry]);
        }
    }

    /// A loop and those around it, innermost first.
    pub(crate) fn enclosing(&self, innermost: Option<LoopId>) -> impl Iterator<Item = LoopId> {
        std::iter::successors(innermost, |&id| self.loops[id].parent)
    }

    fn common_loop(&self, x: Option<LoopId>, y: Option<LoopId>) -> Option<LoopId> {
        self.enclosing(x).find(|&id| self.enclosing(y).any(|other| other == id))
    }

    /// The outermost loop that holds `from` but not `to`.
    pub(crate) fn left_loop(&self, from: Block, to: Block) -> Option<LoopId> {
        let (from, to) = (self.loop_of[from], self.loop_of[to]);
        if from == to {
            return None;
        }
        let common = self.common_loop(from, to);
        self.enclosing(from).take_while(|&id| Some(id) != common).last()
    }

    pub(crate) fn headed_by(&self, block: Block) -> Option<LoopId> {
        self.loop_of[block].filter(|&id| self.loops[id].header == block)
    }

    fn order_steps(&mut self, flow: &Flow) {
        let mut under_block = vec![Vec::new(); self.loop_of.len()];
        let mut after_loop = vec![Vec::new(); self.loops.len()];
        for &block in &flow.order[1..] {
            let step = self.headed_by(block).map_or(Step::Block(block), Step::Enter);
            match self.left_loop(flow.dominator[block], block) {
                Some(id) => after_loop[id].push(step),
                None => under_block[flow.dominator[block]].push(step),
            }
        }
        let mut pending = vec![(Step::Block(Block(0)), 0)];
        while let Some((step, parent)) = pending.pop() {
            let index = self.steps.len();
            self.steps.push(step);
            self.parents.push(parent);
            let under = |child: &Step| (*child, index);
            match step {
                Step::Block(block) => {
                    self.step_of[block] = index;
                    pending.extend(self.headed_by(block).map(|id| (Step::Repeat(id), index)));
                    pending.extend(under_block[block].iter().rev().map(under));
                }
                Step::Enter(id) => {
                    self.loops[id].enter = index;
                    pending.extend(after_loop[id].iter().rev().map(under));
                    pending.push((Step::Block(self.loops[id].header), index));
                }
                Step::Repeat(id) => self.loops[id].repeat = index,
            }
        }
    }

    /// The step that an edge leads to.
    pub(crate) fn target(&self, from: Block, to: Block) -> usize {
        match self.headed_by(to) {
            Some(id) if self.step_of[from] >= self.step_of[to] => self.loops[id].repeat,
            Some(id) => self.loops[id].enter,
            None => self.step_of[to],
        }
    }

    pub(crate) fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> {
        self.steps
            .iter()
            .filter_map(|step| if let Step::Block(it) = step { Some(*it) } else { None })
    }
}
