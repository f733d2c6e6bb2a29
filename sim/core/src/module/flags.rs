//! Build flags.

use std::collections::BTreeSet;
use std::fmt;

/// Makes the imports of exported functions count at once, as those of kernels do.
pub(super) const LIBRARY: &str = "-library-compilation";
pub(super) const GLOBAL_ADDRESSES: &str = "-ze-take-global-address";

/// The specification's flags, then those that runtimes pass to Intel's driver. Apart from
/// [`LIBRARY`] they ask for what the simulator always does, or tune hardware that it lacks.
const KNOWN: &[&str] = &[
    "-g",
    "-ze-opt-disable",
    "-ze-opt-greater-than-4GB-buffer-required",
    "-ze-opt-has-buffer-offset-arg",
    "-ze-opt-large-register-file",
    "-ze-opt-level",
    "-ze-opt-level=0",
    "-ze-opt-level=1",
    "-ze-opt-level=2",
    LIBRARY,
    GLOBAL_ADDRESSES,
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-opt-disable",
    "-ze-fp32-correctly-rounded-divide-sqrt",
    "-ze-intel-enable-auto-large-GRF-mode",
    "-vc-codegen",
    "-disable-finalizer-msg",
    "-doubleGRF",
];

/// The known flags of all of a module's inputs.
#[derive(Default)]
pub(super) struct Flags(BTreeSet<&'static str>);

impl Flags {
    /// Adds the flags in `text`, and returns those that it does not know.
    pub fn add<'a>(&mut self, text: &'a str) -> Vec<&'a str> {
        let words = text.split(|c: char| c == ',' || c.is_whitespace()).filter(|w| !w.is_empty());
        let known = |word: &str| KNOWN.iter().copied().find(|flag| *flag == word);
        self.0.extend(words.clone().filter_map(known));
        words.filter(|word| known(word).is_none()).collect()
    }

    pub fn has(&self, flag: &str) -> bool {
        self.0.contains(flag)
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.0.iter().copied()).join(" "))
    }
}
