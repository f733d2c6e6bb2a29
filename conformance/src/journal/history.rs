//! A journal's entries, with each call joined to its outcome.

use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use zesim_control::journal::{Call, CallId, Entry, Outcome, Report};

#[derive(Default)]
pub struct History {
    pub calls: Vec<ModuleCall>,
    pub reports: Vec<Report>,
    pub injected: Vec<Injected>,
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
        let mut created = 0;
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
                Entry::Injected { call, result } => {
                    history.injected.push(Injected { call, result });
                }
            }
        }
        history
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
