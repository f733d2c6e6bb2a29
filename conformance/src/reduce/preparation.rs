//! Makes a case fit for reducing.

use super::workspace::is_plain_call;
use crate::Case;
use crate::case::{Action, Code, Expect, Step};

/// Leaves the step with one block of expectations: those that hold for the driver under test.
pub fn settle_expectations(step: &mut Step, is_simulator: bool) {
    let pinned = std::mem::take(&mut step.simulator);
    if !is_simulator {
        return;
    }
    if pinned.result.as_ref().is_some_and(|allowed| !allowed.contains(&Code::SUCCESS)) {
        // The rest is about a call that succeeded.
        let Expect { log, log_lacks, log_empty, .. } = std::mem::take(&mut step.expect);
        step.expect = Expect { log, log_lacks, log_empty, ..Expect::default() };
    }
    step.expect = pinned.or(&step.expect);
}

/// Makes the failing step the last. It spells out its result, since a case must expect something
/// whichever other steps are dropped.
pub fn end_at(case: &mut Case, failing: usize) {
    case.steps.truncate(failing + 1);
    if let Some(last) = case.steps.last_mut().filter(|last| last.expect == Expect::default()) {
        last.expect.result = Some(Code::SUCCESS.into());
    }
}

/// The case without the steps of the runtime's model, unless it ends in one of them.
pub fn without_model(case: &Case) -> Option<Case> {
    let is_plain = |step: &Step| match &step.action {
        Action::Launch(launch) => launch.program.is_none(),
        action => is_plain_call(action),
    };
    let mut plain = case.steps.last().is_some_and(is_plain).then(|| case.clone())?;
    plain.steps.retain(is_plain);
    Case::parse(&plain.to_yaml(), &plain.path).is_ok().then_some(plain)
}

/// A launch from a program, as a launch from the last module in `calls` that has its kernel.
pub fn launch_on_module(step: &Step, calls: &[Step]) -> Option<Step> {
    let mut step = step.clone();
    let Action::Launch(launch) = &mut step.action else { return None };
    launch.program = None;
    launch.module =
        calls.iter().rev().find_map(|call| match (&call.action, &call.expect.kernels) {
            (Action::Create(create), Some(kernels)) if kernels.contains(&launch.kernel) => {
                Some(create.name.clone())
            }
            _ => None,
        });
    Some(step)
}
