//! One self-contained page, with the source around each access.

use super::run::{Findings, whose};
use crate::text::visible;
use askama::Template;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use zesim_control::finding::Place;
use zesim_control::journal::Report;

/// Lines on each side of the one in question.
const CONTEXT: u64 = 3;
const MAX_SOURCE: u64 = 16 << 20;

#[derive(Template)]
#[template(path = "findings.html")]
struct Page<'a> {
    run: &'a Findings<'a>,
    items: Vec<Item<'a>>,
}

struct Item<'a> {
    report: &'a Report,
    whose: String,
    excerpts: Vec<Excerpt<'a>>,
}

struct Excerpt<'a> {
    label: &'a str,
    place: &'a Place,
    /// Empty if the file cannot be read.
    lines: Vec<(u64, String)>,
}

impl Findings<'_> {
    pub fn to_html(&self) -> String {
        let mut items = Vec::from_iter(self.reports.iter().map(|report| {
            let excerpt = |(label, place)| Excerpt { label, place, lines: self.around(place) };
            let excerpts = self.places(report).into_iter().map(excerpt).collect();
            Item { report, whose: whose(report), excerpts }
        }));
        items.sort_by_key(|item| !item.report.is_error());
        visible(&Page { run: self, items }.render().expect("writing to memory cannot fail"))
    }

    fn around(&self, place: &Place) -> Vec<(u64, String)> {
        let path = Some(self.root.join(&place.file)).filter(|path| path.is_file());
        let Some(file) = path.and_then(|path| File::open(path).ok()) else { return Vec::new() };
        let lines = BufReader::new(file.take(MAX_SOURCE)).split(b'\n').map_while(Result::ok);
        (1_u64..)
            .zip(lines)
            .take_while(|(number, _)| *number <= place.line.saturating_add(CONTEXT))
            .filter(|(number, _)| number + CONTEXT >= place.line)
            .map(|(number, line)| (number, String::from_utf8_lossy(&line).trim_end().to_owned()))
            .collect()
    }
}
