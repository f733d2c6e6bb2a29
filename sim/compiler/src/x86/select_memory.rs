//! Chooses instructions for the loads and stores of varying values.

use smallvec::smallvec;

use super::encoding::*;
use super::machine::{Kind, Mode, Pattern, Transfer, Virtual, Virtuals, Whole};
use super::select::Selector;
use super::select_lanes::LANES_OFFSET;
use crate::ir::{Op, Type, Value};

impl Selector<'_> {
    pub(super) fn transfer(&mut self, value: Value) -> Virtuals {
        let inst = &self.function[value];
        let is_store = inst.ty == Type::Void;
        let stored = inst.args[inst.args.len() - 1];
        let ty = if is_store { self.function[stored].ty } else { inst.ty };
        let values = if is_store { self.parts(stored) } else { Virtuals::new() };
        let (mask, (base, pattern, indexes)) = (self.single(inst.args[0]), self.pattern(value, ty));
        let (count, each) = (self.part_count(ty) as usize, 32 / ty.held_bytes() as usize);
        let mut loaded = Virtuals::new();
        for part in 0..count {
            let pattern = match pattern {
                Pattern::Row { offset, whole } => Pattern::Row {
                    offset: offset + (part * each) as i32 * ty.bytes() as i32,
                    whole,
                },
                indexed => indexed,
            };
            let own = &indexes[part * indexes.len() / count..(part + 1) * indexes.len() / count];
            let uses = [&[mask, base], own, values.get(part..=part).unwrap_or_default()].concat();
            let kind = Kind::Transfer(Transfer {
                is_store,
                element: ty.bytes() as u8,
                first_lane: (part * each) as u8,
                pattern,
            });
            if is_store {
                self.effect(kind, &uses);
            } else {
                loaded.push(self.emit(kind, 32, &uses));
            }
        }
        loaded
    }

    /// The base, the pattern and the indexes.
    fn pattern(&mut self, value: Value, ty: Type) -> (Virtual, Pattern, Virtuals) {
        let inst = &self.function[value];
        match inst.op {
            Op::Gather { scale, probes } | Op::Scatter { scale, probes } => {
                let (mut indexes, was_wide) =
                    (self.parts(inst.args[2]), self.function[inst.args[2]].ty.is_wide());
                if ty.is_wide() && !was_wide {
                    indexes = self.widened(PMOVSXDQ, &indexes);
                }
                let pattern = Pattern::Indexed { scale, is_wide: was_wide || ty.is_wide(), probes };
                (self.single(inst.args[1]), pattern, indexes)
            }
            op => {
                let is_own =
                    matches!(op, Op::LoadRow { is_own: true } | Op::StoreRow { is_own: true });
                let whole = match self.function[inst.args[0]].op {
                    Op::Const(mask) if mask.count_ones() == self.variant.lanes() => Whole::Always,
                    _ if !is_own => Whole::IfAllLanes,
                    // Only a check can empty the mask of a block that runs.
                    Op::Guard(_) | Op::GuardRow { .. } | Op::Request(_) => Whole::IfAnyLane,
                    _ => Whole::Always,
                };
                let (base, offset) = self.displaced(inst.args[1]);
                (self.single(base), Pattern::Row { offset, whole }, Virtuals::new())
            }
        }
    }

    /// For a gather, gives the four elements of each eight lanes in turn.
    pub(super) fn fours(&mut self, args: &[Value], scale: u8) -> Virtuals {
        let (base, index) = (self.single(args[0]), &self.function[args[1]]);
        let step =
            if let Op::Ramp(step) = index.op { Some(index.ty.sign_extend(step)) } else { None };
        let step = step.filter(|step| step.unsigned_abs() < 1 << 20);
        if step.is_none() {
            self.put(LANES_OFFSET, args[1], true);
        }
        let address = |this: &mut Self, lane: i32| -> (Mode, Virtuals) {
            if let Some(step) = step {
                return (
                    Mode { scale: None, offset: lane * step as i32 * i32::from(scale) },
                    smallvec![base],
                );
            }
            let cell = Mode { scale: None, offset: LANES_OFFSET + lane * index.ty.bytes() as i32 };
            let (context, opcode) = (this.context(), if index.ty.is_wide() { MOV } else { MOVSXD });
            let own = this.emit(Kind::Load(opcode.wide(true), cell), 0, &[context]);
            (Mode { scale: Some(scale), offset: 0 }, smallvec![base, own])
        };
        let stored: Vec<Virtuals> = args[2..].iter().map(|&value| self.parts(value)).collect();
        let mut loaded = Virtuals::new();
        for (part, first) in (0..self.variant.lanes() as i32).step_by(8).enumerate() {
            if stored.is_empty() {
                let rows = [0, 1, 2, 3].map(|lane| {
                    let (mode, uses) = address(self, first + lane);
                    let low = self.emit(Kind::Load(MOVUPS.xmm(), mode), 32, &uses);
                    let (mode, uses) = address(self, first + lane + 4);
                    self.emit(Kind::LoadHigh(mode), 32, &[&uses[..], &[low]].concat())
                });
                loaded.extend(self.transposed(rows));
                continue;
            }
            let rows = self.transposed([0, 1, 2, 3].map(|at| stored[at][part]));
            for lane in 0..8 {
                let (mode, uses) = address(self, first + lane);
                let kind = if lane < 4 {
                    Kind::Store(MOVUPS_TO.xmm(), mode)
                } else {
                    Kind::StoreHigh(mode)
                };
                self.effect(kind, &[&uses[..], &[rows[lane as usize % 4]]].concat());
            }
        }
        loaded
    }

    /// Transposes the four low halves, and the four high ones.
    fn transposed(&mut self, [a, b, c, d]: [Virtual; 4]) -> [Virtual; 4] {
        let [low, high] =
            [UNPCKLPS, UNPCKHPS].map(|it| [self.pair(it, None, a, b), self.pair(it, None, c, d)]);
        [(low, 0x44), (low, 0xee), (high, 0x44), (high, 0xee)]
            .map(|([x, y], order)| self.pair(SHUFPS, Some(order), x, y))
    }
}
