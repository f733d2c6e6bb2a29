//! Which values and branches are the same for every work-item of a group.

use cranelift_codegen::entity::{EntitySet, SecondaryMap};
use cranelift_codegen::ir::{Block, Inst, Opcode, Value};
use cranelift_codegen::post_dominator_tree::PostDominatorTree;

use super::flow::Flow;
use super::is_constant_load;
use crate::lower::ir::Body;

pub(super) struct Divergence {
    varying: EntitySet<Value>,
    /// Blocks that some work-items may run when others do not.
    divergent: EntitySet<Block>,
}

/// Whether the results can differ even where the operands do not.
fn varies_by_itself(body: &Body, inst: Inst) -> bool {
    let dfg = &body.function.dfg;
    let opcode = dfg.insts[inst].opcode();
    opcode.is_call()
        || opcode == Opcode::StackAddr
        || opcode.can_load() && !is_constant_load(dfg, inst)
}

impl Divergence {
    pub(super) fn new(body: &Body, flow: &Flow) -> Self {
        let (dfg, layout) = (&body.function.dfg, &body.function.layout);
        let mut users = SecondaryMap::<Value, Vec<Inst>>::new();
        let mut pending = Vec::new();
        for inst in flow.blocks.iter().flat_map(|&block| layout.block_insts(block)) {
            dfg.inst_values(inst).for_each(|value| users[value].push(inst));
            if varies_by_itself(body, inst) {
                pending.extend(dfg.inst_results(inst));
            }
        }
        let joins = PostDominatorTree::with_cfg(&flow.cfg);
        let mut this = Self { varying: EntitySet::new(), divergent: EntitySet::new() };
        while let Some(value) = pending.pop() {
            if !this.varying.insert(value) {
                continue;
            }
            for &inst in &users[value] {
                pending.extend(dfg.inst_results(inst));
                let passed = flow.all_passed(dfg, inst);
                pending.extend(passed.filter(|pair| pair.1 == value).map(|pair| pair.0));
                if dfg.insts[inst].opcode().is_branch() && dfg.inst_args(inst).contains(&value) {
                    let block = layout.inst_block(inst).expect("users are in the layout");
                    this.diverge(
                        body,
                        flow,
                        block,
                        joins.immediate_post_dominator(block),
                        &mut pending,
                    );
                }
            }
        }
        this
    }

    /// Marks everything between a divergent branch and the block where its paths meet.
    fn diverge(
        &mut self,
        body: &Body,
        flow: &Flow,
        from: Block,
        join: Option<Block>,
        varying: &mut Vec<Value>,
    ) {
        let (dfg, layout) = (&body.function.dfg, &body.function.layout);
        if self.divergent.contains(from) {
            // Its paths meet no later than those of the branch that it depends on.
            return;
        }
        // A block that an inner branch has marked may still lead to some that it has not.
        let mut seen = EntitySet::new();
        let mut pending: Vec<Block> = flow.cfg.succ_iter(from).collect();
        while let Some(block) = pending.pop() {
            varying.extend(dfg.block_params(block));
            if Some(block) != join && seen.insert(block) {
                self.divergent.insert(block);
                varying.extend(layout.block_insts(block).flat_map(|inst| dfg.inst_results(inst)));
                pending.extend(flow.cfg.succ_iter(block));
            }
        }
    }

    pub(super) fn is_uniform(&self, value: Value) -> bool {
        !self.varying.contains(value)
    }

    pub(super) fn is_divergent(&self, block: Block) -> bool {
        self.divergent.contains(block)
    }
}
