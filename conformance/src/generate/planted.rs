//! One link error, planted in an otherwise correct program.

use super::program::{Kernel, Linkage, Symbol, chance, uses};
use super::routes::{EXPORT_FLAGS, Script};
use super::{assembly, files};
use serde_json::{Value, json};

/// A function that a kernel needs from another part.
struct Victim<'a> {
    kernel: &'a Kernel,
    name: &'a str,
    exporter: usize,
}

pub fn sometimes(script: &mut Script<'_>) {
    if !chance(&mut script.rng, 35) {
        return;
    }
    let Some(victim) = choose_victim(script) else { return };
    match script.rng.u32(..8) {
        0 | 1 => define_twice(script),
        2 => define_otherwise(script, &victim),
        3 => leave_out_of_static_link(script, &victim),
        _ => leave_out_of_dynamic_link(script, &victim),
    }
}

fn choose_victim<'a>(script: &mut Script<'a>) -> Option<Victim<'a>> {
    let program = script.program;
    let kernel = script.rng.choice(&program.kernels)?;
    let reached = program.closure(uses(&kernel.body), |_| true);
    let callers = reached.iter().filter_map(|&symbol| match symbol {
        Symbol::Function(index) => {
            Some((program.functions[index].linkage.part()?, &program.functions[index].body))
        }
        Symbol::Variable(_) => None,
    });
    let imports = callers.chain([(kernel.part, &kernel.body)]).flat_map(|(part, body)| {
        uses(body).filter_map(move |symbol| match (symbol, program.linkage(symbol)) {
            (Symbol::Function(_), Linkage::Exported(exporter)) if exporter != part => {
                Some(Victim { kernel, name: program.name(symbol), exporter })
            }
            _ => None,
        })
    });
    script.rng.choice(Vec::from_iter(imports))
}

/// Each part, with the victim exported under another name.
fn without(script: &mut Script<'_>, victim: &Victim<'_>) -> Vec<(usize, Value)> {
    let rename = json!([{"from": format!("\"{}\" Export", victim.name), "to": "\"gone\" Export"}]);
    let input = |part| match part == victim.exporter {
        true => (part, json!({"file": files::text(part), "replace": rename})),
        false => (part, json!({"file": files::text(part)})),
    };
    script.shuffled_parts().into_iter().map(input).collect()
}

fn refuse(script: &mut Script<'_>, mut inputs: Vec<Value>, stranger: String, name: &str) {
    inputs.insert(script.rng.usize(..=inputs.len()), json!({"text": stranger}));
    // A log may give a mangled name as its source has it.
    let stem = name.trim_start_matches("_ZN3lib").trim_start_matches(char::is_numeric);
    script.is_advisory = true;
    script.steps.push(json!({
        "create": {"name": "wrong", "inputs": inputs},
        "expect": {"result": "error", "log": stem.split(['_', 'E']).next()},
    }));
}

fn define_twice(script: &mut Script<'_>) {
    let program = script.program;
    let exports =
        program.symbols().filter(|&it| matches!(program.linkage(it), Linkage::Exported(_)));
    let Some(symbol) = script.rng.choice(Vec::from_iter(exports)) else { return };
    let parameters = matches!(symbol, Symbol::Function(_)).then_some(1);
    let inputs = script.shuffled_parts().into_iter().map(|part| files::text(part).into()).collect();
    refuse(
        script,
        inputs,
        assembly::stranger(program.name(symbol), parameters),
        program.name(symbol),
    );
}

/// As a variable, or with other parameters.
fn define_otherwise(script: &mut Script<'_>, victim: &Victim<'_>) {
    let parameters = script.rng.choice([None, Some(0), Some(2)]).flatten();
    let inputs = without(script, victim).into_iter().map(|(_, input)| input).collect();
    refuse(script, inputs, assembly::stranger(victim.name, parameters), victim.name);
}

fn expect_unlinked(script: &mut Script<'_>, module: &str, kernel: &Kernel) {
    script.steps.push(json!({
        "kernel": {"module": module, "name": kernel.name},
        "expect": {"result": "INVALID_MODULE_UNLINKED"},
    }));
}

fn leave_out_of_static_link(script: &mut Script<'_>, victim: &Victim<'_>) {
    let inputs = Vec::from_iter(without(script, victim).into_iter().map(|(_, input)| input));
    script
        .steps
        .push(json!({"create": {"name": "wrong", "inputs": inputs}, "expect": {"imports": true}}));
    expect_unlinked(script, "wrong", victim.kernel);
}

fn leave_out_of_dynamic_link(script: &mut Script<'_>, victim: &Victim<'_>) {
    let mut modules = Vec::new();
    for (part, mut input) in without(script, victim) {
        input["flags"] = EXPORT_FLAGS.into();
        modules.push(format!("wrong{part}"));
        script.steps.push(json!({"create": {"name": modules.last(), "inputs": [input]}}));
    }
    script.steps.push(
        json!({"dynamic_link": {"modules": modules}, "expect": {"result": "MODULE_LINK_FAILURE"}}),
    );
    expect_unlinked(script, &format!("wrong{}", victim.kernel.part), victim.kernel);
}
