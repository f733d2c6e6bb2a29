//! Turns the engine's account of why a launch stopped into a finding.

use crate::error::TIMEOUT_ADVICE;
use zesim_control::finding::{Access, AccessKind, Allocation, Bytes, Place, WorkItem};
use zesim_control::{Check, Finding};
use zesim_exec::{Fault, FaultKind};

pub(crate) fn finding(fault: Fault) -> Finding {
    let Fault { kind, kernel, summary, details } = fault;
    let check = match kind {
        FaultKind::Build => Check::Build,
        FaultKind::InvalidLaunch => Check::Launch,
        FaultKind::BarrierDivergence => Check::Barrier,
        FaultKind::Assertion => Check::Assert,
        FaultKind::Unreachable => Check::Unreachable,
        FaultKind::StackOverflow => Check::Stack,
        FaultKind::Timeout => Check::Timeout,
        FaultKind::OutOfBounds
        | FaultKind::NullPointer
        | FaultKind::WildPointer
        | FaultKind::UseAfterFree
        | FaultKind::ConstantWrite => Check::Bounds,
        _ => Check::Internal,
    };
    let mut finding = Finding::error(check, &summary).at_site(&summary).in_kernel(kernel);
    let (mut access, mut start) = (Access::default(), 0);
    for (label, text) in details {
        match (label, &numbers(&text)[..]) {
            ("work-item", &[a, b, c, d, e, f, g, h, i]) => {
                let (global, local, group) = ([a, b, c], [d, e, f], [g, h, i]);
                access.work_item = Some(WorkItem { global, local, group });
            }
            ("access", &[address, ref offset @ ..]) => {
                let writes = summary.contains("write");
                let kind = if writes { AccessKind::Write } else { AccessKind::Read };
                let size = numbers(&summary).first().copied().unwrap_or(0);
                access.bytes = Some(Bytes { kind, address, size });
                start = address.wrapping_sub(offset.first().copied().unwrap_or(0));
            }
            ("allocation", &[size, ..]) => {
                let name = text.split_once('`').map(|(_, name)| name.trim_end_matches('`').into());
                let kind = text.split(' ').nth(3).unwrap_or_default().into();
                let freed = text.ends_with(", freed");
                let places = Vec::new();
                finding.allocation =
                    Some(Allocation { address: start, size, kind, freed, name, places });
            }
            ("source" | "called from", _) => {
                let (file, line) = text.rsplit_once(':').unwrap_or((&text, ""));
                access.places.push(Place::new(file, line.parse().unwrap_or(0)));
            }
            _ => finding = finding.with_note(label, text),
        }
    }
    finding.advice = (check == Check::Timeout).then(|| TIMEOUT_ADVICE.into());
    finding.with_access(access)
}

fn numbers(text: &str) -> Vec<u64> {
    let number = |word: &str| match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => word.parse::<i128>().ok().map(|number| number as u64),
    };
    text.split([' ', ',', '(', ')']).filter_map(number).collect()
}
