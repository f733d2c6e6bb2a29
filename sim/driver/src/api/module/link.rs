//! Dynamic linking.

use super::{BuildLog, Journalled, Module, active_quirks};
use crate::api::check_at_most;
use crate::caller::{Array, Out};
use crate::error::require;
use crate::{Result, handles, state};
use std::sync::Arc;
use zesim_abi::*;
use zesim_control::journal::{Call, Outcome};
use zesim_core::module::{Listing, quirks};

const INSPECTION_EXTENSION: &str = "ZE_extension_linkage_inspection";

pub(crate) fn zeModuleDynamicLink(
    count: u32,
    modules: Array<ze_module_handle_t>,
    log_out: Option<Out<ze_module_build_log_handle_t>>,
) -> Result<()> {
    let linked = listed(count, modules).and_then(|modules| {
        let origins = || modules.iter().map(|module| module.origin).collect::<Option<_>>();
        let call = Journalled::begin(|_| Some(Call::DynamicLink { modules: origins()? }))?;
        let linked = link(&modules);
        call.end(&linked, || Outcome { log: log_of(&linked).to_owned(), ..Outcome::default() });
        linked
    });
    BuildLog::hand_out(log_of(&linked), log_out);
    linked
}

fn link(modules: &[Arc<Module>]) -> Result<()> {
    let one_context = modules.iter().all(|module| module.context == modules[0].context);
    require!(one_context, INVALID_ARGUMENT, "the modules belong to different contexts");
    Ok(zesim_core::Module::link(&cores(modules))?)
}

fn log_of(linked: &Result<()>) -> &str {
    linked.as_ref().err().map_or("", |error| &error.message)
}

pub(crate) fn zeModuleInspectLinkageExt(
    desc: &ze_linkage_inspection_ext_desc_t,
    count: u32,
    modules: Array<ze_module_handle_t>,
    log_out: Out<ze_module_build_log_handle_t>,
) -> Result<()> {
    let offered = state::driver()?.platform.settings.profile.has_extension(INSPECTION_EXTENSION);
    require!(
        offered,
        UNSUPPORTED_FEATURE,
        "the device profile does not list {INSPECTION_EXTENSION}"
    );
    check_at_most(0b111, desc.flags, "flags")?;
    let [imports, unresolvable, exports] = [0, 1, 2].map(|bit| desc.flags & 1 << bit != 0);
    let listing = Listing { imports, unresolvable, exports };
    let text = zesim_core::Module::inspect_linkage(&cores(&listed(count, modules)?), listing);
    BuildLog::hand_out(&text, Some(log_out));
    Ok(())
}

fn listed(count: u32, modules: Array<ze_module_handle_t>) -> Result<Vec<Arc<Module>>> {
    if count == 0 || modules.is_null() {
        quirks::on_empty_list(active_quirks()?);
    }
    require!(!modules.is_null(), INVALID_NULL_POINTER, "`phModules` is null");
    require!(count > 0, INVALID_SIZE, "the list of modules is empty");
    handles::get_all(modules, count)
}

fn cores(modules: &[Arc<Module>]) -> Vec<&zesim_core::Module> {
    modules.iter().map(|module| &*module.core).collect()
}
