//! Finds the reads of local memory that no write can meet, which `race` need not see.
//!
//! Work-items race on local memory only between the same two barriers of their group. A tile that is
//! filled, then only read until the next barrier, is the common case and the hottest code.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use spirv::MemorySemantics;
use zesim_contract::{Barrier, Provenance, Space};

use crate::ir::{Block, Flow, Function, Op, Value};

/// A set of local variables and buffers. Several may share a bit.
type Places = u64;

enum Event {
    Barrier,
    Read(Value, Places),
    Write(Places),
}

#[derive(PartialEq)]
enum Name {
    Object(*const zesim_contract::Object),
    /// The offset of a kernel's argument, each of which has a buffer of its own.
    Argument(i32),
}

fn places(function: &Function, access: Value, names: &mut Vec<Name>) -> Places {
    let Some(marker) = function.marker(access) else { return 0 };
    let name = match (&marker.access.provenance, function[function[access].args[2]].op) {
        _ if marker.access.space.is_some_and(|space| space != Space::Local) => return 0,
        _ if marker.access.space.is_none() => return Places::MAX,
        (Provenance::Object(object), _) => Name::Object(Arc::as_ptr(object)),
        (Provenance::Argument, Op::Field { offset, .. }) => Name::Argument(offset),
        _ => return Places::MAX,
    };
    let index = names.iter().position(|it| *it == name).unwrap_or_else(|| {
        names.push(name);
        names.len() - 1
    });
    1 << (index % Places::BITS as usize)
}

fn event(function: &Function, value: Value, names: &mut Vec<Name>) -> Option<Event> {
    match function[value].op {
        Op::Barrier(Barrier::WorkGroup, _) => {
            let semantics = function.constant(function[value].args[1])?;
            (semantics & u64::from(MemorySemantics::WORKGROUP_MEMORY.bits()) != 0)
                .then_some(Event::Barrier)
        }
        Op::Call { .. } | Op::CallCode { .. } => Some(Event::Write(Places::MAX)),
        _ => {
            let (access, places) =
                (&function.marker(value)?.access, places(function, value, names));
            if access.kind.writes() {
                return Some(Event::Write(places));
            }
            let is_plain = access.space == Some(Space::Local) && !access.is_atomic;
            is_plain.then_some(Event::Read(value, places))
        }
    }
}

/// What is written from the start of these events up to the next barrier.
fn written(events: &[Event], after: Places) -> Places {
    events.iter().rev().fold(after, |later, event| match event {
        Event::Barrier => 0,
        Event::Read(..) => later,
        Event::Write(places) => later | places,
    })
}

pub(super) fn undisturbed_reads(function: &Function) -> FxHashSet<Value> {
    // An asynchronous copy goes on across barriers, and a callee does not know its interval.
    let markers = &function.tables.markers;
    if !function.tables.is_kernel || markers.iter().any(|it| it.access.is_asynchronous) {
        return FxHashSet::default();
    }
    let (order, mut names) = (Flow::new(function).order, Vec::new());
    let events: Vec<Vec<Event>> = (function.blocks.iter())
        .map(|it| it.insts.iter().filter_map(|&it| event(function, it, &mut names)).collect())
        .collect();

    let mut ahead = vec![0; events.len()];
    let after = |ahead: &Vec<Places>, block: Block| {
        let edges = function.blocks[block].end.edges().iter();
        edges.fold(0, |all, edge| all | ahead[edge.to])
    };
    until_settled(|has_changed| {
        for &block in order.iter().rev() {
            let places = written(&events[block], after(&ahead, block));
            *has_changed |= std::mem::replace(&mut ahead[block], places) != places;
        }
    });

    // Other work-items may take any path from the barrier that opened the interval.
    let (mut around, mut undisturbed) = (vec![0; events.len()], FxHashSet::default());
    around[0] = ahead[0];
    until_settled(|has_changed| {
        undisturbed.clear();
        for &block in &order {
            let mut open = around[block];
            for (index, event) in events[block].iter().enumerate() {
                match *event {
                    Event::Barrier => {
                        let rest = &events[block][index + 1..];
                        let end = rest.iter().position(|it| matches!(it, Event::Barrier));
                        open = written(
                            &rest[..end.map_or(rest.len(), |it| it + 1)],
                            after(&ahead, block),
                        );
                    }
                    Event::Read(access, places) if places & open == 0 => {
                        undisturbed.insert(access);
                    }
                    _ => {}
                }
            }
            for edge in function.blocks[block].end.edges() {
                *has_changed |= open & !around[edge.to] != 0;
                around[edge.to] |= open;
            }
        }
    });
    undisturbed
}

fn until_settled(mut round: impl FnMut(&mut bool)) {
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        round(&mut has_changed);
    }
}
