//! Lays out the arguments of `zeModuleCreate`, proper or not.

use super::{Client, Logged, Object, c_string, pointer_if};
use crate::case::Parameter;
use std::ffi::CString;
use std::fmt;
use std::ptr::{null, without_provenance};
use zesim_abi::*;

/// A structure type that the specification has not assigned.
const UNKNOWN_STRUCTURE: u32 = 0x7fff_0000;

/// One input. `None` stands for a null pointer.
#[derive(Clone, Default)]
pub(crate) struct Source {
    pub(crate) label: String,
    pub(crate) code: Vec<u8>,
    pub(crate) null_pointer: bool,
    pub(crate) flags: Option<String>,
    pub(crate) constants: Option<Vec<(u32, Option<Vec<u8>>)>>,
}

#[derive(Clone, Default)]
pub(crate) struct ModuleRequest {
    pub(crate) device: usize,
    pub(crate) format: u32,
    pub(crate) inputs: Vec<Source>,
    pub(crate) descriptor: bool,
    /// The outer fields beside a program descriptor.
    pub(crate) outer: Source,
    pub(crate) unknown_extension: bool,
    pub(crate) omit: Vec<Parameter>,
}

/// A source in C's terms. Its pointers lead into the heap, so it may move.
struct Laid {
    code: Vec<u8>,
    null_pointer: bool,
    flags: Option<CString>,
    constants: Option<ze_module_constants_t>,
    // What `constants` points to.
    _ids: Vec<u32>,
    _pointers: Vec<*const c_void>,
    _values: Vec<Option<Vec<u8>>>,
}

impl Laid {
    fn new(source: &Source) -> Self {
        // Level Zero passes no sizes, so a driver may read as much as the widest constant.
        let padded = |value: &Vec<u8>| [&value[..], &[0; 8]].concat();
        let given = source.constants.iter().flatten();
        let (ids, values): (Vec<_>, Vec<_>) =
            given.map(|(id, value)| (*id, value.as_ref().map(padded))).unzip();
        let pointers: Vec<_> =
            values.iter().map(|it| it.as_ref().map_or(null(), |it| it.as_ptr().cast())).collect();
        let constants = source.constants.as_ref().map(|_| ze_module_constants_t {
            numConstants: ids.len() as u32,
            pConstantIds: pointer_if(!ids.is_empty(), ids.as_ptr()),
            pConstantValues: pointer_if(!ids.is_empty(), pointers.as_ptr()),
        });
        // Even an empty input has a real address.
        let mut code = Vec::with_capacity(source.code.len().max(4));
        code.extend_from_slice(&source.code);
        let flags = source.flags.as_deref().map(c_string);
        let null_pointer = source.null_pointer;
        Self {
            code,
            null_pointer,
            flags,
            constants,
            _ids: ids,
            _pointers: pointers,
            _values: values,
        }
    }

    fn descriptor(&self, format: u32) -> ze_module_desc_t {
        ze_module_desc_t {
            format,
            inputSize: self.code.len(),
            pInputModule: pointer_if(!self.null_pointer, self.code.as_ptr()),
            pBuildFlags: self.flags.as_ref().map_or(null(), |it| it.as_ptr()),
            pConstants: self.constants.as_ref().map_or(null(), std::ptr::from_ref),
            ..Default::default()
        }
    }
}

impl Drop for Laid {
    /// Exposes a driver that goes on reading its input after the call.
    fn drop(&mut self) {
        self.code.fill(0xff);
        std::hint::black_box(&self.code);
    }
}

/// The arrays of a program descriptor. Each ends in a spare zero, so that none is dangling.
struct Members {
    sizes: Vec<usize>,
    inputs: Vec<*const u8>,
    flags: Vec<*const c_char>,
    constants: Vec<*const ze_module_constants_t>,
}

impl Members {
    fn new(inputs: &[Laid]) -> Self {
        let plain = || inputs.iter().map(|it| it.descriptor(0)).chain([Default::default()]);
        Self {
            sizes: plain().map(|it| it.inputSize).collect(),
            inputs: plain().map(|it| it.pInputModule).collect(),
            flags: plain().map(|it| it.pBuildFlags).collect(),
            constants: plain().map(|it| it.pConstants).collect(),
        }
    }

    fn descriptor(&self, omit: &[Parameter]) -> ze_module_program_exp_desc_t {
        let has_flags = self.flags.iter().any(|it| !it.is_null());
        let has_constants = self.constants.iter().any(|it| !it.is_null());
        let passes = |parameter| !omit.contains(&parameter);
        ze_module_program_exp_desc_t {
            count: self.sizes.len() as u32 - 1,
            inputSizes: pointer_if(passes(Parameter::InputSizes), self.sizes.as_ptr()),
            pInputModules: pointer_if(passes(Parameter::PInputModules), self.inputs.as_ptr()),
            pBuildFlags: pointer_if(has_flags, self.flags.as_ptr()),
            pConstants: pointer_if(has_constants, self.constants.as_ptr()),
            ..Default::default()
        }
    }
}

impl Client<'_> {
    pub(crate) fn create(&self, request: &ModuleRequest) -> Logged<ze_module_handle_t> {
        let inputs: Vec<_> = request.inputs.iter().map(Laid::new).collect();
        let (outer, members) = (Laid::new(&request.outer), Members::new(&inputs));
        let mut program = members.descriptor(&request.omit);
        let mut desc = match inputs.first() {
            Some(only) if !request.descriptor => only.descriptor(request.format),
            _ => ze_module_desc_t {
                pNext: (&raw mut program).cast(),
                ..outer.descriptor(request.format)
            },
        };
        if request.omit.contains(&Parameter::PInputModule) {
            desc.pInputModule = null();
        } else if request.descriptor && request.outer.label.is_empty() {
            // As Unified Runtime does, to get past the validation layer.
            (desc.pInputModule, desc.inputSize) = (without_provenance(1), 1);
        }
        let mut unknown = ze_base_desc_t { stype: UNKNOWN_STRUCTURE, pNext: desc.pNext };
        if request.unknown_extension {
            desc.pNext = (&raw mut unknown).cast();
        }
        let device = self.devices[request.device].handle;
        self.logged(!request.omit.contains(&Parameter::PhBuildLog), |log| {
            let mut module = ze_module_handle_t::NULL;
            ze!(self, zeModuleCreate(self.context, device, &desc, &mut module, log), "{request}")?;
            self.keep(Object::Module(module));
            Ok(module)
        })
    }
}

impl fmt::Display for ModuleRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.format {
            ZE_MODULE_FORMAT_IL_SPIRV => f.write_str("SPIR-V")?,
            ZE_MODULE_FORMAT_NATIVE => f.write_str("native")?,
            other => write!(f, "format {other}")?,
        }
        if self.descriptor {
            write!(f, ", program descriptor of {}", self.inputs.len())?;
        }
        for (index, input) in self.inputs.iter().enumerate() {
            let separator = if index == 0 { ":" } else { " +" };
            write!(f, "{separator} {} ({} bytes", input.label, input.code.len())?;
            input.flags.iter().try_for_each(|flags| write!(f, ", flags {flags:?}"))?;
            input
                .constants
                .iter()
                .flatten()
                .try_for_each(|(id, _)| write!(f, ", constant {id}"))?;
            f.write_str(")")?;
        }
        Ok(())
    }
}
