//! What a kernel's SPIR-V says about it, beyond what running it needs.

use super::object::Module;
use zesim_spirv::Op;
use zesim_spirv::spirv::ExecutionMode;

const HINTED_TYPES: [&str; 7] = ["char", "short", "int", "long", "half", "float", "double"];

impl Module {
    pub(crate) fn source_attributes(&self, kernel: &str) -> Vec<String> {
        let modes = self.unit.spirv.globals().filter(|it| it.op() == Op::ExecutionMode);
        let entry_point =
            self.unit.spirv.kernels().find(|it| it.name == kernel).map(|it| it.function);
        let attribute = |operands: &[u32]| {
            let &[_, mode, ref values @ ..] = operands else { return None };
            Some(match (ExecutionMode::from_u32(mode)?, values) {
                (ExecutionMode::LocalSize, [x, y, z]) => {
                    format!("reqd_work_group_size({x},{y},{z})")
                }
                (ExecutionMode::LocalSizeHint, [x, y, z]) => {
                    format!("work_group_size_hint({x},{y},{z})")
                }
                (ExecutionMode::SubgroupSize, [size]) => {
                    format!("intel_reqd_sub_group_size({size})")
                }
                (ExecutionMode::VecTypeHint, &[hint]) => {
                    let element = HINTED_TYPES.get(hint as usize & 0xffff)?;
                    let count =
                        Some(hint >> 16).filter(|&count| count > 1).map(|it| it.to_string());
                    format!("vec_type_hint({element}{})", count.unwrap_or_default())
                }
                _ => return None,
            })
        };
        let own = modes.filter(|mode| mode.operands().first().copied() == entry_point);
        own.filter_map(|mode| attribute(mode.operands())).collect()
    }
}
