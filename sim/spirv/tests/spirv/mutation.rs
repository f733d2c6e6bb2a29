//! Damaged input gives an error or a sound result, and never a panic.

use crate::support::{PARTIAL, corpus, entries, hard_folder, link_all, load};
use fastrand::Rng;
use zesim_spirv::{LinkOptions, Module, disassemble};

/// `ZESIM_MUTATIONS` raises the number of rounds.
fn rounds() -> u64 {
    std::env::var("ZESIM_MUTATIONS").map_or(6000, |rounds| rounds.parse().unwrap())
}

fn mutate(rng: &mut Rng, module: &Module) -> Vec<u32> {
    let mut words = module.words().to_vec();
    for _ in 0..rng.usize(1..3) {
        let at = rng.usize(..words.len());
        let ids: Vec<usize> = (0..words.len()).filter(|&offset| module.is_id(offset)).collect();
        let instruction = module.instructions().nth(rng.usize(..module.instructions().count()));
        let span = instruction.map(|i| i.offset()..i.offset() + i.words().len()).unwrap();
        match rng.u8(..10) {
            0 => words[at] ^= 1 << rng.u8(..32),
            1 => words[at] = rng.u32(..),
            2 => words[at] = rng.u32(..20),
            3 => words.truncate(at + 1),
            4 if span.end <= words.len() => drop(words.drain(span)),
            5 if span.end <= words.len() => {
                words[span.start] = words[span.start] & !0xffff | rng.u32(..90)
            }
            _ => {
                if let Some(offset) = rng.choice(ids) {
                    words[offset] = rng.u32(1..module.id_bound().max(2));
                }
            }
        }
    }
    words
}

#[test]
fn whatever_parses_prints_specializes_and_links() {
    let corpus = corpus();
    let hard = entries(&hard_folder()).into_iter().flat_map(|folder| entries(&folder));
    let hard: Vec<_> = hard.map(|path| (String::new(), load(&path))).collect();
    let mut accepted = 0;
    for seed in 0..rounds() {
        let rng = &mut Rng::with_seed(seed);
        let pool = if rng.bool() { &corpus } else { &hard };
        let index = rng.usize(..pool.len());
        let Ok(module) = Module::from_words(mutate(rng, &pool[index].1)) else { continue };
        accepted += 1;
        let _ = module.check_environment();
        module.needed_imports(module.kernels().map(|kernel| kernel.function));
        let _ = module.specialize(&[(3, [1, 0, 0, 0])]);
        let text = disassemble(&module);
        Module::from_text(&text).unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}"));

        // In the sorted corpus, a neighbour is likely to share symbols.
        let mut inputs = vec![("mutant".into(), module), pool[(index ^ 1) % pool.len()].clone()];
        rng.shuffle(&mut inputs);
        for options in [PARTIAL, LinkOptions::default()] {
            match link_all(&inputs, options).map(|linked| linked.to_module()) {
                Ok(Err(error)) => panic!("seed {seed}: the output is unsound: {error}\n{text}"),
                Ok(Ok(_)) => {}
                Err(log) => assert!(log.to_string().starts_with("error: ")),
            }
        }
    }
    assert!(accepted > rounds() / 20, "only {accepted} mutants got past the reader");
}

#[test]
fn damaged_text_is_refused_or_assembled() {
    let texts: Vec<String> = corpus().iter().map(|(_, module)| disassemble(module)).collect();
    let junk =
        ["\"", "=", "%", "!", "!70000", "-", "0x", "0x1p", "1e999", "é", "|", ";", "OpExtInst"];
    for seed in 0..rounds() / 4 {
        let rng = &mut Rng::with_seed(seed);
        let mut tokens: Vec<&str> = rng.choice(&texts).unwrap().split(' ').collect();
        let at = rng.usize(..tokens.len());
        tokens[at] =
            if rng.bool() { rng.choice(junk).unwrap() } else { tokens[rng.usize(..tokens.len())] };
        let text = tokens.join(" ");
        if let Err(error) = Module::from_text(&text) {
            assert!(error.line <= text.split('\n').count(), "seed {seed}: {error}");
        }
    }
}
