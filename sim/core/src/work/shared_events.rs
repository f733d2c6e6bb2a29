//! Events whose state is in a file that other processes map.

use super::event::{Event, EventTraits, Kind};
use crate::error::{Error, ErrorKind, Result, require};
use crate::memory::{SharedFile, Ticket};
use crate::platform::Platform;
use crate::schedule::Remote;
use crate::time::Span;
use memmap2::MmapRaw;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

/// The state, and the start and end of the command.
type Words = [AtomicU64; 3];

const UNSET: u64 = 0;
const SET: u64 = 1;
const FAILED: u64 = 2;

pub struct SharedEvents {
    file: SharedFile,
    mapping: MmapRaw,
}

struct Cell {
    events: Arc<SharedEvents>,
    index: usize,
}

impl SharedEvents {
    pub fn new(count: u32) -> Result<Arc<Self>> {
        let file = SharedFile::new(u64::from(count) * size_of::<Words>() as u64);
        file.and_then(Self::map).map_err(|error| {
            Error::new(ErrorKind::OutOfHostMemory, format!("cannot share the events: {error}"))
        })
    }

    pub fn open(ticket: Ticket) -> Result<Arc<Self>> {
        SharedFile::open(ticket).and_then(SharedFile::if_ours).and_then(Self::map).map_err(
            |error| {
                Error::new(ErrorKind::InvalidArgument, format!("cannot open the events: {error}"))
            },
        )
    }

    fn map(file: SharedFile) -> io::Result<Arc<Self>> {
        Ok(Arc::new(Self { mapping: MmapRaw::map_raw(file.file()?)?, file }))
    }

    pub fn ticket(&self) -> Ticket {
        self.file.ticket()
    }

    pub fn count(&self) -> u32 {
        (self.mapping.len() / size_of::<Words>()) as u32
    }

    /// The plain event of that index.
    pub fn event(
        self: Arc<Self>,
        platform: Arc<Platform>,
        traits: EventTraits,
        index: u32,
    ) -> Result<Event> {
        Ok(Event::remote(platform, Kind::Plain, traits, self.cell(index)?))
    }

    /// A counter-based event that stands for what [`Event::share`] was called on.
    pub fn follower(
        self: Arc<Self>,
        platform: Arc<Platform>,
        traits: EventTraits,
    ) -> Result<Event> {
        Ok(Event::remote(platform, Kind::CounterBased, traits, self.cell(0)?))
    }

    fn cell(self: Arc<Self>, index: u32) -> Result<Cell> {
        require!(index < self.count(), InvalidArgument, "there is no shared event {index}");
        Ok(Cell { events: self, index: index as usize })
    }
}

impl Event {
    /// A file that is set by the command that the event stands for now.
    pub fn share(&self) -> Result<Arc<SharedEvents>> {
        let events = SharedEvents::new(1)?;
        self.platform.scheduler.mirror(&self.slot().signal(), Arc::new(events.clone().cell(0)?));
        Ok(events)
    }
}

impl Cell {
    fn words(&self) -> &Words {
        // SAFETY: the index is within the mapping, which is aligned and holds only atomics.
        unsafe { &*self.events.mapping.as_ptr().cast::<Words>().add(self.index) }
    }
}

impl Remote for Cell {
    fn read(&self) -> Result<Option<Span>> {
        let [state, start, end] = self.words().each_ref().map(|word| word.load(SeqCst));
        require!(
            state != FAILED,
            DeviceLost,
            "the command that was to signal a shared event failed"
        );
        Ok((state != UNSET).then_some(Span { start, end }))
    }

    fn set(&self, span: Option<Span>) {
        let [state, start, end] = self.words();
        if let Some(span) = span {
            start.store(span.start, SeqCst);
            end.store(span.end, SeqCst);
        }
        state.store(if span.is_some() { SET } else { FAILED }, SeqCst);
    }

    fn reset(&self) {
        self.words()[0].store(UNSET, SeqCst);
    }
}
