//! Types and operations.

use zesim_contract::{Access, Barrier, CutKind, Place, Rounding};

/// `I8` and `I16` are held in 32 bits, whose other bits are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Void,
    /// The outcome of a comparison. SPIR-V's booleans are bytes that hold 0 or 1.
    Bool,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
}

impl Type {
    pub(crate) fn bits(self) -> u32 {
        match self {
            Self::Void => 0,
            Self::Bool => 1,
            Self::I8 => 8,
            Self::I16 => 16,
            Self::I32 | Self::F32 => 32,
            Self::I64 | Self::F64 => 64,
        }
    }

    pub(crate) fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    /// The bytes that a lane takes in a register.
    pub(crate) fn held_bytes(self) -> u32 {
        self.bytes().max(4)
    }

    pub(crate) fn is_wide(self) -> bool {
        self.bits() == 64
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub(crate) fn as_int(self) -> Self {
        match self {
            Self::F32 => Self::I32,
            Self::F64 => Self::I64,
            _ => self,
        }
    }

    pub(crate) fn int_of_bytes(bytes: u64) -> Self {
        match bytes {
            1 => Self::I8,
            2 => Self::I16,
            4 => Self::I32,
            _ => Self::I64,
        }
    }

    pub(crate) fn all_ones(self) -> u64 {
        u64::MAX.unbounded_shr(64 - self.bits())
    }

    pub(crate) fn sign_bit(self) -> u64 {
        self.all_ones() ^ self.all_ones() >> 1
    }

    pub(crate) fn sign_extend(self, bits: u64) -> i64 {
        (bits ^ self.sign_bit()).wrapping_sub(self.sign_bit()).cast_signed()
    }
}

/// None traps. A shift's count is below the width, and a divisor is not one that would trap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub(crate) enum Binary {
    Add, Sub, Mul, MulHighU, MulHighS, DivU, DivS, RemU, RemS, MinU, MaxU, MinS, MaxS,
    /// These three also work on the bits of floating-point values.
    And, Or, Xor,
    Shl, ShrU, ShrS,
    FAdd, FSub, FMul, FDiv,
    /// The first operand if it is less, or greater; otherwise the second.
    FMin, FMax,
}

impl Binary {
    pub(crate) fn commutes(self) -> bool {
        use Binary::*;
        matches!(self, Add | Mul | MulHighU | MulHighS | MinU | MaxU | MinS | MaxS | And | Or | Xor)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum IntCC {
    Equal,
    NotEqual,
    SignedLessThan,
    SignedLessThanOrEqual,
    SignedGreaterThan,
    SignedGreaterThanOrEqual,
    UnsignedLessThan,
    UnsignedLessThanOrEqual,
    UnsignedGreaterThan,
    UnsignedGreaterThanOrEqual,
}

impl IntCC {
    pub(crate) fn unsigned(self) -> Self {
        match self {
            Self::SignedLessThan => Self::UnsignedLessThan,
            Self::SignedLessThanOrEqual => Self::UnsignedLessThanOrEqual,
            Self::SignedGreaterThan => Self::UnsignedGreaterThan,
            Self::SignedGreaterThanOrEqual => Self::UnsignedGreaterThanOrEqual,
            _ => self,
        }
    }

    pub(crate) fn is_signed(self) -> bool {
        self != self.unsigned()
    }

    /// The comparison that gives the same outcome for swapped operands.
    pub(crate) fn swapped(self) -> Self {
        match self {
            Self::Equal | Self::NotEqual => self,
            Self::SignedLessThan => Self::SignedGreaterThan,
            Self::SignedLessThanOrEqual => Self::SignedGreaterThanOrEqual,
            Self::SignedGreaterThan => Self::SignedLessThan,
            Self::SignedGreaterThanOrEqual => Self::SignedLessThanOrEqual,
            Self::UnsignedLessThan => Self::UnsignedGreaterThan,
            Self::UnsignedLessThanOrEqual => Self::UnsignedGreaterThanOrEqual,
            Self::UnsignedGreaterThan => Self::UnsignedLessThan,
            Self::UnsignedGreaterThanOrEqual => Self::UnsignedLessThanOrEqual,
        }
    }

    pub(crate) fn negated(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::SignedLessThan => Self::SignedGreaterThanOrEqual,
            Self::SignedLessThanOrEqual => Self::SignedGreaterThan,
            Self::SignedGreaterThan => Self::SignedLessThanOrEqual,
            Self::SignedGreaterThanOrEqual => Self::SignedLessThan,
            Self::UnsignedLessThan => Self::UnsignedGreaterThanOrEqual,
            Self::UnsignedLessThanOrEqual => Self::UnsignedGreaterThan,
            Self::UnsignedGreaterThan => Self::UnsignedLessThanOrEqual,
            Self::UnsignedGreaterThanOrEqual => Self::UnsignedLessThan,
        }
    }

    pub(crate) fn holds(self, ty: Type, x: u64, y: u64) -> bool {
        let flip = if self.is_signed() { ty.sign_bit() } else { 0 };
        let (x, y) = (x ^ flip, y ^ flip);
        match self.unsigned() {
            Self::Equal => x == y,
            Self::NotEqual => x != y,
            Self::UnsignedLessThan => x < y,
            Self::UnsignedLessThanOrEqual => x <= y,
            Self::UnsignedGreaterThan => x > y,
            _ => x >= y,
        }
    }
}

/// Only `NotEqual` and those that say so hold for a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FloatCC {
    Ordered,
    Unordered,
    Equal,
    NotEqual,
    OrderedNotEqual,
    UnorderedOrEqual,
    LessThan,
    LessThanOrEqual,
    GreaterThan,
    GreaterThanOrEqual,
    UnorderedOrLessThan,
    UnorderedOrLessThanOrEqual,
    UnorderedOrGreaterThan,
    UnorderedOrGreaterThanOrEqual,
}

/// How a group operation or an atomic one combines two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Combine {
    Add,
    Multiply,
    Min,
    Max,
    SignedMin,
    SignedMax,
    And,
    Or,
    Xor,
}

/// Whose operands a work-item's result is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Span {
    All,
    Cluster(u32),
    Inclusive,
    Exclusive,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Update {
    Exchange,
    /// Takes the new value, and then the expected one.
    CompareExchange,
    Combine(Combine),
}

/// What [`Op::Access`] stands for.
#[derive(Clone, Debug)]
pub(crate) struct Marker {
    pub(crate) access: Access,
    pub(crate) place: Place,
}

/// A `u32` indexes a table of the function. The comments name the operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    // Leaves, which belong to no block.
    Const(u64),
    /// A piece of this variable that the program has not set. It is zero.
    Unset(u32),
    /// The index of the lane, times this.
    Ramp(u64),
    /// What the context holds at this offset while a group runs: a number below `1 << bits`.
    Field {
        offset: i32,
        bits: u8,
    },
    BundleField {
        offset: i32,
        bits: u8,
    },
    /// The address of the context, of the function's frame, and of an import.
    Context,
    Frame,
    Import(u32),
    /// The bytes between the private variables of neighbouring lanes.
    FrameStride,

    Param,
    Get(u32),
    Set(u32),

    // Functions of their operands.
    Binary(Binary),
    Compare(IntCC),
    FloatCompare(FloatCC),
    /// Condition, yes, no.
    Select,
    Sqrt,
    Fma,
    Round(Rounding),
    /// From 32 bits to 64.
    Extend {
        is_signed: bool,
    },
    /// From 64 bits to 32.
    Truncate,
    /// To a type that is held in as many bits.
    Bitcast,
    /// 1 or 0.
    FromBool,
    /// From a signed integer.
    IntToFloat,
    /// To a signed integer, which is the least one for a value out of range.
    FloatToInt,
    FloatToFloat,
    /// A load from memory that cannot change: address.
    LoadFixed {
        offset: i32,
    },
    /// The index of the lowest and the highest bit of a uniform value that is not zero.
    Lowest,
    Highest,

    // Between the lanes of a bundle.
    /// A bit for each active lane.
    Mask,
    /// A bit for each lane, active or not, in which the condition holds.
    Ballot,
    /// Whether the lane's bit is set.
    InMask,
    /// Value, 32-bit index of the lane, which is taken modulo their number.
    Shuffle,
    /// The value of the lane whose index differs in these bits.
    Butterfly(u32),
    /// Value, uniform index of the lane.
    ReadLane,
    Splat,
    /// Over the active lanes.
    Fold(Combine, Span),
    /// Over a work-group, at this place.
    GroupFold(Combine, Span, u32),
    /// Value, index of a work-item in the group.
    GroupRead(u32),
    /// The operand as each lane last computed it, for uses after this loop.
    Last(u32),

    // Memory. Each load, store and atomic operation names its access first, and then its address.
    /// Address, size, base, scope, semantics. It stands for the lanes that go on to make the access.
    Access(u32),
    /// An access that is first compared with a range, and its site. A sixth operand is the size of
    /// its object, or the index of its argument's range.
    CheckedAccess(u32, u32),
    Load {
        offset: i32,
    },
    Store {
        offset: i32,
    },
    Atomic(Update),
    /// Scope and semantics of the memory that it orders. It follows the cut, if there is one.
    Barrier(Barrier, u32),
    Cut(CutKind, u32),
    /// Orders earlier stores before later loads.
    Fence,
    /// The program branches on its operand, at this place.
    Decision(u32),
    /// A source line starts, in code for a debugger. In the code of a bundle it takes the mask.
    Mark(u32),

    // Calls. What they give back is taken by the `Answer`s that follow at once.
    Service(u32),
    /// A service that is needed only where its first operand, a condition, holds.
    ServiceIf(u32),
    Call {
        function: u32,
        place: u32,
    },
    /// Takes the code's uniform address first.
    CallCode {
        place: u32,
    },
    Answer(u32),
    Argument(u32),

    // Only in the code of a bundle.
    Put {
        slot: u32,
        is_varying: bool,
    },
    Take {
        slot: u32,
        is_varying: bool,
    },
    /// Makes a request for a mask, whose operands have been put. Gives the mask as the host leaves it.
    Request(u32),
    /// The same unless a condition holds: condition, mask, and the values for the slots from 0.
    Guard(u32),
    /// A guard that a row lies within a range: mask, address, start, size, base. If it
    /// `gives_address`, that is the one to use: the sink's if the host has emptied the mask.
    GuardRow {
        request: u32,
        stride: i32,
        bytes: u32,
        gives_address: bool,
    },
    /// One element for each lane, side by side: mask, address, and for a store the value. If
    /// the memory `is_own`, the mask may be taken for full unless it is empty.
    LoadRow {
        is_own: bool,
    },
    StoreRow {
        is_own: bool,
    },
    /// The same at `base + index * scale`: mask, base, signed index, and for a store the value.
    /// If it `probes`, it first looks whether the elements are a row.
    Gather {
        scale: u8,
        probes: bool,
    },
    Scatter {
        scale: u8,
        probes: bool,
    },
    /// Each lane's four neighbouring 32-bit elements, in every lane: base, index, any values.
    GatherFour {
        scale: u8,
    },
    /// One of the elements of the `GatherFour` that it names.
    OfFour(u8),
    ScatterFour {
        scale: u8,
    },
    /// One element: address, and then any values.
    LoadOne,
    StoreOne,
    AtomicOne(Update),
}

impl Op {
    pub(crate) fn is_leaf(self) -> bool {
        matches!(
            self,
            Self::Const(_)
                | Self::Unset(_)
                | Self::Ramp(_)
                | Self::Field { .. }
                | Self::BundleField { .. }
                | Self::Context
                | Self::Frame
                | Self::Import(_)
                | Self::FrameStride
        )
    }

    /// Whether each lane's result is a function of that lane's operands.
    pub(crate) fn is_lane_wise(self) -> bool {
        matches!(
            self,
            Self::Binary(_)
                | Self::Compare(_)
                | Self::FloatCompare(_)
                | Self::Select
                | Self::Sqrt
                | Self::Fma
                | Self::Round(_)
                | Self::Extend { .. }
                | Self::Truncate
                | Self::Bitcast
                | Self::FromBool
                | Self::IntToFloat
                | Self::FloatToInt
                | Self::FloatToFloat
        )
    }

    /// Whether it can be moved and merged. Until masks are explicit, reading other lanes cannot.
    pub(crate) fn is_pure(self, has_lanes: bool) -> bool {
        match self {
            Self::LoadFixed { .. } | Self::Lowest | Self::Highest => true,
            Self::Ballot
            | Self::InMask
            | Self::Shuffle
            | Self::Butterfly(_)
            | Self::ReadLane
            | Self::Splat => has_lanes,
            _ => self.is_lane_wise(),
        }
    }

    /// For what makes a work-group wait, its place.
    pub(crate) fn cut_place(self) -> Option<u32> {
        match self {
            Self::Cut(_, place) | Self::GroupFold(.., place) | Self::GroupRead(place) => {
                Some(place)
            }
            _ => None,
        }
    }

    /// Whether it must run even if nothing uses its result.
    pub(crate) fn has_effect(self) -> bool {
        matches!(
            self,
            Self::Set(_)
                | Self::Access(_)
                | Self::CheckedAccess(..)
                | Self::Store { .. }
                | Self::Atomic(_)
                | Self::Barrier(..)
                | Self::Cut(..)
                | Self::GroupFold(..)
                | Self::GroupRead(_)
                | Self::Fence
                | Self::Decision(_)
                | Self::Mark(_)
                | Self::Service(_)
                | Self::ServiceIf(_)
                | Self::Call { .. }
                | Self::CallCode { .. }
                | Self::Put { .. }
                | Self::Request(_)
                | Self::Guard(_)
                | Self::GuardRow { .. }
                | Self::StoreRow { .. }
                | Self::Scatter { .. }
                | Self::ScatterFour { .. }
                | Self::StoreOne
                | Self::AtomicOne(_)
        )
    }
}
