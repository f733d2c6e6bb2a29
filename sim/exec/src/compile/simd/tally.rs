//! Atomic additions that a worker sums by itself and applies when its share of the launch ends.
//!
//! Cores that add to the same counters spend their time passing cache lines around. An addition can
//! wait if its work-item touches no memory afterwards, since nothing in a kernel that runs in lanes
//! can read what another group has added.

use std::mem::offset_of;

use cranelift_codegen::entity::EntitySet;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{AtomicRmwOp, Block, Inst, InstBuilder, Opcode, Value};
use rustc_hash::FxHashSet;

use crate::compile::output::Output;
use crate::compile::plan::Plan;
use crate::compile::{UNALIGNED, is_constant_load};
use crate::lower::ir::Pseudo;
use crate::run::{Context, TALLIES};

fn is_addition(plan: &Plan, inst: Inst) -> bool {
    let dfg = &plan.body.function.dfg;
    dfg.insts[inst].atomic_rmw_op() == Some(AtomicRmwOp::Add)
        && matches!(dfg.ctrl_typevar(inst), I32 | I64)
}

/// Whether the instruction could tell that an earlier addition has not been applied.
fn observes(plan: &Plan, inst: Inst) -> bool {
    let dfg = &plan.body.function.dfg;
    let opcode = dfg.insts[inst].opcode();
    match plan.body.pseudo(inst) {
        Some(pseudo) => matches!(pseudo, Pseudo::Cut(_)),
        None if is_addition(plan, inst) || is_constant_load(dfg, inst) => false,
        None => {
            opcode.can_load() || opcode.can_store() || opcode.is_call() || opcode == Opcode::Fence
        }
    }
}

pub(super) fn deferrable(plan: &Plan) -> FxHashSet<Inst> {
    let (flow, layout) = (&plan.flow, &plan.body.function.layout);
    let has_observer = |block: &Block| layout.block_insts(*block).any(|inst| observes(plan, inst));
    let mut pending: Vec<Block> = flow.blocks.iter().copied().filter(has_observer).collect();
    let mut before_observer = EntitySet::new();
    while let Some(block) = pending.pop() {
        let earlier = flow.cfg.pred_iter(block).map(|from| from.block);
        pending.extend(earlier.filter(|&earlier| before_observer.insert(earlier)));
    }
    let last_blocks = flow.blocks.iter().filter(|&&block| !before_observer.contains(block));
    let tail = |&block| layout.block_insts(block).rev().take_while(|&inst| !observes(plan, inst));
    last_blocks.flat_map(tail).filter(|&inst| is_addition(plan, inst)).collect()
}

impl Output<'_> {
    /// Adds to the address's tally. The first address to ask for a tally keeps it, and the others
    /// that map to it add atomically after all.
    pub(super) fn tally(&mut self, address: Value, amount: Value) {
        let ty = self.builder.func.dfg.value_type(amount);
        let (tag_at, sum_at) =
            (offset_of!(Context, tallies) as i32, offset_of!(Context, tallies) as i32 + 8);
        let [other, claim, direct, add, done] = [(); 5].map(|()| self.builder.create_block());
        let builder = &mut self.builder;
        let word = builder.ins().band_imm_u(address, 4 * (TALLIES as i64 - 1));
        let offset = builder.ins().ishl_imm_u(word, 2);
        let entry = builder.ins().iadd(self.context, offset);
        let doubled = builder.ins().iadd(address, address);
        let wanted = builder.ins().bor_imm_u(doubled, i64::from(ty == I64));
        let tag = builder.ins().load(I64, UNALIGNED, entry, tag_at);
        let is_ours = builder.ins().icmp(IntCC::Equal, tag, wanted);
        builder.ins().brif(is_ours, add, &[], other, &[]);

        builder.switch_to_block(other);
        builder.set_cold_block(other);
        let misalignment = builder.ins().band_imm_u(address, i64::from(ty.bytes() - 1));
        let is_unfit = builder.ins().bor(tag, misalignment);
        builder.ins().brif(is_unfit, direct, &[], claim, &[]);
        builder.switch_to_block(direct);
        builder.set_cold_block(direct);
        builder.ins().atomic_rmw(ty, UNALIGNED, AtomicRmwOp::Add, address, amount);
        builder.ins().jump(done, &[]);
        builder.switch_to_block(claim);
        builder.set_cold_block(claim);
        builder.ins().store(UNALIGNED, wanted, entry, tag_at);
        builder.ins().jump(add, &[]);

        builder.switch_to_block(add);
        let sum = builder.ins().load(ty, UNALIGNED, entry, sum_at);
        let sum = builder.ins().iadd(sum, amount);
        builder.ins().store(UNALIGNED, sum, entry, sum_at);
        builder.ins().jump(done, &[]);
        builder.switch_to_block(done);
    }
}
