//! Copies a module's inputs to the journal.

use super::calls::{array, chained, string};
use zesim_abi::*;
use zesim_control::ModuleFormat;
use zesim_control::journal::{Call, Input, Journal};

/// # Safety
/// Every pointer that `desc` leads to, apart from the ignored ones, must be null or valid.
pub unsafe fn describe(journal: &Journal, device: usize, desc: &ze_module_desc_t) -> Call {
    // SAFETY: the caller's promise.
    unsafe {
        let program = chained::<ze_module_program_exp_desc_t>(desc.pNext).map(|found| &*found);
        let members = program.map_or(Some(vec![*desc]), |program| members(program));
        let inputs = members.and_then(|all| all.iter().map(|it| input(journal, it)).collect());
        let (format, descriptor) = (ModuleFormat::of(desc.format), program.is_some());
        Call::Create { device, format, descriptor, inputs: inputs.unwrap_or_default() }
    }
}

/// Each input as a descriptor of its own.
unsafe fn members(program: &ze_module_program_exp_desc_t) -> Option<Vec<ze_module_desc_t>> {
    let count = program.count as usize;
    // SAFETY: as for `describe`; each array is null or has `count` elements.
    let (sizes, codes, flags, constants) = unsafe {
        (
            array(program.inputSizes, count)?,
            array(program.pInputModules, count)?,
            array(program.pBuildFlags, count),
            array(program.pConstants, count),
        )
    };
    let member = |index: usize| ze_module_desc_t {
        inputSize: sizes[index],
        pInputModule: codes[index],
        pBuildFlags: flags.map_or(std::ptr::null(), |all| all[index]),
        pConstants: constants.map_or(std::ptr::null(), |all| all[index]),
        ..Default::default()
    };
    Some((0..count).map(member).collect())
}

unsafe fn input(journal: &Journal, desc: &ze_module_desc_t) -> Option<Input> {
    // SAFETY: as for `describe`.
    unsafe {
        let bytes = array(desc.pInputModule, desc.inputSize).filter(|it| !it.is_empty())?;
        let listed = desc.pConstants.as_ref().filter(|list| list.numConstants > 0);
        let constants = listed.map_or(Some(Vec::new()), |list| constants(list, bytes))?;
        let flags = string(desc.pBuildFlags);
        Some(Input { sha256: journal.keep(bytes), size: bytes.len(), flags, constants })
    }
}

/// Only the code tells a value's size, so the value for an id that it lacks is not read.
unsafe fn constants(list: &ze_module_constants_t, code: &[u8]) -> Option<Vec<(u32, Vec<u8>)>> {
    let sizes = zesim_spirv::Module::parse(code).map(|module| module.spec_constant_sizes());
    let (sizes, count) = (sizes.unwrap_or_default(), list.numConstants as usize);
    // SAFETY: as for `describe`; each value is null or as large as its constant.
    unsafe {
        let pairs =
            array(list.pConstantIds, count)?.iter().zip(array(list.pConstantValues, count)?);
        let size = |id| sizes.get(id).copied().unwrap_or_default();
        pairs
            .map(|(id, value)| Some((*id, array(value.cast::<u8>(), size(id))?.to_vec())))
            .collect()
    }
}
