//! The values that a work-item must keep when it stops. What is cheap is computed again instead.

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Block, Inst, Opcode, Value};
use cranelift_codegen::packed_option::PackedOption;
use rustc_hash::FxHashSet;

use super::flow::{Flow, defining_block};
use super::is_constant_load;
use crate::lower::ir::{Body, Pseudo};

/// The most instructions that are repeated for one value.
const CHEAP: u32 = 40;

pub(super) struct Liveness {
    /// The instructions that compute each cheap value; zero for the others.
    cost: SecondaryMap<Value, u32>,
    live_in: SecondaryMap<Block, Vec<Value>>,
}

#[rustfmt::skip]
fn is_cheap(body: &Body, inst: Inst) -> bool {
    use Opcode::*;
    let dfg = &body.function.dfg;
    match dfg.insts[inst].opcode() {
        Iconst | F32const | F64const | StackAddr | Iadd | Isub | Imul | Band | Bor | Bxor | Bnot
        | Ishl | Ushr | Sshr | Uextend | Sextend | Ireduce | Icmp | Umin => true,
        Load => is_constant_load(dfg, inst),
        _ => matches!(body.pseudo(inst), Some(Pseudo::Item | Pseudo::LocalId(_) | Pseudo::Private(_))),
    }
}

impl Liveness {
    /// A cheap value may be computed from those that are `shared` by the group and kept just once.
    pub(super) fn new(body: &Body, flow: &Flow, shared: impl Fn(Value) -> bool) -> Self {
        let (dfg, layout) = (&body.function.dfg, &body.function.layout);
        let mut this = Self { cost: SecondaryMap::new(), live_in: SecondaryMap::new() };
        this.cost[dfg.block_params(flow.blocks[0])[0]] = 1;
        let mut uses = Vec::new();
        for &block in &flow.blocks {
            for inst in layout.block_insts(block).filter(|&inst| flow.keeps(body, inst)) {
                let operands = dfg.inst_args(inst);
                let cost = 1 + operands.iter().map(|&operand| this.cost[operand]).sum::<u32>();
                let is_at_hand = |&operand: &Value| this.is_cheap(operand) || shared(operand);
                if cost <= CHEAP && is_cheap(body, inst) && operands.iter().all(is_at_hand) {
                    this.cost[dfg.first_result(inst)] = cost;
                } else {
                    this.kept_uses(body, flow, inst, &mut |value| uses.push((value, block)));
                }
            }
        }
        uses.sort_unstable();
        this.propagate(body, flow, &uses);
        this
    }

    /// Walks from each use back to the definition.
    fn propagate(&mut self, body: &Body, flow: &Flow, uses: &[(Value, Block)]) {
        let mut last = SecondaryMap::<Block, PackedOption<Value>>::new();
        let mut pending = Vec::new();
        for &(value, block) in uses {
            let home = defining_block(&body.function, value);
            pending.push(block);
            while let Some(block) = pending.pop() {
                if Some(block) != home
                    && last[block] != value.into()
                    && flow.dominators.is_reachable(block)
                {
                    last[block] = value.into();
                    self.live_in[block].push(value);
                    pending.extend(flow.cfg.pred_iter(block).map(|from| from.block));
                }
            }
        }
    }

    pub(super) fn is_cheap(&self, value: Value) -> bool {
        self.cost[value] != 0
    }

    /// Visits what an instruction uses, looking through cheap values to their own operands.
    fn kept_uses(&self, body: &Body, flow: &Flow, inst: Inst, visit: &mut impl FnMut(Value)) {
        for value in flow.uses(&body.function.dfg, inst) {
            if !self.is_cheap(value) {
                visit(value);
            } else if let Some(source) = body.function.dfg.value_def(value).inst() {
                self.kept_uses(body, flow, source, visit);
            }
        }
    }

    /// What must be kept to go on from `start`, in order.
    pub(super) fn before(&self, body: &Body, flow: &Flow, start: Inst) -> Vec<Value> {
        let (dfg, layout) = (&body.function.dfg, &body.function.layout);
        let block = layout
            .inst_block(start)
            .expect("a work-item goes on from an instruction in the layout");
        let successors = flow.cfg.succ_iter(block);
        let mut live: FxHashSet<Value> =
            successors.flat_map(|next| &self.live_in[next]).copied().collect();
        for inst in layout.block_insts(block).rev() {
            let results = dfg.inst_results(inst);
            if flow.keeps(body, inst) && !results.iter().any(|&result| self.is_cheap(result)) {
                results.iter().for_each(|result| _ = live.remove(result));
                self.kept_uses(body, flow, inst, &mut |value| _ = live.insert(value));
            }
            if inst == start {
                break;
            }
        }
        let mut live: Vec<_> = live.into_iter().collect();
        live.sort_unstable();
        live
    }
}
