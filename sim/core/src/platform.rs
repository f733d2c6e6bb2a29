//! The simulated machine, and its devices.

use crate::hardware::Hardware;
use crate::memory::Memory;
use crate::reporter::Reporter;
use crate::work::{Activity, now};
use parking_lot::Mutex;
use std::ops::Deref;
use std::sync::{Arc, Weak};
use zesim_control::journal::Journal;
use zesim_control::{Check, Finding, Settings};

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
