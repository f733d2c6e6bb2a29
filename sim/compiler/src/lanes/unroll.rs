//! Does lane by lane each operation that the target has no vector instruction for.

use std::mem::{offset_of, take};

use zesim_contract::{Context, Target, Variant};

use super::each::{Row, TAKE_RESULT, each_lane, each_with, element};
use crate::ir::Type::{I32, I64};
use crate::ir::{Binary, Builder, Function, Inst, Op, Type, Values};
use crate::optimise::prune;

fn is_native(function: &Function, inst: &Inst, target: Target) -> bool {
    use Binary::*;
    let varies = inst.is_varying || inst.args.iter().any(|&arg| function[arg].is_varying);
    match (inst.op, target) {
        (Op::Put { .. } | Op::Take { .. } | Op::Guard(_) | Op::Bitcast | Op::Splat, _) => true,
        (Op::Ballot | Op::StoreRow { .. } | Op::Scatter { .. }, _) => target == Target::Simd,
        _ if !varies => true,
        (_, Target::Scalar) => false,
        (Op::Binary(DivU | DivS | RemU | RemS | MulHighS), _) => false,
        (Op::Binary(MulHighU | ShrS | MinU | MaxU | MinS | MaxS) | Op::FloatToInt, _) => {
            inst.ty != I64
        }
        (Op::IntToFloat, _) => function[inst.args[0]].ty != I64,
        _ => true,
    }
}

/// Adds each such operation to `unrolled`.
pub(crate) fn unroll(
    function: Function,
    variant: Variant,
    unrolled: &mut Vec<(Op, Type)>,
) -> Function {
    let mut out = Builder::new(function);
    for block in out.func.block_ids() {
        let data = &mut out.func.blocks[block];
        let (insts, end) = (take(&mut data.insts), take(&mut data.end));
        out.switch_to_block(block);
        for value in insts {
            let inst = out.func[value].clone();
            if !is_native(&out.func, &inst, variant.target) {
                unrolled.push((inst.op, inst.ty));
                // Its uses stay as they are, since it becomes the instruction that takes the result.
                let Some((op, args)) = by_lane(&mut out, &inst, variant.lanes()) else { continue };
                (out.func.insts[value].op, out.func.insts[value].args) = (op, args);
            }
            let current = out.current_block();
            out.func.blocks[current].insts.push(value);
        }
        out.end(end);
    }
    if !unrolled.is_empty() {
        prune(&mut out.func);
    }
    out.func
}

fn by_lane(out: &mut Builder, inst: &Inst, lanes: u32) -> Option<(Op, Values)> {
    let (all, args, ty) = (out.word(u64::MAX >> (64 - lanes)), &inst.args[..], inst.ty);
    match inst.op {
        Op::Ballot => {
            let (total, none) =
                (out.context_address(offset_of!(Context, scratch) as i32), out.word(0));
            out.effect(Op::StoreOne, &[total, none]);
            let row = Row::of(out, args[0], 0);
            each_lane(out, all, |out, lane| {
                let (holds, earlier) = (row.at(out, lane), out.emit(Op::LoadOne, I64, &[total]));
                let bit = out.resize(holds, I64);
                let bit = out.ishl(bit, lane);
                let sum = out.bor(earlier, bit);
                out.effect(Op::StoreOne, &[total, sum]);
                None
            });
            return Some((Op::LoadOne, Values::from_elem(total, 1)));
        }
        Op::ReadLane => {
            let value = Row::of(out, args[0], 0).at(out, args[1]);
            return Some((Op::Bitcast, Values::from_elem(value, 1)));
        }
        Op::InMask => each_lane(out, all, |out, lane| {
            let shifted = out.ushr(args[0], lane);
            let bit = out.band_imm(shifted, 1);
            Some(out.test(bit))
        }),
        Op::Shuffle | Op::Butterfly(_) => {
            let rows: Vec<Row> =
                (0..).zip(args).map(|(number, &it)| Row::of(out, it, number)).collect();
            each_lane(out, all, |out, lane| {
                let source = match inst.op {
                    Op::Butterfly(bits) => out.bxor_imm(lane, bits.into()),
                    _ => rows[1].at(out, lane),
                };
                let source = out.band_imm(source, u64::from(lanes) - 1);
                let source = out.uextend(I64, source);
                Some(rows[0].at(out, source))
            });
        }
        Op::LoadRow { .. } | Op::StoreRow { .. } | Op::Gather { .. } | Op::Scatter { .. } => {
            let is_load = matches!(inst.op, Op::LoadRow { .. } | Op::Gather { .. });
            let stored = args[args.len() - 1];
            let (index, scale) = match inst.op {
                Op::Gather { scale, .. } | Op::Scatter { scale, .. } => (args[2], scale),
                _ => {
                    (out.ramp(I32, 1), if is_load { ty } else { out.type_of(stored) }.bytes() as u8)
                }
            };
            each_with(out, args[0], &[index, stored][..2 - usize::from(is_load)], |out, own| {
                let address = element(out, args[1], own[0], scale);
                if is_load {
                    return Some(out.emit(Op::LoadOne, ty, &[address]));
                }
                out.effect(Op::StoreOne, &[address, own[1]]);
                None
            });
            return is_load.then_some((TAKE_RESULT, Values::new()));
        }
        op => each_with(out, all, args, |out, own| Some(out.emit(op, ty, own))),
    }
    Some((TAKE_RESULT, Values::new()))
}
