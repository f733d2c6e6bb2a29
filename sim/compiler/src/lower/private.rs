//! Private variables: in the frame, in registers, or left where the host put an argument.

use std::sync::Arc;

use zesim_contract::context::FRAME_HEADER;
use zesim_contract::{AccessKind, Action, FRAME_ALIGNMENT, Object, Probe, Space, limits};
use zesim_control::Check;

use super::access::Manner;
use super::lowerer::Lowerer;
use super::state::{Home, Origin, Piece, Pointer, Private, SMALL_BYTES, Source, cover, end};
use crate::decode::Id;
use crate::error::{Result, ensure};
use crate::ir::Type::{I32, I64};
use crate::ir::{Op, Value, Variable};

impl Lowerer<'_, '_> {
    pub(super) fn new_variable(
        &mut self,
        ty: Id,
        object: Object,
        alignment: u64,
    ) -> Result<Pointer> {
        let index = self.variables.len();
        let object = Arc::new(object);
        let mut variable = Private {
            size: object.size,
            is_for_one_lane: self.only_lane.is_some(),
            ..Private::default()
        };
        let base = if let Some(Home::Registers(pieces)) = self.homes.get(index) {
            let declare = |&piece: &Piece| (piece, self.builder.declare_var(piece.1));
            variable.registers = pieces.iter().map(declare).collect();
            self.word(0)
        } else {
            let offset = self.frame.place(object.clone(), alignment.min(FRAME_ALIGNMENT));
            let limit = limits::PRIVATE_BYTES;
            ensure!(self.frame.size() <= limit, "private variables take over {limit} bytes");
            variable.object = Some(object.clone());
            self.in_frame(offset)
        };
        self.variables.push(variable);
        let origin = Origin { variable: Some(index), ..Origin::at(base, Some(object)) };
        self.forget(&origin);
        Ok(Pointer::to(ty, origin))
    }

    /// The work-item's own address for an offset among the private variables.
    pub(super) fn in_frame(&mut self, offset: u64) -> Value {
        let [frame, stride] = [Op::Frame, Op::FrameStride].map(|op| self.builder.leaf(op, I64));
        let lane = self.lane_id();
        let distance = self.builder.imul(lane, stride);
        let own = self.builder.iadd(frame, distance);
        self.advance(own, FRAME_HEADER + offset)
    }

    pub(super) fn is_in_registers(&self, pointer: &Pointer) -> bool {
        let variable = pointer.origin.as_ref().and_then(|origin| origin.variable);
        variable.is_some_and(|index| !self.variables[index].registers.is_empty())
    }

    /// Ends the life of a variable's old value, which would otherwise be kept around loops.
    pub(super) fn forget(&mut self, origin: &Origin) {
        let Origin { variable: Some(index), object: Some(object), base, .. } = origin else {
            return;
        };
        if self.variables[*index].has_cells {
            return;
        }
        let registers = self.variables[*index].registers.clone();
        let unset = self.unset(object.name.clone());
        if registers.is_empty() && self.checks(Check::Uninit) {
            let (size, word) = (self.word(object.size), self.builder.leaf(unset, I32));
            let start = Pointer::to(0, Origin::at(*base, Some(object.clone())));
            let access = self.describe(&start, size, AccessKind::Write, Manner::default());
            self.service(Action::Probe(Probe::Unset), &[access, *base, size, word]);
        }
        for ((_, ty), register) in registers {
            let value = self.builder.leaf(unset, ty);
            self.builder.def_var(register, value);
        }
    }

    /// The callee's own copy of a structure that is passed by value.
    pub(super) fn copy_parameter(&mut self, id: Id, passed: Pointer) -> Result<Pointer> {
        let index = self.variables.len();
        if let Some(Home::Argument) = self.homes.get(index) {
            self.variables.push(Private::default());
            return Ok(passed);
        }
        let content = self.module.types.get(self.module.types.pointee(passed.ty)?)?;
        let alignment = content.alignment.max(self.module.decorations.of(id).alignment.into());
        let name = self.module.name(id).map(Into::into);
        let object = Object { space: Space::Private, size: content.size, name };
        let copy = self.new_variable(passed.ty, object, alignment.next_power_of_two())?;
        let size = self.word(content.size);
        self.copy(&copy, &passed, size, [Manner::default(); 2]);
        self.variables[index].written = false;
        self.variables[index].source = match &passed.origin {
            Some(origin) if origin.space == Some(Space::Argument) => Source::Host,
            Some(Origin { variable: Some(source), .. }) => Source::Variable(*source),
            _ => Source::Elsewhere,
        };
        Ok(copy)
    }

    pub(super) fn variable_of(&mut self, origin: Option<&Origin>) -> Option<&mut Private> {
        self.variables.get_mut(origin?.variable?)
    }

    pub(super) fn escape(&mut self, origin: Option<&Origin>) {
        if let Some(variable) = self.variable_of(origin) {
            variable.escapes = true;
        }
    }

    /// Notes an access, whose size is `None` if it cannot be done piece by piece.
    pub(super) fn note_use(&mut self, pointer: &Pointer, size: Option<u64>, writes: bool) {
        let origin = pointer.origin.as_ref();
        if let Some(variable) = self.variable_of(origin) {
            variable.written |= writes;
            variable.indexed |=
                !origin.zip(size).is_some_and(|(origin, size)| origin.holds(0, size));
        }
    }

    /// Notes that a piece of this type would suit the variable.
    pub(super) fn note_piece(&mut self, pointer: &Pointer, (offset, ty): Piece) {
        if let Some(origin @ &Origin { offset: Some(start), .. }) = pointer.origin.as_ref()
            && let Some(variable) = self.variable_of(Some(origin))
            && !variable.indexed
            && variable.size <= SMALL_BYTES
        {
            variable.accesses.push((start + offset, ty));
        }
    }

    /// If the pointer's variable is in registers, those that overlap a range, and its start.
    fn registers(
        &self,
        pointer: &Pointer,
        from: u64,
        to: u64,
    ) -> Option<(Vec<(Piece, Variable)>, u64)> {
        let origin = pointer.origin.as_ref()?;
        let (all, start) = (&self.variables[origin.variable?].registers, origin.offset?);
        let overlaps = |&&(piece, _): &&_| end(piece) > start + from && piece.0 < start + to;
        (!all.is_empty()).then(|| (all.iter().filter(overlaps).copied().collect(), start + from))
    }

    /// The pieces in which a variable in registers is best copied.
    pub(super) fn register_pieces(&self, pointer: &Pointer, size: u64) -> Option<Vec<Piece>> {
        let (registers, start) = self.registers(pointer, 0, size)?;
        let mut pieces = Vec::new();
        for (piece, _) in registers {
            if piece.0 >= start && end(piece) <= start + size {
                pieces.push((piece.0 - start, piece.1));
            } else {
                pieces.extend(cover(piece.0.saturating_sub(start), (end(piece) - start).min(size)));
            }
        }
        Some(pieces)
    }

    /// The bits of a value that starts at byte `from`, as an `I64` that starts at byte `to`.
    fn realign(&mut self, value: Value, from: u64, to: u64) -> Value {
        let bits = self.resize(value, I64);
        let distance = from.abs_diff(to) * 8;
        if from >= to {
            self.builder.ishl_imm(bits, distance)
        } else {
            self.builder.ushr_imm(bits, distance)
        }
    }

    pub(super) fn read_registers(&mut self, pointer: &Pointer, wanted: Piece) -> Option<Value> {
        let (registers, start) = self.registers(pointer, wanted.0, end(wanted))?;
        if let [((offset, _), register)] = registers[..]
            && offset == start
        {
            let value = self.builder.use_var(register);
            return Some(self.resize(value, wanted.1));
        }
        let mut bits = self.word(0);
        for ((offset, _), register) in registers {
            let part = self.builder.use_var(register);
            let part = self.realign(part, offset, start);
            bits = self.builder.bor(bits, part);
        }
        Some(self.resize(bits, wanted.1))
    }

    pub(super) fn write_registers(&mut self, pointer: &Pointer, at: u64, value: Value) {
        let written = self.type_of(value);
        let (registers, start) =
            self.registers(pointer, at, end((at, written))).unwrap_or_default();
        for ((offset, ty), register) in registers {
            let mut new = value;
            if offset != start || ty.bytes() > written.bytes() {
                let ones = self.number(written.as_int(), u64::MAX);
                let mask = self.realign(ones, start, offset);
                let old = self.builder.use_var(register);
                let old = self.resize(old, I64);
                let kept = self.builder.band_not(old, mask);
                let moved = self.realign(value, start, offset);
                new = self.builder.bor(kept, moved);
            }
            let new = self.resize(new, ty);
            self.builder.def_var(register, new);
        }
    }
}
