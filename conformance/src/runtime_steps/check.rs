//! Compares what came of a step with the expectations that only the model's steps have.

use super::{Report, inputs};
use crate::case::{Expect, ModuleCounts};
use crate::manager::{Call, CallError, Creation, Error, FalseError, RuntimeImage};
use serde::Serialize;
use std::collections::BTreeSet;
use zesim_spirv::demangle;

pub(crate) struct Mismatch {
    /// Within `expect`, such as `modules.inputs`.
    pub key: &'static str,
    pub expected: String,
    pub actual: String,
}

type Checked = Result<(), Mismatch>;

impl Expect {
    pub(crate) fn foresees_exception(&self) -> bool {
        self.error.is_some() || self.unresolved.as_ref().is_some_and(|names| !names.is_empty())
    }
}

impl Report {
    /// What forced link alone has spoilt, if anything.
    pub fn false_error(&self, expect: &Expect) -> Option<FalseError> {
        let has_build = |calls: &[Call]| calls.contains(&Call::Build);
        let lost_build = self.trace.forced && expect.calls.as_deref().is_some_and(has_build);
        match &self.error {
            Some(Error::False { kind, .. }) => Some(*kind),
            // The missing call must not excuse a driver that fails on the link path.
            Some(_) if !expect.foresees_exception() && expect.result.is_none() => None,
            _ => lost_build.then_some(FalseError::BuildCallExpected),
        }
    }

    pub fn driver_result(&self) -> Result<(), CallError> {
        if let Some(Error::Driver(failure)) = &self.error { Err(failure.clone()) } else { Ok(()) }
    }

    /// The imports that no input defines and that the failure names. `None` is a failed dynamic
    /// link whose log names none.
    pub fn unresolved(&self) -> Option<BTreeSet<&str>> {
        let log = match &self.error {
            Some(Error::MissingExport(symbol)) => return Some([symbol.as_str()].into()),
            Some(Error::Driver(failure)) if failure.call == "zeModuleDynamicLink" => &failure.log,
            _ => return Some(BTreeSet::new()),
        };
        let images = || self.trace.creations.iter().flat_map(|creation| &creation.inputs);
        let imports = images().flat_map(|image| &image.symbols.imports).map(String::as_str);
        let named: BTreeSet<_> = imports
            .filter(|name| !images().any(|image| image.exports(name)))
            .filter(|name| has_word(log, name) || has_word(log, &demangle(name)))
            .collect();
        Some(named).filter(|named| !named.is_empty())
    }

    /// Whether the step failed or succeeded as it should. The driver's result code is the
    /// caller's to check.
    pub fn check_error(&self, expect: &Expect) -> Checked {
        let actual = self.error.as_ref();
        let holds = match (expect.error, actual) {
            (Some(errc), _) => actual.map(Error::errc) == Some(errc),
            (None, None | Some(Error::Driver(_))) => true,
            (None, Some(error)) => {
                expect.foresees_exception() && matches!(error, Error::MissingExport(_))
            }
        };
        if holds {
            return Ok(());
        }
        let describe = |error: &Error| format!("{}: {error}", show(&error.errc()));
        Err(Mismatch {
            key: "error",
            expected: expect.error.as_ref().map_or_else(|| "no error".into(), show),
            actual: actual.map_or_else(|| "no error".into(), describe),
        })
    }

    pub fn check_unresolved(&self, expect: &Expect) -> Checked {
        let Some(names) = &expect.unresolved else { return Ok(()) };
        let expected: BTreeSet<_> = names.iter().map(String::as_str).collect();
        let Some(actual) = self.unresolved() else {
            let actual = "a failed link, whose log names no missing symbol".into();
            return Err(Mismatch { key: "unresolved", expected: show(&expected), actual });
        };
        same("unresolved", Some(&expected), actual)
    }

    /// What the step chose and called.
    pub fn check_work(&self, expect: &Expect) -> Checked {
        same("members", expect.members.as_ref(), self.members.clone())?;
        self.check_warnings(expect.warnings.as_deref())?;
        same("calls", expect.calls.as_ref(), self.trace.calls.clone())?;
        expect.modules.iter().try_for_each(|counts| self.check_modules(counts))?;
        // Loading the case has checked the values.
        let constants = expect.constants.as_deref().and_then(|it| inputs::constants(it).ok());
        same("constants", constants.as_ref(), self.constants.clone())
    }

    fn check_warnings(&self, expected: Option<&[String]>) -> Checked {
        let Some(parts) = expected else { return Ok(()) };
        let mut pairs = self.warnings.iter().zip(parts);
        if parts.len() == self.warnings.len() && pairs.all(|(text, part)| text.contains(part)) {
            return Ok(());
        }
        Err(Mismatch { key: "warnings", expected: show(&parts), actual: show(&self.warnings) })
    }

    fn check_modules(&self, expect: &ModuleCounts) -> Checked {
        fn each<T>(report: &Report, part: impl Fn(&Creation) -> T) -> Vec<T> {
            report.trace.creations.iter().map(part).collect()
        }
        let texts = |text: fn(&RuntimeImage) -> &String| {
            each(self, |it| it.inputs.iter().map(text).cloned().collect::<Vec<_>>())
        };
        let format = |creation: &Creation| creation.inputs[0].format();
        same("modules.created", expect.created.as_ref(), self.trace.creations.len())?;
        same("modules.names", expect.names.as_ref(), texts(|image| &image.name))?;
        same("modules.inputs", expect.inputs.as_ref(), each(self, |it| it.inputs.len()))?;
        same("modules.flags", expect.flags.as_ref(), texts(|image| &image.flags))?;
        same("modules.formats", expect.formats.as_ref(), each(self, format))?;
        same("modules.descriptors", expect.descriptors.as_ref(), each(self, |it| it.descriptor))?;
        same("modules.devices", expect.devices.as_ref(), each(self, |it| it.device))?;
        let dynamic_links = self.trace.dynamic_links.clone();
        same("modules.dynamic_links", expect.dynamic_links.as_ref(), dynamic_links)
    }
}

fn same<T: PartialEq + Serialize>(key: &'static str, expected: Option<&T>, actual: T) -> Checked {
    match expected {
        Some(expected) if *expected != actual => {
            Err(Mismatch { key, expected: show(expected), actual: show(&actual) })
        }
        _ => Ok(()),
    }
}

/// In a form that can be pasted into a case.
fn show(value: &impl Serialize) -> String {
    serde_json::json!(value).to_string()
}

fn has_word(text: &str, word: &str) -> bool {
    let in_name = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(word).any(|(at, _)| {
        !text[..at].ends_with(in_name) && !text[at + word.len()..].starts_with(in_name)
    })
}
