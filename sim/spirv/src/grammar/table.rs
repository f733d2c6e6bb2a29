//! Finds an opcode's grammar by number or by name.

use super::{Shape, Slot, unregistered};
use crate::Op;
use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

struct Table {
    shapes: Vec<Shape>,
    /// Indexes into `shapes`; past its end for an unknown opcode.
    by_opcode: Vec<u16>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let registered = INSTRUCTION_TABLE.iter().map(|entry| {
        let slots = match entry.opcode {
            // The registry calls its operands plain literals.
            Op::LoopControlINTEL => vec![Slot::one(OperandKind::LoopControl)],
            _ => Slot::list(entry.operands),
        };
        Shape::new(entry.opname, entry.opcode as u16, entry.opcode, slots)
    });
    let shapes: Vec<Shape> = unregistered::shapes().chain(registered).collect();
    let highest = shapes.iter().map(|shape| shape.opcode).max().unwrap_or_default();
    let mut by_opcode = vec![u16::MAX; usize::from(highest) + 1];
    for (index, shape) in shapes.iter().enumerate() {
        by_opcode[usize::from(shape.opcode)] = index as u16;
    }
    Table { shapes, by_opcode }
});

#[inline]
pub(crate) fn shape(opcode: u16) -> Option<&'static Shape> {
    let table = &*TABLE;
    table.shapes.get(usize::from(*table.by_opcode.get(usize::from(opcode))?))
}

pub(crate) fn shapes() -> impl Iterator<Item = &'static Shape> {
    TABLE.shapes.iter()
}

/// Looks up a name without its `Op` prefix.
pub(crate) fn shape_named(name: &str) -> Option<&'static Shape> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Shape>> =
        LazyLock::new(|| shapes().map(|shape| (shape.name, shape)).collect());
    BY_NAME.get(name).copied()
}
