//! What an address belongs to.

use zesim_contract::context::{FRAME_HEADER, LOCAL};
use zesim_contract::{Frame, Space, distance};
use zesim_control::finding;

use crate::launch::Allocation;
use crate::worker::{Memory, Worker};

/// An access this close to an allocation, or to zero, is taken to have been meant for it.
pub(crate) const NEAR: u64 = 1 << 16;
const RECENT: usize = 16;

impl Memory {
    #[inline]
    pub(crate) fn bounds(&self) -> (u64, u64) {
        match self {
            Self::Allocation(allocation) => (allocation.address, allocation.size),
            Self::Object(start, object) | Self::Private(start, object, _) => (*start, object.size),
        }
    }

    pub(crate) fn is_freed(&self) -> bool {
        matches!(self, Self::Allocation(Allocation { freed: true, .. }))
    }

    pub(crate) fn is_constant(&self) -> bool {
        match self {
            Self::Allocation(allocation) => allocation.read_only,
            Self::Object(_, object) | Self::Private(_, object, _) => {
                object.space == Space::Constant
            }
        }
    }

    /// The bytes from `address` to the end; none if it is outside.
    #[inline]
    pub(crate) fn left(&self, address: u64) -> u64 {
        let (start, size) = self.bounds();
        size.saturating_sub(address.wrapping_sub(start))
    }

    pub(crate) fn describe(&self) -> finding::Allocation {
        let ((address, size), freed) = (self.bounds(), self.is_freed());
        let (kind, name) = match self {
            Self::Allocation(allocation) => (allocation.kind, None),
            Self::Object(_, object) | Self::Private(_, object, _) => {
                let kind = match object.space {
                    Space::Global => "global",
                    Space::Constant => "constant",
                    Space::Local => "local",
                    Space::Private | Space::Argument => "private",
                };
                (kind, object.name.as_deref().map(|name| zesim_spirv::demangle(name).to_string()))
            }
        };
        finding::Allocation { address, size, kind: kind.into(), freed, name, places: Vec::new() }
    }
}

fn in_frame(frame: &Frame, start: u64, lane: u64, address: u64) -> Option<Memory> {
    let stride = frame.variables.size();
    let (start, object) = frame.variables.nearest(start + FRAME_HEADER + lane * stride, address)?;
    Some(Memory::Private(start, object.clone(), stride))
}

impl Worker<'_> {
    /// The allocation or variable at or near an address, for a lane of the bundle in hand.
    pub(crate) fn nearest(&self, lane: u64, address: u64) -> Option<Memory> {
        let (frames, top, end) = self.with_context(|it| (it.frames, it.stack_top, it.stack_end));
        if (frames..self.stack).contains(&address) {
            let own =
                in_frame(&self.job.code.artifact.frames[0], self.bundle().frame, lane, address);
            let is_outside = own.as_ref().is_none_or(|it| it.left(address) == 0);
            return is_outside.then(|| self.of_leader(address)).flatten().or(own);
        }
        if !(self.stack..end).contains(&address) {
            return self.nearest_shared(address);
        }
        let mut start = self.stack;
        while start < top {
            // SAFETY: each frame starts with these two words, which no checked access can reach.
            let [code, index] = unsafe { (start as *const [usize; 2]).read() };
            let (bytes, memory) = self.with_code(code, |code, _| {
                let frame = &code.artifact.frames[index];
                (
                    frame.bytes,
                    (address < start + frame.bytes).then(|| in_frame(frame, start, lane, address)),
                )
            })?;
            if let Some(memory) = memory {
                return memory;
            }
            start += bytes;
        }
        None
    }

    /// In SYCL's hierarchical kernels, all work-items read variables of the first through pointers.
    fn of_leader(&self, address: u64) -> Option<Memory> {
        let artifact = &self.job.code.artifact;
        let (start, object) =
            artifact.frames[0].variables.nearest(self.frames + FRAME_HEADER, address)?;
        let memory = Memory::Object(start, object.clone());
        // Without a barrier the pointer cannot have been handed over.
        (!artifact.cuts.is_empty() && memory.left(address) > 0).then_some(memory)
    }

    /// The same, but for private memory.
    pub(crate) fn nearest_shared(&self, address: u64) -> Option<Memory> {
        let local = self.arena.at(LOCAL);
        if (local..self.with_context(|context| context.frames)).contains(&address) {
            let (start, object) = self.job.local.nearest(local, address)?;
            return Some(Memory::Object(start, object.clone()));
        }
        if let Some(memory) =
            self.state.borrow().recent.iter().find(|memory| memory.left(address) > 0)
        {
            return Some(memory.clone());
        }
        let allocation = self.job.launch.allocations.nearest(address).map(Memory::Allocation);
        let memory = match allocation {
            Some(memory) if memory.left(address) > 0 => memory,
            _ => self.nearest_variable(address).or(allocation)?,
        };
        let recent = &mut self.state.borrow_mut().recent;
        recent.truncate(RECENT - 1);
        recent.insert(0, memory.clone());
        let (start, size) = memory.bounds();
        (distance(address, start, size) <= NEAR).then_some(memory)
    }

    fn nearest_variable(&self, address: u64) -> Option<Memory> {
        let program = self.job.residents.at(address)?;
        let memory = program
            .storage()
            .nearest(address)
            .map(|(start, object)| Memory::Object(start, object.clone()));
        self.keep_alive(program);
        memory
    }

    /// The memory that a pointer from the host leads into, and that accesses through it must keep to.
    pub(crate) fn of_argument(&self, base: u64) -> Option<Memory> {
        let is_whole = |memory: &Memory| !matches!(memory, Memory::Allocation(it) if it.part);
        self.nearest_shared(base).filter(|memory| memory.left(base) > 0 && is_whole(memory))
    }

    pub(crate) fn readable_bytes(&self, lane: u64, address: u64) -> u64 {
        self.nearest(lane, address)
            .filter(|memory| !memory.is_freed())
            .map_or(0, |memory| memory.left(address))
    }
}
