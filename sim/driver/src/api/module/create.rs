//! Creating and destroying modules.

use super::{BuildLog, Journalled, Module, active_quirks, descriptor};
use crate::api::context::check_device;
use crate::caller::Out;
use crate::{Result, guard, handles, state};
use std::ffi::CString;
use std::sync::Arc;
use zesim_abi::*;
use zesim_control::Severity;
use zesim_control::journal::{self, Call, Journal, Outcome};
use zesim_core::module::Request;
use zesim_core::{Context, Device};

pub(crate) fn zeModuleCreate(
    context: ze_context_handle_t,
    device: Arc<Device>,
    desc: &ze_module_desc_t,
    out: Out<ze_module_handle_t>,
    log_out: Option<Out<ze_module_build_log_handle_t>>,
) -> Result<()> {
    let owner: Arc<Context> = handles::get(context)?;
    check_device(&owner, &device)?;
    // SAFETY: the caller answers for what its descriptor points to.
    let request = unsafe { descriptor::read(desc, active_quirks()?) };
    let call = Journalled::begin(|journal| Some(describe(journal, &device, desc, &request)))?;
    let origin = call.id();

    let injection = guard::injected_fault("zeModuleCreate");
    let injected = injection.is_err();
    let built = injection.and(request).and_then(|it| Ok(zesim_core::Module::create(&device, it)?));
    let log = built.as_ref().map_or_else(|error| &error.message, |(_, log)| log).clone();
    call.end(&built, || {
        let module = built.as_ref().ok().map(|(module, _)| module);
        Outcome {
            injected,
            created: module.is_some(),
            log: log.clone(),
            kernels: module.map(zesim_core::Module::kernel_names).unwrap_or_default(),
            unresolved: module.map(zesim_core::Module::unresolved).unwrap_or_default(),
            ..Outcome::default()
        }
    });
    BuildLog::hand_out(&log, log_out);

    let mut core = built?.0;
    core.context = owner.id();
    let core = Arc::new(core);
    let kernel_names = core.kernel_names().into_iter().flat_map(CString::new).collect();
    out.set(handles::create(Arc::new(Module { core, context, kernel_names, origin })));
    Ok(())
}

fn describe(
    journal: &Journal,
    device: &Device,
    desc: &ze_module_desc_t,
    request: &Result<Request>,
) -> Call {
    let format = journal::Format::of(desc.format);
    let inputs = request.iter().flat_map(|request| &request.inputs).map(|input| journal::Input {
        sha256: journal.keep(input.bytes),
        size: input.bytes.len(),
        flags: input.flags.clone(),
        constants: input.constants.clone(),
    });
    let descriptor = request.as_ref().is_ok_and(|request| request.descriptor);
    Call::Create { device: device.index, format, descriptor, inputs: inputs.collect() }
}

pub(crate) fn zeModuleDestroy(module: ze_module_handle_t) -> Result<()> {
    let (lifetime, platform) = (&handles::get(module)?.core.lifetime, &state::driver()?.platform);
    platform.check_childless(lifetime, "kernels");
    platform.end(lifetime, Severity::Error);
    handles::destroy(module)
}
