//! How a kernel is cut into regions, and where a work-item's values wait between them.

use std::sync::OnceLock;

use cranelift_codegen::ir::{Inst, Value};
use rustc_hash::FxHashMap;

use super::cuts::{self, cuts_in};
use super::divergence::Divergence;
use super::flow::Flow;
use super::liveness::Liveness;
use crate::error::{Result, ensure};
use crate::limits;
use crate::lower::ir::{Body, Cut};
use crate::run::{SHARED_VALUES, State};

/// Where a value waits.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    /// In this row, which has a cell for each work-item.
    Row(usize),
    /// In this one cell, since it is the same for the whole group.
    Shared(usize),
}

pub(super) struct Stop {
    pub(super) inst: Inst,
    /// What is kept across it, without its own results.
    pub(super) live: Vec<Value>,
}

pub(super) struct Plan {
    pub(super) body: Body,
    pub(super) flow: Flow,
    /// The work-items that wait at stop `n` are in state `n + 1`.
    pub(super) stops: Vec<Stop>,
    states: FxHashMap<Inst, State>,
    pub(super) slots: FxHashMap<Value, Slot>,
    /// The first rows carry the operands and results of group operations.
    pub(super) rows: usize,
    /// Whether the whole group is sure to reach each stop together. It then has one copy of each
    /// uniform value.
    pub(super) in_step: bool,
    /// Only a kernel that stops, or that runs in SIMD lanes, needs it.
    liveness: OnceLock<Liveness>,
}

impl Plan {
    pub(super) fn new(body: Body) -> Result<Self> {
        let flow = Flow::new(&body)?;
        let mut plan = Self {
            body,
            flow,
            stops: Vec::new(),
            states: FxHashMap::default(),
            slots: FxHashMap::default(),
            rows: 0,
            in_step: true,
            liveness: OnceLock::new(),
        };
        let count: usize =
            plan.flow.blocks.iter().map(|&block| cuts_in(&plan.body, block).count()).sum();
        ensure!(
            count <= limits::CUTS,
            "there are over {} barriers and group operations",
            limits::CUTS
        );
        if count > 0 {
            plan.cut()?;
        }
        Ok(plan)
    }

    fn cut(&mut self) -> Result<()> {
        let divergence = Divergence::new(&self.body, &self.flow);
        let cuts = cuts::arrange(&mut self.body, &mut self.flow, &divergence);
        ensure!(cuts.len() < State::MAX.into(), "there are too many barriers and group operations");
        let (body, dfg) = (&self.body, &self.body.function.dfg);

        let in_step = cuts.iter().all(|&inst| {
            body.function
                .layout
                .inst_block(inst)
                .is_some_and(|block| !divergence.is_divergent(block))
        });
        let is_shared = |value| in_step && divergence.is_uniform(value);
        let liveness = Liveness::new(body, &self.flow, is_shared);
        self.rows = cuts.iter().map(|&inst| dfg.inst_args(inst).len()).max().unwrap_or(0);
        let mut shared = 0;
        for (state, &inst) in (1..).zip(&cuts) {
            let mut live = liveness.before(body, &self.flow, self.after(inst));
            live.retain(|value| !dfg.inst_results(inst).contains(value));
            for &value in &live {
                self.slots.entry(value).or_insert_with(|| {
                    if shared < SHARED_VALUES && is_shared(value) {
                        shared += 1;
                        Slot::Shared(shared - 1)
                    } else {
                        self.rows += 1;
                        Slot::Row(self.rows - 1)
                    }
                });
            }
            ensure!(self.rows <= limits::CUTS, "over {} values live across barriers", limits::CUTS);
            self.states.insert(inst, state);
            self.stops.push(Stop { inst, live });
        }
        (self.liveness, self.in_step) = (liveness.into(), in_step);
        Ok(())
    }

    pub(super) fn liveness(&self) -> &Liveness {
        self.liveness.get_or_init(|| {
            let divergence = Divergence::new(&self.body, &self.flow);
            Liveness::new(&self.body, &self.flow, |value| divergence.is_uniform(value))
        })
    }

    pub(super) fn cuts(&self) -> Vec<Cut> {
        self.stops.iter().filter_map(|stop| self.body.cut(stop.inst).cloned()).collect()
    }

    fn after(&self, cut: Inst) -> Inst {
        self.body.function.layout.next_inst(cut).expect("a cut is not a terminator")
    }

    /// The stop that a work-item in `state` leaves, and the instruction that it goes on with.
    pub(super) fn resumption(&self, state: usize) -> (Option<&Stop>, Inst) {
        let stop = state.checked_sub(1).map(|index| &self.stops[index]);
        let first = || {
            self.body.function.layout.first_inst(self.flow.blocks[0]).expect("no block is empty")
        };
        (stop, stop.map_or_else(first, |stop| self.after(stop.inst)))
    }

    pub(super) fn stop_at(&self, inst: Inst) -> (State, &Stop) {
        let state = self.states[&inst];
        (state, &self.stops[usize::from(state) - 1])
    }
}
