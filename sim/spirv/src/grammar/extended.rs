//! Extended instruction sets.

use super::Slot;
use rspirv::grammar::{self, ExtendedInstruction, OperandKind};
use spirv::OpenclDebuginfo100Op as Debug;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ExtendedSet {
    OpenCl,
    Glsl,
    /// `OpenCL.DebugInfo.100`, whose operands mix ids and literals.
    OpenClDebug,
    /// `DebugInfo`, its forerunner.
    OldDebug,
    /// `NonSemantic.Shader.DebugInfo.*`.
    ShaderDebug,
    /// Any other `NonSemantic.*` set. Every operand of those is an id.
    NonSemantic,
    Unknown,
}

impl ExtendedSet {
    pub fn named(name: &[u8]) -> Self {
        match name {
            b"OpenCL.std" => Self::OpenCl,
            b"GLSL.std.450" => Self::Glsl,
            b"OpenCL.DebugInfo.100" | b"SPIRV.debug" => Self::OpenClDebug,
            b"DebugInfo" => Self::OldDebug,
            _ if name.starts_with(b"NonSemantic.Shader.DebugInfo.") => Self::ShaderDebug,
            _ if name.starts_with(b"NonSemantic.") => Self::NonSemantic,
            _ => Self::Unknown,
        }
    }

    /// Whether instruction 0 of the set is `DebugInfoNone`.
    pub fn is_debug(self) -> bool {
        matches!(self, Self::OpenClDebug | Self::OldDebug | Self::ShaderDebug)
    }

    pub fn instructions(self) -> impl Iterator<Item = &'static ExtendedInstruction<'static>> {
        let table = match self {
            Self::OpenCl => Some(&grammar::OPENCL_STD_100_INSTRUCTION_TABLE),
            Self::Glsl => Some(&grammar::GLSL_STD_450_INSTRUCTION_TABLE),
            Self::OpenClDebug => Some(&grammar::OPENCL_DEBUGINFO_100_INSTRUCTION_TABLE),
            Self::OldDebug => Some(&grammar::DEBUGINFO_INSTRUCTION_TABLE),
            Self::ShaderDebug => Some(&grammar::NONSEMANTIC_SHADER_DEBUGINFO_100_INSTRUCTION_TABLE),
            Self::NonSemantic | Self::Unknown => None,
        };
        table.into_iter().flat_map(|table| table.iter())
    }

    pub fn instruction(self, number: u32) -> Option<&'static ExtendedInstruction<'static>> {
        self.instructions().find(|instruction| u32::from(instruction.opcode) == number)
    }

    /// The operands of an instruction that has `count` of them, if they are known.
    pub(super) fn slots(self, number: u32, count: usize) -> Option<super::operands::Slots> {
        let any_ids = Slot::many(OperandKind::IdRef);
        if matches!(self, Self::ShaderDebug | Self::NonSemantic) {
            return Some([any_ids].into_iter().collect());
        }
        let mut slots: super::operands::Slots =
            self.instruction(number)?.operands.iter().map(Slot::from).collect();
        if self == Self::OpenClDebug {
            match (Debug::from_u32(number), count) {
                // The translator leaves a word of zero after the tag.
                (Some(Debug::DebugImportedEntity), 8) => {
                    slots.insert(2, Slot::one(OperandKind::LiteralInteger));
                }
                // It also adds the name of a trampoline's target.
                (Some(Debug::DebugFunction), _) => slots.push(any_ids),
                _ => {}
            }
        }
        Some(slots)
    }
}
