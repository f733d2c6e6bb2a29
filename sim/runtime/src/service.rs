//! The one call by which compiled code reaches the host.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::time::Instant;

use zesim_contract::{Action, Context, Signature, limits};
use zesim_control::finding::{Access, Place};
use zesim_control::{Check, Finding};

use crate::job::{build_failure, destroyed_module};
use crate::ledger::Effect;
use crate::operands::Call;
use crate::worker::Worker;
use crate::{printf, routines};

/// The most that a report quotes of a kernel's string.
const QUOTED_BYTES: u64 = 1024;

/// When a kernel first read the clock.
static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);

pub(crate) fn internal(what: &str) -> Finding {
    Finding::error(Check::Internal, format!("a fault in zesim: {what}"))
}

/// Serves a request of the code that starts at `code`. To end the launch, it sets the stop flag.
///
/// # Safety
///
/// `context` must be that of a running worker, on its thread.
pub(crate) unsafe extern "C" fn service(
    context: *mut Context,
    number: u32,
    code: usize,
    stack: usize,
) {
    // SAFETY: a worker puts its address in its context before it runs any code.
    let (worker, mask) = unsafe { (&*((*context).worker as *const Worker<'_>), (*context).mask) };
    // Nothing can unwind through generated code.
    let served = catch_unwind(AssertUnwindSafe(|| {
        let callee;
        let artifact = if code == worker.job.code.address(0) {
            &worker.job.code.artifact
        } else {
            callee = worker.with_code(code, |code, _| code.clone()).expect("only loaded code runs");
            &callee.artifact
        };
        let call = Call {
            request: &artifact.requests[number as usize],
            number,
            arena: worker.arena,
            mask,
            stack,
        };
        worker.serve(&call);
        if worker.is_stopped() && !matches!(call.site().action, Action::Untangle) {
            worker.note_stop(|| worker.party(&call, call.first_lane()));
        }
    }));
    if served.is_err() {
        worker.found_at((0, 0), Effect::Fatal, || internal("the host's side of a kernel failed"));
    }
}

impl Worker<'_> {
    #[inline]
    fn serve(&self, call: &Call<'_>) {
        match &call.site().action {
            Action::Bounds { access, cache } => self.check_bounds(call, access, *cache),
            Action::Probe(probe) => self.probe(call, probe),
            Action::Compute(routine) => routines::compute(*routine, call),
            Action::Measure => {
                call.lanes().for_each(|lane| {
                    call.answer(0, lane, self.readable_bytes(lane, call.operand(0, lane)))
                });
            }
            Action::Resolve(signature) => match self.callee(call.operand(0, 0), signature) {
                Ok(code) => call.answer(0, 0, code as u64),
                Err(finding) => self.fail(call, *finding),
            },
            Action::Copy => call.lanes().for_each(|lane| {
                let [to, from, size] = call.operands(lane);
                if self.job.checks(Check::Uninit) {
                    self.copy_shadow(call, lane, [to, from, size]);
                }
                // SAFETY: both accesses have had the checks that the launch asked for.
                unsafe { libc::memmove(to as _, from as _, size as usize) };
            }),
            Action::Clear => call.lanes().for_each(|lane| {
                let [to, size] = call.operands(lane);
                if self.job.checks(Check::Uninit) {
                    self.mark_set(to, size);
                }
                // SAFETY: this is one of the work-item's own variables.
                unsafe { (to as *mut u8).write_bytes(0, size as usize) };
            }),
            Action::Print(kinds) => call.lanes().for_each(|lane| {
                // SAFETY: each pointer comes with the bytes that the checks found readable there.
                let (answer, fits) = unsafe { printf::print(kinds, call, lane) };
                if !fits {
                    self.bad_format(call, lane, || self.string(lane, call.operand(0, lane)));
                }
                call.answer(0, lane, answer);
            }),
            Action::Assertion => _ = call.lanes().all(|lane| self.assertion(call, lane)),
            Action::PartialCut(cuts) => self.note_partial_cut(call, cuts),
            Action::Image(action) => self.serve_image(call, *action),
            Action::MeetGroups => self.meet_groups(call),
            Action::Untangle => self.untangle(),
            Action::Count { .. } => self.count(call),
            Action::Clock => {
                let now = EPOCH.elapsed().as_nanos() as u64 + 1;
                call.lanes().for_each(|lane| call.answer(0, lane, now));
            }
            Action::Stopped => {}
            Action::Unreachable => {
                self.fail(call, Finding::error(Check::Unreachable, "unreachable code reached"))
            }
            Action::Exit => {
                let finding =
                    Finding::error(Check::Assert, "the kernel has called __devicelib_exit");
                self.fail(
                    call,
                    finding.with_note("cause", "a device sanitizer does so when it finds a fault"),
                );
            }
            Action::LanesLost => {
                self.fail(call, internal("work-items have neither finished nor been reported"))
            }
            Action::Overflow => {
                let (calls, variables) = (limits::CALL_STACK_BYTES, limits::PRIVATE_BYTES);
                let limit =
                    format!("{calls} bytes for nested calls, and {variables} for their variables");
                self.fail(
                    call,
                    Finding::error(Check::Stack, "stack overflow").with_note("limit", limit),
                );
            }
        }
    }

    /// If no fault of this worker's has stopped it, the time limit has, or another worker's fault.
    pub(crate) fn note_stop(&self, party: impl FnOnce() -> Access) {
        if self.state.borrow().entries.iter().any(|entry| entry.stops) {
            return;
        }
        let limit = self.job.launch.timeout.unwrap_or_default().as_secs_f64();
        let finding = Finding::error(Check::Timeout, format!("time limit of {limit} s exceeded"))
            .with_access(party());
        let entry = self.job.ledger.judge(self.job.launch, finding, Effect::Fatal, u64::MAX);
        self.state.borrow_mut().entries.push(entry);
    }

    /// Prints the line that devices print. Returns whether the launch goes on.
    fn assertion(&self, call: &Call<'_>, lane: u64) -> bool {
        let [text, file, line, function] = call.operands(lane);
        let [text, file, function] =
            [text, file, function].map(|address| self.string(lane, address));
        let item = self.work_item(self.bundle().first_item + lane);
        let [global, local] = [item.global, item.local].map(|[x, y, z]| format!("[{x},{y},{z}]"));
        let message = format!(
            "{file}:{line}: {function}: global id: {global}, local id: {local} Assertion `{text}` failed.\n"
        );
        _ = std::io::stderr().write_all(message.as_bytes());
        !self.job.checks(Check::Assert)
            || self.found(call, line, Effect::Unsafe, || {
                let mut party = self.party(call, lane);
                let own = Place::new(file, line);
                party.places.retain(|place| {
                    !(place.line == line
                        && (place.file.ends_with(&own.file) || own.file.ends_with(&place.file)))
                });
                party.places.insert(0, own);
                Finding::error(Check::Assert, format!("assertion `{text}` failed"))
                    .with_access(party)
            })
    }

    fn string(&self, lane: u64, address: u64) -> String {
        let readable = self.readable_bytes(lane, address).min(QUOTED_BYTES);
        // SAFETY: these bytes lie in a live allocation or variable.
        let bytes =
            (address..address + readable).map(|at| unsafe { (at as *const u8).read_volatile() });
        String::from_utf8_lossy(&bytes.take_while(|&byte| byte != 0).collect::<Vec<_>>())
            .into_owned()
    }

    /// The code behind a function pointer.
    fn callee(&self, pointer: u64, signature: &Signature) -> Result<usize, Box<Finding>> {
        let refusal = |why: &str| {
            Box::new(
                Finding::error(Check::Bounds, format!("call through {why}"))
                    .with_note("pointer", format!("{pointer:#x}")),
            )
        };
        if !self.state.borrow().callees.contains_key(&pointer) {
            let found = self
                .job
                .residents
                .at(pointer)
                .and_then(|it| Some((it.storage().function_at(pointer)?, it)));
            let (index, program) = found.ok_or_else(|| {
                refusal(if pointer == 0 { "a null pointer" } else { "a wild pointer" })
            })?;
            let code =
                program.function(index, self.job.code.artifact.variant).map_err(build_failure)?;
            code.owners()
                .ok_or_else(destroyed_module)?
                .into_iter()
                .for_each(|owner| self.keep_alive(owner));
            self.name_variables(&code.artifact);
            self.state.borrow_mut().callees.insert(pointer, code);
        }
        let code = &self.state.borrow().callees[&pointer];
        if code.artifact.signature != *signature {
            return Err(refusal("a pointer to a function of another type"));
        }
        Ok(code.address(code.artifact.entry))
    }
}
