//! Loads and stores of one register's lanes under a mask. No inactive lane touches memory.

use std::mem::offset_of;

use zesim_contract::Context;

use super::allocate::Location;
use super::assembler::*;
use super::emit::{Emitter, register};
use super::encoding::*;
use super::machine::{Pattern, Transfer, Whole};

/// Where a lane-by-lane loop finds the indexes, and the values.
const INDEXES: i32 = offset_of!(Context, scratch) as i32;
const VALUES: i32 = INDEXES + 64;

#[derive(Clone, Copy)]
struct Operands<'a> {
    transfer: Transfer,
    mask: Location,
    base: Register,
    indexes: &'a [Location],
    /// What is stored, or loaded into.
    data: Register,
}

impl Operands<'_> {
    fn lanes(&self) -> u8 {
        32 / self.transfer.element.max(4)
    }

    fn indexed(&self, index: Register, scale: u8) -> Rm {
        Rm::Memory { base: self.base, index: Some((index, scale)), offset: 0 }
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn transfer(
        &mut self,
        transfer: Transfer,
        result: Option<Register>,
        uses: &'a [Location],
    ) {
        let data = result.unwrap_or_else(|| register(uses[uses.len() - 1]));
        let indexes = &uses[2..uses.len() - usize::from(transfer.is_store)];
        let operands = Operands { transfer, mask: uses[0], base: register(uses[1]), indexes, data };
        let done = self.out.label();
        match transfer.pattern {
            Pattern::Row { offset, whole } => {
                self.row(operands, at(operands.base, offset), whole, done)
            }
            Pattern::Indexed { scale, is_wide, probes } => {
                self.own_lanes(operands);
                if probes && transfer.element.is_multiple_of(scale) {
                    self.probe(operands, scale, is_wide, done);
                }
                if transfer.is_store || transfer.element < 4 {
                    self.lane_by_lane(operands, done);
                } else {
                    self.gather(operands, scale, is_wide);
                }
            }
        }
        self.out.bind(done);
    }

    fn row(&mut self, operands: Operands<'a>, address: Rm, whole: Whole, done: Label) {
        let Operands { transfer, mask, data, .. } = operands;
        match whole {
            Whole::Always => {}
            Whole::IfAnyLane => {
                let mask = self.rm(mask);
                self.out.alu_imm(Alu::Compare, true, mask, 0);
                self.out.jump_if(Flags::EQUAL, done);
            }
            Whole::IfAllLanes => {
                let partial = self.later(move |this| {
                    this.own_lanes(operands);
                    if transfer.element < 4 {
                        this.lane_by_lane(operands, done);
                    } else {
                        this.spread_lanes(operands.lanes());
                        this.out.op3(
                            if transfer.is_store { MASKMOVPS_TO } else { MASKMOVPS },
                            data,
                            SPARE,
                            address,
                        );
                    }
                    this.out.jump(done);
                });
                let (mask, lanes) = (self.rm(mask), self.site.lanes);
                self.out.alu_imm(Alu::Compare, lanes > 32, mask, (u64::MAX >> (64 - lanes)) as i32);
                self.out.jump_if(Flags::NOT_EQUAL, partial);
            }
        }
        self.whole_row(operands, address);
    }

    fn whole_row(&mut self, Operands { transfer, data, .. }: Operands<'_>, address: Rm) {
        let out = &mut *self.out;
        match (transfer.is_store, transfer.element) {
            (false, 1) => out.op(PMOVZXBD, data, address),
            (false, 2) => out.op(PMOVZXWD, data, address),
            (false, _) => out.load(data, address, 32),
            (true, element @ (1 | 2)) => {
                out.op3(PACKUSDW, SPARE, data, data);
                out.encode(PERMQ.wide(true), SPARE, None, SPARE.into(), &[0x08]);
                if element == 1 {
                    out.op3(PACKUSWB.xmm(), SPARE, SPARE, SPARE);
                }
                out.store(address, SPARE, 8 * element);
            }
            (true, _) => out.store(address, data, 32),
        }
    }

    /// Leaves the mask in `rcx`, moved so that this register's lanes come first.
    fn own_lanes(&mut self, operands: Operands<'_>) {
        self.load(RCX, operands.mask, 0);
        self.out.shift_imm(Shift::Right, true, RCX, operands.transfer.first_lane);
    }

    /// Turns that into a vector mask in the spare register.
    fn spread_lanes(&mut self, lanes: u8) {
        let counts = self.out.elements(4, |at| 31 - at * u64::from(lanes) / 8);
        self.out.op(MOVD_IN.xmm(), SPARE, RCX);
        self.out.op(PBROADCASTD, SPARE, SPARE);
        self.out.op3(PSLLVD, SPARE, SPARE, Rm::Code(counts));
    }

    /// Indexes that are computed at run time often turn out to be a row, or all the same.
    fn probe(&mut self, operands: Operands<'_>, scale: u8, is_wide: bool, done: Label) {
        let Operands { transfer, indexes, data, .. } = operands;
        let (size, each) = if is_wide { (8, 4) } else { (4, 8) };
        let steps = [transfer.element / scale, 0];
        for &step in &steps[..if transfer.is_store || transfer.element < 4 { 1 } else { 2 }] {
            let out = &mut *self.out;
            let differs = out.label();
            for (part, (&index, bits)) in (0..).zip(indexes.iter().zip([RAX, RDX])) {
                out.op(PBROADCASTD.plus(is_wide.into()), SPARE, register(indexes[0]));
                if step != 0 {
                    let ramp = out.elements(size, |at| (part * each + at) * u64::from(step));
                    out.op3(if is_wide { PADDQ } else { PADDD }, SPARE, SPARE, Rm::Code(ramp));
                }
                out.op3(if is_wide { PCMPEQQ } else { PCMPEQD }, SPARE, SPARE, register(index));
                out.op(MOVMSKPS.of_floats(is_wide, false), bits, SPARE);
                if part == 1 {
                    out.shift_imm(Shift::Left, false, RDX, 4);
                    out.alu(Alu::Or, false, RAX, RDX);
                }
            }
            out.alu(Alu::And, false, RAX, RCX);
            out.alu_imm(Alu::Compare, false, RAX, (1 << operands.lanes()) - 1);
            out.jump_if(Flags::NOT_EQUAL, differs);
            out.op(MOVD_OUT.xmm().wide(is_wide), register(indexes[0]), RAX);
            if !is_wide {
                out.op64(MOVSXD, RAX, RAX);
            }
            match step {
                0 => out.op(
                    PBROADCASTD.plus((transfer.element == 8).into()),
                    data,
                    operands.indexed(RAX, scale),
                ),
                _ => self.whole_row(operands, operands.indexed(RAX, scale)),
            }
            self.out.jump(done);
            self.out.bind(differs);
        }
    }

    fn gather(&mut self, operands: Operands<'_>, scale: u8, is_wide: bool) {
        let Operands { transfer, indexes, data, .. } = operands;
        let opcode = PGATHERDD.plus(is_wide.into()).wide(transfer.element == 8);
        // With 64-bit indexes, each instruction fetches four of eight 32-bit elements.
        for (part, &index) in indexes.iter().enumerate() {
            if part == 1 {
                self.out.store(at(CONTEXT, VALUES), data, 16);
                self.out.shift_imm(Shift::Right, false, RCX, 4);
            }
            self.spread_lanes(operands.lanes());
            self.out.op3(XORPS.xmm(), data, data, data);
            self.out.op3(opcode, data, SPARE, operands.indexed(register(index), scale));
        }
        if indexes.len() == 2 {
            self.out.load(SPARE, at(CONTEXT, VALUES), 16);
            self.out.encode(INSERTI128, data, Some(SPARE), data.into(), &[1]);
        }
    }

    fn lane_by_lane(&mut self, operands: Operands<'_>, done: Label) {
        let Operands { transfer, indexes, data, .. } = operands;
        let (out, element) = (&mut *self.out, u32::from(transfer.element));
        let cell = |offset, size| Rm::Memory { base: CONTEXT, index: Some((RAX, size)), offset };
        if !transfer.is_store {
            out.op3(XORPS.xmm(), data, data, data);
        }
        out.alu_imm(Alu::And, false, RCX, (1 << operands.lanes()) - 1);
        out.jump_if(Flags::EQUAL, done);
        out.store(at(CONTEXT, VALUES), data, 32);
        (0..).zip(indexes).for_each(|(part, &index)| {
            out.store(at(CONTEXT, INDEXES + 32 * part), register(index), 32)
        });
        if let (Pattern::Indexed { scale, is_wide, .. }, true) =
            (transfer.pattern, transfer.is_store)
        {
            let (partial, lanes) = (out.label(), i32::from(operands.lanes()));
            out.alu_imm(Alu::Compare, false, RCX, (1 << lanes) - 1);
            out.jump_if(Flags::NOT_EQUAL, partial);
            for lane in 0..lanes {
                let (extend, size) = if is_wide { (MOV, 8) } else { (MOVSXD, 4) };
                out.op64(extend, RDX, at(CONTEXT, INDEXES + lane * size));
                out.op(MOV.wide(element == 8), RAX, at(CONTEXT, VALUES + lane * 32 / lanes));
                out.op(MOV_TO.sized(element), RAX, operands.indexed(RDX, scale));
            }
            out.jump(done);
            out.bind(partial);
        }
        let turn = out.here();
        out.op(BSF, RAX, RCX);
        let address = match transfer.pattern {
            Pattern::Row { offset, .. } => {
                out.load(RDX, RAX, 0);
                Rm::Memory { base: operands.base, index: Some((RDX, transfer.element)), offset }
            }
            Pattern::Indexed { scale, is_wide, .. } => {
                out.op64(
                    if is_wide { MOV } else { MOVSXD },
                    RDX,
                    cell(INDEXES, if is_wide { 8 } else { 4 }),
                );
                operands.indexed(RDX, scale)
            }
        };
        let value = cell(VALUES, transfer.element.max(4));
        if transfer.is_store {
            out.op(MOV.wide(element == 8), RAX, value);
            out.op(MOV_TO.sized(element), RAX, address);
        } else {
            out.op(if element == 1 { MOVZX_BYTE } else { MOVZX_WORD }, RDX, address);
            out.op(MOV_TO, RDX, value);
        }
        out.op(LEA, RAX, at(RCX, -1));
        out.alu(Alu::And, false, RCX, RAX);
        out.jump_if(Flags::NOT_EQUAL, turn);
        if !transfer.is_store {
            out.load(data, at(CONTEXT, VALUES), 32);
        }
    }
}
