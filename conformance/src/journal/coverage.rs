//! From the counts of blocks to those of source lines and functions.

use crate::notice::Notice;
use crate::output;
use anyhow::{Context, Result};
use object::{Object, ReadCache};
use std::collections::HashMap;
use std::fs::{self, File};
use std::path::Path;
use zesim_control::finding::is_runtime_header;
use zesim_control::journal::Tallies;
use zesim_offload::{Entry, IntelBinary};
use zesim_reports::Coverage;
use zesim_spirv::debug::{DebugInfo, Position, Subprogram};
use zesim_spirv::{Function, Id, Module, Op};

pub fn write(tallies: &Tallies, file: &Path) -> Result<Vec<Notice>> {
    let (mut coverage, mut notices) = (Coverage::default(), Vec::new());
    let cannot_read = "cannot read the counts";
    for counted in tallies.modules().context(cannot_read)? {
        let (module, counts) = counted.context(cannot_read)?;
        add_module(&mut coverage, &Module::parse(&module).context(cannot_read)?, &counts);
    }
    for binary in tallies.binaries().context(cannot_read)?.iter().filter(|it| has_lines(it)) {
        if let Err(error) = add_binary(&mut coverage, binary) {
            notices
                .push(Notice::Warning(format!("kernels that never ran may be missing: {error}")));
        }
    }
    output::write(file, coverage.to_lcov())?;
    notices.push(match coverage.lines() {
        (_, 0) => Notice::Warning(format!(
            "{} is empty, since no device code has source lines: build it with -g",
            file.display()
        )),
        (run, all) => Notice::Status(format!(
            "wrote {}: {run} of {all} lines of device code ran",
            file.display()
        )),
    });
    Ok(notices)
}

/// Whether it was built with `-g`. That spares reading the device code of large libraries.
fn has_lines(binary: &Path) -> bool {
    File::open(binary).map(ReadCache::new).is_ok_and(|file| {
        object::File::parse(&file).is_ok_and(|elf| elf.section_by_name(".debug_line").is_some())
    })
}

fn add_binary(coverage: &mut Coverage, binary: &Path) -> zesim_offload::Result<()> {
    zesim_offload::walk(binary, |entry| {
        if let Entry::Image(image) = entry {
            let embedded = IntelBinary::parse(&image.data).ok().flatten().and_then(|it| it.spirv);
            if let Ok(module) = Module::parse(embedded.unwrap_or(&image.data)) {
                add_module(coverage, &module, &[]);
            }
        }
        Ok(())
    })
}

/// `counts` are by the ids of the blocks' labels.
fn add_module(coverage: &mut Coverage, module: &Module, counts: &[u64]) {
    let info = DebugInfo::read(module.words());
    let mut paths = HashMap::new();
    for function in module.functions().filter(|_| info.has_lines()) {
        let Tally { lines, calls } = Tally::of(&info, &function, counts);
        let mut path = |file| paths.entry(file).or_insert_with(|| shown_path(file)).clone();
        for ((_, file, line), count) in lines {
            path(file).inspect(|file| coverage.add_line(file, line, count));
        }
        for Calls { source, line: (file, line), count } in calls.into_values() {
            let name = source.map(|it| it.linkage_name.unwrap_or(it.name).to_owned());
            let name = name.unwrap_or_else(|| module.label(function.id));
            path(file).inspect(|file| coverage.add_function(file, line, &name, count));
        }
    }
}

/// `None` for a file that is not the user's.
fn shown_path(file: &str) -> Option<String> {
    let direct = file.contains("/../").then(|| fs::canonicalize(file).ok()).flatten();
    let direct = direct.and_then(|path| path.into_os_string().into_string().ok());
    (!file.is_empty() && !is_runtime_header(file)).then(|| direct.unwrap_or(file.to_owned()))
}

/// One copy of a source function: the call that it was inlined at, and the function.
type Instance = (Option<Id>, Option<Id>);

struct Calls<'a> {
    source: Option<Subprogram<'a>>,
    line: (&'a str, u64),
    count: u64,
}

/// The counts of one SPIR-V function. Those of different copies of a line add up.
#[derive(Default)]
struct Tally<'a> {
    /// Within one copy, a line has run as often as the busiest of its blocks.
    lines: HashMap<(Instance, &'a str, u64), u64>,
    calls: HashMap<Instance, Calls<'a>>,
}

impl<'a> Tally<'a> {
    fn of(info: &'a DebugInfo, function: &Function, counts: &[u64]) -> Self {
        let (mut tally, mut position) = (Self::default(), Position::default());
        let (mut entered, mut count, mut latest) = (None, 0, None);
        for instruction in function.body() {
            let (op, operands) = (instruction.op(), &instruction.words()[1..]);
            if let (Op::Label, &[label]) = (op, operands) {
                count = counts.get(label as usize).copied().unwrap_or(0);
                (position, latest) = (Position::default(), None);
            }
            let entered = *entered.get_or_insert(count);
            position.follow(info, op, operands);
            if position.is_statement(info, op, operands)
                && latest.replace(position) != Some(position)
            {
                tally.add(info, position, count, entered);
            }
        }
        tally
    }

    /// An inlined call has been made as often as the first block with some of its code has run.
    fn add(&mut self, info: &'a DebugInfo, position: Position, count: u64, entered: u64) {
        for (depth, frame) in info.frames(position).enumerate() {
            let (id, source) = info.function_around(frame.scope).unzip();
            let instance = (frame.inlined_at, id);
            let is_written = !source.is_some_and(|it| it.is_artificial);
            if let (Some((file, line)), true) = (frame.line, depth == 0 || is_written) {
                self.raise((instance, file, line), count);
            }
            if self.calls.contains_key(&instance) {
                return;
            }
            let count = if frame.inlined_at.is_some() { count } else { entered };
            if let Some((file, line)) = source.and_then(|it| it.line).or(frame.line) {
                self.calls.insert(instance, Calls { source, line: (file, line), count });
                if is_written {
                    self.raise((instance, file, line), count);
                }
            }
        }
    }

    fn raise(&mut self, line: (Instance, &'a str, u64), count: u64) {
        let highest = self.lines.entry(line).or_default();
        *highest = count.max(*highest);
    }
}
