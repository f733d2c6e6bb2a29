//! Assembles the input, and prints and assembles again whatever reads as a module.

#![no_main]

use libfuzzer_sys::fuzz_target;
use zesim_spirv::{Module, assemble, disassemble};

fuzz_target!(|text: &str| {
    let bytes = match assemble(text) {
        Ok(bytes) => bytes,
        Err(error) => return drop(error.to_string()),
    };
    if let Ok(module) = Module::parse(&bytes) {
        let printed = disassemble(&module);
        let again = assemble(&printed).unwrap_or_else(|error| panic!("{error}\n{printed}"));
        assert_eq!(again.len(), bytes.len(), "{printed}");
    }
});
