//! Moves the neighbouring pieces of one access together.

use zesim_contract::Target;

use super::memory::Place;
use super::widener::Widener;
use crate::ir::{IntCC, Op, Type, Value, Values};

/// How many of an access's pieces are searched for neighbours.
const SEARCHED: usize = 64;

impl Widener<'_> {
    /// A load, store or atomic operation.
    pub(super) fn memory(&mut self, piece: Value) {
        let inst = &self.source[piece];
        let offset = match inst.op {
            Op::Atomic(update) => return self.atomic(piece, update),
            Op::Load { offset } | Op::Store { offset } if self.held[piece].is_none() => offset,
            _ => return,
        };
        let is_apt = self.variant.target == Target::Simd && !self.is_uniform(inst.args[1]);
        let size = self.source.piece_type(piece).bytes() as i32;
        let mut widths =
            [16, 8, 4, 2].into_iter().filter(|&it| is_apt && it > size && (it < 16 || size == 4));
        let run = widths.find_map(|width| {
            Some((offset & -width, self.neighbours(piece, offset & -width, width)?))
        });
        let (start, pieces) = run.unwrap_or((offset, Values::from_elem(piece, 1)));
        let is_load = matches!(inst.op, Op::Load { .. });
        // The values of a store are all there only at its last piece.
        if !is_load && pieces.last() != Some(&piece) {
            return;
        }
        let place = self.place(piece, start);
        match (pieces.len() as i32 * size, &pieces[..]) {
            (16, &[a, b, c, d]) => self.in_fours(place, [a, b, c, d], is_load),
            (_, [_]) if is_load => {
                let value = self.load(place, inst.ty, self.is_uniform(piece));
                self.define(piece, value);
            }
            (width, _) if is_load => {
                let bits = self.load(place, Type::int_of_bytes(width as u64), false);
                for (index, &piece) in (0..).zip(&pieces) {
                    let value = self.out.unpacked(bits, index, self.source[piece].ty);
                    self.define(piece, value);
                }
            }
            (width, _) => {
                let values: Values =
                    pieces.iter().map(|&it| self.value(self.source[it].args[2])).collect();
                let value = match values[..] {
                    [value] => value,
                    _ => self.out.packed(&values, Type::int_of_bytes(width as u64)),
                };
                self.store(place, value);
            }
        }
    }

    /// The pieces of this one's access and size that fill `width` bytes from `start`.
    fn neighbours(&self, piece: Value, start: i32, width: i32) -> Option<Values> {
        let (inst, size) = (&self.source[piece], self.source.piece_type(piece).bytes());
        let at = |offset| {
            let op = if inst.ty == Type::Void { Op::Store { offset } } else { Op::Load { offset } };
            self.users[inst.args[0]].iter().copied().take(SEARCHED).find(|&other| {
                self.source[other].op == op
                    && self.source[other].args[1] == inst.args[1]
                    && self.source.piece_type(other).bytes() == size
            })
        };
        let pieces: Values =
            (start..start + width).step_by(size as usize).map(at).collect::<Option<_>>()?;
        (pieces.contains(&piece) && pieces.is_sorted()).then_some(pieces)
    }

    /// Moves 16 bytes for each lane, and transposes them.
    fn in_fours(&mut self, place: Place, pieces: [Value; 4], is_load: bool) {
        let (base, index, scale) = self.for_gather(place.address, place.near);
        let stored = pieces.iter().filter(|_| !is_load);
        let stored: Values = stored.map(|&it| self.varying(self.source[it].args[2])).collect();
        let types = pieces.map(|it| self.source[it].ty);
        let is_full = self.out.compare_imm(IntCC::Equal, place.mask, self.full_mask());
        let loaded = self.out.choose(is_full, |out, is_full| {
            let whole = [&[base, index], &stored[..]].concat();
            match (is_load, is_full) {
                (true, true) => {
                    let four = out.emit(Op::GatherFour { scale }, Type::Void, &whole);
                    (0..4)
                        .map(|at| out.emit(Op::OfFour(at), types[usize::from(at)], &[four]))
                        .collect()
                }
                (false, true) => {
                    out.effect(Op::ScatterFour { scale }, &whole);
                    Values::new()
                }
                (_, false) => {
                    let singles = (0..4).filter_map(|at| {
                        let base = out.iadd_imm(base, 4 * at as u64);
                        if is_load {
                            return Some(out.emit(
                                Op::Gather { scale, probes: false },
                                types[at],
                                &[place.mask, base, index],
                            ));
                        }
                        out.effect(
                            Op::Scatter { scale, probes: false },
                            &[place.mask, base, index, stored[at]],
                        );
                        None
                    });
                    singles.collect()
                }
            }
        });
        pieces.iter().zip(loaded).for_each(|(&piece, value)| self.define(piece, value));
    }
}
