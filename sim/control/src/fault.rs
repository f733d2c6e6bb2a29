//! Makes chosen API calls fail.

use std::fmt;
use std::num::NonZeroU64;
use std::str::FromStr;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use zesim_abi::ze_result_t;

/// `CALL:N:CODE`: a process's Nth call of a function gives CODE and does nothing. `N+` also fails
/// every later call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    call: String,
    nth: NonZeroU64,
    onwards: bool,
    code: ze_result_t,
}

#[derive(Debug, thiserror::Error)]
pub enum FaultError {
    #[error("`{0}` is not CALL:N:CODE, such as zeModuleCreate:1:OUT_OF_DEVICE_MEMORY")]
    Shape(String),
    #[error("`{0}` is not a Level Zero function{hint}", hint = nearest_call(.0))]
    Call(String),
    #[error("`{0}` is not a count: 1 is the first call, and 3+ is the third and all later ones")]
    Count(String),
    #[error("`{0}` is not an error code, such as OUT_OF_DEVICE_MEMORY, DEVICE_LOST or 0x70000003")]
    Code(String),
}

impl Fault {
    pub fn call(&self) -> &str {
        &self.call
    }

    fn strikes(&self, count: u64) -> bool {
        count == self.nth.get() || self.onwards && count > self.nth.get()
    }
}

impl FromStr for Fault {
    type Err = FaultError;

    fn from_str(text: &str) -> Result<Self, FaultError> {
        let [call, count, code] = text.split(':').map(str::trim).collect::<Vec<_>>()[..] else {
            return Err(FaultError::Shape(text.to_owned()));
        };
        if !zesim_abi::slots().any(|slot| slot.name == call) {
            return Err(FaultError::Call(call.to_owned()));
        }
        let nth = count.strip_suffix('+').unwrap_or(count);
        Ok(Self {
            call: call.to_owned(),
            nth: nth.parse().map_err(|_| FaultError::Count(count.to_owned()))?,
            onwards: count.ends_with('+'),
            code: error_code(code).ok_or_else(|| FaultError::Code(code.to_owned()))?,
        })
    }
}

fn error_code(text: &str) -> Option<ze_result_t> {
    let number = || u32::from_str_radix(text.strip_prefix("0x")?, 16).ok().map(ze_result_t);
    let code = ze_result_t::from_name(&text.to_uppercase()).or_else(number)?;
    (code != ze_result_t::SUCCESS).then_some(code)
}

fn nearest_call(typed: &str) -> String {
    let names = zesim_abi::slots().map(|slot| slot.name);
    let nearest = names.min_by_key(|name| strsim::levenshtein(typed, name));
    nearest.map(|name| format!("; the nearest is `{name}`")).unwrap_or_default()
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { call, nth, onwards, code } = self;
        write!(formatter, "{call}:{nth}{}:{code}", if *onwards { "+" } else { "" })
    }
}

/// Counts a process's calls and says which must fail.
#[derive(Debug, Default)]
pub struct Injector {
    faults: Vec<(Fault, AtomicU64)>,
    device_lost: AtomicBool,
}

impl Injector {
    pub fn new(faults: impl IntoIterator<Item = Fault>) -> Self {
        let faults = faults.into_iter().map(|fault| (fault, AtomicU64::new(0))).collect();
        Self { faults, device_lost: AtomicBool::new(false) }
    }

    /// What to return instead of making this call, if it must fail.
    pub fn intercept(&self, call: &str) -> Option<ze_result_t> {
        let mut injected = None;
        for (fault, calls) in self.faults.iter().filter(|(fault, _)| fault.call == call) {
            if fault.strikes(calls.fetch_add(1, Relaxed) + 1) {
                injected.get_or_insert(fault.code);
            }
        }
        if injected == Some(ze_result_t::DEVICE_LOST) {
            self.device_lost.store(true, Relaxed);
        }
        let lost = self.device_lost.load(Relaxed) && needs_device(call);
        injected.or(lost.then_some(ze_result_t::DEVICE_LOST))
    }
}

/// A lost device stays lost, but a program can still ask for properties and release what it holds.
fn needs_device(call: &str) -> bool {
    ["Append", "Execute", "Synchronize", "Status", "MemAlloc", "Create"]
        .iter()
        .any(|kind| call.contains(kind))
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    fn injector(faults: &[&str]) -> Injector {
        Injector::new(faults.iter().map(|fault| fault.parse().unwrap()))
    }

    #[rstest]
    #[case(&["zeMemFree:2:UNKNOWN"], [false, true, false, false])]
    #[case(&["zeMemFree:3+:UNKNOWN"], [false, false, true, true])]
    #[case(&["zeMemFree:1:UNKNOWN", "zeMemFree:3:UNKNOWN"], [true, false, true, false])]
    #[case(&["zeInit:1:UNKNOWN"], [false; 4])]
    fn the_chosen_calls_fail(#[case] faults: &[&str], #[case] expected: [bool; 4]) {
        let injector = injector(faults);
        assert_eq!([(); 4].map(|()| injector.intercept("zeMemFree").is_some()), expected);
    }

    #[test]
    fn a_lost_device_stays_lost_but_can_be_cleaned_up() {
        let injector = injector(&["zeCommandListAppendLaunchKernel:1:DEVICE_LOST"]);
        assert_eq!(injector.intercept("zeEventHostSynchronize"), None);
        for call in ["zeCommandListAppendLaunchKernel", "zeEventHostSynchronize", "zeModuleCreate"]
        {
            assert_eq!(injector.intercept(call), Some(ze_result_t::DEVICE_LOST), "{call}");
        }
        assert_eq!(injector.intercept("zeMemFree"), None);
    }

    #[rstest]
    fn a_code_has_several_spellings(
        #[values("DEVICE_LOST", "device_lost", "ZE_RESULT_ERROR_DEVICE_LOST", "0x70000001")]
        code: &str,
    ) {
        let fault: Fault = format!("zeInit:2+:{code}").parse().unwrap();
        assert_eq!(fault.to_string(), "zeInit:2+:DEVICE_LOST");
    }

    #[rstest]
    #[case("zeInit:1", "is not CALL:N:CODE")]
    #[case("ModuleCreate:1:UNKNOWN", "the nearest is `zeModuleCreate`")]
    #[case("zeInit:0:UNKNOWN", "`0` is not a count")]
    #[case("zeInit:1:OOM", "`OOM` is not an error code")]
    #[case("zeInit:1:SUCCESS", "`SUCCESS` is not an error code")]
    fn a_mistake_is_named(#[case] text: &str, #[case] expected: &str) {
        let message = text.parse::<Fault>().unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
