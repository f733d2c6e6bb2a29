//! The decorations that change what a kernel computes or how it links.

use rustc_hash::FxHashMap;
use spirv::{
    BuiltIn, Decoration, FPDenormMode, FPOperationMode, FPRoundingMode, FunctionParameterAttribute,
    LinkageType, Op,
};

use super::{Id, Instruction, audit};
use crate::error::{Result, ensure, error};
use zesim_contract::{FloatMode, Rounding};

#[derive(Clone, Default)]
pub(crate) struct Decorated {
    pub(crate) linkage: Option<(String, LinkageType)>,
    pub(crate) host_name: Option<String>,
    pub(crate) built_in: Option<BuiltIn>,
    /// True also for a built-in whose number we do not know.
    pub(crate) is_built_in: bool,
    pub(crate) rounding: Option<FPRoundingMode>,
    /// In units of the last place.
    pub(crate) max_error: Option<f32>,
    /// For a function's own instructions.
    pub(crate) float_mode: FloatMode,
    pub(crate) alignment: u32,
    pub(crate) alignment_id: Option<Id>,
    pub(crate) volatile: bool,
    pub(crate) saturated: bool,
    pub(crate) packed: bool,
    pub(crate) by_value: bool,
    pub(crate) constant: bool,
    /// Of a function or a variable.
    pub(crate) is_esimd: bool,
}

impl Decorated {
    /// `None` for a decoration that does not matter.
    fn read(instruction: Instruction<'_>) -> Result<Option<Self>> {
        use Decoration as D;
        let rounding = |index| {
            FPRoundingMode::from_u32(instruction.word(index)?)
                .ok_or_else(|| error!("unknown rounding mode"))
        };
        let operand = || instruction.word(2);
        let mut this = Self::default();
        match audit::decoration(instruction.word(1)?)? {
            Some(D::LinkageAttributes) => {
                let (name, rest) = instruction.string(2);
                let kind = rest.first().and_then(|&kind| LinkageType::from_u32(kind));
                this.linkage = Some((name, kind.ok_or_else(|| error!("unknown linkage type"))?));
            }
            Some(D::HostAccessINTEL) => this.host_name = Some(instruction.string(3).0),
            Some(D::BuiltIn) => {
                (this.built_in, this.is_built_in) = (BuiltIn::from_u32(operand()?), true)
            }
            Some(D::FPRoundingMode) => this.rounding = Some(rounding(2)?),
            Some(D::FunctionRoundingModeINTEL) => {
                this.float_mode.set_rounding(operand()?, Rounding::numbered(rounding(3)? as u64))
            }
            Some(D::FunctionDenormModeINTEL) => {
                let flushes = instruction.word(3)? == FPDenormMode::FlushToZero as u32;
                this.float_mode.set_flushing(operand()?, flushes);
            }
            Some(D::FunctionFloatingPointModeINTEL) => ensure!(
                instruction.word(3)? == FPOperationMode::IEEE as u32,
                "the decoration FunctionFloatingPointModeINTEL is supported only with IEEE"
            ),
            Some(D::AlignmentId) => this.alignment_id = Some(operand()?),
            Some(D::Volatile) => this.volatile = true,
            Some(D::Alignment) => this.alignment = operand()?,
            Some(D::SaturatedConversion) => this.saturated = true,
            Some(D::FPMaxErrorDecorationINTEL) => this.max_error = Some(f32::from_bits(operand()?)),
            Some(D::VectorComputeFunctionINTEL | D::VectorComputeVariableINTEL) => {
                this.is_esimd = true
            }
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
        self.alignment_id = other.alignment_id.or(self.alignment_id);
        self.float_mode = other.float_mode.or(self.float_mode);
        self.is_built_in |= other.is_built_in;
        self.volatile |= other.volatile;
        self.saturated |= other.saturated;
        self.packed |= other.packed;
        self.by_value |= other.by_value;
        self.constant |= other.constant;
        self.is_esimd |= other.is_esimd;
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
