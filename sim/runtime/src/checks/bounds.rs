//! `bounds`: judges the accesses that lie outside the range which the code compared them with.

use zesim_contract::context::{ARGUMENTS, LOCAL, Range, SINK, SINK_BYTES};
use zesim_contract::{Access, Provenance};
use zesim_control::finding::{self, Bytes};
use zesim_control::{Check, Finding};

use crate::ledger::Effect;
use crate::memory::NEAR;
use crate::operands::Call;
use crate::report::{bytes_of, phrase};
use crate::worker::{Memory, Worker};

#[derive(Clone, Copy)]
enum Fault {
    OutOfBounds,
    NullPointer,
    WildPointer,
    UseAfterFree,
    ConstantWrite,
}

fn judge(
    access: &Access,
    [address, size, base]: [u64; 3],
    memory: Option<&Memory>,
) -> Option<Fault> {
    Some(match memory {
        None if address.wrapping_add(NEAR) < 2 * NEAR => Fault::NullPointer,
        None if base == 0 && matches!(access.provenance, Provenance::Argument) => {
            Fault::NullPointer
        }
        None => Fault::WildPointer,
        Some(memory) if memory.is_freed() => Fault::UseAfterFree,
        Some(memory) if memory.left(address) < size => Fault::OutOfBounds,
        Some(memory) if access.is_forbidden() || access.kind.writes() && memory.is_constant() => {
            Fault::ConstantWrite
        }
        Some(_) => return None,
    })
}

impl Worker<'_> {
    /// An argument that leads nowhere keeps an empty range, so that each access asks.
    pub(crate) fn fill_argument_ranges(&self) {
        let mut is_lost = false;
        for (index, wanted) in self.job.code.artifact.survey.argument_ranges.iter().enumerate() {
            // SAFETY: the compiler saw a pointer among the arguments there, and they have been copied.
            let base = unsafe {
                ((self.arena.at(ARGUMENTS) + wanted.offset) as *const u64).read_unaligned()
            };
            let memory = self
                .of_argument(base)
                .filter(|it| !(it.is_freed() || wanted.writes && it.is_constant()));
            let (start, size) = memory.map_or((0, 0), |memory| memory.bounds());
            self.with_context(|context| {
                context.ranges[index] = Range { start, size, lane_stride: 0, watch: 0 }
            });
            is_lost |= wanted.writes && size == 0 && base != 0;
        }
        if [Check::Race, Check::Uninit, Check::Order, Check::Usage]
            .into_iter()
            .any(|it| self.job.checks(it))
        {
            self.watch_arguments(is_lost);
        }
    }

    /// The memory that an access is meant for.
    fn intended(&self, access: &Access, lane: u64, address: u64, base: u64) -> Option<Memory> {
        match &access.provenance {
            Provenance::Object(object) => Some(Memory::Object(base, object.clone())),
            Provenance::Argument => self.of_argument(base).or_else(|| self.nearest(lane, address)),
            Provenance::Unknown => self.nearest(lane, address),
        }
    }

    /// Takes the lanes whose access is faulty out of the mask.
    pub(crate) fn check_bounds(&self, call: &Call<'_>, access: &Access, cache: Option<usize>) {
        let mut valid: Option<(u64, u64, Memory)> = None;
        for lane in call.lanes() {
            let operands @ [address, size, base] = call.operands(lane);
            if size == 0
                || valid.as_ref().is_some_and(|it| {
                    it.1 == base
                        && !matches!(it.2, Memory::Private(..))
                        && it.2.left(address) >= size
                })
            {
                continue;
            }
            let memory = self.intended(access, lane, address, base);
            let Some(fault) = judge(access, operands, memory.as_ref()) else {
                valid = memory.map(|memory| (lane, base, memory));
                continue;
            };
            let meant = memory.clone().filter(|_| !matches!(fault, Fault::ConstantWrite));
            let describe = || {
                self.describe_fault(
                    fault,
                    bytes_of(access, address, size),
                    memory,
                    self.party(call, lane),
                )
            };
            if !self.found(call, fault as u64, Effect::Unsafe, describe) {
                return;
            }
            if self.was_suppressed(call, fault as u64)
                && meant.is_some_and(|it| self.can_take_place(&it, access, address, size))
            {
                continue;
            }
            self.with_context(|context| context.mask &= !(1 << lane));
            // SAFETY: the sink lies in this thread's arena.
            unsafe {
                (self.arena.at(SINK) as *mut u8).write_bytes(0, SINK_BYTES.min(size as usize))
            };
        }
        if let (Some(cache), Some((lane, _, memory))) = (cache, valid) {
            self.remember(cache, lane, &memory);
        }
    }

    /// Whether a faulty access can take place, as on a GPU. Left out, a read would lose the bytes
    /// that are still there, and local memory what a kernel keeps past its end.
    fn can_take_place(&self, memory: &Memory, access: &Access, address: u64, size: u64) -> bool {
        let last_local = self.job.local.objects().last().map(|it| self.arena.at(LOCAL) + it.0);
        match memory {
            Memory::Object(start, _) if Some(*start) == last_local => {
                address >= *start && address.saturating_add(size) <= self.frames
            }
            _ if access.kind.writes() || memory.left(address) == 0 => false,
            Memory::Allocation(_) => self.job.launch.allocations.is_readable(address, size),
            // A gap follows each variable.
            _ => size - memory.left(address) <= 16,
        }
    }

    fn remember(&self, cache: usize, lane: u64, memory: &Memory) {
        let (start, size) = memory.bounds();
        let lane_stride = if let Memory::Private(.., stride) = memory { *stride } else { 0 };
        let range = Range { start: start - lane * lane_stride, size, lane_stride, watch: 0 };
        if self.with_context(|context| std::mem::replace(&mut context.ranges[cache], range)).size
            == 0
        {
            self.state.borrow_mut().filled.push(cache);
        }
    }

    fn describe_fault(
        &self,
        fault: Fault,
        bytes: Bytes,
        memory: Option<Memory>,
        party: finding::Access,
    ) -> Finding {
        let what = phrase(bytes);
        let summary = match fault {
            Fault::OutOfBounds => format!("out-of-bounds {what}"),
            Fault::NullPointer => format!("null pointer {what}"),
            Fault::WildPointer => format!("wild pointer {what}"),
            Fault::UseAfterFree => format!("use after free: {what}"),
            Fault::ConstantWrite => format!("{what} to constant memory"),
        };
        let finding = Finding::error(Check::Bounds, summary)
            .with_access(finding::Access { bytes: Some(bytes), ..party });
        match memory {
            Some(memory) => finding.with_allocation(memory.describe()),
            None if self.job.launch.allocations.is_plain_host(bytes.address) => {
                finding.with_advice("this is a plain host pointer (heap, stack or static), which the device cannot use")
            }
            None => finding,
        }
    }
}
