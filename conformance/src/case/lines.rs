//! The line of each key and item of a YAML file, which serde does not keep.

use saphyr_parser::{Event, Parser};
use std::collections::HashMap;

/// Far more than any case needs.
pub(super) const MAX_DEPTH: usize = 32;

/// Lines by path, such as `steps.2.expect.result`.
#[derive(Clone, Debug, Default)]
pub(super) struct Lines(HashMap<String, usize>);

/// Two cases that say the same are equal, however they were laid out.
impl PartialEq for Lines {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// An open collection, and where in it the next node goes.
enum Open {
    List { next: usize },
    Map { key: Option<String> },
}

impl Lines {
    /// The error is the line at which the nesting gets too deep. Other faults are serde's to word.
    pub(super) fn new(text: &str) -> Result<Self, usize> {
        let mut lines = HashMap::new();
        let mut open: Vec<(String, Open)> = Vec::new();
        for parsed in Parser::new_from_str(text) {
            let (event, span) = match parsed {
                Ok((_, span)) if open.len() > MAX_DEPTH => return Err(span.start.line()),
                Ok(parsed) => parsed,
                Err(error) if error.info().contains("recursion") => {
                    return Err(error.marker().line());
                }
                Err(_) => break,
            };
            let (scalar, opens) = match event {
                Event::Scalar(text, ..) => (text.into_owned(), None),
                Event::Alias(_) => (String::new(), None),
                Event::SequenceStart(..) => (String::new(), Some(Open::List { next: 0 })),
                Event::MappingStart(..) => (String::new(), Some(Open::Map { key: None })),
                Event::SequenceEnd | Event::MappingEnd => {
                    open.pop();
                    continue;
                }
                _ => continue,
            };
            let path = match open.last_mut() {
                None => String::new(),
                Some((parent, Open::List { next })) => {
                    *next += 1;
                    format!("{parent}.{}", *next - 1)
                }
                Some((parent, Open::Map { key })) => {
                    key.take().unwrap_or_else(|| key.insert(format!("{parent}.{scalar}")).clone())
                }
            };
            lines.entry(path.clone()).or_insert(span.start.line());
            open.extend(opens.map(|it| (path, it)));
        }
        Ok(Self(lines))
    }

    /// The lines of what `path` holds, as if that were the whole file.
    pub(super) fn within(&self, path: &str) -> Self {
        let prefix = format!(".{path}");
        let inner = self.0.iter().filter_map(|(it, line)| Some((it.strip_prefix(&prefix)?, *line)));
        Self(inner.map(|(rest, line)| (rest.to_owned(), line)).collect())
    }

    /// The line of `path`, or else of the closest thing that holds it.
    pub(super) fn nearest(&self, path: &str) -> usize {
        let path = format!(".{path}");
        let ends = path.rmatch_indices('.').map(|(end, _)| end);
        let mut holders = std::iter::once(path.len()).chain(ends).map(|end| &path[..end]);
        holders.find_map(|holder| self.0.get(holder).copied()).unwrap_or(1)
    }
}
