//! Functions, blocks and namespaces, the calls that were inlined, and variables.

use super::position::Position;
use super::records::{DebugInfo, LONGEST_CHAIN, Record, kind};
use crate::Id;
use std::iter::successors;
use std::sync::Arc;

const ARTIFICIAL: u64 = 1 << 5;

/// One function's part of a position.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    pub line: Option<(&'a Arc<str>, u64)>,
    pub scope: Option<Id>,
    /// Stands for this copy of the function, unless it is the outermost.
    pub inlined_at: Option<Id>,
}

#[derive(Clone, Copy, Debug)]
pub struct Subprogram<'a> {
    pub name: &'a str,
    pub linkage_name: Option<&'a str>,
    pub line: Option<(&'a Arc<str>, u64)>,
    /// The compiler has made it up, as SYCL's does a kernel.
    pub is_artificial: bool,
    pub parent: Option<Id>,
}

#[derive(Clone, Copy, Debug)]
pub enum Scope<'a> {
    Function(Subprogram<'a>),
    Block { parent: Option<Id> },
    Namespace { name: Option<&'a str>, parent: Option<Id> },
    Class,
}

#[derive(Clone, Copy, Debug)]
pub struct Variable<'a> {
    pub id: Id,
    pub name: &'a str,
    pub ty: Id,
    pub parent: Option<Id>,
    pub is_parameter: bool,
    pub is_artificial: bool,
    /// For one that outlives its function's calls, the `OpVariable`.
    pub storage: Option<Id>,
}

/// From one address to the next, on the way to a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Load,
    Add(u64),
}

impl DebugInfo {
    /// `owner` is a string, a source or a scope.
    pub(super) fn line(&self, (owner, number): (Id, u64)) -> Option<(&Arc<str>, u64)> {
        let inner = |&id: &Id| {
            let record = self.record(id)?.1;
            match record.kind {
                kind::SOURCE | kind::BLOCK | kind::DISCRIMINATOR => record.operands.first(),
                kind::FUNCTION => record.operands.get(2),
                _ => None,
            }
            .copied()
        };
        let file = successors(Some(owner), inner).take(3).find_map(|id| self.string(id))?;
        (number != 0).then_some((file, number))
    }

    /// The position itself, and then that of each call that was inlined on the way to it.
    pub fn positions(&self, position: Position) -> impl Iterator<Item = Position> {
        let caller = |position: &Position| {
            let call = self.record(position.inlined_at?)?.1;
            (call.kind == kind::INLINED_AT).then_some(())?;
            // Intel's version 200 has a column before the scope.
            let at = 1 + usize::from(self.size(call, 1).is_some());
            let [scope, inlined_at] = [at, at + 1].map(|at| call.operands.get(at).copied());
            let line = scope.zip(self.number(call, 0));
            Some(Position { line, scope, inlined_at, is_stale: false })
        };
        successors(Some(position), caller).take(LONGEST_CHAIN)
    }

    /// The same, with their files looked up.
    pub fn frames(&self, position: Position) -> impl Iterator<Item = Frame<'_>> {
        self.positions(position).map(|Position { line, scope, inlined_at, .. }| Frame {
            line: line.and_then(|it| self.line(it)),
            scope,
            inlined_at,
        })
    }

    /// What `id` is, and the id by which that is known. What only changes the file is passed over.
    pub fn scope(&self, id: Id) -> Option<(Id, Scope<'_>)> {
        let outer = |(_, record): &(Id, &Record)| self.record(*record.operands.get(2)?);
        let mut chain = successors(self.record(id), outer).take(LONGEST_CHAIN);
        let (id, record) = chain.find(|it| it.1.kind != kind::DISCRIMINATOR)?;
        let operand = |index: usize| record.operands.get(index).copied();
        let scope = match record.kind {
            kind::FUNCTION => Scope::Function(Subprogram {
                name: self.name(record, 0).or(self.name(record, 6))?,
                linkage_name: self.name(record, 6),
                line: self.number(record, 3).and_then(|line| self.line((id, line))),
                is_artificial: self.has_flag(record, 7, ARTIFICIAL),
                parent: operand(5),
            }),
            kind::BLOCK if operand(4).is_none() => Scope::Block { parent: operand(3) },
            kind::BLOCK => Scope::Namespace { name: self.name(record, 4), parent: operand(3) },
            kind::COMPOSITE => Scope::Class,
            _ => return None,
        };
        Some((id, scope))
    }

    /// A scope and the blocks around it, outwards, and then their function.
    pub fn enclosing(&self, id: Option<Id>) -> impl Iterator<Item = (Id, Scope<'_>)> {
        let outer = |(_, scope): &(Id, Scope)| match *scope {
            Scope::Block { parent } => self.scope(parent?),
            _ => None,
        };
        successors(id.and_then(|id| self.scope(id)), outer).take(LONGEST_CHAIN)
    }

    pub fn function_around(&self, scope: Option<Id>) -> Option<(Id, Subprogram<'_>)> {
        match self.enclosing(scope).last()? {
            (id, Scope::Function(function)) => Some((id, function)),
            _ => None,
        }
    }

    /// Those that have a name, in the module's order.
    pub fn variables(&self) -> impl Iterator<Item = Variable<'_>> {
        self.variables.iter().filter_map(|&id| {
            let record = self.record(id)?.1;
            let is_local = record.kind == kind::LOCAL_VARIABLE;
            Some(Variable {
                id,
                name: self.name(record, 0)?,
                ty: *record.operands.get(1)?,
                parent: self.scope(*record.operands.get(5)?).map(|it| it.0),
                // Its number is of no use: DPC++ writes a literal where an id must be.
                is_parameter: is_local && record.operands.len() > 7,
                is_artificial: is_local && self.has_flag(record, 6, ARTIFICIAL),
                storage: if is_local { None } else { Some(*record.operands.get(7)?) },
            })
        })
    }

    /// `None` for an expression that leads to only a part of its variable, or that we do not know.
    pub fn steps(&self, expression: Id) -> Option<Vec<Step>> {
        const DEREF: u64 = 0;
        const PLUS_UCONST: u64 = 3;
        const SWAP: u64 = 5;
        const XDEREF: u64 = 6;
        const CONSTU: u64 = 8;
        let of_kind = |id, kind| self.record(id).map(|it| it.1).filter(|it| it.kind == kind);
        let operation = |&id: &Id| {
            let record = of_kind(id, kind::OPERATION)?;
            Some((self.number(record, 0)?, self.number(record, 1)))
        };
        let operations = of_kind(expression, kind::EXPRESSION)?.operands.iter().map(operation);
        let operations: Vec<_> = operations.collect::<Option<_>>()?;
        let (mut steps, mut rest) = (Vec::new(), &operations[..]);
        loop {
            rest = match *rest {
                [] => return Some(steps),
                // These three only name the address space.
                [(CONSTU, _), (SWAP, _), (XDEREF, _), ref rest @ ..] => rest,
                [(code @ (DEREF | PLUS_UCONST), operand), ref rest @ ..] => {
                    steps.push(if code == DEREF { Step::Load } else { Step::Add(operand?) });
                    rest
                }
                _ => return None,
            };
        }
    }
}
