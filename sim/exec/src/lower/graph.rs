//! The functions that a kernel can reach, across linked programs.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::error::{Result, error};
use crate::image::{Function, Id};
use crate::program::Loaded;

pub(crate) struct Node {
    pub(crate) program: Arc<Loaded>,
    index: usize,
    /// Whether it reaches a barrier or group operation.
    pub(super) synchronises: bool,
    callees: FxHashMap<Id, Result<usize>>,
    callers: Vec<usize>,
}

impl Node {
    fn new(program: Arc<Loaded>, index: usize) -> Self {
        Self { program, index, synchronises: false, callees: <_>::default(), callers: Vec::new() }
    }

    pub(crate) fn function(&self) -> &Function {
        &self.program.image.functions[self.index]
    }

    pub(super) fn callee(&self, id: Id) -> Result<usize> {
        self.callees.get(&id).cloned().unwrap_or_else(|| Err(error!("%{id} is not a function")))
    }
}

/// The root comes first.
pub(crate) fn reachable(program: &Arc<Loaded>, root: usize) -> Vec<Node> {
    let mut nodes = vec![Node::new(program.clone(), root)];
    let mut known = FxHashMap::from_iter([((Arc::as_ptr(program), root), 0)]);
    let mut caller = 0;
    while caller < nodes.len() {
        let program = nodes[caller].program.clone();
        for &id in &program.image.functions[nodes[caller].index].callees {
            let callee = resolve(&program, id).map(|(owner, index)| {
                let callee = *known.entry((Arc::as_ptr(&owner), index)).or_insert(nodes.len());
                if callee == nodes.len() {
                    nodes.push(Node::new(owner, index));
                }
                nodes[callee].callers.push(caller);
                callee
            });
            nodes[caller].callees.insert(id, callee);
        }
        caller += 1;
    }
    let mut pending: Vec<_> =
        (0..nodes.len()).filter(|&at| nodes[at].function().cuts > 0).collect();
    while let Some(at) = pending.pop() {
        nodes[at].synchronises = true;
        pending.append(&mut nodes[at].callers);
    }
    nodes
}

/// An import that nothing defines stays a declaration, which may be a built-in.
fn resolve(program: &Arc<Loaded>, id: Id) -> Result<(Arc<Loaded>, usize)> {
    let declared = program.image.function_index(id)?;
    match program.definition(id) {
        Ok((owner, id)) => owner.image.function_index(id).map(|index| (owner, index)),
        Err(_) if program.image.functions[declared].built_in.is_some() => {
            Ok((program.clone(), declared))
        }
        Err(error) => Err(error),
    }
}
