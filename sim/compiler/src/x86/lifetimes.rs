//! Where each virtual register is defined and used, as positions in the order of the blocks.

use super::machine::{Code, Virtual};

/// Further than any use within a loop.
const AFTER_LOOP: u32 = 1 << 26;

pub(super) struct Lifetimes {
    /// Each block's parameters, its instructions, and then its end have a position each.
    pub(super) block_starts: Vec<u32>,
    /// From its definition, or the first edge that sets it, to where it can no longer be used.
    pub(super) spans: Vec<(u32, u32)>,
    defined: Vec<u32>,
    uses: Vec<u32>,
    first_use: Vec<u32>,
    /// The parameter that each is passed to.
    pub(super) destinations: Vec<Option<Virtual>>,
}

fn each_use(code: &Code, starts: &[u32], mut visit: impl FnMut(usize, Virtual, u32)) {
    for (index, (block, &start)) in code.blocks.iter().zip(starts).enumerate() {
        for (position, inst) in (start + 1..).zip(&block.insts) {
            inst.uses.iter().for_each(|&used| visit(index, used, position));
        }
        let passed = block.edges.iter().flat_map(|edge| &edge.args);
        let at_end = block.branch.iter().flat_map(|branch| &branch.1).chain(passed);
        at_end.for_each(|&used| visit(index, used, starts[index + 1] - 1));
    }
}

impl Lifetimes {
    pub(super) fn new(code: &Code) -> Self {
        let count = code.virtuals.len();
        let (mut starts, mut defined) = (vec![1], vec![0; count]);
        for block in &code.blocks {
            let start = starts[starts.len() - 1];
            block.params.iter().for_each(|&param| defined[param] = start);
            for (position, inst) in (start + 1..).zip(&block.insts) {
                inst.result.into_iter().for_each(|result| defined[result] = position);
            }
            starts.push(start + block.insts.len() as u32 + 2);
        }
        let mut first_use = vec![0; count + 1];
        each_use(code, &starts, |_, used, _| first_use[used + 1] += 1);
        (0..count).for_each(|index| first_use[index + 1] += first_use[index]);

        let (mut next, mut uses) = (first_use.clone(), vec![0; first_use[count] as usize]);
        let mut spans: Vec<_> = defined.iter().map(|&position| (position, position)).collect();
        let (mut open_loops, mut entered) = (Vec::<(u32, u32)>::new(), 0);
        each_use(code, &starts, |block, used, position| {
            for header in entered..=block {
                open_loops.retain(|&(_, end)| end >= starts[header]);
                open_loops.extend(
                    code.blocks[header].loop_end.map(|last| (starts[header], starts[last + 1] - 1)),
                );
            }
            entered = block + 1;
            uses[next[used] as usize] = position;
            next[used] += 1;
            // A value from outside a loop is needed again in the next turn.
            let outermost = open_loops.iter().find(|&&(start, _)| start > defined[used]);
            spans[used].1 = spans[used].1.max(outermost.map_or(position, |&(_, end)| end + 1));
        });

        let mut destinations = vec![None; count];
        for (index, block) in code.blocks.iter().enumerate() {
            for edge in &block.edges {
                for (&param, &arg) in code.blocks[edge.to].params.iter().zip(&edge.args) {
                    destinations[arg] = Some(param);
                    spans[param].0 = spans[param].0.min(starts[index + 1] - 1);
                }
            }
        }
        Self { block_starts: starts, spans, defined, uses, first_use, destinations }
    }

    /// How far from `position` the next use is, going round the innermost open loop if need be.
    pub(super) fn distance(
        &self,
        value: Virtual,
        position: u32,
        open_loop: Option<(u32, u32)>,
    ) -> u32 {
        let uses = &self.uses[self.first_use[value] as usize..self.first_use[value + 1] as usize];
        let next_from = |start: u32| uses.get(uses.partition_point(|&it| it < start)).copied();
        let Some((start, end)) = open_loop else {
            return next_from(position).map_or(u32::MAX, |next| next - position);
        };
        match (next_from(position), next_from(start)) {
            (Some(next), _) if next <= end => next - position,
            (_, Some(again)) if again <= end && self.defined[value] < start => {
                end - position + again - start
            }
            (next, _) => next.map_or(u32::MAX, |next| AFTER_LOOP + next - position),
        }
    }

    pub(super) fn is_defined_before(&self, value: Virtual, position: u32) -> bool {
        self.defined[value] < position
    }
}
