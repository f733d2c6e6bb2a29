//! What coverage and a debugger are told about the source. Without them, nothing here emits code.

use std::sync::Arc;

use smallvec::smallvec;
use spirv::Op as Opcode;
use zesim_contract::debug::{Body, Declared, Exposure, Mark, Static};
use zesim_contract::{Action, Import, Object, Space, Symbol};
use zesim_spirv::debug::{Declaration, Step};

use super::access::Manner;
use super::lowerer::{Lowerer, Shared};
use super::state::{Origin, Pointer};
use crate::decode::types::Leaf;
use crate::decode::{Id, Instruction};
use crate::error::Result;
use crate::ir::{Op, Values};
use crate::ops::Scalar;

impl Lowerer<'_, '_> {
    fn link(&self) -> usize {
        self.shared.nodes[self.activation.node].link
    }

    pub(super) fn note_block(&mut self, label: Id) {
        self.trail.latest = None;
        if self.shared.variant.is_covered && self.module.debug_info().has_lines() {
            self.service(Action::Count { module: self.link(), label }, &[]);
        }
    }

    /// Must come before the instruction's own code.
    pub(super) fn note_instruction(
        &mut self,
        Instruction { op, words, .. }: Instruction,
    ) -> Result<()> {
        if self.shared.variant.exposure != Exposure::Source {
            return Ok(());
        }
        let (info, here) = (self.module.debug_info(), self.mark());
        if let Some(declaration) = info.declaration(op, words) {
            return self.declare(declaration, here);
        }
        let is_statement = here.position.is_statement(info, op, words);
        if is_statement && self.trail.latest != Some(here) {
            // The line of an inlined call may have no code of its own, or none before the callee's.
            let mut marks = vec![here];
            for (callee, call) in
                info.positions(here.position).zip(info.positions(here.position).skip(1))
            {
                if !self.trail.entered.insert((here.body, callee.inlined_at())) {
                    break;
                }
                marks.extend(call.has_line(info).then_some(Mark { position: call, ..here }));
            }
            marks.into_iter().rev().for_each(|mark| self.start_line(mark));
        }
        if matches!(op, Opcode::FunctionCall | Opcode::FunctionPointerCallINTEL) {
            // A wrapper that the source knows nothing of gets no frame of its own.
            self.trail.call = (is_statement || !self.is_wrapper()).then_some(here);
            self.trail.latest = None;
        }
        Ok(())
    }

    fn start_line(&mut self, mark: Mark) {
        let marks = &mut self.builder.func.tables.source.marks;
        marks.push(mark);
        let index = marks.len() as u32 - 1;
        self.builder.effect(Op::Mark(index), &[]);
        self.trail.latest = Some(mark);
    }

    fn mark(&mut self) -> Mark {
        let body = Body { module: self.link(), call: self.trail.call };
        let bodies = &mut self.builder.func.tables.source.bodies;
        let body = *self.activation.body.get_or_insert_with(|| {
            bodies.push(body);
            bodies.len() - 1
        });
        Mark { body, position: self.activation.position }
    }

    fn declare(&mut self, declaration: Declaration, at: Mark) -> Result<()> {
        let Declaration { variable, pointer, expression } = declaration;
        let pointer = self.activation.values.get(&pointer).cloned();
        let pointer = pointer.and_then(|operand| operand.into_pointer().ok());
        let Some((pointer, mut steps)) = pointer.zip(self.module.debug_info().steps(expression))
        else {
            return Ok(());
        };
        self.escape(pointer.origin.as_ref());
        let origin = match pointer.origin {
            Some(origin @ Origin { variable: Some(_), offset: Some(_), .. }) => Some(origin),
            _ => {
                steps.insert(0, Step::Load);
                self.keep_address(&pointer)?
            }
        };
        if let Some(offset) = origin.and_then(|origin| self.offset_in_frame(&origin)) {
            let declared = Declared { at, variable, offset, steps };
            self.builder.func.tables.source.variables.push(declared);
        }
        Ok(())
    }

    /// Stores a pointer in a new variable, where a debugger can find it.
    fn keep_address(&mut self, pointer: &Pointer) -> Result<Option<Origin>> {
        let object = Object { space: Space::Private, size: 8, name: None };
        let (home, address): (_, Values) =
            (self.new_variable(0, object, 8)?, smallvec![pointer.address]);
        let leaf = Leaf { scalar: Scalar::Pointer, offset: 0 };
        self.write(&home, &[leaf], &address, Manner::default());
        self.escape(home.origin.as_ref());
        Ok(home.origin)
    }

    fn offset_in_frame(&self, origin: &Origin) -> Option<u64> {
        let object = origin.object.as_ref()?;
        let (start, _) = self.frame.objects().iter().rfind(|it| Arc::ptr_eq(&it.1, object))?;
        start.checked_add(origin.offset?)
    }
}

impl Shared<'_> {
    /// The variables outside functions that the code uses.
    pub(crate) fn statics(&self) -> Vec<Static> {
        let locals = self.local_variables.iter().map(|(import, (at, _))| (import, Some(*at)));
        let all = self.imports.iter().map(|import| (import, None)).chain(locals);
        let describe = |(&Import { module, symbol }, local)| {
            let Symbol::Variable(index) = symbol else { return None };
            Some(Static { module, id: self.links.module(module).id_of(symbol), index, local })
        };
        all.filter(|_| self.variant.exposure == Exposure::Source).filter_map(describe).collect()
    }
}
