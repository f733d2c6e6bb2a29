//! Vectors of any length. A long one lies in a slot of the frame, and a loop goes through it.
//!
//! A slot is free once no vector refers to it. Blocks are lowered after their dominators, so every
//! vector that is live in a block still holds its slot when that block takes one.

use std::rc::Rc;
use std::sync::Arc;

use zesim_contract::{AccessKind, Action, FRAME_ALIGNMENT, Object, Space, limits};

use super::access::Manner;
use super::lowerer::Lowerer;
use super::state::{Form, Origin, Pointer, Slot, Vector};
use crate::decode::types::{Leaf, bit_width};
use crate::error::{Result, ensure};
use crate::ir::Type::I64;
use crate::ir::{IntCC, Type, Value};
use crate::ops::{Components, Scalar, Shape};

/// Up to this many components are spelt out. OpenCL has no longer vectors.
pub(super) const SHORT: usize = 16;

/// Whether it fills its bytes, so that it is the same in a slot as in any memory.
pub(super) fn is_whole(scalar: Scalar) -> bool {
    bit_width(scalar) == scalar.machine_type().bits()
}

/// Emits the code for one index.
type Turn<'t, L, T> = &'t mut dyn FnMut(&mut L, Value) -> Result<T>;

impl Lowerer<'_, '_> {
    /// A vector whose components are yet to be written.
    pub(super) fn new_vector(&mut self, Shape { scalar, components }: Shape) -> Result<Vector> {
        let size = components as u64 * u64::from(scalar.machine_type().bytes());
        let is_free = |it: &&Rc<Slot>| Rc::strong_count(it) == 1 && it.object.size == size;
        let slot = match self.slots.iter().find(is_free) {
            Some(slot) => slot.clone(),
            None => {
                let object = Arc::new(Object { space: Space::Private, size, name: None });
                let offset = self.frame.place(object.clone(), FRAME_ALIGNMENT);
                let limit = limits::PRIVATE_BYTES;
                ensure!(self.frame.size() <= limit, "long vectors take over {limit} bytes");
                let slot = Rc::new(Slot { offset, object });
                self.slots.push(slot.clone());
                slot
            }
        };
        Ok(Vector { scalar, count: components, form: Form::Stored { slot, start: 0 } })
    }

    /// A pointer to the start of a stored vector, through which accesses need no check.
    fn start_of(&mut self, slot: &Slot, start: u64) -> Pointer {
        let base = self.in_frame(slot.offset);
        let origin = Origin::at(base, Some(slot.object.clone()));
        Pointer { ty: 0, address: self.advance(base, start), origin: Some(origin) }
    }

    /// The vector in a slot, and a pointer to it.
    pub(super) fn in_memory(&mut self, vector: Vector) -> Result<(Vector, Pointer)> {
        if let Form::Stored { slot, start } = &vector.form {
            let pointer = self.start_of(slot, *start);
            return Ok((vector, pointer));
        }
        let stored = self.new_vector(vector.shape())?;
        self.overwrite(&stored, &vector)?;
        self.in_memory(stored)
    }

    /// The pointer `distance` bytes further on, which the caller knows to be inside its slot.
    pub(super) fn inside(&mut self, pointer: &Pointer, distance: Value) -> Pointer {
        Pointer { address: self.builder.iadd(pointer.address, distance), ..pointer.clone() }
    }

    pub(super) fn read_scalar(&mut self, pointer: &Pointer, scalar: Scalar) -> Value {
        self.read(pointer, &[Leaf { scalar, offset: 0 }], Manner::default())[0]
    }

    pub(super) fn write_scalar(&mut self, pointer: &Pointer, scalar: Scalar, value: Value) {
        self.write(pointer, &[Leaf { scalar, offset: 0 }], &[value], Manner::default());
    }

    /// Sets every component of a stored vector.
    pub(super) fn overwrite(&mut self, target: &Vector, source: &Vector) -> Result<()> {
        let to = self.in_memory(target.clone())?.1;
        match &source.form {
            Form::Stored { slot, start } => {
                let from = self.start_of(slot, *start);
                self.move_bytes([&to, &from], source.bytes(), [Manner::default(); 2]);
            }
            Form::Held(values) if values.len() > SHORT && self.progression(values).is_some() => {
                self.count_up(source.count, &mut |this, index| {
                    let value = this.component_at(source, index)?;
                    this.set_component(target, index, value)
                })?;
            }
            Form::Held(values) => {
                for (first, run) in (0..).step_by(SHORT).zip(values.chunks(SHORT)) {
                    let distance = self.word(first * source.stride());
                    let place = self.inside(&to, distance);
                    self.write(&place, &source.leaves(run.len()), run, Manner::default());
                }
            }
        }
        Ok(())
    }

    /// Has the host copy from the second pointer to the first.
    pub(super) fn move_bytes(
        &mut self,
        [to, from]: [&Pointer; 2],
        bytes: u64,
        manners: [Manner; 2],
    ) {
        let size = self.word(bytes);
        self.note_use(from, None, false);
        self.note_use(to, None, true);
        let read = self.describe(from, size, AccessKind::Read, manners[1]);
        let write = self.describe(to, size, AccessKind::Write, manners[0]);
        self.service(Action::Copy, &[read, write, to.address, from.address, size]);
    }

    /// The step from each value to the next, if they are all the same or evenly spaced constants.
    fn progression(&self, values: &[Value]) -> Option<u64> {
        if values.iter().all(|&value| value == values[0]) {
            return Some(0);
        }
        let (ty, first) = (self.type_of(values[0]), self.known(values[0])?);
        let step = self.known(values[1]).filter(|_| !ty.is_float())?.wrapping_sub(first);
        let expected = |index: u64| first.wrapping_add(step.wrapping_mul(index)) & ty.all_ones();
        (0..).zip(values).all(|(at, &it)| self.known(it) == Some(expected(at))).then_some(step)
    }

    /// The vector in the form that suits so many turns of [`Self::count_up`].
    pub(super) fn for_turns(&mut self, vector: Vector, turns: usize) -> Result<Vector> {
        match &vector.form {
            Form::Held(values) if turns > SHORT && self.progression(values).is_none() => {
                Ok(self.in_memory(vector)?.0)
            }
            _ => Ok(vector),
        }
    }

    /// The index must be in range, but a single component stands for any.
    pub(super) fn component_at(&mut self, vector: &Vector, index: Value) -> Result<Value> {
        if let Form::Held(values) = &vector.form {
            if let Some(index) = self.known(index) {
                return Ok(values[(index as usize).min(values.len() - 1)]);
            }
            match self.progression(values) {
                Some(0) => return Ok(values[0]),
                Some(step) => {
                    let index = self.resize(index, self.type_of(values[0]));
                    let distance = self.builder.imul_imm(index, step);
                    return Ok(self.builder.iadd(distance, values[0]));
                }
                None => {}
            }
        }
        let (stored, start) = self.in_memory(vector.clone())?;
        let distance =
            self.builder.imul_imm(index, if stored.count > 1 { stored.stride() } else { 0 });
        let place = self.inside(&start, distance);
        Ok(self.read_scalar(&place, stored.scalar))
    }

    pub(super) fn set_component(
        &mut self,
        stored: &Vector,
        index: Value,
        value: Value,
    ) -> Result<()> {
        ensure!(
            self.type_of(value) == stored.scalar.machine_type(),
            "a component has the wrong type"
        );
        let start = self.in_memory(stored.clone())?.1;
        let distance = self.builder.imul_imm(index, stored.stride());
        let place = self.inside(&start, distance);
        self.write_scalar(&place, stored.scalar, value);
        Ok(())
    }

    pub(super) fn components(&mut self, vector: &Vector) -> Components {
        let (slot, start) = match &vector.form {
            Form::Held(values) => return values.clone(),
            Form::Stored { slot, start } => (slot, *start),
        };
        let mut values = Components::new();
        for first in (0..vector.count).step_by(SHORT) {
            let place = self.start_of(slot, start + first as u64 * vector.stride());
            let leaves = vector.leaves(SHORT.min(vector.count - first));
            values.extend(self.read(&place, &leaves, Manner::default()));
        }
        values
    }

    /// A stored vector with the same components, which may be changed.
    pub(super) fn changeable(&mut self, vector: Vector) -> Result<Vector> {
        // One reference is the pool's.
        if matches!(&vector.form, Form::Stored { slot, .. } if Rc::strong_count(slot) == 2) {
            return Ok(vector);
        }
        let copy = self.new_vector(vector.shape())?;
        self.overwrite(&copy, &vector)?;
        Ok(copy)
    }

    /// The same bytes as components of another type.
    pub(super) fn reinterpreted(&mut self, vector: Vector, scalar: Scalar) -> Result<Vector> {
        let ty = scalar.machine_type();
        let fits = vector.bytes().is_multiple_of(ty.bytes().into());
        ensure!(fits && is_whole(scalar) && is_whole(vector.scalar), "a vector has the wrong size");
        let count = (vector.bytes() / u64::from(ty.bytes())) as usize;
        let form = match &vector.form {
            Form::Held(values) if count == vector.count => {
                Form::Held(values.iter().map(|&value| self.resize(value, ty)).collect())
            }
            _ => self.in_memory(vector)?.0.form,
        };
        Ok(Vector { scalar, count, form })
    }

    /// Emits `turn` for each index below `count`: one after the other, or in a loop if they are many.
    pub(super) fn count_up(&mut self, count: usize, turn: Turn<'_, Self, ()>) -> Result<()> {
        if count <= SHORT {
            return (0..count as u64).try_for_each(|index| {
                let index = self.word(index);
                turn(self, index)
            });
        }
        self.repeat(count, turn)
    }

    /// A loop of at least one turn.
    pub(super) fn repeat(&mut self, count: usize, turn: Turn<'_, Self, ()>) -> Result<()> {
        let ([step, done], zero) = ([(); 2].map(|()| self.builder.create_block()), self.word(0));
        let index = self.builder.append_block_param(step, I64);
        self.builder.jump(step, &[zero]);
        self.builder.switch_to_block(step);
        turn(self, index)?;
        let next = self.builder.iadd_imm(index, 1);
        let more = self.builder.icmp_imm(IntCC::UnsignedLessThan, next, count as u64);
        self.builder.brif(more, step, &[next], done, &[]);
        self.builder.switch_to_block(done);
        Ok(())
    }

    /// The vector that has what `make` gives for each index.
    pub(super) fn generate(&mut self, shape: Shape, make: Turn<'_, Self, Value>) -> Result<Vector> {
        if shape.components <= SHORT {
            let mut values = Components::new();
            self.count_up(shape.components, &mut |this, index| {
                values.push(make(this, index)?);
                Ok(())
            })?;
            return Ok(Vector::held(shape.scalar, values));
        }
        let vector = self.new_vector(shape)?;
        self.repeat(shape.components, &mut |this, index| {
            let value = make(this, index)?;
            this.set_component(&vector, index, value)
        })?;
        Ok(vector)
    }

    /// What the code of `then` gives where a condition holds. It runs only there.
    pub(super) fn when(
        &mut self,
        condition: Value,
        otherwise: Value,
        then: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        match self.known(condition) {
            Some(0) => Ok(otherwise),
            Some(_) => then(self),
            None => {
                self.mark_decision(condition);
                let done = self.builder.open_unless(condition, otherwise);
                let value = then(self)?;
                ensure!(
                    self.type_of(value) == self.type_of(otherwise),
                    "a value has the wrong type"
                );
                Ok(self.builder.close_unless(done, value))
            }
        }
    }

    pub(super) fn only_if(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let none = self.word(0);
        self.when(condition, none, |this| then(this).map(|()| none)).map(drop)
    }

    /// The quotient and the remainder of an index.
    pub(super) fn split(&mut self, index: Value, by: usize) -> [Value; 2] {
        let by = by.max(1) as u64;
        let quotient = if by.is_power_of_two() {
            self.builder.ushr_imm(index, by.ilog2().into())
        } else {
            let divisor = self.word(by);
            self.builder.udiv(index, divisor)
        };
        let whole = self.builder.imul_imm(quotient, by);
        [quotient, self.builder.isub(index, whole)]
    }

    /// `start + index * step`.
    pub(super) fn stepped(&mut self, start: Value, index: Value, step: u64) -> Value {
        let distance = self.builder.imul_imm(index, step);
        self.builder.iadd(start, distance)
    }

    /// A value that the program may not rely on.
    pub(super) fn unset_value(&mut self, ty: Type) -> Value {
        let unset = self.unset(None);
        self.builder.leaf(unset, ty)
    }
}
