//! The catalogue of real drivers' bugs that the simulator can imitate.

use std::fmt;
use std::str::FromStr;

macro_rules! quirks {
    ($($variant:ident $name:literal $rules:tt $effect:literal)*) => {
        /// One bug of a real driver.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Quirk {
            $(#[doc = $effect] $variant,)*
        }

        impl Quirk {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The suite's rules that a driver with this bug breaks.
            pub fn rules(self) -> &'static [&'static str] {
                match self { $(Self::$variant => &$rules,)* }
            }

            pub fn effect(self) -> &'static str {
                match self { $(Self::$variant => $effect,)* }
            }
        }
    };
}

quirks! {
    OneInputCrashes "one-input-crashes" ["prog-count-1"]
        "a program descriptor with one input crashes"
    OuterInputValidated "outer-input-validated" ["prog-outer-input-null"]
        "the outer descriptor's ignored input and size are validated"
    OuterFlagsApplied "outer-flags-applied" ["prog-outer-flags-ignored"]
        "the outer descriptor's ignored flags are applied"
    ConstantsLeak "constants-leak" ["prog-const-leaks", "prog-const-same-id"]
        "one input's specialization constants apply to all inputs"
    FlagsJoined "flags-joined" ["prog-flags-joined"]
        "the inputs' flags are joined without a space"
    SilentDuplicate "silent-duplicate" ["link-duplicate-fn", "link-duplicate-var", "link-duplicate-kernel"]
        "a symbol defined twice fails with an empty log"
    MixedVersionsRefused "mixed-versions-refused" ["link-versions-differ"]
        "inputs of different SPIR-V versions do not link"
    FailedLinkKeepsKernels "failed-link-keeps-kernels" ["dyn-failure-transitive"]
        "a failed dynamic link leaves kernels creatable"
    ExportsNeedFlag "exports-need-flag" ["dyn-needs-flag", "dyn-var-needs-flag"]
        "exports link dynamically only if built with an undocumented flag"
    EmptyListCrashes "empty-list-crashes" ["prog-count-0", "dyn-empty-list"]
        "an empty list of inputs or modules crashes"
    BadSpirvExits "bad-spirv-exits" ["create-garbage", "create-big-endian", "create-broken-body"]
        "malformed SPIR-V ends the process in silence"
    UnknownStructureRefused "unknown-structure-refused" ["create-unknown-pnext"]
        "an unknown structure chained to the module descriptor is an error"
    PseudoKernelListed "pseudo-kernel-listed" ["names-pseudo-kernel"]
        "a module with symbols lists a kernel that it does not have"
    KernelTakesDebugName "kernel-takes-debug-name" ["kernel-debug-name"]
        "a kernel is named by its OpName, not by its entry point"
    StaleFunctionPointer "stale-function-pointer" ["fnptr-stale-output"]
        "an unknown function is found if the output is not null on entry"
    WrongGlobalError "wrong-global-error" ["global-unknown"]
        "an unknown global gives INVALID_ARGUMENT"
    WrongNativeError "wrong-native-error" ["native-invalid"]
        "an invalid native binary gives MODULE_BUILD_FAILURE"
    DebugNameHidesExport "debug-name-hides-export" ["link-debug-name-clash"]
        "an export is lost if an earlier private function has its name as a debug name"
    QueuesWaitTogether "queues-wait-together" ["queue-independent"]
        "a wait for a queue is one for all of its device's queues"
    EmptyCopyNoSignal "empty-copy-no-signal" ["list-empty-copy"]
        "a copy of no bytes does not signal its event"
    ForeignFenceAccepted "foreign-fence-accepted" ["fence-other-queue"]
        "a queue accepts the fence of another"
    MapsOnlyAtStart "maps-only-at-start" ["virtual-several"]
        "memory can be mapped only at the start of a reservation"
    OneLayerCopied "one-layer-copied" ["image-array"]
        "a copy of a whole array of images moves only its first layer"
    IpcNeedsDescriptor "ipc-needs-descriptor" ["ipc-by-value"]
        "an IPC handle opens only where its descriptor has been passed on"
    OpenedPoolEmpty "opened-pool-empty" ["ipc-event-signal", "ipc-event-wait"]
        "a pool that is opened by IPC handle has room for no event"
}

impl fmt::Display for Quirk {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("there is no quirk `{0}`; `zesim quirks` lists them")]
pub struct UnknownQuirk(String);

impl FromStr for Quirk {
    type Err = UnknownQuirk;

    fn from_str(name: &str) -> Result<Self, UnknownQuirk> {
        let found = Self::ALL.iter().find(|quirk| quirk.name() == name);
        found.copied().ok_or_else(|| UnknownQuirk(name.to_owned()))
    }
}

/// The quirks that are switched on. As text, their names joined by commas.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Quirks(u64);

impl Quirks {
    pub fn has(self, quirk: Quirk) -> bool {
        self.0 & 1 << quirk as u32 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn iter(self) -> impl Iterator<Item = Quirk> {
        Quirk::ALL.iter().copied().filter(move |&quirk| self.has(quirk))
    }
}

impl FromIterator<Quirk> for Quirks {
    fn from_iter<I: IntoIterator<Item = Quirk>>(quirks: I) -> Self {
        Self(quirks.into_iter().fold(0, |bits, quirk| bits | 1 << quirk as u32))
    }
}

impl FromStr for Quirks {
    type Err = UnknownQuirk;

    fn from_str(list: &str) -> Result<Self, UnknownQuirk> {
        list.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::parse).collect()
    }
}

impl fmt::Display for Quirks {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.iter().map(Quirk::name).collect::<Vec<_>>().join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_survives_the_environment() {
        let all: Quirks = Quirk::ALL.iter().copied().collect();
        assert_eq!(all.to_string().parse::<Quirks>().unwrap(), all);

        let typed: Quirks = " flags-joined, constants-leak,".parse().unwrap();
        assert_eq!(Vec::from_iter(typed.iter()), [Quirk::ConstantsLeak, Quirk::FlagsJoined]);
    }

    #[test]
    fn an_unknown_name_is_named() {
        let error = "flags-joined,nope".parse::<Quirks>().unwrap_err();
        assert_eq!(error.to_string(), "there is no quirk `nope`; `zesim quirks` lists them");
    }
}
