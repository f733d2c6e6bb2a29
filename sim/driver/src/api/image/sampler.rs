//! Samplers.

use super::descriptor;
use super::object::Sampler;
use crate::api::context::check_device;
use crate::caller::Out;
use crate::{Result, handles};
use std::sync::Arc;
use zesim_abi::*;
use zesim_core::{Context, Device};
use zesim_texel::Resource;

pub(crate) fn zeSamplerCreate(
    context: Arc<Context>,
    device: Arc<Device>,
    desc: &ze_sampler_desc_t,
    out: Out<ze_sampler_handle_t>,
) -> Result<()> {
    descriptor::require_images(&device)?;
    check_device(&context, &device)?;
    let sampler = descriptor::sampler(desc)?;
    out.set(handles::create(Arc::new(Sampler { platform: device.platform.clone() })));
    context.memory().publish(out.get().0, Resource::Sampler(sampler));
    Ok(())
}

pub(crate) fn zeSamplerDestroy(sampler: ze_sampler_handle_t) -> Result<()> {
    handles::get(sampler)?.platform.memory.withdraw(sampler.0);
    handles::destroy(sampler)
}
