//! The ways to make a recorded launch smaller. What it must leave is learnt anew after each.

use crate::Case;
use crate::case::{Action, Pointer, Replay};

type Drops<'a> = &'a mut dyn FnMut() -> bool;

pub fn replays(case: &mut Case) -> impl Iterator<Item = &mut Replay> {
    case.steps.iter_mut().filter_map(|step| match &mut step.action {
        Action::Replay(replay) => Some(replay),
        _ => None,
    })
}

/// Each site halves a size, so that a run of them takes it down to 1.
fn halve(size: usize, least: usize, drops: Drops) -> usize {
    let halvings = (size / least).max(1).ilog2();
    size.div_ceil(1 << (0..halvings).filter(|_| drops()).count()).next_multiple_of(least).min(size)
}

pub fn work_items(case: &mut Case, drops: Drops) {
    for Replay { groups, group, offset, .. } in replays(case) {
        for size in groups.iter_mut().chain(group) {
            *size = halve(*size as usize, 1, drops) as u32;
        }
        if *offset != [0; 3] && drops() {
            *offset = [0; 3];
        }
    }
}

/// An argument that pointed at a buffer which is dropped becomes null.
pub fn buffers(case: &mut Case, drops: Drops) {
    for replay in replays(case) {
        let is_dropped = Vec::from_iter(replay.buffers.iter().map(|_| drops()));
        let mut args = std::mem::take(&mut replay.args);
        for bytes in args.iter_mut().filter_map(|argument| argument.bytes.as_mut()) {
            for Pointer { at, buffer, .. } in replay.pointers(&bytes.0, &replay.addresses()) {
                if is_dropped[buffer] {
                    bytes.0[at..][..8].fill(0);
                }
            }
        }
        replay.args = args;
        let mut is_dropped = is_dropped.into_iter();
        replay.buffers.retain(|_| is_dropped.next() == Some(false));
    }
}

pub fn buffer_tails(case: &mut Case, drops: Drops) {
    for buffer in replays(case).flat_map(|replay| &mut replay.buffers) {
        buffer.size = halve(buffer.size, 4, drops);
    }
}
