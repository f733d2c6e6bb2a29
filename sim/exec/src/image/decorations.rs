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
    /// In units of the last place.
    pub(crate) max_error: Option<f32>,
    pub(crate) alignment: u32,
    pub(crate) saturated: bool,
    pub(crate) packed: bool,
    pub(crate) by_value: bool,
    pub(crate) constant: bool,
}

impl Decorated {
    /// `None` for a decoration that does not matter.
    fn read(instruction: Instruction<'_>) -> Result<Option<Self>> {
        use Decoration as D;
        let decoration = match instruction.word(1)? {
            OLD_HOST_ACCESS => Some(D::HostAccessINTEL),
            number => D::from_u32(number),
        };
        let operand = || instruction.word(2);
        let mut this = Self::default();
        match decoration {
            Some(D::LinkageAttributes) => {
                let (name, rest) = instruction.string(2);
                let kind = rest.first().and_then(|&kind| LinkageType::from_u32(kind));
                this.linkage = Some((name, kind.ok_or_else(|| error!("unknown linkage type"))?));
            }
            Some(D::HostAccessINTEL) => this.host_name = Some(instruction.string(3).0),
            Some(D::BuiltIn) => this.built_in = BuiltIn::from_u32(operand()?),
            Some(D::FPRoundingMode) => this.rounding = FPRoundingMode::from_u32(operand()?),
            Some(D::Alignment) => this.alignment = operand()?,
            Some(D::SaturatedConversion) => this.saturated = true,
            Some(D::FPMaxErrorDecorationINTEL) => this.max_error = Some(f32::from_bits(operand()?)),
            Some(D::CPacked) => this.packed = true,
            Some(D::Constant) => this.constant = true,
            Some(D::FuncParamAttr) if operand()? == FunctionParameterAttribute::ByVal as u32 => {
                this.by_value = true;
            }
            _ => return Ok(None),
        }
        Ok(Some(this))
    }

    fn merge(&mut self, other: Self) {
        self.linkage = other.linkage.or(self.linkage.take());
        self.host_name = other.host_name.or(self.host_name.take());
        self.built_in = other.built_in.or(self.built_in);
        self.rounding = other.rounding.or(self.rounding);
        self.max_error = other.max_error.or(self.max_error);
        self.alignment = self.alignment.max(other.alignment);
        self.saturated |= other.saturated;
        self.packed |= other.packed;
        self.by_value |= other.by_value;
        self.constant |= other.constant;
    }
}

#[derive(Default)]
pub(crate) struct Decorations {
    of: FxHashMap<Id, Decorated>,
    none: Decorated,
}

impl Decorations {
    pub(crate) fn of(&self, id: Id) -> &Decorated {
        self.of.get(&id).unwrap_or(&self.none)
    }

    pub(crate) fn add(&mut self, instruction: Instruction<'_>) -> Result<()> {
        let target = instruction.word(0)?;
        if instruction.op == Op::GroupDecorate {
            let group = self.of(target).clone();
            for &member in instruction.from(1) {
                self.of.entry(member).or_default().merge(group.clone());
            }
        } else if let Some(decorated) = Decorated::read(instruction)? {
            self.of.entry(target).or_default().merge(decorated);
        }
        Ok(())
    }
}
