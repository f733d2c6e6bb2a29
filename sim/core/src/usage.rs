//! Reporting a broken rule of the API, for the `usage` check. The call itself goes on.

use crate::lifetime::Lifetime;
use crate::platform::Platform;
use crate::stack::{Caller, Stack};
use zesim_control::finding::Access;
use zesim_control::{Check, Finding, Severity};

impl Platform {
    /// Reports an error if the rule does not hold.
    #[track_caller]
    pub fn demand(&self, holds: bool, summary: impl FnOnce() -> String) {
        if !holds && self.checks(Check::Usage) {
            self.misuse(Finding::error(Check::Usage, summary()));
        }
    }

    /// The same with a warning, for a rule that drivers do not hold programs to.
    #[track_caller]
    pub fn expect(&self, holds: bool, summary: impl FnOnce() -> String) {
        if !holds && self.checks(Check::Usage) {
            self.misuse(Finding::warning(Check::Usage, summary()));
        }
    }

    /// Adds the program's lines. A runtime's harmless habits are not the program's to mend.
    fn misuse(&self, mut finding: Finding) {
        let stack = Stack::capture();
        if finding.is_error() || stack.caller() == Caller::Program {
            finding.accesses.insert(0, Access { places: stack.places(), ..Access::default() });
            self.report(finding);
        }
    }

    /// Reports the use of an object that has been destroyed, or was made from one that has.
    pub fn check_alive(&self, object: &Lifetime) {
        let Some(ended) = object.lineage().find(|it| it.has_ended()) else { return };
        self.demand(false, || match std::ptr::eq(ended, object) {
            true => format!("the {} has been destroyed", object.noun),
            false => format!("the {}'s {} has been destroyed", object.noun, ended.noun),
        });
    }

    /// Reports that an object is `done`, such as "reset", while commands in flight use it.
    pub fn check_idle(&self, object: &Lifetime, done: &str, severity: Severity) {
        let Some(user) = object.user().filter(|_| self.checks(Check::Usage)) else { return };
        let summary = format!("the {} is {done} while it is in flight", object.noun);
        let places = user.origin.as_ref().map(Stack::places).unwrap_or_default();
        let by = Some(user.name.to_string());
        let finding = Finding::error(Check::Usage, summary)
            .with_access(Access { label: "not waited for".into(), by, places, ..Access::default() })
            .with_advice("wait for the fence, the queue or the command's event first");
        self.misuse(Finding { severity, ..finding });
    }

    /// For the call that destroys an object.
    pub fn end(&self, object: &Lifetime, if_in_flight: Severity) {
        self.check_idle(object, "destroyed", if_in_flight);
        object.end();
    }

    /// For an object that must be destroyed after all that were made from it.
    pub fn check_childless(&self, object: &Lifetime, children: &str) {
        self.expect(object.children() == 0, || {
            format!("the {} is destroyed before its {children}", object.noun)
        });
    }
}
