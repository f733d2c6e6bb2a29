//! The spelling of enumerants and masks.

use rspirv::grammar::{OperandKind as Kind, debuginfo, opencl_debuginfo_100};

/// How the values of an operand kind are written.
pub(super) enum Spelling {
    /// An enumeration that the `spirv` crate has.
    Registry { parse: fn(&str) -> Option<u32>, print: fn(u32) -> Option<String> },
    /// The names of 0, 1, 2 and so on.
    Sequence(&'static str),
    /// The name of no bits, then the names of bits 0, 1, 2 and so on. `-` is an unused bit.
    Mask(&'static str),
}

const IMAGE_OPERANDS: &str = "None Bias Lod Grad ConstOffset Offset ConstOffsets Sample MinLod \
    MakeTexelAvailable MakeTexelVisible NonPrivateTexel VolatileTexel SignExtend ZeroExtend \
    Nontemporal - Offsets";
const FAST_MATH: &str = "None NotNaN NotInf NSZ AllowRecip Fast - - - - - - - - - - - \
    AllowContract AllowReassoc AllowTransform";
const LOOP_CONTROL: &str = "None Unroll DontUnroll DependencyInfinite DependencyLength \
    MinIterations MaxIterations IterationMultiple PeelCount PartialCount - - - - - - - \
    InitiationIntervalINTEL MaxConcurrencyINTEL DependencyArrayINTEL PipelineEnableINTEL \
    LoopCoalesceINTEL MaxInterleavingINTEL SpeculatedIterationsINTEL NoFusionINTEL LoopCountINTEL \
    MaxReinvocationDelayINTEL";
const FUNCTION_CONTROL: &str =
    "None Inline DontInline Pure Const - - - - - - - - - - - - OptNoneEXT";
const MEMORY_ACCESS: &str = "None Volatile Aligned Nontemporal MakePointerAvailable \
    MakePointerVisible NonPrivatePointer - - - - - - - - - - AliasScopeINTELMask NoAliasINTELMask";
const MATRIX_OPERANDS: &str = "NoneKHR MatrixASignedComponentsKHR MatrixBSignedComponentsKHR \
    MatrixCSignedComponentsKHR MatrixResultSignedComponentsKHR SaturatingAccumulationKHR";
const PRODUCT_OPERANDS: &str = "None MatrixASignedComponentsINTEL MatrixBSignedComponentsINTEL \
    MatrixCBFloat16INTEL MatrixResultBFloat16INTEL MatrixAPackedInt8INTEL MatrixBPackedInt8INTEL \
    MatrixAPackedInt4INTEL MatrixBPackedInt4INTEL MatrixATF32INTEL MatrixBTF32INTEL \
    MatrixAPackedFloat16INTEL MatrixBPackedFloat16INTEL MatrixAPackedBFloat16INTEL \
    MatrixBPackedBFloat16INTEL";
const DEBUG_FLAGS: &str = "None FlagIsProtected FlagIsPrivate FlagIsLocal FlagIsDefinition \
    FlagFwdDecl FlagArtificial FlagExplicit FlagPrototyped FlagObjectPointer FlagStaticMember \
    FlagIndirectVariable FlagLValueReference FlagRValueReference FlagIsOptimized FlagIsEnumClass \
    FlagTypePassByValue FlagTypePassByReference";

/// Other names for enumerants in the tables above.
const ALIASES: [(&str, &str); 7] = [
    ("OptNoneINTEL", "OptNoneEXT"),
    ("AllowContractFastINTEL", "AllowContract"),
    ("AllowReassocINTEL", "AllowReassoc"),
    ("MakePointerAvailableKHR", "MakePointerAvailable"),
    ("MakePointerVisibleKHR", "MakePointerVisible"),
    ("NonPrivatePointerKHR", "NonPrivatePointer"),
    ("FlagIsPublic", "FlagIsProtected|FlagIsPrivate"),
];

macro_rules! registry {
    ($kind:expr, $($name:ident)*) => {
        match $kind {
            $(Kind::$name => Some(Spelling::Registry {
                parse: |name| name.parse::<spirv::$name>().ok().map(|value| value as u32),
                print: |value| spirv::$name::from_u32(value).map(|value| format!("{value:?}")),
            }),)*
            _ => None,
        }
    };
}

impl Spelling {
    /// `None` for a kind that is written as a plain number.
    pub fn of(kind: Kind) -> Option<Self> {
        Some(match kind {
            Kind::ImageOperands => Self::Mask(IMAGE_OPERANDS),
            Kind::FPFastMathMode => Self::Mask(FAST_MATH),
            Kind::SelectionControl => Self::Mask("None Flatten DontFlatten"),
            Kind::LoopControl => Self::Mask(LOOP_CONTROL),
            Kind::FunctionControl => Self::Mask(FUNCTION_CONTROL),
            Kind::MemoryAccess => Self::Mask(MEMORY_ACCESS),
            Kind::CooperativeMatrixOperands => Self::Mask(MATRIX_OPERANDS),
            Kind::MatrixMultiplyAccumulateOperands => Self::Mask(PRODUCT_OPERANDS),
            Kind::Dim => Self::Sequence("1D 2D 3D Cube Rect Buffer SubpassData"),
            Kind::OpenclDebuginfo100(kind) => Self::of_debug(kind),
            Kind::Debuginfo(kind) => Self::of_old_debug(kind),
            _ => registry!(kind,
                SourceLanguage ExecutionModel AddressingModel MemoryModel ExecutionMode StorageClass
                SamplerAddressingMode SamplerFilterMode ImageFormat FPRoundingMode FPDenormMode
                FPOperationMode LinkageType AccessQualifier HostAccessQualifier
                FunctionParameterAttribute Decoration BuiltIn GroupOperation Capability
                PackedVectorFormat InitializationModeQualifier LoadCacheControl StoreCacheControl
                NamedMaximumNumberOfRegisters FPEncoding
            )?,
        })
    }

    fn of_debug(kind: opencl_debuginfo_100::ExtOperandKind) -> Self {
        use opencl_debuginfo_100::ExtOperandKind::*;
        match kind {
            DebugInfoFlags => Self::Mask(DEBUG_FLAGS),
            DebugBaseTypeAttributeEncoding => Self::Sequence(
                "Unspecified Address Boolean Float Signed SignedChar Unsigned UnsignedChar",
            ),
            DebugCompositeType => Self::Sequence("Class Structure Union"),
            DebugTypeQualifier => Self::Sequence("ConstType VolatileType RestrictType AtomicType"),
            DebugOperation => Self::Sequence(
                "Deref Plus Minus PlusUconst BitPiece Swap Xderef StackValue Constu Fragment",
            ),
            DebugImportedEntity => Self::Sequence("ImportedModule ImportedDeclaration"),
        }
    }

    fn of_old_debug(kind: debuginfo::ExtOperandKind) -> Self {
        use debuginfo::ExtOperandKind as Old;
        use opencl_debuginfo_100::ExtOperandKind as New;
        match kind {
            Old::DebugBaseTypeAttributeEncoding => Self::Sequence(
                "Unspecified Address Boolean - Float Signed SignedChar Unsigned UnsignedChar",
            ),
            Old::DebugInfoFlags => Self::of_debug(New::DebugInfoFlags),
            Old::DebugCompositeType => Self::of_debug(New::DebugCompositeType),
            Old::DebugTypeQualifier => Self::of_debug(New::DebugTypeQualifier),
            Old::DebugOperation => Self::of_debug(New::DebugOperation),
        }
    }

    pub fn parse(&self, text: &str) -> Option<u32> {
        let index = |names: &str, name| names.split(' ').position(|n| n == name && n != "-");
        match self {
            Self::Registry { parse, .. } => parse(text),
            Self::Sequence(names) => index(names, text).map(|value| value as u32),
            Self::Mask(names) => text.split('|').try_fold(0, |mask, name| {
                Some(match ALIASES.iter().find(|(alias, _)| *alias == name) {
                    Some((_, proper)) => mask | self.parse(proper)?,
                    None => mask | (1 << index(names, name)?) >> 1,
                })
            }),
        }
    }

    pub fn print(&self, value: u32) -> Option<String> {
        let name =
            |names: &'static str, n: u32| names.split(' ').nth(n as usize).filter(|n| *n != "-");
        match self {
            Self::Registry { print, .. } => print(value),
            Self::Mask(names) if value != 0 => {
                let bits = (0..32).filter(|bit| value >> bit & 1 == 1);
                Some(bits.map(|bit| name(names, bit + 1)).collect::<Option<Vec<_>>>()?.join("|"))
            }
            Self::Sequence(names) | Self::Mask(names) => name(names, value).map(str::to_owned),
        }
    }
}
