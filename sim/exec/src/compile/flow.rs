//! The control flow of a work-item's code, and which of its values are needed at all.

use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::entity::{EntitySet, SecondaryMap};
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir::{
    Block, BlockCall, DataFlowGraph, Function, Inst, Opcode, Value, ValueDef,
};
use cranelift_codegen::packed_option::PackedOption;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::error::{Result, ensure};
use crate::lower::ir::{Body, Pseudo};

pub(super) struct Flow {
    pub(super) cfg: ControlFlowGraph,
    pub(super) dominators: DominatorTree,
    /// The reachable blocks, in reverse postorder.
    pub(super) blocks: Vec<Block>,
    needed: EntitySet<Value>,
    /// Where a walk from the top of each block ends: its first cut, or its terminator.
    ends: SecondaryMap<Block, PackedOption<Inst>>,
}

/// The code that a work-item can run from one instruction before it stops again.
pub(super) struct Region {
    pub(super) start: Inst,
    /// The blocks that are entered from their top, in reverse postorder.
    pub(super) blocks: Vec<Block>,
    /// Every cycle passes one of these.
    pub(super) loop_heads: FxHashSet<Block>,
}

pub(super) fn targets(dfg: &DataFlowGraph, inst: Inst) -> &[BlockCall] {
    dfg.insts[inst].branch_destination(&dfg.jump_tables, &dfg.exception_tables)
}

pub(super) fn defining_block(function: &Function, value: Value) -> Option<Block> {
    match function.dfg.value_def(value) {
        ValueDef::Result(inst, _) => function.layout.inst_block(inst),
        ValueDef::Param(block, _) => Some(block),
        ValueDef::Union(..) => None,
    }
}

/// The instructions from `first` to the next cut or the end of the block, inclusive.
pub(super) fn segment(body: &Body, first: Option<Inst>) -> impl Iterator<Item = Inst> {
    let next =
        |&inst: &Inst| body.function.layout.next_inst(inst).filter(|_| body.cut(inst).is_none());
    std::iter::successors(first, next)
}

fn has_effect(body: &Body, inst: Inst) -> bool {
    if let Some(pseudo) = body.pseudo(inst) {
        return !matches!(pseudo, Pseudo::Item | Pseudo::LocalId(_) | Pseudo::Private(_));
    }
    let opcode = body.function.dfg.insts[inst].opcode();
    opcode.is_terminator()
        || opcode.is_call()
        || opcode.can_store()
        || matches!(opcode, Opcode::AtomicLoad | Opcode::Fence)
}

impl Flow {
    pub(super) fn new(body: &Body) -> Result<Self> {
        let cfg = ControlFlowGraph::with_function(&body.function);
        let dominators = DominatorTree::with_function(&body.function, &cfg);
        let blocks = dominators.cfg_rpo().copied().collect();
        let mut flow =
            Self { cfg, dominators, blocks, needed: EntitySet::new(), ends: SecondaryMap::new() };
        flow.check_dominance(&body.function)?;
        flow.mark_needed(body);
        flow.find_ends(body);
        Ok(flow)
    }

    /// Within a block, lowering has already seen to the order.
    fn check_dominance(&self, function: &Function) -> Result<()> {
        for &block in &self.blocks {
            for value in
                function.layout.block_insts(block).flat_map(|inst| function.dfg.inst_values(inst))
            {
                let dominates = |home| {
                    home == block
                        || self.dominators.is_reachable(home)
                            && self.dominators.block_dominates(home, block)
                };
                ensure!(
                    defining_block(function, value).is_some_and(dominates),
                    "a value is used on a path that does not define it"
                );
            }
        }
        Ok(())
    }

    fn mark_needed(&mut self, body: &Body) {
        let (dfg, layout) = (&body.function.dfg, &body.function.layout);
        let insts = self.blocks.iter().flat_map(|&block| layout.block_insts(block));
        let roots = insts.filter(|&inst| has_effect(body, inst));
        let mut pending: Vec<Value> = roots.flat_map(|inst| dfg.inst_args(inst)).copied().collect();
        while let Some(value) = pending.pop() {
            if self.needed.insert(value) {
                self.sources(&body.function, value, |source| pending.push(source));
            }
        }
    }

    pub(super) fn find_ends(&mut self, body: &Body) {
        for &block in &self.blocks {
            self.ends[block] = segment(body, body.function.layout.first_inst(block)).last().into();
        }
    }

    /// Visits the operands of a result, or the values that branches pass for a parameter.
    pub(super) fn sources(&self, function: &Function, value: Value, mut visit: impl FnMut(Value)) {
        let dfg = &function.dfg;
        match dfg.value_def(value) {
            ValueDef::Result(inst, _) => dfg.inst_args(inst).iter().copied().for_each(visit),
            ValueDef::Param(block, index) => {
                let branches = self
                    .cfg
                    .pred_iter(block)
                    .filter(|from| self.dominators.is_reachable(from.block));
                let calls = branches.flat_map(|from| targets(dfg, from.inst));
                for call in calls.filter(|call| call.block(&dfg.value_lists) == block) {
                    if let Some(source) =
                        call.args(&dfg.value_lists).nth(index).and_then(|it| it.as_value())
                    {
                        visit(source);
                    }
                }
            }
            ValueDef::Union(..) => {}
        }
    }

    pub(super) fn needs(&self, value: Value) -> bool {
        self.needed.contains(value)
    }

    pub(super) fn keeps(&self, body: &Body, inst: Inst) -> bool {
        body.function.dfg.inst_results(inst).iter().any(|&value| self.needs(value))
            || has_effect(body, inst)
    }

    /// The needed parameters of a branch's target, each with the value that it is passed.
    pub(super) fn passed(
        &self,
        dfg: &DataFlowGraph,
        call: BlockCall,
    ) -> SmallVec<[(Value, Value); 4]> {
        let parameters = dfg.block_params(call.block(&dfg.value_lists)).iter().copied();
        let arguments = call.args(&dfg.value_lists).filter_map(|argument| argument.as_value());
        parameters.zip(arguments).filter(|&(parameter, _)| self.needs(parameter)).collect()
    }

    pub(super) fn all_passed(
        &self,
        dfg: &DataFlowGraph,
        inst: Inst,
    ) -> impl Iterator<Item = (Value, Value)> {
        targets(dfg, inst).iter().flat_map(|&call| self.passed(dfg, call))
    }

    pub(super) fn parameters(
        &self,
        dfg: &DataFlowGraph,
        block: Block,
    ) -> impl Iterator<Item = Value> {
        dfg.block_params(block).iter().copied().filter(|&value| self.needs(value))
    }

    /// The operands of an instruction, and what it passes for needed parameters.
    pub(super) fn uses(&self, dfg: &DataFlowGraph, inst: Inst) -> impl Iterator<Item = Value> {
        dfg.inst_args(inst)
            .iter()
            .copied()
            .chain(self.all_passed(dfg, inst).map(|(_, value)| value))
    }

    pub(super) fn region(&self, body: &Body, start: Inst) -> Region {
        let dfg = &body.function.dfg;
        let successors = |end: Option<Inst>| end.map_or(&[][..], |inst| targets(dfg, inst)).iter();
        let mut region = Region { start, blocks: Vec::new(), loop_heads: FxHashSet::default() };
        let mut is_open = FxHashMap::default();
        let mut path = vec![(None, successors(segment(body, Some(start)).last()))];
        while let Some((block, remaining)) = path.last_mut() {
            let Some(next) = remaining.next().map(|call| call.block(&dfg.value_lists)) else {
                is_open.extend(block.map(|block| (block, false)));
                region.blocks.extend(*block);
                path.pop();
                continue;
            };
            match is_open.get(&next) {
                Some(true) => drop(region.loop_heads.insert(next)),
                Some(false) => {}
                None => {
                    is_open.insert(next, true);
                    path.push((Some(next), successors(self.ends[next].expand())));
                }
            }
        }
        region.blocks.reverse();
        region
    }
}

impl Region {
    /// Its runs of instructions in order, each with its block unless it is the first.
    pub(super) fn segments(
        &self,
        body: &Body,
    ) -> impl Iterator<Item = (Option<Block>, impl Iterator<Item = Inst>)> {
        let tops =
            self.blocks.iter().map(|&block| (Some(block), body.function.layout.first_inst(block)));
        [(None, Some(self.start))]
            .into_iter()
            .chain(tops)
            .map(|(block, first)| (block, segment(body, first)))
    }

    /// The values that it defines. In a block that it starts within, some may come twice.
    pub(super) fn definitions(&self, body: &Body) -> impl Iterator<Item = Value> {
        let dfg = &body.function.dfg;
        self.segments(body).flat_map(move |(block, insts)| {
            let results = insts
                .filter(|&inst| body.cut(inst).is_none())
                .flat_map(|inst| dfg.inst_results(inst));
            block.map_or(&[][..], |block| dfg.block_params(block)).iter().chain(results).copied()
        })
    }
}
