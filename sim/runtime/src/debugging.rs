//! The host's side of code that runs under a debugger: the work-items' ids, and stops at findings.

use std::io::Write;
use std::mem::take;

use zesim_contract::Bundle;
use zesim_contract::debug::{Exposure, ItemIds};
use zesim_contract::limits::SUB_GROUP_ITEMS;
use zesim_control::Finding;

use crate::ledger::Entry;
use crate::worker::Worker;

impl Worker<'_> {
    pub(crate) fn is_debugged(&self) -> bool {
        self.job.code.artifact.variant.exposure == Exposure::Source
    }

    pub(crate) fn show_group(&self) {
        let range = self.job.launch.range;
        let [width, height] =
            [0, 1].map(|at| u64::from(range.group_size[at]) * u64::from(range.group_count[at]));
        let ids = |item| {
            let it = self.work_item(item);
            let [x, y, z] = [0, 1, 2].map(|at| it.global[at].wrapping_sub(range.offset[at]));
            let linear = x + width * (y + height * z);
            ItemIds { linear, global: it.global, local: it.local, group: it.group }
        };
        let mut items: Vec<_> = (0..self.job.items).map(ids).collect();
        // The user may choose a lane that holds no work-item.
        items.resize(items.len() + SUB_GROUP_ITEMS, ItemIds::default());
        self.with_context(|context| {
            let debugging = &mut context.debugging;
            (debugging.items, debugging.lane) = (items.as_ptr() as usize, 0);
            (debugging.followed, debugging.pause) = (u64::MAX, 0);
        });
        self.state.borrow_mut().item_ids = items;
    }

    /// Has the code stop in the debugger, with the work-item at fault, once the request is served.
    pub(crate) fn pause_for(&self, Entry { finding, is_suppressed, .. }: &Entry) {
        if !self.is_debugged() || *is_suppressed || !finding.is_error() {
            return;
        }
        _ = std::io::stderr().write_all(format!("zesim: stopped at: {finding}\n").as_bytes());
        let item = self.index_in_group(finding);
        // Without the debugger, which may have left since the launch began, a stop would kill.
        let pause = zesim_debugger::is_attached().into();
        self.with_context(|context| {
            let debugging = &mut context.debugging;
            debugging.pause = pause;
            if let Some(item) = item {
                (debugging.followed, debugging.lane) = (item, item % self.job.sub_group_size());
            }
        });
    }

    fn index_in_group(&self, finding: &Finding) -> Option<u64> {
        let [x, y, z] = finding.accesses.first()?.work_item.as_ref()?.local;
        let [width, height, _] = self.job.launch.range.group_size.map(u64::from);
        Some(x + width * (y + height * z))
    }

    /// Moves a stop for a finding between the bundles' turns to where its work-item waits.
    pub(crate) fn pause_at(&self, offset: usize) {
        self.with_context(|context| {
            if self.is_debugged() && context.debugging.pause != 0 {
                let index = context.debugging.followed / self.job.sub_group_size();
                context.bundle =
                    std::ptr::from_ref::<Bundle>(&context.bundles[index as usize]) as usize;
                context.debugging.pause = self.job.code.address(offset);
            }
        });
    }

    /// For a finding that no code has been running for.
    pub(crate) fn pause_if_due(&self) {
        if self.is_debugged() && self.with_context(|it| take(&mut it.debugging.pause)) != 0 {
            zesim_debugger::pause();
        }
    }
}
