//! The client as the program manager's driver.

use super::{Called, Client, ModuleRequest, Query, Source};
use crate::case::Parameter;
use crate::manager::{Create, DeviceInfo, Driver, Format, ModuleHandle, ModuleInput};
use zesim_abi::*;

impl From<ModuleHandle> for ze_module_handle_t {
    fn from(module: ModuleHandle) -> Self {
        Self(module.0)
    }
}

fn source((index, input): (usize, &ModuleInput)) -> Source {
    let constants = input.constants.iter().map(|(id, value)| (*id, Some(value.clone())));
    Source {
        label: format!("input {index}"),
        code: input.code.clone(),
        null_pointer: false,
        flags: Some(input.flags.clone()),
        constants: Some(constants.collect()),
    }
}

impl Driver for Client<'_> {
    fn devices(&self) -> Vec<DeviceInfo> {
        self.devices.iter().map(|device| device.info.clone()).collect()
    }

    fn create_module(&self, device: usize, create: &Create) -> Called<ModuleHandle> {
        let (format, inputs) = match create {
            Create::Plain(format, input) => (*format, std::slice::from_ref(input)),
            Create::Program(inputs) => (Format::Spirv, &inputs[..]),
        };
        let request = ModuleRequest {
            device,
            format: format.number(),
            inputs: inputs.iter().enumerate().map(source).collect(),
            descriptor: matches!(create, Create::Program(_)),
            ..Default::default()
        };
        self.create(&request).result.map(|module| ModuleHandle(module.0))
    }

    fn has_imports(&self, module: ModuleHandle) -> Called<bool> {
        self.imports(module.into())
    }

    fn dynamic_link(&self, modules: &[ModuleHandle], with_log: bool) -> Called {
        let modules: Vec<_> = modules.iter().map(|it| (*it).into()).collect();
        self.link(&modules, if with_log { &[] } else { &[Parameter::PhLinkLog] }).result
    }

    fn native_binary(&self, module: ModuleHandle) -> Called<Vec<u8>> {
        self.fetch(Query::NativeBinary(module.into()))
    }
}
