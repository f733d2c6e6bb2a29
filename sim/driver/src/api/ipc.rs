//! Memory between processes: IPC handles, and the import and export of descriptors.

use super::context::check_device;
use super::{check_at_most, imitates};
use crate::caller::{Out, chained};
use crate::error::require;
use crate::{Error, Result, guard, handles};
use std::io;
use std::os::fd::RawFd;
use std::sync::Arc;
use zesim_abi::*;
use zesim_control::Quirk;
use zesim_core::memory::{Contents, Extent, SharedFile, Source, Ticket};
use zesim_core::{Context, Device, MemoryKind, Request};

/// Both are a file that can be mapped.
pub(super) const DESCRIPTOR_TYPES: u32 =
    ZE_EXTERNAL_MEMORY_TYPE_FLAG_OPAQUE_FD | ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF;

const MAGIC: u64 = u64::from_le_bytes(*b"zesim ip");

/// What an IPC handle holds.
struct Message {
    /// First, as on Intel's driver. MPI libraries pass it on themselves, and put theirs in its place.
    descriptor: RawFd,
    /// Absent if the handle was made from a descriptor alone.
    origin: Option<Origin>,
}

struct Origin {
    ticket: Ticket,
    offset: u64,
    size: u64,
    is_host: bool,
}

impl Message {
    fn of(extent: &Extent, kind: MemoryKind) -> Result<Self> {
        let (ticket, is_host) = (extent.file.ticket(), kind == MemoryKind::Host);
        let origin = Origin { ticket, offset: extent.offset, size: extent.size, is_host };
        Ok(Self { descriptor: lend(extent)?, origin: Some(origin) })
    }

    fn encode(&self) -> ze_ipc_mem_handle_t {
        let mut words = [0; 8];
        if let Some(Origin { ticket, offset, size, is_host }) = self.origin {
            let owner = u64::from(ticket.process) << 32 | u64::from(ticket.descriptor as u32);
            let [device, inode] = ticket.identity;
            words = [0, MAGIC, owner, device, inode, offset, size, is_host.into()];
        }
        words[0] = u64::from(self.descriptor as u32);
        ze_ipc_mem_handle_t { data: std::array::from_fn(|at| words[at / 8].to_le_bytes()[at % 8]) }
    }

    fn decode(handle: ze_ipc_mem_handle_t) -> Self {
        let words: [u64; 8] =
            std::array::from_fn(|at| u64::from_le_bytes(handle.data.as_chunks().0[at]));
        let [descriptor, magic, owner, device, inode, offset, size, is_host] = words;
        let (process, identity) = ((owner >> 32) as u32, [device, inode]);
        let ticket = Ticket { process, descriptor: owner as RawFd, identity };
        let origin = Origin { ticket, offset, size, is_host: is_host != 0 };
        Self { descriptor: descriptor as RawFd, origin: (magic == MAGIC).then_some(origin) }
    }

    fn open(&self) -> io::Result<Extent> {
        let local = SharedFile::import(self.descriptor);
        let Some(Origin { ticket, offset, size, .. }) = self.origin else {
            let file = local.and_then(SharedFile::if_ours)?;
            return Ok(Extent { offset: 0, size: file.size()?, file: Arc::new(file) });
        };
        let local = local.ok().filter(|file| file.ticket().identity == ticket.identity);
        if local.is_none() && imitates(Quirk::IpcNeedsDescriptor) {
            return Err(io::Error::other("its descriptor is not this process's"));
        }
        let file = local.map_or_else(|| SharedFile::open(ticket), Ok)?;
        Ok(Extent { file: Arc::new(file), offset, size })
    }
}

fn invalid(what: &str, cause: io::Error) -> Error {
    Error::new(ze_result_t::INVALID_ARGUMENT, format!("{what}: {cause}"))
}

fn lend(extent: &Extent) -> Result<RawFd> {
    extent.file.lend().map_err(|cause| invalid("the memory cannot be exported", cause))
}

fn check_types(flags: u32) -> Result<()> {
    check_at_most(0xff, flags, "flags")?;
    let others = flags & !DESCRIPTOR_TYPES;
    require!(others == 0, UNSUPPORTED_ENUMERATION, "zesim has no external memory type {others:#x}");
    Ok(())
}

fn check_handle_type(next: *const c_void) -> Result<()> {
    // SAFETY: the chain is the caller's.
    let flags =
        unsafe { chained::<ze_ipc_mem_handle_type_ext_desc_t>(next) }.map(|it| it.typeFlags);
    require!(
        flags.unwrap_or(0) & ZE_IPC_MEM_HANDLE_TYPE_FLAG_FABRIC_ACCESSIBLE == 0,
        UNSUPPORTED_FEATURE,
        "zesim's IPC handles reach no other machine, so none is `FABRIC_ACCESSIBLE`"
    );
    Ok(())
}

/// What a descriptor's chain says about importing or exporting the new memory.
pub(super) fn external_contents(next: *const c_void) -> Result<Option<Contents>> {
    check_handle_type(next)?;
    // SAFETY: the chain belongs to a descriptor from the caller.
    if let Some(import) = unsafe { chained::<ze_external_memory_import_fd_t>(next) } {
        check_types(import.flags)?;
        let file = SharedFile::import(import.fd)
            .map_err(|cause| invalid(&format!("descriptor {}", import.fd), cause))?;
        return Ok(Some(Contents::Imported(Extent { file: Arc::new(file), offset: 0, size: 0 })));
    }
    // SAFETY: as above.
    let export = unsafe { chained::<ze_external_memory_export_desc_t>(next) };
    export.map(|export| check_types(export.flags).map(|()| Contents::Exportable)).transpose()
}

/// Gives a descriptor for `extent`, if the caller has chained a place for one to `out`.
pub(super) fn export<T: Chained>(
    out: &Out<T>,
    extent: impl FnOnce() -> Result<Extent>,
) -> Result<()> {
    out.check_chain()?;
    let Some(place) = out.chained::<ze_external_memory_export_fd_t>() else { return Ok(()) };
    check_types(place.get().flags)?;
    let extent = extent()?;
    require!(
        extent.offset == 0,
        INVALID_ARGUMENT,
        "the memory was not made with `ze_external_memory_export_desc_t`"
    );
    place.fill(ze_external_memory_export_fd_t { fd: lend(&extent)?, ..place.get() });
    Ok(())
}

pub(crate) fn zeMemGetIpcHandle(
    context: Arc<Context>,
    pointer: *const c_void,
    handle: Out<ze_ipc_mem_handle_t>,
) -> Result<()> {
    require!(!pointer.is_null(), INVALID_NULL_POINTER, "`pointer` is null");
    let (kind, extent) = match context.memory().share(pointer.addr()) {
        Ok((info, extent)) => (info.kind, extent),
        // The handle of physical memory may stand for a pointer.
        Err(error) => {
            let physical = handles::get(ze_physical_mem_handle_t(pointer.addr()));
            physical.map(|physical| (physical.kind, physical.share())).map_err(|_| error)?
        }
    };
    handle.set(Message::of(&extent, kind)?.encode());
    Ok(())
}

pub(crate) fn zeMemGetIpcHandleWithProperties(
    context: Arc<Context>,
    pointer: *const c_void,
    next: *mut c_void,
    handle: Out<ze_ipc_mem_handle_t>,
) -> Result<()> {
    check_handle_type(next)?;
    zeMemGetIpcHandle(context, pointer, handle)
}

pub(crate) fn zeMemGetIpcHandleFromFileDescriptorExp(
    _: Arc<Context>,
    descriptor: u64,
    handle: Out<ze_ipc_mem_handle_t>,
) -> Result<()> {
    let message = Message { descriptor: descriptor.try_into().unwrap_or(-1), origin: None };
    message.open().map_err(|cause| invalid(&format!("descriptor {descriptor}"), cause))?;
    handle.set(message.encode());
    Ok(())
}

pub(crate) fn zeMemGetFileDescriptorFromIpcHandleExp(
    _: Arc<Context>,
    handle: ze_ipc_mem_handle_t,
    descriptor: Out<u64>,
) -> Result<()> {
    let message = Message::decode(handle);
    message.open().map_err(|cause| invalid("the IPC handle is not valid", cause))?;
    let is_whole = message.origin.is_none_or(|origin| origin.offset == 0);
    require!(
        is_whole,
        INVALID_ARGUMENT,
        "the memory is only part of a file: pass the whole handle"
    );
    descriptor.set(message.descriptor as u64);
    Ok(())
}

/// A handle holds nothing that its memory does not.
pub(crate) fn zeMemPutIpcHandle(_: Arc<Context>, _: ze_ipc_mem_handle_t) -> Result<()> {
    Ok(())
}

pub(crate) fn zeMemOpenIpcHandle(
    context: Arc<Context>,
    device: Arc<Device>,
    handle: ze_ipc_mem_handle_t,
    flags: u32,
    pointer: Out<*mut c_void>,
) -> Result<()> {
    check_at_most(0x3, flags, "flags")?;
    check_device(&context, &device)?;
    let message = Message::decode(handle);
    let extent =
        message.open().map_err(|cause| invalid("the IPC handle cannot be opened", cause))?;
    let request = match message.origin {
        Some(Origin { is_host: true, .. }) => Request::new(MemoryKind::Host, None, 0),
        _ => Request::new(MemoryKind::Device, Some(&device), 0),
    };
    let (size, contents) = (extent.size as usize, Contents::Opened(extent));
    let address = context.allocate(Request { size, contents, ..request })?;
    guard::trace_detail(|| format!("new allocation {address:#x}"));
    pointer.set(address as *mut c_void);
    Ok(())
}

pub(crate) fn zeMemCloseIpcHandle(context: Arc<Context>, pointer: *const c_void) -> Result<()> {
    Ok(context.end(pointer.addr(), Source::Opened).map(drop)?)
}
