//! Entry points, and the layout of their arguments.

use spirv::{ExecutionMode, Op, StorageClass};

use super::types::Kind;
use super::{Decoded, EntryPoint, Id, Instruction, audit};
use crate::error::{Result, ensure};
use zesim_contract::limits;
use zesim_contract::{Parameter, Rounding};

impl Decoded {
    pub(super) fn add_entry_point(
        &mut self,
        declaration: Instruction<'_>,
        modes: &[Instruction<'_>],
    ) -> Result<()> {
        let function = self.function_index(declaration.word(1)?)?;
        let mut entry =
            EntryPoint { name: declaration.string(2).0, function, ..EntryPoint::default() };
        for &(ty, id) in &self.functions[function].parameters {
            let (parameter, alignment) = self.parameter(ty, id)?;
            let offset = entry.interface.bytes.next_multiple_of(alignment);
            if self.types.samplers.contains(&ty) {
                entry.interface.samplers.push(entry.interface.parameters.len());
            }
            entry.interface.parameters.push(parameter);
            entry.interface.offsets.push(offset);
            entry.interface.bytes = offset + parameter.size() as u64;
        }
        let limit = limits::ARGUMENT_BYTES;
        ensure!(entry.interface.bytes <= limit, "the arguments take over {limit} bytes");
        for &mode in modes {
            self.apply_mode(&mut entry, mode)?;
        }
        if self.decorations.of(self.functions[function].id).is_esimd
            && entry.sub_group_size.is_none_or(|it| it == 1)
        {
            (entry.is_esimd, entry.sub_group_size) = (true, Some(1));
        }
        if let (Some(size), Some(count), None) =
            (entry.group_size, entry.sub_group_count, entry.sub_group_size)
        {
            let items = size.into_iter().fold(1, u32::saturating_mul);
            entry.sub_group_size = items.div_ceil(count).checked_next_power_of_two();
        }
        self.kernel_names.insert(entry.name.clone(), self.kernels.len());
        self.kernels.push(entry);
        Ok(())
    }

    fn parameter(&self, ty: Id, id: Id) -> Result<(Parameter, u64)> {
        let value = match self.types.get(ty)?.kind {
            Kind::Pointer(..) if self.decorations.of(id).by_value => self.types.pointee(ty)?,
            Kind::Pointer(StorageClass::Workgroup, _) => return Ok((Parameter::Local, 8)),
            Kind::Pointer(..) => return Ok((Parameter::Pointer, 8)),
            _ => ty,
        };
        let value = self.types.get(value)?;
        Ok((Parameter::Value(value.size as usize), value.alignment))
    }

    fn apply_mode(&self, entry: &mut EntryPoint, mode: Instruction<'_>) -> Result<()> {
        let operand = |index| match mode.op {
            Op::ExecutionModeId => Ok(self.integer(mode.word(index)?)? as u32),
            _ => mode.word(index),
        };
        use ExecutionMode as M;
        let float_mode = &mut entry.float_mode;
        match audit::mode(mode.word(1)?)? {
            Some(M::LocalSize | M::LocalSizeId) => {
                entry.group_size = Some([operand(2)?, operand(3)?, operand(4)?]);
            }
            // DPC++ writes its named sizes, `primary` and `automatic`, as -1 and 0.
            Some(M::SubgroupSize) => {
                entry.sub_group_size = Some(operand(2)?).filter(|&size| size as i32 > 0);
            }
            Some(M::SubgroupsPerWorkgroup | M::SubgroupsPerWorkgroupId) => {
                entry.sub_group_count = Some(operand(2)?).filter(|&count| count > 0);
            }
            Some(M::SharedLocalMemorySizeINTEL) => entry.reserved_local_bytes = operand(2)?,
            Some(M::DenormPreserve) => float_mode.set_flushing(operand(2)?, false),
            Some(M::DenormFlushToZero) => float_mode.set_flushing(operand(2)?, true),
            Some(M::RoundingModeRTE) => float_mode.set_rounding(operand(2)?, Rounding::Nearest),
            Some(M::RoundingModeRTZ) => float_mode.set_rounding(operand(2)?, Rounding::TowardZero),
            Some(M::RoundingModeRTPINTEL) => float_mode.set_rounding(operand(2)?, Rounding::Up),
            Some(M::RoundingModeRTNINTEL) => float_mode.set_rounding(operand(2)?, Rounding::Down),
            _ => {}
        }
        Ok(())
    }
}
