//! Mutable command lists.

use super::check_at_most;
use super::kernel::reader;
use super::launch::counts;
use super::list::{Events, List, Signal};
use crate::caller::{Array, FromCaller, Out};
use crate::error::require;
use crate::{Result, chains, handles};
use std::ptr::NonNull;
use std::sync::Arc;
use zesim_abi::*;
use zesim_core::{Mutation, Mutations, Value};

pub(crate) fn zeCommandListGetNextCommandIdExp(
    list: Arc<List>,
    desc: &ze_mutable_command_id_exp_desc_t,
    id: Out<u64>,
) -> Result<()> {
    zeCommandListGetNextCommandIdWithKernelsExp(list, desc, 0, Array::EMPTY, id)
}

pub(crate) fn zeCommandListGetNextCommandIdWithKernelsExp(
    list: Arc<List>,
    desc: &ze_mutable_command_id_exp_desc_t,
    count: u32,
    kernels: Array<ze_kernel_handle_t>,
    id: Out<u64>,
) -> Result<()> {
    check_at_most(0xff, desc.flags, "flags")?;
    require!(desc.flags <= Mutations::ALL.0, UNSUPPORTED_FEATURE, "zesim has no graph arguments");
    let allowed = if desc.flags == 0 { Mutations::ALL_BUT_KERNEL } else { Mutations(desc.flags) };
    id.set(list.core.next_command_id(allowed, handles::get_all(kernels, count)?)?);
    Ok(())
}

pub(crate) fn zeCommandListUpdateMutableCommandsExp(
    list: Arc<List>,
    desc: &ze_mutable_commands_exp_desc_t,
) -> Result<()> {
    // SAFETY: the caller promises that each link is what it says, and points to what it should.
    unsafe {
        chains::all(desc.pNext)?
            .into_iter()
            .try_for_each(|(stype, link)| update(&list, stype, link))
    }
}

/// # Safety
/// `link` must be a valid structure of that `stype`.
unsafe fn update(list: &List, stype: u32, link: NonNull<ze_base_desc_t>) -> Result<()> {
    // SAFETY: the caller's promise.
    let outcome = unsafe {
        match stype {
            ze_mutable_kernel_argument_exp_desc_t::STYPE => {
                let it: ze_mutable_kernel_argument_exp_desc_t = link.cast().read();
                let value = Value { size: it.argSize, read: &reader(it.pArgValue) };
                list.core.mutate(it.commandId, Mutation::Argument(it.argIndex, value))
            }
            ze_mutable_group_count_exp_desc_t::STYPE => {
                let it: ze_mutable_group_count_exp_desc_t = link.cast().read();
                let groups = <&ze_group_count_t>::convert(it.pGroupCount, "pGroupCount")?;
                list.core.mutate(it.commandId, Mutation::GroupCount(counts(groups)))
            }
            ze_mutable_group_size_exp_desc_t::STYPE => {
                let it: ze_mutable_group_size_exp_desc_t = link.cast().read();
                let size = [it.groupSizeX, it.groupSizeY, it.groupSizeZ];
                list.core.mutate(it.commandId, Mutation::GroupSize(size))
            }
            ze_mutable_global_offset_exp_desc_t::STYPE => {
                let it: ze_mutable_global_offset_exp_desc_t = link.cast().read();
                list.core
                    .mutate(it.commandId, Mutation::Offset([it.offsetX, it.offsetY, it.offsetZ]))
            }
            _ => {
                let message =
                    format!("a structure of type {stype:#x} is no update that zesim knows");
                return Err(crate::Error::new(ze_result_t::INVALID_ARGUMENT, message));
            }
        }
    };
    Ok(outcome?)
}

pub(crate) fn zeCommandListUpdateMutableCommandSignalEventExp(
    list: Arc<List>,
    id: u64,
    signal: Signal,
) -> Result<()> {
    Ok(list.core.mutate(id, Mutation::Signal(signal.map(|event| event.core.clone())))?)
}

pub(crate) fn zeCommandListUpdateMutableCommandWaitEventsExp(
    list: Arc<List>,
    id: u64,
    count: u32,
    waits: Events,
) -> Result<()> {
    let event = |&handle: &ze_event_handle_t| {
        (!handle.is_null()).then(|| Ok(handles::get(handle)?.core.clone())).transpose()
    };
    let all = || waits.first(count as usize)?.iter().map(event).collect::<Result<_>>();
    Ok(list.core.mutate(id, Mutation::Waits((!waits.is_null()).then(all).transpose()?))?)
}

pub(crate) fn zeCommandListUpdateMutableCommandKernelsExp(
    list: Arc<List>,
    count: u32,
    ids: Array<u64>,
    kernels: Array<ze_kernel_handle_t>,
) -> Result<()> {
    for (&id, kernel) in ids.first(count as usize)?.iter().zip(handles::get_all(kernels, count)?) {
        list.core.mutate(id, Mutation::Kernel(kernel))?;
    }
    Ok(())
}
