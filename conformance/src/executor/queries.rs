//! The steps whose call fills a buffer. Whatever a case expects, the driver must keep within the
//! size that it was given, and a buffer that is large enough must get the whole answer.

use super::checks::listed;
use super::{Session, Stop};
use crate::case::{self, Expect, KernelName};
use crate::client::{Query, text_in};

/// What a query gave, beside the answer that the usual two calls give.
struct Answer {
    bytes: Vec<u8>,
    whole: Vec<u8>,
    /// Whether the buffer had room for all of it.
    complete: bool,
}

/// Whether a native binary holds a constant as the device would read it.
pub(super) fn holds(binary: &[u8], constant: &[u8]) -> bool {
    binary.windows(constant.len().max(1)).any(|window| window == constant)
}

impl Session<'_> {
    pub(super) fn kernel_name(&mut self, step: &KernelName, expect: &Expect) -> Result<(), Stop> {
        const CALL: &str = "zeKernelGetName";
        let query =
            Query::KernelName(self.named("kernel", &self.names.kernels, &step.kernel)?.handle);
        let Some(answer) = self.query(CALL, query, step.size, step.null_buffer, expect)? else {
            return Ok(());
        };
        self.check_string(CALL, &answer)?;
        self.same("text", "the kernel's name", expect.text.clone(), text_in(&answer.bytes))
    }

    pub(super) fn build_log(&mut self, step: &case::Query, expect: &Expect) -> Result<(), Stop> {
        const CALL: &str = "zeModuleBuildLogGetString";
        let query = Query::Log(self.log_of(&step.module)?);
        self.log = text_in(&self.must(self.client.fetch(query))?);
        let answer = self.query(CALL, query, step.size, step.null_buffer, expect)?;
        answer.map_or(Ok(()), |answer| self.check_string(CALL, &answer))
    }

    pub(super) fn kernel_names(&mut self, step: &case::Query, expect: &Expect) -> Result<(), Stop> {
        const CALL: &str = "zeModuleGetKernelNames";
        let query = Query::KernelNames(self.module(&step.module)?.handle);
        let Some(answer) = self.query(CALL, query, step.size, step.null_buffer, expect)? else {
            return Ok(());
        };
        let (names, all) =
            (self.client.names_in(&answer.bytes), self.client.names_in(&answer.whole));
        let subject = format!("the kernels of `{}`", step.module);
        let stray = |(at, name)| !all.contains(name) || names[..at].contains(name);
        if names.iter().enumerate().any(stray) {
            let expected = format!("different names among {}", listed(&all));
            return Err(self.fail_at("", subject, expected, listed(&names)));
        }
        self.same_names("kernels", &subject, expect.kernels.as_deref(), &names)?;
        self.same("order", subject, expect.order.as_ref().map(listed), listed(&names))
    }

    pub(super) fn native_binary(
        &mut self,
        step: &case::Query,
        expect: &Expect,
    ) -> Result<(), Stop> {
        const CALL: &str = "zeModuleGetNativeBinary";
        let query = Query::NativeBinary(self.module(&step.module)?.handle);
        let Some(answer) = self.query(CALL, query, step.size, step.null_buffer, expect)? else {
            return Ok(());
        };
        self.check_whole(CALL, &answer)?;
        let (binary, subject) = (answer.whole, format!("the native binary of `{}`", step.module));
        let mut markers = expect.markers.iter().flatten();
        if let Some(marker) = markers.find(|it| !holds(&binary, &it.to_le_bytes())) {
            let expected = format!("one that holds {marker:#x}");
            return Err(self.mismatch("markers", subject, expected, "one without it"));
        }
        let Some(name) = &expect.same_as else { return Ok(()) };
        let other = self.native_of(name)?;
        if other == binary {
            return Ok(());
        }
        let expected = format!("the same {} bytes as that of `{name}`", other.len());
        Err(self.mismatch("same_as", subject, expected, format!("{} other bytes", binary.len())))
    }

    fn query(
        &mut self,
        call: &str,
        query: Query,
        size: Option<usize>,
        null_buffer: bool,
        expect: &Expect,
    ) -> Result<Option<Answer>, Stop> {
        let needed = match self.client.size_of(query) {
            Ok(needed) => needed,
            failed => return self.settle(call, failed, expect).map(|_| None),
        };
        let whole = self.must(self.client.fetch(query))?;
        let size = size.unwrap_or(needed);
        let filled = self.client.fill(query, size, (!null_buffer).then_some(needed));
        if filled.overrun > 0 {
            let expected = format!("nothing past the stated size, {size}");
            let actual = format!("{} bytes past it", filled.overrun);
            return Err(self.fail_at("", format_args!("what {call} wrote"), expected, actual));
        }
        if self.settle(call, filled.result, expect)?.is_none() {
            return Ok(None);
        }
        self.same("size", format_args!("the size that {call} gave"), expect.size, filled.size)?;
        Ok(Some(Answer { bytes: filled.bytes, whole, complete: size >= needed && !null_buffer }))
    }

    fn check_whole(&self, call: &str, answer: &Answer) -> Result<(), Stop> {
        if !answer.complete || answer.bytes.starts_with(&answer.whole) {
            return Ok(());
        }
        let expected = format!("the {} bytes that it gave before", answer.whole.len());
        Err(self.fail_at("", format_args!("what {call} wrote"), expected, "something else"))
    }

    fn check_string(&self, call: &str, answer: &Answer) -> Result<(), Stop> {
        if !answer.whole.is_empty() && !answer.whole.contains(&0) {
            let subject = format!("what {call} wrote");
            return Err(self.fail_at("", subject, "a NUL within the size that it gave", "none"));
        }
        self.check_whole(call, answer)
    }
}
