//! The imported functions that the driver supplies, and the instructions that they stand for.

mod llvm;
mod mangled;
mod opencl_c;
mod parallel;
#[cfg(test)]
mod tests;

use rspirv::grammar::{
    ExtendedInstruction, INSTRUCTION_TABLE, Instruction, OPENCL_STD_100_INSTRUCTION_TABLE,
    OperandKind, OperandQuantifier,
};
use spirv::{FPRoundingMode, Op, OpenclStd100Op};

use self::mangled::Function;
use super::{Import, Operation, Source, instructions};

/// Decodes a mangled OpenCL built-in, a `__spirv_` function or an LLVM intrinsic.
pub(crate) fn import(symbol: &str) -> Option<Import> {
    if let Some(name) = symbol.strip_prefix("llvm.") {
        return llvm::intrinsic(name);
    }
    let Some(function) = Function::parse(symbol) else { return unmangled(symbol) };
    if let Some(name) = function.name.strip_prefix("__spirv_") {
        return spirv_function(name, function.parameters.len());
    }
    parallel::built_in(&function).or_else(|| opencl_c::built_in(&function).map(Import::Operation))
}

fn unmangled(symbol: &str) -> Option<Import> {
    match symbol {
        "printf" => Some(Import::Operation(extended(OpenclStd100Op::printf))),
        _ => match symbol.strip_prefix("__spirv_") {
            Some(name) => spirv_function(name, 0),
            None => parallel::address_cast(symbol.strip_prefix("__")?),
        },
    }
}

fn core(op: Op) -> Option<Operation> {
    instructions::rule(op).map(Operation::new)
}

fn extended(op: OpenclStd100Op) -> Operation {
    Operation::extended(op)
}

fn find_core(name: &str) -> Option<&'static Instruction<'static>> {
    INSTRUCTION_TABLE.iter().find(|grammar| grammar.opname == name)
}

fn find_extended(name: &str) -> Option<(OpenclStd100Op, &'static ExtendedInstruction<'static>)> {
    let grammar = OPENCL_STD_100_INSTRUCTION_TABLE.iter().find(|grammar| grammar.opname == name)?;
    Some((OpenclStd100Op::from_u32(grammar.opcode.into())?, grammar))
}

/// Splits `_rte` or another rounding mode off the end of a name.
fn split_rounding(name: &str) -> (&str, Option<FPRoundingMode>) {
    match name.rsplit_once('_') {
        Some((stem, "rte")) => (stem, Some(FPRoundingMode::RTE)),
        Some((stem, "rtz")) => (stem, Some(FPRoundingMode::RTZ)),
        Some((stem, "rtp")) => (stem, Some(FPRoundingMode::RTP)),
        Some((stem, "rtn")) => (stem, Some(FPRoundingMode::RTN)),
        _ => (name, None),
    }
}

/// A name such as `ConvertFToU_Ruint_sat_rtz`, `ocl_fmax` or `BuiltInWorkgroupId`.
fn spirv_function(name: &str, parameters: usize) -> Option<Import> {
    if let Some(variable) = name.strip_prefix("BuiltIn") {
        return variable.parse().ok().map(Import::Variable);
    }
    let (name, rounding) = split_rounding(name);
    if let Some(name) = name.strip_prefix("ocl_") {
        let (op, _) = find_extended(name.split("_R").next()?)?;
        return Some(Import::Operation(extended(op).decorated(rounding, false)));
    }
    let stem = name.split('_').next()?;
    let grammar = find_core(stem)?;
    if let Some(operation) = core(grammar.opcode) {
        return Some(Import::Operation(operation.decorated(rounding, name.ends_with("_sat"))));
    }
    // An unmangled name, or one with types that we do not read, takes the grammar's word for it.
    let required = grammar.operands.iter().filter(|operand| {
        !matches!(operand.kind, OperandKind::IdResultType | OperandKind::IdResult)
            && operand.quantifier == OperandQuantifier::One
    });
    let sources = (0..required.count().max(parameters)).map(Source::Argument);
    Some(Import::Instruction(grammar.opcode, sources.collect()))
}
