//! Gathers, scatters and blocks, in the forms that each generation of devices has for them.

use spirv::{Op, StorageClass};

use super::arguments::Arguments;
use super::surface::Target;
use crate::decode::Instruction;
use crate::decode::types::Leaf;
use crate::error::{Result, bail, ensure};
use crate::ir::Type::I64;
use crate::ir::Value;
use crate::lower::access::Manner;
use crate::lower::lowerer::Lowerer;
use crate::lower::state::{Pointer, Vector};
use crate::ops::{Direction, Scalar, Shape, Surface};

/// Where a message goes: to `start + offset * scale`, for each offset whose predicate is set.
pub(super) struct Addresses {
    pub(super) target: Target,
    pub(super) predicate: Vector,
    pub(super) offsets: Vector,
    pub(super) start: Value,
    pub(super) scale: u64,
}

/// What moves at each address. The vector has the first datum of every address, then the second.
struct Data {
    bytes: u64,
    /// How many data from the address each one lies.
    parts: Vec<u64>,
    /// The bit of a component at which its datum starts.
    shift: u64,
}

impl Data {
    fn row(bytes: u64, count: u64) -> Self {
        Self { bytes, parts: (0..count).collect(), shift: 0 }
    }
}

impl Lowerer<'_, '_> {
    /// The predicate and the offsets are these arguments.
    pub(super) fn addresses(
        &mut self,
        call: Arguments<'_>,
        target: Target,
        [predicate, offsets]: [usize; 2],
    ) -> Result<Addresses> {
        let (predicate, offsets) =
            (self.vector_argument(call, predicate)?, self.vector_argument(call, offsets)?);
        let suits = predicate.count == 1 || predicate.count >= offsets.count;
        ensure!(
            suits && predicate.scalar == Scalar::Bool,
            "the predicate does not suit the addresses"
        );
        ensure!(!offsets.scalar.is_float(), "addresses must be integers");
        Ok(Addresses { target, predicate, offsets, start: self.word(0), scale: 1 })
    }

    pub(super) fn addresses_for_turns(
        &mut self,
        addresses: Addresses,
        turns: usize,
    ) -> Result<Addresses> {
        let predicate = self.for_turns(addresses.predicate, turns)?;
        Ok(Addresses { predicate, offsets: self.for_turns(addresses.offsets, turns)?, ..addresses })
    }

    /// `distance` bytes past one of the addresses.
    pub(super) fn addressed(
        &mut self,
        addresses: &Addresses,
        index: Value,
        distance: Value,
    ) -> Result<Pointer> {
        let offset = self.component_at(&addresses.offsets, index)?;
        let offset = self.resize(offset, I64);
        let offset = self.builder.imul_imm(offset, addresses.scale);
        let offset = [addresses.start, distance]
            .into_iter()
            .fold(offset, |sum, it| self.builder.iadd(sum, it));
        self.pointer_into(addresses.target, offset)
    }

    /// `vector` is what a store writes, or what a load gives where it is masked off.
    fn scattered(
        &mut self,
        addresses: Addresses,
        data: Data,
        direction: Direction,
        vector: Vector,
    ) -> Result<Option<Vector>> {
        let (count, shape) = (addresses.offsets.count, vector.shape());
        ensure!(vector.count == count * data.parts.len(), "the data do not suit the addresses");
        ensure!(
            vector.stride() * 8 >= data.bytes * 8 + data.shift,
            "the components are too narrow for the data"
        );
        let (addresses, vector) = (
            self.addresses_for_turns(addresses, shape.components)?,
            self.for_turns(vector, shape.components)?,
        );
        let distances = data.parts.iter().map(|part| self.word(part * data.bytes)).collect();
        let distances =
            self.for_turns(Vector::held(Scalar::Int(64), distances), shape.components)?;
        let is_plain = vector.stride() == data.bytes;
        let datum = if is_plain { shape.scalar } else { Scalar::Int(8 * data.bytes as u8) };
        let (leaf, manner) =
            ([Leaf { scalar: datum, offset: 0 }], Manner::aligned(data.bytes.min(4)));
        let mut turn = |this: &mut Self, index| {
            let [part, index_of_address] =
                if data.parts.len() > 1 { this.split(index, count) } else { [this.word(0), index] };
            let (is_on, own) = (
                this.component_at(&addresses.predicate, index_of_address)?,
                this.component_at(&vector, index)?,
            );
            this.when(is_on, own, |this| {
                let distance = this.component_at(&distances, part)?;
                let place = this.addressed(&addresses, index_of_address, distance)?;
                let ty = shape.scalar.machine_type();
                if direction == Direction::Load {
                    let value = this.read(&place, &leaf, manner)[0];
                    return Ok(if is_plain {
                        value
                    } else {
                        this.placed_at(value, data.shift, ty)
                    });
                }
                let bits = this.resize(own, ty.as_int());
                let moved = this.builder.ushr_imm(bits, data.shift);
                let value = if is_plain { own } else { this.resize(moved, datum.machine_type()) };
                this.write(&place, &leaf, &[value], manner);
                Ok(own)
            })
        };
        match direction {
            Direction::Load => self.generate(shape, &mut turn).map(Some),
            Direction::Store => self
                .count_up(shape.components, &mut |this, index| turn(this, index).map(drop))
                .map(|()| None),
        }
    }

    fn placed_at(&mut self, value: Value, shift: u64, ty: crate::ir::Type) -> Value {
        let wide = self.resize(value, ty.as_int());
        let moved = self.builder.ishl_imm(wide, shift);
        self.resize(moved, ty)
    }

    /// Moves the whole vector at the first address.
    fn whole_block(
        &mut self,
        addresses: &Addresses,
        direction: Direction,
        vector: Vector,
    ) -> Result<Option<Vector>> {
        let (is_on, first, manner) = (
            self.first_is_set(&addresses.predicate)?,
            self.word(0),
            Manner::aligned(vector.stride().min(4)),
        );
        if direction == Direction::Store {
            return self
                .only_if(is_on, |this| {
                    let to = this.addressed(addresses, first, first)?;
                    this.store_vector(vector, &to, manner)
                })
                .map(|()| None);
        }
        if self.known(is_on) == Some(1) {
            let from = self.addressed(addresses, first, first)?;
            return self.load_vector(vector.shape(), &from, manner).map(Some);
        }
        let vector = self.changeable(vector)?;
        let (vector, to) = self.in_memory(vector)?;
        self.only_if(is_on, |this| {
            let from = this.addressed(addresses, first, first)?;
            this.move_bytes([&to, &from], vector.bytes(), [Manner::default(), manner]);
            Ok(())
        })?;
        Ok(Some(vector))
    }

    /// A store's data, or a load's old value.
    pub(super) fn payload(
        &mut self,
        call: Arguments<'_>,
        direction: Direction,
        stored: usize,
        old: Option<usize>,
    ) -> Result<Vector> {
        match direction {
            Direction::Load => self.old_value(call, old),
            Direction::Store => self.vector_argument(call, stored),
        }
    }

    /// The arguments that loads, stores and atomic operations of the cache have in common.
    pub(super) fn cached_addresses(
        &mut self,
        call: Arguments<'_>,
        target: Target,
    ) -> Result<Addresses> {
        let (scale, start) =
            (self.constant_argument(call, 4)?, self.number_argument(call, 5, true)?);
        Ok(Addresses { start, scale, ..self.addresses(call, target, [0, 10])? })
    }

    /// The bytes of a datum, and the bit of its component at which it starts.
    pub(super) fn datum_size(&mut self, call: Arguments<'_>, index: usize) -> Result<(u64, u64)> {
        Ok(match self.constant_argument(call, index)? {
            code @ 1..=4 => (1 << (code - 1), 0),
            5 => (1, 0),
            6 => (2, 0),
            7 => (2, 16),
            code => bail!("ESIMD's data size {code} is not supported"),
        })
    }

    pub(super) fn cached_message(
        &mut self,
        call: Arguments<'_>,
        surface: Surface,
        direction: Direction,
    ) -> Result<Option<Vector>> {
        let target =
            self.target(surface, call, if direction == Direction::Load { 11 } else { 12 })?;
        let (addresses, vector) =
            (self.cached_addresses(call, target)?, self.payload(call, direction, 11, Some(12))?);
        let (bytes, shift) = self.datum_size(call, 6)?;
        let count = match self.constant_argument(call, 7)? {
            code @ 1..=4 => code,
            code @ 5..=8 => 8 << (code - 5),
            code => bail!("ESIMD's vector size {code} is not supported"),
        };
        let is_transposed = self.constant_argument(call, 8)? == 2;
        if is_transposed && vector.bytes() == bytes * count {
            return self.whole_block(&addresses, direction, vector);
        }
        ensure!(!is_transposed || addresses.offsets.count == 1, "a block has one address");
        self.scattered(addresses, Data { shift, ..Data::row(bytes, count) }, direction, vector)
    }

    /// The addresses of an older message to a surface. A load has its predicate last.
    fn indexed_addresses(
        &mut self,
        call: Arguments<'_>,
        direction: Direction,
    ) -> Result<(Addresses, u64)> {
        let first = usize::from(direction == Direction::Store);
        let target = self.target(Surface::Indexed, call, first + 2)?;
        let addresses =
            self.addresses(call, target, [if first == 0 { 5 } else { 0 }, first + 4])?;
        let start = self.number_argument(call, first + 3, false)?;
        Ok((Addresses { start, ..addresses }, self.constant_argument(call, first)?))
    }

    pub(super) fn scattered_message(
        &mut self,
        call: Arguments<'_>,
        surface: Surface,
        direction: Direction,
    ) -> Result<Option<Vector>> {
        let (addresses, logarithm, vector) = if surface == Surface::Flat {
            (
                self.addresses(call, Target::Flat, [0, 2])?,
                self.constant_argument(call, 1)?,
                self.payload(call, direction, 3, Some(3))?,
            )
        } else {
            let (addresses, logarithm) = self.indexed_addresses(call, direction)?;
            (addresses, logarithm, self.payload(call, direction, 6, None)?)
        };
        ensure!(logarithm <= 3, "an address has at most 8 blocks");
        let (blocks, scalar) = (1 << logarithm, vector.scalar);
        if surface == Surface::Flat && vector.stride() >= 4 {
            return self.scattered(
                addresses,
                Data::row(vector.stride(), blocks),
                direction,
                vector,
            );
        }
        // The blocks are bytes, and those of one address share a component.
        let width = vector.bytes() * 8 / addresses.offsets.count as u64;
        ensure!([8, 16, 32, 64].contains(&width), "the data do not suit the addresses");
        let vector = self.reinterpreted(vector, Scalar::Int(width as u8))?;
        let result = self.scattered(addresses, Data::row(blocks, 1), direction, vector)?;
        result.map(|it| self.reinterpreted(it, scalar)).transpose()
    }

    pub(super) fn channel_message(
        &mut self,
        call: Arguments<'_>,
        surface: Surface,
        direction: Direction,
    ) -> Result<Option<Vector>> {
        let (addresses, mask, vector) = if surface == Surface::Flat {
            let addresses = Addresses {
                start: self.number_argument(call, 3, false)?,
                ..self.addresses(call, Target::Flat, [0, 4])?
            };
            (
                addresses,
                self.constant_argument(call, 1)?,
                self.payload(call, direction, 5, Some(5))?,
            )
        } else {
            let (addresses, mask) = self.indexed_addresses(call, direction)?;
            (addresses, mask, self.payload(call, direction, 6, None)?)
        };
        // The mask has the channels that move, although the intrinsic's description says the opposite.
        let parts = (0..4).filter(|channel| mask >> channel & 1 == 1).collect();
        self.scattered(addresses, Data { bytes: 4, parts, shift: 0 }, direction, vector)
    }

    pub(super) fn block_message(
        &mut self,
        call: Arguments<'_>,
        surface: Surface,
        direction: Direction,
        unit: u8,
    ) -> Result<Option<Vector>> {
        let offset = match (surface, direction) {
            (Surface::Flat, _) => 0,
            (_, Direction::Store) => 1,
            (_, Direction::Load) => 2,
        };
        let (target, offsets) =
            (self.target(surface, call, offset.max(1) - 1)?, self.vector_argument(call, offset)?);
        let predicate =
            Vector::held(Scalar::Bool, [self.number(Scalar::Bool.machine_type(), 1)][..].into());
        let addresses =
            Addresses { target, predicate, offsets, start: self.word(0), scale: unit.into() };
        let vector = self.payload(call, direction, offset + 1, None)?;
        self.whole_block(&addresses, direction, vector)
    }

    /// Of all the messages that a descriptor can encode, only the blocks at a 64-bit address.
    pub(super) fn raw_message(
        &mut self,
        call: Arguments<'_>,
        direction: Direction,
    ) -> Result<Option<Vector>> {
        const DATA_PORT: u64 = 12;
        const ROWS_OF_32_BYTES: u64 = 3;
        let (unit, descriptor) = (self.constant_argument(call, 5), self.constant_argument(call, 7));
        let (vector, header) =
            (self.payload(call, direction, 9, Some(9))?, self.vector_argument(call, 8)?);
        let kind = if direction == Direction::Load { 0x14 } else { 0x15 };
        let is_block = |bits: u64| {
            bits >> 14 & 0x1f == kind
                && bits >> 11 & 3 == ROWS_OF_32_BYTES
                && 16 << (bits >> 8 & 7) == vector.bytes()
        };
        ensure!(
            unit == Ok(DATA_PORT) && descriptor.is_ok_and(is_block),
            "ESIMD's raw messages are not supported, apart from blocks at a 64-bit address"
        );
        let (predicate, offsets) =
            (self.vector_argument(call, 2)?, self.reinterpreted(header, Scalar::Int(64))?);
        let addresses =
            Addresses { target: Target::Flat, predicate, offsets, start: self.word(0), scale: 1 };
        self.whole_block(&addresses, direction, vector)
    }

    /// `OpMaskedGatherINTEL` or `OpMaskedScatterINTEL`.
    pub(in crate::lower) fn masked(&mut self, instruction: Instruction<'_>) -> Result<()> {
        let is_load = instruction.op == Op::MaskedGatherINTEL;
        let call = Arguments { ids: instruction.words, result: instruction.word(0)? };
        let pointers = if is_load { 2 } else { 1 };
        let element = self
            .typed_vector(call.id(pointers)?)
            .and_then(|it| self.module.types.member(it.0, 0))?
            .0;
        let is_local = self.is_esimd() && self.points_into(element, StorageClass::Workgroup);
        let addresses = self.addresses(
            call,
            if is_local { Target::Local } else { Target::Flat },
            [pointers + 2, pointers],
        )?;
        if !is_load {
            let vector = self.vector_argument(call, 0)?;
            return self
                .scattered(addresses, Data::row(vector.stride(), 1), Direction::Store, vector)
                .map(drop);
        }
        let (mut fill, Shape { components, .. }) =
            (self.vector_argument(call, 5)?, self.shape_of(call.result)?);
        if fill.count == 1 {
            fill = Vector::held(
                fill.scalar,
                smallvec::smallvec![self.components(&fill)[0]; components],
            );
        }
        let result =
            self.scattered(addresses, Data::row(fill.stride(), 1), Direction::Load, fill)?;
        result.map_or(Ok(()), |vector| self.define_vector(call.result, call.id(1)?, vector))
    }
}
