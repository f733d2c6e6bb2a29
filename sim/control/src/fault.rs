//! Makes chosen API calls fail.

use std::fmt;
use std::num::NonZeroU64;
use std::str::FromStr;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

const DEVICE_LOST: u32 = 0x7000_0001;

/// `CALL:N:CODE`: a process's Nth call of a function gives CODE and does nothing. `N+` also fails
/// every later call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    call: String,
    nth: NonZeroU64,
    onwards: bool,
    code: u32,
}

#[derive(Debug, thiserror::Error)]
pub enum FaultError {
    #[error("`{0}` is not CALL:N:CODE, such as zeModuleCreate:1:OUT_OF_DEVICE_MEMORY")]
    Shape(String),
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
        let nth = count.strip_suffix('+').unwrap_or(count);
        Ok(Self {
            call: call.to_owned(),
            nth: nth.parse().map_err(|_| FaultError::Count(count.to_owned()))?,
            onwards: count.ends_with('+'),
            code: error_code(code).ok_or_else(|| FaultError::Code(code.to_owned()))?,
        })
    }
}

fn error_code(text: &str) -> Option<u32> {
    u32::from_str_radix(text.strip_prefix("0x")?, 16).ok().filter(|&code| code != 0)
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { call, nth, onwards, code } = self;
        write!(formatter, "{call}:{nth}{}:{code:#x}", if *onwards { "+" } else { "" })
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

    /// The `ze_result_t` to return instead of making this call, if it must fail.
    pub fn intercept(&self, call: &str) -> Option<u32> {
        let mut injected = None;
        for (fault, calls) in self.faults.iter().filter(|(fault, _)| fault.call == call) {
            if fault.strikes(calls.fetch_add(1, Relaxed) + 1) {
                injected.get_or_insert(fault.code);
            }
        }
        if injected == Some(DEVICE_LOST) {
            self.device_lost.store(true, Relaxed);
        }
        injected.or((self.device_lost.load(Relaxed) && needs_device(call)).then_some(DEVICE_LOST))
    }
}

/// A lost device stays lost, but a program can still ask for properties and release what it holds.
fn needs_device(call: &str) -> bool {
    ["Append", "Execute", "Synchronize", "Status", "MemAlloc", "Create"]
        .iter()
        .any(|kind| call.contains(kind))
}
