//! A kernel: code, with the arguments and group size of its next launch.

use super::argument::{self, Value};
use crate::error::{Error, ErrorKind, Result, require};
use crate::lifetime::Lifetime;
use crate::memory::AllocationInfo;
use crate::module::Module;
use crate::platform::Device;
use crate::{program, stack};
use parking_lot::Mutex;
use std::sync::Arc;
use zesim_contract::Parameter;
use zesim_control::{Check, Finding};
use zesim_runtime::Argument;

/// What devices report as their limit. Larger arguments work too, as they do on Intel's driver.
pub const MAX_ARGUMENTS_SIZE: u32 = 2048;

pub struct Kernel {
    pub lifetime: Arc<Lifetime>,
    /// All device memory is resident while it runs.
    pub forces_residency: bool,
    /// Keeps the modules that the code is linked to.
    pub(crate) module: Arc<Module>,
    pub(super) code: program::Kernel,
    /// How reports call it: "kernel `name`".
    pub(super) label: Arc<str>,
    pub(super) setup: Mutex<Setup>,
    /// Where the host created it.
    pub(super) made_at: stack::Trace,
}

#[derive(Clone)]
pub(super) struct Setup {
    pub arguments: Vec<Option<Argument>>,
    pub group_size: [u32; 3],
    pub offset: [u32; 3],
    pub indirect_access: u32,
}

impl Kernel {
    pub fn new(module: Arc<Module>, name: &str) -> Result<Self> {
        let code = module.kernel(name)?;
        let setup = Mutex::new(Setup {
            arguments: vec![None; code.parameters().len()],
            group_size: code.required_group_size().unwrap_or([1; 3]),
            offset: [0; 3],
            indirect_access: 0,
        });
        let label = format!("kernel `{}`", zesim_spirv::demangle(code.name())).into();
        let lifetime = Lifetime::new("kernel", Some(&module.lifetime));
        let made_at = stack::callers();
        let kernel =
            Self { lifetime, forces_residency: false, module, code, label, setup, made_at };
        let platform = &kernel.device().platform;
        if platform.checks(Check::Usage)
            && let Err(error) = kernel.check_local_memory(&[])
        {
            platform.demand(false, || error.message);
        }
        Ok(kernel)
    }

    pub fn name(&self) -> &str {
        self.code.name()
    }

    pub fn device(&self) -> &Device {
        self.module.device()
    }

    pub fn parameters(&self) -> &[Parameter] {
        self.code.parameters()
    }

    pub fn required_group_size(&self) -> Option<[u32; 3]> {
        self.code.required_group_size()
    }

    pub fn required_sub_group_size(&self) -> Option<u32> {
        self.code.required_sub_group_size()
    }

    pub fn required_sub_group_count(&self) -> Option<u32> {
        self.code.required_sub_group_count()
    }

    pub fn sub_group_size(&self) -> u32 {
        self.required_sub_group_size().unwrap_or(self.device().sub_group_size())
    }

    /// The local memory that its variables and the arguments set so far take.
    pub fn local_memory_size(&self) -> u64 {
        self.local_memory_with(self.setup.lock().arguments.iter().flatten())
    }

    /// The attributes that its source declared, as OpenCL C writes them.
    pub fn source_attributes(&self) -> Vec<String> {
        self.module.source_attributes(self.name())
    }

    /// The bytes of one work-item's variables that are in memory.
    pub fn private_memory_size(&self) -> u64 {
        self.code.private_memory_size()
    }

    /// Kernels can reach all memory. Only the `usage` check holds them to these flags.
    pub fn indirect_access(&self) -> u32 {
        self.setup.lock().indirect_access
    }

    pub fn set_indirect_access(&self, flags: u32) {
        self.setup.lock().indirect_access = flags;
    }

    pub fn set_offset(&self, offset: [u32; 3]) {
        self.setup.lock().offset = offset;
    }

    /// The allocation that each pointer argument points into, with the argument's index.
    pub fn allocations(&self) -> Vec<(u32, AllocationInfo)> {
        let (setup, memory) = (self.setup.lock(), &self.device().platform.memory);
        let found = |(index, address)| Some((index, memory.find(address)?));
        self.pointers(setup.arguments.iter().map(Option::as_ref)).filter_map(found).collect()
    }

    pub(super) fn pointers<'a>(
        &self,
        arguments: impl Iterator<Item = Option<&'a Argument>>,
    ) -> impl Iterator<Item = (u32, usize)> {
        (0..).zip(self.parameters().iter().zip(arguments)).filter_map(|(index, pair)| match pair {
            (Parameter::Pointer, Some(Argument::Bytes(bytes))) => {
                Some((index, usize::from_ne_bytes(*bytes.first_chunk()?)))
            }
            _ => None,
        })
    }

    pub fn set_argument(&self, index: u32, value: Value) -> Result<()> {
        self.put_argument(&mut self.setup.lock(), index, value)
    }

    pub(super) fn put_argument(&self, setup: &mut Setup, index: u32, value: Value) -> Result<()> {
        let Some(&parameter) = self.parameters().get(index as usize) else {
            let problem = format!("does not exist: it has {}", self.parameters().len());
            return Err(self.argument_bug(ErrorKind::InvalidArgumentIndex, index, &problem));
        };
        let (slot, platform) = (&mut setup.arguments[index as usize], &self.device().platform);
        *slot = Some(if platform.checks(Check::Call) {
            let refuse = |(kind, problem): (_, String)| self.argument_bug(kind, index, &problem);
            argument::strictly(parameter, &value).map_err(refuse)?
        } else {
            argument::leniently(parameter, &value, slot.as_ref())
        });
        if let Some(Argument::Bytes(bytes)) = slot
            && self.code.takes_sampler(index as usize)
        {
            platform.memory.spell_out_sampler(bytes);
        }
        let (given, taken) = (value.size, argument::size_of_parameter(parameter));
        if parameter != Parameter::Local && given != taken && platform.checks(Check::Usage) {
            let summary = format!("argument {index} takes {taken} bytes, and is given {given}");
            let finding = Finding::warning(Check::Usage, summary).at_site(index);
            platform.report(finding.in_kernel(self.readable_name()));
        }
        Ok(())
    }

    pub fn set_group_size(&self, size: [u32; 3]) -> Result<()> {
        self.check_group_size(size)?;
        self.setup.lock().group_size = size;
        Ok(())
    }

    /// A group size that divides `global` and, where it can, leaves groups for every core.
    pub fn suggest_group_size(&self, global: [u32; 3]) -> Result<[u32; 3]> {
        require!(!global.contains(&0), InvalidGlobalSize, "the global size {global:?} is empty");
        let wanted = (volume(global) / 16).clamp(32, 256) as u32;
        let mut room = wanted.min(self.device().profile.max_group_size);
        let divisors = global.map(|items| {
            let size = (1..=room).rfind(|&size| items.is_multiple_of(size)).unwrap_or(1);
            room /= size;
            size
        });
        Ok(self.required_group_size().unwrap_or(divisors))
    }

    /// The arguments of a launch, once it is checked against the device's limits.
    pub(super) fn check(&self, setup: &Setup) -> Result<Vec<Argument>> {
        let device = self.device();
        let complete = |(index, (argument, &parameter)): (u32, (&Option<Argument>, _))| {
            let zero = || argument::leniently(parameter, &Value { size: 0, read: &|_| None }, None);
            let unset = || self.argument_bug(ErrorKind::InvalidArgument, index, "is not set");
            let unchecked = || (!device.platform.checks(Check::Call)).then(zero);
            argument.clone().or_else(unchecked).ok_or_else(unset)
        };
        let arguments = (0..).zip(setup.arguments.iter().zip(self.parameters())).map(complete);
        let arguments = arguments.collect::<Result<Vec<_>>>()?;
        self.check_group_size(setup.group_size)?;
        self.check_local_memory(&arguments)?;
        let (size, sizes) = (self.sub_group_size(), &device.profile.sub_group_sizes);
        require!(
            sizes.contains(&size) || self.code.is_esimd(),
            Unsupported,
            "{} needs sub-groups of {size}; the device's `sub_group_sizes` are {sizes:?}",
            self.label
        );
        let (group, label) = (setup.group_size, &self.label);
        let count = volume(group).div_ceil(size.into());
        let required = self.required_sub_group_count().map_or(count, u128::from);
        require!(
            count == required,
            InvalidGroupSize,
            "{label} requires {required} sub-groups, but a group of {group:?} has {count}"
        );
        Ok(arguments)
    }

    fn check_local_memory(&self, arguments: &[Argument]) -> Result<()> {
        let local = self.local_memory_with(arguments.iter());
        let limit = self.device().profile.local_memory;
        require!(
            local <= limit.into(),
            OutOfDeviceMemory,
            "{} needs {local} bytes of local memory; the device's `local_memory` is {limit}",
            self.label
        );
        Ok(())
    }

    pub(super) fn check_group_size(&self, size: [u32; 3]) -> Result<()> {
        let limit = self.device().profile.max_group_size;
        require!(
            (1..=limit.into()).contains(&volume(size)),
            InvalidGroupSize,
            "a group of {size:?} is empty or larger than the device's `max_group_size` of {limit}"
        );
        let required = self.required_group_size().unwrap_or(size);
        require!(
            size == required,
            InvalidGroupSize,
            "kernel `{}` requires groups of {required:?}, not {size:?}",
            self.readable_name()
        );
        Ok(())
    }

    fn local_memory_with<'a>(&self, arguments: impl Iterator<Item = &'a Argument>) -> u64 {
        arguments.fold(self.code.local_memory_size(), |total, argument| match argument {
            Argument::Local(size) => total.saturating_add(*size as u64),
            Argument::Bytes(_) => total,
        })
    }

    pub fn readable_name(&self) -> String {
        zesim_spirv::demangle(self.name()).to_string()
    }

    fn argument_bug(&self, kind: ErrorKind, index: u32, problem: &str) -> Error {
        let name = self.readable_name();
        let message = format!("argument {index} of kernel `{name}` {problem}");
        let finding = Finding::error(Check::Call, message).in_kernel(name).at_site((kind, index));
        Error::found(kind, finding).if_checked(self.device().platform.checks(Check::Call))
    }
}

fn volume(extents: [u32; 3]) -> u128 {
    extents.map(u128::from).iter().product()
}
