//! Instructions by the names that the specification gives them.

use rspirv::grammar::{
    ExtendedInstruction, INSTRUCTION_TABLE, Instruction, OPENCL_STD_100_INSTRUCTION_TABLE,
};
use spirv::{FPRoundingMode, Op, OpenclStd100Op};

use crate::ops::{Operation, instructions};

pub(super) fn core(op: Op) -> Option<Operation> {
    instructions::rule(op).map(Operation::new)
}

pub(super) fn extended(op: OpenclStd100Op) -> Operation {
    Operation::extended(op)
}

pub(super) fn find_core(name: &str) -> Option<&'static Instruction<'static>> {
    INSTRUCTION_TABLE.iter().find(|grammar| grammar.opname == name)
}

pub(super) fn find_extended(
    name: &str,
) -> Option<(OpenclStd100Op, &'static ExtendedInstruction<'static>)> {
    let grammar = OPENCL_STD_100_INSTRUCTION_TABLE.iter().find(|grammar| grammar.opname == name)?;
    Some((OpenclStd100Op::from_u32(grammar.opcode.into())?, grammar))
}

/// Splits `_rte` or another rounding mode off the end of a name.
pub(super) fn split_rounding(name: &str) -> (&str, Option<FPRoundingMode>) {
    match name.rsplit_once('_') {
        Some((stem, "rte")) => (stem, Some(FPRoundingMode::RTE)),
        Some((stem, "rtz")) => (stem, Some(FPRoundingMode::RTZ)),
        Some((stem, "rtp")) => (stem, Some(FPRoundingMode::RTP)),
        Some((stem, "rtn")) => (stem, Some(FPRoundingMode::RTN)),
        _ => (name, None),
    }
}
