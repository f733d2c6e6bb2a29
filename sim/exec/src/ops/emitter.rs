//! Cranelift's instruction builder in a form that nests: `e.iadd(x, e.int(1))`.

use std::cell::RefCell;

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{
    AbiParam, InstBuilder, InstructionData, MemFlagsData, Opcode, Signature, StackSlotData,
    StackSlotKind, Type, Value, types,
};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::FunctionBuilder;

use super::{FloatMode, Scalar, Target};

/// Emits instructions on values of one scalar type.
#[derive(Clone, Copy)]
pub(super) struct Emitter<'a, 'f> {
    target: &'a RefCell<&'a mut dyn Target<'f>>,
    pub(super) scalar: Scalar,
    pub(super) float_mode: FloatMode,
}

macro_rules! instructions {
    ($($name:ident($($operand:ident),+)),+ $(,)?) => {
        $(pub(super) fn $name(self, $($operand: Value),+) -> Value {
            self.build(|builder| builder.ins().$name($($operand),+))
        })+
    };
}

impl<'a, 'f> Emitter<'a, 'f> {
    pub(super) fn new(target: &'a RefCell<&'a mut dyn Target<'f>>, float_mode: FloatMode) -> Self {
        Self { target, scalar: Scalar::Int(64), float_mode }
    }

    /// The same emitter for another type.
    pub(super) fn of(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }

    /// The emitter for 64-bit integers.
    pub(super) fn long(self) -> Self {
        self.of(Scalar::Int(64))
    }

    /// The emitter for integers of this type's width.
    pub(super) fn raw(self) -> Self {
        self.of(Scalar::Int(self.scalar.bits()))
    }

    pub(super) fn target<R>(self, action: impl FnOnce(&mut dyn Target<'f>) -> R) -> R {
        action(*self.target.borrow_mut())
    }

    pub(super) fn build<R>(self, action: impl FnOnce(&mut FunctionBuilder<'f>) -> R) -> R {
        action(self.target.borrow_mut().builder())
    }

    instructions! {
        iadd(x, y), isub(x, y), imul(x, y), ineg(x), umulhi(x, y), smulhi(x, y),
        udiv(x, y), sdiv(x, y), urem(x, y), srem(x, y),
        umin(x, y), umax(x, y), smin(x, y), smax(x, y),
        band(x, y), bor(x, y), bxor(x, y), bitselect(mask, ones, zeros),
        ishl(x, y), ushr(x, y), sshr(x, y), rotl(x, y),
        clz(x), ctz(x), popcnt(x), bitrev(x), bswap(x),
        fadd(x, y), fsub(x, y), fmul(x, y), fdiv(x, y), fneg(x), fabs(x), fcopysign(x, y),
        sqrt(x), fmin(x, y), fmax(x, y),
        select(condition, yes, no),
    }

    pub(super) fn icmp(self, condition: IntCC, x: Value, y: Value) -> Value {
        self.build(|builder| builder.ins().icmp(condition, x, y))
    }

    pub(super) fn fcmp(self, condition: FloatCC, x: Value, y: Value) -> Value {
        self.build(|builder| builder.ins().fcmp(condition, x, y))
    }

    pub(super) fn width(self) -> u64 {
        self.scalar.bits().into()
    }

    pub(super) fn type_of(self, x: Value) -> Type {
        self.build(|builder| builder.func.dfg.value_type(x))
    }

    /// An integer constant, cut to the machine type.
    pub(super) fn int(self, value: u64) -> Value {
        let ty = self.scalar.machine_type();
        let value = value & (u64::MAX >> (64 - ty.bits()));
        self.build(|builder| builder.ins().iconst(ty, value.cast_signed()))
    }

    /// The integer's value, if it is a constant.
    pub(super) fn constant(self, x: Value) -> Option<u64> {
        self.build(|builder| {
            let dfg = &builder.func.dfg;
            match dfg.insts[dfg.value_def(x).inst()?] {
                InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } => {
                    Some(imm.bits().cast_unsigned())
                }
                _ => None,
            }
        })
    }

    /// The bits of a value, as an integer.
    pub(super) fn bits(self, x: Value) -> Value {
        self.raw().reinterpret(x)
    }

    /// The value of this type that has the bits of `x`.
    pub(super) fn reinterpret(self, x: Value) -> Value {
        let ty = self.scalar.machine_type();
        if self.type_of(x) == ty {
            return x;
        }
        self.build(|builder| builder.ins().bitcast(ty, MemFlagsData::new(), x))
    }

    /// Calls an `extern "C"` function whose parameters are 64-bit integers or floating-point.
    pub(super) fn call(self, function: *const (), arguments: &[Value], result: Type) -> Value {
        let mut signature = Signature::new(CallConv::SystemV);
        signature.params.extend(arguments.iter().map(|&x| AbiParam::new(self.type_of(x))));
        signature.returns.push(AbiParam::new(result));
        let function = self.long().int(function.expose_provenance() as u64);
        self.build(|builder| {
            let signature = builder.import_signature(signature);
            let call = builder.ins().call_indirect(signature, function, arguments);
            builder.inst_results(call)[0]
        })
    }

    /// `usual`, or where `condition` holds, the value of the code that `rare` emits. That code runs
    /// only then.
    pub(super) fn rarely(self, condition: Value, usual: Value, rare: &dyn Fn() -> Value) -> Value {
        let ty = self.type_of(usual);
        let (after, result) = self.build(|builder| {
            let (detour, after) = (builder.create_block(), builder.create_block());
            builder.set_cold_block(detour);
            builder.ins().brif(condition, detour, &[], after, &[usual.into()]);
            builder.switch_to_block(detour);
            (after, builder.append_block_param(after, ty))
        });
        let value = rare();
        self.build(|builder| {
            builder.ins().jump(after, &[value.into()]);
            builder.switch_to_block(after);
        });
        result
    }

    pub(super) fn load(self, address: Value, offset: u32) -> Value {
        let ty = self.scalar.machine_type();
        self.build(|builder| builder.ins().load(ty, MemFlagsData::new(), address, offset as i32))
    }

    /// Stores values of one machine type side by side.
    pub(super) fn store(self, address: Value, values: &[Value]) {
        for (index, &value) in (0..).zip(values) {
            let offset = index * self.type_of(value).bytes() as i32;
            self.build(|builder| builder.ins().store(MemFlagsData::new(), value, address, offset));
        }
    }

    /// The address of a stack array that holds values of one machine type.
    pub(super) fn spill(self, values: &[Value]) -> Value {
        let size = values.iter().map(|&value| self.type_of(value).bytes()).sum();
        let address = self.build(|builder| {
            let data = StackSlotData::new(StackSlotKind::ExplicitSlot, size, 3);
            let slot = builder.create_sized_stack_slot(data);
            builder.ins().stack_addr(types::I64, slot, 0)
        });
        self.store(address, values);
        address
    }
}
