//! The simulated machine, and its devices.

use crate::error::{Error, ErrorKind, Result, TIMEOUT_ADVICE};
use crate::hardware::Hardware;
use crate::memory::{HostTouch, Memory};
use crate::order::Touch;
use crate::program::Options;
use crate::reporter::Reporter;
use crate::schedule::{Frozen, Scheduler};
use crate::time::now;
use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use std::ops::Deref;
use std::sync::Arc;
use zesim_control::Code;
use zesim_control::finding::AccessKind;
use zesim_control::journal::Journal;
use zesim_control::{Check, Finding, Settings};
use zesim_runtime::Outcome;

/// What all devices share.
pub struct Platform {
    pub settings: Settings,
    pub journal: Option<Arc<Journal>>,
    pub memory: Arc<Memory>,
    pub(crate) scheduler: Scheduler,
    /// Dynamic links may share modules, so they take turns.
    pub(crate) linking: Mutex<()>,
    /// The ids of the allocations that the program has made resident, for the `usage` check.
    pub(crate) resident: Mutex<FxHashSet<u64>>,
    reporter: Arc<Reporter>,
}

pub struct Device {
    hardware: Hardware,
    pub platform: Arc<Platform>,
}

impl Platform {
    pub fn new(settings: Settings, journal: Option<Journal>) -> Arc<Self> {
        let journal = journal.inspect(crate::coverage::note_binaries).map(Arc::new);
        let reporter = Arc::new(Reporter::new(journal.clone(), &settings));
        let for_memory = reporter.clone();
        let memory = Memory::new(&settings, move |finding| for_memory.report(finding));
        let scheduler = Scheduler::new(&settings, &memory, &reporter);
        let (linking, resident) = Default::default();
        let platform =
            Arc::new(Self { settings, journal, memory, scheduler, linking, resident, reporter });
        let [listener, closer] = [(); 2].map(|()| Arc::downgrade(&platform));
        let judge = move |HostTouch { address, writes, stack, allocation, is_followed }| {
            // A fault tells only of the first byte.
            let touch =
                Touch::new(if writes { AccessKind::Write } else { AccessKind::Read }, address, 1);
            if let Some(platform) = listener.upgrade() {
                platform.scheduler.host_touches(allocation.id, touch, stack, is_followed);
            }
        };
        let close = move |()| closer.upgrade().map_or((), |it| it.scheduler.watch_again());
        platform.memory.on_host_touch(judge, close);
        platform
    }

    /// For the moment of a `fork`.
    pub fn freeze(&self) -> Frozen<'_> {
        self.scheduler.freeze()
    }

    /// Each device that the program can see, followed by its sub-devices.
    pub fn devices(self: &Arc<Self>) -> Vec<Arc<Device>> {
        let device = |hardware| Arc::new(Device { hardware, platform: self.clone() });
        Hardware::all(&self.settings, now()).into_iter().map(device).collect()
    }

    pub fn checks(&self, check: Check) -> bool {
        self.settings.checks.has(check)
    }

    /// How kernels are compiled and run on a device with this sub-group size.
    pub(crate) fn kernel_options(&self, sub_group_size: u32) -> Options {
        let Settings { checks, keep_going, timeout, code, phases, debug, .. } = self.settings;
        Options {
            checks,
            keep_going,
            timeout,
            sub_group_size,
            is_scalar: code == Some(Code::Scalar),
            phases,
            debug,
            is_covered: self.journal.as_ref().is_some_and(|journal| journal.has_coverage()),
            is_cooperative: false,
        }
    }

    /// Reports a launch's findings. One that has failed it is left to whoever waits for it.
    pub(crate) fn conclude(&self, Outcome { failure, others, .. }: Outcome) -> Result<()> {
        others.into_iter().for_each(|finding| self.report(finding));
        let Some(mut failure) = failure else { return Ok(()) };
        if failure.check == Check::Timeout {
            failure.advice = Some(TIMEOUT_ADVICE.into());
        }
        Err(Error::found(ErrorKind::DeviceLost, *failure))
    }

    /// Tells the user and `zesim exec` of a bug in the program, unless they have heard it before.
    pub fn report(&self, finding: Finding) {
        self.reporter.report(finding);
    }

    /// Whether the user has asked not to hear of this bug. If so, that counts as a hit.
    pub fn suppresses(&self, finding: &Finding) -> bool {
        self.reporter.suppresses(finding)
    }
}

impl Deref for Device {
    type Target = Hardware;

    fn deref(&self) -> &Hardware {
        &self.hardware
    }
}
