//! The `leak` check: what the program made and never released, grouped by where it was made.

use super::allocation::Source;
use super::state::Memory;
use crate::stack::{Caller, Stack};
use std::collections::BTreeMap;
use zesim_control::finding::{Access, Place};
use zesim_control::{Check, Finding};

/// By the files and the lines that made them, and by what they are.
#[derive(Default)]
pub struct Leaks(BTreeMap<(Vec<(String, u64)>, String), Group>);

struct Group {
    places: Vec<Place>,
    count: u64,
    bytes: u64,
}

impl Leaks {
    /// Counts a handle, unless a runtime made it.
    pub fn add_handle(&mut self, noun: &str, made: &Stack) {
        if made.caller() == Caller::Program {
            self.add(noun.into(), made, 0);
        }
    }

    fn add(&mut self, noun: String, made: &Stack, bytes: u64) {
        let places = made.places();
        let lines = places.iter().map(|place| (place.file.clone(), place.line)).collect();
        let group = self.0.entry((lines, noun));
        let group = group.or_insert(Group { places, count: 0, bytes: 0 });
        (group.count, group.bytes) = (group.count + 1, group.bytes + bytes);
    }

    /// The largest first.
    pub fn findings(self) -> impl Iterator<Item = Finding> {
        let mut groups = Vec::from_iter(self.0);
        groups.sort_by_key(|(_, group)| std::cmp::Reverse((group.bytes, group.count)));
        groups.into_iter().map(|((_, noun), Group { places, count, bytes })| {
            let plural = if count == 1 { "" } else { "s" };
            let summary = match bytes {
                0 => format!("leak of {count} {noun}{plural}"),
                _ => format!("leak of {bytes} bytes in {count} {noun}{plural}"),
            };
            let made = Access { label: "made".into(), places, ..Access::default() };
            Finding::error(Check::Leak, summary).at_site(noun).with_access(made)
        })
    }
}

/// Whether the program asked for the memory, and not a runtime for its own ends.
fn is_the_programs(made: &Stack) -> bool {
    let Caller::Runtime(function) = made.caller() else { return true };
    let name = zesim_spirv::demangle(function).to_string();
    // Many functions have an allocator among their parameters or template arguments.
    let name = name.split(['(', '<']).next().unwrap_or_default();
    let name = name.rsplit("::").next().unwrap_or_default().to_lowercase();
    let asks = ["malloc", "aligned_alloc", "alignedalloc", "pitched_alloc", "reserve_virtual_mem"];
    asks.iter().any(|start| name.starts_with(start))
        || name.starts_with("omp_") && name.contains("alloc")
        || name == "async_malloc"
}

impl Memory {
    /// Reports the live allocations of a context that is ending, or of all contexts.
    pub fn report_leaks(&self, context: Option<u64>) {
        if !self.checks.has(Check::Leak) {
            return;
        }
        let table = self.table.read();
        let live = table.live(context).filter_map(|entry| Some((entry.info, entry.made.clone()?)));
        let live = Vec::from_iter(live);
        drop(table);
        let mut leaks = Leaks::default();
        for (info, made) in live.iter().filter(|(_, made)| is_the_programs(made)) {
            let noun = match info.source {
                Source::Allocated | Source::Borrowed => format!("{} allocation", info.kind.name()),
                Source::Opened => "opened IPC handle".into(),
                Source::Reserved => "reservation".into(),
                // Its handle is counted.
                Source::Image => continue,
            };
            leaks.add(noun, made, info.size as u64);
        }
        leaks.findings().for_each(&self.report);
    }
}
