//! SPIR-V's own instructions on long vectors. Any that is not here takes them component by component.

use rustc_hash::FxHashMap;
use smallvec::smallvec;
use spirv::Op;
use zesim_contract::FRAME_ALIGNMENT;

use super::access::Manner;
use super::lowerer::Lowerer;
use super::state::{Form, Operand, Pointer, Vector};
use super::vector::{SHORT, is_whole};
use crate::decode::{Id, Instruction};
use crate::error::{Result, ensure, error};
use crate::ir::Value;
use crate::ops::{Components, Operation, Scalar, Shape};

impl Lowerer<'_, '_> {
    pub(super) fn long_shape(&self, ty: Id) -> Option<Shape> {
        self.module.types.shape(ty).ok()?.filter(|shape| shape.components > SHORT)
    }

    pub(super) fn shape_of(&self, ty: Id) -> Result<Shape> {
        self.module.types.shape(ty)?.ok_or_else(|| error!("%{ty} is not a scalar or vector type"))
    }

    /// A scalar or vector with its type.
    pub(super) fn typed_vector(&mut self, id: Id) -> Result<(Id, Vector)> {
        if let Some(stored) = self.activation.stored.get(&id) {
            return Ok(stored.clone());
        }
        let operand = self.operand(id)?;
        Ok((operand.ty, Vector::held(self.shape_of(operand.ty)?.scalar, operand.components)))
    }

    pub(super) fn any_vector(&mut self, id: Id) -> Result<Vector> {
        Ok(self.typed_vector(id)?.1)
    }

    pub(super) fn define_vector(&mut self, ty: Id, id: Id, vector: Vector) -> Result<()> {
        let Some(shape) =
            self.long_shape(ty).filter(|_| matches!(vector.form, Form::Stored { .. }))
        else {
            let components = self.components(&vector);
            return self.define_components(ty, id, components);
        };
        let suits = shape.components == vector.count
            && shape.scalar.machine_type() == vector.scalar.machine_type();
        ensure!(suits, "a value does not have the type %{ty}");
        self.activation.stored.insert(id, (ty, Vector { scalar: shape.scalar, ..vector }));
        Ok(())
    }

    /// Gives up the slots of the vectors that nothing needs after the instruction in hand. It must
    /// have taken all its operands.
    pub(super) fn release(&mut self, ids: &[Id]) {
        for id in ids {
            if self.activation.stored.contains_key(id) && self.is_last_use(*id) {
                self.activation.stored.remove(id);
            }
        }
    }

    fn is_last_use(&mut self, id: Id) -> bool {
        if self.activation.mentions.is_empty() {
            self.activation.mentions = self.mentions();
        }
        let (start, next) = (self.function().blocks[&self.activation.label], self.activation.next);
        self.activation
            .mentions
            .get(&id)
            .is_some_and(|&(first, last)| first > start && last == next)
    }

    /// For each word in the function, the ends of the first and the last instruction that has it.
    fn mentions(&self) -> FxHashMap<Id, (usize, usize)> {
        let mut mentions = FxHashMap::default();
        let mut position = self.function().blocks.values().copied().min().unwrap_or(usize::MAX / 2);
        while let Ok(instruction) = Instruction::read(&self.module.words, &mut position)
            && instruction.op != Op::FunctionEnd
        {
            for (index, &word) in instruction.words.iter().enumerate() {
                // A phi uses its operands at the ends of other blocks.
                let end =
                    if instruction.op == Op::Phi && index > 1 { usize::MAX } else { position };
                let span = mentions.entry(word).or_insert((position, end));
                span.1 = end.max(span.1);
            }
        }
        mentions
    }

    /// Lowers the instruction if it has a long vector and a quick form, and returns whether it did.
    pub(super) fn long_instruction(&mut self, instruction: Instruction<'_>) -> Result<bool> {
        let &[ty, id, ref operands @ ..] = instruction.words else { return Ok(false) };
        let is_stored = |id: &Id| self.activation.stored.contains_key(id);
        let vector = match (instruction.op, operands) {
            (Op::CopyObject, &[source]) if is_stored(&source) => self.any_vector(source)?,
            (Op::Bitcast, &[source]) if is_stored(&source) => {
                let (vector, scalar) = (self.any_vector(source)?, self.shape_of(ty)?.scalar);
                if !(is_whole(scalar) && is_whole(vector.scalar)) {
                    return Ok(false);
                }
                self.reinterpreted(vector, scalar)?
            }
            (Op::CompositeExtract, &[whole, index]) if is_stored(&whole) => {
                let index = self.word(index.into());
                self.extracted(whole, index)?
            }
            (Op::VectorExtractDynamic, &[whole, index]) if self.is_long(whole) => {
                let index = self.integer(index, false)?;
                self.extracted(whole, index)?
            }
            (Op::CompositeInsert, &[part, whole, index]) if is_stored(&whole) => {
                let index = self.word(index.into());
                self.inserted(whole, part, index)?
            }
            (Op::VectorInsertDynamic, &[whole, part, index]) if self.is_long(whole) => {
                let index = self.integer(index, false)?;
                self.inserted(whole, part, index)?
            }
            (Op::VectorShuffle, &[first, second, ref picks @ ..])
                if is_stored(&first) || is_stored(&second) =>
            {
                let both = [self.any_vector(first)?, self.any_vector(second)?];
                self.picked(&both, picks)?
            }
            _ => return Ok(false),
        };
        self.define_vector(ty, id, vector).map(|()| true)
    }

    pub(super) fn type_id(&self, id: Id) -> Option<Id> {
        let held = self.activation.values.get(&id).map(|operand| operand.ty);
        let stored = || self.activation.stored.get(&id).map(|(ty, _)| *ty);
        held.or_else(stored).or_else(|| Some(self.module.constant(id).ok()?.0))
    }

    fn is_long(&self, id: Id) -> bool {
        self.type_id(id).is_some_and(|ty| self.long_shape(ty).is_some())
    }

    /// The value and its type, if it is a long vector that is the same in a slot as in memory.
    pub(super) fn long_value(&mut self, id: Id) -> Result<Option<(Id, Vector)>> {
        let long = self.is_long(id).then(|| self.typed_vector(id)).transpose()?;
        Ok(long.filter(|(_, vector)| is_whole(vector.scalar)))
    }

    /// Past the end the result is undefined, so the last component will do.
    fn clamped(&mut self, index: Value, vector: &Vector) -> Value {
        let last = self.word(vector.count as u64 - 1);
        self.builder.umin(index, last)
    }

    fn extracted(&mut self, whole: Id, index: Value) -> Result<Vector> {
        let whole = self.any_vector(whole)?;
        let index = self.clamped(index, &whole);
        Ok(Vector::held(whole.scalar, smallvec![self.component_at(&whole, index)?]))
    }

    fn inserted(&mut self, whole: Id, part: Id, index: Value) -> Result<Vector> {
        let (vector, part) = (self.any_vector(whole)?, self.any_vector(part)?);
        self.release(&[whole]);
        let (vector, value) = (self.changeable(vector)?, self.components(&part)[0]);
        let index = self.clamped(index, &vector);
        self.set_component(&vector, index, value)?;
        Ok(vector)
    }

    fn picked(&mut self, [first, second]: &[Vector; 2], picks: &[u32]) -> Result<Vector> {
        let start = picks.first().map_or(0, |&pick| pick as usize);
        let is_run =
            (start..).zip(picks).all(|(at, &pick)| pick as usize == at || pick == u32::MAX);
        if let Some(run) = first.run(start, picks.len()).filter(|_| is_run) {
            return Ok(run);
        }
        let mut known = FxHashMap::default();
        let mut values = Components::new();
        for &pick in picks {
            let pick = if pick == u32::MAX { 0 } else { pick as usize };
            ensure!(pick < first.count + second.count, "there is no component {pick}");
            let (vector, index) =
                if pick < first.count { (first, pick) } else { (second, pick - first.count) };
            let index = self.word(index as u64);
            let value =
                known.get(&pick).map_or_else(|| self.component_at(vector, index), |&it| Ok(it))?;
            known.insert(pick, value);
            values.push(value);
        }
        Ok(Vector::held(first.scalar, values))
    }

    /// An operation in which each component of the result comes from the same one of its operands.
    pub(super) fn long_operation(
        &mut self,
        operation: Operation,
        ids: &[Id],
        shape: Shape,
    ) -> Result<Option<Vector>> {
        let mut vectors = Vec::new();
        for &id in ids {
            let vector = self.any_vector(id)?;
            let is_pointer = vector.scalar == Scalar::Pointer && vector.count == 1;
            if is_pointer || ![1, shape.components].contains(&vector.count) {
                return Ok(None);
            }
            vectors.push(self.for_turns(vector, shape.components)?);
        }
        let is_splat =
            |it: &Vector| matches!(&it.form, Form::Held(all) if all.iter().all(|&it| it == all[0]));
        let component = |this: &mut Self, index| {
            let mut operands = Vec::new();
            for vector in &vectors {
                let components = smallvec![this.component_at(vector, index)?];
                operands.push(Operand { ty: 0, scalar: vector.scalar, components, origin: None });
            }
            let results =
                this.emit(operation, &operands, Some(Shape { components: 1, ..shape }))?;
            results.first().copied().ok_or_else(|| error!("the operation has no result"))
        };
        if vectors.iter().all(is_splat) {
            let first = self.word(0);
            let value = component(self, first)?;
            return Ok(Some(Vector::held(shape.scalar, smallvec![value; shape.components])));
        }
        self.generate(shape, &mut { component }).map(Some)
    }

    pub(super) fn load_vector(
        &mut self,
        shape: Shape,
        from: &Pointer,
        manner: Manner,
    ) -> Result<Vector> {
        if shape.components <= SHORT || !is_whole(shape.scalar) {
            let leaves = Vector::held(shape.scalar, Components::new()).leaves(shape.components);
            return Ok(Vector::held(shape.scalar, self.read(from, &leaves, manner)));
        }
        let vector = self.new_vector(shape)?;
        let (vector, to) = self.in_memory(vector)?;
        self.move_bytes([&to, from], vector.bytes(), [Manner::default(), within_reach(manner)]);
        Ok(vector)
    }

    pub(super) fn store_vector(
        &mut self,
        vector: Vector,
        to: &Pointer,
        manner: Manner,
    ) -> Result<()> {
        if vector.count <= SHORT {
            let values = self.components(&vector);
            self.write(to, &vector.leaves(vector.count), &values, manner);
            return Ok(());
        }
        let (vector, from) = self.in_memory(vector)?;
        self.move_bytes([to, &from], vector.bytes(), [within_reach(manner), Manner::default()]);
        Ok(())
    }

    /// Gives a phi its value, on an edge to its block.
    pub(super) fn pass_vector(&mut self, phi: Id, shape: Shape, value: Id) -> Result<()> {
        let value = self.any_vector(value)?;
        ensure!(value.shape() == shape, "a value of the OpPhi %{phi} has the wrong type");
        let known = self.activation.arrivals.get(&phi).cloned();
        let arrival = known.map_or_else(|| self.new_vector(shape), Ok)?;
        self.activation.arrivals.insert(phi, arrival.clone());
        self.overwrite(&arrival, &value)
    }

    /// Returns whether the phi is a long vector, which is now defined.
    pub(super) fn receive_vector(&mut self, phi: Instruction<'_>) -> Result<bool> {
        let [ty, id] = phi.first()?;
        let Some(mut vector) = self.activation.arrivals.get(&id).cloned() else { return Ok(false) };
        // An edge back from a later block gives the next value while this one may still be needed.
        let blocks = &self.function().blocks;
        let is_later = |pair: &[u32]| blocks.get(&pair[1]) >= blocks.get(&self.activation.label);
        if phi.from(2).chunks_exact(2).any(is_later) {
            vector = self.changeable(vector)?;
        }
        self.define_vector(ty, id, vector).map(|()| true)
    }
}

/// A vector's type claims an alignment as large as itself, which is more than a frame has.
fn within_reach(manner: Manner) -> Manner {
    Manner { alignment: manner.alignment.min(FRAME_ALIGNMENT as u32), ..manner }
}
