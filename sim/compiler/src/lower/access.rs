//! Accesses to memory. Each is described once, and then made piece by piece.

use spirv::StorageClass;
use zesim_contract::context::ARGUMENTS;
use zesim_contract::{Access, AccessKind, Provenance, Space};

use super::lowerer::Lowerer;
use super::state::{Origin, Piece, Pointer, cover};
use crate::decode::types::{Leaf, stored_size};
use crate::ir::{Marker, Op, Type, Value};
use crate::ops::Components;

/// What an instruction says of its access, besides where it goes.
#[derive(Clone, Copy, Default)]
pub(super) struct Manner {
    /// 0 if nothing is claimed.
    pub(super) alignment: u32,
    pub(super) is_volatile: bool,
    /// The scope and semantics of an atomic access.
    pub(super) atomic: Option<[Value; 2]>,
    pub(super) is_asynchronous: bool,
}

impl Manner {
    pub(super) fn aligned(alignment: u64) -> Self {
        Self { alignment: alignment as u32, ..Self::default() }
    }
}

/// A pointer through which an access has been described.
pub(super) struct Opened<'p> {
    pub(super) pointer: &'p Pointer,
    /// Unless the variable is in registers, or cannot change.
    pub(super) access: Option<Value>,
}

/// The bytes from the start of a value to the end of its last scalar.
fn extent(leaves: &[Leaf]) -> u64 {
    leaves.last().map_or(0, |leaf| leaf.offset + stored_size(leaf.scalar))
}

impl Lowerer<'_, '_> {
    pub(super) fn space(&self, pointer: &Pointer) -> Option<Space> {
        let origin = pointer.origin.as_ref();
        match self.module.types.pointer(pointer.ty).map(|(class, _)| class) {
            _ if origin.is_some_and(|origin| origin.is_constant) => Some(Space::Constant),
            Ok(StorageClass::UniformConstant) => Some(Space::Constant),
            _ if let Some(space) = origin.and_then(|origin| origin.space) => Some(space),
            Ok(StorageClass::Workgroup) => Some(Space::Local),
            Ok(StorageClass::CrossWorkgroup) => Some(Space::Global),
            _ => None,
        }
    }

    /// Describes an access of `size` bytes, for the checks to see and for its pieces to name.
    pub(super) fn describe(
        &mut self,
        pointer: &Pointer,
        size: Value,
        kind: AccessKind,
        manner: Manner,
    ) -> Value {
        let origin = pointer.origin.as_ref();
        self.shared.accesses += 1;
        let access = Access {
            number: self.shared.accesses,
            kind,
            space: self.space(pointer),
            provenance: match origin {
                Some(Origin { object: Some(object), .. }) => Provenance::Object(object.clone()),
                Some(_) => Provenance::Argument,
                None => Provenance::Unknown,
            },
            alignment: manner.alignment.max(1),
            is_atomic: manner.atomic.is_some(),
            is_volatile: manner.is_volatile || origin.is_some_and(|origin| origin.is_volatile),
            is_asynchronous: manner.is_asynchronous,
            is_inside: origin
                .zip(self.known(size))
                .is_some_and(|(origin, size)| origin.holds(0, size)),
        };
        let none = self.word(0);
        let [scope, semantics] = manner.atomic.unwrap_or([none; 2]);
        let operands = [pointer.address, size, origin.map_or(none, |it| it.base), scope, semantics];
        self.builder.mark(Marker { access, place: self.place() }, operands)
    }

    /// Reads memory that is known to be there.
    pub(super) fn read_unchecked(&mut self, space: Space, address: Value, ty: Type) -> Value {
        let marker = Marker { access: Access::unchecked_read(space), place: self.place() };
        self.builder.read(marker, address, ty)
    }

    pub(super) fn open<'p>(
        &mut self,
        pointer: &'p Pointer,
        size: u64,
        kind: AccessKind,
        manner: Manner,
    ) -> Opened<'p> {
        self.note_use(pointer, Some(size), kind.writes());
        let is_fixed = pointer.origin.as_ref().is_some_and(|origin| {
            let is_read_only = matches!(origin.space, Some(Space::Argument | Space::Constant));
            is_read_only && !kind.writes() && origin.holds(0, size)
        });
        let size = self.word(size);
        let is_in_memory = !is_fixed && !self.is_in_registers(pointer);
        Opened { pointer, access: is_in_memory.then(|| self.describe(pointer, size, kind, manner)) }
    }

    pub(super) fn read_piece(&mut self, opened: &Opened<'_>, (offset, ty): Piece) -> Value {
        if let Some(value) = self.read_registers(opened.pointer, (offset, ty)) {
            return value;
        }
        let (address, offset) = self.displaced(opened.pointer, offset);
        if let Some(access) = opened.access {
            return self.builder.emit(Op::Load { offset }, ty, &[access, address]);
        }
        match self.builder.with_constant(crate::ir::Binary::Add, address) {
            Some((base, start)) if self.builder.func[base].op == Op::Context && ty.bits() >= 32 => {
                debug_assert!(start >= ARGUMENTS as u64);
                self.builder
                    .leaf(Op::Field { offset: start as i32 + offset, bits: ty.bits() as u8 }, ty)
            }
            _ => self.builder.emit(Op::LoadFixed { offset }, ty, &[address]),
        }
    }

    pub(super) fn write_piece(&mut self, opened: &Opened<'_>, offset: u64, value: Value) {
        match opened.access {
            Some(access) => {
                let (address, offset) = self.displaced(opened.pointer, offset);
                self.builder.effect(Op::Store { offset }, &[access, address, value]);
            }
            None => self.write_registers(opened.pointer, offset, value),
        }
    }

    fn displaced(&mut self, pointer: &Pointer, offset: u64) -> (Value, i32) {
        match offset {
            ..0x1000_0000 => (pointer.address, offset as i32),
            _ => (self.advance(pointer.address, offset), 0),
        }
    }

    fn read_leaf(&mut self, opened: &Opened<'_>, Leaf { scalar, offset }: Leaf) -> Value {
        let (ty, size) = (scalar.machine_type(), stored_size(scalar));
        let bits = if size == u64::from(ty.bytes()) {
            self.note_piece(opened.pointer, (offset, ty));
            self.read_piece(opened, (offset, ty))
        } else {
            cover(offset, offset + size).fold(self.word(0), |bits, piece| {
                let part = self.read_piece(opened, piece);
                let part = self.resize(part, Type::I64);
                let part = self.builder.ishl_imm(part, (piece.0 - offset) * 8);
                self.builder.bor(bits, part)
            })
        };
        self.narrow(bits, scalar)
    }

    pub(super) fn write_leaf(
        &mut self,
        opened: &Opened<'_>,
        Leaf { scalar, offset }: Leaf,
        value: Value,
    ) {
        let (ty, size) = (scalar.machine_type(), stored_size(scalar));
        if size == u64::from(ty.bytes()) {
            self.note_piece(opened.pointer, (offset, ty));
            return self.write_piece(opened, offset, value);
        }
        for (start, ty) in cover(offset, offset + size) {
            let part = self.builder.ushr_imm(value, (start - offset) * 8);
            let part = self.resize(part, ty);
            self.write_piece(opened, start, part);
        }
    }

    pub(super) fn read(
        &mut self,
        pointer: &Pointer,
        leaves: &[Leaf],
        manner: Manner,
    ) -> Components {
        let opened = self.open(pointer, extent(leaves), AccessKind::Read, manner);
        leaves.iter().map(|&leaf| self.read_leaf(&opened, leaf)).collect()
    }

    pub(super) fn write(
        &mut self,
        pointer: &Pointer,
        leaves: &[Leaf],
        values: &[Value],
        manner: Manner,
    ) {
        let opened = self.open(pointer, extent(leaves), AccessKind::Write, manner);
        let words = self.constant_words(leaves, values).unwrap_or_default();
        for (offset, &word) in (0..).step_by(4).zip(&words) {
            let word = self.number(Type::I32, word.into());
            self.write_piece(&opened, offset, word);
        }
        let rest = leaves.iter().zip(values).skip(4 * words.len());
        rest.for_each(|(&leaf, &value)| self.write_leaf(&opened, leaf, value));
    }

    /// `memset` arrives as a constant array of bytes, which says nothing of how its target is used.
    fn constant_words(&self, leaves: &[Leaf], values: &[Value]) -> Option<Vec<u32>> {
        let byte = |(index, (leaf, &value)): (u64, (&Leaf, &Value))| {
            let is_byte = leaf.offset == index && stored_size(leaf.scalar) == 1;
            self.known(value).filter(|_| is_byte).map(|bits| bits as u8)
        };
        let bytes: Vec<u8> =
            (0..).zip(leaves.iter().zip(values)).map(byte).collect::<Option<_>>()?;
        Some(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
    }
}
