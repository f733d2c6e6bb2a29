//! Turns a function whose values have registers into bytes.

use std::mem::{offset_of, take};

use zesim_contract::debug::Row;
use zesim_contract::{CallSite, Context, Cut, Place};

use super::allocate::{Allocation, Location, Move, Placed, Step};
use super::assembler::*;
use super::encoding::*;
use super::machine::{Block, Code, Condition, Home, Kind, Mode, Virtual};
use super::stubs::{Stubs, pass_turn};
use crate::ir::Update;

/// What the functions of one artifact share.
pub(super) struct Output {
    pub(super) assembler: Assembler,
    pub(super) stubs: Stubs,
    pub(super) functions: Vec<Label>,
    pub(super) cuts: Vec<Cut>,
    pub(super) calls: Vec<CallSite>,
}

/// How a function begins and ends.
#[derive(Clone, Copy)]
pub(super) enum Role {
    Kernel {
        has_cuts: bool,
    },
    /// With its index, the size of its frame, and the request for when that does not fit.
    Called {
        index: u32,
        frame_bytes: i32,
        overflow: u32,
    },
}

/// Code that seldom runs, and so follows the function.
type Cold<'a> = Box<dyn FnOnce(&mut Emitter<'a>) + 'a>;

pub(super) struct Emitter<'a> {
    pub(super) out: &'a mut Assembler,
    pub(super) stubs: &'a Stubs,
    functions: &'a [Label],
    cuts: &'a mut Vec<Cut>,
    calls: &'a mut Vec<CallSite>,
    pub(super) code: &'a Code,
    allocation: &'a Allocation,
    pub(super) site: &'a Site<'a>,
    cold: Vec<Cold<'a>>,
    pub(super) rows: Vec<Row>,
}

/// What a function's code depends on besides its instructions.
pub(super) struct Site<'a> {
    pub(super) role: Role,
    pub(super) lanes: u32,
    /// Where the spills start in the frame.
    pub(super) spills: i32,
    /// The number of the function's first request in the artifact.
    pub(super) first_request: u32,
    pub(super) places: &'a [Place],
}

/// Returns the rows of the source lines, in code for a debugger.
pub(super) fn emit(
    output: &mut Output,
    code: &Code,
    allocation: &Allocation,
    site: &Site<'_>,
) -> Vec<Row> {
    let Output { assembler: out, stubs, functions, cuts, calls } = output;
    let labels: Vec<Label> = code.blocks.iter().map(|_| out.label()).collect();
    let mut emitter = Emitter {
        out,
        stubs,
        functions,
        cuts,
        calls,
        code,
        allocation,
        site,
        cold: Vec::new(),
        rows: Vec::new(),
    };
    emitter.prologue();
    emitter.keep_cold_close();
    for (index, (block, placed)) in code.blocks.iter().zip(&allocation.blocks).enumerate() {
        if block.loop_end.is_some() {
            emitter.out.align(32);
        }
        emitter.out.bind(labels[index]);
        emitter.continue_row();
        for step in &placed.steps {
            emitter.step(block, step);
            emitter.keep_cold_close();
        }
        emitter.end(block, placed, &labels, index + 1);
    }
    emitter.emit_cold();
    emitter.rows
}

impl<'a> Emitter<'a> {
    /// Emits `code` out of line, and returns where it starts.
    pub(super) fn later(&mut self, code: impl FnOnce(&mut Self) + 'a) -> Label {
        let label = self.out.label();
        self.cold.push(Box::new(move |this| {
            this.out.bind(label);
            code(this);
        }));
        label
    }

    fn emit_cold(&mut self) {
        take(&mut self.cold).into_iter().for_each(|cold| cold(self));
    }

    /// A debugger would take a jump to another stretch of an inlined function for a new call.
    fn keep_cold_close(&mut self) {
        if self.out.is_debugged() && !self.cold.is_empty() {
            let after = self.out.label();
            self.out.jump(after);
            self.emit_cold();
            self.out.bind(after);
        }
    }

    fn prologue(&mut self) {
        let Role::Called { index, frame_bytes, overflow } = self.site.role else {
            return self.out.bind(self.stubs.start);
        };
        let overflows = self.later(move |this| this.request(overflow, this.stubs.request));
        let out = &mut *self.out;
        out.bind(self.functions[index as usize]);
        out.push(FRAME);
        if out.is_debugged() {
            // Only by this does gdb's `step` know a prologue, and go on to the first line.
            out.op64(MOV_TO, RSP, FRAME);
        }
        out.op64(MOV, FRAME, context(offset_of!(Context, stack_top)));
        out.op64(LEA, RAX, at(FRAME, frame_bytes));
        out.alu(Alu::Compare, true, RAX, context(offset_of!(Context, stack_end)));
        out.jump_if(Flags::ABOVE, overflows);
        out.alu(Alu::Compare, true, RSP, context(offset_of!(Context, call_limit)));
        out.jump_if(Flags::BELOW, overflows);
        out.op64(MOV_TO, RAX, context(offset_of!(Context, stack_top)));
        out.op64(LEA, RAX, Rm::Code(self.stubs.origin));
        out.op64(MOV_TO, RAX, at(FRAME, 0));
        out.encode(MOV_IMMEDIATE.wide(true), 0, None, at(FRAME, 8), &index.to_le_bytes());
    }

    fn epilogue(&mut self) {
        match self.site.role {
            Role::Kernel { has_cuts } => pass_turn(self.out, has_cuts.then_some(self.stubs.start)),
            Role::Called { .. } => {
                self.out.op64(MOV_TO, FRAME, context(offset_of!(Context, stack_top)));
                self.out.pop(FRAME);
                self.out.ret();
                // Other blocks may follow.
                self.out.note_stack(8);
            }
        }
    }

    pub(super) fn request(&mut self, request: u32, stub: Label) {
        self.stubs.call(self.out, stub, self.site.first_request + request);
    }

    fn home(&self, location: Location) -> Option<Home> {
        if let Location::Home(value) = location {
            Some(self.code.virtuals[value].home)
        } else {
            None
        }
    }

    fn spill(&self, value: Virtual) -> Option<Rm> {
        Some(at(FRAME, self.site.spills + self.allocation.offsets[value]? as i32))
    }

    pub(super) fn rm(&mut self, location: Location) -> Rm {
        let value = match location {
            Location::Register(register) => return register.into(),
            Location::Home(value) => value,
        };
        match self.code.virtuals[value].home {
            Home::Spilled => self.spill(value).expect("a value at home has been spilled"),
            Home::Number(bits) => Rm::Code(self.out.elements(8, |_| bits)),
            Home::Zero => Rm::Code(self.out.constant([0; 32])),
            Home::Pool(label) => Rm::Code(label),
            Home::Field(base, offset) => at(base, offset),
            Home::Fixed(register) => register.into(),
        }
    }

    /// The number at a location, if an instruction of this width can hold it.
    pub(super) fn immediate(&self, location: Location, is_wide: bool) -> Option<i32> {
        let Home::Number(bits) = self.home(location)? else { return None };
        if is_wide { i32::try_from(bits.cast_signed()).ok() } else { Some(bits as i32) }
    }

    /// Leaves the flags as they are.
    pub(super) fn load(&mut self, register: Register, from: Location, bytes: u8) {
        match self.home(from) {
            Some(Home::Number(bits)) => self.out.number(register, bits),
            Some(Home::Zero) => self.out.op3(XORPS.xmm(), register, register, register),
            _ => {
                let from = self.rm(from);
                self.out.load(register, from, bytes);
            }
        }
    }

    /// `bytes` is 0 for a general register's value. It may use `rax` or the spare vector.
    pub(super) fn store(&mut self, to: Rm, from: Location, bytes: u8) {
        let register = self.in_register(from, if bytes == 0 { RAX } else { SPARE }, bytes);
        self.out.store(to, register, bytes);
    }

    fn in_register(&mut self, location: Location, spare: Register, bytes: u8) -> Register {
        if let Location::Register(register) = location {
            return register;
        }
        self.load(spare, location, bytes);
        spare
    }

    pub(super) fn alu(&mut self, alu: Alu, is_wide: bool, register: Register, y: Location) {
        match self.immediate(y, is_wide) {
            Some(immediate) => self.out.alu_imm(alu, is_wide, register, immediate),
            None => {
                let y = self.rm(y);
                self.out.alu(alu, is_wide, register, y);
            }
        }
    }

    pub(super) fn compare(&mut self, condition: Condition, x: Location, y: Location) {
        if let Some(immediate) = self.immediate(y, condition.is_wide) {
            let x = self.rm(x);
            return self.out.alu_imm(Alu::Compare, condition.is_wide, x, immediate);
        }
        let x = self.in_register(x, RAX, 0);
        self.alu(Alu::Compare, condition.is_wide, x, y);
    }

    fn end(&mut self, block: &Block, placed: &Placed, labels: &[Label], next: usize) {
        let Some(mut last) = block.edges.len().checked_sub(1) else {
            return if block.returns { self.epilogue() } else { self.out.raw(&[0x0f, 0x0b]) };
        };
        if let Some((condition, _)) = block.branch {
            self.compare(condition, placed.compared[0], placed.compared[1]);
            // The edge that needs no moves gets the conditional jump, unless it can fall through.
            let is_direct =
                |edge: usize| placed.moves[edge].is_empty() && block.edges[edge].to != next;
            if !is_direct(0) && (is_direct(1) || block.edges[0].to == next) {
                last = 0;
            }
            let (first, flags) =
                if last == 0 { (1, condition.flags.negated()) } else { (0, condition.flags) };
            if placed.moves[first].is_empty() {
                self.out.jump_if(flags, labels[block.edges[first].to]);
            } else {
                let other = self.out.label();
                self.out.jump_if(flags.negated(), other);
                self.move_all(placed.moves[first].clone());
                self.out.jump(labels[block.edges[first].to]);
                self.out.bind(other);
            }
        }
        self.move_all(placed.moves[last].clone());
        if block.edges[last].to != next {
            self.out.jump(labels[block.edges[last].to]);
        }
    }

    /// Makes the moves as if at once. A circle is broken through the context's scratch space.
    fn move_all(&mut self, moves: Vec<Move>) {
        let scratch = context(offset_of!(Context, scratch));
        let mut pending: Vec<(Move, bool)> = moves.into_iter().map(|it| (it, false)).collect();
        while let Some(&(stuck, _)) = pending.first() {
            let count = pending.len();
            let mut index = 0;
            while let Some(&(Move { to, from, bytes }, is_saved)) = pending.get(index) {
                if pending.iter().any(|(other, is_saved)| other.from == to && !is_saved) {
                    index += 1;
                    continue;
                }
                pending.swap_remove(index);
                let spare = if bytes == 0 { RAX } else { SPARE };
                let from = if is_saved { Location::Register(spare) } else { from };
                if is_saved {
                    self.out.load(spare, scratch, bytes);
                }
                match self.rm(to) {
                    Rm::Register(register) => self.load(register, from, bytes),
                    to => self.store(to, from, bytes),
                }
            }
            if pending.len() == count {
                let readers = pending.iter_mut().filter(|(other, _)| other.from == stuck.to);
                let bytes =
                    readers.map(|(other, is_saved)| (other.bytes, *is_saved = true).0).max();
                self.store(scratch, stuck.to, bytes.unwrap_or(0));
            }
        }
    }

    fn step(&mut self, block: &'a Block, step: &'a Step) {
        match *step {
            Step::Reload(value, register) => {
                self.load(register, Location::Home(value), self.code.virtuals[value].bytes)
            }
            Step::Defined(value, register) => {
                if let Some(spill) = self.spill(value) {
                    self.out.store(spill, register, self.code.virtuals[value].bytes);
                }
            }
            Step::Inst { index, result, ref uses } => {
                let inst = &block.insts[index];
                match inst.kind {
                    Kind::Mark(mark) => self.mark(mark as usize, uses[0]),
                    Kind::Transfer(transfer) => self.transfer(transfer, result, uses),
                    Kind::Guard { .. } | Kind::GuardRow { .. } => self.guard(inst, result, uses),
                    Kind::Request(_) | Kind::Call { .. } | Kind::Cut(..) => {
                        self.leave(&inst.kind, result, uses)
                    }
                    ref kind => self.instruction(kind, result.unwrap_or(RAX), uses),
                }
            }
        }
    }

    /// What lets other code run in between.
    fn leave(&mut self, kind: &Kind, result: Option<Register>, uses: &[Location]) {
        let mask = context(offset_of!(Context, mask));
        if let Some(&lanes) = uses.first() {
            self.store(mask, lanes, 0);
        }
        match *kind {
            Kind::Request(request) => {
                self.request(request, self.stubs.request);
                result.into_iter().for_each(|result| self.out.op64(MOV, result, mask));
            }
            Kind::Call { function, place } => {
                match function {
                    Some(function) => self.out.call(self.functions[function as usize]),
                    None => {
                        let code = self.rm(uses[1]);
                        self.out.call_through(code);
                    }
                }
                let place = self.site.places[place as usize].clone();
                self.calls.push(CallSite { return_offset: self.out.position(), place });
            }
            Kind::Cut(kind, place) => {
                let pause = self.stubs.cut(self.out);
                let place = self.site.places[place as usize].clone();
                self.cuts.push(Cut { kind, place, resume: self.out.position(), pause });
            }
            _ => unreachable!("it runs no other code"),
        }
    }

    fn instruction(&mut self, kind: &Kind, result: Register, uses: &[Location]) {
        let register = |at: usize| register(uses[at]);
        let last = || register(uses.len() - 1);
        match *kind {
            Kind::Alu(..) | Kind::Multiply(_) | Kind::Shift(..) => {
                self.two_address(kind, result, uses[0], uses[1])
            }
            Kind::Long { field, is_wide, result: source } => {
                self.load(RAX, uses[0], 0);
                match field {
                    6 => self.out.number(RDX, 0),
                    7 => self.out.raw(if is_wide { &[0x48, 0x99] } else { &[0x99] }),
                    _ => {}
                }
                let y = self.rm(uses[1]);
                self.out.op(UNARY.wide(is_wide), field, y);
                self.out.load(result, source, 0);
            }
            Kind::SetIf(condition) => {
                self.compare(condition, uses[0], uses[1]);
                self.out.op(SET.plus(condition.flags.0), 0, RAX);
                self.out.op(MOVZX_BYTE, result, RAX);
            }
            Kind::Choose(condition) => {
                self.compare(condition, uses[0], uses[1]);
                let (flags, yes, no) = match uses[2] == Location::Register(result) {
                    true => (condition.flags.negated(), uses[3], uses[2]),
                    false => (condition.flags, uses[2], uses[3]),
                };
                self.load(result, no, 0);
                let yes = self.rm(yes);
                self.out.op64(CMOV.plus(flags.0), result, yes);
            }
            Kind::Unary(opcode, immediate) => {
                let x = self.rm(uses[0]);
                self.out.encode(opcode, result, None, x, immediate.as_slice());
            }
            Kind::FromRegister(opcode) => self.out.op(opcode, result, register(0)),
            Kind::Extract(opcode, immediate) => {
                self.out.encode(opcode, register(0), None, result.into(), immediate.as_slice())
            }
            Kind::Single(opcode, immediate) => {
                // The rest of the result comes from a register that is ready anyway.
                let rest = if register(0) < 16 { result } else { register(0) };
                if register(0) < 16 {
                    self.out.op3(XORPS.xmm(), result, result, result);
                }
                self.out.encode(
                    opcode,
                    result,
                    Some(rest),
                    register(0).into(),
                    immediate.as_slice(),
                );
            }
            Kind::Binary(opcode, immediate) => {
                let (mut x, mut y) = (register(0), self.rm(uses[1]));
                if !self.out.has_avx && x != result {
                    if y == result.into() {
                        self.out.load(SPARE, y, 16);
                        y = SPARE.into();
                    }
                    self.out.load(result, std::mem::replace(&mut x, result), 16);
                }
                self.out.encode(opcode, result, Some(x), y, immediate.as_slice());
            }
            Kind::ShiftVector(opcode, field, count) => {
                self.out.encode(opcode, field, Some(result), register(0).into(), &[count])
            }
            Kind::Blend(opcode) => {
                let yes = self.rm(uses[2]);
                self.out.encode(opcode, result, Some(register(1)), yes, &[register(0) << 4]);
            }
            Kind::Fma(opcode) => self.fma(opcode, result, register(0), uses[1], uses[2]),
            Kind::Load(opcode, mode) => self.out.op(opcode, result, address(mode, uses)),
            Kind::Store(opcode, mode) => self.out.op(opcode, last(), address(mode, uses)),
            Kind::LoadHigh(mode) => {
                self.out.encode(INSERTI128, result, Some(last()), address(mode, uses), &[1])
            }
            Kind::StoreHigh(mode) => {
                self.out.encode(EXTRACTI128, last(), None, address(mode, uses), &[1])
            }
            Kind::Atomic(update, bytes, mode) => {
                self.out.load(RAX, last(), 0);
                self.out.lock();
                match update {
                    Update::CompareExchange => self.out.op(
                        CMPXCHG.sized(bytes),
                        register(uses.len() - 2),
                        address(mode, uses),
                    ),
                    Update::Exchange => self.out.op(XCHG.sized(bytes), RAX, address(mode, uses)),
                    Update::Combine(_) => self.out.op(XADD.sized(bytes), RAX, address(mode, uses)),
                }
                // A narrow instruction leaves the operand's other bits, which are zero.
                self.out.load(result, RAX, 0);
            }
            Kind::Fence => {
                self.out.lock();
                self.out.alu_imm(Alu::Or, false, at(RSP, -64), 0);
            }
            _ => unreachable!("it has an emitter of its own"),
        }
    }

    /// For instructions whose result replaces their first operand.
    fn two_address(&mut self, kind: &Kind, result: Register, mut x: Location, mut y: Location) {
        let own = Location::Register(result);
        if y == own && !matches!(kind, Kind::Alu(Alu::Sub, _) | Kind::Shift(..)) {
            (x, y) = (y, x);
        }
        match (kind, x, y) {
            (&Kind::Alu(Alu::Add, is_wide), Location::Register(base), _) if x != own => {
                let sum = match (y, self.immediate(y, is_wide)) {
                    (Location::Register(index), _) => {
                        Some(Rm::Memory { base, index: Some((index, 1)), offset: 0 })
                    }
                    (_, offset) => offset.map(|offset| at(base, offset)),
                };
                if let Some(sum) = sum {
                    return self.out.op(LEA.wide(is_wide), result, sum);
                }
            }
            (&Kind::Multiply(is_wide), ..) if let Some(factor) = self.immediate(y, is_wide) => {
                let x = self.rm(x);
                return self.out.encode(
                    IMUL_IMMEDIATE.wide(is_wide),
                    result,
                    None,
                    x,
                    &factor.to_le_bytes(),
                );
            }
            _ => {}
        }
        let is_count = matches!(kind, Kind::Shift(..)) && self.immediate(y, false).is_none();
        if is_count || y == own && x != own {
            self.load(RCX, std::mem::replace(&mut y, Location::Register(RCX)), 0);
        }
        self.load(result, x, 0);
        match *kind {
            Kind::Alu(alu, is_wide) => self.alu(alu, is_wide, result, y),
            Kind::Shift(shift, is_wide) => match self.immediate(y, false) {
                Some(count) => self.out.shift_imm(shift, is_wide, result, count as u8),
                None => self.out.op(SHIFT.wide(is_wide), shift as u8, result),
            },
            Kind::Multiply(is_wide) => {
                let y = self.rm(y);
                self.out.op(IMUL.wide(is_wide), result, y);
            }
            _ => unreachable!("it has three addresses"),
        }
    }

    /// The three forms differ in which operand the result replaces.
    fn fma(&mut self, form_132: Opcode, result: Register, x: Register, y: Location, z: Location) {
        let (form_213, form_231, own) =
            (form_132.plus(0x10), form_132.plus(0x20), Location::Register(result));
        let (y_rm, z_rm) = (self.rm(y), self.rm(z));
        let bytes = if form_132.vector == 32 { 32 } else { 8 };
        match y {
            _ if z == own => self.out.op3(form_231, result, x, y_rm),
            _ if y == own => self.out.op3(form_213, result, x, z_rm),
            Location::Register(y) if x == result => self.out.op3(form_213, result, y, z_rm),
            _ if x == result => {
                let z = self.in_register(z, SPARE, bytes);
                self.out.op3(form_132, result, z, y_rm);
            }
            _ => {
                self.load(result, z, bytes);
                self.out.op3(form_231, result, x, y_rm);
            }
        }
    }
}

pub(super) fn register(location: Location) -> Register {
    let Location::Register(register) = location else {
        unreachable!("this operand needs a register")
    };
    register
}

fn address(mode: Mode, uses: &[Location]) -> Rm {
    let index = mode.scale.map(|scale| (register(uses[1]), scale));
    Rm::Memory { base: register(uses[0]), index, offset: mode.offset }
}
