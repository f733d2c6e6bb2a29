//! Loads, stores and atomic operations, each in the cheapest form that its addresses allow.

use zesim_contract::context::SINK;
use zesim_contract::{Provenance, Space, Target};

use super::each::{TAKE_RESULT, each_with, element};
use super::widener::{Address, Widener};
use crate::ir::Type::I64;
use crate::ir::{Builder, Combine, IntCC, Op, Span, Type, Update, Value, Values};

/// Where one piece of an access lies, and who makes it.
#[derive(Clone, Copy)]
struct Place {
    mask: Value,
    address: Address,
    /// Whether only this thread can reach the memory.
    is_own: bool,
    near: Option<Value>,
}

impl Place {
    fn is_single(&self) -> bool {
        self.address.stride == 0 && self.address.index.is_none()
    }

    fn is_row_of(&self, stride: u64) -> bool {
        self.address.stride == stride && self.address.index.is_none()
    }
}

impl Widener<'_> {
    /// The lanes that make an access.
    pub(super) fn access_mask(&mut self, access: Value) -> Value {
        let mask = self.as_held(access);
        let Some(&address) = self.redirected.get(&access) else { return mask };
        let (sink, none) = (self.out.context_address(SINK), self.out.word(0));
        let is_left_out = self.out.compare(IntCC::Equal, address, sink);
        self.out.select(is_left_out, none, mask)
    }

    fn place(&mut self, piece: Value, offset: i32) -> Place {
        let (access, pointer) = (self.source[piece].args[0], self.source[piece].args[1]);
        let (Op::Access(marker) | Op::CheckedAccess(marker, _)) = self.source[access].op else {
            unreachable!("a piece names its access");
        };
        let described = &self.out.func.tables.markers[marker as usize].access;
        let is_own = matches!(described.space, Some(Space::Local | Space::Private));
        let is_near = is_own && !matches!(described.provenance, Provenance::Unknown);
        let origin = is_near.then(|| self.address(self.source[access].args[2]));
        let mut address = match self.redirected.get(&access) {
            Some(&base) => Address { base, stride: 0, index: None },
            None => self.address(pointer),
        };
        address.base = self.out.iadd_imm(address.base, i64::from(offset) as u64);
        let near = origin.filter(|origin| origin.index.is_none()).map(|origin| origin.base);
        Place { mask: self.as_held(access), address, is_own, near }
    }

    pub(super) fn memory(&mut self, piece: Value) {
        let inst = &self.source[piece];
        match inst.op {
            _ if self.held[piece].is_some() => {}
            Op::Load { offset } | Op::Store { offset } if self.in_fours(piece, offset) => {}
            Op::Load { offset } => {
                let place = self.place(piece, offset);
                let value = self.load(place, inst.ty, self.is_uniform(piece));
                self.define(piece, value);
            }
            Op::Store { offset } => {
                let (place, value) = (self.place(piece, offset), self.value(inst.args[2]));
                self.store(place, value);
            }
            Op::Atomic(update) => self.atomic(piece, update),
            _ => unreachable!("not an access to memory"),
        }
    }

    fn load(&mut self, place: Place, ty: Type, is_uniform: bool) -> Value {
        let Place { mask, address, is_own, near } = place;
        let size = u64::from(ty.bytes());
        if place.is_single() && (is_uniform || mask == self.mask) {
            let address = self.unless_left_out(place);
            return self.out.emit(Op::LoadOne, ty, &[address]);
        }
        if place.is_row_of(size) {
            return self.out.emit(Op::LoadRow { is_own }, ty, &[mask, address.base]);
        }
        let (base, index, scale) = self.for_gather(address, near);
        let gather =
            Op::Gather { scale, probes: address.stride == 0 && self.variant.has_small_allocations };
        if !place.is_row_of(size.wrapping_neg()) {
            return self.out.emit(gather, ty, &[mask, base, index]);
        }
        let (is_full, full, start, last) = self.backwards(place);
        self.out.choose(is_full, |out, is_full| {
            let value = if is_full {
                let row = out.emit(Op::LoadRow { is_own }, ty, &[full, start]);
                out.emit(Op::Butterfly(last), ty, &[row])
            } else {
                out.emit(gather, ty, &[mask, base, index])
            };
            Values::from_elem(value, 1)
        })[0]
    }

    /// One address, or the sink if a check has left the access out.
    fn unless_left_out(&mut self, place: Place) -> Value {
        if place.mask == self.mask {
            return place.address.base;
        }
        let sink = self.out.context_address(SINK);
        self.out.select(place.mask, place.address.base, sink)
    }

    /// For a row that runs backwards: whether its mask is full, that mask, its start and last lane.
    fn backwards(&mut self, place: Place) -> (Value, Value, Value, u32) {
        let (full, last) = (self.out.word(self.full_mask()), self.variant.lanes() - 1);
        let start =
            self.out.iadd_imm(place.address.base, place.address.stride.wrapping_mul(last.into()));
        (self.out.compare(IntCC::Equal, place.mask, full), full, start, last)
    }

    fn store(&mut self, place: Place, value: Value) {
        let Place { mask, address, is_own, near } = place;
        let ty = self.out.type_of(value);
        if place.is_single() {
            let last = self.out.emit(Op::Highest, I64, &[self.mask]);
            let (value, address) =
                (self.out.emit(Op::ReadLane, ty, &[value, last]), self.unless_left_out(place));
            return self.out.effect(Op::StoreOne, &[address, value]);
        }
        let (value, size) = (self.out.spread(value), u64::from(ty.bytes()));
        if place.is_row_of(size) {
            let value = if is_own { self.over_old(place, value) } else { value };
            return self.out.effect(Op::StoreRow { is_own }, &[mask, address.base, value]);
        }
        let (base, index, scale) = self.for_gather(address, near);
        let scatter = Op::Scatter {
            scale,
            probes: address.stride == 0 && self.variant.has_small_allocations,
        };
        if !place.is_row_of(size.wrapping_neg()) {
            return self.out.effect(scatter, &[mask, base, index, value]);
        }
        let (is_full, full, start, last) = self.backwards(place);
        self.out.choose(is_full, |out, is_full| {
            if is_full {
                let row = out.emit(Op::Butterfly(last), ty, &[value]);
                let row = out.spread(row);
                out.effect(Op::StoreRow { is_own }, &[full, start, row]);
            } else {
                out.effect(scatter, &[mask, base, index, value]);
            }
            Values::new()
        });
    }

    /// A row's new contents. That is quicker than a masked store, where no other thread can mind.
    fn over_old(&mut self, place: Place, value: Value) -> Value {
        let (row, ty) = ([place.mask, place.address.base], self.out.type_of(value));
        let (old, is_stored) =
            (self.out.emit(Op::LoadRow { is_own: true }, ty, &row), self.in_mask(place.mask));
        self.out.select(is_stored, value, old)
    }

    /// The pieces of this one's access that make an aligned run of four 32-bit elements with it.
    fn four(&self, piece: Value, offset: i32) -> Option<[Value; 4]> {
        let inst = &self.source[piece];
        let is_load = matches!(inst.op, Op::Load { .. });
        let at = |offset| {
            let op = if is_load { Op::Load { offset } } else { Op::Store { offset } };
            self.users[inst.args[0]].iter().copied().take(64).find(|&other| {
                let other = &self.source[other];
                let ty = if is_load {
                    other.ty
                } else {
                    self.source[other.args[other.args.len() - 1]].ty
                };
                other.op == op && other.args[1] == inst.args[1] && ty.bits() == 32
            })
        };
        let pieces = [0, 4, 8, 12].map(|step| at((offset & !15) + step));
        let pieces = [pieces[0]?, pieces[1]?, pieces[2]?, pieces[3]?];
        (pieces.contains(&piece) && pieces.is_sorted()).then_some(pieces)
    }

    /// Moves 16 bytes for each lane and transposes them. Returns false if the piece is not for that.
    fn in_fours(&mut self, piece: Value, offset: i32) -> bool {
        let is_load = matches!(self.source[piece].op, Op::Load { .. });
        let is_apt =
            self.variant.target == Target::Simd && !self.is_uniform(self.source[piece].args[1]);
        let Some(pieces) = self.four(piece, offset).filter(|_| is_apt) else { return false };
        // The values of a store are all there only at its last piece.
        if !is_load && piece != pieces[3] {
            return true;
        }
        let place = self.place(piece, offset & !15);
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
        true
    }

    fn atomic(&mut self, piece: Value, update: Update) {
        let (place, inst) = (self.place(piece, 0), &self.source[piece]);
        let mut operands: Values =
            inst.args[2..].iter().map(|&operand| self.value(operand)).collect();
        let is_used = !self.users[piece].is_empty();
        // Nobody can tell whether integers were combined before or after they reached the memory.
        if let Update::Combine(combine) = update
            && place.is_single()
            && !is_used
            && !inst.ty.is_float()
        {
            let total = self.fold(combine, Span::All, operands[0], place.mask);
            let address = self.unless_left_out(place);
            update_one(&mut self.out, update, address, &[total], place.is_own);
            return;
        }
        let (base, index, scale) = self.for_gather(place.address, place.near);
        operands.insert(0, index);
        each_with(&mut self.out, place.mask, &operands, |out, own| {
            let address = element(out, base, own[0], scale);
            Some(update_one(out, update, address, &own[1..], place.is_own)).filter(|_| is_used)
        });
        let old = self.out.emit(TAKE_RESULT, inst.ty, &[]);
        self.define(piece, old);
    }
}

/// Returns the old value.
fn update_one(
    out: &mut Builder,
    update: Update,
    address: Value,
    operands: &[Value],
    is_own: bool,
) -> Value {
    let ty = out.type_of(operands[0]);
    let updated = |out: &mut Builder, old: Value| match update {
        Update::Exchange => operands[0],
        Update::Combine(combine) => out.combine(combine, old, operands[0]),
        Update::CompareExchange => {
            let is_expected = out.compare(IntCC::Equal, old, operands[1]);
            out.select(is_expected, operands[0], old)
        }
    };
    let has_instruction = match update {
        Update::Combine(combine) => combine == Combine::Add && !ty.is_float(),
        Update::Exchange | Update::CompareExchange => true,
    };
    if has_instruction && !is_own {
        return out.emit(Op::AtomicOne(update), ty, &[&[address], operands].concat());
    }
    let first = out.emit(Op::LoadOne, ty, &[address]);
    if is_own {
        let new = updated(out, first);
        out.effect(Op::StoreOne, &[address, new]);
        return first;
    }
    let [attempt, change, done] = [(); 3].map(|()| out.create_block());
    let old = out.append_block_param(attempt, ty);
    out.jump(attempt, &[first]);
    out.switch_to_block(attempt);
    let new = updated(out, old);
    let [old_bits, new_bits] = [old, new].map(|it| out.bitcast(ty.as_int(), it));
    // Most minima and maxima change nothing, and need not take the cache line.
    let is_same = out.compare(IntCC::Equal, old_bits, new_bits);
    out.brif(is_same, done, &[], change, &[]);
    out.switch_to_block(change);
    let seen = out.emit(
        Op::AtomicOne(Update::CompareExchange),
        ty.as_int(),
        &[address, new_bits, old_bits],
    );
    let (has_succeeded, seen) = (out.compare(IntCC::Equal, seen, old_bits), out.bitcast(ty, seen));
    out.brif(has_succeeded, done, &[], attempt, &[seen]);
    out.switch_to_block(done);
    old
}
