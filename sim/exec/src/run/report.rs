//! What every report says: which work-item it was, and where in the source.

use super::worker::Worker;
use crate::error::{Fault, FaultKind};
use crate::image::debug::Place;

/// Deep recursion must not bury a report in callers.
const REPORT_LINES: usize = 12;

impl Worker<'_> {
    /// Adds a call that the faulty work-item is returning through to the report.
    pub(super) fn add_caller(&self, place: Option<&Place>) {
        if let Some(fault) = self.fault.borrow_mut().as_mut() {
            let room = REPORT_LINES.saturating_sub(fault.details.len());
            let lines = place.into_iter().flat_map(|place| &place.0).take(room);
            fault.details.extend(lines.map(|line| ("called from", line.to_string())));
        }
    }

    pub(super) fn timeout(&self) -> Box<Fault> {
        let limit = self.job.launch.options.timeout.unwrap_or_default().as_secs_f64();
        let (item, place) = self.with_context(|context| (context.item, context.place));
        // SAFETY: compiled code stores only the address of a place that its unit keeps.
        let place = unsafe { (place as *const Place).as_ref() };
        let fault = self.blame(
            Fault::new(FaultKind::Timeout, format!("time limit of {limit} s exceeded")),
            item as usize,
        );
        located(fault, place)
    }

    /// A work-item's global, local and group id.
    pub(super) fn ids(&self, item: usize) -> [[u64; 3]; 3] {
        self.with_context(|context| {
            let local = context.local_ids.each_ref().map(|ids| u64::from(ids[item]));
            let global = [0, 1, 2].map(|at| context.first_id[at].wrapping_add(local[at]));
            [global, local, context.group_id]
        })
    }

    pub(super) fn describe_item(&self, item: usize) -> String {
        let [global, local, group] = self.ids(item).map(|[x, y, z]| format!("({x}, {y}, {z})"));
        format!("global {global}, local {local}, group {group}")
    }

    /// Puts the work-item first in a report.
    pub(super) fn blame(&self, mut fault: Box<Fault>, item: usize) -> Box<Fault> {
        fault.details.insert(0, ("work-item", self.describe_item(item)));
        fault
    }
}

pub(super) fn located(mut fault: Box<Fault>, place: Option<&Place>) -> Box<Fault> {
    for (index, line) in place.iter().flat_map(|place| &place.0).enumerate() {
        fault = fault.with(if index == 0 { "source" } else { "called from" }, line.to_string());
    }
    fault
}
