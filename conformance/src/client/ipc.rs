//! The handles by which another process opens memory and event pools.

use super::{Called, Client, Object};
use std::ptr::null_mut;
use zesim_abi::*;

pub(crate) type IpcHandle = [u8; 64];

impl Client<'_> {
    /// A set of `ze_ipc_property_flag_t`.
    pub(crate) fn ipc_flags(&self) -> Called<u32> {
        let mut properties = ze_driver_ipc_properties_t::default();
        ze!(self, zeDriverGetIpcProperties(self.driver, &mut properties))?;
        Ok(properties.flags)
    }

    pub(crate) fn share_memory(&self, address: usize) -> Called<IpcHandle> {
        let mut handle = ze_ipc_mem_handle_t::default();
        ze!(self, zeMemGetIpcHandle(self.context, address as _, &mut handle), "{address:#x}")?;
        Ok(handle.data)
    }

    pub(crate) fn open_memory(&self, device: usize, data: IpcHandle) -> Called<usize> {
        let (device, mut address) = (self.devices[device].handle, null_mut());
        let handle = ze_ipc_mem_handle_t { data };
        ze!(self, zeMemOpenIpcHandle(self.context, device, handle, 0, &mut address))?;
        self.keep(Object::OpenedMemory(address as usize));
        Ok(address as usize)
    }

    pub(crate) fn share_pool(&self, pool: ze_event_pool_handle_t) -> Called<IpcHandle> {
        let mut handle = ze_ipc_event_pool_handle_t::default();
        ze!(self, zeEventPoolGetIpcHandle(pool, &mut handle))?;
        Ok(handle.data)
    }

    pub(crate) fn open_pool(&self, data: IpcHandle) -> Called<ze_event_pool_handle_t> {
        let (handle, mut pool) = (ze_ipc_event_pool_handle_t { data }, Default::default());
        ze!(self, zeEventPoolOpenIpcHandle(self.context, handle, &mut pool))?;
        self.keep(Object::OpenedPool(pool));
        Ok(pool)
    }
}
