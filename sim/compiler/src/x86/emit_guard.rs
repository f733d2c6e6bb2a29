//! Guards: a comparison in line, and a request out of line that keeps every register.

use std::mem::offset_of;

use zesim_contract::Context;
use zesim_contract::context::{SINK, slot_offset};

use super::allocate::Location;
use super::assembler::*;
use super::emit::Emitter;
use super::encoding::*;
use super::machine::{Inst, Kind};

const MASK: Rm =
    Rm::Memory { base: CONTEXT, index: None, offset: offset_of!(Context, mask) as i32 };

impl<'a> Emitter<'a> {
    pub(super) fn guard(&mut self, inst: &'a Inst, result: Option<Register>, uses: &'a [Location]) {
        let [holds, done] = [(); 2].map(|()| self.out.label());
        let usual = match inst.kind {
            Kind::Guard { condition, request, ref offsets } => {
                let fails = self.later(move |this| {
                    for ((&offset, &location), &value) in
                        offsets.iter().zip(&uses[3..]).zip(&inst.uses[3..])
                    {
                        this.store(at(CONTEXT, offset), location, this.code.virtuals[value].bytes);
                    }
                    this.store(MASK, uses[2], 0);
                    this.request(request, this.stubs.rare_request);
                    result.into_iter().for_each(|result| this.out.op64(MOV, result, MASK));
                    this.out.jump(done);
                });
                self.compare(condition, uses[0], uses[1]);
                self.out.jump_if(condition.flags.negated(), fails);
                uses[2]
            }
            Kind::GuardRow { request, stride, bytes, gives_address } => {
                let fails = self.later(move |this| {
                    if stride != 0 {
                        this.try_active_lanes(uses, stride, bytes, holds);
                    }
                    (0..)
                        .zip(&uses[1..])
                        .for_each(|(slot, &it)| this.store(at(CONTEXT, slot_offset(slot)), it, 0));
                    this.store(MASK, uses[0], 0);
                    this.request(request, this.stubs.rare_request);
                    this.after_row_request(result, gives_address, holds);
                    this.out.jump(done);
                });
                self.try_all_lanes(uses, stride, bytes, fails);
                uses[usize::from(gives_address)]
            }
            _ => unreachable!("not a guard"),
        };
        self.out.bind(holds);
        result.into_iter().for_each(|result| self.load(result, usual, 0));
        self.out.bind(done);
    }

    fn after_row_request(&mut self, result: Option<Register>, gives_address: bool, holds: Label) {
        let Some(result) = result else { return };
        if !gives_address {
            return self.out.op64(MOV, result, MASK);
        }
        self.out.alu_imm(Alu::Compare, true, MASK, 0);
        self.out.jump_if(Flags::NOT_EQUAL, holds);
        self.out.op64(LEA, result, at(CONTEXT, SINK));
    }

    /// Leaves in `rax` how far into the range lane 0's address is.
    fn offset_in_range(&mut self, uses: &[Location]) {
        self.load(RAX, uses[1], 0);
        self.alu(Alu::Sub, true, RAX, uses[2]);
    }

    fn try_all_lanes(&mut self, uses: &[Location], stride: i32, bytes: u32, fails: Label) {
        let reach = stride * (self.site.lanes as i32 - 1);
        let length = reach.abs() + bytes as i32;
        self.offset_in_range(uses);
        if reach < 0 {
            self.out.alu_imm(Alu::Add, true, RAX, reach);
        }
        match self.immediate(uses[3], true).filter(|&size| size >= length) {
            Some(size) => self.out.alu_imm(Alu::Compare, true, RAX, size - length),
            None => {
                self.out.jump_if(Flags::SIGN, fails);
                self.out.alu_imm(Alu::Add, true, RAX, length);
                self.alu(Alu::Compare, true, RAX, uses[3]);
            }
        }
        self.out.jump_if(Flags::ABOVE, fails);
    }

    /// At the edge of an array, only inactive lanes may be outside.
    fn try_active_lanes(&mut self, uses: &[Location], stride: i32, bytes: u32, holds: Label) {
        let (mask, fails) = (self.rm(uses[0]), self.out.label());
        let (lowest, highest) = if stride > 0 { (RCX, RDX) } else { (RDX, RCX) };
        self.offset_in_range(uses);
        for (search, register) in [(BSF, RCX), (BSR, RDX)] {
            self.out.op64(search, register, mask);
            self.out.encode(
                IMUL_IMMEDIATE.wide(true),
                register,
                None,
                register.into(),
                &stride.to_le_bytes(),
            );
        }
        self.out.alu(Alu::Add, true, lowest, RAX);
        self.out.jump_if(Flags::SIGN, fails);
        self.out.op64(
            LEA,
            RAX,
            Rm::Memory { base: RAX, index: Some((highest, 1)), offset: bytes as i32 },
        );
        self.alu(Alu::Compare, true, RAX, uses[3]);
        self.out.jump_if(Flags::ABOVE.negated(), holds);
        self.out.bind(fails);
    }
}
