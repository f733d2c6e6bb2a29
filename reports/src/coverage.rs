//! How often the lines and functions of device code ran, as one of lcov's tracefiles.

use std::collections::BTreeMap;
use std::fmt::Write;

#[derive(Default)]
pub struct Coverage(BTreeMap<String, Source>);

#[derive(Default)]
struct Source {
    lines: BTreeMap<u64, u64>,
    /// Each function's line and count.
    functions: BTreeMap<String, (u64, u64)>,
}

impl Coverage {
    /// The format has no escapes, so what would end a field is replaced.
    fn source(&mut self, file: &str) -> &mut Source {
        self.0.entry(file.replace(char::is_control, "?")).or_default()
    }

    pub fn add_line(&mut self, file: &str, line: u64, count: u64) {
        let total = self.source(file).lines.entry(line).or_default();
        *total = total.saturating_add(count);
    }

    pub fn add_function(&mut self, file: &str, line: u64, name: &str, count: u64) {
        let name = name.replace(char::is_control, "?").replace(',', ";");
        let (_, total) = self.source(file).functions.entry(name).or_insert((line, 0));
        *total = total.saturating_add(count);
    }

    /// How many lines ran, and how many there are.
    pub fn lines(&self) -> (usize, usize) {
        let counts = || self.0.values().flat_map(|source| source.lines.values());
        (counts().filter(|&&count| count > 0).count(), counts().count())
    }

    pub fn to_lcov(&self) -> String {
        let mut text = String::new();
        for (file, Source { lines, functions }) in self.0.iter().filter(|it| !it.1.lines.is_empty())
        {
            _ = writeln!(text, "TN:\nSF:{file}");
            functions.iter().for_each(|(name, (line, _))| _ = writeln!(text, "FN:{line},{name}"));
            functions
                .iter()
                .for_each(|(name, (_, count))| _ = writeln!(text, "FNDA:{count},{name}"));
            let called = functions.values().filter(|it| it.1 > 0).count();
            _ = writeln!(text, "FNF:{}\nFNH:{called}", functions.len());
            lines.iter().for_each(|(line, count)| _ = writeln!(text, "DA:{line},{count}"));
            let run = lines.values().filter(|&&count| count > 0).count();
            _ = writeln!(text, "LF:{}\nLH:{run}\nend_of_record", lines.len());
        }
        text
    }
}
