//! `race`: gives accesses to the detector, and turns its conflicts into findings.

use zesim_contract::{Access, Barrier, Piece};
use zesim_control::finding::{self, AccessKind, Bytes};
use zesim_control::{Check, Finding};

use crate::ledger::Effect;
use crate::operands::{Call, Run};
use crate::race::{Conflict, Manner, Race, Races, Record, SITES, Scope, Site};
use crate::report::phrase;
use crate::worker::Worker;

/// The operands of an observed access that come before its values.
const FIRST_VALUE: usize = 4;

fn kind_of(manner: Manner) -> AccessKind {
    match manner {
        Manner { scope: Scope::Item, writes: true, .. } => AccessKind::Write,
        Manner { scope: Scope::Item, .. } => AccessKind::Read,
        _ => AccessKind::Atomic,
    }
}

/// The byte that a lane stores at an address.
fn stored_byte(call: &Call<'_>, stored: &[Piece], lane: u64, address: u64) -> Option<u8> {
    let offset = address.checked_sub(call.operand(0, lane))?;
    stored.iter().enumerate().find_map(|(index, piece)| {
        let within = offset.checked_sub(piece.offset).filter(|&it| it < piece.bytes.into())?;
        Some((call.operand(FIRST_VALUE + index, lane) >> (8 * within)) as u8)
    })
}

fn advice(conflict: &Conflict, is_in_step: bool) -> &'static str {
    let (old, new) = (conflict.old.manner(), conflict.new.manner());
    match conflict.distance {
        Scope::SubGroup | Scope::Group if old.is_asynchronous => "wait for the copy first",
        _ if old.scope.min(new.scope) > Scope::Item => {
            "give both atomics a scope that holds both work-items"
        }
        _ if is_in_step => {
            "this works only while the sub-group runs in step: put a sub-group barrier between them"
        }
        _ if conflict.old.site() == conflict.new.site()
            && conflict.old.tick() == conflict.new.tick() =>
        {
            "let one work-item write it, give each its own place, or use an atomic"
        }
        Scope::Device => {
            "no barrier orders work-groups: use another launch, atomics, or a release and an acquire of device scope"
        }
        _ => "put a barrier that covers this memory between them, or make both atomic",
    }
}

impl Worker<'_> {
    #[inline]
    fn race_site(&self, races: &mut Races, call: &Call<'_>) -> usize {
        let key = (std::ptr::from_ref(call.request) as usize, self.callers_hash(call.stack));
        *races.site_indexes.entry(key).or_insert_with(|| {
            let (lane, number) = (call.first_lane(), call.number);
            // Past the limit races are still found, but name the wrong line for the earlier access.
            if races.sites.len() < SITES {
                races.sites.push(Site {
                    places: self.party(call, lane).places,
                    size: call.operand(1, lane),
                    number,
                });
            }
            races.sites.len() - 1
        })
    }

    #[inline]
    pub(super) fn look_for_races(&self, call: &Call<'_>, access: &Access, stored: &[Piece]) {
        let races = &mut *self.races.borrow_mut();
        if call.mask == 0 || races.detector.is_exhausted() {
            return;
        }
        let (site, bundle) = (self.race_site(races, call), self.bundle());
        let manner = Manner {
            scope: Scope::Item,
            writes: access.kind.writes(),
            is_asynchronous: access.is_asynchronous,
        };
        let detector = &mut races.detector;
        let placed = |run: Run| {
            let is_local = self.is_local(run.address);
            (is_local || !self.is_own(run.address))
                .then_some((Run { first: bundle.first_item + run.first, ..run }, is_local))
        };
        if access.is_atomic {
            for lane in call.lanes() {
                let [address, size, scope, semantics] = call.operands(lane);
                // OpenCL 1.2's atomics hold for the whole device, but are translated like this.
                let is_legacy = (scope, semantics) == (spirv::Scope::Workgroup as u64, 0);
                let scope = if is_legacy { Scope::Device } else { Scope::of(scope) };
                if let Some((run, is_local)) = placed(Run { address, size, first: lane, count: 1 })
                {
                    detector.atomic(
                        site,
                        Manner { scope, ..manner },
                        run,
                        is_local,
                        (access.kind.reads(), semantics),
                    );
                }
            }
        } else {
            // Of reads of one place, two conflict with whatever any would.
            let are_two_enough =
                !manner.writes && call.is_uniform(1) && !detector.tells_lanes_apart(&bundle);
            if are_two_enough { call.without_repeats() } else { *call }.runs(|run| {
                placed(run)
                    .inspect(|&(run, is_local)| detector.access(site, manner, run, is_local));
            });
        }
        if !races.detector.conflicts.is_empty() {
            self.note_conflicts(races, call, stored);
        }
    }

    pub(super) fn synchronise(&self, call: &Call<'_>, barrier: Barrier) {
        let order = call.operands(call.first_lane());
        self.races.borrow_mut().detector.synchronise(barrier, &self.bundle(), call.mask, order);
    }

    /// Whether the new access writes what the old one wrote. Its own stores are yet to be made.
    fn writes_equal(&self, call: &Call<'_>, stored: &[Piece], conflict: &Conflict) -> bool {
        let lane = conflict.new.item() - self.bundle().first_item;
        let is_equal = |address: u64| {
            let earlier_lanes = call.lanes().take_while(|&other| other < lane);
            let old = earlier_lanes.filter_map(|it| stored_byte(call, stored, it, address)).last();
            // SAFETY: the access is about to write this byte, and has had the checks that were asked for.
            let old = old.unwrap_or_else(|| unsafe { (address as *const u8).read_volatile() });
            stored_byte(call, stored, lane, address).is_none_or(|new| new == old)
        };
        conflict.old.manner().is_exclusive()
            && conflict.new.manner().is_exclusive()
            && !stored.is_empty()
            && conflict.bytes.clone().all(is_equal)
    }

    #[cold]
    fn note_conflicts(&self, races: &mut Races, call: &Call<'_>, stored: &[Piece]) {
        let conflicts = std::mem::take(&mut races.detector.conflicts);
        for of_lane in conflicts.chunk_by(|x, y| x.new == y.new) {
            let unequal = of_lane.iter().find(|it| !self.writes_equal(call, stored, it));
            let (conflict, is_equal) = (unequal.unwrap_or(&of_lane[0]), unequal.is_none());
            let (old, new) = (conflict.old, conflict.new);
            let is_in_step = conflict.distance == Scope::SubGroup
                && old.site() != new.site()
                && !(is_equal || old.manner().is_asynchronous || new.manner().is_asynchronous);
            let index =
                *races.race_indexes.entry((new.site(), is_equal)).or_insert(races.found.len());
            let known = races.found.get(index).map(|race| (race.is_in_step, race.finding.count));
            // A race that reaches beyond a sub-group tells more of what is missing.
            if known.is_none_or(|(was_in_step, _)| was_in_step && !is_in_step) {
                let finding = self
                    .describe_race(races, call, conflict, is_equal)
                    .with_advice(advice(conflict, is_in_step));
                if self.is_debugged() && known.is_none() {
                    let ledger = &self.job.ledger;
                    self.pause_for(&ledger.judge(
                        self.job.launch,
                        finding.clone(),
                        Effect::Harmless,
                        0,
                    ));
                }
                let race = Race { group: self.group(), is_in_step, finding };
                races.found.splice(index..races.found.len().min(index + 1), [race]);
            }
            races.found[index].finding.count = known.map_or(0, |(_, count)| count) + 1;
        }
    }

    fn describe_race(
        &self,
        races: &Races,
        call: &Call<'_>,
        conflict: &Conflict,
        is_equal: bool,
    ) -> Finding {
        let Conflict { old, new, .. } = *conflict;
        let lane = new.item() - self.bundle().first_item;
        let [address, size] = call.operands(lane);
        let bytes = Bytes { kind: kind_of(new.manner()), address, size };
        let site = |record: Record| &races.sites[record.site()];
        // Each group of a cooperative launch has a detector of its own.
        let group = match self.job.meeting {
            Some(_) => self.group(),
            None => races.detector.group_of(old),
        };
        let earlier = finding::Access {
            label: "earlier".into(),
            by: old.manner().is_asynchronous.then(|| "an asynchronous copy".into()),
            work_item: Some(self.work_item_in(group, old.item())),
            bytes: Some(Bytes {
                kind: kind_of(old.manner()),
                address: conflict.bytes.start,
                size: site(old).size.min(conflict.bytes.end - conflict.bytes.start),
            }),
            places: site(old).places.clone(),
        };
        let between = match conflict.distance {
            Scope::Device => "between work-groups",
            Scope::Group => "within a work-group",
            Scope::SubGroup | Scope::Item => "within a sub-group",
        };
        let summary = format!("data race {between}: {}", phrase(bytes));
        let finding = match is_equal {
            true => Finding::warning(Check::Race, format!("{summary}, with equal values")),
            false => Finding::error(Check::Race, summary),
        };
        let finding = finding
            .at_site(site(new).places.is_empty().then_some(site(new).number))
            .with_access(finding::Access { bytes: Some(bytes), ..self.party(call, lane) })
            .with_access(earlier);
        Finding {
            allocation: self.nearest_shared(conflict.bytes.start).map(|it| it.describe()),
            ..finding
        }
    }

    pub(crate) fn report_races(&self) {
        let races = self.races.take();
        let exhausted = races.detector.is_exhausted().then(|| {
            Finding::warning(
                Check::Race,
                "the launch has too many barriers for all of it to be checked",
            )
        });
        let found = races.found.into_iter().map(|race| (race.finding, race.group));
        let entries = found.chain(exhausted.map(|it| (it, 0))).map(|(finding, group)| {
            self.job.ledger.judge(self.job.launch, finding, Effect::Harmless, group)
        });
        self.state.borrow_mut().entries.extend(entries);
    }
}
