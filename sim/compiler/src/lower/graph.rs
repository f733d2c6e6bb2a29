//! The functions that a kernel can reach, across linked modules.

use rustc_hash::FxHashMap;

use crate::decode::{Decoded, Function, Id};
use crate::error::{Result, error};
use crate::link::{Links, definition};

pub(crate) struct Node<'a> {
    pub(crate) module: &'a Decoded,
    /// The module's index among the linked ones, and the function's in the module.
    pub(super) link: usize,
    index: usize,
    /// Whether it reaches a barrier or group operation, and whether an atomic operation.
    pub(super) synchronises: bool,
    pub(super) has_atomics: bool,
    callees: FxHashMap<Id, Result<usize>>,
    callers: Vec<usize>,
}

impl<'a> Node<'a> {
    fn new(links: &'a dyn Links, (link, index): (usize, usize)) -> Self {
        let (synchronises, has_atomics, callees, callers) = Default::default();
        Self {
            module: links.module(link),
            link,
            index,
            synchronises,
            has_atomics,
            callees,
            callers,
        }
    }

    pub(crate) fn function(&self) -> &'a Function {
        &self.module.functions[self.index]
    }

    pub(crate) fn label(&self) -> String {
        self.module.function_label(self.function().id)
    }

    /// As a debugger or a profiler shows it.
    pub(crate) fn name(&self) -> String {
        let id = self.function().id;
        self.module.name(id).map_or(format!("%{id}"), |name| zesim_spirv::demangle(&name).into())
    }

    pub(super) fn callee(&self, id: Id) -> Result<usize> {
        self.callees.get(&id).cloned().unwrap_or_else(|| Err(error!("%{id} is not a function")))
    }
}

/// The root, a function of the first module, comes first.
pub(crate) fn reachable(links: &dyn Links, root: usize) -> Vec<Node<'_>> {
    let mut nodes = vec![Node::new(links, (0, root))];
    let mut known = FxHashMap::from_iter([((0, root), 0)]);
    let mut caller = 0;
    while caller < nodes.len() {
        for &id in &nodes[caller].function().callees {
            let callee = resolve(links, nodes[caller].link, id).map(|found| {
                let callee = *known.entry(found).or_insert(nodes.len());
                if callee == nodes.len() {
                    nodes.push(Node::new(links, found));
                }
                nodes[callee].callers.push(caller);
                callee
            });
            nodes[caller].callees.insert(id, callee);
        }
        caller += 1;
    }
    let synchronises = reaching(&nodes, |function| function.group_operations > 0);
    let has_atomics = reaching(&nodes, |function| function.has_atomics);
    for (index, node) in nodes.iter_mut().enumerate() {
        (node.synchronises, node.has_atomics) = (synchronises[index], has_atomics[index]);
    }
    nodes
}

/// For each node, whether it is one of those that `picks` picks, or leads to one.
fn reaching(nodes: &[Node<'_>], picks: impl Fn(&Function) -> bool) -> Vec<bool> {
    let mut reaches = vec![false; nodes.len()];
    let mut pending: Vec<_> = (0..nodes.len()).filter(|&at| picks(nodes[at].function())).collect();
    while let Some(at) = pending.pop() {
        if !std::mem::replace(&mut reaches[at], true) {
            pending.extend(&nodes[at].callers);
        }
    }
    reaches
}

/// Whether the calls have a circle, or one goes through a pointer.
pub(crate) fn may_recurse(nodes: &[Node<'_>]) -> bool {
    let mut open_calls = vec![0usize; nodes.len()];
    nodes.iter().flat_map(|node| &node.callers).for_each(|&caller| open_calls[caller] += 1);
    let mut finished: Vec<_> = (0..nodes.len()).filter(|&at| open_calls[at] == 0).collect();
    while let Some(callee) = finished.pop() {
        for &caller in &nodes[callee].callers {
            open_calls[caller] -= 1;
            finished.extend((open_calls[caller] == 0).then_some(caller));
        }
    }
    open_calls[0] > 0 || nodes.iter().any(|node| node.function().calls_pointer)
}

/// An import that nothing defines stays a declaration, which may be a built-in.
fn resolve(links: &dyn Links, link: usize, id: Id) -> Result<(usize, usize)> {
    let declared = links.module(link).function_index(id)?;
    match definition(links, link, id) {
        Ok((owner, id)) => Ok((owner, links.module(owner).function_index(id)?)),
        Err(_) if links.module(link).functions[declared].built_in.is_some() => Ok((link, declared)),
        Err(error) => Err(error),
    }
}
