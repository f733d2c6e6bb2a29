//! Follows the instructions of a block that say where in the source the others are.

use super::records::{DebugInfo, kind};
use crate::grammar::ExtendedSet;
use crate::{Id, Op};

/// The position of an instruction, as its module writes it. Each block starts with the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// Something that has a file, and a line in it.
    pub(super) line: Option<(Id, u64)>,
    pub(super) scope: Option<Id>,
    pub(super) inlined_at: Option<Id>,
    /// The line is only that of the instructions before.
    pub(super) is_stale: bool,
}

/// A `DebugDeclare`: a variable of the source is found by an expression from a pointer.
#[derive(Clone, Copy, Debug)]
pub struct Declaration {
    pub variable: Id,
    pub pointer: Id,
    pub expression: Id,
}

impl Position {
    /// `operands` are all the words after the opcode.
    pub fn follow(&mut self, info: &DebugInfo, op: Op, operands: &[u32]) {
        let mut go_to = |line| (self.line, self.is_stale) = (line, false);
        match (op, operands, info.debug_instruction(op, operands)) {
            (Op::Line, &[file, line, ..], _) => go_to(Some((file, line.into()))),
            (Op::NoLine, ..) => go_to(None),
            (.., Some((kind::LINE, &[source, line, ..]))) => {
                go_to(info.constant(line).map(|line| (source, line)))
            }
            (.., Some((kind::NO_LINE, _))) => self.is_stale = true,
            (.., Some((kind::SCOPE | kind::NO_SCOPE, operands))) => {
                (self.scope, self.inlined_at) =
                    (operands.first().copied(), operands.get(1).copied());
                self.is_stale = self.scope.is_none();
            }
            _ => {}
        }
    }

    /// Whether an instruction at this position is part of the work of a source line.
    pub fn is_statement(&self, info: &DebugInfo, op: Op, operands: &[u32]) -> bool {
        let does_work = match op {
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {
                operands.get(2).and_then(|set| info.sets.get(set)) == Some(&ExtendedSet::OpenCl)
            }
            Op::Line | Op::NoLine | Op::Nop | Op::Label | Op::Phi | Op::Undef => false,
            Op::Variable | Op::UntypedVariableKHR | Op::LifetimeStart | Op::LifetimeStop => false,
            _ => true,
        };
        does_work && self.has_line(info)
    }

    pub fn has_line(&self, info: &DebugInfo) -> bool {
        !self.is_stale && self.line.is_some_and(|line| info.line(line).is_some())
    }

    /// Tells apart the copies of a function that the source's compiler has inlined.
    pub fn inlined_at(&self) -> Option<Id> {
        self.inlined_at
    }
}

impl DebugInfo {
    fn debug_instruction<'a>(&self, op: Op, operands: &'a [u32]) -> Option<(u32, &'a [u32])> {
        let (Op::ExtInst | Op::ExtInstWithForwardRefsKHR, [_, _, set, kind, rest @ ..]) =
            (op, operands)
        else {
            return None;
        };
        self.sets.get(set)?.is_debug().then_some((*kind, rest))
    }

    pub fn declaration(&self, op: Op, operands: &[u32]) -> Option<Declaration> {
        match self.debug_instruction(op, operands)? {
            (kind::DECLARE, &[variable, pointer, expression]) => {
                Some(Declaration { variable, pointer, expression })
            }
            _ => None,
        }
    }
}
