//! What a module may not use: features that the device profile or the simulator lacks.

use crate::Device;
use rustc_hash::FxHashSet;
use zesim_spirv::spirv::{Decoration, ExecutionMode};
use zesim_spirv::{Id, Instruction, Linkage, Module as Spirv, Op, Quoted};

const FLOAT_ATOMICS: &str = "ZE_extension_float_atomics";

pub(super) fn has_extension(device: &Device, name: &str) -> bool {
    device.platform.settings.profile.has_extension(name)
}

/// The problems in what `roots` reach. A device library may hold more than a device can run.
pub(super) fn check(device: &Device, spirv: &Spirv, roots: &[Id]) -> Vec<String> {
    let mut problems = check_sub_groups(device, spirv);
    let profile = &device.profile;
    if profile.fp16
        && profile.fp64
        && has_extension(device, FLOAT_ATOMICS)
        && !profile.lacks_matrix_engine()
    {
        return problems;
    }
    let mut reached: FxHashSet<Id> = roots.iter().copied().collect();
    let mut pending: Vec<Id> = roots.iter().rev().copied().collect();
    let mut reported = FxHashSet::default();
    while let Some(id) = pending.pop() {
        let Some(function) = spirv.function(id) else { continue };
        for instruction in function.instructions() {
            let callees = spirv.operand_ids(instruction).filter(|&id| spirv.function(id).is_some());
            pending.extend(callees.filter(|&callee| reached.insert(callee)));
            if let Some(feature) = missing_feature(device, spirv, instruction)
                && reported.insert(feature)
            {
                let (op, user) = (instruction.name(), Quoted(&spirv.label(id)));
                problems.push(format!("Op{op} in {user} needs {feature}, which the device lacks"));
            }
        }
    }
    problems
}

/// Imports that are the driver's to supply, so that no link would resolve them, and that it lacks.
pub(super) fn missing_built_ins(spirv: &Spirv) -> impl Iterator<Item = String> {
    let by_name = spirv.symbols().filter(|symbol| {
        symbol.linkage == Linkage::BuiltIn
            && spirv.decoration(symbol.id, Decoration::BuiltIn).is_none()
    });
    by_name.filter(|symbol| !zesim_compiler::supplies(symbol.name)).map(|symbol| {
        let mut uses = |it| spirv.operand_ids(it).any(|id| id == symbol.id);
        let user = spirv.functions().find(|function| function.instructions().any(&mut uses));
        let place = user.map(|user| format!(", which {} uses", Quoted(&spirv.label(user.id))));
        let kind =
            if symbol.name.starts_with("llvm.genx.") { "ESIMD intrinsic" } else { "built-in" };
        format!("the simulator has no {kind} {}{}", Quoted(symbol.name), place.unwrap_or_default())
    })
}

fn check_sub_groups(device: &Device, spirv: &Spirv) -> Vec<String> {
    let modes = spirv.globals().filter(|instruction| instruction.op() == Op::ExecutionMode);
    let problems = modes.filter_map(|mode| {
        let &[kernel, mode, size] = mode.operands() else { return None };
        let sizes = &device.profile.sub_group_sizes;
        if size == 1 && spirv.decoration(kernel, Decoration::VectorComputeFunctionINTEL).is_some() {
            return None;
        }
        // DPC++ writes its named sizes, which any device has, as -1 and 0.
        (mode == ExecutionMode::SubgroupSize as u32 && size as i32 > 0 && !sizes.contains(&size))
            .then(|| {
                let name = Quoted(&spirv.label(kernel));
                format!("kernel {name} needs sub-group size {size}, but the device has {sizes:?}")
            })
    });
    problems.collect()
}

/// Pointers to a missing type are fine: `vload_half` takes one on any device.
fn missing_feature(
    device: &Device,
    spirv: &Spirv,
    instruction: Instruction,
) -> Option<&'static str> {
    let float_atomic =
        matches!(instruction.op(), Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT);
    if float_atomic && !has_extension(device, FLOAT_ATOMICS) {
        return Some(FLOAT_ATOMICS);
    }
    if device.profile.lacks_matrix_engine() && multiplies_matrices(spirv, instruction) {
        return Some("a matrix engine (XMX)");
    }
    let operands = spirv.operand_ids(instruction).filter_map(|id| spirv.definition(id));
    let types = operands.chain([instruction]).filter_map(|value| value.result_type());
    types.filter_map(|id| float_width(spirv, id)).find_map(|width| match width {
        16 if !device.profile.fp16 => Some("half precision (fp16)"),
        64 if !device.profile.fp64 => Some("double precision (fp64)"),
        _ => None,
    })
}

fn multiplies_matrices(spirv: &Spirv, instruction: Instruction) -> bool {
    let is_product =
        |name: &str| name.starts_with("llvm.genx.dpas") || name.contains("_matrix_mad_k");
    match instruction.op() {
        Op::CooperativeMatrixMulAddKHR | Op::SubgroupMatrixMultiplyAccumulateINTEL => true,
        Op::FunctionCall => spirv
            .symbol(instruction.operands()[0])
            .is_some_and(|it| it.linkage == Linkage::BuiltIn && is_product(it.name)),
        _ => false,
    }
}

/// The width of an IEEE floating-point type, or of a vector's elements.
fn float_width(spirv: &Spirv, id: Id) -> Option<u32> {
    let mut declaration = spirv.definition(id)?;
    if declaration.op() == Op::TypeVector {
        declaration = spirv.definition(declaration.operands()[0])?;
    }
    match (declaration.op(), declaration.operands()) {
        (Op::TypeFloat, &[width]) => Some(width),
        _ => None,
    }
}
