//! What we do about each execution mode and decoration. One that is not listed is refused.

use spirv::{Decoration, ExecutionMode};

use crate::error::{Result, bail};

enum Treatment {
    /// It changes what we compute or report.
    Honoured,
    /// Our results are right without a look at it.
    Harmless,
    /// It is for shaders or pipes, or asks for something that we lack.
    Refused,
}

use Treatment::{Harmless, Honoured, Refused};

/// What DPC++ writes for `HostAccessINTEL`, from before that had a registered number.
const DRAFT_HOST_ACCESS: u32 = 6147;
/// Hints of Intel's compilers that Khronos has not registered: `RuntimeAligned`, `InitMode`,
/// `ImplementInCSR`, `ArgumentAttribute`, `FuncParamKind` and `FuncParamDesc`.
const DRAFT_DECORATIONS: [u32; 6] = [5940, 6148, 6149, 6409, 9624, 9625];
/// The same for modes: `FastCompositeKernel`, and `NamedSubgroupSize`, which our default size meets.
const DRAFT_MODES: [u32; 2] = [6088, 6446];

#[rustfmt::skip]
fn of_mode(mode: ExecutionMode) -> Treatment {
    use ExecutionMode::*;
    match mode {
        LocalSize | LocalSizeId | SubgroupSize | SubgroupsPerWorkgroup | SubgroupsPerWorkgroupId
        | DenormPreserve | DenormFlushToZero | RoundingModeRTE | RoundingModeRTZ
        | RoundingModeRTPINTEL | RoundingModeRTNINTEL | SharedLocalMemorySizeINTEL => Honoured,

        // What we do in any case.
        ContractionOff | SignedZeroInfNanPreserve | FloatingPointModeIEEEINTEL
        | MaximallyReconvergesKHR | SubgroupUniformControlFlowKHR => Harmless,
        // Hints, promises and permissions.
        LocalSizeHint | LocalSizeHintId | VecTypeHint | FPFastMathDefault | MaxWorkgroupSizeINTEL
        | MaxWorkDimINTEL | NoGlobalOffsetINTEL | MaximumRegistersINTEL | MaximumRegistersIdINTEL
        | NamedMaximumRegistersINTEL => Harmless,
        // A kernel that uses named barriers gets as many as any device has.
        NamedBarrierCountINTEL => Harmless,
        // The layout of an FPGA.
        NumSIMDWorkitemsINTEL | SchedulerTargetFmaxMhzINTEL | StreamingInterfaceINTEL
        | RegisterMapInterfaceINTEL => Harmless,

        _ => Refused,
    }
}

#[rustfmt::skip]
fn of_decoration(decoration: Decoration) -> Treatment {
    use Decoration::*;
    match decoration {
        Alignment | AlignmentId | BuiltIn | CPacked | Constant | FPRoundingMode | FuncParamAttr
        | FunctionDenormModeINTEL | FunctionFloatingPointModeINTEL | FunctionRoundingModeINTEL
        | FPMaxErrorDecorationINTEL | HostAccessINTEL | LinkageAttributes | SaturatedConversion
        | Volatile | VectorComputeFunctionINTEL | VectorComputeVariableINTEL => Honoured,

        // What we do in any case, or have done before a module is decoded.
        SpecId | NoContraction | Aliased | AliasedPointer | Coherent | NonUniform
        | ReferencedIndirectlyINTEL => Harmless,
        // Promises and permissions.
        RelaxedPrecision | FPFastMathMode | NoSignedWrap | NoUnsignedWrap | Restrict
        | RestrictPointer | NonWritable | NonReadable | Uniform | UniformId | MaxByteOffset
        | MaxByteOffsetId | AliasScopeINTEL | NoAliasINTEL => Harmless,
        // Notes for tools, and hints for a GPU's caches, registers and calls.
        UserSemantic | UserTypeGOOGLE | CacheControlLoadINTEL | CacheControlStoreINTEL
        | StackCallINTEL | VectorComputeCallableFunctionINTEL
        | SingleElementVectorINTEL | GlobalVariableOffsetINTEL | FuncParamIOKindINTEL => Harmless,
        // Of images and inline assembly, which are refused themselves.
        MediaBlockIOINTEL | ClobberINTEL | SideEffectsINTEL => Harmless,
        // The layout of an FPGA.
        RegisterALTERA | MemoryALTERA | NumbanksALTERA | BankwidthALTERA | MaxPrivateCopiesALTERA
        | SinglepumpALTERA | DoublepumpALTERA | MaxReplicatesALTERA | SimpleDualPortALTERA
        | MergeALTERA | BankBitsALTERA | ForcePow2DepthALTERA | StridesizeALTERA | WordsizeALTERA
        | TrueDualPortALTERA | BurstCoalesceALTERA | CacheSizeALTERA | DontStaticallyCoalesceALTERA
        | PrefetchALTERA | StallEnableALTERA | FuseLoopsInFunctionALTERA | MathOpDSPModeALTERA
        | InitiationIntervalALTERA | MaxConcurrencyALTERA | PipelineEnableALTERA
        | BufferLocationALTERA | StallFreeALTERA | LatencyControlLabelALTERA
        | LatencyControlConstraintALTERA | ConduitKernelArgumentALTERA
        | RegisterMapKernelArgumentALTERA | MMHostInterfaceAddressWidthALTERA
        | MMHostInterfaceDataWidthALTERA | MMHostInterfaceLatencyALTERA
        | MMHostInterfaceReadWriteModeALTERA | MMHostInterfaceMaxBurstALTERA
        | MMHostInterfaceWaitRequestALTERA | StableKernelArgumentALTERA | InitModeALTERA
        | ImplementInRegisterMapALTERA => Harmless,

        _ => Refused,
    }
}

/// The mode of this number if it is honoured, and `None` if it is harmless.
pub(super) fn mode(number: u32) -> Result<Option<ExecutionMode>> {
    match ExecutionMode::from_u32(number).map(|mode| (mode, of_mode(mode))) {
        Some((mode, Honoured)) => Ok(Some(mode)),
        Some((_, Harmless)) => Ok(None),
        Some((mode, Refused)) => bail!("the execution mode {mode:?} is not supported"),
        None if DRAFT_MODES.contains(&number) => Ok(None),
        None => bail!("execution mode {number} is not supported"),
    }
}

/// The decoration of this number if it is honoured, and `None` if it is harmless.
pub(super) fn decoration(number: u32) -> Result<Option<Decoration>> {
    match Decoration::from_u32(number).map(|decoration| (decoration, of_decoration(decoration))) {
        Some((decoration, Honoured)) => Ok(Some(decoration)),
        Some((_, Harmless)) => Ok(None),
        Some((decoration, Refused)) => bail!("the decoration {decoration:?} is not supported"),
        None if number == DRAFT_HOST_ACCESS => Ok(Some(Decoration::HostAccessINTEL)),
        None if DRAFT_DECORATIONS.contains(&number) => Ok(None),
        None => bail!("decoration {number} is not supported"),
    }
}
