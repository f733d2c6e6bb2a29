//! `exec --coverage`, against gcov's counts of the same source, and in genhtml.

use crate::scene::Scene;
use crate::sycl_corpus;
use crate::tools::{self, Found, trial};
use libtest_mimic::Trial;
use std::collections::BTreeMap;

const RUNS: &str =
    "sh -ec './host counted.spv collatz; ./host counted.spv waits; ./host counted.spv collatz'";

pub fn trials() -> Vec<Trial> {
    vec![
        trial("coverage::counts_are_those_of_gcov", like_gcov),
        trial("coverage::optimised_code_counts_its_inlined_calls", optimised),
        trial("coverage::sycl_kernels_that_never_load_are_at_zero", sycl),
        trial("coverage::code_without_lines_is_pointed_out", without_lines),
    ]
}

/// The counts of the lines and of the functions, by number or name.
fn counts(tracefile: &str) -> [BTreeMap<String, u64>; 2] {
    let pairs =
        |prefix| tracefile.lines().filter_map(move |it| it.strip_prefix(prefix)?.split_once(','));
    [
        pairs("DA:").map(|(line, count)| (line.into(), count.parse().unwrap())).collect(),
        pairs("FNDA:").map(|(count, name)| (name.into(), count.parse().unwrap())).collect(),
    ]
}

fn like_gcov() -> Found<()> {
    tools::program("lcov").and(tools::program("genhtml"))?;
    let scene = Scene::with_source("-O0")?;
    scene.ok("gcc --coverage on_host.c -o on_host; for it in collatz waits collatz; do ./on_host $it; done
        lcov -q -c -d . -o all.info; lcov -q -e all.info '*/counted.cl' -o gcov.info");
    let [lines, functions] = counts(&scene.ok("cat gcov.info"));
    assert!(lines.len() > 30 && functions["idle"] == 0, "{lines:?} {functions:?}");
    for start in ["zesim exec", "ZESIM_CODE=scalar zesim exec --check race,uninit"] {
        scene.ok(&format!("{start} --coverage ours.info -- {RUNS}"));
        let [our_lines, our_functions] = counts(&scene.ok("cat ours.info"));
        // The compilers differ in whether a label or a closing brace has code.
        let source = scene.ok("cat counted.cl");
        for (number, text) in (1..).map(|it: u32| it.to_string()).zip(source.lines()) {
            let is_bare = text.trim() == "}" || text.ends_with(':');
            assert!(
                is_bare || our_lines.get(&number) == lines.get(&number),
                "{text}\n{our_lines:?}\n{lines:?}"
            );
        }
        assert_eq!(our_functions, functions);
    }
    scene.says("genhtml -o pages ours.info", 0, &["(5 of 6 functions)"]);
    scene.says("cat $(find pages -name counted.cl.gcov.html)", 0, &["768 :     barrier("]);
    Ok(())
}

fn optimised() -> Found<()> {
    let scene = Scene::with_source("-O2")?;
    scene.ok(&format!("zesim exec --coverage ours.info -- {RUNS}"));
    let [lines, functions] = counts(&scene.ok("cat ours.info"));
    assert_eq!(
        ["collatz", "waits", "idle", "depth"].map(|it| functions[it]),
        [512, 256, 0, 2 * 250 * 2]
    );
    assert_eq!(["40", "53"].map(|it| lines[it]), [500, 0]);
    Ok(())
}

fn sycl() -> Found<()> {
    let (program, folder) = (sycl_corpus::build("source", "shapes")?, tempfile::tempdir().unwrap());
    let file = folder.path().join("shapes.info");
    tools::ok(&mut program.under_zesim(["exec", "--coverage", file.to_str().unwrap()]));
    let tracefile = std::fs::read_to_string(file).unwrap();
    assert_eq!(tracefile.matches("SF:").count(), 1, "{tracefile}");
    let [lines, functions] = counts(&tracefile);
    let expected = [("11", 16), ("20", 64), ("25", 64 * 4), ("26", 64 * 3), ("28", 16), ("32", 0)];
    assert_eq!(expected.map(|(line, _)| (line, lines[line])), expected);
    let count = |part| functions.iter().find(|it| it.0.contains(part)).map(|it| *it.1);
    assert_eq!(["4Used", "6Unused", "scaledIi", "scaledIf"].map(count), [64, 0, 16, 0].map(Some));
    Ok(())
}

fn without_lines() -> Found<()> {
    let scene = Scene::with(&["launches"])?;
    scene.says(
        "zesim exec --coverage x.info ./launches a.spv indirect.spv",
        0,
        &["build it with -g"],
    );
    scene.says("zesim exec --coverage no/x.info true", 1, &["cannot write no/x.info"]);
    scene.says("zesim exec --coverage x.info --driver system true", 2, &["--driver sim"]);
    Ok(())
}
