//! Source positions, from `OpLine` and the debug instruction sets.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use zesim_contract::{Line, Place};

use super::instruction::Id;

const DEBUG_FUNCTION: u32 = 20;
const DEBUG_LEXICAL_BLOCK: u32 = 21;
const DEBUG_DISCRIMINATOR: u32 = 22;
pub(crate) const DEBUG_SCOPE: u32 = 23;
pub(crate) const DEBUG_NO_SCOPE: u32 = 24;
const DEBUG_INLINED_AT: u32 = 25;
const DEBUG_SOURCE: u32 = 35;
pub(crate) const DEBUG_LINE: u32 = 103;

/// More callers than this would bury a report.
const CALLERS: usize = 6;

/// The position of the instruction in hand, as its module writes it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Position {
    /// An `OpString` or `DebugSource`, and a line in it.
    pub(crate) line: Option<(Id, u64)>,
    pub(crate) inlined_at: Option<Id>,
}

#[derive(Default)]
pub(crate) struct DebugInfo {
    pub(super) strings: FxHashMap<Id, Arc<str>>,
    /// The file, source or scope that stands for each source's or scope's file.
    files: FxHashMap<Id, Id>,
    /// For each `DebugInlinedAt`, the position of the call.
    calls: FxHashMap<Id, Position>,
}

impl DebugInfo {
    fn line(&self, (mut file, number): (Id, u64)) -> Option<Line> {
        // From a scope to its source, and from that to its string.
        for _ in 0..2 {
            file = self.files.get(&file).copied().unwrap_or(file);
        }
        let file = self.strings.get(&file)?.clone();
        (number != 0).then_some(Line { file, number })
    }

    pub(crate) fn place(&self, position: Position, caller: &Place) -> Place {
        let calls = |position: &Position| self.calls.get(&position.inlined_at?).copied();
        let positions = std::iter::successors(Some(position), calls).take(CALLERS + 1);
        let lines = positions.filter_map(|position| self.line(position.line?));
        lines.chain(caller.lines().iter().cloned()).take(CALLERS + 1).collect::<Vec<_>>().into()
    }
}

impl DebugInfo {
    /// The non-semantic sets write numbers as constants, and OpenCL's as literals.
    pub(super) fn declare(
        &mut self,
        id: Id,
        number: u32,
        operands: &[u32],
        literals: bool,
        integer: impl Fn(Id) -> Option<u64>,
    ) {
        match (number, operands) {
            (DEBUG_SOURCE | DEBUG_LEXICAL_BLOCK | DEBUG_DISCRIMINATOR, &[file, ..])
            | (DEBUG_FUNCTION, &[_, _, file, ..]) => {
                self.files.insert(id, file);
            }
            (DEBUG_INLINED_AT, &[line, ref rest @ ..]) => {
                let line = if literals { Some(line.into()) } else { integer(line) };
                // Intel's version 200 has a column before the scope.
                let has_column = rest.first().is_some_and(|&id| integer(id).is_some());
                let mut rest = rest.iter().copied().skip(has_column.into());
                let position = Position { line: rest.next().zip(line), inlined_at: rest.next() };
                self.calls.insert(id, position);
            }
            _ => {}
        }
    }
}
