//! Modules, build logs and kernel look-up.

mod create;
mod descriptor;
mod link;
mod log;
mod query;

pub(crate) use create::*;
pub(crate) use link::*;
pub(crate) use log::*;
pub(crate) use query::*;

use crate::{Result, state};
use std::ffi::CString;
use std::sync::Arc;
use zesim_abi::{ze_context_handle_t, ze_result_t};
use zesim_control::Quirks;
use zesim_control::journal::{Call, CallId, Journal, Outcome};

pub(crate) struct Module {
    core: Arc<zesim_core::Module>,
    context: ze_context_handle_t,
    /// `zeModuleGetKernelNames` hands out pointers to these.
    kernel_names: Vec<CString>,
    /// The call that created it, if module calls go to a journal.
    origin: Option<CallId>,
}

fn active_quirks() -> Result<Quirks> {
    Ok(state::driver()?.platform.settings.quirks)
}

/// A call that is in the journal before it is made, so that a crash in it leaves a trace.
struct Journalled(Option<(&'static Journal, CallId)>);

impl Journalled {
    fn begin(describe: impl FnOnce(&Journal) -> Option<Call>) -> Result<Self> {
        let journal = state::driver()?.platform.journal.as_deref();
        let journal = journal.filter(|journal| journal.options().module_calls);
        Ok(Self(journal.and_then(|journal| Some((journal, journal.begin(describe(journal)?))))))
    }

    fn id(&self) -> Option<CallId> {
        self.0.map(|(_, id)| id)
    }

    fn end<T>(self, result: &Result<T>, details: impl FnOnce() -> Outcome) {
        if let Some((journal, id)) = self.0 {
            let code = result.as_ref().map_or_else(|error| error.code, |_| ze_result_t::SUCCESS);
            journal.end(id, Outcome { result: code.to_string(), ..details() });
        }
    }
}
