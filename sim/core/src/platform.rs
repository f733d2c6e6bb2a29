//! The simulated machine, and its devices.

use crate::error::{Error, ErrorKind, Result, TIMEOUT_ADVICE};
use crate::hardware::Hardware;
use crate::memory::Memory;
use crate::program::Options;
use crate::reporter::Reporter;
use crate::work::{Activity, now};
use parking_lot::Mutex;
use std::ops::Deref;
use std::sync::{Arc, Weak};
use zesim_control::Code;
use zesim_control::journal::Journal;
use zesim_control::{Check, Finding, Settings};
use zesim_runtime::Outcome;

/// What all devices share.
pub struct Platform {
    pub settings: Settings,
    pub journal: Option<Journal>,
    pub memory: Arc<Memory>,
    pub(crate) activity: Activity,
    /// Dynamic links may share modules, so they take turns.
    pub(crate) linking: Mutex<()>,
    reporter: Reporter,
}

pub struct Device {
    hardware: Hardware,
    pub platform: Arc<Platform>,
}

impl Platform {
    pub fn new(settings: Settings, journal: Option<Journal>) -> Arc<Self> {
        let report = |platform: Weak<Self>| {
            move |finding| platform.upgrade().map_or((), |platform| platform.report(finding))
        };
        Arc::new_cyclic(|platform| Self {
            memory: Memory::new(&settings, report(platform.clone())),
            activity: Activity::new(settings.timeout),
            reporter: Reporter::default(),
            linking: Mutex::default(),
            settings,
            journal,
        })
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
        let Settings { checks, keep_going, timeout, code, phases, .. } = self.settings;
        Options {
            checks,
            keep_going,
            timeout,
            sub_group_size,
            is_scalar: code == Some(Code::Scalar),
            phases,
        }
    }

    /// Reports a launch's findings. One that has failed it is left to whoever waits for it.
    pub(crate) fn conclude(&self, Outcome { failure, others }: Outcome) -> Result<()> {
        others.into_iter().for_each(|finding| self.report(finding));
        let Some(mut failure) = failure else { return Ok(()) };
        if failure.check == Check::Timeout {
            failure.advice = Some(TIMEOUT_ADVICE.into());
        }
        Err(Error::found(ErrorKind::DeviceLost, *failure))
    }

    /// Tells the user and `zesim exec` of a bug in the program, unless they have heard it before.
    pub fn report(&self, finding: Finding) {
        self.reporter.report(finding, self.journal.as_ref());
    }
}

impl Deref for Device {
    type Target = Hardware;

    fn deref(&self) -> &Hardware {
        &self.hardware
    }
}
