//! What a module holds: its kernels, variables, functions and native binary.

use super::log::{c_string, copy_whole};
use super::{Journalled, Module, active_quirks};
use crate::api::check_at_most;
use crate::caller::{self, FromCaller, Out};
use crate::{Result, handles};
use std::ffi::CStr;
use std::ptr;
use std::sync::Arc;
use zesim_abi::*;
use zesim_control::journal::{Call, CallId, Outcome};
use zesim_core::Kernel;
use zesim_core::module::quirks;

pub(crate) fn zeModuleGetProperties(
    module: Arc<Module>,
    properties: Out<ze_module_properties_t>,
) -> Result<()> {
    let linked = module.core.unresolved().is_empty();
    let flags = if linked { 0 } else { ZE_MODULE_PROPERTY_FLAG_IMPORTS };
    properties.fill(ze_module_properties_t { flags, ..Default::default() });
    Ok(())
}

pub(crate) fn zeModuleGetKernelNames(
    module: Arc<Module>,
    count: Out<u32>,
    names: Option<Out<*const c_char>>,
) -> Result<()> {
    let pointers: Vec<_> = module.kernel_names.iter().map(|name| name.as_ptr()).collect();
    caller::list(count, names, &pointers);
    Ok(())
}

pub(crate) fn zeModuleGetNativeBinary(
    module: Arc<Module>,
    size: Out<usize>,
    binary: Option<Out<u8>>,
) -> Result<()> {
    copy_whole(&module.core.native_binary(), size, binary)
}

pub(crate) fn zeModuleGetGlobalPointer(
    module: Arc<Module>,
    name: &CStr,
    size: Option<Out<usize>>,
    pointer: Option<Out<*mut c_void>>,
) -> Result<()> {
    let (call, name) = module.begin_look_up(name, |module, name| Call::Global { module, name })?;
    let found = module.core.global(&name).map_err(Into::into);
    let found_size = found.as_ref().ok().map(|variable| variable.size as usize);
    call.end(&found, || Outcome { size: found_size, ..Outcome::default() });
    let variable = found?;
    size.inspect(|size| size.set(variable.size as usize));
    pointer.inspect(|pointer| pointer.set(variable.address as *mut c_void));
    Ok(())
}

pub(crate) fn zeModuleGetFunctionPointer(
    module: Arc<Module>,
    name: &CStr,
    pointer: Out<*mut c_void>,
) -> Result<()> {
    let (call, name) =
        module.begin_look_up(name, |module, name| Call::Function { module, name })?;
    let found = module.core.function(&name).map(|address| address as *mut c_void);
    let found =
        quirks::function_pointer(found, || pointer.get(), active_quirks()?).map_err(Into::into);
    call.end(&found, Outcome::default);
    pointer.set(*found.as_ref().unwrap_or(&ptr::null_mut()));
    found.map(drop)
}

pub(crate) fn zeKernelCreate(
    module: Arc<Module>,
    desc: &ze_kernel_desc_t,
    out: Out<ze_kernel_handle_t>,
) -> Result<()> {
    check_at_most(0b11, desc.flags, "flags")?;
    // SAFETY: the caller answers for what its descriptor points to.
    let name = unsafe { <&CStr>::convert(desc.pKernelName, "pKernelName") }?;
    let (call, name) = module.begin_look_up(name, |module, name| Call::Kernel { module, name })?;
    let kernel = Kernel::new(module.core.clone(), &name).map_err(Into::into);
    call.end(&kernel, Outcome::default);
    let mut kernel = kernel?;
    kernel.forces_residency = desc.flags & ZE_KERNEL_FLAG_FORCE_RESIDENCY != 0;
    out.set(handles::create(Arc::new(kernel)));
    Ok(())
}

/// A buffer that is too short gets the start of the name.
pub(crate) fn zeKernelGetName(
    kernel: Arc<Kernel>,
    size: Out<usize>,
    buffer: Option<Out<c_char>>,
) -> Result<()> {
    let mut name = c_string(kernel.name());
    let room = size.get();
    if buffer.is_some() && (1..name.len()).contains(&room) {
        name.splice(room - 1.., [0]);
    }
    copy_whole(&name, size, buffer)
}

impl Module {
    fn begin_look_up(
        &self,
        name: &CStr,
        call: impl FnOnce(CallId, String) -> Call,
    ) -> Result<(Journalled, String)> {
        let name = name.to_string_lossy().into_owned();
        Ok((Journalled::begin(|_| Some(call(self.origin?, name.clone())))?, name))
    }
}
