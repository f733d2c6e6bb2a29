//! Kernel objects: code, with the arguments and group size of its next launch.

use crate::error::require;
use crate::program;
use crate::{Device, Error, ErrorKind, Module, Operation, Result};
use parking_lot::Mutex;
use std::sync::Arc;
use zesim_contract::Parameter;
use zesim_control::{Check, Finding};
use zesim_runtime::{Argument, Range};

/// What devices report as their limit. Larger arguments work too, as they do on Intel's driver.
pub const MAX_ARGUMENTS_SIZE: u32 = 2048;

pub struct Kernel {
    device: Arc<Device>,
    code: program::Kernel,
    setup: Mutex<Setup>,
    /// Keeps the modules that the code is linked to.
    _module: Arc<Module>,
}

struct Setup {
    arguments: Vec<Option<Argument>>,
    group_size: [u32; 3],
    offset: [u32; 3],
    indirect_access: u32,
}

#[derive(Clone, Copy)]
pub enum GroupCount {
    Given([u32; 3]),
    /// Three `u32` that are read from `address` when the launch begins. With a `gate`, the launch
    /// happens only if the `u32` at its address exceeds its number.
    Indirect {
        address: usize,
        gate: Option<(usize, u32)>,
    },
}

/// A kernel with the arguments that it had when it was appended to a list.
pub(crate) struct Launch {
    kernel: Arc<Kernel>,
    arguments: Vec<Argument>,
    group_size: [u32; 3],
    offset: [u32; 3],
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
        Ok(Self { device: module.device().clone(), code, setup, _module: module })
    }

    pub fn name(&self) -> &str {
        self.code.name()
    }

    pub fn device(&self) -> &Device {
        &self.device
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
        self.required_sub_group_size().unwrap_or(self.device.sub_group_size())
    }

    /// The local memory that its variables and the arguments set so far take.
    pub fn local_memory_size(&self) -> u64 {
        self.local_memory_with(self.setup.lock().arguments.iter().flatten())
    }

    /// Flags that are only kept for the program to read back: kernels can reach all memory.
    pub fn indirect_access(&self) -> u32 {
        self.setup.lock().indirect_access
    }

    pub fn set_indirect_access(&self, flags: u32) {
        self.setup.lock().indirect_access = flags;
    }

    pub fn set_offset(&self, offset: [u32; 3]) {
        self.setup.lock().offset = offset;
    }

    /// `value` is asked for the `size` bytes only once that size is known to be right. No value
    /// stands for zeros, which is how SYCL passes any 8-byte argument that is zero.
    pub fn set_argument<'a>(
        &self,
        index: u32,
        size: usize,
        value: impl Fn() -> Option<&'a [u8]>,
    ) -> Result<()> {
        let Some(&parameter) = self.parameters().get(index as usize) else {
            let problem = format!("does not exist: it has {}", self.parameters().len());
            return Err(self.argument_bug(ErrorKind::InvalidArgumentIndex, index, &problem));
        };
        let argument = match parameter {
            Parameter::Local if value().is_some() => {
                let problem = "is local memory, which takes a size and no value";
                return Err(self.argument_bug(ErrorKind::InvalidArgument, index, problem));
            }
            Parameter::Local => Argument::Local(size),
            Parameter::Pointer | Parameter::Value(_) => {
                let expected = if let Parameter::Value(bytes) = parameter { bytes } else { 8 };
                if size != expected {
                    let problem =
                        format!("has the wrong size: it takes {expected} bytes, not {size}");
                    return Err(self.argument_bug(ErrorKind::InvalidArgumentSize, index, &problem));
                }
                Argument::Bytes(value().map_or_else(|| vec![0; size], <[u8]>::to_vec))
            }
        };
        self.setup.lock().arguments[index as usize] = Some(argument);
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
        let mut room = wanted.min(self.device.profile.max_group_size);
        let divisors = global.map(|items| {
            let size = (1..=room).rfind(|&size| items.is_multiple_of(size)).unwrap_or(1);
            room /= size;
            size
        });
        Ok(self.required_group_size().unwrap_or(divisors))
    }

    /// A launch with the present arguments, once they are checked against the device's limits.
    pub fn launch(self: &Arc<Self>, groups: GroupCount) -> Result<Operation> {
        let setup = self.setup.lock();
        let arguments = setup.arguments.iter().zip(0..).map(|(argument, index)| {
            let unset = || self.argument_bug(ErrorKind::InvalidArgument, index, "is not set");
            argument.clone().ok_or_else(unset)
        });
        let arguments = arguments.collect::<Result<Vec<_>>>()?;
        self.check_group_size(setup.group_size)?;

        let profile = &self.device.profile;
        let (local, limit) = (self.local_memory_with(arguments.iter()), profile.local_memory);
        require!(
            local <= limit.into(),
            OutOfDeviceMemory,
            "kernel `{}` needs {local} bytes of local memory; the device's `local_memory` is {limit}",
            self.readable_name()
        );
        require!(
            profile.sub_group_sizes.contains(&self.sub_group_size()),
            Unsupported,
            "kernel `{}` needs sub-groups of {}; the device's `sub_group_sizes` are {:?}",
            self.readable_name(),
            self.sub_group_size(),
            profile.sub_group_sizes
        );
        let Setup { group_size, offset, .. } = *setup;
        let count = volume(group_size).div_ceil(self.sub_group_size().into());
        let required = self.required_sub_group_count().map_or(count, u128::from);
        require!(
            count == required,
            InvalidGroupSize,
            "kernel `{}` requires {required} sub-groups, but a group of {group_size:?} has {count}",
            self.readable_name()
        );
        Ok(Operation::launch(
            Launch { kernel: self.clone(), arguments, group_size, offset },
            groups,
        ))
    }

    fn check_group_size(&self, size: [u32; 3]) -> Result<()> {
        let limit = self.device.profile.max_group_size;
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
        Error::found(kind, finding).if_checked(self.device.platform.checks(Check::Call))
    }
}

impl Launch {
    /// # Safety
    /// Allocations must stay pinned. Without checks, the program answers for the kernel's accesses.
    pub unsafe fn run(&self, group_count: [u32; 3]) -> Result<()> {
        let Self { kernel, arguments, group_size, offset } = self;
        if group_count.contains(&0) {
            return Ok(());
        }
        let platform = &kernel.device.platform;
        let launch = program::Launch {
            arguments,
            range: Range { group_count, group_size: *group_size, offset: offset.map(u64::from) },
            allocations: &platform.memory.reach(&kernel.device),
            options: platform.kernel_options(kernel.device.sub_group_size()),
            is_suppressed: &|_| false,
        };
        // SAFETY: the caller's promise.
        platform.conclude(unsafe { kernel.code.launch(&launch) })
    }
}

fn volume(extents: [u32; 3]) -> u128 {
    extents.map(u128::from).iter().product()
}
