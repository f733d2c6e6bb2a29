//! How a value changes from one work-item to the next while they run in step.

use std::mem::offset_of;

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Inst, InstructionData, Opcode, Value};

use super::LANES;
use crate::compile::constant_of;
use crate::compile::plan::{Plan, Slot};
use crate::lower::ir::Pseudo;
use crate::run::Context;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Shape {
    /// Nothing has been seen yet.
    #[default]
    Open,
    Linear(Linear),
    Varying,
}

/// Lane `k` is the first lane plus `k` strides, in the arithmetic of the value's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Linear {
    pub(super) stride: i64,
    /// The first lane has at least this many trailing zero bits.
    zeros: u32,
}

impl Linear {
    const UNIFORM: Self = Self { stride: 0, zeros: 0 };

    fn aligned(stride: i64) -> Self {
        Self { stride, zeros: LANES.ilog2() }
    }

    /// The low bits in which the lanes differ, if no carry can leave them. Such lanes never wrap.
    pub(super) fn lane_bits(self, width: u32) -> Option<u32> {
        let span = u64::try_from(self.stride).ok()?.checked_mul(LANES as u64 - 1)?;
        Some(64 - span.leading_zeros()).filter(|&bits| bits <= self.zeros && bits < width)
    }

    /// Whether the lanes can wrap just once, so that the first and the last tell.
    fn is_short(self, width: u32) -> bool {
        self.stride.unsigned_abs().saturating_mul(2 * LANES as u64) < 1 << (width - 1)
    }
}

impl Shape {
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Open, shape) | (shape, Self::Open) => shape,
            (Self::Linear(a), Self::Linear(b)) if a.stride == b.stride => {
                Self::Linear(Linear { zeros: a.zeros.min(b.zeros), ..a })
            }
            _ => Self::Varying,
        }
    }
}

pub(super) struct Shapes<'a> {
    plan: &'a Plan,
    shapes: SecondaryMap<Value, Shape>,
}

impl<'a> Shapes<'a> {
    pub(super) fn new(plan: &'a Plan) -> Self {
        let (function, flow) = (&plan.body.function, &plan.flow);
        let mut this = Self { plan, shapes: SecondaryMap::new() };
        this.shapes[function.dfg.block_params(flow.blocks[0])[0]] = Shape::Linear(Linear::UNIFORM);
        for (&value, slot) in &plan.slots {
            if let Slot::Row(_) = slot {
                this.shapes[value] = Shape::Varying;
            }
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for inst in flow.blocks.iter().flat_map(|&block| function.layout.block_insts(block)) {
                let shape = this.of_results(inst);
                for &result in function.dfg.inst_results(inst) {
                    changed |= this.widen(result, shape);
                }
                for (parameter, value) in flow.all_passed(&function.dfg, inst) {
                    changed |= this.widen(parameter, this.shapes[value]);
                }
            }
        }
        this
    }

    fn widen(&mut self, value: Value, shape: Shape) -> bool {
        let old = self.shapes[value];
        self.shapes[value] = old.join(shape);
        self.shapes[value] != old
    }

    pub(super) fn linear(&self, value: Value) -> Option<Linear> {
        match self.shapes[value] {
            Shape::Linear(linear) => Some(linear),
            _ => None,
        }
    }

    pub(super) fn stride(&self, value: Value) -> Option<i64> {
        Some(self.linear(value)?.stride)
    }

    fn width(&self, value: Value) -> u32 {
        self.plan.body.function.dfg.value_type(value).bits()
    }

    /// Whether lanes that are linear cannot wrap.
    pub(super) fn is_ordered(&self, value: Value) -> bool {
        self.linear(value).is_some_and(|linear| linear.lane_bits(self.width(value)).is_some())
    }

    /// Whether the instruction's result is linear only if its operand does not wrap this time.
    pub(super) fn needs_guard(&self, inst: Inst) -> bool {
        let dfg = &self.plan.body.function.dfg;
        matches!(
            dfg.insts[inst].opcode(),
            Opcode::Uextend | Opcode::Sextend | Opcode::Ushr | Opcode::Sshr
        ) && !self.is_ordered(dfg.inst_args(inst)[0])
    }

    fn of_results(&self, inst: Inst) -> Shape {
        let dfg = &self.plan.body.function.dfg;
        match self.plan.body.pseudo(inst) {
            Some(Pseudo::Item | Pseudo::LocalId(0)) => return Shape::Linear(Linear::aligned(1)),
            Some(Pseudo::LocalId(_)) => return Shape::Linear(Linear::UNIFORM),
            Some(_) => return Shape::Varying,
            None => {}
        }
        let operands: Option<Vec<Linear>> =
            dfg.inst_args(inst).iter().map(|&it| self.linear(it)).collect();
        let (Some(operands), Some(&result)) = (operands, dfg.inst_results(inst).first()) else {
            return Shape::Varying;
        };
        let width = self.width(result);
        match self.arithmetic(inst, &operands, width) {
            Some(Linear { stride, zeros }) => {
                let spare = 64 - width;
                Shape::Linear(Linear { stride: stride << spare >> spare, zeros: zeros.min(width) })
            }
            None if operands.iter().all(|it| it.stride == 0)
                && !dfg.insts[inst].opcode().can_store() =>
            {
                Shape::Linear(if self.is_aligned_field(inst) {
                    Linear::aligned(0)
                } else {
                    Linear::UNIFORM
                })
            }
            None => Shape::Varying,
        }
    }

    /// A launch runs in lanes only if these are multiples of their number.
    fn is_aligned_field(&self, inst: Inst) -> bool {
        let dfg = &self.plan.body.function.dfg;
        let fields = [
            offset_of!(Context, first_id),
            offset_of!(Context, group_size),
            offset_of!(Context, offset),
        ];
        matches!(dfg.insts[inst], InstructionData::Load { arg, offset, .. }
            if arg == dfg.block_params(self.plan.flow.blocks[0])[0] && fields.contains(&(i32::from(offset) as usize)))
    }

    fn arithmetic(&self, inst: Inst, operands: &[Linear], width: u32) -> Option<Linear> {
        let dfg = &self.plan.body.function.dfg;
        let values = dfg.inst_args(inst);
        let constant = |index: usize| constant_of(dfg, values[index]);
        let linear = |stride, zeros| Some(Linear { stride, zeros });
        match (dfg.insts[inst].opcode(), operands) {
            (Opcode::Iconst, _) => {
                linear(0, constant_of(dfg, dfg.first_result(inst))?.trailing_zeros())
            }
            (Opcode::Iadd, [a, b]) => linear(a.stride.wrapping_add(b.stride), a.zeros.min(b.zeros)),
            (Opcode::Isub, [a, b]) => linear(a.stride.wrapping_sub(b.stride), a.zeros.min(b.zeros)),
            (Opcode::Ineg, [a]) => linear(a.stride.wrapping_neg(), a.zeros),
            (Opcode::Bnot, [a]) if dfg.ctrl_typevar(inst).is_int() => {
                linear(a.stride.wrapping_neg(), 0)
            }
            (Opcode::Bxor, [a, _]) if constant(1) == Some(u64::MAX >> (64 - width)) => {
                linear(a.stride.wrapping_neg(), 0)
            }
            (Opcode::Ireduce, [a]) => Some(*a),
            (Opcode::Imul, [a, b]) => {
                let scaled = |x: &Linear, other| {
                    if x.stride == 0 {
                        Some(0)
                    } else {
                        Some(x.stride.wrapping_mul(constant(other)? as i64))
                    }
                };
                linear(scaled(a, 1)?.wrapping_add(scaled(b, 0)?), a.zeros + b.zeros)
            }
            (Opcode::Ishl, [a, _]) => {
                let by = constant(1)? as u32 % width;
                linear(a.stride << by, a.zeros + by)
            }
            (Opcode::Uextend | Opcode::Sextend, [a]) => {
                Some(*a).filter(|a| a.is_short(self.width(values[0])))
            }
            (Opcode::Ushr | Opcode::Sshr, [a, _]) => {
                let by = constant(1)? as u32 % width;
                if a.lane_bits(width).is_some_and(|bits| bits <= by) {
                    return linear(0, a.zeros.saturating_sub(by));
                }
                linear(a.stride >> by, a.zeros.saturating_sub(by))
                    .filter(|_| a.stride.trailing_zeros() >= by && a.is_short(width))
            }
            (opcode @ (Opcode::Band | Opcode::Bor | Opcode::Bxor), &[a, b]) => {
                bitwise(opcode, a, b, constant(1), width)
                    .or_else(|| bitwise(opcode, b, a, constant(0), width))
            }
            _ => None,
        }
    }
}

/// For a uniform `b` that leaves the bits in which the lanes differ alone, or clears them.
fn bitwise(
    opcode: Opcode,
    a: Linear,
    b: Linear,
    constant: Option<u64>,
    width: u32,
) -> Option<Linear> {
    let bits = a.lane_bits(width).filter(|_| b.stride == 0)?;
    match opcode {
        Opcode::Band if b.zeros >= bits => Some(Linear { stride: 0, zeros: a.zeros.max(b.zeros) }),
        Opcode::Band => constant.filter(|mask| mask.trailing_ones() >= bits).map(|_| a),
        _ => (b.zeros >= bits).then_some(Linear { zeros: a.zeros.min(b.zeros), ..a }),
    }
}
