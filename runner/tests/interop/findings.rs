//! `exec --report` under real test runners, and its files in real readers.

use crate::scene::Scene;
use crate::tools::{self, Found, trial};
use libtest_mimic::Trial;

const REPORT: &str = "zesim exec --report out --";
const COPY: &str = "cp $REPO/runner/tests/findings/* .";

pub fn trials() -> Vec<Trial> {
    vec![
        trial("findings::pytest_fails_the_test_with_the_bug", under_pytest),
        trial("findings::ctest_fails_the_test_with_the_bug", under_ctest),
        trial("findings::sarif_fits_its_schema", sarif),
        trial("findings::the_page_shows_the_source_as_text", page),
    ]
}

/// The class of each red test in `out/junit.xml`.
fn red_tests(scene: &Scene) -> Found<String> {
    tools::program("python3")?;
    Ok(scene.ok(r#"python3 -c "import xml.etree.ElementTree as xml
for it in xml.parse('out/junit.xml').findall('.//failure/..'): print(it.get('classname'))""#))
}

fn under_pytest() -> Found<()> {
    let (scene, python) = (Scene::with(&[])?, tools::installed("dpnp/bin/python")?);
    scene.says(
        &format!(
            "{COPY}; zesim exec --check uninit --report out -- {} -m pytest",
            python.display()
        ),
        1,
        &["3 failed, 2 passed"],
    );
    let expected = "zesim exec\ntest_caught.py::test_first\ntest_caught.py::test_again\ntest_dpnp.py::test_unset_index\n";
    let mut red = Vec::from_iter(red_tests(&scene)?.split_inclusive('\n').map(str::to_owned));
    red.dedup();
    assert_eq!(red.concat(), expected);
    Ok(())
}

fn under_ctest() -> Found<()> {
    tools::program("ctest")?;
    let scene = Scene::with(&["launches"])?;
    scene.ok(r#"cat > CTestTestfile.cmake <<END
add_test(sound ./launches a.spv indirect.spv)
add_test("goes on" ./launches a.spv indirect.spv overrun quietly)
END"#);
    scene.says(&format!("{REPORT} ctest"), 8, &["1 tests failed out of 2", "goes on (Failed)"]);
    assert_eq!(red_tests(&scene)?, "zesim exec\ngoes on\n");

    scene.ok(r#"cat > CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.18)
project(recipe NONE)
enable_testing()
include("$REPO/docs/recipes/zesim.cmake")
add_zesim_test(NAME sound COMMAND ./launches a.spv indirect.spv)
add_zesim_test(NAME quiet OPTIONS --keep-going COMMAND ./launches a.spv indirect.spv overrun quietly)
END"#);
    scene.says("cmake .; ctest", 8, &["1 tests failed out of 2", "quiet (Failed)"]);
    scene.says("cat zesim-report/quiet/junit.xml", 0, &["classname=\"quiet\""]);
    Ok(())
}

fn sarif() -> Found<()> {
    let (scene, python) = (Scene::with(&[])?, tools::installed("lint/bin/python")?);
    scene.says(&format!("{COPY}; {REPORT} zesim test overrun.yaml"), 1, &[]);
    let script = "import json, jsonschema, sys
log = json.load(open('out/findings.sarif'))
jsonschema.validate(log, json.load(open(sys.argv[1])))
[result] = log['runs'][0]['results']
place = result['locations'][0]['physicalLocation']
print(result['ruleId'], result['level'], place['artifactLocation']['uri'], place['region'])";
    let expected = "bounds error my%20kernels.cl {'startLine': 2}";
    scene.says(
        &format!(
            "{} -c \"{script}\" {}",
            python.display(),
            tools::installed("sarif-schema.json")?.display()
        ),
        0,
        &[expected],
    );
    Ok(())
}

fn page() -> Found<()> {
    let scene = Scene::with(&[])?;
    scene.says(&format!("{COPY}; {REPORT} zesim test overrun.yaml"), 1, &[]);
    let dom = crate::reports::in_browser(&scene.0.path().join("out/index.html"))?;
    assert!(
        dom.contains("<mark>    2    out[1] = 1; // &lt;img") && dom.contains("fill&lt;b&gt;&amp;"),
        "{dom}"
    );
    assert!(dom.contains("<title>zesim findings") && !dom.contains("<img"));
    Ok(())
}
