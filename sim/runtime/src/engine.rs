//! The one owner of what outlasts a launch: threads, their memory, and the list of programs.

use std::sync::Arc;

use zesim_control::{Check, Finding};

use crate::arena::Arenas;
use crate::code::{Code, Resident, Residents};
use crate::job::Job;
use crate::launch::{Launch, Outcome};
use crate::per_process::PerProcess;
use crate::pool::{self, Pool};
use crate::run;
use crate::stop::Watchdog;
use crate::storage::{Storage, Variable};
use crate::unset::UnsetMemory;

/// A forked child has none of the threads, and may find any lock taken, so it makes these anew.
#[derive(Default)]
struct Threads {
    pool: Pool,
    watchdog: Watchdog,
    arenas: Arenas,
}

#[derive(Default)]
pub struct Engine {
    pub unset: UnsetMemory,
    residents: Residents,
    threads: PerProcess<Threads>,
}

impl Engine {
    /// Lets kernels reach a program's variables and functions through pointers.
    pub fn admit(&self, program: &Arc<dyn Resident>) {
        self.residents.add(program);
    }

    /// Must be called before an admitted program's storage is dropped.
    pub fn dismiss(&self, storage: &Storage) {
        self.residents.remove(storage);
    }

    /// The variable of any live program that holds `address`.
    pub fn variable_at(&self, address: u64) -> Option<Variable> {
        let program = self.residents.at(address)?;
        let (start, object) = program.storage().nearest(address)?;
        (address.wrapping_sub(start) < object.size)
            .then_some(Variable { address: start, size: object.size })
    }

    /// Runs every work-item, on this thread and the other cores, and waits for them. `code` is
    /// called on a stack that is large enough to compile on.
    ///
    /// # Safety
    ///
    /// The code must be the kernel's, in a variant that suits the processor, the range and the
    /// allocations. With the `bounds` check, the live allocations must be valid memory until this
    /// returns. Without, the kernel may touch any address, and the caller answers for that.
    pub unsafe fn launch(
        &self,
        launch: &Launch<'_>,
        code: impl FnOnce() -> Result<Arc<Code>, String> + Send,
    ) -> Outcome {
        let Threads { pool, watchdog, arenas } = self.threads.get();
        let finished = pool::with_stack(|| {
            let code = crate::float_mode::with_defaults(code).map_err(crate::job::build_failure)?;
            let job = Job::new(launch, &code, &self.residents, &self.unset, pool.threads())?;
            // SAFETY: the caller's promise.
            Ok(unsafe { run::launch(job, pool, watchdog, arenas) })
        });
        let no_thread =
            |cause| Finding::error(Check::Launch, format!("no thread to run on: {cause}")).into();
        let outcome: Result<Outcome, Box<Finding>> =
            finished.unwrap_or_else(|cause| Err(no_thread(cause)));
        outcome.unwrap_or_else(|finding| finding.in_kernel((launch.name)()).into())
    }
}
