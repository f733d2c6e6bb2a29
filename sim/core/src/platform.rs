//! The simulated machine, and its devices.

use crate::memory::Memory;
use crate::reporter::Reporter;
use crate::work::Activity;
use parking_lot::Mutex;
use std::sync::Arc;
use zesim_control::journal::Journal;
use zesim_control::{Check, DeviceProfile, Finding, Settings};

/// What all devices share.
pub struct Platform {
    pub settings: Settings,
    pub journal: Option<Journal>,
    pub(crate) memory: Memory,
    pub(crate) activity: Activity,
    /// Dynamic links may share modules, so they take turns.
    pub(crate) linking: Mutex<()>,
    reporter: Reporter,
}

pub struct Device {
    pub index: usize,
    pub profile: DeviceProfile,
    pub platform: Arc<Platform>,
}

impl Platform {
    pub fn new(settings: Settings, journal: Option<Journal>) -> Arc<Self> {
        Arc::new(Self {
            memory: Memory::new(settings.checks.has(Check::Call)),
            activity: Activity::new(settings.timeout),
            reporter: Reporter::default(),
            linking: Mutex::default(),
            settings,
            journal,
        })
    }

    pub fn devices(self: &Arc<Self>) -> Vec<Arc<Device>> {
        let profiles = self.settings.profile.devices.iter().cloned().enumerate();
        let device = |(index, profile)| Arc::new(Device { index, profile, platform: self.clone() });
        profiles.map(device).collect()
    }

    pub fn checks(&self, check: Check) -> bool {
        self.settings.checks.has(check)
    }

    /// Tells the user and `zesim exec` of a bug in the program, unless they have heard it before.
    pub fn report(&self, finding: Finding) {
        self.reporter.report(finding, self.journal.as_ref());
    }
}

impl Device {
    /// The bytes of its memory that are not allocated.
    pub fn free_memory(&self) -> u64 {
        self.profile.memory - self.platform.memory.used(self.index)
    }

    /// The sub-group size of kernels that require none.
    pub fn sub_group_size(&self) -> u32 {
        let sizes = &self.profile.sub_group_sizes;
        if sizes.contains(&16) { 16 } else { sizes[0] }
    }
}
