//! How a finding reads.

use super::{Access, AccessKind, Allocation, Bytes, Finding, Place, Severity, WorkItem};
use std::fmt::{Display, Formatter, Result};

impl Finding {
    /// The first line of the report.
    pub fn headline(&self) -> String {
        let call = self.call.as_ref().map(|call| format!("{call}: ")).unwrap_or_default();
        match self.kernel.as_ref().map(|name| format!("kernel `{name}`")) {
            Some(kernel) if !self.summary.contains(&kernel) => {
                format!("{call}{} in {kernel}", self.summary)
            }
            _ => format!("{call}{}", self.summary),
        }
    }

    fn address(&self, address: u64) -> String {
        match &self.allocation {
            Some(it) => {
                format!("{address:#x}, at offset {}", address.wrapping_sub(it.address) as i64)
            }
            None => format!("{address:#x}, in no allocation"),
        }
    }

    fn write_labelled(&self, f: &mut Formatter, access: &Access) -> Result {
        let what = access.bytes.map(|Bytes { kind, address, size }| match self.allocation {
            Some(_) => format!("{kind} of {} at {}", bytes(size), self.address(address)),
            None => format!("{kind} of {} at {address:#x}", bytes(size)),
        });
        let parts = Vec::from_iter(access.by.clone().into_iter().chain(what));
        write!(f, "\n  {}:", access.label)?;
        if !parts.is_empty() {
            write!(f, " {}", parts.join(", "))?;
        }
        access.work_item.iter().try_for_each(|item| write!(f, "\n    work-item: {item}"))?;
        write_places(f, "    ", "source", &access.places)
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(&self.headline())?;
        let (own, labelled): (Vec<_>, Vec<_>) =
            self.accesses.iter().partition(|access| access.label.is_empty());
        for Access { by, work_item, bytes, .. } in &own {
            by.iter().try_for_each(|by| write!(f, "\n  by: {by}"))?;
            work_item.iter().try_for_each(|item| write!(f, "\n  work-item: {item}"))?;
            bytes
                .iter()
                .try_for_each(|it| write!(f, "\n  access: {}", self.address(it.address)))?;
        }
        if let Some(allocation) = &self.allocation {
            write!(f, "\n  allocation: {allocation}")?;
            write_places(f, "    ", "made at", &allocation.places)?;
        }
        self.notes.iter().try_for_each(|note| write!(f, "\n  {}: {}", note.label, note.text))?;
        own.iter().try_for_each(|access| write_places(f, "  ", "source", &access.places))?;
        labelled.iter().try_for_each(|access| self.write_labelled(f, access))?;
        self.advice.iter().try_for_each(|advice| write!(f, "\n  note: {advice}"))
    }
}

fn write_places(f: &mut Formatter, indent: &str, first: &str, places: &[Place]) -> Result {
    let labels = std::iter::once(first).chain(std::iter::repeat("called from"));
    labels.zip(places).try_for_each(|(label, place)| write!(f, "\n{indent}{label}: {place}"))
}

fn bytes(count: u64) -> String {
    if count == 1 { "1 byte".into() } else { format!("{count} bytes") }
}

impl Display for Severity {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(match self {
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

impl Display for AccessKind {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Atomic => "atomic access",
            Self::Free => "free",
        })
    }
}

impl Display for WorkItem {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let [global, local, group] =
            [self.global, self.local, self.group].map(|[x, y, z]| format!("({x}, {y}, {z})"));
        write!(f, "global {global}, local {local}, group {group}")
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(&self.file)?;
        if self.line != 0 {
            write!(f, ":{}", self.line)?;
        }
        self.function.iter().try_for_each(|function| write!(f, ", in `{function}`"))
    }
}

impl Display for Allocation {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{} of {} memory", bytes(self.size), self.kind)?;
        // A variable's address means nothing to the program's author.
        if !["global", "constant", "local", "private"].contains(&self.kind.as_str()) {
            write!(f, " at {:#x}", self.address)?;
        }
        self.name.iter().try_for_each(|name| write!(f, ", variable `{name}`"))?;
        f.write_str(if self.freed { ", freed" } else { "" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Check;

    fn memory() -> Allocation {
        Allocation { address: 0x1000, size: 64, kind: "device".into(), ..Allocation::default() }
    }

    fn write_at(address: u64, line: u64) -> Access {
        Access {
            work_item: Some(WorkItem { global: [16, 0, 0], local: [0; 3], group: [1, 0, 0] }),
            bytes: Some(Bytes { kind: AccessKind::Write, address, size: 4 }),
            places: vec![Place::new("a.hpp", line), Place::new("a.cpp", 30)],
            ..Access::default()
        }
    }

    #[test]
    fn one_access_reads_as_a_flat_list() {
        let finding = Finding::error(Check::Bounds, "out-of-bounds write of 4 bytes")
            .in_kernel("fill")
            .with_access(write_at(0x1040, 7))
            .with_allocation(memory());
        let expected = "out-of-bounds write of 4 bytes in kernel `fill`
  work-item: global (16, 0, 0), local (0, 0, 0), group (1, 0, 0)
  access: 0x1040, at offset 64
  allocation: 64 bytes of device memory at 0x1000
  source: a.hpp:7
  called from: a.cpp:30";
        assert_eq!(finding.to_string(), expected);
    }

    #[test]
    fn a_labelled_access_has_its_own_lines() {
        let made = Place { function: Some("main".into()), ..Place::new("app", 0) };
        let earlier = Access { label: "earlier".into(), ..write_at(0x1008, 9) };
        let finding = Finding::warning(Check::Race, "data race")
            .with_access(earlier)
            .with_allocation(Allocation { freed: true, places: vec![made], ..memory() })
            .with_note("value", "the same")
            .with_advice("add a barrier");
        let expected = "data race
  allocation: 64 bytes of device memory at 0x1000, freed
    made at: app, in `main`
  value: the same
  earlier: write of 4 bytes at 0x1008, at offset 8
    work-item: global (16, 0, 0), local (0, 0, 0), group (1, 0, 0)
    source: a.hpp:9
    called from: a.cpp:30
  note: add a barrier";
        assert_eq!(finding.to_string(), expected);
    }
}
