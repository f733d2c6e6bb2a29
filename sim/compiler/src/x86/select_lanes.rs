//! Chooses AVX2 instructions for varying values, each of which takes one or more registers.
//!
//! A varying condition has 32 bits for each lane, of which only the highest counts.

use smallvec::smallvec;
use zesim_contract::context::{SLOTS, slot_offset};

use super::encoding::*;
use super::machine::{Home, Kind, Mode, Virtual, Virtuals};
use super::select::{Selector, Truth, float_opcode, float_predicate, rounding_immediate};
use crate::ir::{Binary, IntCC, Op, Type, Value};

/// Where a value is put so that single lanes can be read.
pub(super) const LANES_OFFSET: i32 = slot_offset(SLOTS as u32 - 1);

impl Selector<'_> {
    pub(super) fn parts(&mut self, value: Value) -> Virtuals {
        let inst = &self.function[value];
        let (size, count) = (inst.ty.held_bytes(), u64::from(self.part_count(inst.ty)));
        let each = u64::from(self.vector_bytes()) / u64::from(size);
        match inst.op {
            Op::Const(bits) => {
                let bits = if inst.ty == Type::Bool { bits.wrapping_neg() } else { bits };
                smallvec![self.repeated(size, bits); count as usize]
            }
            Op::Ramp(step) => (0..count)
                .map(|part| self.constant(size, |at| (part * each + at).wrapping_mul(step)))
                .collect(),
            _ => {
                assert!(inst.is_varying, "a uniform value stands where a varying one must");
                self.held[value].clone()
            }
        }
    }

    fn constant(&mut self, size: u32, element: impl Fn(u64) -> u64) -> Virtual {
        let label = self.assembler.elements(size, element);
        self.leaf(self.vector_bytes(), Home::Pool(label))
    }

    fn repeated(&mut self, size: u32, bits: u64) -> Virtual {
        if bits == 0 {
            self.leaf(self.vector_bytes(), Home::Zero)
        } else {
            self.constant(size, |_| bits)
        }
    }

    pub(super) fn pair(
        &mut self,
        opcode: Opcode,
        immediate: Option<u8>,
        x: Virtual,
        y: Virtual,
    ) -> Virtual {
        self.emit(Kind::Binary(opcode, immediate), 32, &[x, y])
    }

    fn one(&mut self, opcode: Opcode, immediate: Option<u8>, x: Virtual) -> Virtual {
        self.emit(Kind::Unary(opcode, immediate), self.vector_bytes(), &[x])
    }

    fn zip(
        &mut self,
        opcode: Opcode,
        immediate: Option<u8>,
        x: &[Virtual],
        y: &[Virtual],
    ) -> Virtuals {
        x.iter().zip(y).map(|(&x, &y)| self.pair(opcode, immediate, x, y)).collect()
    }

    fn map(&mut self, opcode: Opcode, immediate: Option<u8>, x: &[Virtual]) -> Virtuals {
        x.iter().map(|&x| self.one(opcode, immediate, x)).collect()
    }

    fn shifted(&mut self, binary: Binary, is_wide: bool, x: &[Virtual], count: u8) -> Virtuals {
        let field = match binary {
            Binary::ShrU => 2,
            Binary::ShrS => 4,
            _ => 6,
        };
        x.iter()
            .map(|&x| {
                self.emit(Kind::ShiftVector(PSHIFTD.plus(is_wide.into()), field, count), 32, &[x])
            })
            .collect()
    }

    /// From 32-bit elements to 64-bit ones, by an instruction that takes half a register.
    pub(super) fn widened(&mut self, opcode: Opcode, x: &[Virtual]) -> Virtuals {
        let halves = |&x: &Virtual| {
            let high = self.emit(Kind::Extract(EXTRACTI128, Some(1)), 32, &[x]);
            [self.one(opcode, None, x), self.one(opcode, None, high)]
        };
        x.iter().flat_map(halves).collect()
    }

    /// The inverse, by an instruction that gives half a register.
    fn narrowed(&mut self, opcode: Opcode, x: &[Virtual]) -> Virtuals {
        let halves = self.map(opcode, None, x);
        halves.chunks(2).map(|it| self.pair(INSERTI128, Some(1), it[0], it[1])).collect()
    }

    /// The low or the high 32 bits of each element.
    fn halves(&mut self, x: &[Virtual], are_high: bool) -> Virtuals {
        let pack = |two: &[Virtual]| {
            let mixed = self.pair(SHUFPS, Some(if are_high { 0xdd } else { 0x88 }), two[0], two[1]);
            self.one(PERMQ.wide(true), Some(0xd8), mixed)
        };
        x.chunks(2).map(pack).collect()
    }

    fn blend(
        &mut self,
        is_wide: bool,
        condition: &[Virtual],
        yes: &[Virtual],
        no: &[Virtual],
    ) -> Virtuals {
        let kind = Kind::Blend(BLENDVPS.plus(is_wide.into()));
        (0..yes.len())
            .map(|at| self.emit(kind.clone(), 32, &[condition[at], no[at], yes[at]]))
            .collect()
    }

    pub(super) fn in_lanes(&mut self, value: Value) -> Virtuals {
        let inst = &self.function[value];
        let (args, ty, is_wide) = (&inst.args[..], inst.ty, inst.ty.is_wide());
        match inst.op {
            Op::Splat => return smallvec![self.splat(args[0]); self.part_count(ty) as usize],
            Op::InMask => return self.in_mask(value),
            Op::OfFour(index) => {
                return self.held[args[0]].iter().copied().skip(index.into()).step_by(4).collect();
            }
            Op::Select => return self.choose_lanes(args, is_wide),
            _ => {}
        }
        let (x, was_wide) = (self.parts(args[0]), self.function[args[0]].ty.is_wide());
        match inst.op {
            Op::Bitcast => x,
            Op::Binary(binary) => self.binary_lanes(binary, ty, args),
            Op::Compare(condition) => self.compare_lanes(value, condition),
            Op::FloatCompare(condition) => {
                let y = self.parts(args[1]);
                let holds = self.zip(
                    CMPPS.of_floats(was_wide, false),
                    Some(float_predicate(condition)),
                    &x,
                    &y,
                );
                self.truth(value, holds, was_wide, false)
            }
            Op::Sqrt => self.map(SQRTPS.of_floats(is_wide, false), None, &x),
            Op::Round(mode) => self.map(ROUNDPS.plus(is_wide.into()), rounding_immediate(mode), &x),
            Op::Fma => {
                let (y, z) = (self.parts(args[1]), self.parts(args[2]));
                let (x, y) =
                    if self.function.constant(args[0]).is_some() { (y, x) } else { (x, y) };
                (0..x.len())
                    .map(|at| {
                        self.emit(Kind::Fma(FMADD132PS.wide(is_wide)), 32, &[x[at], y[at], z[at]])
                    })
                    .collect()
            }
            Op::Extend { is_signed } => {
                self.widened(if is_signed { PMOVSXDQ } else { PMOVZXDQ }, &x)
            }
            Op::Truncate => self.halves(&x, false),
            Op::FromBool => self.shifted(Binary::ShrU, false, &x, 31),
            Op::IntToFloat if is_wide => self.widened(CVTDQ2PD, &x),
            Op::IntToFloat => self.map(CVTDQ2PS, None, &x),
            Op::FloatToInt if was_wide => self.narrowed(CVTTPD2DQ, &x),
            Op::FloatToInt => self.map(CVTTPS2DQ, None, &x),
            Op::FloatToFloat if is_wide => self.widened(CVTPS2PD, &x),
            Op::FloatToFloat => self.narrowed(CVTPS2PD.of_floats(true, false), &x),
            Op::Butterfly(bits) => self.butterfly(&x, bits as usize, is_wide),
            Op::Shuffle => self.shuffle(&x, args[1], is_wide),
            op => unreachable!("{op:?} is not for the code of a bundle"),
        }
    }

    fn splat(&mut self, value: Value) -> Virtual {
        if let Some(&loaded) = self.splats.get(&value) {
            return loaded;
        }
        let (mut single, ty) = (self.single(value), self.function[value].ty);
        if ty == Type::Bool {
            let zero = self.number(0);
            single = self.emit(Kind::Alu(Alu::Sub, false), 0, &[zero, single]);
        }
        if ty.is_float() {
            self.broadcast(single, ty.is_wide())
        } else {
            self.broadcast_general(single, ty.is_wide())
        }
    }

    fn broadcast_general(&mut self, single: Virtual, is_wide: bool) -> Virtual {
        let single = match self.home(single) {
            Home::Field(base, offset) => self.leaf(8, Home::Field(base, offset)),
            _ => self.with_type(if is_wide { Type::F64 } else { Type::F32 }, single),
        };
        self.broadcast(single, is_wide)
    }

    fn broadcast(&mut self, single: Virtual, is_wide: bool) -> Virtual {
        match self.assembler.has_avx {
            true => self.one(PBROADCASTD.plus(is_wide.into()), None, single),
            false => self.one(PSHUFD, Some(if is_wide { 0x44 } else { 0 }), single),
        }
    }

    /// Moves each lane's bit to the top of that lane.
    fn in_mask(&mut self, value: Value) -> Virtuals {
        let (mask, lanes) =
            (self.single(self.function[value].args[0]), u64::from(self.variant.lanes()));
        let mut raised = |is_wide: bool| {
            let (all, bits) =
                (self.broadcast_general(mask, is_wide), if is_wide { 64 } else { 32 });
            let part = |first: u64| {
                let counts =
                    self.constant(bits / 8, |at| u64::from(bits - 1).wrapping_sub(first + at));
                self.pair(PSLLVD.wide(is_wide), None, all, counts)
            };
            (0..lanes).step_by(256 / bits as usize).map(part).collect::<Virtuals>()
        };
        let wide = raised(true);
        let narrow = if lanes <= 32 { raised(false) } else { self.halves(&wide, true) };
        self.truths
            .insert(value, Truth { narrow: narrow.clone(), wide: Some(wide), is_negated: false });
        narrow
    }

    fn truth(
        &mut self,
        value: Value,
        holds: Virtuals,
        is_wide: bool,
        is_negated: bool,
    ) -> Virtuals {
        let narrow = if is_wide { self.halves(&holds, true) } else { holds.clone() };
        let ones = self.repeated(4, u64::MAX);
        let plain = narrow
            .iter()
            .map(|&it| if is_negated { self.pair(PXOR, None, it, ones) } else { it })
            .collect();
        self.truths.insert(value, Truth { narrow, wide: is_wide.then_some(holds), is_negated });
        plain
    }

    fn truth_of(&mut self, condition: Value) -> Truth {
        let known = self.truths.get(&condition).cloned();
        known.unwrap_or_else(|| Truth {
            narrow: self.parts(condition),
            wide: None,
            is_negated: false,
        })
    }

    fn choose_lanes(&mut self, args: &[Value], is_wide: bool) -> Virtuals {
        let Truth { narrow, wide, is_negated } = self.truth_of(args[0]);
        let condition =
            if is_wide { wide.unwrap_or_else(|| self.widened(PMOVSXDQ, &narrow)) } else { narrow };
        let (yes, no) = (self.parts(args[1]), self.parts(args[2]));
        if is_negated {
            self.blend(is_wide, &condition, &no, &yes)
        } else {
            self.blend(is_wide, &condition, &yes, &no)
        }
    }

    fn compare_lanes(&mut self, value: Value, condition: IntCC) -> Virtuals {
        use IntCC::*;
        let args = &self.function[value].args;
        let ty = if self.function[args[0]].ty.is_wide() { Type::I64 } else { Type::I32 };
        let (mut x, mut y) = (self.parts(args[0]), self.parts(args[1]));
        let (equal, greater) = if ty.is_wide() { (PCMPEQQ, PCMPGTQ) } else { (PCMPEQD, PCMPGTD) };
        if matches!(condition, Equal | NotEqual) {
            let holds = self.zip(equal, None, &x, &y);
            return self.truth(value, holds, ty.is_wide(), condition == NotEqual);
        }
        if !condition.is_signed() && args.iter().any(|&arg| self.function[arg].max >= ty.sign_bit())
        {
            let signs = vec![self.repeated(ty.bytes(), ty.sign_bit()); x.len()];
            x = self.zip(PXOR, None, &x, &signs);
            y = match self.function.constant(args[1]) {
                Some(bits) => smallvec![self.repeated(ty.bytes(), bits ^ ty.sign_bit()); x.len()],
                None => self.zip(PXOR, None, &y, &signs),
            };
        }
        let holds = match condition.unsigned() {
            UnsignedGreaterThan | UnsignedLessThanOrEqual => self.zip(greater, None, &x, &y),
            _ => self.zip(greater, None, &y, &x),
        };
        let is_negated =
            matches!(condition.unsigned(), UnsignedLessThanOrEqual | UnsignedGreaterThanOrEqual);
        self.truth(value, holds, ty.is_wide(), is_negated)
    }

    fn binary_lanes(&mut self, binary: Binary, ty: Type, args: &[Value]) -> Virtuals {
        let (x, y, is_wide) = (self.parts(args[0]), self.parts(args[1]), ty.is_wide());
        let opcode = match binary {
            Binary::FAdd | Binary::FMul if self.function.constant(args[0]).is_some() => {
                return self.zip(float_opcode(binary).of_floats(is_wide, false), None, &y, &x);
            }
            _ if ty.is_float() => float_opcode(binary).of_floats(is_wide, false),
            Binary::Shl | Binary::ShrU | Binary::ShrS
                if let Some(count) = self.function.constant(args[1]) =>
            {
                return self.shifted(binary, is_wide, &x, count as u8);
            }
            Binary::Mul if is_wide => return self.multiply_wide(args),
            Binary::MulHighU => {
                let even = self.zip(PMULUDQ, None, &x, &y);
                let [even, x, y] = [even, x, y].map(|it| self.shifted(Binary::ShrU, true, &it, 32));
                let odd = self.zip(PMULUDQ, None, &x, &y);
                return self.zip(PBLENDD, Some(0xaa), &even, &odd);
            }
            Binary::Add => [PADDD, PADDQ][usize::from(is_wide)],
            Binary::Sub => [PSUBD, PSUBQ][usize::from(is_wide)],
            Binary::Mul => PMULLD,
            Binary::And => PAND,
            Binary::Or => POR,
            Binary::Xor => PXOR,
            Binary::MinU => PMINUD,
            Binary::MaxU => PMAXUD,
            Binary::MinS => PMINSD,
            Binary::MaxS => PMAXSD,
            Binary::Shl => PSLLVD.wide(is_wide),
            Binary::ShrU => PSRLVD.wide(is_wide),
            Binary::ShrS => PSRAVD,
            _ => unreachable!("{binary:?} has been unrolled"),
        };
        self.zip(opcode, None, &x, &y)
    }

    /// From products of 32-bit halves, of which those that must be zero are left out.
    fn multiply_wide(&mut self, args: &[Value]) -> Virtuals {
        let factors = [self.parts(args[0]), self.parts(args[1])];
        let low = self.zip(PMULUDQ, None, &factors[0], &factors[1]);
        let mut cross: Option<Virtuals> = None;
        for at in (0..2).filter(|&at| self.function[args[at]].max > u32::MAX.into()) {
            let high = match self.function.constant(args[at]) {
                Some(bits) => smallvec![self.repeated(8, bits >> 32); low.len()],
                None => self.shifted(Binary::ShrU, true, &factors[at], 32),
            };
            let product = self.zip(PMULUDQ, None, &factors[1 - at], &high);
            cross = Some(
                cross.map_or(product.clone(), |first| self.zip(PADDQ, None, &first, &product)),
            );
        }
        let Some(cross) = cross else { return low };
        let raised = self.shifted(Binary::Shl, true, &cross, 32);
        self.zip(PADDQ, None, &low, &raised)
    }

    fn butterfly(&mut self, x: &[Virtual], bits: usize, is_wide: bool) -> Virtuals {
        let each = if is_wide { 4 } else { 8 };
        let order = Some((0..4).fold(0, |order, at| order | (at ^ bits as u8 & 3) << (2 * at)));
        let permuted = |part: usize| match (x[part ^ (bits / each)], bits % each) {
            (source, 0) => source,
            (source, _) if is_wide => self.one(PERMQ.wide(true), order, source),
            (source, ..4) => self.one(PSHUFD, order, source),
            (source, within) => {
                let indexes = self.constant(4, |at| at ^ within as u64);
                self.pair(PERMD, None, indexes, source)
            }
        };
        (0..x.len()).map(permuted).collect()
    }

    fn shuffle(&mut self, x: &[Virtual], lanes: Value, is_wide: bool) -> Virtuals {
        if is_wide {
            let [low, high] = [false, true].map(|are_high| {
                let half = self.halves(x, are_high);
                let moved = self.shuffle(&half, lanes, false);
                self.widened(PMOVZXDQ, &moved)
            });
            let high = self.shifted(Binary::Shl, true, &high, 32);
            return self.zip(POR, None, &low, &high);
        }
        let indexes = self.parts(lanes);
        let pick = |&index: &Virtual| {
            let mut candidates: Virtuals =
                x.iter().map(|&source| self.pair(PERMD, None, index, source)).collect();
            for bit in 3..3 + x.len().ilog2() as u8 {
                let is_odd = self.shifted(Binary::Shl, false, &[index], 31 - bit);
                candidates = candidates
                    .chunks(2)
                    .map(|two| self.blend(false, &is_odd, &two[1..], two)[0])
                    .collect();
            }
            candidates[0]
        };
        indexes.iter().map(pick).collect()
    }

    pub(super) fn across_lanes(&mut self, value: Value) -> Virtual {
        let inst = &self.function[value];
        if inst.op == Op::Ballot {
            return self.ballot(inst.args[0]);
        }
        let x = self.parts(inst.args[0]);
        if self.function.constant(inst.args[1]) == Some(0) && inst.ty != Type::Bool {
            return match inst.ty.is_float() {
                true => self.emit(Kind::FromRegister(MOVAPS.xmm()), 8, &x[..1]),
                false => self.emit(
                    Kind::Extract(MOVD_OUT.xmm().wide(inst.ty.is_wide()), None),
                    0,
                    &x[..1],
                ),
            };
        }
        self.put(LANES_OFFSET, inst.args[0], true);
        let mode = Mode { scale: Some(inst.ty.held_bytes() as u8), offset: LANES_OFFSET };
        let uses = [self.context(), self.single(inst.args[1])];
        let (lane, top) = (self.load(inst.ty, mode, &uses), self.number(31));
        if inst.ty == Type::Bool {
            self.emit(Kind::Shift(Shift::Right, false), 0, &[lane, top])
        } else {
            lane
        }
    }

    fn ballot(&mut self, condition: Value) -> Virtual {
        let Truth { narrow, is_negated, .. } = self.truth_of(condition);
        let mut bits = self.emit(Kind::FromRegister(MOVMSKPS), 0, &narrow[..1]);
        for (first, &part) in (0..).step_by(8).zip(&narrow).skip(1) {
            let uses = [self.emit(Kind::FromRegister(MOVMSKPS), 0, &[part]), self.number(first)];
            let moved = self.emit(Kind::Shift(Shift::Left, true), 0, &uses);
            bits = self.emit(Kind::Alu(Alu::Or, true), 0, &[bits, moved]);
        }
        let all = self.number(u64::MAX >> (64 - self.variant.lanes()));
        if is_negated { self.emit(Kind::Alu(Alu::Xor, true), 0, &[bits, all]) } else { bits }
    }
}
