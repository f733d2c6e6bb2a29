//! Compares what happened with what was expected, and words the difference.

use super::{Session, Stop};
use crate::case::{Code, Expect};
use crate::client::Called;
use crate::manager::CallError;
use crate::{Event, Failure};
use std::fmt::Display;
use zesim_abi::ze_result_t;

/// A list in words: `a, b`, or `none`.
pub(crate) fn listed<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<_> = items.into_iter().map(|it| it.to_string()).collect();
    if items.is_empty() { "none".to_owned() } else { items.join(", ") }
}

impl Session<'_> {
    /// A failure at `key`, a path within the step such as `launch.args.0`.
    pub(crate) fn fail_at(
        &self,
        key: &str,
        subject: impl Display,
        expected: impl Display,
        actual: impl Display,
    ) -> Stop {
        Stop::Fail(Box::new(Failure {
            file: self.case.path.clone(),
            line: self.line(key),
            step: self.step,
            subject: subject.to_string(),
            expected: expected.to_string(),
            actual: actual.to_string(),
            log: self.log.clone(),
        }))
    }

    /// A failure of the expectation `key`, in whichever block holds it.
    pub(crate) fn mismatch(
        &self,
        key: &str,
        subject: impl Display,
        expected: impl Display,
        actual: impl Display,
    ) -> Stop {
        let outer = key.split('.').next().unwrap_or(key);
        let pinned = self.case.steps[self.step].simulator.keys().contains(&outer);
        let block = if pinned && self.client.is_simulator { "simulator" } else { "expect" };
        self.fail_at(&format!("{block}.{key}"), subject, expected, actual)
    }

    /// Checks the expectation `key`, if the step has it.
    pub(crate) fn same<T: PartialEq + Display>(
        &self,
        key: &str,
        subject: impl Display,
        expected: Option<T>,
        actual: T,
    ) -> Result<(), Stop> {
        match expected {
            Some(expected) if expected != actual => {
                Err(self.mismatch(key, subject, expected, actual))
            }
            _ => Ok(()),
        }
    }

    /// Checks the expectation `key`, a set of names.
    pub(crate) fn same_names(
        &self,
        key: &str,
        subject: impl Display,
        expected: Option<&[String]>,
        actual: &[String],
    ) -> Result<(), Stop> {
        self.same(key, subject, expected.map(sorted), sorted(actual))
    }

    /// Takes the value of a call that only serves the step, and so must succeed.
    pub(crate) fn must<T>(&mut self, result: Called<T>) -> Result<T, Stop> {
        result.map_err(|CallError { call, code, log }| {
            self.hear(log);
            self.fail_at("", format_args!("the result of {call}"), "SUCCESS", code)
        })
    }

    /// Checks the result of the step's own call, and its log. An allowed error gives `None`.
    pub(crate) fn settle<T>(
        &mut self,
        call: &str,
        result: Called<T>,
        expect: &Expect,
    ) -> Result<Option<T>, Stop> {
        let (call, code, value) = match result {
            Ok(value) => (call, ze_result_t::SUCCESS, Some(value)),
            Err(error) => {
                self.hear(error.log);
                (error.call, error.code, None)
            }
        };
        self.observe("whether the step succeeds", value.is_some());
        let allowed = expect.result.as_deref().unwrap_or(&[Code::SUCCESS]);
        if !allowed.iter().any(|it| it.allows(code)) {
            let word = |it: &Code| match it {
                Code::AnyError => "any error".to_owned(),
                _ => it.to_string(),
            };
            let allowed = allowed.iter().map(word).collect::<Vec<_>>().join(" or ");
            return Err(self.mismatch(
                "result",
                format_args!("the result of {call}"),
                allowed,
                code,
            ));
        }
        self.check_log(call, expect).map(|()| value)
    }

    fn hear(&mut self, log: String) {
        if log != self.log && !log.is_empty() {
            self.client.tell(Event::Log { text: log.clone() });
            self.log = log;
        }
    }

    pub(crate) fn check_log(&self, call: &str, expect: &Expect) -> Result<(), Stop> {
        let subject = format!("the log of {call}");
        let empty = self.log.trim().is_empty();
        let actual = |otherwise| if empty { "an empty log" } else { otherwise };
        let mut wanted = expect.log.as_deref().unwrap_or_default().iter();
        if let Some(text) = wanted.find(|it| !self.log.contains(*it)) {
            let expected = format!("a log that holds {text:?}");
            return Err(self.mismatch("log", subject, expected, actual("a log without it")));
        }
        let mut unwanted = expect.log_lacks.as_deref().unwrap_or_default().iter();
        if let Some(text) = unwanted.find(|it| self.log.contains(*it)) {
            let expected = format!("a log without {text:?}");
            return Err(self.mismatch("log_lacks", subject, expected, "a log that holds it"));
        }
        let word = |empty| if empty { "an empty log" } else { "a log with some text" };
        self.same("log_empty", subject, expect.log_empty.map(word), word(empty))
    }
}

pub(super) fn sorted(names: &[String]) -> String {
    let mut names: Vec<_> = names.iter().collect();
    names.sort();
    listed(names)
}
