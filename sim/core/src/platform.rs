//! The simulated machine, and its devices.

use crate::memory::Memory;
use crate::work::Activity;
use parking_lot::Mutex;
use std::io::{self, Write};
use std::sync::Arc;
use zesim_control::journal::{Journal, Report};
use zesim_control::{DeviceProfile, Settings};

/// A bug in a loop would otherwise bury the first report.
const MAX_REPORTS: usize = 20;

/// What all devices share.
pub struct Platform {
    pub settings: Settings,
    pub journal: Option<Journal>,
    pub(crate) memory: Memory,
    pub(crate) activity: Activity,
    reported: Mutex<Vec<Report>>,
}

pub struct Device {
    pub index: usize,
    pub profile: DeviceProfile,
    pub platform: Arc<Platform>,
}

impl Platform {
    pub fn new(settings: Settings, journal: Option<Journal>) -> Arc<Self> {
        Arc::new(Self {
            memory: Memory::new(settings.checks),
            activity: Activity::new(settings.timeout),
            reported: Mutex::default(),
            settings,
            journal,
        })
    }

    pub fn devices(self: &Arc<Self>) -> Vec<Arc<Device>> {
        let profiles = self.settings.profile.devices.iter().cloned().enumerate();
        let device = |(index, profile)| Arc::new(Device { index, profile, platform: self.clone() });
        profiles.map(device).collect()
    }

    /// Tells the user and `zesim exec` of a bug in the program, unless they have heard it before.
    pub fn report(&self, report: Report) {
        let mut reported = self.reported.lock();
        if reported.len() == MAX_REPORTS || reported.contains(&report) {
            return;
        }
        reported.push(report.clone());
        let mut text = format!("zesim: error: {}\n", report.message);
        if reported.len() == MAX_REPORTS {
            text += &format!("zesim: {MAX_REPORTS} errors were reported; later ones will not be\n");
        }
        let _ = io::stderr().write_all(text.as_bytes());
        if let Some(journal) = &self.journal {
            journal.report(report);
        }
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
