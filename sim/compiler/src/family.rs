//! Which part of the compiler handles an instruction.

use spirv::{BuiltIn, Op};

use crate::ir::Combine;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    /// No effect on what is computed.
    Hint,
    Control,
    Composite,
    Memory,
    /// Gathers and scatters through vectors of pointers.
    Masked,
    Matrix,
    /// These and the rest can also be called by name.
    Transfer,
    Atomic,
    Image,
    /// Group operations that one work-item can do alone.
    Lane,
    Collective,
}

impl Family {
    pub(crate) fn synchronises(self) -> bool {
        self == Self::Collective
    }

    /// Whether a module can call its instructions by name.
    pub(crate) fn is_callable(self) -> bool {
        !matches!(
            self,
            Self::Control | Self::Composite | Self::Memory | Self::Masked | Self::Matrix
        )
    }
}

/// `None` for the pure operations, and for what we lack.
#[rustfmt::skip]
pub(crate) fn family(op: Op) -> Option<Family> {
    use Op::*;
    let within = |first: Op, last: Op| (first as u32..=last as u32).contains(&(op as u32));
    Some(match op {
        Nop | Line | NoLine | LoopMerge | SelectionMerge | LoopControlINTEL | LifetimeStop
        | AssumeTrueKHR | UntypedPrefetchKHR | SubgroupBlockPrefetchINTEL | ControlBarrierArriveINTEL
        | Subgroup2DBlockPrefetchINTEL
        | AliasDomainDeclINTEL | AliasScopeDeclINTEL | AliasScopeListDeclINTEL => Family::Hint,

        Phi | Branch | BranchConditional | Switch | Return | ReturnValue | FunctionCall
        | FunctionPointerCallINTEL => Family::Control,

        Undef | CopyObject | CopyLogical | CompositeConstruct | CompositeConstructReplicateEXT
        | CompositeExtract | CompositeInsert | VectorShuffle | VectorExtractDynamic
        | VectorInsertDynamic => Family::Composite,

        Variable | UntypedVariableKHR | LifetimeStart | Load | Store | AccessChain
        | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain | UntypedAccessChainKHR
        | UntypedInBoundsAccessChainKHR | UntypedPtrAccessChainKHR
        | UntypedInBoundsPtrAccessChainKHR | PtrDiff | SizeOf => Family::Memory,

        MaskedGatherINTEL | MaskedScatterINTEL => Family::Masked,

        CooperativeMatrixLoadKHR | CooperativeMatrixStoreKHR | CooperativeMatrixMulAddKHR
        | CooperativeMatrixLengthKHR | SubgroupMatrixMultiplyAccumulateINTEL
        | Subgroup2DBlockLoadINTEL | Subgroup2DBlockLoadTransformINTEL
        | Subgroup2DBlockLoadTransposeINTEL | Subgroup2DBlockStoreINTEL => Family::Matrix,

        CopyMemory | CopyMemorySized | PtrCastToGeneric | GenericCastToPtr
        | GenericCastToPtrExplicit | PtrCastToCrossWorkgroupALTERA | CrossWorkgroupCastToPtrALTERA
        | GenericPtrMemSemantics | GroupAsyncCopy | UntypedGroupAsyncCopyKHR
        | Unreachable => Family::Transfer,

        MemoryBarrier | AtomicFlagTestAndSet | AtomicFlagClear | AtomicFAddEXT | AtomicFMinEXT
        | AtomicFMaxEXT => Family::Atomic,
        _ if within(AtomicLoad, AtomicXor) => Family::Atomic,

        SampledImage | Image | ImageRead | ImageWrite | ImageSampleExplicitLod | ImageQuerySize
        | ImageQuerySizeLod | ImageQueryOrder | ImageQueryFormat | ImageQueryLevels
        | ImageQuerySamples | ConvertHandleToImageINTEL | ConvertHandleToSamplerINTEL
        | ConvertHandleToSampledImageINTEL => Family::Image,

        SubgroupBlockReadINTEL | SubgroupBlockWriteINTEL | ReadClockKHR => Family::Lane,
        _ if within(GroupNonUniformInverseBallot, GroupNonUniformBallotFindMSB) => Family::Lane,

        ControlBarrier | ControlBarrierWaitINTEL | GroupNonUniformRotateKHR => Family::Collective,
        _ if within(GroupWaitEvents, GroupSMax)
            || within(GroupNonUniformElect, GroupNonUniformLogicalXor)
            || within(SubgroupShuffleINTEL, SubgroupShuffleXorINTEL)
            || within(GroupIMulKHR, GroupLogicalXorKHR) => Family::Collective,
        _ => return None,
    })
}

/// How an arithmetic group operation combines, and whether its operands are booleans.
#[rustfmt::skip]
pub(crate) fn combination(op: Op) -> Option<(Combine, bool)> {
    use Op::*;
    Some(match op {
        GroupIAdd | GroupFAdd | GroupNonUniformIAdd | GroupNonUniformFAdd => (Combine::Add, false),
        GroupIMulKHR | GroupFMulKHR | GroupNonUniformIMul | GroupNonUniformFMul => (Combine::Multiply, false),
        GroupFMin | GroupUMin | GroupNonUniformFMin | GroupNonUniformUMin => (Combine::Min, false),
        GroupFMax | GroupUMax | GroupNonUniformFMax | GroupNonUniformUMax => (Combine::Max, false),
        GroupSMin | GroupNonUniformSMin => (Combine::SignedMin, false),
        GroupSMax | GroupNonUniformSMax => (Combine::SignedMax, false),
        GroupBitwiseAndKHR | GroupNonUniformBitwiseAnd => (Combine::And, false),
        GroupBitwiseOrKHR | GroupNonUniformBitwiseOr => (Combine::Or, false),
        GroupBitwiseXorKHR | GroupNonUniformBitwiseXor => (Combine::Xor, false),
        GroupLogicalAndKHR | GroupNonUniformLogicalAnd => (Combine::And, true),
        GroupLogicalOrKHR | GroupNonUniformLogicalOr => (Combine::Or, true),
        GroupLogicalXorKHR | GroupNonUniformLogicalXor => (Combine::Xor, true),
        _ => return None,
    })
}

pub(crate) fn is_arithmetic_collective(op: Op) -> bool {
    combination(op).is_some()
}

#[rustfmt::skip]
pub(crate) fn has_built_in(built_in: BuiltIn) -> bool {
    use BuiltIn::*;
    matches!(built_in, NumWorkgroups | GlobalSize | WorkgroupSize | EnqueuedWorkgroupSize
        | WorkgroupId | GlobalOffset | LocalInvocationId | GlobalInvocationId | LocalInvocationIndex
        | GlobalLinearId | WorkDim | SubgroupMaxSize | SubgroupSize | SubgroupLocalInvocationId
        | SubgroupId | NumSubgroups | NumEnqueuedSubgroups | SubgroupEqMask | SubgroupGeMask
        | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask)
}
