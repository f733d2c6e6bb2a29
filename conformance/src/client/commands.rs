//! Memory, and the commands that a device executes. Addresses are numbers here.

use super::{Awaited, Called, Client, Object, Slot};
use crate::case::{List, Memory};
use std::ptr::{null, null_mut};
use std::time::Duration;
use zesim_abi::*;

/// Enough for any OpenCL type.
const ALIGNMENT: usize = 128;
/// How long a copy of one word may take before the driver counts as executing nothing.
const PROBE_LIMIT: Duration = Duration::from_secs(5);

impl Client<'_> {
    pub(crate) fn allocate(&self, device: usize, kind: Memory, size: usize) -> Called<usize> {
        let (context, device) = (self.context, self.devices[device].handle);
        let (on_device, on_host) = (Default::default(), Default::default());
        let mut address = null_mut();
        let out = &raw mut address;
        match kind {
            Memory::Host => {
                ze!(self, zeMemAllocHost(context, &on_host, size, ALIGNMENT, out), "{size}")
            }
            Memory::Device => ze!(
                self,
                zeMemAllocDevice(context, &on_device, size, ALIGNMENT, device, out),
                "{size}"
            ),
            Memory::Shared => ze!(
                self,
                zeMemAllocShared(context, &on_device, &on_host, size, ALIGNMENT, device, out),
                "{size}"
            ),
        }?;
        self.keep(Object::Memory(address as usize));
        Ok(address as usize)
    }

    /// Whether commands take effect. A driver started without hardware accepts them and no more.
    pub(crate) fn executes(&self) -> bool {
        self.is_simulator || *self.probed.get_or_init(|| self.probe()) == Ok(true)
    }

    fn probe(&self) -> Called<bool> {
        let from = self.allocate(0, Memory::Host, 2 * size_of::<u32>())?;
        let words = from as *mut [u32; 2];
        // SAFETY: it is host memory of that size, which no command uses yet.
        unsafe { words.write([1, 0]) };
        let copy = |at: Slot| self.append_copy(at, from + size_of::<u32>(), from, size_of::<u32>());
        self.submit(0, Some(PROBE_LIMIT), copy)?;
        // SAFETY: the copy is over.
        Ok(unsafe { words.read_volatile() } == [1, 1])
    }

    pub(crate) fn copy(&self, device: usize, to: usize, from: usize, size: usize) -> Called {
        self.submit(device, None, |at| self.append_copy(at, to, from, size))
    }

    pub(crate) fn write(&self, device: usize, to: usize, bytes: &[u8]) -> Called {
        self.copy(device, to, bytes.as_ptr() as usize, bytes.len())
    }

    pub(crate) fn read(&self, device: usize, from: usize, size: usize) -> Called<Vec<u8>> {
        let mut bytes = vec![0; size];
        self.copy(device, bytes.as_mut_ptr() as usize, from, size)?;
        Ok(bytes)
    }

    /// Without `value`, it asks for `size` bytes of local memory.
    pub(crate) fn set_argument(
        &self,
        kernel: ze_kernel_handle_t,
        index: u32,
        size: usize,
        value: Option<&[u8]>,
    ) -> Called {
        let value = value.map_or(null(), |it| it.as_ptr().cast());
        ze!(self, zeKernelSetArgumentValue(kernel, index, size, value), "{index}, {size} bytes")
    }

    pub(crate) fn set_group(&self, kernel: ze_kernel_handle_t, [x, y, z]: [u32; 3]) -> Called {
        ze!(self, zeKernelSetGroupSize(kernel, x, y, z), "{x}, {y}, {z}")
    }

    pub(crate) fn set_offset(&self, kernel: ze_kernel_handle_t, [x, y, z]: [u32; 3]) -> Called {
        ze!(self, zeKernelSetGlobalOffsetExp(kernel, x, y, z), "{x}, {y}, {z}")
    }

    /// Lets the kernel follow pointers to host, device and shared memory.
    pub(crate) fn allow_indirect_access(&self, kernel: ze_kernel_handle_t) -> Called {
        ze!(self, zeKernelSetIndirectAccess(kernel, 0b111))
    }

    pub(crate) fn launch(
        &self,
        device: usize,
        kernel: ze_kernel_handle_t,
        groups: [u32; 3],
        after: Option<&ze_event_handle_t>,
    ) -> Called {
        let after = after.map_or(&[][..], std::slice::from_ref);
        self.submit(device, None, |at| self.append_launch(Slot { after, ..at }, kernel, groups))
    }

    pub(crate) fn create_event(&self) -> Called<ze_event_handle_t> {
        let (mut pool, mut event) = Default::default();
        let desc = ze_event_pool_desc_t { count: 1, ..Default::default() };
        ze!(self, zeEventPoolCreate(self.context, &desc, 0, null(), &mut pool))?;
        self.keep(Object::EventPool(pool));
        ze!(self, zeEventCreate(pool, &Default::default(), &mut event))?;
        self.keep(Object::Event(event));
        Ok(event)
    }

    /// Executes one command, and waits for it.
    fn submit(
        &self,
        device: usize,
        limit: Option<Duration>,
        append: impl FnOnce(Slot) -> Called,
    ) -> Called {
        let mut commands = self.devices[device].commands.lock();
        let (queue, list) = match *commands {
            Some((queue, list)) => ze!(self, zeCommandListReset(list)).map(|()| (queue, list))?,
            None => {
                let queue = self.create_queue(device, false)?;
                *commands.insert((queue, self.create_list(&List::regular(device))?))
            }
        };
        append(Slot::without_events(list))?;
        self.close_list(list)?;
        self.execute(queue, &[list], ze_fence_handle_t::NULL)?;
        self.wait(Awaited::Queue(queue), limit)
    }
}
