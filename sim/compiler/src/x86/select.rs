//! Chooses machine instructions for a function: its blocks, calls and guards, and uniform values.

use std::mem::take;

use rustc_hash::FxHashMap;
use smallvec::smallvec;
use zesim_contract::Variant;
use zesim_contract::context::slot_offset;

use super::assembler::{Assembler, BUNDLE, CONTEXT, FRAME, Label, RAX, RDX};
use super::encoding::*;
use super::machine::{self, Class, Code, Condition, Home, Kind, Mode, Virtual, Virtuals};
use crate::ir::{Binary, Edge, End, FloatCC, Flow, Function, IntCC, Nest, Op, Step, Type, Value};

/// A varying condition as its comparison gave it, which spares converting or negating it.
#[derive(Clone)]
pub(super) struct Truth {
    pub(super) narrow: Virtuals,
    pub(super) wide: Option<Virtuals>,
    pub(super) is_negated: bool,
}

pub(super) struct Selector<'a> {
    pub(super) function: &'a Function,
    pub(super) assembler: &'a mut Assembler,
    imports: &'a [Label],
    pub(super) variant: Variant,
    code: Code,
    insts: Vec<machine::Inst>,
    /// The registers of each value: one if it is uniform.
    pub(super) held: Vec<Virtuals>,
    pub(super) truths: FxHashMap<Value, Truth>,
    /// For a load that only splats use, its value in every lane.
    pub(super) splats: FxHashMap<Value, Virtual>,
    /// How many uses each value has that are not splats.
    pub(super) plain_uses: Vec<u32>,
    leaves: FxHashMap<(u8, Home), Virtual>,
    /// The values of the block in hand.
    is_local: Vec<bool>,
}

pub(super) fn select(
    function: &Function,
    assembler: &mut Assembler,
    imports: &[Label],
    variant: Variant,
) -> Code {
    let nest = Nest::new(&Flow::new(function));
    let mut numbers = vec![0; function.blocks.len()];
    let mut plain_uses = vec![0; function.insts.len()];
    for (number, block) in nest.blocks().enumerate() {
        numbers[block] = number;
        let data = &function.blocks[block];
        let users = data.insts.iter().map(|&it| &function[it]).filter(|it| it.op != Op::Splat);
        let passed = data.end.edges().iter().flat_map(|edge| &edge.args);
        users
            .flat_map(|it| &it.args)
            .chain(passed)
            .chain(data.end.operands())
            .for_each(|&it| plain_uses[it] += 1);
    }
    let (code, insts, truths, splats, leaves) = Default::default();
    let (held, is_local) =
        (vec![Virtuals::new(); function.insts.len()], vec![false; function.insts.len()]);
    let mut selector = Selector {
        function,
        assembler,
        imports,
        variant,
        code,
        insts,
        held,
        truths,
        splats,
        plain_uses,
        leaves,
        is_local,
    };
    for step in &nest.steps {
        match *step {
            Step::Block(block) => selector.block(&function.blocks[block], &numbers),
            Step::Repeat(id) => {
                let last = selector.code.blocks.len() - 1;
                selector.code.blocks[numbers[nest.loops[id].header]].loop_end = Some(last);
            }
            Step::Enter(_) => {}
        }
    }
    selector.code.drop_unused();
    selector.code
}

pub(super) fn float_predicate(condition: FloatCC) -> u8 {
    match condition {
        FloatCC::Equal => 0,
        FloatCC::LessThan => 1,
        FloatCC::LessThanOrEqual => 2,
        FloatCC::Unordered => 3,
        FloatCC::NotEqual => 4,
        FloatCC::UnorderedOrGreaterThanOrEqual => 5,
        FloatCC::UnorderedOrGreaterThan => 6,
        FloatCC::Ordered => 7,
        // From here on, each holds where one of the above does with swapped operands, or both ways.
        FloatCC::UnorderedOrEqual => 8,
        FloatCC::UnorderedOrLessThan => 9,
        FloatCC::UnorderedOrLessThanOrEqual => 10,
        FloatCC::OrderedNotEqual => 12,
        FloatCC::GreaterThanOrEqual => 13,
        FloatCC::GreaterThan => 14,
    }
}

/// The `ps` form of an operation on floating-point values.
pub(super) fn float_opcode(binary: Binary) -> Opcode {
    match binary {
        Binary::FAdd => ADDPS,
        Binary::FSub => SUBPS,
        Binary::FMul => MULPS,
        Binary::FDiv => DIVPS,
        Binary::FMin => MINPS,
        Binary::FMax => MAXPS,
        Binary::And => ANDPS,
        Binary::Or => ORPS,
        _ => XORPS,
    }
}

pub(super) fn rounding_immediate(mode: zesim_contract::Rounding) -> Option<u8> {
    // The fourth bit keeps it from signalling an inexact result.
    Some([8, 11, 10, 9][mode as usize])
}

impl Selector<'_> {
    fn block(&mut self, data: &crate::ir::BlockData, numbers: &[usize]) {
        let mut block = machine::Block::default();
        for &param in &data.params {
            let inst = &self.function[param];
            let (bytes, count) = match inst.is_varying {
                true => (self.vector_bytes(), self.part_count(inst.ty)),
                false => (if inst.ty.is_float() { 8 } else { 0 }, 1),
            };
            self.held[param] = (0..count).map(|_| self.fresh(bytes)).collect();
            block.params.extend(&self.held[param]);
        }
        for &value in &data.insts {
            self.held[value] = self.instruction(value);
            self.is_local[value] = true;
        }
        if let End::Branch(condition, _) = data.end {
            block.branch = Some(self.condition(condition));
        }
        data.insts.iter().for_each(|&value| self.is_local[value] = false);
        block.edges = data
            .end
            .edges()
            .iter()
            .map(|edge| self.edge(edge, numbers[edge.to.0 as usize]))
            .collect();
        block.returns = matches!(data.end, End::Return(_));
        block.insts = take(&mut self.insts);
        self.code.blocks.push(block);
    }

    fn edge(&mut self, edge: &Edge, to: usize) -> machine::Edge {
        let params = &self.function.blocks[edge.to].params;
        let passed = params.iter().zip(&edge.args);
        let args =
            passed.flat_map(|(&param, &arg)| self.registers(arg, self.function[param].is_varying));
        machine::Edge { to, args: args.collect() }
    }

    fn registers(&mut self, value: Value, is_varying: bool) -> Virtuals {
        if is_varying { self.parts(value) } else { smallvec![self.single(value)] }
    }

    pub(super) fn vector_bytes(&self) -> u8 {
        if self.assembler.has_avx { 32 } else { 16 }
    }

    pub(super) fn part_count(&self, ty: Type) -> u32 {
        self.variant.lanes() * ty.held_bytes() / u32::from(self.vector_bytes())
    }

    fn fresh(&mut self, bytes: u8) -> Virtual {
        self.code.virtuals.push(Class { bytes, home: Home::Spilled });
        self.code.virtuals.len() - 1
    }

    pub(super) fn leaf(&mut self, bytes: u8, home: Home) -> Virtual {
        *self.leaves.entry((bytes, home)).or_insert_with(|| {
            self.code.virtuals.push(Class { bytes, home });
            self.code.virtuals.len() - 1
        })
    }

    pub(super) fn home(&self, register: Virtual) -> Home {
        self.code.virtuals[register].home
    }

    pub(super) fn number(&mut self, bits: u64) -> Virtual {
        self.leaf(0, Home::Number(bits))
    }

    pub(super) fn context(&mut self) -> Virtual {
        self.leaf(0, Home::Fixed(CONTEXT))
    }

    /// `bytes` is the size of the result, as in [`Class`].
    pub(super) fn emit(&mut self, kind: Kind, bytes: u8, uses: &[Virtual]) -> Virtual {
        let result = self.fresh(bytes);
        self.insts.push(machine::Inst { kind, result: Some(result), uses: uses.into() });
        result
    }

    pub(super) fn effect(&mut self, kind: Kind, uses: &[Virtual]) -> Virtuals {
        self.insts.push(machine::Inst { kind, result: None, uses: uses.into() });
        Virtuals::new()
    }

    /// The register of a uniform value.
    pub(super) fn single(&mut self, value: Value) -> Virtual {
        let inst = &self.function[value];
        let home = match inst.op {
            Op::Const(bits) if inst.ty.is_float() => {
                Home::Pool(self.assembler.elements(8, |_| bits))
            }
            Op::Const(bits) => Home::Number(bits),
            Op::Field { offset, .. } => Home::Field(CONTEXT, offset),
            Op::BundleField { offset, .. } => Home::Field(BUNDLE, offset),
            Op::Context => Home::Fixed(CONTEXT),
            Op::Frame => Home::Fixed(FRAME),
            Op::Import(index) => Home::Pool(self.imports[index as usize]),
            _ => {
                assert!(!inst.is_varying, "a varying value stands where a uniform one must");
                return self.held[value][0];
            }
        };
        self.leaf(if inst.ty.is_float() { 8 } else { 0 }, home)
    }

    pub(super) fn condition(&mut self, value: Value) -> (Condition, [Virtual; 2]) {
        let inst = &self.function[value];
        let Op::Compare(condition) = inst.op else {
            return (
                Condition { flags: Flags::NOT_EQUAL, is_wide: false },
                [self.single(value), self.number(0)],
            );
        };
        self.comparison(condition, inst.args[0], inst.args[1])
    }

    fn comparison(&mut self, condition: IntCC, x: Value, y: Value) -> (Condition, [Virtual; 2]) {
        let flags = match condition {
            IntCC::Equal => Flags::EQUAL,
            IntCC::UnsignedLessThan => Flags::BELOW,
            IntCC::UnsignedGreaterThan => Flags::ABOVE,
            IntCC::SignedLessThan => Flags::LESS,
            IntCC::SignedGreaterThan => Flags::GREATER,
            _ => self.comparison(condition.negated(), x, y).0.flags.negated(),
        };
        (
            Condition { flags, is_wide: self.function[x].ty.is_wide() },
            [self.single(x), self.single(y)],
        )
    }

    /// An address as a base and a constant that is small enough to have more added.
    pub(super) fn displaced(&self, address: Value) -> (Value, i32) {
        let inst = &self.function[address];
        let constant =
            (inst.op == Op::Binary(Binary::Add)).then(|| self.function.constant(inst.args[1]));
        match constant.flatten().map(u64::cast_signed) {
            Some(offset) if offset.unsigned_abs() < 1 << 30 => (inst.args[0], offset as i32),
            _ => (address, 0),
        }
    }

    pub(super) fn mode(&mut self, address: Value) -> (Mode, Virtuals) {
        let (sum, offset) = self.displaced(address);
        let inst = &self.function[sum];
        if inst.op != Op::Binary(Binary::Add) || !self.is_local[sum] || self.plain_uses[sum] > 1 {
            return (Mode { scale: None, offset }, smallvec![self.single(sum)]);
        }
        let scaled = |value: Value| {
            let inst = &self.function[value];
            let count =
                (inst.op == Op::Binary(Binary::Shl)).then(|| self.function.constant(inst.args[1]));
            count.flatten().filter(|&count| count <= 3).map(|count| (inst.args[0], 1 << count))
        };
        let (base, (index, scale)) = match (scaled(inst.args[0]), scaled(inst.args[1])) {
            (Some(index), None) => (inst.args[1], index),
            (_, index) => (inst.args[0], index.unwrap_or((inst.args[1], 1))),
        };
        (Mode { scale: Some(scale), offset }, smallvec![self.single(base), self.single(index)])
    }

    fn instruction(&mut self, value: Value) -> Virtuals {
        let inst = &self.function[value];
        let (args, ty) = (&inst.args[..], inst.ty);
        let result = match inst.op {
            Op::Put { slot, is_varying } => {
                return self.put(slot_offset(slot), args[0], is_varying);
            }
            Op::Take { slot, is_varying } => return self.take(slot_offset(slot), ty, is_varying),
            Op::Guard(request) => self.guard(request, args),
            Op::GuardRow { request, stride, bytes, gives_address } => {
                let uses: Virtuals = args.iter().map(|&arg| self.single(arg)).collect();
                self.emit(Kind::GuardRow { request, stride, bytes, gives_address }, 0, &uses)
            }
            Op::Request(request) => {
                let mask = self.single(args[0]);
                self.emit(Kind::Request(request), 0, &[mask])
            }
            Op::Call { place, .. } | Op::CallCode { place } => {
                let function =
                    if let Op::Call { function, .. } = inst.op { Some(function) } else { None };
                let uses: Virtuals = args.iter().map(|&arg| self.single(arg)).collect();
                return self.effect(Kind::Call { function, place }, &uses);
            }
            Op::Cut(kind, place) => return self.effect(Kind::Cut(kind, place), &[]),
            Op::Mark(mark) => {
                let mask = self.single(args[0]);
                return self.effect(Kind::Mark(mark), &[mask]);
            }
            Op::Fence => return self.effect(Kind::Fence, &[]),
            Op::LoadOne => return self.load_one(value, 0),
            Op::LoadFixed { offset } => return self.load_one(value, offset),
            Op::StoreOne => {
                let ((mode, mut uses), stored) = (self.mode(args[0]), self.function[args[1]].ty);
                uses.push(self.single(args[1]));
                return self.effect(Kind::Store(store_opcode(stored), mode), &uses);
            }
            Op::AtomicOne(update) => {
                let (mode, mut uses) = self.mode(args[0]);
                uses.extend(args[1..].iter().map(|&arg| self.as_bits(arg)));
                let old = self.emit(Kind::Atomic(update, ty.bytes(), mode), 0, &uses);
                self.with_type(ty, old)
            }
            Op::Ballot | Op::ReadLane => self.across_lanes(value),
            Op::LoadRow { .. } | Op::StoreRow { .. } | Op::Gather { .. } | Op::Scatter { .. } => {
                return self.transfer(value);
            }
            Op::GatherFour { scale } | Op::ScatterFour { scale } => return self.fours(args, scale),
            _ if inst.is_varying => return self.in_lanes(value),
            _ if ty.is_float() => self.float(value),
            _ => self.integer(value),
        };
        smallvec![result]
    }

    pub(super) fn put(&mut self, offset: i32, value: Value, is_varying: bool) -> Virtuals {
        let opcode = if is_varying { MOVUPS_TO.on(self.vector_bytes()) } else { MOV_TO.wide(true) };
        let offsets = (offset..).step_by(self.vector_bytes().into());
        for (offset, part) in offsets.zip(self.registers(value, is_varying)) {
            let context = self.context();
            self.effect(Kind::Store(opcode, Mode { scale: None, offset }), &[context, part]);
        }
        Virtuals::new()
    }

    fn take(&mut self, offset: i32, ty: Type, is_varying: bool) -> Virtuals {
        let (context, bytes) = (self.context(), self.vector_bytes());
        if !is_varying {
            return smallvec![self.load(ty, Mode { scale: None, offset }, &[context])];
        }
        let offsets = (offset..).step_by(bytes.into()).take(self.part_count(ty) as usize);
        offsets
            .map(|offset| {
                self.emit(
                    Kind::Load(MOVUPS.on(bytes), Mode { scale: None, offset }),
                    bytes,
                    &[context],
                )
            })
            .collect()
    }

    pub(super) fn load(&mut self, ty: Type, mode: Mode, uses: &[Virtual]) -> Virtual {
        let opcode = match ty {
            Type::F32 | Type::F64 => MOVUPS.of_floats(ty.is_wide(), true),
            Type::I8 => MOVZX_BYTE,
            Type::I16 => MOVZX_WORD,
            _ => MOV.wide(ty.is_wide()),
        };
        self.emit(Kind::Load(opcode, mode), if ty.is_float() { 8 } else { 0 }, uses)
    }

    fn load_one(&mut self, value: Value, further: i32) -> Virtuals {
        let inst = &self.function[value];
        let (mut mode, uses) = self.mode(inst.args[0]);
        mode.offset += further;
        if self.plain_uses[value] == 0 && self.assembler.has_avx && inst.ty.bits() >= 32 {
            let splat =
                self.emit(Kind::Load(PBROADCASTD.plus(inst.ty.is_wide().into()), mode), 32, &uses);
            self.splats.insert(value, splat);
        }
        smallvec![self.load(inst.ty, mode, &uses)]
    }

    fn guard(&mut self, request: u32, args: &[Value]) -> Virtual {
        let mask = self.single(args[1]);
        if self.function.constant(args[0]) == Some(1) {
            return mask;
        }
        let (condition, compared) = self.condition(args[0]);
        let (mut uses, mut offsets) = (Virtuals::from_slice(&compared), Vec::new());
        uses.push(mask);
        let operands = &self.function.tables.requests[request as usize].operands;
        for (slot, &value) in (0..).zip(&args[2..]) {
            let is_varying = operands.iter().any(|it| it.vector.is_some_and(|it| it.slot == slot));
            let parts = self.registers(value, is_varying);
            offsets.extend(
                (slot_offset(slot)..).step_by(self.vector_bytes().into()).take(parts.len()),
            );
            uses.extend(parts);
        }
        self.emit(Kind::Guard { condition, request, offsets }, 0, &uses)
    }

    /// A uniform value in a general register.
    fn as_bits(&mut self, value: Value) -> Virtual {
        let (register, ty) = (self.single(value), self.function[value].ty);
        if !ty.is_float() {
            return register;
        }
        self.emit(Kind::Extract(MOVD_OUT.xmm().wide(ty.is_wide()), None), 0, &[register])
    }

    /// The inverse of [`Self::as_bits`].
    pub(super) fn with_type(&mut self, ty: Type, bits: Virtual) -> Virtual {
        if ty.is_float() {
            self.emit(Kind::Unary(MOVD_IN.xmm().wide(ty.is_wide()), None), 8, &[bits])
        } else {
            bits
        }
    }

    fn integer(&mut self, value: Value) -> Virtual {
        let inst = &self.function[value];
        let (args, is_wide) = (&inst.args[..], inst.ty.is_wide());
        let x = self.single(args[0]);
        let kind = match inst.op {
            Op::Binary(binary) => return self.integer_binary(binary, args[0], args[1]),
            Op::Compare(_) => {
                let (condition, uses) = self.condition(value);
                return self.emit(Kind::SetIf(condition), 0, &uses);
            }
            Op::FloatCompare(condition) => {
                return self.float_comparison(condition, args[0], args[1]);
            }
            Op::Select => return self.choice(args),
            Op::Bitcast => return self.as_bits(args[0]),
            Op::FromBool if is_wide => Kind::Unary(MOV, None),
            Op::Truncate | Op::FromBool => return x,
            Op::Extend { is_signed: true } => Kind::Unary(MOVSXD.wide(true), None),
            Op::Extend { is_signed: false } => Kind::Unary(MOV, None),
            Op::Lowest => Kind::Unary(BSF.wide(true), None),
            Op::Highest => Kind::Unary(BSR.wide(true), None),
            Op::FloatToInt => Kind::Unary(
                CVTTSS2SI.of_floats(self.function[args[0]].ty.is_wide(), true).wide(is_wide),
                None,
            ),
            op => unreachable!("{op:?} is not for the code of a bundle"),
        };
        self.emit(kind, 0, &[x])
    }

    fn choice(&mut self, args: &[Value]) -> Virtual {
        let (condition, [x, y]) = self.condition(args[0]);
        let uses = [x, y, self.as_bits(args[1]), self.as_bits(args[2])];
        self.emit(Kind::Choose(condition), 0, &uses)
    }

    fn integer_binary(&mut self, binary: Binary, x: Value, y: Value) -> Virtual {
        let (is_wide, uses) = (self.function[x].ty.is_wide(), [self.single(x), self.single(y)]);
        let long = |field, result| Kind::Long { field, is_wide, result };
        let mut choose = |condition| {
            let condition = self.comparison(condition, x, y).0;
            self.emit(Kind::Choose(condition), 0, &[uses, uses].concat())
        };
        let kind = match binary {
            Binary::MinU => return choose(IntCC::UnsignedLessThan),
            Binary::MaxU => return choose(IntCC::UnsignedGreaterThan),
            Binary::MinS => return choose(IntCC::SignedLessThan),
            Binary::MaxS => return choose(IntCC::SignedGreaterThan),
            Binary::Add => Kind::Alu(Alu::Add, is_wide),
            Binary::Sub => Kind::Alu(Alu::Sub, is_wide),
            Binary::And => Kind::Alu(Alu::And, is_wide),
            Binary::Or => Kind::Alu(Alu::Or, is_wide),
            Binary::Xor => Kind::Alu(Alu::Xor, is_wide),
            Binary::Mul => Kind::Multiply(is_wide),
            Binary::Shl => Kind::Shift(Shift::Left, is_wide),
            Binary::ShrU => Kind::Shift(Shift::Right, is_wide),
            Binary::ShrS => Kind::Shift(Shift::Arithmetic, is_wide),
            Binary::MulHighU => long(4, RDX),
            Binary::MulHighS => long(5, RDX),
            Binary::DivU => long(6, RAX),
            Binary::RemU => long(6, RDX),
            Binary::DivS => long(7, RAX),
            Binary::RemS => long(7, RDX),
            _ => unreachable!("{binary:?} is not for integers"),
        };
        self.emit(kind, 0, &uses)
    }

    fn float_comparison(&mut self, condition: FloatCC, x: Value, y: Value) -> Virtual {
        let opcode = CMPPS.of_floats(self.function[x].ty.is_wide(), true);
        let (x, y) = (self.single(x), self.single(y));
        let mut test =
            |predicate, x, y| self.emit(Kind::Binary(opcode, Some(predicate)), 8, &[x, y]);
        // SSE has only the first eight predicates.
        let (first, second) = match float_predicate(condition) {
            predicate @ ..8 => (test(predicate, x, y), None),
            8 => (test(0, x, y), Some((ORPS, test(3, x, y)))),
            12 => (test(4, x, y), Some((ANDPS, test(7, x, y)))),
            predicate => (test(15 - predicate, y, x), None),
        };
        let both = second.map_or(first, |(join, second)| {
            self.emit(Kind::Binary(join.xmm(), None), 8, &[first, second])
        });
        let uses = [self.emit(Kind::Extract(MOVD_OUT.xmm(), None), 0, &[both]), self.number(1)];
        self.emit(Kind::Alu(Alu::And, false), 0, &uses)
    }

    fn float(&mut self, value: Value) -> Virtual {
        let inst = &self.function[value];
        let (args, ty, is_double) = (&inst.args[..], inst.ty, inst.ty.is_wide());
        let from = self.function[args[0]].ty;
        let kind = match inst.op {
            Op::Select => {
                let bits = self.choice(args);
                return self.with_type(ty, bits);
            }
            Op::Bitcast if from == ty => return self.single(args[0]),
            Op::Bitcast => {
                let bits = self.single(args[0]);
                return self.with_type(ty, bits);
            }
            Op::Binary(bitwise @ (Binary::And | Binary::Or | Binary::Xor)) => {
                Kind::Binary(float_opcode(bitwise).xmm(), None)
            }
            Op::Binary(binary) => {
                Kind::Binary(float_opcode(binary).of_floats(is_double, true), None)
            }
            Op::Sqrt => Kind::Single(SQRTPS.of_floats(is_double, true), None),
            Op::Fma => Kind::Fma(FMADD132PS.plus(1).xmm().wide(is_double)),
            Op::Round(mode) => {
                Kind::Single(ROUNDPS.plus(2 + u8::from(is_double)).xmm(), rounding_immediate(mode))
            }
            Op::IntToFloat => {
                Kind::Single(CVTSI2SS.of_floats(is_double, true).wide(from.is_wide()), None)
            }
            Op::FloatToFloat => Kind::Single(CVTPS2PD.of_floats(from.is_wide(), true), None),
            op => unreachable!("{op:?} is not for the code of a bundle"),
        };
        let uses: Virtuals = args.iter().map(|&arg| self.single(arg)).collect();
        self.emit(kind, 8, &uses)
    }
}

fn store_opcode(ty: Type) -> Opcode {
    if ty.is_float() { MOVUPS_TO.of_floats(ty.is_wide(), true) } else { MOV_TO.sized(ty.bytes()) }
}
