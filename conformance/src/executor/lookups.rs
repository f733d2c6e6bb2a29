//! The steps that find a kernel, a function or a variable by its name.

use super::objects::{self, Buffer, Module};
use super::{Session, Stop};
use crate::case::{Element, Expect, FunctionPointer, GlobalPointer, Kernel, Parameter};
use crate::client::{Called, Object};
use crate::manager::CallError;
use zesim_abi::{ze_module_handle_t, ze_result_t};

/// What an output holds before a call that must not depend on it.
const STALE: usize = 0xdead_0000;

/// Asks each of a program's modules until one knows the name.
pub(super) fn search<T>(
    modules: &[Module],
    call: &'static str,
    unknown: ze_result_t,
    ask: impl Fn(ze_module_handle_t) -> Called<T>,
) -> Called<(Module, T)> {
    let log = "the program has no module on this device".to_owned();
    let mut last = CallError { call, code: unknown, log };
    for module in modules {
        match ask(module.handle) {
            Err(error) if error.code == unknown => last = error,
            answer => return answer.map(|found| (*module, found)),
        }
    }
    Err(last)
}

impl Session<'_> {
    pub(super) fn kernel(&mut self, step: &Kernel, expect: &Expect) -> Result<(), Stop> {
        const CALL: &str = "zeKernelCreate";
        let name = (!step.omit.contains(&Parameter::PKernelName)).then_some(step.name.as_str());
        let null = step.omit.contains(&Parameter::HModule);
        let modules = self.modules(&step.module)?;
        let created = search(&modules, CALL, ze_result_t::INVALID_KERNEL_NAME, |module| {
            self.client.create_kernel(
                if null { Default::default() } else { module },
                name,
                step.flags,
            )
        });
        let Some((module, handle)) = self.settle(CALL, created, expect)? else {
            self.names.absent.insert(step.name.clone());
            return Ok(());
        };
        self.names.kernels.insert(step.name.clone(), objects::Kernel { module, handle });
        self.check_new(CALL, handle.is_null(), Object::Kernel(handle))
    }

    pub(super) fn function_pointer(
        &mut self,
        step: &FunctionPointer,
        expect: &Expect,
    ) -> Result<(), Stop> {
        const CALL: &str = "zeModuleGetFunctionPointer";
        let before = if step.stale_output { STALE } else { 0 };
        let modules = self.modules(&step.module)?;
        let found = search(&modules, CALL, ze_result_t::INVALID_FUNCTION_NAME, |module| {
            self.client.function_pointer(module, &step.name, before)
        });
        match self.settle(CALL, found, expect)? {
            Some((_, address)) if address == before => Err(self.no_address(&step.name)),
            _ => Ok(()),
        }
    }

    pub(super) fn global_pointer(
        &mut self,
        step: &GlobalPointer,
        expect: &Expect,
    ) -> Result<(), Stop> {
        const CALL: &str = "zeModuleGetGlobalPointer";
        let (name, modules) = (&step.name, self.modules(&step.module)?);
        let found = search(&modules, CALL, ze_result_t::INVALID_GLOBAL_NAME, |module| {
            self.client.global_pointer(module, name, &step.omit)
        });
        let Some((module, (size, address))) = self.settle(CALL, found, expect)? else {
            self.names.absent.insert(name.clone());
            return Ok(());
        };
        if !step.omit.contains(&Parameter::Pptr) {
            if address == 0 {
                return Err(self.no_address(name));
            }
            let buffer = Buffer { device: module.device, address, element: Element::U8 };
            self.names.buffers.insert(name.clone(), buffer);
        }
        self.observe(format!("the size of `{name}`"), size);
        self.same("size", format_args!("the size of `{name}`"), expect.size, size)
    }

    fn no_address(&self, name: &str) -> Stop {
        let actual = "SUCCESS, but the output was not written";
        self.fail_at("", format_args!("the address of `{name}`"), "an address", actual)
    }
}
