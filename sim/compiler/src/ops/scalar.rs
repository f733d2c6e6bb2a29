//! The types and values that operations work on.

use crate::ir::{Type, Values};

/// The type of one component of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scalar {
    /// 0 or 1.
    Bool,
    /// 1 to 64 bits, in the next machine size up, whose spare bits are always zero.
    Int(u8),
    /// Held as its bits.
    Half,
    Float,
    Double,
    Pointer,
}

impl Scalar {
    pub(crate) fn machine_type(self) -> Type {
        match self {
            Self::Bool | Self::Int(..=8) => Type::I8,
            Self::Half | Self::Int(9..=16) => Type::I16,
            Self::Int(17..=32) => Type::I32,
            Self::Pointer | Self::Int(_) => Type::I64,
            Self::Float => Type::F32,
            Self::Double => Type::F64,
        }
    }

    pub(super) fn bits(self) -> u8 {
        match self {
            Self::Bool => 1,
            Self::Int(bits) => bits,
            Self::Half => 16,
            Self::Float => 32,
            Self::Double | Self::Pointer => 64,
        }
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::Half | Self::Float | Self::Double)
    }
}

/// A value as a flat list of scalars.
pub(crate) type Components = Values;

/// A scalar or vector type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub(crate) scalar: Scalar,
    pub(crate) components: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Operand {
    pub(crate) scalar: Scalar,
    pub(crate) components: Components,
}

/// Operands that do not suit their operation.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Mismatch(pub(super) String);
