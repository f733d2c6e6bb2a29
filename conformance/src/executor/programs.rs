//! The steps that drive the model of a SYCL runtime.

use super::checks::{listed, sorted};
use super::{Session, Stop};
use crate::Mode;
use crate::case::{Action, Code, Expect};
use crate::manager::{Error, FalseError, Modules};
use crate::runtime_steps::{BadInput, Mismatch, Report};

/// Intel's driver lists this among the kernels of a module with symbols. A runtime never asks
/// for it.
const SYMBOL_TABLE_KERNEL: &str = "Intel_Symbol_Table_Void_Program";

impl Session<'_> {
    pub(super) fn drive_runtime(&mut self, action: &Action, expect: &Expect) -> Result<(), Stop> {
        let mut report = self.perform(action, self.mode)?;
        if self.mode == Mode::Link && self.has_false_error(&report, expect)? {
            report = self.perform(action, Mode::Build)?;
        }
        self.check_outcome(&report, expect)?;
        report.check_work(expect).map_err(|it| self.differs(it))?;
        if let Some(name) = action.defines().filter(|_| report.error.is_some()) {
            self.names.modules.remove(name);
            self.runtime.bundles.remove(name);
            self.names.absent.insert(name.to_owned());
        }
        if report.programs.is_empty() {
            self.same_names("kernels", "the step's kernels", expect.kernels.as_deref(), &[])?;
        }
        for (name, modules) in report.programs {
            self.check_kernels(&name, &modules, expect)?;
            self.bind_program(&name, modules);
        }
        Ok(())
    }

    fn perform(&mut self, action: &Action, mode: Mode) -> Result<Report, Stop> {
        let report = self.runtime.perform(self.client, self.case, mode, action);
        let report = report.map_err(|bad| match bad {
            BadInput::Wrong(why) => self.fail_at("", "a mistake in the case", "usable inputs", why),
            BadInput::Unavailable(why) => Stop::Skip(why),
            BadInput::NoBundle(name) => self.unknown("bundle", &self.runtime.bundles, &name),
        })?;
        match &report.error {
            Some(error @ (Error::NoStaticLinking | Error::NoDevice(_))) => {
                Err(Stop::Skip(error.to_string()))
            }
            _ => Ok(report),
        }
    }

    /// A false error says nothing about the driver: it skips the case unless the step names it.
    fn has_false_error(&self, report: &Report, expect: &Expect) -> Result<bool, Stop> {
        match (report.false_error(expect), expect.false_error) {
            (None, None) => Ok(false),
            (Some(actual), None) => Err(Stop::Skip(actual.to_string())),
            (Some(actual), Some(expected)) if actual == expected => {
                self.note(format!("{actual}; taking the step without forcing the link"));
                Ok(true)
            }
            (actual, Some(expected)) => {
                let actual = listed::<FalseError>(actual);
                Err(self.mismatch("false_error", "forced link's false error", expected, actual))
            }
        }
    }

    fn check_outcome(&mut self, report: &Report, expect: &Expect) -> Result<(), Stop> {
        let (result, mut expect) = (report.driver_result(), expect.clone());
        if result.is_ok() {
            self.log = report.error.as_ref().map(Error::to_string).unwrap_or_default();
        } else if expect.result.is_none() && expect.foresees_exception() {
            expect.result = Some(Code::AnyError.into());
        }
        report.check_error(&expect).map_err(|it| self.differs(it))?;
        self.settle("the step", result, &expect)?;
        report.check_unresolved(&expect).map_err(|it| self.differs(it))?;
        self.observe("the unresolved symbols", listed(report.unresolved().unwrap_or_default()));
        Ok(())
    }

    fn check_kernels(
        &mut self,
        name: &str,
        modules: &Modules,
        expect: &Expect,
    ) -> Result<(), Stop> {
        let mut kernels = Vec::new();
        for &(_, module) in modules {
            for kernel in self.must(self.client.names_of_kernels(module.into()))? {
                if kernel == SYMBOL_TABLE_KERNEL {
                    continue;
                }
                if expect.kernels.is_some() {
                    self.must(self.client.probe_kernel(module.into(), &kernel))?;
                }
                kernels.push(kernel);
            }
        }
        // Several devices have the same kernels.
        kernels.sort();
        kernels.dedup();
        let subject = format!("the kernels of `{name}`");
        self.same_names("kernels", &subject, expect.kernels.as_deref(), &kernels)?;
        self.observe(subject, sorted(&kernels));
        Ok(())
    }

    fn differs(&self, Mismatch { key, expected, actual }: Mismatch) -> Stop {
        self.mismatch(key, format_args!("the step's `{key}`"), expected, actual)
    }
}
