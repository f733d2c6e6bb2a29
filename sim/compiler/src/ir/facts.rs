//! What can be told of an integer from the operation that gives it.

use zesim_contract::limits::SUB_GROUP_ITEMS;

use super::function::{Function, Value};
use super::op::{Binary, Op, Type};

impl Function {
    /// The greatest value, and how many low bits are zero.
    pub(super) fn facts(&self, op: Op, ty: Type, args: &[Value]) -> (u64, u8) {
        let of = |index: usize| (self[args[index]].max, self[args[index]].zeros);
        let (max, zeros) = match op {
            Op::Const(bits) => (Some(bits), bits.trailing_zeros() as u8),
            _ if ty.is_float() => (None, 0),
            Op::Ramp(step) => {
                (step.checked_mul(SUB_GROUP_ITEMS as u64 - 1), step.trailing_zeros() as u8)
            }
            Op::Lowest | Op::Highest => (Some(SUB_GROUP_ITEMS as u64 - 1), 0),
            Op::Field { bits, .. } | Op::BundleField { bits, .. } => {
                (Some(u64::MAX >> (64 - bits)), 0)
            }
            Op::Context | Op::Frame => (None, 6),
            Op::FromBool => (Some(1), 0),
            Op::Select => (Some(of(1).0.max(of(2).0)), of(1).1.min(of(2).1)),
            Op::Extend { is_signed: true } => (None, of(0).1),
            Op::Extend { is_signed: false } | Op::Truncate | Op::Bitcast | Op::Splat => {
                (Some(of(0).0), of(0).1)
            }
            Op::Binary(binary) => binary_facts(binary, ty, of(0), of(1), self.constant(args[1])),
            _ => (None, 0),
        };
        (max.unwrap_or(u64::MAX).min(ty.all_ones()), zeros.min(ty.bits() as u8))
    }
}

fn binary_facts(
    binary: Binary,
    ty: Type,
    (x, x_zeros): (u64, u8),
    (y, y_zeros): (u64, u8),
    constant: Option<u64>,
) -> (Option<u64>, u8) {
    let least_zeros = x_zeros.min(y_zeros);
    let count = constant.unwrap_or(0).min(63) as u8;
    match binary {
        Binary::Add => (x.checked_add(y), least_zeros),
        Binary::Sub => (None, least_zeros),
        Binary::Mul => (x.checked_mul(y), x_zeros + y_zeros),
        Binary::And => (Some(x.min(y)), x_zeros.max(y_zeros)),
        Binary::Or | Binary::Xor => {
            (Some(u64::MAX.unbounded_shr((x | y).leading_zeros())), least_zeros)
        }
        Binary::Shl => (x.checked_mul(1 << y.min(63)), x_zeros + count),
        Binary::ShrU => (Some(x >> count), 0),
        Binary::DivU => (Some(x / constant.unwrap_or(1).max(1)), 0),
        Binary::RemU => (Some(x.min(y.saturating_sub(1))), 0),
        Binary::MinU => (Some(x.min(y)), least_zeros),
        Binary::MaxU => (Some(x.max(y)), least_zeros),
        Binary::MinS | Binary::MaxS => (Some(x.max(y)).filter(|&it| it < ty.sign_bit()), 0),
        _ => (None, 0),
    }
}
