//! The values of constants.

use std::sync::Arc;

use half::f16;

use super::instruction::Id;
use super::types::bit_width;
use crate::error::{Result, bail};
use crate::ops::Scalar;

#[derive(Clone)]
pub(crate) enum Constant {
    /// Null or undefined, of any type.
    Zero,
    Bits(u64),
    /// A place in a variable, or a function.
    Address {
        symbol: Id,
        offset: u64,
    },
    Composite(Arc<[Constant]>),
}

impl Constant {
    pub(super) fn member(&self, index: u64) -> Self {
        match self {
            Self::Composite(members) => members.get(index as usize).cloned().unwrap_or(Self::Zero),
            _ => Self::Zero,
        }
    }

    /// A component of a vector; a scalar stands for every component.
    pub(super) fn component(&self, index: u64) -> Self {
        if let Self::Composite(_) = self { self.member(index) } else { self.clone() }
    }

    pub(super) fn bits(&self) -> Result<u64> {
        match *self {
            Self::Zero => Ok(0),
            Self::Bits(bits) => Ok(bits),
            _ => bail!("a constant operand is not a number"),
        }
    }

    pub(super) fn moved(&self, distance: u64) -> Result<Self> {
        Ok(match *self {
            Self::Address { symbol, offset } => {
                Self::Address { symbol, offset: offset.wrapping_add(distance) }
            }
            _ => Self::Bits(self.bits()?.wrapping_add(distance)),
        })
    }
}

pub(crate) fn truncate(bits: u64, scalar: Scalar) -> u64 {
    bits & (u64::MAX >> (64 - bit_width(scalar)))
}

pub(crate) fn sign_extend(bits: u64, scalar: Scalar) -> i64 {
    let spare = 64 - bit_width(scalar);
    (bits << spare) as i64 >> spare
}

pub(crate) fn to_float(bits: u64, scalar: Scalar) -> f64 {
    match scalar {
        Scalar::Half => f16::from_bits(bits as u16).to_f64(),
        Scalar::Float => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

pub(crate) fn from_float(value: f64, scalar: Scalar) -> u64 {
    match scalar {
        Scalar::Half => f16::from_f64(value).to_bits().into(),
        Scalar::Float => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}
