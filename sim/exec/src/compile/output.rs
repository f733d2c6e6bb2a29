//! A function under construction: the loop over work-items, checks, and calls to the host.

use std::mem::offset_of;
use std::sync::{Arc, OnceLock};

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I16, I32, I64};
use cranelift_codegen::ir::{
    AbiParam, Block, BlockArg, Function, Inst, InstBuilder, InstBuilderBase, InstructionData,
    JumpTableData, Opcode, SigRef, Signature, Type, Value,
};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::machine::{Assembler, Code, isa};
use super::plan::{Plan, Slot};
use super::{CONSTANT, UNALIGNED, constant_of};
use crate::error::Result;
use crate::lower::ir::Body;
use crate::run::{self, Checked, Context, Provenance, STOP_OFFSET, Site, State};

pub(super) type Values = SmallVec<[Value; 4]>;

/// A block, and the values for its parameters.
pub(super) type Edge = (Block, Vec<BlockArg>);

pub(super) fn signature(convention: CallConv, words: usize) -> Signature {
    Signature { params: vec![AbiParam::new(I64); words], ..Signature::new(convention) }
}

/// The context, the site, the work-item and three operands.
const SERVICE_WORDS: usize = 6;

/// A way into [`run::service`] that keeps every register, so that a check costs its loop no spills.
fn service_stub() -> Result<usize> {
    static STUB: OnceLock<Result<Code>> = OnceLock::new();
    let build = || {
        let mut function = Function::new();
        function.signature = signature(CallConv::PreserveAll, SERVICE_WORDS);
        let mut scratch = FunctionBuilderContext::new();
        let mut builder = FunctionBuilder::new(&mut function, &mut scratch);
        let arguments = start(&mut builder);
        let host = builder.import_signature(signature(isa()?.default_call_conv(), SERVICE_WORDS));
        let callee = builder.ins().iconst(I64, run::service as *const () as i64);
        builder.ins().call_indirect(host, callee, &arguments);
        builder.ins().return_(&[]);
        builder.seal_all_blocks();
        builder.finalize(isa()?.frontend_config());
        let mut assembler = Assembler::new();
        assembler.add(function)?;
        assembler.finish()
    };
    STUB.get_or_init(build).as_ref().map(|code| code.address(0)).map_err(Clone::clone)
}

/// Opens the entry block, and returns the function's parameters.
fn start(builder: &mut FunctionBuilder<'_>) -> Values {
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    builder.block_params(entry).into()
}

pub(super) struct Output<'a> {
    pub(super) builder: FunctionBuilder<'a>,
    pub(super) body: &'a Body,
    pub(super) parameters: Values,
    pub(super) context: Value,
    /// The work-item in hand, or the first of several.
    pub(super) item: Value,
    /// Returns at once: the launch has been stopped.
    pub(super) abort: Block,
    stub: (SigRef, usize),
    signatures: FxHashMap<SigRef, SigRef>,
}

/// Builds a function from parts of `body`. Its first parameter is the context.
pub(super) fn build(
    body: &Body,
    signature: Signature,
    fill: impl FnOnce(&mut Output<'_>),
) -> Result<Function> {
    let mut function = Function::new();
    function.signature = signature;
    function.dfg.mem_flags = body.function.dfg.mem_flags.clone();
    function.sized_stack_slots = body.function.sized_stack_slots.clone();
    let stub = function.import_signature(self::signature(CallConv::PreserveAll, SERVICE_WORDS));
    let stub = (stub, service_stub()?);
    let mut scratch = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(&mut function, &mut scratch);
    let parameters = start(&mut builder);
    let context = parameters[0];
    let item = builder.ins().load(I64, CONSTANT, context, offset_of!(Context, item) as i32);
    let abort = builder.create_block();
    let mut output = Output {
        builder,
        body,
        parameters,
        context,
        item,
        abort,
        stub,
        signatures: <_>::default(),
    };
    fill(&mut output);

    let mut builder = output.builder;
    builder.switch_to_block(abort);
    builder.set_cold_block(abort);
    let returns = builder.func.signature.returns.clone();
    let anything: Values =
        returns.iter().map(|it| builder.ins().load(it.value_type, UNALIGNED, context, 0)).collect();
    builder.ins().return_(&anything);
    builder.seal_all_blocks();
    builder.finalize(isa()?.frontend_config());
    Ok(function)
}

impl Output<'_> {
    pub(super) fn word(&mut self, bits: u64) -> Value {
        self.builder.ins().iconst(I64, bits as i64)
    }

    pub(super) fn field(&mut self, offset: usize) -> Value {
        self.builder.ins().load(I64, UNALIGNED, self.context, offset as i32)
    }

    pub(super) fn constant_field(&mut self, offset: usize) -> Value {
        self.builder.ins().load(I64, CONSTANT, self.context, offset as i32)
    }

    pub(super) fn set_field(&mut self, offset: usize, value: Value) {
        self.builder.ins().store(UNALIGNED, value, self.context, offset as i32);
    }

    /// Runs `item` for the work-items between the function's second and third parameters, `step` at
    /// a time. It is given the block to go to when it is done.
    pub(super) fn item_loop(&mut self, step: usize, item: impl FnOnce(&mut Self, Block)) {
        let [head, next, done] = [(); 3].map(|()| self.builder.create_block());
        self.item = self.builder.append_block_param(head, I64);
        self.builder.ins().jump(head, &[self.parameters[1].into()]);
        self.builder.switch_to_block(head);
        item(self, next);
        self.builder.switch_to_block(next);
        let following = self.builder.ins().iadd_imm_u(self.item, step as i64);
        let more = self.builder.ins().icmp(IntCC::UnsignedLessThan, following, self.parameters[2]);
        self.builder.ins().brif(more, head, &[following.into()], done, &[]);
        self.builder.switch_to_block(done);
        self.builder.ins().return_(&[]);
    }

    /// Copies an instruction that is neither a branch nor a pseudo-call, with new operands.
    pub(super) fn copy(&mut self, inst: Inst, operands: &[Value]) -> Values {
        let source = &self.body.function.dfg;
        let mut data = source.insts[inst];
        // A shift and an addition become one instruction, with less latency than a multiplication.
        if let InstructionData::Binary { opcode: Opcode::Imul, args: [_, factor] } = data
            && let Some(factor @ (3 | 5 | 9)) = constant_of(source, factor)
        {
            let shifted = self.builder.ins().ishl_imm_u(operands[0], i64::from(factor.ilog2()));
            return Values::from_elem(self.builder.ins().iadd(operands[0], shifted), 1);
        }
        let new = if let InstructionData::CallIndirect { sig_ref, .. } = data {
            let signature = *self.signatures.entry(sig_ref).or_insert_with(|| {
                self.builder.import_signature(source.signatures[sig_ref].clone())
            });
            self.builder.ins().call_indirect(signature, operands[0], &operands[1..])
        } else {
            data.arguments_mut(&mut self.builder.func.dfg.value_lists).copy_from_slice(operands);
            self.builder.ins().build(data, source.ctrl_typevar(inst)).0
        };
        self.builder.inst_results(new).into()
    }

    /// The work-item's element of an array of `size`-byte elements that starts at the context.
    pub(super) fn element(&mut self, size: u32) -> Value {
        let offset = self.builder.ins().ishl_imm_u(self.item, i64::from(size.ilog2()));
        self.builder.ins().iadd(self.context, offset)
    }

    pub(super) fn local_id(&mut self, dimension: usize) -> Value {
        let address = self.element(2);
        let id =
            self.builder.ins().load(I16, CONSTANT, address, Context::local_ids_offset(dimension));
        self.builder.ins().uextend(I64, id)
    }

    /// Where a waiting value of type `ty` is read from, or written to.
    pub(super) fn slot(&mut self, slot: Slot, ty: Type, writes: bool) -> (Value, i32) {
        match slot {
            Slot::Row(row) => (self.element(ty.bytes()), Context::row_offset(row)),
            Slot::Shared(index) => {
                let cells =
                    self.constant_field(offset_of!(Context, shared) + 8 * usize::from(writes));
                (cells, 8 * index as i32)
            }
        }
    }

    pub(super) fn save(&mut self, slot: Slot, value: Value) {
        let (address, offset) =
            self.slot(slot, self.builder.func.dfg.value_type(value).lane_type(), true);
        self.builder.ins().store(UNALIGNED, value, address, offset);
    }

    /// Records where `count` work-items now wait.
    pub(super) fn set_state(&mut self, plan: &Plan, state: State, count: usize) {
        if plan.stops.is_empty() {
            return;
        }
        let address = self.element(2);
        let (ty, step) = if count == 1 { (I16, 1) } else { (I64, 4) };
        let bits = (0..step).fold(0, |bits, _| bits << 16 | i64::from(state));
        let value = self.builder.ins().iconst(ty, bits);
        for first in (0..count).step_by(step) {
            self.builder.ins().store(
                UNALIGNED,
                value,
                address,
                (offset_of!(Context, states) + 2 * first) as i32,
            );
        }
    }

    pub(super) fn branch(&mut self, opcode: Opcode, selector: Option<Value>, edges: &[Edge]) {
        let builder = &mut self.builder;
        match (opcode, selector, edges) {
            (Opcode::Jump, _, [(block, values)]) => builder.ins().jump(*block, values),
            (Opcode::Brif, Some(condition), [yes, no]) => {
                builder.ins().brif(condition, yes.0, &yes.1, no.0, &no.1)
            }
            (Opcode::BrTable, Some(index), _) => {
                let calls: Vec<_> = edges
                    .iter()
                    .map(|(block, values)| builder.func.dfg.block_call(*block, values))
                    .collect();
                let table = builder.create_jump_table(JumpTableData::new(calls[0], &calls[1..]));
                builder.ins().br_table(index, table)
            }
            // Unreachable code that was reached has been reported just before.
            _ => builder.ins().jump(self.abort, &[]),
        };
    }

    /// Switches to a block for when `is_fine` is false, and returns the one for when it is true.
    pub(super) fn open_cold_block(&mut self, is_fine: Value) -> Block {
        let (cold, onward) = (self.builder.create_block(), self.builder.create_block());
        self.builder.ins().brif(is_fine, onward, &[], cold, &[]);
        self.builder.set_cold_block(cold);
        self.builder.switch_to_block(cold);
        onward
    }

    /// Goes on if `is_fine`; otherwise runs `rare`, which gets the block that goes on.
    pub(super) fn unless(&mut self, is_fine: Value, rare: impl FnOnce(&mut Self, Block)) {
        let onward = self.open_cold_block(is_fine);
        rare(self, onward);
        self.builder.switch_to_block(onward);
    }

    /// Only an atomic load is sure to be done again each time.
    fn stop_flag(&mut self) -> Value {
        let address = self.builder.ins().iadd_imm_s(self.context, STOP_OFFSET);
        self.builder.ins().atomic_load(I32, UNALIGNED, address)
    }

    pub(super) fn go_on_unless_stopped(&mut self, onward: Block) {
        let stopped = self.stop_flag();
        self.builder.ins().brif(stopped, self.abort, &[], onward, &[]);
    }

    pub(super) fn leave_if_stopped(&mut self) {
        let onward = self.builder.create_block();
        self.go_on_unless_stopped(onward);
        self.builder.switch_to_block(onward);
    }

    /// At the head of a loop: leaves if the launch has been stopped, and says from where.
    pub(super) fn poll(&mut self, head: Block) {
        let body = self.body;
        let location = body.function.layout.last_inst(head).map(|inst| body.function.srcloc(inst));
        let place = location.and_then(|location| body.places.get(location.bits() as usize));
        self.when_stopped(|this| {
            let place = this.word(place.map_or(0, |place| Arc::as_ptr(place) as u64));
            this.set_field(offset_of!(Context, place), place);
            this.set_field(offset_of!(Context, item), this.item);
        });
    }

    /// Runs `last` and leaves, if the launch has been stopped.
    pub(super) fn when_stopped(&mut self, last: impl FnOnce(&mut Self)) {
        let stopped = self.stop_flag();
        let running = self.builder.ins().icmp_imm_u(IntCC::Equal, stopped, 0);
        self.unless(running, |this, _| {
            last(this);
            this.builder.ins().jump(this.abort, &[]);
        });
    }

    pub(super) fn service(&mut self, site: &Arc<Site>, operands: &[Value]) {
        let (callee, site) = (self.word(self.stub.1 as u64), self.word(Arc::as_ptr(site) as u64));
        let arguments = [&[self.context, site, self.item], operands].concat();
        self.builder.ins().call_indirect(self.stub.0, callee, &arguments);
    }

    /// Checks an access, and has the host look at any that is not plainly right. `bytes` is the
    /// size where that is constant.
    pub(super) fn check(
        &mut self,
        site: &Arc<Site>,
        checked: &Checked,
        bytes: Option<u64>,
        operands: [Value; 3],
    ) {
        let [address, size, base] = operands;
        // The access may start at any offset from `start` that is below `room`.
        let (start, room, is_exact) = match &checked.provenance {
            _ if checked.is_forbidden => (base, self.word(0), true),
            Provenance::Object(object) => {
                let room = (object.size + 1).saturating_sub(bytes.unwrap_or(1));
                (base, self.word(room), bytes.is_some())
            }
            _ => {
                let (entry, covered) = checked.cache_entry(bytes);
                let offset = offset_of!(Context, ranges) + 16 * entry;
                (self.field(offset), self.field(offset + 8), bytes == Some(covered))
            }
        };
        let offset = self.builder.ins().isub(address, start);
        let mut is_fine = self.builder.ins().icmp(IntCC::UnsignedLessThan, offset, room);
        if !is_exact {
            let left = self.builder.ins().isub(room, offset);
            let fits = self.builder.ins().icmp(IntCC::UnsignedLessThanOrEqual, size, left);
            is_fine = self.builder.ins().band(is_fine, fits);
        }
        self.unless(is_fine, |this, onward| {
            this.service(site, &operands);
            this.go_on_unless_stopped(onward);
        });
    }
}
