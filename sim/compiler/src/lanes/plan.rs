//! Which values differ between lanes, and where lanes may be waiting while each block runs.
//!
//! Each depends on the other: a branch on a varying value leaves lanes waiting, and a parameter
//! varies if lanes can arrive at its block at different times. The routing of the waiting lanes is
//! that of Moll and Hack's *Partial Control-Flow Linearization*, so uniform branches stay branches.

use smallvec::SmallVec;
use zesim_contract::Action;

use crate::ir::{Binary, Block, Edge, End, Function, Nest, Op, Span, Step, Type, Value};

/// A block of no more pure instructions than this is cheaper to run for no lanes than to skip.
const CHEAP_BLOCK: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    /// Nothing has given it a value yet.
    Open,
    /// It grows by this much from lane to lane, modulo its width.
    Linear(u64),
    Varying,
}

pub(super) const UNIFORM: Shape = Shape::Linear(0);

impl Shape {
    fn meet(self, other: Self) -> Self {
        match (self, other) {
            (Self::Open, it) | (it, Self::Open) => it,
            _ if self == other => self,
            _ => Self::Varying,
        }
    }
}

/// Steps, in order. The one after a nest's last stands for the function's end.
pub(super) type Waiting = SmallVec<[usize; 4]>;

pub(super) fn with(waiting: &Waiting, step: usize) -> Waiting {
    let mut all = waiting.clone();
    if let Err(position) = all.binary_search(&step) {
        all.insert(position, step);
    }
    all
}

#[derive(Clone, Default)]
pub(super) struct Turn {
    pub(super) is_reached: bool,
    /// The later steps that lanes may be waiting for.
    pub(super) waiting: Waiting,
    /// Whether it can come up although no lane is bound for it.
    may_be_empty: bool,
    /// Whether it is then skipped.
    pub(super) is_tested: bool,
}

pub(super) struct Plan {
    pub(super) shapes: Vec<Shape>,
    pub(super) turns: Vec<Turn>,
    /// Whether all the lanes of a step's parent come to it.
    pub(super) inherits: Vec<bool>,
    /// For each loop, the steps after it that lanes may wait for while it goes on.
    pub(super) carried: Vec<Waiting>,
}

struct Planner<'a> {
    function: &'a Function,
    nest: &'a Nest,
    plan: Plan,
    has_changed: bool,
}

impl Plan {
    pub(super) fn new(function: &Function, nest: &Nest) -> Self {
        let leaf = |op: Op| match op {
            Op::Ramp(step) => Shape::Linear(step),
            _ if op.is_leaf() => UNIFORM,
            _ => Shape::Open,
        };
        let plan = Self {
            shapes: function.insts.iter().map(|inst| leaf(inst.op)).collect(),
            turns: Vec::new(),
            inherits: inheritances(function, nest),
            carried: vec![Waiting::new(); nest.loops.len()],
        };
        let mut planner = Planner { function, nest, plan, has_changed: true };
        while std::mem::take(&mut planner.has_changed) {
            planner.plan.turns = vec![Turn::default(); nest.steps.len() + 1];
            planner.plan.turns[0].is_reached = true;
            (0..nest.steps.len()).for_each(|index| planner.visit(index));
        }
        planner.plan
    }

    /// Whether lanes may leave, in different turns, any loop from that of `block` out to `last`.
    pub(super) fn leaves_apart(&self, nest: &Nest, block: Block, last: usize) -> bool {
        let mut left = nest.enclosing(nest.loop_of[block]).take_while(|&id| id <= last);
        left.any(|id| !self.carried[id].is_empty())
    }
}

fn inheritances(function: &Function, nest: &Nest) -> Vec<bool> {
    let own_reach = |step: &Step| match *step {
        Step::Block(block) => match &function.blocks[block].end {
            End::Return(_) => nest.steps.len(),
            end => end.edges().iter().map(|edge| nest.target(block, edge.to)).max().unwrap_or(0),
        },
        Step::Enter(_) | Step::Repeat(_) => 0,
    };
    let mut reach: Vec<usize> = nest.steps.iter().map(own_reach).collect();
    let mut below = reach.clone();
    for index in (1..nest.steps.len()).rev() {
        below[nest.parents[index]] = below[nest.parents[index]].max(below[index]);
    }
    let mut inherits = vec![false; nest.steps.len() + 1];
    for (index, &parent) in nest.parents.iter().enumerate().skip(1) {
        inherits[index] = reach[parent] == index;
        reach[parent] = reach[parent].max(below[index]);
    }
    inherits
}

impl Planner<'_> {
    fn visit(&mut self, index: usize) {
        let Turn { is_reached, waiting, may_be_empty, .. } = self.plan.turns[index].clone();
        if !is_reached {
            return;
        }
        let step = self.nest.steps[index];
        let may_be_empty = may_be_empty && !self.plan.inherits[index] && !waiting.is_empty();
        let is_tested = may_be_empty && !self.is_cheap(index);
        self.plan.turns[index].is_tested = is_tested;
        if is_tested {
            self.route(&waiting, None);
        }
        match step {
            Step::Enter(id) => {
                let carried = &self.plan.carried[id];
                let all = carried.iter().fold(waiting, |all, &exit| with(&all, exit));
                self.route(&with(&all, index + 1), Some(index + 1));
            }
            Step::Repeat(_) => {}
            Step::Block(block) => self.visit_block(block, &waiting, is_tested || !may_be_empty),
        }
    }

    fn is_cheap(&self, index: usize) -> bool {
        let Step::Block(block) = self.nest.steps[index] else { return false };
        let data = &self.function.blocks[block];
        let is_cheap = |&value: &Value| {
            use Binary::{DivS, DivU, FDiv, RemS, RemU};
            let op = self.function[value].op;
            (op.is_lane_wise() || matches!(op, Op::Last(_)))
                && !matches!(op, Op::Sqrt | Op::Binary(FDiv | DivS | DivU | RemS | RemU))
        };
        // A step under this one would take its lanes for granted.
        let leaves = |edge: &Edge| self.nest.parents[self.nest.target(block, edge.to)] != index;
        matches!(&data.end, End::Jump(edge) if leaves(edge))
            && data.insts.len() <= CHEAP_BLOCK
            && data.insts.iter().all(is_cheap)
    }

    /// Control goes to the first of these steps. One of them may be sure to have lanes.
    fn route(&mut self, steps: &Waiting, sure: Option<usize>) {
        let turn = &mut self.plan.turns[steps[0]];
        turn.is_reached = true;
        turn.may_be_empty |= sure != Some(steps[0]);
        turn.waiting.extend_from_slice(&steps[1..]);
        turn.waiting.sort_unstable();
        turn.waiting.dedup();
    }

    fn visit_block(&mut self, block: Block, waiting: &Waiting, has_lanes: bool) {
        let data = &self.function.blocks[block];
        for &value in &data.insts {
            let shape = self.shape(block, value);
            self.plan.shapes[value] = self.plan.shapes[value].meet(shape);
        }
        match &data.end {
            End::Trap => {}
            End::Return(_) => {
                let end = self.nest.steps.len();
                self.depart(block, &with(waiting, end), &[end], Some(end));
            }
            End::Branch(condition, edges) if self.plan.shapes[*condition] != UNIFORM => {
                let first = self.pass(block, &edges[0], waiting);
                let second = self.pass(block, &edges[1], &with(waiting, first));
                self.depart(block, &with(&with(waiting, first), second), &[first, second], None);
            }
            end => {
                for edge in end.edges() {
                    let to = self.pass(block, edge, waiting);
                    self.depart(block, &with(waiting, to), &[to], has_lanes.then_some(to));
                }
            }
        }
    }

    /// Gives an edge's values to its block, and returns the step that it leads to.
    fn pass(&mut self, block: Block, edge: &Edge, waiting: &Waiting) -> usize {
        let to = self.nest.target(block, edge.to);
        for (&param, &arg) in self.function.blocks[edge.to].params.iter().zip(&edge.args) {
            let given = if waiting.contains(&to) { Shape::Varying } else { self.plan.shapes[arg] };
            let shape = self.plan.shapes[param].meet(given);
            let is_back = matches!(self.nest.steps[to], Step::Repeat(_));
            self.has_changed |= is_back && shape != self.plan.shapes[param];
            self.plan.shapes[param] = shape;
        }
        to
    }

    fn depart(&mut self, block: Block, all: &Waiting, targets: &[usize], sure: Option<usize>) {
        for id in self.nest.enclosing(self.nest.loop_of[block]) {
            let repeat = self.nest.loops[id].repeat;
            for &exit in targets.iter().filter(|&&to| all[0] <= repeat && repeat < to) {
                self.has_changed |= !self.plan.carried[id].contains(&exit);
                self.plan.carried[id] = with(&self.plan.carried[id], exit);
            }
        }
        self.route(all, sure);
    }

    fn shape(&self, block: Block, value: Value) -> Shape {
        let inst = &self.function[value];
        let of = |index: usize| self.plan.shapes[inst.args[index]];
        let uniform_if = |holds| if holds { UNIFORM } else { Shape::Varying };
        let are_uniform = |args: &[Value]| args.iter().all(|&it| self.plan.shapes[it] == UNIFORM);
        match inst.op {
            Op::Mask | Op::Ballot | Op::Lowest | Op::Highest | Op::Fold(_, Span::All) => UNIFORM,
            Op::GroupFold(_, span, _) => uniform_if(matches!(span, Span::All | Span::Cluster(_))),
            Op::GroupRead(_) => uniform_if(of(1) == UNIFORM),
            Op::Shuffle => uniform_if(of(0) == UNIFORM || of(1) == UNIFORM),
            Op::Last(id) if self.plan.leaves_apart(self.nest, block, id as usize) => Shape::Varying,
            Op::Last(_) => of(0),
            Op::Load { .. } => uniform_if(of(1) == UNIFORM),
            Op::LoadFixed { .. } => UNIFORM,
            Op::Service(site) => {
                let action = &self.function.tables.sites[site as usize].action;
                let is_function = matches!(action, Action::Compute(_) | Action::Resolve(_));
                uniform_if(is_function && are_uniform(&inst.args))
            }
            Op::Answer(_) => of(0),
            op if op.is_lane_wise() && are_uniform(&inst.args) => UNIFORM,
            _ => self
                .stride(value)
                .map_or(Shape::Varying, |it| Shape::Linear(it & inst.ty.all_ones())),
        }
    }

    fn stride(&self, value: Value) -> Option<u64> {
        let inst = &self.function[value];
        let of = |index: usize| match self.plan.shapes[inst.args[index]] {
            Shape::Linear(stride) => Some(stride),
            Shape::Open | Shape::Varying => None,
        };
        let constant = || self.function.constant(inst.args[1]);
        let stride = match inst.op {
            _ if !matches!(inst.ty, Type::I32 | Type::I64) => return None,
            Op::Binary(Binary::Add) => of(0)?.wrapping_add(of(1)?),
            Op::Binary(Binary::Sub) => of(0)?.wrapping_sub(of(1)?),
            Op::Binary(Binary::Mul) => of(0)?.wrapping_mul(constant()?),
            Op::Binary(Binary::Shl) => of(0)?.wrapping_shl(constant()? as u32),
            Op::Truncate => of(0)?,
            // With every lane below 2^31, nothing wraps around between neighbours.
            Op::Extend { .. } if self.function[inst.args[0]].max <= i32::MAX as u64 => {
                Type::I32.sign_extend(of(0)?) as u64
            }
            Op::Select if of(0)? == 0 && of(1)? == of(2)? => of(1)?,
            _ => return None,
        };
        Some(stride)
    }
}
