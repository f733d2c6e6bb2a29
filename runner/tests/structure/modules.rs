//! Dependencies between the modules of each crate.

use crate::circles::circles;
use crate::imports::Crate;
use crate::repository::packages;
use rstest::rstest;

/// The circles that are tolerated: the crate, then the modules. Only a recursive format justifies
/// a new one.
const ALLOWED: &[(&str, &[&str])] = &[];

#[test]
fn no_modules_import_each_other() {
    let mut found = Vec::new();
    for package in packages().iter() {
        let (name, library) = (package.short_name(), package.sources().join("lib.rs"));
        let root = if library.exists() { library } else { package.sources().join("main.rs") };
        for circle in circles(&Crate::read(&root)) {
            let covers =
                |modules: &[&str]| circle.members.iter().all(|it| modules.contains(&&**it));
            if !ALLOWED.iter().any(|(owner, modules)| *owner == name && covers(modules)) {
                found.push(format!("{name}:\n  {}", circle.evidence.join("\n  ")));
            }
        }
    }
    assert!(found.is_empty(), "move what these share to a module of its own\n{}", found.join("\n"));
}

#[rstest]
#[case::one_way("mod a { use crate::b::B; } mod b { pub struct B; }", "")]
#[case::siblings("mod a { use super::b::{B as C}; } mod b { fn f() { crate::a::g() } }", "a b")]
#[case::re_exported("pub use a::A; mod a { use crate::b::*; } mod b { use crate::A; }", "a b")]
#[case::parent("mod a { mod b { use super::A; } fn f() { b::g::<u8>() } }", "a a::b")]
#[case::folders("mod a { mod x { use crate::b::Y; } } mod b { mod y { use crate::a::X; } }", "a b")]
#[case::tests("mod a { use crate::b::B; } mod b { #[cfg(test)] mod t { use crate::a::A; } }", "")]
#[case::comments("mod a { use crate::b::B; } mod b { /* crate::a::A */ }", "")]
fn a_circle_is_found_however_it_is_spelt(#[case] source: &str, #[case] members: &str) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, source).unwrap();
    let found = circles(&Crate::read(file.path())).into_iter().flat_map(|circle| circle.members);
    assert_eq!(Vec::from_iter(found).join(" "), members);
}
