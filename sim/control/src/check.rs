//! The names of the checks, and the set of those that are on.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

macro_rules! checks {
    ($($(#[$meta:meta])* $variant:ident $name:literal,)*) => {
        /// What made a finding: a check that can be switched, or a failure that ends the work anyway.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize)]
        pub enum Check {
            $($(#[$meta])* #[serde(rename = $name)] $variant,)*
        }

        impl Check {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

checks! {
    Bounds "bounds",
    Barrier "barrier",
    Assert "assert",
    Call "call",
    Race "race",
    Uninit "uninit",
    Align "align",
    Order "order",
    Host "host",
    Usage "usage",
    Leak "leak",
    /// A kernel ran, or a wait that nothing can satisfy lasted, beyond the time limit.
    Timeout "timeout",
    Unreachable "unreachable",
    /// Calls nest too deeply, or private memory is used up.
    Stack "stack",
    /// A kernel could not be compiled.
    Build "build",
    /// The arguments or the range do not suit the kernel.
    Launch "launch",
    /// The process cannot use the driver, as with a loader that is too old.
    Setup "setup",
    /// A bug in zesim itself.
    Internal "internal",
    /// From a summary that was stored before findings named their checks.
    #[default]
    Unnamed "unnamed",
}

impl Check {
    pub fn can_be_switched(self) -> bool {
        self <= Self::Leak
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The checks that are on. As text, it is a list of changes to the default set.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Checks(u32);

#[derive(Clone, Debug, thiserror::Error)]
#[error("`{0}` is not a check; there are {names}, `all` and `none`", names = Checks::ALL.names(", "))]
pub struct UnknownCheck(String);

impl Checks {
    pub const NONE: Self = Self(0);
    pub const DEFAULT: Self =
        Self::NONE.with(Check::Bounds).with(Check::Barrier).with(Check::Assert).with(Check::Call);
    pub const ALL: Self = Self((2 << Check::Leak as u32) - 1);

    /// Those that cannot be switched are always on.
    pub const fn has(self, check: Check) -> bool {
        (self.0 | !Self::ALL.0) & 1 << check as u32 != 0
    }

    pub const fn with(self, check: Check) -> Self {
        Self(self.0 | 1 << check as u32 & Self::ALL.0)
    }

    pub const fn without(self, check: Check) -> Self {
        Self(self.0 & !(1 << check as u32))
    }

    pub const fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn iter(self) -> impl Iterator<Item = Check> {
        Check::ALL.iter().copied().filter(move |&check| check.can_be_switched() && self.has(check))
    }

    /// Applies a list such as `all,-leak` from left to right. `0` is `none`, and `1` the defaults.
    pub fn changed_by(self, list: &str) -> Result<Self, UnknownCheck> {
        let mut terms = list.split(',').map(str::trim).filter(|term| !term.is_empty());
        terms.try_fold(self, |checks, term| {
            let named = |name: &str| {
                let found = Self::ALL.iter().find(|check| check.name() == name);
                found.ok_or_else(|| UnknownCheck(term.to_owned()))
            };
            Ok(match (term, term.strip_prefix('-')) {
                ("0" | "none" | "-all", _) => Self::NONE,
                ("1", _) => Self::DEFAULT,
                ("all", _) => Self::ALL,
                (_, Some(name)) => checks.without(named(name)?),
                (name, None) => checks.with(named(name)?),
            })
        })
    }

    fn names(self, separator: &str) -> String {
        Vec::from_iter(self.iter().map(Check::name)).join(separator)
    }
}

impl Default for Checks {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl FromIterator<Check> for Checks {
    fn from_iter<I: IntoIterator<Item = Check>>(checks: I) -> Self {
        checks.into_iter().fold(Self::NONE, Self::with)
    }
}

impl FromStr for Checks {
    type Err = UnknownCheck;

    fn from_str(list: &str) -> Result<Self, UnknownCheck> {
        Self::DEFAULT.changed_by(list)
    }
}

impl fmt::Display for Checks {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::NONE => f.write_str("0"),
            Self::DEFAULT => f.write_str("1"),
            Self::ALL => f.write_str("all"),
            _ => write!(f, "none,{}", self.names(",")),
        }
    }
}

impl fmt::Debug for Checks {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case("", "bounds barrier assert call")]
    #[case("1", "bounds barrier assert call")]
    #[case("0", "")]
    #[case("race, order", "bounds barrier assert call race order")]
    #[case("all,-leak", "bounds barrier assert call race uninit align order host usage")]
    #[case("-leak,all,-call", "bounds barrier assert race uninit align order host usage leak")]
    #[case("race,none,leak", "leak")]
    fn a_list_changes_the_defaults_from_left_to_right(#[case] list: &str, #[case] on: &str) {
        let checks: Checks = list.parse().unwrap();
        assert_eq!(checks.names(" "), on);
        assert_eq!(checks.to_string().parse::<Checks>().unwrap(), checks);
    }

    #[rstest]
    fn only_checks_can_be_switched(#[values("races", "-timeout", "--race", "off")] term: &str) {
        let message = term.parse::<Checks>().unwrap_err().to_string();
        assert!(message.starts_with(&format!("`{term}` is not a check; there are bounds, ")));
        assert!(Checks::NONE.has(Check::Timeout));
    }
}
