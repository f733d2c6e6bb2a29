//! Spares a kernel's text the declarations of its vector types and imported functions.

use std::collections::{BTreeSet, HashMap};

/// Declares each `%v64_u32`, its pointer `%p64_u32` to global memory, and the constants `%b5` and
/// `%h5` of 8 and 16 bits. A line `%x = call %type NAME ARGUMENTS` calls the import `NAME`.
/// Among the declarations, functions follow `+++`.
pub fn expand(source: &str) -> String {
    let (declarations, body) = source.split_once("---").unwrap_or(("", source));
    let words: BTreeSet<&str> = source.split_whitespace().collect();
    let vectors: BTreeSet<_> = words.iter().filter_map(|word| vector(word)).collect();
    let mut globals = vec!["%true = OpConstantTrue %bool".to_owned()];
    for (count, element) in vectors {
        globals.push(format!("%v{count}_{element} = OpTypeVector %{element} {count}"));
        globals.push(format!(
            "%p{count}_{element} = OpTypePointer CrossWorkgroup %v{count}_{element}"
        ));
    }
    for word in &words {
        if let Some(ty @ ("%u8" | "%u16")) = constant_type(word) {
            globals.push(format!("{word} = OpConstant {ty} {}", &word[2..]));
        }
    }
    let mut types = HashMap::from([
        ("%true", "%bool"),
        ("%in", "%global"),
        ("%out", "%global"),
        ("%id", "%u32"),
    ]);
    let mut functions = Vec::new();
    let [declarations, body] = [declarations, body].map(|text| {
        let lines = text.lines().map(|line| {
            let words: Vec<&str> = line.split_whitespace().collect();
            let [id, "=", op, ty, ref rest @ ..] = words[..] else { return line.to_owned() };
            types.insert(id, ty);
            let ("call", [name, arguments @ ..]) = (op, rest) else { return line.to_owned() };
            let parameters: Vec<_> = arguments
                .iter()
                .map(|&it| constant_type(it).unwrap_or_else(|| types[it]))
                .collect();
            globals.push(format!("OpDecorate {id}_import LinkageAttributes \"{name}\" Import"));
            functions.push((id, ty, parameters));
            format!("{id} = OpFunctionCall {ty} {id}_import {}", arguments.join(" "))
        });
        lines.collect::<Vec<_>>().join("\n")
    });
    let (own_globals, own_functions) =
        declarations.split_once("+++").unwrap_or((&declarations, ""));
    globals.push(own_globals.to_owned());
    globals.extend(
        functions
            .iter()
            .map(|(id, ty, all)| format!("{id}_type = OpTypeFunction {ty} {}", all.join(" "))),
    );
    for (id, ty, parameters) in functions {
        globals.push(format!("{id}_import = OpFunction {ty} None {id}_type"));
        globals.extend(
            parameters
                .iter()
                .enumerate()
                .map(|(at, ty)| format!("{id}_{at} = OpFunctionParameter {ty}")),
        );
        globals.push("OpFunctionEnd".into());
    }
    format!("{}\n{own_functions}\n---\n{body}", globals.join("\n"))
}

fn vector(word: &str) -> Option<(u32, &str)> {
    let (count, element) = word.strip_prefix("%v").or(word.strip_prefix("%p"))?.split_once('_')?;
    Some((count.parse().ok()?, element))
}

fn constant_type(word: &str) -> Option<&'static str> {
    word.get(2..)?.parse::<u64>().ok()?;
    let types = [("%b", "%u8"), ("%h", "%u16"), ("%c", "%u32"), ("%l", "%u64"), ("%f", "%float")];
    types.into_iter().find(|(prefix, _)| word.starts_with(prefix)).map(|(_, ty)| ty)
}
