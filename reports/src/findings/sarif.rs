//! SARIF 2.1.0, which code hosts and editors show at the source line.

use super::run::{Findings, whose};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use zesim_control::finding::Place;
use zesim_control::journal::Report;

const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
const ROOT: &str = "SRCROOT";

impl Findings<'_> {
    pub fn to_sarif(&self) -> String {
        let checks = BTreeSet::from_iter(self.reports.iter().map(|report| report.check));
        let rule = |check| json!({"id": check, "shortDescription": {"text": format!("zesim's {check} check")}});
        let root = format!("file://{}", encoded(&self.root.join("").to_string_lossy()));
        let log = json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": {
                    "name": "zesim",
                    "version": env!("CARGO_PKG_VERSION"),
                    "rules": Vec::from_iter(checks.into_iter().map(rule)),
                }},
                "invocations": [{
                    "commandLine": self.command_line,
                    "executionSuccessful": self.failure.is_none(),
                }],
                "originalUriBaseIds": {ROOT: {"uri": root}},
                "results": Vec::from_iter(self.reports.iter().map(|report| self.result(report))),
            }],
        });
        format!("{log:#}\n")
    }

    fn result(&self, report: &Report) -> Value {
        let places = (0..).zip(self.places(report));
        let mut related = Vec::from_iter(places.map(|(id, (label, place))| {
            json!({"id": id, "message": message(label), "physicalLocation": self.physical(place)})
        }));
        // Code hosts refuse a result without a file, so the program stands in.
        let program = || json!({"artifactLocation": {"uri": encoded(&report.caller.program)}});
        let mut location = if related.is_empty() {
            json!({"physicalLocation": program()})
        } else {
            related.remove(0)
        };
        if let Some(kernel) = &report.kernel {
            location["logicalLocations"] = json!([{"name": kernel, "kind": "function"}]);
        }
        json!({
            "ruleId": report.check,
            "level": report.severity,
            "message": message(&format!("{}\n  found in: {}", report.message, whose(report))),
            "locations": [location],
            "relatedLocations": related,
            "occurrenceCount": report.count.max(1),
            "properties": {
                "process": report.process,
                "program": report.caller.program,
                "test": report.caller.test,
            },
        })
    }

    fn physical(&self, place: &Place) -> Value {
        let artifact = match self.inside(place) {
            Some(path) => json!({"uri": encoded(&path.to_string_lossy()), "uriBaseId": ROOT}),
            None => json!({"uri": format!("file://{}", encoded(&place.file))}),
        };
        json!({"artifactLocation": artifact, "region": {"startLine": place.line}})
    }
}

fn encoded(path: &str) -> String {
    utf8_percent_encode(path, IN_PATH).to_string()
}

/// Brackets would start a link, and braces a placeholder.
fn message(text: &str) -> Value {
    let text = text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}");
    json!({"text": text})
}
