//! A journal's entries, with each call joined to its outcome.

use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap, HashSet};
use zesim_control::journal::{Call, CallId, Entry, Launch, LaunchEntry, Memory, Outcome, Report};
use zesim_control::suppression::Origin;

#[derive(Default)]
pub struct History {
    pub calls: Vec<ModuleCall>,
    pub reports: Vec<Report>,
    pub injected: Vec<Injected>,
    pub suppressed: BTreeMap<Origin, u64>,
    pub launches: Vec<Launched>,
    /// How many launches could not be recorded, for each reason.
    pub left_out: BTreeMap<String, usize>,
}

pub struct Launched {
    pub launch: Launch,
    /// How many module calls had begun before it.
    pub position: usize,
    pub module: usize,
    /// For each buffer that is a variable, its module.
    pub variables: Vec<Option<usize>>,
}

pub struct ModuleCall {
    pub process: u32,
    pub call: Call,
    /// The modules that the call creates or uses, counted from 0 in the order of their creation.
    pub modules: Vec<usize>,
    /// None if the process died in the call.
    pub outcome: Option<Outcome>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Injected {
    pub call: String,
    pub result: String,
}

impl History {
    pub fn new(entries: Vec<Entry>) -> Self {
        let mut history = Self::default();
        // An id comes again when a process id does, and then means the newer call.
        let (mut calls, mut modules) = (HashMap::new(), HashMap::<CallId, usize>::new());
        let (mut created, mut refused) = (0, HashSet::new());
        for entry in entries {
            match entry {
                Entry::Began(id, call) => {
                    if let Call::Create { .. } = call {
                        modules.insert(id, created);
                        created += 1;
                    }
                    calls.insert(id, history.calls.len());
                    let used = modules_of(&id, &call).iter().filter_map(|id| modules.get(id));
                    let (process, modules) = (id.process, used.copied().collect());
                    history.calls.push(ModuleCall { process, call, modules, outcome: None });
                }
                Entry::Ended(id, outcome) => {
                    if let Some(&index) = calls.get(&id) {
                        history.calls[index].outcome = Some(outcome);
                    }
                }
                Entry::Report(report) => history.reports.push(report),
                Entry::Suppressed(origin, count) => {
                    *history.suppressed.entry(origin).or_default() += count
                }
                Entry::Launch(LaunchEntry::Launch(launch)) => history.add_launch(launch, &modules),
                Entry::Launch(LaunchEntry::Refused { process, number }) => {
                    _ = refused.insert((process, number))
                }
                Entry::Launch(LaunchEntry::LeftOut(reason)) => {
                    *history.left_out.entry(reason).or_default() += 1
                }
                Entry::Injected { call, result } => {
                    history.injected.push(Injected { call, result });
                }
            }
        }
        history
            .launches
            .retain(|it| !refused.contains(&(it.launch.module.process, it.launch.number)));
        history
    }

    fn add_launch(&mut self, launch: Launch, modules: &HashMap<CallId, usize>) {
        let is_same = |it: &&mut Launched| {
            (it.launch.module, it.launch.number) == (launch.module, launch.number)
        };
        if launch.ended {
            if let Some(begun) = self.launches.iter_mut().rfind(is_same) {
                begun.launch = launch;
            }
        } else if let Some(&module) = modules.get(&launch.module) {
            let variables = launch.buffers.iter().map(|buffer| match &buffer.memory {
                Memory::Variable { module, .. } => modules.get(module).copied(),
                _ => None,
            });
            let (variables, position) = (variables.collect(), self.calls.len());
            self.launches.push(Launched { launch, position, module, variables });
        }
    }
}

fn modules_of<'a>(id: &'a CallId, call: &'a Call) -> &'a [CallId] {
    match call {
        Call::Create { .. } => std::slice::from_ref(id),
        Call::DynamicLink { modules } => modules,
        Call::Kernel { module, .. }
        | Call::Global { module, .. }
        | Call::Function { module, .. } => std::slice::from_ref(module),
    }
}
