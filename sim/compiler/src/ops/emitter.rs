//! The instruction builder in a form that nests: `e.iadd(x, e.int(1))`.

use std::cell::RefCell;

use zesim_contract::{Action, FloatMode, Routine};

use super::scalar::Scalar;
use super::target::{Accessed, Target};
use crate::ir::{Builder, FloatCC, IntCC, Op, Type, Value};

/// Emits instructions on values of one scalar type.
#[derive(Clone, Copy)]
pub(super) struct Emitter<'a> {
    target: &'a RefCell<&'a mut dyn Target>,
    pub(super) scalar: Scalar,
    pub(super) float_mode: FloatMode,
}

macro_rules! instructions {
    ($($name:ident($($operand:ident),+)),+ $(,)?) => {
        $(pub(super) fn $name(self, $($operand: Value),+) -> Value {
            self.build(|builder| builder.$name($($operand),+))
        })+
    };
}

impl<'a> Emitter<'a> {
    pub(super) fn new(target: &'a RefCell<&'a mut dyn Target>, float_mode: FloatMode) -> Self {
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

    pub(super) fn target<R>(self, action: impl FnOnce(&mut dyn Target) -> R) -> R {
        action(*self.target.borrow_mut())
    }

    pub(super) fn build<R>(self, action: impl FnOnce(&mut Builder) -> R) -> R {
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
        self.build(|builder| builder.icmp(condition, x, y))
    }

    pub(super) fn fcmp(self, condition: FloatCC, x: Value, y: Value) -> Value {
        self.build(|builder| builder.fcmp(condition, x, y))
    }

    pub(super) fn width(self) -> u64 {
        self.scalar.bits().into()
    }

    pub(super) fn type_of(self, x: Value) -> Type {
        self.build(|builder| builder.type_of(x))
    }

    /// An integer constant, cut to the machine type.
    pub(super) fn int(self, value: u64) -> Value {
        self.build(|builder| builder.number(self.scalar.machine_type(), value))
    }

    /// The integer's value, if it is a constant.
    pub(super) fn constant(self, x: Value) -> Option<u64> {
        self.build(|builder| builder.known(x))
    }

    /// The bits of a value, as an integer.
    pub(super) fn bits(self, x: Value) -> Value {
        self.raw().reinterpret(x)
    }

    /// The value of this type that has the bits of `x`.
    pub(super) fn reinterpret(self, x: Value) -> Value {
        self.build(|builder| builder.bitcast(self.scalar.machine_type(), x))
    }

    /// `usual`, or where `condition` holds, the value of the code that `rare` emits. That code runs
    /// only then.
    pub(super) fn rarely(self, condition: Value, usual: Value, rare: &dyn Fn() -> Value) -> Value {
        let done = self.build(|builder| builder.open_unless(condition, usual));
        let value = rare();
        self.build(|builder| builder.close_unless(done, value))
    }

    /// Has the host compute a value, for one work-item after another.
    pub(super) fn call(self, routine: Routine, operands: &[Value], result: Type) -> Value {
        self.target(|target| target.ask(Action::Compute(routine), operands, result))
    }

    pub(super) fn load(self, Accessed { access, address }: Accessed, offset: u32) -> Value {
        let op = Op::Load { offset: offset as i32 };
        self.build(|builder| builder.emit(op, self.scalar.machine_type(), &[access, address]))
    }

    /// Stores values of one machine type side by side.
    pub(super) fn store(self, Accessed { access, address }: Accessed, values: &[Value]) {
        for (index, &value) in (0..).zip(values) {
            let offset = index * self.type_of(value).bytes() as i32;
            self.build(|builder| builder.effect(Op::Store { offset }, &[access, address, value]));
        }
    }
}
