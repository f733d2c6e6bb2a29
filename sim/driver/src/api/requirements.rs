//! What a stored module or graph needs of a device, as text. As with a GPU's machine code, that is
//! every feature of the device that it was made for.

use crate::caller::{Out, chained};
use crate::error::require;
use crate::{Error, Result, handles};
use std::ffi::CStr;
use std::sync::Arc;
use zesim_abi::*;
use zesim_core::Device;

const KEY: &CStr = c"ZESIM.L0.GPU";

/// The first word is the key, and the second the version of the rest.
fn features(device: &Device) -> Vec<String> {
    let profile = &device.profile;
    let optional = [("fp16", profile.fp16), ("fp64", profile.fp64), ("images", profile.images)];
    let present = optional.into_iter().filter(|(_, has)| *has).map(|(name, _)| name.into());
    let sizes = profile.sub_group_sizes.iter().map(|size| format!("sub-group-{size}"));
    [KEY.to_string_lossy().into(), "1".into()].into_iter().chain(present).chain(sizes).collect()
}

pub(crate) fn zeDeviceGetRuntimeRequirementsKey(
    _: Arc<Device>,
    key: Out<*const c_char>,
) -> Result<()> {
    key.set(KEY.as_ptr());
    Ok(())
}

pub(crate) fn zeDeviceGetRuntimeRequirements(
    device: Arc<Device>,
    object: *const c_void,
    size: Out<usize>,
    text: Option<Out<u8>>,
) -> Result<()> {
    // SAFETY: the descriptor is the caller's.
    let (module, graph) = unsafe {
        (
            chained::<ze_runtime_requirements_module_desc_t>(object),
            chained::<ze_runtime_requirements_graph_desc_t>(object),
        )
    };
    match (module, graph) {
        (Some(module), _) => drop(handles::get(module.requirementsSrc)?),
        (_, Some(graph)) => drop(handles::get(graph.requirementsSrc)?),
        _ => return Err(Error::new(ze_result_t::INVALID_ARGUMENT, "it is no module or graph")),
    }
    let (words, room) = (features(&device).join(" ") + "\0", size.get());
    size.set(words.len());
    let Some(text) = text else { return Ok(()) };
    require!(room >= words.len(), INVALID_SIZE, "the text has {} bytes, not {room}", words.len());
    // SAFETY: the caller has given room for so many.
    words.bytes().enumerate().for_each(|(at, byte)| unsafe { text.at(at) }.set(byte));
    Ok(())
}

pub(crate) fn zeDeviceValidateRuntimeRequirements(
    device: Arc<Device>,
    text: &CStr,
    out: Out<ze_validate_runtime_requirements_output_t>,
) -> Result<()> {
    let (text, features) = (text.to_string_lossy(), features(&device));
    let result = if text.split(' ').next() != Some(&features[0]) {
        ZE_VALIDATE_RUNTIME_REQUIREMENTS_RESULT_NOT_APPLICABLE
    } else if text.split(' ').all(|word| features.iter().any(|feature| feature == word)) {
        ZE_VALIDATE_RUNTIME_REQUIREMENTS_RESULT_REQUIREMENTS_MET
    } else {
        ZE_VALIDATE_RUNTIME_REQUIREMENTS_RESULT_REQUIREMENTS_NOT_MET
    };
    out.fill(ze_validate_runtime_requirements_output_t { result, ..Default::default() });
    Ok(())
}
