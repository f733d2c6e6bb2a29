//! The start of a source line, in code for a debugger.
//!
//! A debugger knows nothing of lanes. So the line's first address is visited once for each active
//! lane, and a breakpoint there stops, or tests its condition, for each work-item. When the debugger
//! steps, which shows in the processor's trap flag, there is one visit, for the followed work-item.

use std::mem::offset_of;

use zesim_contract::debug::{Debugging, Row};
use zesim_contract::{Bundle, Context};

use super::allocate::Location;
use super::assembler::*;
use super::emit::Emitter;
use super::encoding::*;

const TRAP_FLAG: i32 = 1 << 8;
const NOP: u8 = 0x90;

fn is_stepping(out: &mut Assembler) -> Flags {
    out.push_flags();
    out.pop(RAX);
    out.alu_imm(Alu::And, false, RAX, TRAP_FLAG);
    Flags::NOT_EQUAL
}

impl Emitter<'_> {
    pub(super) fn mark(&mut self, mark: usize, mask: Location) {
        let [lane, active, unvisited, followed] = [
            offset_of!(Debugging, lane),
            offset_of!(Debugging, active),
            offset_of!(Debugging, unvisited),
            offset_of!(Debugging, followed),
        ]
        .map(|offset| context(offset_of!(Context, debugging) + offset));
        let first_item = at(BUNDLE, offset_of!(Bundle, first_item) as i32);
        self.load(RAX, mask, 0);
        let out = &mut *self.out;
        let [lowest, first, visit, follow, done] = [(); 5].map(|()| out.label());
        out.op64(MOV_TO, RAX, active);
        out.op64(MOV_TO, RAX, unvisited);
        out.alu_imm(Alu::Compare, true, RAX, 0);
        out.jump_if(Flags::EQUAL, done);

        // The first visit, whose lane stays in `rdx`, is for the followed work-item if it is here.
        out.op64(MOV, RDX, followed);
        out.alu(Alu::Sub, true, RDX, first_item);
        out.alu_imm(Alu::Compare, true, RDX, self.site.lanes as i32);
        out.jump_if(Flags::BELOW.negated(), lowest);
        out.op64(BT, RDX, RAX);
        out.jump_if(Flags::BELOW, first);
        let steps = is_stepping(out);
        out.jump_if(steps, done);
        out.bind(lowest);
        out.op64(BSF, RDX, active);
        out.bind(first);
        out.op64(MOV, RCX, RDX);

        out.bind(visit);
        out.op64(MOV_TO, RCX, lane);
        out.op64(MOV, RAX, unvisited);
        out.op64(BTR, RCX, RAX);
        out.op64(MOV_TO, RAX, unvisited);
        self.rows.push(Row { offset: out.position(), mark, is_statement: true });
        out.raw(&[NOP]);
        let steps = is_stepping(out);
        out.jump_if(steps, follow);
        out.op64(BSF, RCX, unvisited);
        out.jump_if(Flags::NOT_EQUAL, visit);
        out.op64(MOV_TO, RDX, lane);
        out.jump(done);

        out.bind(follow);
        out.op64(MOV, RAX, lane);
        out.alu(Alu::Add, true, RAX, first_item);
        out.op64(MOV_TO, RAX, followed);
        out.bind(done);
        self.continue_row();
    }

    /// For where jumps arrive. A debugger that lands in the middle of a row takes its line for begun.
    pub(super) fn continue_row(&mut self) {
        let offset = self.out.position();
        if let Some(&last) = self.rows.last().filter(|last| last.offset != offset) {
            self.rows.push(Row { offset, is_statement: false, ..last });
        }
    }
}
