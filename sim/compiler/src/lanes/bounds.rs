//! Compares the addresses of an access with a range that is known to be valid. Only a miss asks the
//! host, which finds the memory or reports the fault.

use std::mem::offset_of;

use zesim_contract::context::Range;
use zesim_contract::{Action, Context, FRAME_ALIGNMENT, Operand, Provenance};

use super::calls::Lanes;
use super::widener::{Address, Index, Parcel, Widener};
use crate::ir::Type::{I32, I64};
use crate::ir::{Binary, IntCC, Op, Value};

/// Rows with longer steps, and longer accesses, are compared lane by lane or left to the host.
const ROW_LIMIT: u64 = 1 << 20;

struct Bounds {
    start: Address,
    size: Value,
}

impl Widener<'_> {
    /// Returns the lanes that go on to make the access.
    pub(super) fn check_bounds(&mut self, access: Value, site: u32) -> Value {
        let [address, size, base, valid] = [0, 1, 2, 5].map(|at| self.source[access].args[at]);
        let [location, extent, origin] = [address, size, base].map(|it| self.address(it));
        let mut parcel = Parcel::default();
        [location, extent, origin].into_iter().for_each(|it| parcel.add(&mut self.out, it));
        let bytes = self.source.constant(size).filter(|&bytes| bytes < ROW_LIMIT);
        let Some((bytes, bounds)) = bytes.zip(self.bounds(site, origin, valid, location)) else {
            return self.request(site, Lanes::Each(self.mask), parcel, &[])[0];
        };
        let stride = location.stride.wrapping_sub(bounds.start.stride);
        let is_plain = bounds.start.index.is_none() && origin.index.is_none();
        let outside = match location.index {
            None if is_plain && stride.cast_signed().unsigned_abs() < ROW_LIMIT => {
                let row = |slot, stride| Operand { base: Some(slot), stride, ..Operand::default() };
                let size = Operand { constant: bytes, ..Operand::default() };
                let request = self
                    .new_request(site, vec![row(0, location.stride), size, row(3, origin.stride)]);
                let gives_address = self.is_uniform(address);
                let op = Op::GuardRow {
                    request,
                    stride: stride as i32,
                    bytes: bytes as u32,
                    gives_address,
                };
                let args = [self.mask, location.base, bounds.start.base, bounds.size, origin.base];
                let result = self.out.emit(op, I64, &args);
                if !gives_address {
                    return result;
                }
                self.redirected.insert(access, result);
                return self.mask;
            }
            Some(index) if is_plain && stride == 0 && self.is_plain_index(index) => {
                self.indexes_outside(location.base, index, bytes, &bounds)
            }
            _ => {
                let (address, start) = (self.spelt_out(location), self.spelt_out(bounds.start));
                let (offset, room) = (self.out.isub(address, start), self.room(bounds.size, bytes));
                self.out.compare(IntCC::UnsignedGreaterThanOrEqual, offset, room)
            }
        };
        let lanes = self.lanes_where(outside, self.mask);
        let are_inside = self.out.compare_imm(IntCC::Equal, lanes, 0);
        self.guard(are_inside, self.mask, site, parcel)
    }

    /// `valid` is an object's size, or the index of an argument's range.
    fn bounds(
        &mut self,
        site: u32,
        origin: Address,
        valid: Value,
        location: Address,
    ) -> Option<Bounds> {
        let site = self.out.func.tables.sites[site as usize].clone();
        let Action::Bounds { access, cache } = &site.action else { return None };
        let valid = self.source.constant(valid)?;
        let offset = |range: usize, field: usize| {
            offset_of!(Context, ranges) + range * size_of::<Range>() + field
        };
        let [start, size, lane_stride] =
            [offset_of!(Range, start), offset_of!(Range, size), offset_of!(Range, lane_stride)];
        let uniform = |base| Address { base, stride: 0, index: None };
        Some(match (&access.provenance, *cache) {
            _ if access.is_forbidden() => return None,
            (Provenance::Object(_), _) => Bounds { start: origin, size: self.out.word(valid) },
            (_, None) => {
                let [start, size] =
                    [start, size].map(|it| self.out.field(offset(valid as usize, it)));
                Bounds { start: uniform(start), size }
            }
            (_, Some(cache)) => {
                let [start, size] =
                    [start, size].map(|it| self.load_context(I64, offset(cache, it) as i32));
                let mut start = uniform(start);
                // A generic pointer may lead to each lane's own copy of a private variable.
                let is_spread = location.index.is_some_and(|it| self.out.type_of(it.value) == I64)
                    || location.stride >= FRAME_ALIGNMENT && location.stride.cast_signed() > 0;
                if access.space.is_none_or(|space| space == zesim_contract::Space::Private)
                    && is_spread
                {
                    let step = self.load_context(I32, offset(cache, lane_stride) as i32);
                    let lane = self.out.ramp(I32, 1);
                    start.index = Some(Index {
                        value: self.out.imul(lane, step),
                        is_signed: false,
                        scale: 1,
                    });
                }
                Bounds { start, size }
            }
        })
    }

    /// How many offsets an access can start at.
    fn room(&mut self, size: Value, bytes: u64) -> Value {
        let room = self.out.iadd_imm(size, 1u64.wrapping_sub(bytes));
        self.out.binary_imm(Binary::MaxS, room, 0)
    }

    fn is_plain_index(&self, index: Index) -> bool {
        self.out.type_of(index.value) == I32
            && index.scale.is_power_of_two()
            && index.scale < ROW_LIMIT
    }

    /// Turns the range into one of indexes, which is the same in every turn of a loop.
    fn indexes_outside(&mut self, base: Value, index: Index, bytes: u64, bounds: &Bounds) -> Value {
        let out = &mut self.out;
        let shift = index.scale.ilog2().into();
        let (least, most) =
            if index.is_signed { (i32::MIN as u64, i32::MAX as u64) } else { (0, u32::MAX.into()) };
        let ahead = out.isub(bounds.start.base, base);
        let rounded_up = out.iadd_imm(ahead, index.scale - 1);
        let first = out.sshr_imm(rounded_up, shift);
        let first = out.binary_imm(Binary::MaxS, first, least);
        let last = out.iadd(ahead, bounds.size);
        let last = out.iadd_imm(last, bytes.wrapping_neg());
        let last = out.sshr_imm(last, shift);
        let last = out.binary_imm(Binary::MinS, last, most);
        let span = out.isub(last, first);
        let count = out.iadd_imm(span, 1);
        let count = out.binary_imm(Binary::MaxS, count, 0);
        let count = out.binary_imm(Binary::MinS, count, u32::MAX.into());
        // With both sides moved by 2^31, the signed comparison that lanes have does for unsigned.
        let [first, count] = [first, count].map(|it| {
            let low = out.low_half(it);
            out.bxor_imm(low, 1 << 31)
        });
        let position = out.isub(index.value, first);
        out.compare(IntCC::SignedGreaterThanOrEqual, position, count)
    }
}
