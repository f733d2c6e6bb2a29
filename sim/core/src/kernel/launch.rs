//! A kernel with the arguments that it had when it was appended to a list.

use super::argument::Value;
use super::object::{Kernel, Setup};
use crate::error::{Result, require};
use crate::home::Home;
use crate::memory::{MemoryKind, Source};
use crate::order::{Touch, Trace};
use crate::program;
use crate::stack::Stack;
use std::sync::Arc;
use zesim_contract::limits::COOPERATIVE_GROUPS;
use zesim_control::finding::{Access, AccessKind};
use zesim_control::{Check, Finding};
use zesim_runtime::{Argument, Footprint, Range};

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

/// After a change, it must be checked again before it runs.
#[derive(Clone)]
pub struct Launch {
    pub groups: GroupCount,
    pub(crate) kernel: Arc<Kernel>,
    is_cooperative: bool,
    setup: Setup,
    arguments: Vec<Argument>,
    /// How many allocations had been freed when it was appended.
    frees: u64,
}

impl Launch {
    pub fn new(kernel: Arc<Kernel>, groups: GroupCount) -> Result<Self> {
        let setup = kernel.setup.lock().clone();
        let (is_cooperative, frees) = (false, kernel.device().platform.memory.frees());
        Ok(Self { arguments: kernel.check(&setup)?, groups, kernel, is_cooperative, setup, frees })
    }

    /// A launch whose groups all run at once, so that they may wait for each other.
    pub fn cooperative(kernel: Arc<Kernel>, groups: [u32; 3]) -> Result<Self> {
        let launch = Self { is_cooperative: true, ..Self::new(kernel, GroupCount::Given(groups))? };
        launch.check_groups().map(|()| launch)
    }

    fn check_groups(&self) -> Result<()> {
        if let (true, GroupCount::Given(groups)) = (self.is_cooperative, self.groups) {
            require!(
                groups.into_iter().fold(1, u32::saturating_mul) <= COOPERATIVE_GROUPS,
                InvalidArgument,
                "a cooperative launch has at most {COOPERATIVE_GROUPS} groups, not {groups:?}"
            );
        }
        Ok(())
    }

    /// Takes another kernel, with the arguments and the group size that it has now.
    pub(crate) fn set_kernel(&mut self, kernel: Arc<Kernel>) {
        self.setup = kernel.setup.lock().clone();
        self.kernel = kernel;
    }

    pub fn set_argument(&mut self, index: u32, value: Value) -> Result<()> {
        self.kernel.put_argument(&mut self.setup, index, value)
    }

    pub fn set_group_size(&mut self, size: [u32; 3]) -> Result<()> {
        self.kernel.check_group_size(size).map(|()| self.setup.group_size = size)
    }

    pub fn set_offset(&mut self, offset: [u32; 3]) {
        self.setup.offset = offset;
    }

    pub(crate) fn check(&mut self) -> Result<()> {
        self.check_groups()?;
        self.kernel.check(&self.setup).map(|arguments| self.arguments = arguments)
    }

    pub(crate) fn label(&self) -> Arc<str> {
        self.kernel.label.clone()
    }

    /// One line for each argument, with its bytes as a number.
    pub(crate) fn describe_arguments(&self) -> impl Iterator<Item = String> {
        let pairs = self.kernel.parameters().iter().zip(&self.arguments).enumerate();
        pairs.map(|(index, (parameter, argument))| match argument {
            Argument::Local(size) => format!("{index}: Local, {size} bytes"),
            Argument::Bytes(bytes) => {
                let digits = String::from_iter(bytes.iter().rev().map(|it| format!("{it:02x}")));
                format!("{index}: {parameter:?} = 0x{digits}")
            }
        })
    }

    pub(crate) fn pointers(&self) -> impl Iterator<Item = usize> {
        self.kernel.pointers(self.arguments.iter().map(Some)).map(|(_, address)| address)
    }

    /// Every word of the arguments that could be a pointer, also within structures.
    pub(crate) fn words(&self) -> impl Iterator<Item = usize> {
        let words = self.arguments.iter().flat_map(|argument| match argument {
            Argument::Bytes(bytes) => bytes.as_chunks().0,
            Argument::Local(_) => &[],
        });
        words.map(|&word| usize::from_ne_bytes(word))
    }

    /// # Safety
    /// Allocations must stay pinned. Without checks, the program answers for the kernel's accesses.
    pub(crate) unsafe fn run(
        &self,
        home: &Home,
        group_count: [u32; 3],
        trace: &mut Trace,
    ) -> Result<()> {
        if group_count.contains(&0) {
            return Ok(());
        }
        let (platform, Setup { group_size, offset, .. }) = (home.platform(), &self.setup);
        let reach = platform.memory.reach(&home.device);
        let launch = program::Launch {
            arguments: &self.arguments,
            range: Range { group_count, group_size: *group_size, offset: offset.map(u64::from) },
            allocations: &reach,
            options: program::Options {
                is_cooperative: self.is_cooperative,
                ..platform.kernel_options(self.kernel.device().sub_group_size())
            },
            is_suppressed: &|finding| {
                let makers = Stack::of(&self.kernel.made_at).files();
                let is_freed_in_flight = (finding.allocation.as_ref()).is_some_and(|it| {
                    platform.memory.is_freed_since(self.frees, it.address as usize)
                });
                platform.suppresses(&Finding { makers, is_freed_in_flight, ..finding.clone() })
            },
        };
        // SAFETY: the caller's promise.
        let mut outcome = unsafe { self.kernel.code.launch(&launch) };
        for Footprint { reads, writes, atomics, system_atomics, .. } in outcome.footprints.drain(..)
        {
            trace.system_atomics |= system_atomics;
            let kinds = [AccessKind::Read, AccessKind::Write, AccessKind::Atomic];
            for (kind, ranges) in
                kinds.into_iter().zip([reads, writes, atomics]).filter(|it| !it.1.is_empty())
            {
                let ranges =
                    ranges.into_iter().map(|it| it.start as usize..it.end as usize).collect();
                trace.touches.push(Touch { kind, ranges });
            }
        }
        platform.conclude(outcome)
    }

    /// Reports what the `usage` check has against the memory that it touched.
    pub(crate) fn check_use(&self, home: &Home, touches: &[Touch], origin: Option<&Stack>) {
        let platform = home.platform();
        for touch in touches {
            let address = touch.span().start;
            let misuse = platform.memory.kernel_misuse(home.user(), address, touch.kind);
            if let Some(finding) = misuse.or_else(|| self.undeclared(address, touch.kind)) {
                let (label, places) = ("launched".into(), origin.map(Stack::places));
                let launch =
                    Access { label, places: places.unwrap_or_default(), ..Access::default() };
                platform.report(finding.in_kernel(self.kernel.readable_name()).with_access(launch));
            }
        }
    }

    /// A driver need not make memory resident that it has not been told a kernel will use.
    fn undeclared(&self, address: usize, kind: AccessKind) -> Option<Finding> {
        let Kernel { forces_residency, .. } = *self.kernel;
        let platform = &self.kernel.device().platform;
        let info = platform.memory.find(address)?;
        let mut images = self.words().filter_map(|word| platform.memory.texels(word));
        let flag = match info.kind {
            MemoryKind::Host => 1,
            MemoryKind::Device => 2,
            MemoryKind::Shared => 4,
        };
        let mut pointers = self.kernel.pointers(self.arguments.iter().map(Some));
        let declared = self.setup.indirect_access & flag != 0
            || forces_residency && info.kind == MemoryKind::Device
            || matches!(info.source, Source::Reserved | Source::Image)
            || images.any(|at| info.range().contains(&at))
            || pointers.any(|(_, at)| (info.address..=info.range().end).contains(&at))
            || platform.resident.lock().contains(&info.id);
        (!declared).then(|| {
            let summary = format!("undeclared indirect {kind} of {} memory", info.kind.name());
            let advice = "no argument points to it: call zeKernelSetIndirectAccess \
                          or zeContextMakeMemoryResident";
            let finding = Finding::error(Check::Usage, summary).with_advice(advice);
            Finding { allocation: platform.memory.describe(address), ..finding }
        })
    }
}
