//! A region for several work-items at a time, for as long as they take the same path.

use std::sync::Arc;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    Block, BlockArg, BlockCall, DataFlowGraph, Function, Inst, InstBuilder, Opcode, Type, Value,
};
use cranelift_frontend::Variable;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lanes::{Form, Lanes, parts_of};
use super::shape::Shapes;
use super::{DETOUR_ROWS, Detour, LANES};
use crate::compile::flow::{Region, targets};
use crate::compile::output::{self, Edge, Output, Values, signature};
use crate::compile::plan::{Plan, Slot};
use crate::compile::scalar::Entry;
use crate::compile::{CONSTANT, UNALIGNED};
use crate::error::{Result, ensure};
use crate::lower::ir::Pseudo;
use crate::run::{Action, DONE, Site};

pub(super) fn region(
    plan: &Plan,
    shapes: &Shapes<'_>,
    deferred: &FxHashSet<Inst>,
    state: usize,
    detours: &mut Vec<Detour>,
) -> Result<Function> {
    let entry = &Entry::of_state(plan, state);
    let region = plan.flow.region(&plan.body, entry.start);
    let mut spilled = 0;
    let function =
        output::build(&plan.body, signature(plan.body.function.signature.call_conv, 3), |output| {
            output.item_loop(LANES, |output, next| {
                let (blocks, values, variables, defined, fetched) = Default::default();
                let current = entry.start;
                let mut emitter = Emitter {
                    output,
                    plan,
                    shapes,
                    deferred,
                    entry,
                    next,
                    detours,
                    current,
                    spilled: 0,
                    blocks,
                    values,
                    variables,
                    defined,
                    fetched,
                };
                emitter.emit(&region);
                spilled = emitter.spilled;
            });
        });
    ensure!(spilled <= DETOUR_ROWS, "too many values are live where work-items part");
    function
}

pub(super) struct Emitter<'a, 'f> {
    pub(super) output: &'a mut Output<'f>,
    pub(super) plan: &'a Plan,
    pub(super) shapes: &'a Shapes<'a>,
    deferred: &'a FxHashSet<Inst>,
    entry: &'a Entry,
    /// Where the next work-items start.
    next: Block,
    detours: &'a mut Vec<Detour>,
    /// The instruction with which a detour would start.
    current: Inst,
    /// The most rows that a detour takes.
    spilled: usize,
    blocks: FxHashMap<Block, Block>,
    values: FxHashMap<Value, Form>,
    variables: FxHashMap<Value, Vec<Variable>>,
    defined: FxHashSet<Value>,
    /// What has been reloaded or computed again in the block in hand.
    fetched: FxHashMap<Value, Form>,
}

impl<'a, 'f> Emitter<'a, 'f> {
    pub(super) fn dfg(&self) -> &'a DataFlowGraph {
        &self.plan.body.function.dfg
    }

    pub(super) fn lanes(&mut self) -> Lanes<'_, 'f> {
        Lanes(&mut self.output.builder)
    }

    /// The machine values in which a value passes from block to block.
    fn carriers(&self, value: Value) -> (Type, usize) {
        let ty = self.dfg().value_type(value);
        if self.shapes.stride(value).is_some() { (ty, 1) } else { parts_of(ty) }
    }

    fn pack(&mut self, value: Value, form: &Form) -> Values {
        let ty = self.dfg().value_type(value);
        match self.shapes.stride(value) {
            Some(_) => Values::from_elem(self.lanes().lane(form, 0), 1),
            None => self.lanes().parts(form, ty),
        }
    }

    fn unpack(&self, value: Value, parts: Values) -> Form {
        match self.shapes.stride(value) {
            Some(stride) => Form::Linear(parts[0], stride),
            None => Form::of_parts(self.dfg().value_type(value), parts),
        }
    }

    fn emit(&mut self, region: &Region) {
        let (dfg, Plan { body, flow, .. }) = (self.dfg(), self.plan);
        self.bind_entry(region);
        let mut parameters = FxHashMap::default();
        for &block in &region.blocks {
            let new = self.output.builder.create_block();
            self.blocks.insert(block, new);
            for value in flow.parameters(dfg, block) {
                let (ty, count) = self.carriers(value);
                let parts =
                    (0..count).map(|_| self.output.builder.append_block_param(new, ty)).collect();
                parameters.insert(value, self.unpack(value, parts));
            }
        }
        for (block, insts) in region.segments(body) {
            if let Some(block) = block {
                self.fetched.clear();
                self.output.builder.switch_to_block(self.blocks[&block]);
                flow.parameters(dfg, block)
                    .for_each(|value| self.bind(value, parameters[&value].clone()));
                if region.loop_heads.contains(&block) {
                    self.output.poll(block);
                }
            }
            insts.filter(|&inst| flow.keeps(body, inst)).for_each(|inst| self.instruction(inst));
        }
    }

    fn bind_entry(&mut self, region: &Region) {
        let context = self.dfg().block_params(self.plan.flow.blocks[0])[0];
        self.values.insert(context, Form::Linear(self.output.context, 0));
        let repeated;
        (self.defined, repeated) = self.entry.definitions(self.plan, region);
        for &value in &repeated {
            let (ty, count) = self.carriers(value);
            self.variables
                .insert(value, (0..count).map(|_| self.output.builder.declare_var(ty)).collect());
        }
        for (value, slot) in self.entry.overwritten(&repeated) {
            let form = self.load(value, slot, true);
            self.bind(value, form);
        }
    }

    fn load(&mut self, value: Value, slot: Slot, is_overwritten: bool) -> Form {
        let ty = self.dfg().value_type(value);
        let flags = if is_overwritten { UNALIGNED } else { CONSTANT };
        let (address, offset) = self.output.slot(slot, ty, false);
        match slot {
            Slot::Shared(_) => {
                Form::Linear(self.output.builder.ins().load(ty, flags, address, offset), 0)
            }
            Slot::Row(_) => Form::of_parts(ty, self.load_parts(ty, flags, (address, offset))),
        }
    }

    fn save(&mut self, slot: Slot, form: &Form, ty: Type) {
        if let Slot::Shared(_) = slot {
            let first = self.lanes().lane(form, 0);
            return self.output.save(slot, first);
        }
        let place = self.output.slot(slot, ty, true);
        self.store_parts(form, ty, place);
    }

    fn bind(&mut self, value: Value, form: Form) {
        match self.variables.get(&value).cloned() {
            Some(variables) => {
                let parts = self.pack(value, &form);
                variables
                    .into_iter()
                    .zip(parts)
                    .for_each(|(variable, part)| self.output.builder.def_var(variable, part));
            }
            None => drop(self.values.insert(value, form)),
        }
    }

    fn get(&mut self, value: Value) -> Form {
        if let Some(known) = self.values.get(&value).or_else(|| self.fetched.get(&value)) {
            return known.clone();
        }
        let fetched = if self.plan.liveness().is_cheap(value) {
            self.compute(self.dfg().value_def(value).unwrap_inst()).swap_remove(0)
        } else if let Some(variables) = self.variables.get(&value) {
            let parts =
                variables.iter().map(|&variable| self.output.builder.use_var(variable)).collect();
            return self.unpack(value, parts);
        } else {
            self.load(value, self.entry.slots[&value], false)
        };
        self.fetched.insert(value, fetched.clone());
        fetched
    }

    pub(super) fn operands(&mut self, inst: Inst) -> Vec<Form> {
        self.dfg().inst_args(inst).iter().map(|&value| self.get(value)).collect()
    }

    fn instruction(&mut self, inst: Inst) {
        self.current = inst;
        let results = self.dfg().inst_results(inst);
        match self.plan.body.pseudo(inst) {
            Some(Pseudo::Cut(_)) => self.stop(inst),
            // It is about to report a fault, for which one work-item must be named.
            Some(Pseudo::Service(_)) => {
                let never = self.output.word(0);
                self.leave_lanes_unless(never);
                results.iter().for_each(|&result| self.bind(result, Form::Linear(never, 0)));
            }
            _ if self.deferred.contains(&inst) => {
                let operands = self.operands(inst);
                for lane in 0..LANES {
                    let [address, amount] = [0, 1].map(|at| self.lanes().lane(&operands[at], lane));
                    self.output.tally(address, amount);
                }
            }
            _ if self.dfg().insts[inst].opcode().is_terminator() => self.terminator(inst),
            _ if results.first().is_some_and(|&result| self.plan.liveness().is_cheap(result)) => {}
            _ => {
                let computed = self.compute(inst);
                results.iter().zip(computed).for_each(|(&result, form)| self.bind(result, form));
            }
        }
    }

    fn stop(&mut self, inst: Inst) {
        let (state, stop) = self.plan.stop_at(inst);
        let operands = self.operands(inst);
        for &value in &stop.live {
            let slot = self.plan.slots[&value];
            if self.entry.must_save(&self.defined, value, slot) {
                let form = self.get(value);
                self.save(slot, &form, self.dfg().value_type(value));
            }
        }
        for (row, (form, &value)) in operands.iter().zip(self.dfg().inst_args(inst)).enumerate() {
            self.save(Slot::Row(row), form, self.dfg().value_type(value));
        }
        self.output.set_state(self.plan, state, LANES);
        self.output.builder.ins().jump(self.next, &[]);
    }

    fn edge(&mut self, call: BlockCall) -> Edge {
        let mut values = Vec::new();
        for (parameter, value) in self.plan.flow.passed(self.dfg(), call) {
            let form = self.get(value);
            values.extend(self.pack(parameter, &form).into_iter().map(BlockArg::from));
        }
        (self.blocks[&call.block(&self.dfg().value_lists)], values)
    }

    fn terminator(&mut self, inst: Inst) {
        let opcode = self.dfg().insts[inst].opcode();
        if opcode == Opcode::Return {
            self.output.set_state(self.plan, DONE, LANES);
            self.output.builder.ins().jump(self.next, &[]);
            return;
        }
        let selector = self.dfg().inst_args(inst).first().map(|&value| self.agreed(value, opcode));
        let edges: Vec<_> = targets(self.dfg(), inst).iter().map(|&call| self.edge(call)).collect();
        self.output.branch(opcode, selector, &edges);
    }

    /// The selector of a branch, on which the lanes that go on agree.
    fn agreed(&mut self, selector: Value, opcode: Opcode) -> Value {
        let (a, b) = match self.ordered_ends(selector) {
            Some(ends) => ends,
            None => match self.get(selector) {
                Form::Linear(uniform, 0) => return uniform,
                form if opcode == Opcode::Brif => self.lanes().all_and_any(&form),
                form => {
                    let lanes: Values =
                        (0..LANES).map(|lane| self.lanes().lane(&form, lane)).collect();
                    let builder = &mut self.output.builder;
                    let all =
                        lanes.iter().fold(lanes[0], |all, &lane| builder.ins().band(all, lane));
                    (all, lanes.iter().fold(lanes[0], |any, &lane| builder.ins().bor(any, lane)))
                }
            },
        };
        let agree = self.output.builder.ins().icmp(IntCC::Equal, a, b);
        self.leave_lanes_unless(agree);
        a
    }

    /// Where lanes that only rise are compared with a bound, the first and last speak for all.
    fn ordered_ends(&mut self, condition: Value) -> Option<(Value, Value)> {
        let dfg = self.dfg();
        let inst = dfg.value_def(condition).inst()?;
        dfg.insts[inst]
            .cond_code()
            .filter(|code| !matches!(code, IntCC::Equal | IntCC::NotEqual))?;
        let &[a, b] = dfg.inst_args(inst) else { return None };
        let rises = |value, bound| {
            self.shapes.is_ordered(value)
                && self.shapes.stride(value) != Some(0)
                && self.shapes.stride(bound) == Some(0)
        };
        // The operands are at hand only if they need not have been kept across a cut.
        let is_near = self.plan.liveness().is_cheap(condition)
            || self.plan.body.function.layout.prev_inst(self.current) == Some(inst);
        if !is_near || !rises(a, b) && !rises(b, a) {
            return None;
        }
        let operands = self.operands(inst);
        Some((self.for_lane(inst, &operands, 0)[0], self.for_lane(inst, &operands, LANES - 1)[0]))
    }

    /// Otherwise the work-items go on one by one, from the current instruction to their next stop.
    pub(super) fn leave_lanes_unless(&mut self, condition: Value) {
        let onward = self.output.open_cold_block(condition);
        let fetched = self.fetched.clone();
        let mut slots = FxHashMap::default();
        let mut rows = self.plan.rows..;
        for value in self.plan.liveness().before(&self.plan.body, &self.plan.flow, self.current) {
            let unchanged = self.entry.slots.get(&value).filter(|_| !self.defined.contains(&value));
            let slot = unchanged.copied().unwrap_or_else(|| {
                let (slot, form) = (Slot::Row(rows.next().unwrap_or_default()), self.get(value));
                self.save(slot, &form, self.dfg().value_type(value));
                slot
            });
            slots.insert(value, slot);
        }
        self.spilled = self.spilled.max(rows.start - self.plan.rows);
        let site = Arc::new(Site { action: Action::Detour(self.detours.len()), place: None });
        self.output.service(&site, &[self.output.item; 3]);
        self.output.go_on_unless_stopped(self.next);
        let entry = Entry {
            start: self.current,
            slots,
            results: Values::new(),
            is_detour: true,
            resumes: true,
        };
        self.detours.push(Detour { entry, code: <_>::default(), _site: site });
        self.fetched = fetched;
        self.output.builder.switch_to_block(onward);
    }
}
