//! The one call by which compiled code reaches the host.

use std::collections::hash_map::Entry;
use std::io::Write;
use std::sync::Arc;

use cranelift_codegen::ir::Signature;

use super::checks::Access;
use super::report::located;
use super::worker::Worker;
use super::{Action, Checked, Context, Outcome, Site, owners};
use crate::compile::Root;
use crate::error::{Fault, FaultKind};
use crate::limits;
use crate::program::Loaded;
use crate::variables::program_at;

/// The most that a report quotes of a kernel's string.
const QUOTED_BYTES: u64 = 1024;

/// Does what `site` says, and leaves an answer in the context or else stops the launch.
///
/// # Safety
///
/// `context` must be that of a running worker, on its thread.
pub(crate) unsafe extern "C" fn service(
    context: *mut Context,
    site: &Site,
    item: usize,
    a: u64,
    b: u64,
    c: u64,
) {
    // SAFETY: a worker puts its address in its context before it runs any code.
    let worker = unsafe { &*(*context).worker.cast::<Worker<'_>>() };
    let blame = |fault| worker.blame(fault, item);
    let answer = match &site.action {
        Action::Access(checked) => {
            worker.check_lanes(checked, Access { item, address: a, size: b, base: c }).map(|()| 0)
        }
        Action::Detour(index) => worker.detour(*index, item).map(|()| 0),
        Action::Unwind => return worker.add_caller(site.place.as_deref()),
        Action::Measure => Ok(worker.readable_bytes(item, a)),
        Action::Resolve(signature) => worker.callee(a, signature).map_err(blame),
        Action::Asserter => return worker.asserter.set(a),
        Action::Assertion => return worker.assertion(item, a, b, c),
        Action::Unreachable => {
            Err(blame(Fault::new(FaultKind::Unreachable, "unreachable code reached".into())))
        }
        Action::Overflow => {
            let (calls, variables) = (limits::CALL_STACK_BYTES, limits::PRIVATE_BYTES);
            let limit =
                format!("{calls} bytes for nested calls, and {variables} for their variables");
            Err(blame(
                Fault::new(FaultKind::StackOverflow, "stack overflow".into()).with("limit", limit),
            ))
        }
    };
    match answer {
        Ok(answer) => worker.with_context(|context| context.answer = answer),
        Err(fault) => worker.fail(located(fault, site.place.as_deref())),
    }
}

impl Worker<'_> {
    /// Code in SIMD lanes asks about the adjacent accesses of several work-items at once.
    fn check_lanes(&self, checked: &Checked, all: Access) -> Outcome {
        let outcome = self.check(checked, all);
        match checked.bytes {
            Some(size) if outcome.is_err() && size < all.size => {
                (0..all.size / size).try_for_each(|lane| {
                    let address = all.address.wrapping_add(lane * size);
                    self.check(
                        checked,
                        Access { item: all.item + lane as usize, address, size, ..all },
                    )
                })
            }
            _ => outcome,
        }
    }

    /// Prints the line that devices print. Only with checks does the launch stop.
    fn assertion(&self, item: usize, text: u64, file: u64, line: u64) {
        let [text, file, function] =
            [text, file, self.asserter.take()].map(|address| self.string(item, address));
        let [global, local, _] = self.ids(item).map(|[x, y, z]| format!("[{x},{y},{z}]"));
        let message = format!(
            "{file}:{line}: {function}: global id: {global}, local id: {local} Assertion `{text}` failed.\n"
        );
        _ = std::io::stderr().write_all(message.as_bytes());
        if self.job.unit.variant.checks {
            let fault = Fault::new(FaultKind::Assertion, format!("assertion `{text}` failed"));
            self.fail(self.blame(fault.with("source", format!("{file}:{line}")), item));
        }
    }

    fn string(&self, item: usize, address: u64) -> String {
        let readable = self.readable_bytes(item, address).min(QUOTED_BYTES);
        // SAFETY: these bytes lie in a live allocation or variable.
        let bytes =
            (address..address + readable).map(|at| unsafe { (at as *const u8).read_volatile() });
        String::from_utf8_lossy(&bytes.take_while(|&byte| byte != 0).collect::<Vec<_>>())
            .into_owned()
    }

    pub(super) fn keep_alive(&self, program: Arc<Loaded>) {
        let programs = &mut *self.programs.borrow_mut();
        if !programs.iter().any(|known| Arc::ptr_eq(known, &program)) {
            programs.push(program);
        }
    }

    /// The code behind a function pointer, which is compiled when it is first called.
    fn callee(&self, pointer: u64, signature: &Signature) -> Outcome<u64> {
        let kind = if pointer == 0 { FaultKind::NullPointer } else { FaultKind::WildPointer };
        let refusal = |why: &str| {
            Fault::new(kind, format!("call through {why}")).with("pointer", format!("{pointer:#x}"))
        };
        let callees = &mut *self.callees.borrow_mut();
        if let Entry::Vacant(vacant) = callees.entry(pointer) {
            let found = program_at(pointer)
                .and_then(|program| Some((program.storage.function_at(pointer)?, program)));
            let (index, program) = found.ok_or_else(|| {
                refusal(if pointer == 0 { "a null pointer" } else { "a wild pointer" })
            })?;
            let unit = program
                .unit(Root::Function(index), self.job.unit.variant)
                .map_err(Fault::of_build)?;
            owners(&unit)?.into_iter().for_each(|owner| self.keep_alive(owner));
            vacant.insert(unit);
        }
        let unit = &callees[&pointer];
        if unit.signature != *signature {
            return Err(refusal("a pointer to a function of another type"));
        }
        Ok(unit.entries[0] as u64)
    }
}
