//! Reads a module descriptor, and the program descriptor that may be chained to it.

use crate::Result;
use crate::caller::{array, chained};
use crate::error::require;
use std::ffi::CStr;
use zesim_abi::*;
use zesim_control::Quirks;
use zesim_core::module::{Format, Ignored, Input, Request, constant_sizes, quirks};

/// # Safety
/// Every pointer that `desc` leads to, apart from the ignored ones, must be null or valid.
pub(super) unsafe fn read(desc: &ze_module_desc_t, quirks: Quirks) -> Result<Request<'_>> {
    crate::api::check_at_most(ZE_MODULE_FORMAT_NATIVE, desc.format, "format")?;
    let format = Format::of(desc.format);
    // SAFETY: the caller's promise.
    let program = unsafe { chained::<ze_module_program_exp_desc_t>(desc.pNext) };
    let Some(program) = program else {
        let ignored = Ignored { unknown_structure: !desc.pNext.is_null(), ..Ignored::default() };
        // SAFETY: the caller's promise.
        let inputs = vec![unsafe { input(desc, 0, format) }?];
        return Ok(Request { format, inputs, descriptor: false, ignored });
    };

    let ignored = Ignored {
        outer_input_missing: desc.pInputModule.is_null() || desc.inputSize == 0,
        // SAFETY: whoever switches this quirk on asks for the pointer to be trusted.
        outer_flags: quirks::reads_outer_flags(quirks).then(|| unsafe { flags(desc) }).flatten(),
        unknown_structure: !std::ptr::addr_eq(desc.pNext, program) || !program.pNext.is_null(),
    };
    if program.count == 0 {
        quirks::on_empty_list(quirks);
    }
    // SAFETY: the caller's promise.
    let inputs = unsafe { members(program, format) }?;
    Ok(Request { format, inputs, descriptor: true, ignored })
}

/// # Safety
/// As for [`read`].
unsafe fn members(
    program: &ze_module_program_exp_desc_t,
    format: Format,
) -> Result<Vec<Input<'_>>> {
    let count = program.count as usize;
    require!(count > 0, INVALID_SIZE, "the program descriptor has no inputs");
    require!(!program.inputSizes.is_null(), INVALID_NULL_POINTER, "`inputSizes` is null");
    require!(!program.pInputModules.is_null(), INVALID_NULL_POINTER, "`pInputModules` is null");
    let member = |index| {
        // SAFETY: each array is null or has `count` elements, which are valid in their turn.
        unsafe {
            let alone = ze_module_desc_t {
                inputSize: array(program.inputSizes, count)?[index],
                pInputModule: array(program.pInputModules, count)?[index],
                pBuildFlags: optional_element(program.pBuildFlags, index)?,
                pConstants: optional_element(program.pConstants, index)?,
                ..Default::default()
            };
            input(&alone, index, format)
        }
    };
    (0..count).map(member).collect()
}

/// # Safety
/// `pointers` must be null or have more than `index` elements.
unsafe fn optional_element<T>(pointers: *const *const T, index: usize) -> Result<*const T> {
    if pointers.is_null() {
        return Ok(std::ptr::null());
    }
    // SAFETY: the caller's promise.
    Ok(unsafe { array(pointers, index + 1) }?[index])
}

/// # Safety
/// The descriptor's input, flags and constants must be null or valid, the input for `'a`.
unsafe fn input<'a>(desc: &ze_module_desc_t, index: usize, format: Format) -> Result<Input<'a>> {
    require!(!desc.pInputModule.is_null(), INVALID_NULL_POINTER, "input {index} is null");
    require!(desc.inputSize > 0, INVALID_SIZE, "input {index} has size 0");
    // SAFETY: the caller's promise.
    unsafe {
        let bytes = array(desc.pInputModule, desc.inputSize)?;
        let constants = if format == Format::Spirv && !desc.pConstants.is_null() {
            constants(&array(desc.pConstants, 1)?[0], bytes)?
        } else {
            Vec::new()
        };
        Ok(Input { bytes, flags: flags(desc), constants })
    }
}

/// # Safety
/// The descriptor's flags must be null or a C string.
unsafe fn flags(desc: &ze_module_desc_t) -> Option<String> {
    // SAFETY: the caller's promise.
    let text = || unsafe { CStr::from_ptr(desc.pBuildFlags) };
    (!desc.pBuildFlags.is_null()).then(|| text().to_string_lossy().into_owned())
}

/// The value for an id that `spirv` lacks has no known size, so it is not read.
///
/// # Safety
/// The arrays must be null or valid, and each value null or as large as its constant.
unsafe fn constants(list: &ze_module_constants_t, spirv: &[u8]) -> Result<Vec<(u32, Vec<u8>)>> {
    let count = list.numConstants as usize;
    // SAFETY: the caller's promise.
    let (ids, values) =
        unsafe { (array(list.pConstantIds, count)?, array(list.pConstantValues, count)?) };
    let sizes = if count == 0 { Default::default() } else { constant_sizes(spirv) };
    let constant = |(&id, &value): (&u32, &*const c_void)| {
        require!(
            !value.is_null(),
            INVALID_NULL_POINTER,
            "specialization constant {id} has a null value"
        );
        let size = sizes.get(&id).copied().unwrap_or_default();
        // SAFETY: the caller's promise.
        Ok((id, unsafe { array(value.cast::<u8>(), size) }?.to_vec()))
    };
    ids.iter().zip(values).map(constant).collect()
}
