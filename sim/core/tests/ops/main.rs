//! Runs each operation and built-in on its table of edge values, as a kernel of its own.
//!
//! `ZESIM_OPS_TABLES` names another folder of tables, such as a larger one from
//! `generate/main.py --random 24 --output FOLDER`.

mod kernel;
mod table;

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use std::{env, fs};

use rstest::rstest;
use zesim_core::program::{Launch, Options, Program};
use zesim_runtime::{Allocation, Allocations, Argument, Engine, Range};

use crate::kernel::SLOT;
use crate::table::{Passing, Row, Table, Type, Value};

const TOPICS: [&str; 4] = ["conversions", "integers", "reals", "vectors"];
const GROUP_SIZE: usize = 16;

static ENGINE: LazyLock<Arc<Engine>> = LazyLock::new(Arc::default);

struct Rows(Allocation);

impl Allocations for Rows {
    fn nearest(&self, _address: u64) -> Option<Allocation> {
        Some(self.0)
    }
}

fn launch(text: &str, memory: &mut [u8], groups: usize, is_scalar: bool) -> Result<(), String> {
    let module = zesim_spirv::Module::from_text(text).map_err(|error| error.to_string())?;
    let program = Program::new(&ENGINE, module.words())?;
    let address = memory.as_mut_ptr().expose_provenance() as u64;
    let size = memory.len() as u64;
    let launch = Launch {
        arguments: &[Argument::Bytes(address.to_le_bytes().into())],
        range: Range {
            group_count: [groups as u32, 1, 1],
            group_size: [GROUP_SIZE as u32, 1, 1],
            offset: [0; 3],
        },
        allocations: &Rows(Allocation {
            address,
            size,
            kind: "shared",
            freed: false,
            read_only: false,
            part: false,
        }),
        options: Options { is_scalar, ..Options::default() },
        is_suppressed: &|_| false,
    };
    // SAFETY: checks are on, and the only allocation is borrowed until this returns.
    unsafe { program.kernel("test").unwrap().launch(&launch) }
        .failure
        .map_or(Ok(()), |fault| Err(fault.to_string()))
}

fn write(slot: &mut [u8], ty: Type, value: &Value) {
    for (bytes, lane) in slot.chunks_mut(ty.scalar.bytes()).zip(value.iter().flatten()) {
        bytes.copy_from_slice(&lane.to_le_bytes()[..ty.scalar.bytes()]);
    }
}

fn read(slot: &[u8], ty: Type) -> Value {
    let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte));
    slot.chunks(ty.scalar.bytes()).take(ty.lanes).map(number).map(Some).collect()
}

fn check_row(table: &Table<'_>, row: &Row, memory: &[u8]) -> Result<(), String> {
    for ((slot, ty), expected) in table.outputs().zip(&row.results) {
        let actual = read(&memory[slot * SLOT..], ty);
        if !table.agrees(ty, expected, &actual) {
            let operands = table.operands.iter().zip(&row.operands);
            let operands: Vec<_> = operands.map(|(ty, value)| ty.show(value)).collect();
            let [expected, actual] = [expected, &actual].map(|value| ty.show(value));
            return Err(format!("{} gives {actual}, not {expected}", operands.join(" ")));
        }
    }
    Ok(())
}

fn check(table: &Table<'_>, spelling: &str, last_operand: Option<u64>) -> Result<(), String> {
    let (row_size, groups) = (kernel::row_size(table), table.rows.len().div_ceil(GROUP_SIZE));
    let mut memory = vec![0; groups * GROUP_SIZE * row_size];
    for (row, memory) in table.rows.iter().zip(memory.chunks_mut(row_size)) {
        for ((&ty, value), slot) in
            table.operands.iter().zip(&row.operands).zip(memory.chunks_mut(SLOT))
        {
            write(slot, ty, value);
        }
    }
    let text = kernel::text(table, spelling, last_operand);
    [false, true].into_iter().try_for_each(|is_scalar| {
        let mut memory = memory.clone();
        launch(&text, &mut memory, groups, is_scalar)
            .and_then(|()| {
                let mut results = memory.chunks(row_size).zip(&table.rows);
                results.try_for_each(|(memory, row)| check_row(table, row, memory))
            })
            .map_err(|error| {
                format!("{spelling} ({}), scalar {is_scalar}: {error}", table.signature)
            })
    })
}

fn read_tables(topic: &str) -> String {
    let committed = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/ops/tables");
    let folder = env::var_os("ZESIM_OPS_TABLES").map_or_else(committed, PathBuf::from);
    fs::read_to_string(folder.join(topic).with_extension("txt")).unwrap()
}

#[rstest]
fn operations_give_the_results_in_their_tables(#[values(0, 1, 2, 3)] topic: usize) {
    let text = read_tables(TOPICS[topic]);
    let mut outcomes = Vec::new();
    for (table, lanes) in table::parse(&text).zip([2, 3, 4, 8, 16].into_iter().cycle()) {
        outcomes.extend(table.spellings.iter().map(|spelling| check(&table, spelling, None)));
        // A mangled name is that of one overload, the scalar one.
        let spelling = table.spellings[0];
        if table.has_option("lanewise") && !spelling.starts_with("_Z") {
            outcomes.push(check(&table.widened(lanes), spelling, None));
        }
        if table.has_option("constant") {
            outcomes
                .extend(table.columns().map(|(last, column)| check(&column, spelling, Some(last))));
        }
    }
    assert!(!outcomes.is_empty());
    let failures: Vec<_> = outcomes.into_iter().filter_map(Result::err).collect();
    assert!(failures.is_empty(), "{} kernels failed:\n{}", failures.len(), failures.join("\n"));
}

/// Gives each operation the operand types of others.
#[test]
fn operands_of_the_wrong_type_are_refused_or_run() {
    let texts = TOPICS.map(read_tables);
    let tables: Vec<_> = texts.iter().flat_map(|text| table::parse(text)).collect();
    let mut rng = fastrand::Rng::with_seed(5);
    let mut refused = 0;
    for (index, table) in tables.iter().enumerate() {
        let other = &tables[rng.usize(..tables.len())];
        let mut changed = if index % 4 == 0 { other.clone() } else { table.clone() };
        let types = changed.operands.iter_mut().chain(&mut changed.results);
        *rng.choice(types.collect::<Vec<_>>()).unwrap() =
            Type { passing: Passing::Value, ..other.operands[0] };
        let spelling = rng.choice(&table.spellings).unwrap();
        let mut memory = vec![0; GROUP_SIZE * kernel::row_size(&changed)];
        if let Err(error) = launch(&kernel::text(&changed, spelling, None), &mut memory, 1, false) {
            assert!(!error.contains("the compiler failed"), "{spelling}: {error}");
            refused += 1;
        }
    }
    assert!(refused > tables.len() / 2);
}

#[test]
fn printf_reports_a_string_that_it_cannot_read() {
    let table = table::parse("\n= *i8x3 ptr -> i32\n@ printf\n| dead0000\n25,73,0 | ?;25,73,0");
    let report = check(&table.last().unwrap(), "printf", None).unwrap_err();
    assert!(report.contains("read") && report.contains("0xdead0000"), "{report}");
}
