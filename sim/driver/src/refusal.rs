//! Says on standard error why a call was refused. A runtime passes on only a code, or a null pointer.

use crate::state::Driver;
use std::io::{self, Write};
use std::sync::PoisonError;
use zesim_abi::ze_result_t;

const MAX_EXPLAINED: usize = 20;

/// Programs make these calls to find something out, and a refusal is one of the answers.
const QUESTIONS: &[&str] = &[
    "zes",
    "zet",
    "zeInit",
    "zeDriverGetExtensionFunctionAddress",
    "zeKernelCreate",
    "zeMemGetAddressRange",
    "zeModuleGet",
];

/// The program is handed a log of these, or has been told by a report.
const EXPLAINED_ELSEWHERE: &[ze_result_t] = &[
    ze_result_t::DEVICE_LOST,
    ze_result_t::MODULE_BUILD_FAILURE,
    ze_result_t::MODULE_LINK_FAILURE,
];

pub(crate) fn explain(driver: &Driver, call: &str, code: ze_result_t, reason: &str) {
    let is_question = QUESTIONS.iter().any(|start| call.starts_with(start))
        && code != ze_result_t::OUT_OF_DEVICE_MEMORY;
    let Some(reason) = reason.lines().next() else { return };
    if is_question || EXPLAINED_ELSEWHERE.contains(&code) {
        return;
    }
    let line = format!("zesim: note: {call} gave {code}: {reason}\n");
    // A loop that repeats one mistake changes only the numbers.
    let shape = line.split(' ').filter(|word| !word.starts_with(|it: char| it.is_ascii_digit()));
    let mut explained = driver.explained.lock().unwrap_or_else(PoisonError::into_inner);
    if explained.len() < MAX_EXPLAINED && explained.insert(shape.collect()) {
        let _ = io::stderr().write_all(line.as_bytes());
    }
}
