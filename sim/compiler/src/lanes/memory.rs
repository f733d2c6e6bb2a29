//! Loads, stores and atomic operations, each in the cheapest form that its addresses allow.

use zesim_contract::context::SINK;
use zesim_contract::{Provenance, Space, Target};

use super::each::{TAKE_RESULT, each_or_all, element};
use super::widener::{Address, Widener};
use crate::ir::Type::{I32, I64};
use crate::ir::{Builder, Combine, IntCC, Op, Span, Type, Update, Value, Values};

/// Where one piece of an access lies, and who makes it.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) mask: Value,
    pub(super) address: Address,
    /// Whether only this thread can reach the memory.
    is_own: bool,
    is_private: bool,
    pub(super) near: Option<Value>,
    /// Whether the address's base is the start of a variable that one row holds.
    is_in_table: bool,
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

    pub(super) fn place(&mut self, piece: Value, offset: i32) -> Place {
        let (access, pointer) = (self.source[piece].args[0], self.source[piece].args[1]);
        let (Op::Access(marker) | Op::CheckedAccess(marker, _)) = self.source[access].op else {
            unreachable!("a piece names its access");
        };
        let described = &self.out.func.tables.markers[marker as usize].access;
        let is_own = matches!(described.space, Some(Space::Local | Space::Private));
        let is_near = is_own && !matches!(described.provenance, Provenance::Unknown);
        let is_private = described.space == Some(Space::Private);
        let row = 4 * u64::from(self.variant.lanes());
        let is_table = matches!(&described.provenance, Provenance::Object(it) if it.size <= row)
            && !(is_private || described.is_atomic);
        let origin = (is_near || is_table).then(|| self.address(self.source[access].args[2]));
        let mut address = match self.redirected.get(&access) {
            Some(&base) => Address { base, stride: 0, index: None },
            None => self.address(pointer),
        };
        address.base = self.out.iadd_imm(address.base, i64::from(offset) as u64);
        let near = origin.filter(|origin| origin.index.is_none()).map(|origin| origin.base);
        let is_in_table = is_table && near == Some(address.base);
        Place { mask: self.as_held(access), address, is_own, is_private, near, is_in_table }
    }

    pub(super) fn load(&mut self, place: Place, ty: Type, is_uniform: bool) -> Value {
        let Place { mask, address, is_own, near, .. } = place;
        let size = u64::from(ty.bytes());
        if place.is_single() && (is_uniform || mask == self.mask) {
            let address = self.unless_left_out(place);
            return self.out.emit(Op::LoadOne, ty, &[address]);
        }
        if place.is_row_of(size) {
            return self.out.emit(Op::LoadRow { is_own }, ty, &[mask, address.base]);
        }
        if let Some(value) = self.look_up(place, ty).or_else(|| self.gather_bytes(place, ty)) {
            return value;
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

    /// Picks elements out of a small table that is loaded whole. Unused bytes follow every variable.
    fn look_up(&mut self, place: Place, ty: Type) -> Option<Value> {
        let Address { base, stride: 0, index: Some(index) } = place.address else { return None };
        let suits = ty.bits() == 32 && index.scale == 4 && self.out.type_of(index.value) == I32;
        (place.is_in_table && suits && self.variant.target == Target::Simd).then_some(())?;
        let (full, lanes) = (self.out.word(self.full_mask()), self.out.spread(index.value));
        let table = self.out.emit(Op::LoadRow { is_own: true }, ty, &[full, base]);
        Some(self.out.emit(Op::Shuffle, ty, &[table, lanes]))
    }

    /// Gathers the aligned word around each byte, which lies in the same page.
    fn gather_bytes(&mut self, place: Place, ty: Type) -> Option<Value> {
        let suits =
            ty == Type::I8 && !place.is_row_of(u64::MAX) && self.variant.has_small_allocations;
        (suits && self.variant.target == Target::Simd).then_some(())?;
        let (base, index, scale) = self.for_gather(place.address, place.near);
        let (out, whole) = (&mut self.out, u64::from(scale).min(4));
        let (excess, start) = (out.band_imm(base, 3), out.band_imm(base, !3));
        // An index counts in steps of `whole` bytes within a word, and the base may add less than a step.
        let (steps, rest) =
            (out.ushr_imm(excess, whole.ilog2().into()), out.band_imm(excess, whole - 1));
        let steps = out.resize(steps, out.type_of(index));
        let position = out.iadd(index, steps);
        let (word, within) =
            (out.band_imm(position, !(4 / whole - 1)), out.band_imm(position, 4 / whole - 1));
        let word = out.spread(word);
        let words = out.emit(Op::Gather { scale, probes: false }, I32, &[place.mask, start, word]);
        let [within, rest] = [within, rest].map(|it| out.resize(it, I32));
        let [within, rest] =
            [(within, 8 * whole), (rest, 8)].map(|(it, bits)| out.imul_imm(it, bits));
        let shift = out.iadd(within, rest);
        let moved = out.ushr(words, shift);
        Some(out.resize(moved, ty))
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

    pub(super) fn store(&mut self, place: Place, value: Value) {
        let Place { mask, address, is_own, near, .. } = place;
        let ty = self.out.type_of(value);
        if place.is_single() {
            let last = self.out.emit(Op::Highest, I64, &[self.mask]);
            let (value, address) =
                (self.out.emit(Op::ReadLane, ty, &[value, last]), self.unless_left_out(place));
            return self.out.effect(Op::StoreOne, &[address, value]);
        }
        let (value, size) = (self.out.spread(value), u64::from(ty.bytes()));
        if place.is_row_of(size) {
            // What lies in the private memory of a lane without a work-item does not matter.
            let has_all = place.is_private && self.mask == self.masks[0];
            let value = if is_own && !has_all { self.over_old(place, value) } else { value };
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

    pub(super) fn atomic(&mut self, piece: Value, update: Update) {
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
        // An update that takes no lock is over so soon that the loop around it would count.
        let all =
            (place.is_own && self.variant.target == Target::Simd).then(|| self.variant.lanes());
        each_or_all(&mut self.out, place.mask, all, &operands, |out, own| {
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
