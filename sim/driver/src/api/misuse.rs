//! Findings of the `usage` check on memory calls. Without that check, these do nothing.

use crate::Result;
use zesim_control::finding::Access;
use zesim_control::{Check, Finding};
use zesim_core::{ErrorKind, Platform, Stack};

#[track_caller]
pub(super) fn error(summary: impl Into<String>) -> Finding {
    Finding::error(Check::Usage, summary)
}

#[track_caller]
pub(super) fn warning(summary: impl Into<String>) -> Finding {
    Finding::warning(Check::Usage, summary)
}

/// Fails the call, as Intel's driver does.
pub(super) fn refuse(platform: &Platform, finding: Option<Finding>) -> Result<()> {
    let Some(finding) = placed(platform, finding) else { return Ok(()) };
    Err(zesim_core::Error::found(ErrorKind::InvalidArgument, finding).into())
}

/// Reports it and lets the call go on.
pub(super) fn report(platform: &Platform, call: &str, finding: Option<Finding>) {
    if let Some(finding) = placed(platform, finding) {
        platform.report(Finding { call: Some(call.into()), ..finding });
    }
}

fn placed(platform: &Platform, finding: Option<Finding>) -> Option<Finding> {
    let finding = finding.filter(|_| platform.checks(Check::Usage))?;
    Some(finding.with_access(Access { places: Stack::capture().places(), ..Access::default() }))
}
