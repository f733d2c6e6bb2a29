//! `align`, and the rules of `usage` that hold inside kernels.

use zesim_contract::{Access, Misuse};
use zesim_control::{Check, Finding, finding};

use crate::ledger::Effect;
use crate::operands::{Call, lanes_of};
use crate::report::{bytes_of, phrase};
use crate::worker::Worker;

impl Worker<'_> {
    pub(super) fn misaligned(&self, call: &Call<'_>, access: &Access) {
        for lane in call.lanes() {
            self.found(call, 0, Effect::Harmless, || {
                let ([address, size], alignment) = (call.operands(lane), access.alignment);
                let bytes = bytes_of(access, address, size);
                // A sub-group's block has no one size.
                let (what, advice) = match size {
                    0 => (format!("block {}", bytes.kind), "start the block at such an address"),
                    _ => (
                        phrase(bytes),
                        "pad the data, or access it through a smaller type, as vload and vstore do",
                    ),
                };
                let excess = address % u64::from(alignment);
                let party = finding::Access {
                    bytes: (size > 0).then_some(bytes),
                    ..self.party(call, lane)
                };
                let finding = Finding::error(Check::Align, format!("misaligned {what}"))
                    .with_access(party)
                    .with_note(
                        "alignment",
                        format!("it needs a multiple of {alignment}, and is {excess} past one"),
                    )
                    .with_advice(advice);
                Finding {
                    allocation: self.nearest(lane, address).map(|it| it.describe()),
                    ..finding
                }
            });
        }
    }

    pub(super) fn misuse(&self, call: &Call<'_>, misuse: Misuse) {
        let lane = call.first_lane();
        self.found(call, 0, Effect::Harmless, || {
            let finding = match misuse {
                Misuse::PartialSubGroup(what) => {
                    let bundle = self.bundle();
                    let (reached, all) = (call.mask.count_ones(), bundle.present.count_ones());
                    let missing = lanes_of(bundle.present & !call.mask).next().unwrap_or(0);
                    Finding::error(Check::Usage, format!("only part of a sub-group reaches its {what}"))
                        .with_note("reached", format!("{reached} of {all} work-items"))
                        .with_note("missing", self.work_item(bundle.first_item + missing).to_string())
                        .with_advice("move it out of the branch, and let the spare work-items give a neutral value")
                }
                Misuse::IncompleteSubGroup(what) => {
                    let (reached, all) = (call.mask.count_ones(), self.job.sub_group_size());
                    Finding::error(Check::Usage, format!("only part of a sub-group reaches its {what}"))
                        .with_note("reached", format!("{reached} of {all} work-items"))
                        .with_advice("move it out of any branch, and make the work-group a multiple of the sub-group")
                }
                Misuse::BroadcastFromOutside => {
                    let [source, members] = call.operands(lane);
                    Finding::error(Check::Usage, "broadcast from outside the group")
                        .with_note("source", format!("work-item {source} of {members}"))
                        .with_advice("name a work-item below the group's actual size")
                }
                Misuse::BroadcastFromSeveral => {
                    let [source, first] = call.operands(lane);
                    Finding::error(Check::Usage, "the work-items of a broadcast name different sources")
                        .with_note("sources", format!("{first} and {source}"))
                        .with_advice("use a shuffle, which takes a source for each work-item")
                }
            };
            finding.with_access(self.party(call, lane))
        });
    }

    pub(crate) fn bad_format(&self, call: &Call<'_>, lane: u64, format: impl FnOnce() -> String) {
        if self.job.checks(Check::Usage) {
            self.found(call, 0, Effect::Harmless, || {
                Finding::error(Check::Usage, "a printf format does not fit its arguments")
                    .with_access(self.party(call, lane))
                    .with_note("format", format!("{:?}", format()))
                    .with_advice("give each directive one argument of its type and vector length")
            });
        }
    }

    pub(super) fn start_copy(&self, call: &Call<'_>) {
        let copy = (self.bundle().index, call.number, self.party(call, call.first_lane()));
        let copies = &mut self.state.borrow_mut().open_copies;
        if !copies.iter().any(|open| open.0 == copy.0) {
            copies.push(copy);
        }
    }

    pub(super) fn end_copies(&self) {
        let bundle = self.bundle().index;
        self.state.borrow_mut().open_copies.retain(|open| open.0 != bundle);
    }

    /// Must come before the next group runs.
    pub(crate) fn end_group(&self, group: u64) {
        let open = std::mem::take(&mut self.state.borrow_mut().open_copies);
        for (_, number, party) in open {
            self.found_in(group, (number as usize, 0), Effect::Harmless, || {
                Finding::error(
                    Check::Usage,
                    "the kernel ends without a wait for an asynchronous copy",
                )
                .at_site(party.places.is_empty().then_some(number))
                .with_access(party)
                .with_advice("pass the copy's event to wait_group_events")
            });
        }
    }
}
