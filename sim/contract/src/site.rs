//! What generated code asks of the host.

use std::sync::Arc;

use crate::access::Access;
use crate::image::ImageAction;
use crate::place::Place;
use crate::probe::Probe;
use crate::routine::Routine;

pub const PRINTED: u64 = u64::MAX;

#[derive(Debug)]
pub struct Site {
    pub action: Action,
    pub place: Place,
}

/// Each names its operands, and what it answers.
#[derive(Debug)]
pub enum Action {
    /// An access is outside the range that was last found valid: address, size, base.
    /// `cache` is the range of the context that may remember the memory, if it is valid after all.
    Bounds {
        access: Access,
        cache: Option<usize>,
    },
    Probe(Probe),
    /// Answers how many bytes can be read from an address.
    Measure,
    /// Answers the code that a function pointer stands for.
    Resolve(Signature),
    /// A failed `assert`: its text, file, line and function.
    Assertion,
    /// As `memmove`: to, from, size.
    Copy,
    /// Zeroes memory: address, size.
    Clear,
    /// Answers [`PRINTED`], the index of an operand that it cannot read, or some other number.
    Print(Vec<PrintOperand>),
    Image(ImageAction),
    /// A function of its operands alone.
    Compute(Routine),
    /// The lanes have entered the block of this label.
    Count {
        module: usize,
        label: u32,
    },
    /// Answers a count of nanoseconds that never falls.
    Clock,
    Unreachable,
    /// The program gives up, as after a fault.
    Exit,
    Overflow,
    /// The stop flag is set.
    Stopped,
    /// Only the lanes of the mask have come to a cut. Each operand is a mask of others, which are
    /// bound for a cut at one of these places.
    PartialCut(Vec<Place>),
    /// Only the lanes of the mask have come to the kernel's end, which is a bug of the compiler.
    LanesLost,
    /// The whole group has come to a barrier of device scope. Each bundle asks as it goes on.
    MeetGroups,
    /// Every bundle has had its turn, and they wait in different places. The host empties the mask
    /// if the group has finished.
    Untangle,
}

/// One operand of `printf`, as consecutive operands of the request.
#[derive(Clone, Copy, Debug)]
pub enum PrintOperand {
    Integers {
        width: u8,
        count: usize,
    },
    /// As `double`s.
    Reals {
        count: usize,
    },
    /// The address, and the number of bytes that can be read there.
    Pointer,
}

/// The size of each scalar that a function takes and returns, negative for floating-point.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    pub parameters: Vec<i8>,
    pub results: Vec<i8>,
}

/// A site, and where its operands and answers lie in the exchange slots.
#[derive(Debug)]
pub struct Request {
    pub site: Arc<Site>,
    pub operands: Vec<Operand>,
    /// For each answer, its slot and the bytes of each lane in it.
    pub answers: Vec<(u32, u8)>,
}

/// In each lane it is `base + stride * lane + vector[lane]`, so that few addresses are spelt out.
#[derive(Clone, Copy, Debug, Default)]
pub struct Operand {
    /// The slot whose first eight bytes hold the base, to which `constant` is added.
    pub base: Option<u32>,
    pub constant: u64,
    pub stride: u64,
    pub vector: Option<Vector>,
}

#[derive(Clone, Copy, Debug)]
pub struct Vector {
    pub slot: u32,
    /// 4 or 8 for each lane.
    pub bytes: u8,
    pub is_signed: bool,
    pub scale: u64,
}
