//! Machine instructions on virtual registers. Some stand for several real ones, with cold paths.

use smallvec::SmallVec;
use zesim_contract::CutKind;

use super::assembler::{Label, Register};
use super::encoding::{Alu, Flags, Opcode, Shift};
use crate::ir::Update;

/// An index into [`Code::virtuals`]. Each is defined once.
pub(super) type Virtual = usize;
pub(super) type Virtuals = SmallVec<[Virtual; 4]>;

/// Where a value is while it is in no register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Home {
    /// In the frame, where it is stored as soon as it is defined if it ever has to be.
    Spilled,
    Number(u64),
    Pool(Label),
    /// A vector of zeros.
    Zero,
    Field(Register, i32),
    /// It is always in this register.
    Fixed(Register),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Class {
    /// 0 for a general register, 8 for one floating-point number, and otherwise a vector's size.
    pub(super) bytes: u8,
    pub(super) home: Home,
}

/// A comparison of an instruction's first two uses.
#[derive(Clone, Copy, Debug)]
pub(super) struct Condition {
    pub(super) flags: Flags,
    pub(super) is_wide: bool,
}

/// An address whose base, and index if it has a scale, are an instruction's first uses.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mode {
    pub(super) scale: Option<u8>,
    pub(super) offset: i32,
}

/// When a row can be moved whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Whole {
    Always,
    IfAnyLane,
    IfAllLanes,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Pattern {
    Row {
        offset: i32,
        whole: Whole,
    },
    /// By one register of 32-bit indexes, or as many of 64-bit ones as the lanes need.
    Indexed {
        scale: u8,
        is_wide: bool,
        probes: bool,
    },
}

/// A load or store of the lanes in one register. It uses the mask, the base, any indexes, any value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Transfer {
    pub(super) is_store: bool,
    pub(super) element: u8,
    pub(super) first_lane: u8,
    pub(super) pattern: Pattern,
}

#[derive(Clone, Debug)]
pub(super) enum Kind {
    Alu(Alu, bool),
    Multiply(bool),
    Shift(Shift, bool),
    /// A multiplication or division through `rax` and `rdx`: its `reg` field, and the result's register.
    Long {
        field: u8,
        is_wide: bool,
        result: Register,
    },
    SetIf(Condition),
    /// Its third use if the condition holds, and otherwise its fourth.
    Choose(Condition),
    /// `result = opcode(x)`.
    Unary(Opcode, Option<u8>),
    /// The same where `x` must be in a register.
    FromRegister(Opcode),
    /// The same where the result is the `r/m` operand.
    Extract(Opcode, Option<u8>),
    /// A conversion or the like of one number, which leaves the rest of its register undefined.
    Single(Opcode, Option<u8>),
    /// `result = opcode(x, y)` in vector registers.
    Binary(Opcode, Option<u8>),
    /// Its `reg` field, and the count.
    ShiftVector(Opcode, u8, u8),
    /// Mask, no, yes.
    Blend(Opcode),
    /// The opcode is that of the 132 form.
    Fma(Opcode),
    Load(Opcode, Mode),
    Store(Opcode, Mode),
    /// Replaces the high half of its last use from memory.
    LoadHigh(Mode),
    /// Stores the high half.
    StoreHigh(Mode),
    Atomic(Update, u32, Mode),
    Fence,
    Transfer(Transfer),
    /// After the condition: the mask, and values for these offsets in the context.
    Guard {
        condition: Condition,
        request: u32,
        offsets: Vec<i32>,
    },
    GuardRow {
        request: u32,
        stride: i32,
        bytes: u32,
        gives_address: bool,
    },
    Request(u32),
    /// Mask, and the code's address unless the function is known.
    Call {
        function: Option<u32>,
        place: u32,
    },
    Cut(CutKind, u32),
    /// Mask.
    Mark(u32),
}

#[derive(Clone, Debug)]
pub(super) struct Inst {
    pub(super) kind: Kind,
    pub(super) result: Option<Virtual>,
    pub(super) uses: Virtuals,
}

impl Kind {
    pub(super) fn has_effect(&self) -> bool {
        match self {
            Self::Transfer(transfer) => transfer.is_store,
            Self::Store(..) | Self::StoreHigh(_) | Self::Atomic(..) | Self::Fence => true,
            Self::Guard { .. } | Self::GuardRow { .. } | Self::Mark(_) => true,
            _ => self.clobbers(),
        }
    }

    /// Whether no register keeps its value.
    pub(super) fn clobbers(&self) -> bool {
        matches!(self, Self::Request(_) | Self::Call { .. } | Self::Cut(..))
    }

    /// Whether it writes its result while it still needs its uses.
    pub(super) fn writes_early(&self) -> bool {
        matches!(self, Self::Transfer(Transfer { pattern: Pattern::Indexed { .. }, .. }))
    }

    /// The use whose register the result would best take.
    pub(super) fn reused_operand(&self) -> usize {
        match self {
            Self::Fma(_) | Self::Guard { .. } => 2,
            Self::Choose(_) => 3,
            Self::GuardRow { gives_address: true, .. } => 1,
            _ => 0,
        }
    }

    /// How many of its uses, from the first, are read outside its cold path.
    pub(super) fn hot_uses(&self) -> usize {
        match self {
            Self::Guard { .. } => 3,
            Self::GuardRow { .. } => 4,
            _ => usize::MAX,
        }
    }

    /// Whether the use at this index may stay at home.
    pub(super) fn takes_home(&self, index: usize, has_avx: bool) -> bool {
        match self {
            Self::Unary(opcode, _) => opcode.vector == 0 || has_avx,
            Self::Binary(..) => index == 1 && has_avx,
            Self::Blend(_) => index == 2,
            Self::Fma(_) => index > 0,
            Self::Transfer(_) => index == 0,
            Self::FromRegister(_)
            | Self::Extract(..)
            | Self::Single(..)
            | Self::ShiftVector(..) => false,
            Self::Load(..)
            | Self::Store(..)
            | Self::LoadHigh(_)
            | Self::StoreHigh(_)
            | Self::Atomic(..) => false,
            _ => true,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Edge {
    pub(super) to: usize,
    pub(super) args: Vec<Virtual>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Block {
    pub(super) params: Vec<Virtual>,
    pub(super) insts: Vec<Inst>,
    /// With two edges, the first is taken if this holds.
    pub(super) branch: Option<(Condition, [Virtual; 2])>,
    pub(super) edges: Vec<Edge>,
    pub(super) returns: bool,
    /// For a loop's header, the loop's last block.
    pub(super) loop_end: Option<usize>,
}

/// A function whose blocks are in their final order, in which each loop is contiguous.
#[derive(Default)]
pub(super) struct Code {
    pub(super) virtuals: Vec<Class>,
    pub(super) blocks: Vec<Block>,
}

impl Code {
    /// Selection emits every form of a value that might be needed, and leaves it to this to choose.
    pub(super) fn drop_unused(&mut self) {
        let mut is_used = vec![false; self.virtuals.len()];
        for block in self.blocks.iter_mut().rev() {
            let passed = block.edges.iter().flat_map(|edge| &edge.args);
            passed
                .chain(block.branch.iter().flat_map(|it| &it.1))
                .for_each(|&it| is_used[it] = true);
            block.insts.reverse();
            block.insts.retain_mut(|inst| {
                inst.result = inst.result.filter(|&result| is_used[result]);
                let is_needed = inst.result.is_some() || inst.kind.has_effect();
                inst.uses.iter().filter(|_| is_needed).for_each(|&it| is_used[it] = true);
                is_needed
            });
            block.insts.reverse();
        }
    }
}
