//! The decorations that change what a kernel computes or how it links.

use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Decoration, FPRoundingMode, FunctionParameterAttribute, LinkageType, Op};

use super::{Id, Instruction};
use crate::error::{Result, error};

/// What DPC++ writes for `HostAccessINTEL`, from before that had a registered number.
const OLD_HOST_ACCESS: u32 = 6147;

#[derive(Clone, Default)]
pub(crate) struct Decorated {
    pub(crate) linkage: Option<(String, LinkageType)>,
    pub(crate) host_name: Option<String>,
    pub(crate) built_in: Option<BuiltIn>,
    pub(crate) rounding: Option<FPRoundingMode>,
    pub(crate) alignment: u32,
    pub(crate) saturated: bool,
    pub(crate) packed: bool,
    pub(crate) by_value: bool,
    pub(crate) constant: bool,
}

#[derive(Default)]
pub(crate) struct Decorations {
    of: FxHashMap<Id, Decorated>,
    groups: FxHashMap<Id, Vec<Vec<u32>>>,
    none: Decorated,
}

impl Decorations {
    pub(crate) fn of(&self, id: Id) -> &Decorated {
        self.of.get(&id).unwrap_or(&self.none)
    }

    pub(crate) fn add(&mut self, instruction: Instruction<'_>) -> Result<()> {
        let target = instruction.word(0)?;
        if instruction.op != Op::GroupDecorate {
            if self.apply(target, instruction)? {
                self.groups.entry(target).or_default().push(instruction.words.to_vec());
            }
            return Ok(());
        }
        for words in self.groups.get(&target).cloned().unwrap_or_default() {
            for &member in instruction.from(1) {
                self.apply(member, Instruction { op: Op::Decorate, words: &words })?;
            }
        }
        Ok(())
    }

    /// Returns whether the decoration matters.
    fn apply(&mut self, target: Id, instruction: Instruction<'_>) -> Result<bool> {
        use Decoration as D;
        let decoration = match instruction.word(1)? {
            OLD_HOST_ACCESS => Some(D::HostAccessINTEL),
            number => D::from_u32(number),
        };
        let operand = || instruction.word(2);
        let mut entry = self.of(target).clone();
        match decoration {
            Some(D::LinkageAttributes) => {
                let (name, rest) = instruction.string(2);
                let kind = rest.first().and_then(|&kind| LinkageType::from_u32(kind));
                entry.linkage = Some((name, kind.ok_or_else(|| error!("unknown linkage type"))?));
            }
            Some(D::HostAccessINTEL) => entry.host_name = Some(instruction.string(3).0),
            Some(D::BuiltIn) => entry.built_in = BuiltIn::from_u32(operand()?),
            Some(D::FPRoundingMode) => entry.rounding = FPRoundingMode::from_u32(operand()?),
            Some(D::Alignment) => entry.alignment = operand()?,
            Some(D::SaturatedConversion) => entry.saturated = true,
            Some(D::CPacked) => entry.packed = true,
            Some(D::Constant) => entry.constant = true,
            Some(D::FuncParamAttr) if operand()? == FunctionParameterAttribute::ByVal as u32 => {
                entry.by_value = true;
            }
            _ => return Ok(false),
        }
        self.of.insert(target, entry);
        Ok(true)
    }
}
