//! What the manual must list, and where its links may lead.

use crate::repository::{files, packages, root};
use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

fn read(path: &str) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

/// The words in `text` that start with `ZESIM_`.
fn variables(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_uppercase() && !c.is_ascii_digit() && c != '_');
    words.filter(|word| word.len() > 6 && word.starts_with("ZESIM_"))
}

#[test]
fn the_table_of_variables_has_exactly_those_that_the_code_names() {
    let sources = ["sim", "conformance", "reports", "runner"].iter().flat_map(|it| files(it, "rs"));
    let scripts = [".ci", "bench"].iter().flat_map(|it| fs::read_dir(root().join(it)).unwrap());
    let scripts = scripts.filter_map(|entry| fs::read_to_string(entry.unwrap().path()).ok());
    let code: String = sources.map(|(_, text)| text).chain(scripts).collect();
    let table = read("docs/variables.md");
    let rows = table.lines().filter_map(|line| line.strip_prefix("| `")?.split('|').next());
    let listed = BTreeSet::from_iter(rows.flat_map(variables));
    let named = BTreeSet::from_iter(variables(&code));
    let odd = Vec::from_iter(named.symmetric_difference(&listed));
    assert!(odd.is_empty(), "docs/variables.md and the code disagree on {odd:?}");
}

#[test]
fn the_architecture_draws_every_crate() {
    let page = read("docs/architecture.md");
    let diagram = page.split("```").nth(1).unwrap();
    for package in packages() {
        assert!(diagram.contains(package.short_name()), "{}", package.short_name());
    }
}

/// What `.ci/release` puts in the tarball beside the binary.
fn shipped() -> Vec<PathBuf> {
    let script = read(".ci/release");
    let list = script.lines().find_map(|line| line.strip_prefix("manual=(")?.strip_suffix(')'));
    list.unwrap().split(' ').map(|path| root().join(path).canonicalize().unwrap()).collect()
}

fn anchor(heading: &str) -> String {
    let kept = heading.chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
    kept.collect::<String>().trim().to_lowercase().replace(' ', "-")
}

#[test]
fn every_link_leads_to_something_in_the_tarball() {
    let (shipped, mut broken) = (shipped(), Vec::new());
    for (page, text) in shipped.iter().flat_map(|path| files(path, "md")) {
        let prose: String = text.split("```").step_by(2).collect();
        let links = prose.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_section = |target: &PathBuf| {
                let text = fs::read_to_string(target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == section)
            };
            let is_sound = target.canonicalize().is_ok_and(|target| {
                shipped.iter().any(|part| target.starts_with(part))
                    && (section.is_empty() || has_section(&target))
            });
            broken.extend((!is_sound).then(|| format!("{}: {link}", page.display())));
        }
    }
    assert_eq!(broken, [""; 0]);
}
