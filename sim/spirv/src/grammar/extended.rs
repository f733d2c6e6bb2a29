//! Extended instruction sets.

use super::Slot;
use super::slot::Slots;
use rspirv::grammar::{self, ExtendedInstruction, OperandKind};
use smallvec::smallvec;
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

    /// The kinds of an instruction's `operands`, if they are known.
    pub(super) fn slots(self, number: u32, operands: &[u32]) -> Option<Slots> {
        let registered =
            |number| Some(self.instruction(number)?.operands.iter().map(Slot::from).collect());
        match self {
            Self::ShaderDebug | Self::NonSemantic => {
                Some(smallvec![Slot::many(OperandKind::IdRef)])
            }
            Self::OpenClDebug => as_translated(number, operands, registered),
            _ => registered(number),
        }
    }
}

/// Khronos's translator departs from the registry in a few debug instructions. Each departure
/// shows in the operand count, or as a 0 where the registry has an id.
fn as_translated(
    number: u32,
    operands: &[u32],
    registered: impl Fn(u32) -> Option<Slots>,
) -> Option<Slots> {
    let mut slots = registered(number)?;
    match (Debug::from_u32(number)?, operands) {
        // It has these two numbers the other way round.
        (Debug::DebugTypeTemplateTemplateParameter, [_, _, 0, ..]) => {
            return registered(Debug::DebugTypeTemplateParameterPack as u32);
        }
        (Debug::DebugTypeTemplateParameterPack, [_, _, _, _, 0]) => {
            return registered(Debug::DebugTypeTemplateTemplateParameter as u32);
        }
        (Debug::DebugImportedEntity, [_, _, 0, ..]) => {
            slots.insert(2, Slot::one(OperandKind::LiteralInteger));
        }
        (Debug::DebugTypeInheritance, [_, _, _, _]) => drop(slots.remove(0)),
        _ => {}
    }
    Some(slots)
}
