//! The state of a watched process, and what happens around each of its calls.

use super::launches::Recorder;
use super::modules::Modules;
use crate::{driver, warn};
use std::fmt::Debug;
use std::io::{self, Write};
use zesim_abi::{Api, NEWEST_VERSION, c_void, ze_result_t};
use zesim_control::Injector;
use zesim_control::journal::Journal;

pub struct Watcher {
    pub next: &'static Api,
    pub journal: &'static Journal,
    pub modules: Modules,
    pub recorder: Option<Recorder>,
    /// Finds our wrapper for a function.
    pub wrapper: fn(&str) -> Option<*const c_void>,
    injector: Injector,
}

impl Watcher {
    pub fn start(wrapper: fn(&str) -> Option<*const c_void>) -> Option<Self> {
        let orders = driver::ORDERS.as_ref()?;
        let journal = Journal::open(&orders.journal);
        let journal = journal.inspect_err(|it| warn(&format!("cannot open the journal: {it}")));
        let journal = Box::leak(Box::new(journal.ok()?));
        zesim_control::attachment::mark(&orders.journal);
        // SAFETY: the addresses are those of the driver's exports of these names.
        let next = unsafe { Api::from_tables(NEWEST_VERSION, driver::getter_address) };
        let next = Box::leak(Box::new(next));
        Some(Self {
            next,
            journal,
            modules: Modules::new(next, journal),
            recorder: orders.launches.as_ref().map(|wanted| Recorder::new(next, journal, wanted)),
            wrapper,
            injector: Injector::new(orders.faults.iter().filter_map(|fault| fault.parse().ok())),
        })
    }

    pub fn pass(
        &self,
        name: &str,
        arguments: &[(&str, &dyn Debug)],
        call: &dyn Fn() -> ze_result_t,
    ) -> ze_result_t {
        // A module that was made to fail still counts, so its hook asks by itself.
        let injected = (name != "zeModuleCreate").then(|| self.injected(name)).flatten();
        let result = injected.unwrap_or_else(call);
        if self.journal.options().trace {
            let shown = arguments.iter().map(|(name, value)| format!("{name}={value:?}"));
            let line = format!("zesim: {name}({}) -> {result}\n", Vec::from_iter(shown).join(", "));
            _ = io::stderr().write_all(line.as_bytes());
        }
        result
    }

    pub fn injected(&self, name: &str) -> Option<ze_result_t> {
        self.injector.intercept(name).inspect(|&code| self.journal.injected(name, code))
    }
}
