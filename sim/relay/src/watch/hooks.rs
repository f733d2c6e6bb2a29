//! The calls that are more than passed on. Each `unsafe` block rests on the promise that the
//! program makes to any driver: that the arguments are as the specification requires.

#![allow(clippy::undocumented_unsafe_blocks)]

use super::calls::{Calls, array, chained, string};
use super::descriptor::describe;
use super::launches::{Ordering, Recorder};
use super::watcher::Watcher;
use zesim_abi::*;
use zesim_control::journal::{Call, Memory};

const SUCCESS: ze_result_t = ze_result_t::SUCCESS;

impl Watcher {
    /// Tells the recorder, if there is one, of a call that succeeded.
    fn then(&self, result: ze_result_t, tell: impl FnOnce(&Recorder)) -> ze_result_t {
        if let (Some(recorder), SUCCESS) = (&self.recorder, result) {
            tell(recorder);
        }
        result
    }

    fn submit(
        &self,
        stream: usize,
        lists: Option<&[ze_command_list_handle_t]>,
        execute: impl FnOnce() -> ze_result_t,
    ) -> ze_result_t {
        match self.recorder.as_ref().zip(lists) {
            Some((recorder, lists)) => recorder.submit(stream, lists, execute),
            None => execute(),
        }
    }
}

/// Hooks that pass the call on, and tell the recorder `$it` if it succeeds.
macro_rules! observe {
    ($($name:ident($($argument:ident: $type:ty),*) |$it:ident| $tell:expr;)*) => {$(
        unsafe fn $name(&self, $($argument: $type),*) -> ze_result_t {
            let result = unsafe { self.next.$name($($argument),*) };
            self.then(result, |$it| $tell)
        }
    )*};
}

/// Hooks for commands that write memory. Each ends in the three parameters of an `Ordering`.
macro_rules! take_turns {
    ($($name:ident($($argument:ident: $type:ty),*);)*) => {$(
        unsafe fn $name(
            &self,
            list: ze_command_list_handle_t,
            $($argument: $type,)*
            signal: ze_event_handle_t,
            wait_count: u32,
            waits: *const ze_event_handle_t,
        ) -> ze_result_t {
            let append = |Ordering { signal, wait_count, waits }| unsafe {
                self.next.$name(list, $($argument,)* signal, wait_count, waits)
            };
            let ordering = Ordering { signal, wait_count, waits };
            match &self.recorder {
                Some(recorder) => unsafe { recorder.take_turn(list, None, ordering, append) },
                None => append(ordering),
            }
        }
    )*};
}

impl Calls for Watcher {
    fn next(&self) -> &Api {
        self.next
    }

    /// A loader would use the tables that such handles point at, and bypass ours.
    unsafe fn zeDriverGetProperties(
        &self,
        driver: ze_driver_handle_t,
        properties: *mut ze_driver_properties_t,
    ) -> ze_result_t {
        unsafe {
            let result = self.next.zeDriverGetProperties(driver, properties);
            let chain = properties.as_ref().map(|properties| properties.pNext);
            let found = chain.and_then(|it| chained::<ze_driver_ddi_handles_ext_properties_t>(it));
            found.inspect(|&handles| (*handles).flags = 0);
            result
        }
    }

    unsafe fn zeDriverGetExtensionFunctionAddress(
        &self,
        driver: ze_driver_handle_t,
        name: *const c_char,
        address: *mut *mut c_void,
    ) -> ze_result_t {
        unsafe {
            let result = self.next.zeDriverGetExtensionFunctionAddress(driver, name, address);
            let wrapper = string(name).and_then(|name| (self.wrapper)(&name));
            wrapper.filter(|_| result == SUCCESS).inspect(|it| address.write(it.cast_mut()));
            result
        }
    }

    unsafe fn zeModuleCreate(
        &self,
        context: ze_context_handle_t,
        device: ze_device_handle_t,
        desc: *const ze_module_desc_t,
        module: *mut ze_module_handle_t,
        log: *mut ze_module_build_log_handle_t,
    ) -> ze_result_t {
        let index = || self.modules.device_index(device);
        let call = || unsafe { desc.as_ref().map(|desc| describe(self.journal, index(), desc)) };
        self.modules.note(call, |id, outcome| unsafe {
            // Afterwards, anything else is a log that the driver made.
            log.as_mut().map(std::mem::take);
            let injected = self.injected("zeModuleCreate");
            let create = || self.next.zeModuleCreate(context, device, desc, module, log);
            let result = injected.unwrap_or_else(create);
            (outcome.injected, outcome.created) = (injected.is_some(), result == SUCCESS);
            if let Some(id) = id {
                outcome.log = self.modules.log(log).unwrap_or_default();
                if outcome.created {
                    outcome.kernels = self.modules.adopt(*module, id);
                    outcome.has_imports = self.modules.has_imports(*module);
                }
            }
            result
        })
    }

    unsafe fn zeModuleDynamicLink(
        &self,
        count: u32,
        modules: *const ze_module_handle_t,
        log: *mut ze_module_build_log_handle_t,
    ) -> ze_result_t {
        let call = || {
            let listed = unsafe { array(modules, count as usize) }?.iter();
            let modules = listed.map(|&module| self.modules.origin(module));
            Some(Call::DynamicLink { modules: modules.collect::<Option<_>>()? })
        };
        self.modules.note(call, |_, outcome| unsafe {
            log.as_mut().map(std::mem::take);
            let result = self.next.zeModuleDynamicLink(count, modules, log);
            outcome.log = self.modules.log(log).unwrap_or_default();
            result
        })
    }

    unsafe fn zeModuleGetGlobalPointer(
        &self,
        module: ze_module_handle_t,
        name: *const c_char,
        size: *mut usize,
        pointer: *mut *mut c_void,
    ) -> ze_result_t {
        let variable = self.modules.origin(module).zip(unsafe { string(name) });
        let call = || variable.clone().map(|(module, name)| Call::Global { module, name });
        let result = self.modules.note(call, |_, outcome| unsafe {
            let result = self.next.zeModuleGetGlobalPointer(module, name, size, pointer);
            outcome.size = size.as_ref().filter(|_| result == SUCCESS).copied();
            result
        });
        self.then(result, |recorder| {
            let (mut size, mut at) = (0, std::ptr::null_mut());
            unsafe { self.next.zeModuleGetGlobalPointer(module, name, &mut size, &mut at) };
            if let Some((module, name)) = variable {
                recorder.allocated(at, size, Memory::Variable { module, name });
            }
        })
    }

    unsafe fn zeModuleGetFunctionPointer(
        &self,
        module: ze_module_handle_t,
        name: *const c_char,
        pointer: *mut *mut c_void,
    ) -> ze_result_t {
        let function = self.modules.origin(module).zip(unsafe { string(name) });
        self.modules.note(
            || function.map(|(module, name)| Call::Function { module, name }),
            |_, _| unsafe { self.next.zeModuleGetFunctionPointer(module, name, pointer) },
        )
    }

    unsafe fn zeModuleDestroy(&self, module: ze_module_handle_t) -> ze_result_t {
        self.recorder.iter().zip(self.modules.origin(module)).for_each(|(it, id)| it.unloading(id));
        unsafe { self.next.zeModuleDestroy(module) }
    }

    unsafe fn zeKernelCreate(
        &self,
        module: ze_module_handle_t,
        desc: *const ze_kernel_desc_t,
        kernel: *mut ze_kernel_handle_t,
    ) -> ze_result_t {
        let name = unsafe { desc.as_ref().and_then(|desc| string(desc.pKernelName)) };
        let wanted = self.modules.origin(module).zip(name);
        let result = self.modules.note(
            || wanted.clone().map(|(module, name)| Call::Kernel { module, name }),
            |_, _| unsafe { self.next.zeKernelCreate(module, desc, kernel) },
        );
        self.then(result, |recorder| recorder.kernel_created(unsafe { *kernel }, wanted))
    }

    unsafe fn zeMemFree(&self, context: ze_context_handle_t, at: *mut c_void) -> ze_result_t {
        self.recorder.iter().for_each(|recorder| recorder.freeing(at));
        unsafe { self.next.zeMemFree(context, at) }
    }

    unsafe fn zeMemFreeExt(
        &self,
        context: ze_context_handle_t,
        desc: *const ze_memory_free_ext_desc_t,
        at: *mut c_void,
    ) -> ze_result_t {
        self.recorder.iter().for_each(|recorder| recorder.freeing(at));
        unsafe { self.next.zeMemFreeExt(context, desc, at) }
    }

    unsafe fn zeMemOpenIpcHandle(
        &self,
        context: ze_context_handle_t,
        device: ze_device_handle_t,
        handle: ze_ipc_mem_handle_t,
        flags: u32,
        at: *mut *mut c_void,
    ) -> ze_result_t {
        let result = unsafe { self.next.zeMemOpenIpcHandle(context, device, handle, flags, at) };
        self.then(result, |recorder| {
            let (mut start, mut size) = (unsafe { *at }, 0);
            unsafe { self.next.zeMemGetAddressRange(context, start, &mut start, &mut size) };
            recorder.mapped(start, size);
        })
    }

    unsafe fn zeContextDestroy(&self, context: ze_context_handle_t) -> ze_result_t {
        self.recorder.iter().for_each(|recorder| recorder.closing(context));
        unsafe { self.next.zeContextDestroy(context) }
    }

    unsafe fn zeCommandListAppendLaunchKernel(
        &self,
        list: ze_command_list_handle_t,
        kernel: ze_kernel_handle_t,
        groups: *const ze_group_count_t,
        signal: ze_event_handle_t,
        wait_count: u32,
        waits: *const ze_event_handle_t,
    ) -> ze_result_t {
        let append = |Ordering { signal, wait_count, waits }| unsafe {
            self.next
                .zeCommandListAppendLaunchKernel(list, kernel, groups, signal, wait_count, waits)
        };
        let ordering = Ordering { signal, wait_count, waits };
        match self.recorder.as_ref().zip(unsafe { groups.as_ref() }) {
            Some((recorder, groups)) => unsafe {
                recorder.launch(list, kernel, groups, ordering, append)
            },
            None => append(ordering),
        }
    }

    unsafe fn zeCommandQueueExecuteCommandLists(
        &self,
        queue: ze_command_queue_handle_t,
        count: u32,
        lists: *const ze_command_list_handle_t,
        fence: ze_fence_handle_t,
    ) -> ze_result_t {
        self.submit(queue.0, unsafe { array(lists, count as usize) }, || unsafe {
            self.next.zeCommandQueueExecuteCommandLists(queue, count, lists, fence)
        })
    }

    unsafe fn zeCommandListImmediateAppendCommandListsExp(
        &self,
        list: ze_command_list_handle_t,
        count: u32,
        lists: *const ze_command_list_handle_t,
        signal: ze_event_handle_t,
        wait_count: u32,
        waits: *const ze_event_handle_t,
    ) -> ze_result_t {
        self.submit(list.0, unsafe { array(lists, count as usize) }, || unsafe {
            self.next.zeCommandListImmediateAppendCommandListsExp(
                list, count, lists, signal, wait_count, waits,
            )
        })
    }

    unsafe fn zeCommandListImmediateAppendCommandListsWithParameters(
        &self,
        list: ze_command_list_handle_t,
        count: u32,
        lists: *const ze_command_list_handle_t,
        next: *const c_void,
        signal: ze_event_handle_t,
        wait_count: u32,
        waits: *const ze_event_handle_t,
    ) -> ze_result_t {
        self.submit(list.0, unsafe { array(lists, count as usize) }, || unsafe {
            self.next.zeCommandListImmediateAppendCommandListsWithParameters(
                list, count, lists, next, signal, wait_count, waits,
            )
        })
    }

    take_turns! {
        zeCommandListAppendMemoryCopy(to: *mut c_void, from: *const c_void, size: usize);
        zeCommandListAppendMemoryFill(to: *mut c_void, pattern: *const c_void, width: usize,
            size: usize);
        zeCommandListAppendMemoryCopyRegion(to: *mut c_void, to_region: *const ze_copy_region_t,
            to_pitch: u32, to_slice: u32, from: *const c_void, from_region: *const ze_copy_region_t,
            from_pitch: u32, from_slice: u32);
    }

    observe! {
        zeMemAllocDevice(context: ze_context_handle_t, desc: *const ze_device_mem_alloc_desc_t,
            size: usize, alignment: usize, device: ze_device_handle_t, at: *mut *mut c_void)
            |it| it.allocated(unsafe { *at }, size, Memory::Device);
        zeMemAllocHost(context: ze_context_handle_t, desc: *const ze_host_mem_alloc_desc_t,
            size: usize, alignment: usize, at: *mut *mut c_void)
            |it| it.allocated(unsafe { *at }, size, Memory::Host);
        zeMemAllocShared(context: ze_context_handle_t, desc: *const ze_device_mem_alloc_desc_t,
            host: *const ze_host_mem_alloc_desc_t, size: usize, alignment: usize,
            device: ze_device_handle_t, at: *mut *mut c_void)
            |it| it.allocated(unsafe { *at }, size, Memory::Shared);
        zeVirtualMemMap(context: ze_context_handle_t, at: *const c_void, size: usize,
            memory: ze_physical_mem_handle_t, offset: usize, access: u32)
            |it| it.mapped(at, size);
        zeVirtualMemUnmap(context: ze_context_handle_t, at: *const c_void, size: usize)
            |it| it.unmapped(at, size);
        zeMemCloseIpcHandle(context: ze_context_handle_t, at: *const c_void) |it| it.unmapped(at, 1);
        zeKernelDestroy(kernel: ze_kernel_handle_t) |it| it.kernel_created(kernel, None);
        zeKernelSetArgumentValue(kernel: ze_kernel_handle_t, index: u32, size: usize,
            value: *const c_void)
            |it| it.set_argument(kernel, index, size, unsafe { array(value.cast(), size) });
        zeKernelSetGroupSize(kernel: ze_kernel_handle_t, x: u32, y: u32, z: u32)
            |it| it.change(kernel, |launch| launch.group = [x, y, z]);
        zeKernelSetGlobalOffsetExp(kernel: ze_kernel_handle_t, x: u32, y: u32, z: u32)
            |it| it.change(kernel, |launch| launch.offset = [x, y, z]);
        zeCommandListCreate(context: ze_context_handle_t, device: ze_device_handle_t,
            desc: *const ze_command_list_desc_t, list: *mut ze_command_list_handle_t)
            |it| it.list_created(unsafe { *list }, context, device, false);
        zeCommandListCreateImmediate(context: ze_context_handle_t, device: ze_device_handle_t,
            desc: *const ze_command_queue_desc_t, list: *mut ze_command_list_handle_t)
            |it| it.list_created(unsafe { *list }, context, device, true);
        zeCommandListReset(list: ze_command_list_handle_t) |it| it.list_emptied(list);
        zeCommandListDestroy(list: ze_command_list_handle_t) |it| it.list_emptied(list);
        zeCommandListAppendLaunchCooperativeKernel(list: ze_command_list_handle_t,
            kernel: ze_kernel_handle_t, groups: *const ze_group_count_t, signal: ze_event_handle_t,
            wait_count: u32, waits: *const ze_event_handle_t)
            |it| it.leave_out("it is cooperative");
        zeCommandListAppendLaunchKernelIndirect(list: ze_command_list_handle_t,
            kernel: ze_kernel_handle_t, groups: *const ze_group_count_t, signal: ze_event_handle_t,
            wait_count: u32, waits: *const ze_event_handle_t)
            |it| it.leave_out("it is indirect");
        zeCommandListAppendLaunchMultipleKernelsIndirect(list: ze_command_list_handle_t,
            count: u32, kernels: *const ze_kernel_handle_t, launches: *const u32,
            groups: *const ze_group_count_t, signal: ze_event_handle_t, wait_count: u32,
            waits: *const ze_event_handle_t)
            |it| it.leave_out("it is indirect");
        zeCommandListAppendLaunchKernelWithParameters(list: ze_command_list_handle_t,
            kernel: ze_kernel_handle_t, groups: *const ze_group_count_t, next: *const c_void,
            signal: ze_event_handle_t, wait_count: u32, waits: *const ze_event_handle_t)
            |it| it.leave_out("it was appended with parameters");
        zeCommandListAppendLaunchKernelWithArguments(list: ze_command_list_handle_t,
            kernel: ze_kernel_handle_t, groups: ze_group_count_t, size: ze_group_size_t,
            arguments: *const *const c_void, next: *const c_void, signal: ze_event_handle_t,
            wait_count: u32, waits: *const ze_event_handle_t)
            |it| it.leave_out("it was appended with its arguments");
    }
}
