//! Results as one self-contained page: a matrix of cases by driver and mode.

use crate::text::visible;
use crate::{CaseResult, Mode, Results, Status, terminal};
use askama::Template;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Template)]
#[template(path = "index.html")]
struct Page<'a> {
    drivers: Vec<Driver<'a>>,
    statuses: BTreeSet<Status>,
    rows: Vec<Row<'a>>,
}

struct Driver<'a> {
    name: &'a str,
    passed: bool,
    counts: String,
    modes: BTreeSet<Mode>,
}

struct Row<'a> {
    /// Any of the row's results, for what they share.
    case: &'a CaseResult,
    cells: Vec<Option<&'a CaseResult>>,
}

impl Row<'_> {
    fn results(&self) -> impl Iterator<Item = &CaseResult> {
        self.cells.iter().flatten().copied()
    }

    fn explained(&self) -> Vec<&CaseResult> {
        self.results().filter(|result| result.status != Status::Pass).collect()
    }

    /// The values of the page's status filter that select this row.
    fn tags(&self) -> String {
        let mut tags: BTreeSet<_> = self.results().map(|it| it.status.to_string()).collect();
        if self.results().any(|a| self.results().any(|b| a.mode == b.mode && a.status != b.status))
        {
            tags.insert("differs".into());
        }
        if self.results().any(CaseResult::fails_the_run) {
            tags.insert("failing".into());
        }
        tags.into_iter().collect::<Vec<_>>().join(" ")
    }
}

impl Results {
    pub fn to_html(&self) -> String {
        let drivers: Vec<_> = self.by_driver().map(|(name, run)| Driver::new(name, run)).collect();
        let columns: Vec<_> = drivers
            .iter()
            .flat_map(|driver| driver.modes.iter().map(|&mode| (driver.name, mode)))
            .collect();

        let mut rows = BTreeMap::new();
        for case in self.cases() {
            let blank = || Row { case, cells: vec![None; columns.len()] };
            let column = columns.binary_search(&(case.driver.as_str(), case.mode));
            rows.entry(&case.id).or_insert_with(blank).cells
                [column.expect("every result has a column")] = Some(case);
        }
        let statuses = self.cases().iter().map(|result| result.status).collect();
        let mut rows = Vec::from_iter(rows.into_values());
        rows.sort_by_key(|row| !row.results().any(CaseResult::fails_the_run));
        let page = Page { drivers, statuses, rows };
        visible(&page.render().expect("writing to memory cannot fail"))
    }
}

impl<'a> Driver<'a> {
    fn new(name: &'a str, run: &[CaseResult]) -> Self {
        Self {
            name,
            passed: !run.iter().any(CaseResult::fails_the_run),
            counts: terminal::counts(run),
            modes: run.iter().map(|result| result.mode).collect(),
        }
    }
}
