//! The calls on modules and kernels.

use super::{Called, Client, Logged, Object, Query, c_string, pointer_if, text_in};
use crate::Event;
use crate::case::Parameter;
use std::ptr::null;
use zesim_abi::*;

impl Client<'_> {
    /// Makes a call that can give a log, and reads the log.
    pub(super) fn logged<T>(
        &self,
        with_log: bool,
        call: impl FnOnce(*mut ze_module_build_log_handle_t) -> Called<T>,
    ) -> Logged<T> {
        let mut handle = ze_module_build_log_handle_t::NULL;
        let mut result = call(pointer_if(with_log, &raw mut handle));
        let mut log = result.as_ref().err().map(|it| it.log.clone()).unwrap_or_default();
        if !handle.is_null() {
            self.keep(Object::Log(handle));
            match self.fetch(Query::Log(handle)) {
                Ok(bytes) => log = text_in(&bytes),
                Err(error) => result = result.and(Err(error)),
            }
        }
        if let Err(error) = &mut result {
            error.log.clone_from(&log);
        }
        if !log.is_empty() {
            self.tell(Event::Log { text: log.clone() });
        }
        Logged { result, handle, log }
    }

    pub(crate) fn link(&self, modules: &[ze_module_handle_t], omit: &[Parameter]) -> Logged<()> {
        // The spare null keeps an empty list's address real.
        let padded = [modules, &[ze_module_handle_t::NULL]].concat();
        let list = pointer_if(!omit.contains(&Parameter::PhModules), padded.as_ptr());
        self.logged(!omit.contains(&Parameter::PhLinkLog), |log| {
            ze!(self, zeModuleDynamicLink(modules.len() as u32, list, log), "{modules:?}")
        })
    }

    pub(crate) fn inspect_linkage(&self, module: ze_module_handle_t, flags: u32) -> Logged<()> {
        let desc = ze_linkage_inspection_ext_desc_t { flags, ..Default::default() };
        self.logged(true, |log| {
            ze!(self, zeModuleInspectLinkageExt(&desc, 1, &module, log), "{module:?}, {flags}")
        })
    }

    pub(crate) fn imports(&self, module: ze_module_handle_t) -> Called<bool> {
        let mut properties = ze_module_properties_t::default();
        ze!(self, zeModuleGetProperties(module, &mut properties), "{module:?}")?;
        Ok(properties.flags & ZE_MODULE_PROPERTY_FLAG_IMPORTS != 0)
    }

    /// Proves that a kernel can be used.
    pub(crate) fn probe_kernel(&self, module: ze_module_handle_t, name: &str) -> Called {
        self.destroy(Object::Kernel(self.create_kernel(module, Some(name), 0)?))
    }

    pub(crate) fn create_kernel(
        &self,
        module: ze_module_handle_t,
        name: Option<&str>,
        flags: u32,
    ) -> Called<ze_kernel_handle_t> {
        let text = name.map(c_string);
        let pointer = text.as_ref().map_or(null(), |it| it.as_ptr());
        let desc = ze_kernel_desc_t { flags, pKernelName: pointer, ..Default::default() };
        let mut kernel = ze_kernel_handle_t::NULL;
        let name = name.unwrap_or("NULL");
        ze!(self, zeKernelCreate(module, &desc, &mut kernel), "{module:?}, {name}")?;
        self.keep(Object::Kernel(kernel));
        Ok(kernel)
    }

    /// `before` is what the output holds when the call is made.
    pub(crate) fn function_pointer(
        &self,
        module: ze_module_handle_t,
        name: &str,
        before: usize,
    ) -> Called<usize> {
        let (text, mut address) = (c_string(name), before as *mut c_void);
        let output = &raw mut address;
        ze!(self, zeModuleGetFunctionPointer(module, text.as_ptr(), output), "{module:?}, {name}")?;
        Ok(address as usize)
    }

    /// The variable's size and address; zero for one that is omitted.
    pub(crate) fn global_pointer(
        &self,
        module: ze_module_handle_t,
        name: &str,
        omit: &[Parameter],
    ) -> Called<(usize, usize)> {
        let (text, mut size, mut address) = (c_string(name), 0, std::ptr::null_mut());
        let sizes = pointer_if(!omit.contains(&Parameter::PSize), &raw mut size);
        let addresses = pointer_if(!omit.contains(&Parameter::Pptr), &raw mut address);
        ze!(
            self,
            zeModuleGetGlobalPointer(module, text.as_ptr(), sizes, addresses),
            "{module:?}, {name}"
        )?;
        Ok((size, address as usize))
    }
}
