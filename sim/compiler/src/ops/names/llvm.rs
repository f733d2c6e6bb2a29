//! The LLVM intrinsics that a translator may leave in a module as imports.

use spirv::FPRoundingMode::RTE;
use spirv::{Op, OpenclStd100Op as Std};

use super::grammar::{extended, find_extended};
use crate::ops::call::{Call, Lowered, Rule};
use crate::ops::integer::Sign::{self, Signed, Unsigned};
use crate::ops::{Import, Operation, Scalar, Source};

/// Those that `OpenCL.std` has under the same name.
const SAME_NAME: &[&str] = &[
    "acos", "asin", "atan", "atan2", "ceil", "copysign", "cos", "cosh", "exp", "exp10", "exp2",
    "fabs", "floor", "fma", "ldexp", "log", "log10", "log2", "pow", "rint", "round", "sin", "sinh",
    "sqrt", "tan", "tanh", "trunc",
];

const RENAMED: &[(&str, Std)] = &[
    ("ctpop", Std::popcount),
    ("fmuladd", Std::mad),
    ("maximumnum", Std::fmax),
    ("maxnum", Std::fmax),
    ("minimumnum", Std::fmin),
    ("minnum", Std::fmin),
    ("nearbyint", Std::rint),
    ("powi", Std::pown),
    ("roundeven", Std::rint),
    ("sadd.sat", Std::s_add_sat),
    ("smax", Std::s_max),
    ("smin", Std::s_min),
    ("ssub.sat", Std::s_sub_sat),
    ("uadd.sat", Std::u_add_sat),
    ("umax", Std::u_max),
    ("umin", Std::u_min),
    ("usub.sat", Std::u_sub_sat),
];

const RULES: &[(&str, Rule)] = &[
    ("abs", |c| c.first(1).int(|e, [x]| e.abs(x))),
    ("bitreverse", |c| c.int(|e, [x]| e.reverse_bits(x))),
    ("bswap", |c| c.int(|e, [x]| e.reverse_bytes(x))),
    ("ctlz", |c| c.first(1).int(|e, [x]| e.leading_zeros(x))),
    ("cttz", |c| c.first(1).int(|e, [x]| e.trailing_zeros(x))),
    ("fshl", |c| c.int(|e, operands| e.funnel_left(operands))),
    ("fshr", |c| c.int(|e, operands| e.funnel_right(operands))),
    ("ptrmask", |c| c.int_resized(|e, [pointer, mask]| e.band(pointer, mask))),
    ("scmp", |c| three_way(c, Signed)),
    ("ucmp", |c| three_way(c, Unsigned)),
    ("sshl.sat", |c| c.int(|e, xy| e.shl_saturating(Signed, xy))),
    ("ushl.sat", |c| c.int(|e, xy| e.shl_saturating(Unsigned, xy))),
    ("sadd.with.overflow", |c| c.int_pair(|e, xy| e.add_overflow(Signed, xy))),
    ("uadd.with.overflow", |c| c.int_pair(|e, xy| e.add_overflow(Unsigned, xy))),
    ("ssub.with.overflow", |c| c.int_pair(|e, xy| e.sub_overflow(Signed, xy))),
    ("usub.with.overflow", |c| c.int_pair(|e, xy| e.sub_overflow(Unsigned, xy))),
    ("smul.with.overflow", |c| c.int_pair(|e, xy| e.mul_overflow(Signed, xy))),
    ("umul.with.overflow", |c| c.int_pair(|e, xy| e.mul_overflow(Unsigned, xy))),
    ("fptosi.sat", |c| c.float_to_int(Signed)),
    ("fptoui.sat", |c| c.float_to_int(Unsigned)),
    ("lrint", |c| c.round_to_int(Signed, &|e, x| e.integral(RTE, x))),
    ("llrint", |c| c.round_to_int(Signed, &|e, x| e.integral(RTE, x))),
    ("lround", |c| c.round_to_int(Signed, &|e, x| e.round(x))),
    ("llround", |c| c.round_to_int(Signed, &|e, x| e.round(x))),
    ("maximum", |c| c.float(|e, [x, y]| e.fmax(x, y))),
    ("minimum", |c| c.float(|e, [x, y]| e.fmin(x, y))),
    ("frexp", |c| c.frexp()),
    ("modf", |c| c.float_pair(|e, [x]| e.modf(x))),
    ("sincos", |c| c.sincos()),
    ("is.fpclass", is_class),
    ("annotation", |c| c.identity()),
    ("arithmetic.fence", |c| c.identity()),
    ("canonicalize", |c| c.identity()),
    ("expect", |c| c.identity()),
    ("expect.with.probability", |c| c.identity()),
    ("launder.invariant.group", |c| c.identity()),
    ("ptr.annotation", |c| c.identity()),
    ("strip.invariant.group", |c| c.identity()),
    ("vector.reduce.add", |c| c.reduce_ints(|e, [x, y]| e.iadd(x, y))),
    ("vector.reduce.mul", |c| c.reduce_ints(|e, [x, y]| e.imul(x, y))),
    ("vector.reduce.and", |c| c.reduce_ints(|e, [x, y]| e.band(x, y))),
    ("vector.reduce.or", |c| c.reduce_ints(|e, [x, y]| e.bor(x, y))),
    ("vector.reduce.xor", |c| c.reduce_ints(|e, [x, y]| e.bxor(x, y))),
    ("vector.reduce.smax", |c| c.reduce_ints(|e, xy| e.max(Signed, xy))),
    ("vector.reduce.smin", |c| c.reduce_ints(|e, xy| e.min(Signed, xy))),
    ("vector.reduce.umax", |c| c.reduce_ints(|e, xy| e.max(Unsigned, xy))),
    ("vector.reduce.umin", |c| c.reduce_ints(|e, xy| e.min(Unsigned, xy))),
    ("vector.reduce.fadd", |c| c.reduce_floats::<2>(|e, [x, y]| e.fadd(x, y))),
    ("vector.reduce.fmul", |c| c.reduce_floats::<2>(|e, [x, y]| e.fmul(x, y))),
    ("vector.reduce.fmax", |c| c.reduce_floats::<1>(|e, xy| e.max_number(xy))),
    ("vector.reduce.fmin", |c| c.reduce_floats::<1>(|e, xy| e.min_number(xy))),
];

/// `name` is without its `llvm.`, and ends in the types of its overload.
pub(super) fn intrinsic(name: &str) -> Option<Import> {
    let stem = without_types(name);
    match stem {
        "assume"
        | "dbg.declare"
        | "dbg.label"
        | "dbg.value"
        | "donothing"
        | "invariant.end"
        | "experimental.noalias.scope.decl"
        | "lifetime.end"
        | "lifetime.start"
        | "prefetch"
        | "sideeffect"
        | "var.annotation" => Some(Import::Nothing),
        "trap" | "ubsantrap" => Some(Import::Instruction(Op::Unreachable, Default::default())),
        "memcpy" | "memcpy.inline" | "memmove" => {
            Some(Import::Instruction(Op::CopyMemorySized, (0..3).map(Source::Argument).collect()))
        }
        _ => operation(stem).map(Import::Operation),
    }
}

fn operation(stem: &str) -> Option<Operation> {
    if SAME_NAME.contains(&stem) {
        return Some(extended(find_extended(stem)?.0));
    }
    let renamed = RENAMED.iter().find(|(name, _)| *name == stem).map(|&(_, op)| extended(op));
    renamed.or_else(|| Some(Operation::new(RULES.iter().find(|(name, _)| *name == stem)?.1)))
}

/// The names of all intrinsics that are operations.
#[cfg(test)]
pub(super) fn operations() -> impl Iterator<Item = &'static str> {
    let named = RENAMED.iter().map(|entry| entry.0).chain(RULES.iter().map(|entry| entry.0));
    SAME_NAME.iter().copied().chain(named)
}

/// Drops the parts such as `.i32`, `.v4f32` and `.p1i8`.
pub(super) fn without_types(name: &str) -> &str {
    let is_type = |part: &[u8]| matches!(part, [b'i' | b'f' | b'v' | b'p', b'0'..=b'9', ..]);
    let dots = &mut name.match_indices('.').map(|(dot, _)| dot);
    dots.find(|dot| is_type(&name.as_bytes()[dot + 1..])).map_or(name, |dot| &name[..dot])
}

/// -1, 0 or 1, as the first operand is less than, equal to or greater than the second.
fn three_way(c: &Call<'_>, sign: Sign) -> Lowered {
    let (e, result) = (c.ints(c.common::<2>()?.scalar)?, c.ints(c.result()?.scalar)?);
    let less = |x, y| result.resize(e.less(sign, x, y));
    c.map(&|[x, y]| result.wrap(result.isub(less(y, x), less(x, y))))
}

fn is_class(c: &Call<'_>) -> Lowered {
    let [value, classes] = c.operands()?;
    let (e, mask) = (c.floats(value.scalar)?, c.ints(classes.scalar)?);
    c.test(&|[x, classes]| e.of(Scalar::Bool).resize(mask.ushr(classes, e.class(x))))
}
