//! Code that runs one work-item at a time: a kernel's regions, and the functions that it calls.

use std::mem::offset_of;
use std::sync::Arc;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    AbiParam, Block, BlockCall, Function, Inst, InstBuilder, Opcode, Signature, Value,
};
use cranelift_frontend::Variable;
use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::{Region, targets};
use super::output::{self, Edge, Output, Values, signature};
use super::plan::{Plan, Slot};
use super::{CONSTANT, UNALIGNED};
use crate::error::Result;
use crate::lower::ir::Pseudo;
use crate::run::{Action, Context, DONE, Site};

/// Where a region starts, and where it finds the values that are live there.
pub(super) struct Entry {
    pub(super) start: Inst,
    pub(super) slots: FxHashMap<Value, Slot>,
    /// The results of the cut that it follows, which are in the first rows.
    pub(super) results: Values,
    /// Whether `slots` differ from the plan's, so that every live value must be saved again.
    pub(super) is_detour: bool,
    /// Whether code ran before, whose cheap values are computed again where they are used.
    pub(super) resumes: bool,
}

impl Entry {
    pub(super) fn of_state(plan: &Plan, state: usize) -> Self {
        let (stop, start) = plan.resumption(state);
        let live = stop.map_or(&[][..], |stop| &stop.live);
        Self {
            start,
            slots: live.iter().map(|value| (*value, plan.slots[value])).collect(),
            results: stop
                .map(|stop| plan.body.function.dfg.inst_results(stop.inst).into())
                .unwrap_or_default(),
            is_detour: false,
            resumes: stop.is_some(),
        }
    }

    /// What the region defines, and of that what has more than one definition.
    pub(super) fn definitions(
        &self,
        plan: &Plan,
        region: &Region,
    ) -> (FxHashSet<Value>, Vec<Value>) {
        let mut defined: FxHashSet<Value> = self.results.iter().copied().collect();
        let mut repeated = Vec::new();
        if !plan.stops.is_empty() || self.is_detour {
            for value in region.definitions(&plan.body).filter(|&value| plan.flow.needs(value)) {
                if !defined.insert(value) || self.slots.contains_key(&value) {
                    repeated.push(value);
                }
            }
        }
        repeated.sort_unstable();
        repeated.dedup();
        (defined, repeated)
    }

    /// The values that must be loaded at once, because the region overwrites their slots.
    pub(super) fn overwritten(&self, repeated: &[Value]) -> impl Iterator<Item = (Value, Slot)> {
        let carried = repeated.iter().filter_map(|&value| Some((value, *self.slots.get(&value)?)));
        carried.chain(self.results.iter().copied().zip((0..).map(Slot::Row)))
    }

    /// Whether a value that is live at a stop is not yet where it waits.
    pub(super) fn must_save(&self, defined: &FxHashSet<Value>, value: Value, slot: Slot) -> bool {
        self.is_detour || defined.contains(&value) || matches!(slot, Slot::Shared(_))
    }
}

/// A function of the context and a range of work-items, each of which it takes to its next stop.
pub(super) fn region(plan: &Plan, entry: &Entry) -> Result<Function> {
    output::build(&plan.body, signature(plan.body.function.signature.call_conv, 3), |output| {
        output.item_loop(1, |output, next| {
            let mut frame = output.constant_field(offset_of!(Context, private));
            if !plan.stops.is_empty() {
                let offset =
                    output.builder.ins().imul_imm_u(output.item, plan.body.frame.size() as i64);
                frame = output.builder.ins().iadd(frame, offset);
            }
            Emitter::new(output, plan, entry, frame, Some(next)).emit(&[]);
        });
    })
}

pub(super) fn subroutine(plan: &Plan, overflow: &Arc<Site>) -> Result<Function> {
    output::build(&plan.body, plan.body.function.signature.clone(), |output| {
        let size = plan.body.frame.size();
        let frame = output.field(offset_of!(Context, stack_top));
        let top = output.builder.ins().iadd_imm_u(frame, size as i64);
        let (end, limit) = (
            output.field(offset_of!(Context, stack_end)),
            output.field(offset_of!(Context, call_limit)),
        );
        let machine_stack = output.builder.ins().get_stack_pointer(I64);
        let has_private = output.builder.ins().icmp(IntCC::UnsignedLessThanOrEqual, top, end);
        let has_stack = output.builder.ins().icmp(IntCC::UnsignedGreaterThan, machine_stack, limit);
        let has_room = output.builder.ins().band(has_private, has_stack);
        output.unless(has_room, |output, _| {
            output.service(overflow, &[frame; 3]);
            output.builder.ins().jump(output.abort, &[]);
        });
        if size > 0 {
            let layout = output.word(Arc::as_ptr(&plan.body.frame) as u64);
            output.builder.ins().store(UNALIGNED, layout, frame, 0);
            output.set_field(offset_of!(Context, stack_top), top);
        }
        let arguments = output.parameters.clone();
        Emitter::new(output, plan, &Entry::of_state(plan, 0), frame, None).emit(&arguments);
    })
}

struct Emitter<'a, 'f> {
    output: &'a mut Output<'f>,
    plan: &'a Plan,
    entry: &'a Entry,
    frame: Value,
    /// Where the next work-item starts. A subroutine returns instead.
    next: Option<Block>,
    blocks: FxHashMap<Block, Block>,
    values: FxHashMap<Value, Value>,
    variables: FxHashMap<Value, Variable>,
    defined: FxHashSet<Value>,
    /// What has been reloaded or computed again in the block in hand.
    fetched: FxHashMap<Value, Value>,
}

impl<'a, 'f> Emitter<'a, 'f> {
    fn new(
        output: &'a mut Output<'f>,
        plan: &'a Plan,
        entry: &'a Entry,
        frame: Value,
        next: Option<Block>,
    ) -> Self {
        let (blocks, values, variables, defined, fetched) = Default::default();
        Self { output, plan, entry, frame, next, blocks, values, variables, defined, fetched }
    }

    fn emit(mut self, arguments: &[Value]) {
        let Plan { body, flow, .. } = self.plan;
        let dfg = &body.function.dfg;
        let region = flow.region(body, self.entry.start);
        self.bind_entry(&region, arguments);
        self.blocks = region
            .blocks
            .iter()
            .map(|&block| (block, self.output.builder.create_block()))
            .collect();

        for &block in &region.blocks {
            for parameter in flow.parameters(dfg, block) {
                self.output
                    .builder
                    .append_block_param(self.blocks[&block], dfg.value_type(parameter));
            }
        }
        for (block, insts) in region.segments(body) {
            if let Some(block) = block {
                self.fetched.clear();
                self.output.builder.switch_to_block(self.blocks[&block]);
                let parameters: Values =
                    self.output.builder.block_params(self.blocks[&block]).into();
                flow.parameters(dfg, block)
                    .zip(parameters)
                    .for_each(|(old, new)| self.bind(old, new));
                if region.loop_heads.contains(&block) {
                    self.output.poll(block);
                }
            }
            insts.filter(|&inst| flow.keeps(body, inst)).for_each(|inst| self.instruction(inst));
        }
    }

    fn bind_entry(&mut self, region: &Region, arguments: &[Value]) {
        let dfg = &self.plan.body.function.dfg;
        let parameters = dfg.block_params(self.plan.flow.blocks[0]);
        self.values.insert(parameters[0], self.output.context);
        self.values.extend(parameters.iter().copied().zip(arguments.iter().copied()));
        let repeated;
        (self.defined, repeated) = self.entry.definitions(self.plan, region);
        for &value in &repeated {
            self.variables.insert(value, self.output.builder.declare_var(dfg.value_type(value)));
        }
        for (value, slot) in self.entry.overwritten(&repeated) {
            let (address, offset) = self.output.slot(slot, dfg.value_type(value), false);
            let loaded =
                self.output.builder.ins().load(dfg.value_type(value), UNALIGNED, address, offset);
            self.bind(value, loaded);
        }
    }

    fn bind(&mut self, old: Value, new: Value) {
        match self.variables.get(&old) {
            Some(&variable) => self.output.builder.def_var(variable, new),
            None => drop(self.values.insert(old, new)),
        }
    }

    fn is_recomputed(&self, value: Value) -> bool {
        self.entry.resumes && self.plan.liveness().is_cheap(value)
    }

    fn get(&mut self, value: Value) -> Value {
        if let Some(&known) = self.values.get(&value).or_else(|| self.fetched.get(&value)) {
            return known;
        }
        let dfg = &self.plan.body.function.dfg;
        let fetched = if self.is_recomputed(value) {
            self.compute(dfg.value_def(value).unwrap_inst())[0]
        } else if let Some(&variable) = self.variables.get(&value) {
            return self.output.builder.use_var(variable);
        } else {
            let (address, offset) =
                self.output.slot(self.entry.slots[&value], dfg.value_type(value), false);
            self.output.builder.ins().load(dfg.value_type(value), CONSTANT, address, offset)
        };
        self.fetched.insert(value, fetched);
        fetched
    }

    fn operands(&mut self, inst: Inst) -> Values {
        self.plan.body.function.dfg.inst_args(inst).iter().map(|&value| self.get(value)).collect()
    }

    fn instruction(&mut self, inst: Inst) {
        let dfg = &self.plan.body.function.dfg;
        let results = dfg.inst_results(inst);
        if self.plan.body.cut(inst).is_some() {
            self.stop(inst);
        } else if dfg.insts[inst].opcode().is_terminator() {
            self.terminator(inst);
        } else if !results.first().is_some_and(|&result| self.is_recomputed(result)) {
            let computed = self.compute(inst);
            results.iter().zip(computed).for_each(|(&old, new)| self.bind(old, new));
        }
    }

    fn compute(&mut self, inst: Inst) -> Values {
        let operands = self.operands(inst);
        let output = &mut *self.output;
        let result = match self.plan.body.pseudo(inst) {
            None | Some(Pseudo::Cut(_)) => return output.copy(inst, &operands),
            Some(Pseudo::Call(site)) => return self.call(inst, site, operands),
            Some(Pseudo::Item) => output.item,
            Some(&Pseudo::LocalId(dimension)) => output.local_id(dimension),
            Some(&Pseudo::Private(offset)) => {
                output.builder.ins().iadd_imm_u(self.frame, offset as i64)
            }
            Some(Pseudo::Check(site)) => {
                if let Action::Access(checked) = &site.action {
                    output.check(
                        site,
                        checked,
                        checked.bytes,
                        [operands[0], operands[1], operands[2]],
                    );
                }
                return Values::new();
            }
            Some(Pseudo::Service(site)) => {
                output.service(site, &operands);
                output.leave_if_stopped();
                output.field(offset_of!(Context, answer))
            }
        };
        Values::from_slice(&[result])
    }

    fn call(&mut self, inst: Inst, site: &Arc<Site>, mut operands: Values) -> Values {
        let (source, output) = (&self.plan.body.function, &mut *self.output);
        let callee = std::mem::replace(&mut operands[0], output.context);
        let abi = |values: &[Value]| {
            values.iter().map(|&value| AbiParam::new(source.dfg.value_type(value))).collect()
        };
        let signature = output.builder.import_signature(Signature {
            params: abi(source.dfg.inst_args(inst)),
            returns: abi(source.dfg.inst_results(inst)),
            call_conv: source.signature.call_conv,
        });
        output.set_field(offset_of!(Context, item), output.item);
        let call = output.builder.ins().call_indirect(signature, callee, &operands);
        let results = output.builder.inst_results(call).into();
        if site.place.is_some() {
            output.when_stopped(|output| output.service(site, &[output.item; 3]));
        } else {
            output.leave_if_stopped();
        }
        results
    }

    fn stop(&mut self, inst: Inst) {
        let (state, stop) = self.plan.stop_at(inst);
        for &value in &stop.live {
            let slot = self.plan.slots[&value];
            if self.entry.must_save(&self.defined, value, slot) {
                let value = self.get(value);
                self.output.save(slot, value);
            }
        }
        for (row, operand) in self.operands(inst).into_iter().enumerate() {
            self.output.save(Slot::Row(row), operand);
        }
        self.output.set_state(self.plan, state, 1);
        self.output.builder.ins().jump(self.next.unwrap_or(self.output.abort), &[]);
    }

    fn target(&mut self, call: BlockCall) -> Edge {
        let dfg = &self.plan.body.function.dfg;
        let passed = self
            .plan
            .flow
            .passed(dfg, call)
            .into_iter()
            .map(|(_, value)| self.get(value).into())
            .collect();
        (self.blocks[&call.block(&dfg.value_lists)], passed)
    }

    fn terminator(&mut self, inst: Inst) {
        let dfg = &self.plan.body.function.dfg;
        let operands = self.operands(inst);
        if dfg.insts[inst].opcode() == Opcode::Return {
            return self.leave(&operands);
        }
        let edges: Vec<_> = targets(dfg, inst).iter().map(|&call| self.target(call)).collect();
        self.output.branch(dfg.insts[inst].opcode(), operands.first().copied(), &edges);
    }

    fn leave(&mut self, results: &[Value]) {
        if let Some(next) = self.next {
            self.output.set_state(self.plan, DONE, 1);
            self.output.builder.ins().jump(next, &[]);
        } else {
            self.output.set_field(offset_of!(Context, stack_top), self.frame);
            self.output.builder.ins().return_(results);
        }
    }
}
