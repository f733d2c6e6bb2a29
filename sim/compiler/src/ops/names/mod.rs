//! The imported functions that the driver supplies, and the instructions that they stand for.

mod genx;
mod grammar;
mod llvm;
mod mangled;
mod matrix;
mod opencl_c;
mod parallel;
#[cfg(test)]
mod tests;

use rspirv::grammar::{OperandKind, OperandQuantifier};
use spirv::OpenclStd100Op;

use self::grammar::{core, extended, find_core, find_extended, split_rounding};
use self::mangled::Function;
use super::{Import, Intrinsic, Source};

/// Decodes a mangled OpenCL built-in, a `__spirv_` function or an LLVM intrinsic.
pub(crate) fn import(symbol: &str) -> Option<Import> {
    if let Some(name) = symbol.strip_prefix("llvm.genx.") {
        return genx::intrinsic(llvm::without_types(name));
    }
    if zesim_spirv::is_invoke_simd(symbol) {
        return Some(Import::Esimd(Intrinsic::Invoke));
    }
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
        "__devicelib_exit" => Some(Import::Exit),
        "printf" => Some(Import::Operation(extended(OpenclStd100Op::printf))),
        _ => match symbol.strip_prefix("__spirv_") {
            Some(name) => spirv_function(name, 0),
            None => parallel::address_cast(symbol.strip_prefix("__")?),
        },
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
