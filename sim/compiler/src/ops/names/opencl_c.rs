//! OpenCL C's built-ins that are operations on one work-item's values.

use spirv::{Op, OpenclStd100Op};

use super::grammar::{core, extended, find_extended, split_rounding};
use super::mangled::Element::{Float, Other, Signed, Unsigned};
use super::mangled::Function;
use crate::ops::Operation;
use crate::ops::integer::Sign;

/// A user's function may share a built-in's name, so the parameters must fit as well.
pub(super) fn built_in(function: &Function<'_>) -> Option<Operation> {
    let (name, rounding) = split_rounding(function.name);
    let operation = match name.strip_prefix("convert_") {
        Some(target) => conversion(function, target)?,
        None if name.starts_with("vload") || name.starts_with("vstore") => vector_access(name)?,
        None if name == "printf" => extended(OpenclStd100Op::printf),
        None if name == "prefetch" => extended(OpenclStd100Op::prefetch),
        None if function.parameters.first()?.is_pointer => return None,
        None if function.parameters.iter().any(|parameter| parameter.element == Other) => {
            return None;
        }
        None => instruction(function).or_else(|| library(function))?,
    };
    Some(operation.decorated(rounding, false))
}

fn without_components(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit())
}

/// `target` is such as `uint4_sat`.
fn conversion(function: &Function<'_>, target: &str) -> Option<Operation> {
    let saturate = target.ends_with("_sat");
    let choices = match without_components(target.trim_end_matches("_sat")) {
        "char" | "short" | "int" | "long" => [
            Op::SConvert,
            if saturate { Op::SatConvertUToS } else { Op::UConvert },
            Op::ConvertFToS,
        ],
        "uchar" | "ushort" | "uint" | "ulong" => [
            if saturate { Op::SatConvertSToU } else { Op::SConvert },
            Op::UConvert,
            Op::ConvertFToU,
        ],
        "half" | "float" | "double" => [Op::ConvertSToF, Op::ConvertUToF, Op::FConvert],
        _ => return None,
    };
    Some(core(function.overload(choices)?)?.decorated(None, saturate))
}

fn vector_access(name: &str) -> Option<Operation> {
    let (op, _) = find_extended(&format!("{}n", without_components(name)))?;
    Some(extended(op))
}

/// The built-ins that are core instructions.
fn instruction(function: &Function<'_>) -> Option<Operation> {
    let (name, first) = (function.name, function.element(0));
    let op = match (name, first, function.parameters.len()) {
        ("isequal", Float, 2) => Op::FOrdEqual,
        ("isnotequal", Float, 2) => Op::FUnordNotEqual,
        ("isgreater", Float, 2) => Op::FOrdGreaterThan,
        ("isgreaterequal", Float, 2) => Op::FOrdGreaterThanEqual,
        ("isless", Float, 2) => Op::FOrdLessThan,
        ("islessequal", Float, 2) => Op::FOrdLessThanEqual,
        ("islessgreater", Float, 2) => Op::FOrdNotEqual,
        ("isordered", Float, 2) => Op::Ordered,
        ("isunordered", Float, 2) => Op::Unordered,
        ("isfinite", Float, 1) => Op::IsFinite,
        ("isinf", Float, 1) => Op::IsInf,
        ("isnan", Float, 1) => Op::IsNan,
        ("isnormal", Float, 1) => Op::IsNormal,
        ("signbit", Float, 1) => Op::SignBitSet,
        ("any", Signed, 1) => Op::Any,
        ("all", Signed, 1) => Op::All,
        ("dot", Float, 2) => Op::Dot,
        ("bit_reverse", Signed | Unsigned, 1) => Op::BitReverse,
        ("bitfield_insert", Signed | Unsigned, 4) => Op::BitFieldInsert,
        ("bitfield_extract_signed", Signed | Unsigned, 3) => Op::BitFieldSExtract,
        ("bitfield_extract_unsigned", Signed | Unsigned, 3) => Op::BitFieldUExtract,
        (_, Float, 1) if name.starts_with("intel_convert_bfloat16") => Op::ConvertFToBF16INTEL,
        (_, Unsigned, 1) if name.starts_with("intel_convert_as_bfloat16") => {
            Op::ConvertBF16ToFINTEL
        }
        _ => return integer_dot(function),
    };
    core(op)
}

/// `dot` and `dot_acc_sat` on vectors, and forms such as `dot_4x8packed_su_int`.
fn integer_dot(function: &Function<'_>) -> Option<Operation> {
    let (name, signs) = match function.name.split_once("_4x8packed_") {
        Some((name, "ss_int")) => (name, [Signed, Signed]),
        Some((name, "su_int")) => (name, [Signed, Unsigned]),
        Some((name, "us_int")) => (name, [Unsigned, Signed]),
        Some((name, "uu_uint")) => (name, [Unsigned, Unsigned]),
        _ => (function.name, [function.element(0), function.element(1)]),
    };
    match (name, function.parameters.len(), signs) {
        ("dot", 2, [Signed, Signed]) => core(Op::SDot),
        ("dot", 2, [Signed, Unsigned]) => core(Op::SUDot),
        ("dot", 2, [Unsigned, Unsigned]) => core(Op::UDot),
        ("dot_acc_sat", 3, [Signed, Signed]) => core(Op::SDotAccSat),
        ("dot_acc_sat", 3, [Signed, Unsigned]) => core(Op::SUDotAccSat),
        ("dot_acc_sat", 3, [Unsigned, Unsigned]) => core(Op::UDotAccSat),
        ("dot", 2, [Unsigned, Signed]) => {
            Some(Operation::new(|c| c.integer_dot(Sign::Unsigned, Sign::Signed)))
        }
        ("dot_acc_sat", 3, [Unsigned, Signed]) => {
            Some(Operation::new(|c| c.accumulate_dot(Sign::Unsigned, Sign::Signed)))
        }
        _ => None,
    }
}

/// The built-ins that are in `OpenCL.std`, whose names tell the overloads apart.
fn library(function: &Function<'_>) -> Option<Operation> {
    let name = match (function.name, function.element(0)) {
        ("nan" | "select" | "bitselect" | "shuffle" | "shuffle2", _)
        | ("clz" | "ctz" | "popcount" | "rotate", Signed | Unsigned) => function.name.into(),
        ("clamp", Float) => "fclamp".into(),
        ("max" | "min", Float) => format!("f{}_common", function.name),
        (name, Signed) => format!("s_{name}"),
        (name, Unsigned) => format!("u_{name}"),
        (name, _) if find_extended(name)?.0 <= OpenclStd100Op::fast_normalize => name.into(),
        _ => return None,
    };
    let (op, grammar) = find_extended(&name)?;
    (grammar.operands.len() == function.parameters.len()).then(|| extended(op))
}
