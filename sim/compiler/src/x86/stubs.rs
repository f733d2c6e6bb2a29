//! The code that every artifact has besides its functions: the way in, the way out, the way to the
//! host, and the turns of the bundles.

use std::mem::offset_of;
use std::ops::Range;

use zesim_contract::context::STOP;
use zesim_contract::debug::STACK_GAP;
use zesim_contract::{Bundle, Context};

use super::assembler::*;
use super::encoding::*;

/// The registers that C's functions must preserve.
const PRESERVED: [Register; 6] = [3, FRAME, 12, 13, BUNDLE, CONTEXT];

pub(super) struct Stubs {
    /// The start of the code, by which the host knows the artifact.
    pub(super) origin: Label,
    /// Makes the request in `eax`, and returns unless the launch is stopped.
    pub(super) request: Label,
    /// The same, but it preserves every allocated register.
    pub(super) rare_request: Label,
    /// Where a bundle starts the kernel.
    pub(super) start: Label,
    exit: Label,
    /// In code for a debugger, a bundle calls this to end its turn, so that `next` steps over it.
    give_way: Label,
    /// Where the scheduler goes on after a bundle has stopped in the debugger for it.
    untangled: Label,
    /// The offsets of those that are called.
    pub(super) called: Vec<Range<usize>>,
}

const PAUSE: Rm =
    Rm::Memory { base: CONTEXT, index: None, offset: offset_of!(Context, debugging.pause) as i32 };

fn pause(out: &mut Assembler) {
    const BREAKPOINT: u8 = 0xcc;
    out.alu_imm(Alu::And, true, PAUSE, 0);
    out.raw(&[BREAKPOINT]);
}

/// Offsets in the code.
#[derive(Default)]
pub(super) struct Scheduler {
    pub(super) entry: usize,
    pub(super) pass: usize,
    pub(super) round_end: usize,
}

fn is_stopped(out: &mut Assembler) -> Flags {
    out.alu_imm(Alu::Compare, false, at(CONTEXT, STOP), 0);
    Flags::NOT_EQUAL
}

fn resume(out: &mut Assembler) {
    out.op64(MOV, FRAME, at(BUNDLE, offset_of!(Bundle, frame) as i32));
    out.jump_through(at(BUNDLE, offset_of!(Bundle, resume) as i32));
}

/// Has the next bundle run. This one will go on at `label`, or else where it did before.
pub(super) fn pass_turn(out: &mut Assembler, label: Option<Label>) {
    if let Some(label) = label {
        out.op64(LEA, RAX, Rm::Code(label));
        out.op64(MOV_TO, RAX, at(BUNDLE, offset_of!(Bundle, resume) as i32));
    }
    out.alu_imm(Alu::Add, true, BUNDLE, size_of::<Bundle>() as i32);
    resume(out);
}

impl Stubs {
    /// Must come first in the code.
    pub(super) fn emit(out: &mut Assembler) -> Self {
        let exit = out.here();
        out.op64(MOV, RSP, context(offset_of!(Context, kernel_stack)));
        out.leave_avx();
        if out.is_debugged() {
            out.grow_stack(-STACK_GAP);
        }
        out.pop(RAX);
        PRESERVED.iter().rev().for_each(|&register| out.pop(register));
        out.ret();

        let request = out.here();
        out.op64(LEA, RCX, at(RSP, 8));
        let with_stack = out.here();
        out.op64(MOV_TO, BUNDLE, context(offset_of!(Context, bundle)));
        out.leave_avx();
        out.op64(MOV, RDI, CONTEXT);
        out.op(MOV, RSI, RAX);
        out.op64(LEA, RDX, Rm::Code(exit));
        out.push(RAX);
        out.call_through(context(offset_of!(Context, service)));
        out.pop(RAX);
        if !out.is_debugged() {
            let stopped = is_stopped(out);
            out.jump_if(stopped, exit);
        }
        out.ret();

        // With the return address and nine pushes, the stack is aligned again.
        let (rare_request, bytes) = (out.here(), if out.has_avx { 32 } else { 16 });
        let saved = |register: Register| at(RSP, 32 * i32::from(register - VECTORS[0]));
        out.op64(LEA, RCX, at(RSP, 8));
        GENERAL.iter().for_each(|&register| out.push(register));
        out.grow_stack(32 * VECTORS.len() as i32);
        VECTORS.iter().for_each(|&register| out.store(saved(register), register, bytes));
        out.call(with_stack);
        VECTORS.iter().for_each(|&register| out.load(register, saved(register), bytes));
        out.grow_stack(-32 * VECTORS.len() as i32);
        GENERAL.iter().rev().for_each(|&register| out.pop(register));
        out.ret();

        let give_way = out.here();
        if out.is_debugged() {
            out.pop(RAX);
            out.op64(MOV_TO, RAX, at(BUNDLE, offset_of!(Bundle, resume) as i32));
            pass_turn(out, None);
        }
        let starts = [request, rare_request, give_way, out.here()].map(|it| out.offset_of(it));
        let called = starts.windows(2).map(|it| it[0]..it[1]).filter(|it| !it.is_empty()).collect();
        let [start, untangled] = [(); 2].map(|()| out.label());
        Self { origin: exit, request, rare_request, start, exit, give_way, untangled, called }
    }

    /// Makes a request through one of the two stubs.
    pub(super) fn call(&self, out: &mut Assembler, stub: Label, request: u32) {
        out.number(RAX, request.into());
        out.call(stub);
        // A finding stops the program here, at its line, before it ends the launch.
        if out.is_debugged() {
            let goes_on = out.label();
            out.alu_imm(Alu::Compare, true, PAUSE, 0);
            out.jump_if(Flags::EQUAL, goes_on);
            pause(out);
            out.bind(goes_on);
            self.exit_if_stopped(out);
        }
    }

    fn exit_if_stopped(&self, out: &mut Assembler) {
        let stopped = is_stopped(out);
        out.jump_if(stopped, self.exit);
    }

    /// Ends the bundle's turn until its next, which starts after this. Returns the cut's `pause`.
    pub(super) fn cut(&self, out: &mut Assembler) -> usize {
        let after = out.label();
        if !out.is_debugged() {
            pass_turn(out, Some(after));
            out.align(16);
            out.bind(after);
            return 0;
        }
        out.jump(after);
        let offset = out.position();
        pause(out);
        out.jump(self.untangled);
        out.bind(after);
        out.call(self.give_way);
        offset
    }

    fn untangle(&self, out: &mut Assembler, request: u32) {
        out.number(RAX, request.into());
        out.call(self.request);
        if out.is_debugged() {
            out.alu_imm(Alu::Compare, true, PAUSE, 0);
            out.jump_if(Flags::EQUAL, self.untangled);
            out.op64(MOV, BUNDLE, context(offset_of!(Context, bundle)));
            out.op64(MOV, FRAME, at(BUNDLE, offset_of!(Bundle, frame) as i32));
            out.jump_through(PAUSE);
            out.bind(self.untangled);
            self.exit_if_stopped(out);
        }
    }

    /// `untangle` is the request for bundles that wait in different places, if the kernel has cuts.
    pub(super) fn emit_scheduler(&self, out: &mut Assembler, untangle: Option<u32>) -> Scheduler {
        let bundles = context(offset_of!(Context, bundles));
        let [round, next_group, tangled] = [(); 3].map(|()| out.label());
        let first_bundle = |out: &mut Assembler| {
            out.op64(LEA, BUNDLE, bundles);
            resume(out);
        };
        out.align(16);
        let entry = out.position();
        PRESERVED.iter().for_each(|&register| out.push(register));
        out.push(RAX);
        if out.is_debugged() {
            out.grow_stack(STACK_GAP);
        }
        out.op64(MOV, CONTEXT, RDI);
        out.op64(MOV_TO, RSP, context(offset_of!(Context, kernel_stack)));
        out.bind(round);
        first_bundle(out);
        let pass = out.position();
        pass_turn(out, None);

        out.align(64);
        let round_end = out.position();
        if untangle.is_some() {
            out.alu_imm(Alu::Compare, true, context(offset_of!(Context, is_irregular)), 0);
            out.jump_if(Flags::NOT_EQUAL, tangled);
            out.op64(LEA, RCX, bundles);
            out.op64(MOV, RAX, at(RCX, offset_of!(Bundle, resume) as i32));
            let compare = out.here();
            out.alu_imm(Alu::Sub, true, BUNDLE, size_of::<Bundle>() as i32);
            out.alu(Alu::Compare, true, RAX, at(BUNDLE, offset_of!(Bundle, resume) as i32));
            out.jump_if(Flags::NOT_EQUAL, tangled);
            out.alu(Alu::Compare, true, BUNDLE, RCX);
            out.jump_if(Flags::NOT_EQUAL, compare);
            out.op64(LEA, RCX, Rm::Code(self.start));
            out.alu(Alu::Compare, true, RAX, RCX);
            out.jump_if(Flags::EQUAL, next_group);
            resume(out);
        }
        out.bind(next_group);
        out.alu_imm(Alu::Sub, true, context(offset_of!(Context, groups_left)), 1);
        out.jump_if(Flags::EQUAL, self.exit);
        self.exit_if_stopped(out);
        out.alu_imm(Alu::Add, true, context(offset_of!(Context, group_id)), 1);
        out.op64(MOV, RAX, context(offset_of!(Context, group_size)));
        out.op64(ALU_TO, RAX, context(offset_of!(Context, first_id)));
        first_bundle(out);

        if let Some(request) = untangle {
            out.bind(tangled);
            self.untangle(out, request);
            out.alu_imm(Alu::Compare, true, context(offset_of!(Context, mask)), 0);
            out.jump_if(Flags::EQUAL, next_group);
            out.jump(round);
        }
        Scheduler { entry, pass, round_end }
    }
}
