//! `uninit`: moves shadows between values and memory, and reports the uses of unset ones.

use std::sync::Arc;

use zesim_contract::context::{LOCAL, LOCAL_RANGE};
use zesim_contract::{Artifact, COMPUTED, Piece, Tag, Use, WATCH_SHADOW, tag};
use zesim_control::finding::{self, AccessKind, Bytes};

use crate::ledger::Effect;
use crate::operands::Call;
use crate::report::places;
use crate::unset::{Origin, Shadow, Tracked};
use crate::worker::{Memory, Worker};

const RECENT: usize = 8;

/// Where the shadow of some bytes is.
enum Home<'a> {
    Own(&'a Shadow),
    Device(&'a Tracked),
    /// They always count as set.
    None,
}

impl Home<'_> {
    #[inline]
    fn shadow(&self) -> Option<&Shadow> {
        match self {
            Self::Own(shadow) => Some(shadow),
            Self::Device(tracked) => Some(&tracked.shadow),
            Self::None => None,
        }
    }
}

fn extent(pieces: &[Piece]) -> u64 {
    pieces.iter().map(|piece| piece.offset + u64::from(piece.bytes)).max().unwrap_or(0)
}

impl Worker<'_> {
    #[inline]
    fn with_home<T>(&self, address: u64, size: u64, work: impl FnOnce(Home<'_>) -> T) -> T {
        if let Some(own) = self.own_shadow.as_ref().filter(|own| own.holds(address, size)) {
            return work(Home::Own(own));
        }
        let holds = |(start, length, _): &&(u64, u64, _)| address.wrapping_sub(*start) < *length;
        if !self.shadows.borrow().iter().any(|it| holds(&it)) {
            self.find_home(address);
        }
        let recent = self.shadows.borrow();
        let tracked = recent.iter().find(holds).and_then(|it| it.2.as_deref());
        work(tracked.filter(|it| it.shadow.holds(address, size)).map_or(Home::None, Home::Device))
    }

    #[cold]
    fn find_home(&self, address: u64) {
        let tracked: Option<Arc<Tracked>> = self.job.unset.at(address, 1);
        let (start, size) = match &tracked {
            Some(tracked) => (tracked.shadow.start, tracked.shadow.size),
            None => self
                .nearest_shared(address)
                .filter(|it| it.left(address) > 0)
                .map_or((address, 1), |it| it.bounds()),
        };
        let recent = &mut self.shadows.borrow_mut();
        recent.truncate(RECENT - 1);
        recent.insert(0, (start, size, tracked));
    }

    /// Whether the allocation at an address has unset bytes, or `may_get` some unseen.
    pub(super) fn may_be_unset(&self, address: u64, may_get: bool) -> bool {
        self.is_own(address)
            || self.job.unset.at(address, 1).is_some_and(|it| may_get || !it.is_wholly_set())
    }

    /// Says what the tags stand for that some code holds as constants.
    pub(crate) fn name_variables(&self, artifact: &Artifact) {
        let kernel = (!artifact.survey.unset_variables.is_empty()).then(self.job.launch.name);
        for variable in &artifact.survey.unset_variables {
            let name =
                variable.name.as_deref().map(|name| format!(" `{}`", zesim_spirv::demangle(name)));
            let access = finding::Access {
                label: "from".into(),
                places: places(variable.place.lines()),
                ..Default::default()
            };
            let what = format!("private variable{}", name.unwrap_or_default());
            let kernel = kernel.clone().unwrap_or_default();
            let reader = (self.job.number, 0);
            self.job
                .unset
                .name(tag(variable), Origin { kernel, access, memory: None, what, reader });
        }
    }

    /// The tag for bytes that have never been written, as one site reads them.
    #[cold]
    fn fresh_tag(&self, call: &Call<'_>, lane: u64, address: u64, size: u64) -> Tag {
        let memory = self.nearest(lane, address);
        let allocation = if let Some(Memory::Allocation(it)) = memory { it.address } else { 0 };
        let key = (std::ptr::from_ref(call.request) as usize, allocation);
        if let Some(&known) = self.state.borrow().tags.get(&key) {
            return known;
        }
        let (memory, kernel) = (memory.map(|it| it.describe()), (self.job.launch.name)());
        let bytes = Some(Bytes { kind: AccessKind::Read, address, size });
        let access = finding::Access { label: "from".into(), bytes, ..self.party(call, lane) };
        let what = memory.as_ref().map_or("memory".into(), |it| format!("{} memory", it.kind));
        let new = tag((&kernel, call.number, &what, memory.as_ref().map(|it| it.size)));
        let reader = (self.job.number, self.group());
        self.job.unset.name(new, Origin { kernel, access, memory, what, reader });
        self.state.borrow_mut().tags.insert(key, new);
        new
    }

    pub(super) fn read_shadow(&self, call: &Call<'_>, pieces: &[Piece]) {
        let size = extent(pieces);
        call.clear_answers();
        call.runs_of(size, |run| {
            let has_unset = |shadow: &Shadow| {
                shadow.first_unset(run.address..run.address + run.bytes()).is_some()
            };
            if self.with_home(run.address, run.bytes(), |home| home.shadow().is_some_and(has_unset))
            {
                run.each().for_each(|(lane, address)| self.read_unset(call, pieces, lane, address));
            }
        });
    }

    fn read_unset(&self, call: &Call<'_>, pieces: &[Piece], lane: u64, address: u64) {
        for (index, piece) in pieces.iter().enumerate() {
            let (address, size) = (address.wrapping_add(piece.offset), piece.bytes.into());
            let (bits, kept) = self.with_home(address, size, |home| {
                home.shadow().map_or((0, 0), |shadow| {
                    let tags = shadow.unset_bytes(address..address + size).map(|it| shadow.tag(it));
                    (shadow.unset_bits(address, size), tags.max().unwrap_or(0))
                })
            });
            let is_fresh = bits != 0 && kept == 0;
            let tag = if is_fresh { self.fresh_tag(call, lane, address, size) } else { kept };
            call.answer(2 * index, lane, bits);
            call.answer(2 * index + 1, lane, tag.into());
        }
    }

    pub(super) fn write_shadow(&self, call: &Call<'_>, pieces: &[Piece]) {
        let size = extent(pieces);
        if pieces.iter().map(|piece| u64::from(piece.bytes)).sum::<u64>() == size {
            call.runs_of(size, |run| self.mark_set(run.address, run.bytes()));
        } else {
            for (lane, piece) in
                call.lanes().flat_map(|lane| pieces.iter().map(move |it| (lane, it)))
            {
                self.mark_set(call.operand(0, lane).wrapping_add(piece.offset), piece.bytes.into());
            }
        }
        for (index, piece) in pieces.iter().enumerate().filter(|it| !call.is_zero(2 + 2 * it.0)) {
            for lane in call.lanes() {
                let [bits, tag] = [1, 2].map(|at| call.operand(2 * index + at, lane));
                let address = call.operand(0, lane).wrapping_add(piece.offset);
                let bytes = (address..).zip(bits.to_le_bytes()).take(piece.bytes.into());
                for (address, bits) in bytes.filter(|it| it.1 != 0) {
                    if !self.mark_unset(call, lane, (address, 1), bits, tag as Tag) {
                        break;
                    }
                }
            }
        }
        if self.is_local(call.operand(0, call.first_lane())) {
            self.review_local_memory();
        }
    }

    #[inline]
    pub(crate) fn mark_set(&self, address: u64, size: u64) {
        self.with_home(address, size, |home| _ = home.shadow().inspect(|it| it.set(address, size)));
    }

    /// Returns false if the bytes have no shadow.
    fn mark_unset(
        &self,
        call: &Call<'_>,
        lane: u64,
        (address, size): (u64, u64),
        bits: u8,
        tag: Tag,
    ) -> bool {
        let is_kept = self.with_home(address, size, |home| {
            home.shadow().inspect(|shadow| shadow.unset(address, size, bits, tag));
            if let Home::Device(tracked) = home {
                tracked.note_unset(address);
                let count = self.job.code.artifact.survey.argument_ranges.len();
                self.with_context(|context| {
                    let same = context.ranges[..count]
                        .iter_mut()
                        .filter(|it| it.start == tracked.shadow.start);
                    same.for_each(|range| range.watch |= WATCH_SHADOW);
                });
            }
            home.shadow().is_some()
        });
        if self.is_local(address) {
            self.watch_local_memory(address);
        }
        let is_for_host = |memory| matches!(memory, Memory::Allocation(it) if it.kind != "device");
        if !is_kept && tag & COMPUTED != 0 && self.nearest_shared(address).is_some_and(is_for_host)
        {
            self.report_unset(call, lane, tag, "is stored where the host can read it");
        }
        is_kept
    }

    /// For a copy that the host makes for a work-item.
    pub(crate) fn copy_shadow(&self, call: &Call<'_>, lane: u64, [to, from, size]: [u64; 3]) {
        let runs =
            self.with_home(from, size, |home| home.shadow().map(|it| it.unset_runs(from, size)));
        self.mark_set(to, size);
        for (offset, size, bits, kept) in runs.unwrap_or_default() {
            let tag =
                if kept == 0 { self.fresh_tag(call, lane, from + offset, size) } else { kept };
            self.mark_unset(call, lane, (to + offset, size), bits, tag);
        }
    }

    fn forget_contents(&self, address: u64, size: u64) {
        let own = self.own_shadow.as_ref().filter(|own| own.holds(address, size));
        own.inspect(|own| own.unset(address, size, u8::MAX, 0));
    }

    pub(super) fn unset_variable(&self, call: &Call<'_>) {
        call.runs(|run| self.forget_contents(run.address, run.bytes()));
    }

    pub(super) fn unset_local_memory(&self) {
        for (offset, object) in self.job.local.objects() {
            self.forget_contents(self.arena.at(LOCAL) + offset, object.size);
        }
        self.watch_local_memory(self.arena.at(LOCAL));
    }

    /// The byte at this address is unset.
    fn watch_local_memory(&self, address: u64) {
        let known = &mut self.state.borrow_mut().local_set_below;
        *known = address.min(*known);
        self.with_context(|context| context.ranges[LOCAL_RANGE].watch = WATCH_SHADOW);
    }

    /// Once all of local memory is set, the code need not ask about it.
    fn review_local_memory(&self) {
        let (Some(shadow), known) =
            (&self.own_shadow, &mut self.state.borrow_mut().local_set_below)
        else {
            return;
        };
        let first = self.job.local.objects().iter().find_map(|(offset, object)| {
            let start = self.arena.at(LOCAL) + offset;
            shadow.first_unset(start.max(*known)..start + object.size)
        });
        *known = first.unwrap_or(u64::MAX);
        if first.is_none() {
            self.with_context(|context| context.ranges[LOCAL_RANGE].watch = 0);
        }
    }

    pub(super) fn use_unset(&self, call: &Call<'_>, used: Use) {
        let outcome = match used {
            Use::Branch => "decides a branch",
            Use::Address => "decides an address",
            Use::Atomic => "is used by an atomic operation",
            Use::Print => "is printed",
        };
        call.lanes()
            .for_each(|lane| self.report_unset(call, lane, call.operand(0, lane) as Tag, outcome));
    }

    fn report_unset(&self, call: &Call<'_>, lane: u64, tag: Tag, outcome: &str) {
        let known = self.state.borrow().entries.len();
        self.found(call, 0, Effect::Harmless, || {
            self.job.unset.origin(tag).finding(self.party(call, lane), outcome)
        });
        if let Some(new) = self.state.borrow_mut().entries.get_mut(known) {
            new.unset = Some(tag);
        }
    }
}
