//! What must come of a step.

use super::{Code, Constant, ModuleCounts, OneOrMany};
use crate::manager::{Call, Errc, FalseError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

macro_rules! expectations {
    ($($(#[$doc:meta])* $key:ident: $value:ty,)*) => {
        /// What must come of a step. Each kind of step understands some of these keys.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields, expecting = "a map such as `{result: SUCCESS}`")]
        pub struct Expect {
            $($(#[$doc])*
            #[serde(default, skip_serializing_if = "Option::is_none")]
            pub $key: Option<$value>,)*
        }

        impl Expect {
            /// The keys that are given.
            pub(crate) fn keys(&self) -> Vec<&'static str> {
                let keys = [$(self.$key.as_ref().map(|_| stringify!($key))),*];
                keys.into_iter().flatten().collect()
            }

            /// These expectations, and `others` for the keys that these lack.
            pub fn or(&self, others: &Self) -> Self {
                Self { $($key: self.$key.as_ref().or(others.$key.as_ref()).cloned(),)* }
            }
        }
    };
}

expectations! {
    /// The result codes that are allowed; SUCCESS by default.
    result: OneOrMany<Code>,
    /// Text that the log must hold. A call without a log has the driver's last error description.
    log: OneOrMany<String>,
    /// Text that the log must not hold.
    log_lacks: OneOrMany<String>,
    /// Whether the log is empty.
    log_empty: bool,
    /// Whether the module reports `ZE_MODULE_PROPERTY_FLAG_IMPORTS`.
    imports: bool,
    /// All the kernels' names, in any order. Each must be creatable, unless `imports` is true.
    kernels: Vec<String>,
    /// The kernels' names, in the order in which the driver gives them.
    order: Vec<String>,
    /// The size or count that the call reports.
    size: usize,
    /// The text that the call writes.
    text: String,
    /// 32-bit constants that the native binary must hold.
    markers: Vec<u32>,
    /// A module whose native binary must be the same.
    same_as: String,
    /// The `sycl::errc` of the exception that a SYCL program would catch.
    error: Errc,
    /// The known false error that mode `link` must give. The step is then taken as in mode `build`.
    false_error: FalseError,
    /// The runtime's calls to its adapter.
    calls: Vec<Call>,
    modules: ModuleCounts,
    /// The symbols that nothing defines and that the error names, in any order.
    unresolved: Vec<String>,
    /// The archive members whose images are linked.
    members: Vec<String>,
    /// Some text from each warning about kernels that are left out.
    warnings: Vec<String>,
    /// The values of specialization constants that the bundle knows.
    constants: Vec<Constant>,
}
