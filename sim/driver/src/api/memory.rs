//! Allocating, freeing and asking about memory.

use super::context::check_device;
use super::device::{device_handle, listed_devices};
use super::{check_at_most, ipc, misuse};
use crate::caller::{self, Out, chained};
use crate::error::require;
use crate::{Error, Result, guard};
use std::sync::Arc;
use zesim_abi::*;
use zesim_core::memory::{Contents, PAGE, Source};
use zesim_core::{AllocationInfo, Context, Device, FreePolicy, MemoryKind, Request};

/// In the flags of both descriptors.
const CACHED_AND_UNCACHED: u32 = 0b11;

/// A call that allocates, as its descriptors are read.
struct Allocating<'a> {
    call: &'static str,
    context: &'a Context,
    request: Request<'a>,
}

impl<'a> Allocating<'a> {
    fn new(
        (call, kind): (&'static str, MemoryKind),
        context: &'a Context,
        device: Option<&'a Device>,
        size: usize,
        alignment: usize,
    ) -> Result<Self> {
        device.map_or(Ok(()), |device| check_device(context, device))?;
        let request = Request::new(kind, device.map(|device| &**device), size);
        Ok(Self { call, context, request: Request { alignment, ..request } })
    }

    fn on_device(self, desc: &ze_device_mem_alloc_desc_t) -> Result<Self> {
        check_at_most(0x7, desc.flags, "flags")?;
        let ordinal = desc.ordinal;
        let problem =
            || misuse::error(format!("`ordinal` is {ordinal}, and there is only memory 0"));
        misuse::report(self.context.platform(), self.call, (ordinal != 0).then(problem));
        self.with(desc.flags, desc.pNext)
    }

    fn on_host(mut self, desc: &ze_host_mem_alloc_desc_t) -> Result<Self> {
        const EXCLUSIVE: u32 =
            ZE_HOST_MEM_ALLOC_FLAG_MEM_READ_ONLY | ZE_HOST_MEM_ALLOC_FLAG_BIAS_WRITE_COMBINED;
        check_at_most(0x1f, desc.flags, "flags")?;
        let problem = || misuse::error("memory cannot be both read-only and write-combined");
        let finding = (desc.flags & EXCLUSIVE == EXCLUSIVE).then(problem);
        misuse::report(self.context.platform(), self.call, finding);
        self.request.read_only = desc.flags & ZE_HOST_MEM_ALLOC_FLAG_MEM_READ_ONLY != 0;
        self.with(desc.flags, desc.pNext)
    }

    fn with(mut self, flags: u32, next: *const c_void) -> Result<Self> {
        let platform = self.context.platform();
        let both = flags & CACHED_AND_UNCACHED == CACHED_AND_UNCACHED;
        let problem = || misuse::warning("the flags ask for both cached and uncached memory");
        misuse::report(platform, self.call, both.then(problem));

        // SAFETY: the chain belongs to a descriptor from the caller.
        let (old, new, system) = unsafe {
            (
                chained::<ze_relaxed_allocation_limits_exp_desc_t>(next).map(|desc| desc.flags),
                chained::<ze_relaxed_allocation_limits_ext_desc_t>(next).map(|desc| desc.flags),
                chained::<ze_external_memmap_sysmem_ext_desc_t>(next),
            )
        };
        if let Some(flags) = old.or(new) {
            let unflagged = flags & ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE == 0;
            let problem = || misuse::error("relaxed allocation limits need the flag `MAX_SIZE`");
            misuse::refuse(platform, unflagged.then(problem))?;
            self.request.relaxed = true;
        }
        if let Some(system) = system {
            let is_host = self.request.kind == MemoryKind::Host;
            require!(is_host, INVALID_ARGUMENT, "only zeMemAllocHost maps system memory");
            self.request.contents = Contents::Borrowed(system.pSystemMemory.addr());
            self.request.size = system.size as usize;
        } else if let Some(contents) = ipc::external_contents(next)? {
            self.request.contents = contents;
        }
        Ok(self)
    }

    fn finish(self, pointer: Out<*mut c_void>) -> Result<()> {
        give(self.context.allocate(self.request)?, pointer);
        Ok(())
    }
}

pub(super) fn give(address: usize, pointer: Out<*mut c_void>) {
    guard::trace_detail(|| format!("new allocation {address:#x}"));
    pointer.set(address as *mut c_void);
}

pub(crate) fn zeMemAllocShared(
    context: Arc<Context>,
    device_desc: &ze_device_mem_alloc_desc_t,
    host_desc: &ze_host_mem_alloc_desc_t,
    size: usize,
    alignment: usize,
    device: Option<Arc<Device>>,
    pointer: Out<*mut c_void>,
) -> Result<()> {
    let call = ("zeMemAllocShared", MemoryKind::Shared);
    let allocating = Allocating::new(call, &context, device.as_deref(), size, alignment)?;
    allocating.on_device(device_desc)?.on_host(host_desc)?.finish(pointer)
}

pub(crate) fn zeMemAllocDevice(
    context: Arc<Context>,
    desc: &ze_device_mem_alloc_desc_t,
    size: usize,
    alignment: usize,
    device: Arc<Device>,
    pointer: Out<*mut c_void>,
) -> Result<()> {
    let call = ("zeMemAllocDevice", MemoryKind::Device);
    Allocating::new(call, &context, Some(&device), size, alignment)?
        .on_device(desc)?
        .finish(pointer)
}

pub(crate) fn zeMemAllocHost(
    context: Arc<Context>,
    desc: &ze_host_mem_alloc_desc_t,
    size: usize,
    alignment: usize,
    pointer: Out<*mut c_void>,
) -> Result<()> {
    let call = ("zeMemAllocHost", MemoryKind::Host);
    Allocating::new(call, &context, None, size, alignment)?.on_host(desc)?.finish(pointer)
}

/// Reports a call on memory or a physical memory object whose context is `owner`.
pub(super) fn check_owner(call: &str, context: &Context, owner: u64) {
    let problem = || misuse::error("the memory belongs to another context");
    misuse::report(context.platform(), call, (owner != context.id()).then(problem));
}

pub(crate) fn zeMemFree(context: Arc<Context>, pointer: *mut c_void) -> Result<()> {
    check_owner(
        "zeMemFree",
        &context,
        context.free(pointer.addr(), FreePolicy::Immediate)?.context,
    );
    Ok(())
}

pub(crate) fn zeMemFreeExt(
    context: Arc<Context>,
    desc: &ze_memory_free_ext_desc_t,
    pointer: *mut c_void,
) -> Result<()> {
    check_at_most(3, desc.freePolicy, "freePolicy")?;
    let policy = match desc.freePolicy {
        0 => FreePolicy::Immediate,
        ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_DEFER_FREE => FreePolicy::Deferred,
        _ => FreePolicy::Blocking,
    };
    check_owner("zeMemFreeExt", &context, context.free(pointer.addr(), policy)?.context);
    Ok(())
}

/// As on Intel's driver, a module's variable counts as device memory.
fn find(context: &Context, address: usize) -> Option<AllocationInfo> {
    context.find(address).or_else(|| {
        let variable = context.platform().memory.variable_at(address)?;
        Some(AllocationInfo {
            address: variable.start,
            size: variable.len(),
            kind: MemoryKind::Device,
            source: Source::Allocated,
            read_only: false,
            device: Some(listed_devices().ok()?.first()?.index),
            context: context.id(),
            id: variable.start as u64,
        })
    })
}

/// Succeeds with the type `UNKNOWN` for a pointer that is not ours.
pub(crate) fn zeMemGetAllocProperties(
    context: Arc<Context>,
    pointer: *const c_void,
    out: Out<ze_memory_allocation_properties_t>,
    device: Option<Out<ze_device_handle_t>>,
) -> Result<()> {
    let found = find(&context, pointer.addr());
    out.fill(found.map_or_else(Default::default, |found| ze_memory_allocation_properties_t {
        r#type: match found.kind {
            MemoryKind::Host if found.source == Source::Borrowed => ZE_MEMORY_TYPE_HOST_IMPORTED,
            MemoryKind::Host => ZE_MEMORY_TYPE_HOST,
            MemoryKind::Device => ZE_MEMORY_TYPE_DEVICE,
            MemoryKind::Shared => ZE_MEMORY_TYPE_SHARED,
        },
        id: found.id,
        pageSize: PAGE as u64,
        ..Default::default()
    }));
    if let Some(device) = device {
        let handle = found.and_then(|found| found.device).map(device_handle).transpose()?;
        device.set(handle.unwrap_or_default());
    }
    if let Some(parts) = out.chained::<ze_memory_sub_allocations_exp_properties_t>() {
        let ze_memory_sub_allocations_exp_properties_t { pCount, pSubAllocations, .. } =
            parts.get();
        let whole =
            |it: AllocationInfo| ze_sub_allocation_t { base: it.address as _, size: it.size };
        // SAFETY: the caller promises a count, and room for so many.
        let (count, parts) =
            unsafe { (Out::new(pCount, "pCount")?, Out::new(pSubAllocations, "")) };
        caller::list(count, parts.ok(), found.map(whole).as_slice());
    }
    ipc::export(&out, || Ok(context.memory().share(pointer.addr())?.1))
}

pub(crate) fn zeMemGetAddressRange(
    context: Arc<Context>,
    pointer: *const c_void,
    base: Option<Out<*mut c_void>>,
    size: Option<Out<usize>>,
) -> Result<()> {
    require!(!pointer.is_null(), INVALID_NULL_POINTER, "`pointer` is null");
    let found = find(&context, pointer.addr()).ok_or_else(|| {
        Error::new(ze_result_t::ADDRESS_NOT_FOUND, format!("{pointer:?} is in no allocation"))
    })?;
    base.inspect(|base| base.set(found.address as *mut c_void));
    size.inspect(|size| size.set(found.size));
    Ok(())
}
