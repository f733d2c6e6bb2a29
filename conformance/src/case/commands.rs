//! The steps that make queues, lists, events and fences, and run commands with them.

use super::forms::{arguments, is_default};
use super::{Hex, ImageCopy, Launch, MemoryCopy, OneOrMany};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

arguments! {
    /// `zeCommandQueueCreate`, in the device's first compute group.
    Queue("a map", name: String) {
        device: usize,
        /// Its commands end within the call that submits them.
        synchronous: bool,
    }

    /// `zeCommandListCreate` or `zeCommandListCreateImmediate`, in the same group.
    List("a map", name: String) {
        device: usize,
        immediate: bool,
        in_order: bool,
        /// For an immediate list: its commands end within the call that appends them.
        synchronous: bool,
    }

    /// `zeEventPoolCreate` of a pool that the host can see, and `zeEventCreate` at each index.
    Pool("a map",
        name: String,
        /// The names of its events.
        events: Vec<String>
    ) {
        /// A `peer` may open it.
        ipc: bool,
        /// Its events are counter-based, for both kinds of list.
        counter_based: bool,
    }

    /// `zeFenceCreate`.
    Fence("a map", name: String, queue: String) {
        signalled: bool,
    }

    /// Appends one command to a list. With none, it only waits for events or signals one.
    Append("a map", list: String) {
        /// The events that it waits for.
        after: OneOrMany<String>,
        /// The event that it signals.
        signal: Option<String>,
        copy: Option<MemoryCopy>,
        fill: Option<Fill>,
        /// Its arguments cannot have an `expect`; `read` their buffers afterwards.
        launch: Option<Box<Launch>>,
        copy_image: Option<ImageCopy>,
        barrier: bool,
        /// An event to reset.
        reset: Option<String>,
    }

    /// `zeCommandListAppendMemoryFill`.
    Fill("a map",
        buffer: String,
        pattern: Hex,
        /// In bytes, like the offset.
        size: usize
    ) {
        offset: isize,
    }

    /// `zeCommandQueueExecuteCommandLists`. It closes the lists that are open, and does not wait.
    Execute("a map", queue: String, lists: OneOrMany<String>) {
        fence: Option<String>,
    }

    /// Waits on the host for a queue, an immediate list, an event or a fence.
    Wait("a map", object: String) {
        /// After this the result is NOT_READY; 10,000 by default.
        milliseconds: Option<u32>,
    }

    /// The object that the call is about.
    Subject("a map", object: String) {}
}

impl List {
    pub(crate) fn regular(device: usize) -> Self {
        Self { name: String::new(), device, immediate: false, in_order: false, synchronous: false }
    }
}

impl Append {
    /// How many commands are given.
    pub(super) fn commands(&self) -> usize {
        let Self { copy, fill, launch, copy_image, barrier, reset, .. } = self;
        let given = [copy.is_some(), fill.is_some(), launch.is_some(), copy_image.is_some()];
        given.into_iter().chain([*barrier, reset.is_some()]).filter(|it| *it).count()
    }
}
