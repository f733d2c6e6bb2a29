//! Virtual and physical memory.

use super::{Called, Client, Object};
use crate::case::Access;
use std::ptr::{null, null_mut};
use zesim_abi::*;

impl Client<'_> {
    pub(crate) fn page_size(&self, device: usize, size: usize) -> Called<usize> {
        let (device, mut page) = (self.devices[device].handle, 0);
        ze!(self, zeVirtualMemQueryPageSize(self.context, device, size, &mut page), "{size}")?;
        Ok(page)
    }

    pub(crate) fn reserve(&self, size: usize) -> Called<usize> {
        let mut start = null_mut();
        ze!(self, zeVirtualMemReserve(self.context, null(), size, &mut start), "{size}")?;
        self.keep(Object::Reservation(start as usize, size));
        Ok(start as usize)
    }

    pub(crate) fn create_physical(
        &self,
        device: usize,
        size: usize,
    ) -> Called<ze_physical_mem_handle_t> {
        let (device, mut physical) = (self.devices[device].handle, Default::default());
        let desc = ze_physical_mem_desc_t { size, ..Default::default() };
        ze!(self, zePhysicalMemCreate(self.context, device, &desc, &mut physical), "{size}")?;
        self.keep(Object::Physical(physical));
        Ok(physical)
    }

    pub(crate) fn map(
        &self,
        (start, size): (usize, usize),
        (physical, offset): (ze_physical_mem_handle_t, usize),
        access: Access,
    ) -> Called {
        ze!(
            self,
            zeVirtualMemMap(self.context, start as _, size, physical, offset, access as u32),
            "{size} bytes at {start:#x}"
        )?;
        self.keep(Object::Mapping(start, size));
        Ok(())
    }

    pub(crate) fn set_access(&self, start: usize, size: usize, access: Access) -> Called {
        ze!(self, zeVirtualMemSetAccessAttribute(self.context, start as _, size, access as u32))
    }

    /// The attribute at `start`, and how many bytes from there have the same.
    pub(crate) fn access(&self, start: usize, size: usize) -> Called<(u32, usize)> {
        let (mut access, mut alike) = (u32::MAX, 0);
        ze!(
            self,
            zeVirtualMemGetAccessAttribute(self.context, start as _, size, &mut access, &mut alike)
        )?;
        Ok((access, alike))
    }
}
