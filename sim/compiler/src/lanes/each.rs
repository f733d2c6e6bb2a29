//! A loop that does something for one lane after another.

use zesim_contract::context::{SLOTS, slot_offset};

use crate::ir::{Builder, Op, Type, Value, Values};

/// The last slots are the loop's own, so it may stand between the puts of a call.
const RESULT_SLOT: u32 = SLOTS as u32 - 8;

/// An operand whose lanes lie in a slot, unless it is uniform.
#[derive(Clone, Copy)]
pub(super) struct Row {
    value: Value,
    slot: Option<u32>,
}

impl Row {
    /// `number` tells the operands of one loop apart.
    pub(super) fn of(out: &mut Builder, value: Value, number: u32) -> Self {
        let value = out.unsplat(value);
        let is_put = out.is_varying(value) && !matches!(out.func[value].op, Op::Ramp(_));
        let slot = is_put.then_some(RESULT_SLOT + 1 + number);
        slot.into_iter().for_each(|slot| out.effect(Op::Put { slot, is_varying: true }, &[value]));
        Self { value, slot }
    }

    pub(super) fn at(self, out: &mut Builder, lane: Value) -> Value {
        let ty = out.type_of(self.value);
        let Some(slot) = self.slot else {
            let Op::Ramp(step) = out.func[self.value].op else { return self.value };
            let lane = out.ireduce(ty, lane);
            return out.imul_imm(lane, step);
        };
        let address = cell(out, slot, ty, lane);
        if ty != Type::Bool {
            return out.emit(Op::LoadOne, ty, &[address]);
        }
        let bits = out.emit(Op::LoadOne, Type::I32, &[address]);
        out.compare_imm(crate::ir::IntCC::SignedLessThan, bits, 0)
    }
}

fn cell(out: &mut Builder, slot: u32, ty: Type, lane: Value) -> Value {
    let (context, offset) =
        (out.leaf(Op::Context, Type::I64), out.imul_imm(lane, ty.held_bytes().into()));
    let address = out.iadd(context, offset);
    out.iadd_imm(address, slot_offset(slot) as u64)
}

/// Leaves one lane's result for [`TAKE_RESULT`].
pub(super) fn give_result(out: &mut Builder, lane: Value, result: Value) {
    let ty = out.type_of(result);
    let mut held = if ty.bits() < 32 { out.resize(result, Type::I32) } else { result };
    if ty == Type::Bool {
        held = out.ineg(held);
    }
    let address = cell(out, RESULT_SLOT, ty, lane);
    out.effect(Op::StoreOne, &[address, held]);
}

/// Runs `body` with each lane of `mask`, in order. What it gives is left for [`TAKE_RESULT`].
pub(super) fn each_lane(
    out: &mut Builder,
    mask: Value,
    body: impl FnOnce(&mut Builder, Value) -> Option<Value>,
) {
    let (turn, done) = (out.create_block(), out.create_block());
    let left = out.append_block_param(turn, Type::I64);
    match out.known(mask) {
        Some(1..) => out.jump(turn, &[mask]),
        _ => out.brif(mask, turn, &[mask], done, &[]),
    }
    out.switch_to_block(turn);
    let lane = out.emit(Op::Lowest, Type::I64, &[left]);
    if let Some(result) = body(out, lane) {
        give_result(out, lane, result);
    }
    let less = out.iadd_imm(left, u64::MAX);
    let rest = out.band(left, less);
    out.brif(rest, turn, &[rest], done, &[]);
    out.switch_to_block(done);
}

pub(super) const TAKE_RESULT: Op = Op::Take { slot: RESULT_SLOT, is_varying: true };

/// The same for a body that takes its lane's operands.
pub(super) fn each_with(
    out: &mut Builder,
    mask: Value,
    operands: &[Value],
    body: impl FnOnce(&mut Builder, &[Value]) -> Option<Value>,
) {
    let rows: Vec<Row> =
        (0..).zip(operands).map(|(number, &it)| Row::of(out, it, number)).collect();
    each_lane(out, mask, |out, lane| {
        let own: Values = rows.iter().map(|row| row.at(out, lane)).collect();
        body(out, &own)
    });
}

/// The same, with the loop spelt out for when the mask has this many lanes.
pub(super) fn each_or_all(
    out: &mut Builder,
    mask: Value,
    all: Option<u32>,
    operands: &[Value],
    body: impl Fn(&mut Builder, &[Value]) -> Option<Value>,
) {
    let Some(all) = all else { return each_with(out, mask, operands, body) };
    let is_full = out.compare_imm(crate::ir::IntCC::Equal, mask, u64::MAX >> (64 - all));
    out.choose(is_full, |out, is_full| {
        if !is_full {
            each_with(out, mask, operands, &body);
            return Values::new();
        }
        let rows: Vec<Row> =
            (0..).zip(operands).map(|(number, &it)| Row::of(out, it, number)).collect();
        for lane in 0..all {
            let lane = out.word(lane.into());
            let own: Values = rows.iter().map(|row| row.at(out, lane)).collect();
            body(out, &own).into_iter().for_each(|result| give_result(out, lane, result));
        }
        Values::new()
    });
}

pub(super) fn element(out: &mut Builder, base: Value, index: Value, scale: u8) -> Value {
    let wide = out.sextend(Type::I64, index);
    let offset = out.imul_imm(wide, scale.into());
    out.iadd(base, offset)
}
