//! How a debugger gets from a frame of generated code to its caller's.

use std::mem::offset_of;

use gimli::write::CallFrameInstruction::{self, *};
use gimli::write::{
    Address, CommonInformationEntry, Expression, FrameDescriptionEntry, FrameTable,
};
use gimli::{DW_OP_plus, Encoding, Register, X86_64};
use zesim_contract::debug::{Part, PartKind, STACK_GAP};
use zesim_contract::{Bundle, Context};

use crate::subject::{BUNDLE, CONTEXT, ENCODING, FRAME, Subject};

/// What lies above the gap that a kernel's entry leaves, after one word of padding.
const SAVED: [Register; 7] =
    [CONTEXT, BUNDLE, X86_64::R13, X86_64::R12, FRAME, X86_64::RBX, X86_64::RA];

pub(crate) fn table(subject: &Subject<'_>) -> FrameTable {
    let mut common =
        CommonInformationEntry::new(Encoding { version: 1, ..ENCODING }, 1, -8, X86_64::RA);
    common.add_instruction(Cfa(X86_64::RSP, 8));
    common.add_instruction(Offset(X86_64::RA, -8));
    let mut table = FrameTable::default();
    let common = table.add_cie(common);
    for part in &subject.map.parts {
        let start = Address::Constant(subject.address(part.offsets.start));
        let mut entry = FrameDescriptionEntry::new(start, part.offsets.len() as u32);
        match part.kind {
            PartKind::Stub | PartKind::Called => follow_stack(subject, part, &mut entry),
            kind => from_context(kind).for_each(|rule| entry.add_instruction(0, rule)),
        }
        table.add_fde(common, entry);
    }
    table
}

fn follow_stack(subject: &Subject<'_>, part: &Part, entry: &mut FrameDescriptionEntry) {
    let moves = &subject.map.stack_moves;
    let later = &moves[moves.partition_point(|it| it.0 <= part.offsets.start)..];
    let mut depth = 0;
    for &(offset, bytes) in later.iter().take_while(|it| it.0 < part.offsets.end) {
        let offset = (offset - part.offsets.start) as u32;
        depth += bytes;
        entry.add_instruction(offset, CfaOffset(8 + depth));
        if part.kind == PartKind::Called {
            entry.add_instruction(
                offset,
                if depth > 0 { Offset(FRAME, -16) } else { SameValue(FRAME) },
            );
        }
    }
}

fn from_context(kind: PartKind) -> impl Iterator<Item = CallFrameInstruction> {
    let on_stack = |offset: usize| {
        let mut address = Expression::new();
        address.op_breg(CONTEXT, offset_of!(Context, kernel_stack) as i64);
        address.op_deref();
        address.op_plus_uconst(offset as u64);
        address
    };
    let mut frame = on_stack(8);
    if kind == PartKind::Kernel {
        frame.op_breg(BUNDLE, offset_of!(Bundle, index) as i64);
        frame.op_deref();
        frame.op(DW_OP_plus);
    }
    let slot = move |index: usize| on_stack(STACK_GAP as usize + 8 * (1 + index));
    let saved = (0..)
        .zip(SAVED)
        .map(move |(index, register)| CallFrameInstruction::Expression(register, slot(index)));
    saved.chain([CfaExpression(frame), ValExpression(X86_64::RSP, slot(SAVED.len()))])
}
