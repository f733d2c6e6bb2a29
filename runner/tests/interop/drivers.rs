//! Watching, recording and reducing on drivers other than the plain simulator.

use crate::scene::Scene;
use crate::sycl_corpus;
use crate::tools::{self, Found, Ran, trial};
use libtest_mimic::Trial;

const PROGRAM: &str = "./launches a.spv indirect.spv";
const COPY_DRIVER: &str = "eval \"$(zesim env)\"; cp \"$ZE_ENABLE_ALT_DRIVERS\" libother.so";

pub fn trials() -> Vec<Trial> {
    vec![
        trial("drivers::a_driver_file_is_watched_through_each_loader", watched_through_each_loader),
        trial("drivers::a_failure_on_the_recorded_driver_reduces", a_recorded_failure_reduces),
        trial("drivers::a_recording_on_intels_driver_replays_here", recorded_on_intel),
        trial("drivers::forced_link_is_compared_on_a_driver_file", compared_on_a_file),
        trial("drivers::a_wrong_result_becomes_a_reproducer", a_wrong_result),
        trial("drivers::a_wrong_result_in_sycl_becomes_a_reproducer", a_wrong_result_in_sycl),
        trial("drivers::a_replay_blames_a_buggy_program", a_buggy_program),
        trial("drivers::sycl_launches_replay", sycl_launches),
        trial("drivers::a_flaky_failure_reduces", a_flaky_failure),
        trial("drivers::a_hang_reduces_and_can_be_interrupted", a_hang),
    ]
}

fn watched_through_each_loader() -> Found<()> {
    let scene = Scene::with(&["launches"])?;
    scene.ok(COPY_DRIVER);
    let real =
        [tools::old_loader()?, tools::new_loader()?].map(|it| format!("--loader {}", it.display()));
    for loader in real.iter().map(String::as_str).chain([""]) {
        let exec = format!("zesim exec {loader} --driver ./libother.so");
        scene.says(
            &format!("{exec} --expect-inputs 2 --record r --launches {PROGRAM}"),
            0,
            &["3 launches"],
        );
        let fail = format!("{exec} --fail zeMemAllocHost:2:OUT_OF_HOST_MEMORY {PROGRAM}");
        scene.says(&fail, 2, &["&box): 0x70000002", "made 1 call of zeMemAllocHost fail"]);
    }
    scene.says("zesim test r", 0, &["6 passed"]);
    Ok(())
}

fn a_recorded_failure_reduces() -> Found<()> {
    let scene = Scene::with(&["link"])?;
    scene.ok(COPY_DRIVER);
    scene.ok("sed '1i; Version: 1.4' $REPO/runner/tests/c/indirect.spvasm | sed '/Version: 1.2/d' > b.spvasm");
    scene.ok("zesim link b.spvasm -o b.spv");
    let driver = "--driver ./libother.so --quirk mixed-versions-refused";
    scene.says(
        &format!("zesim exec {driver} --record r ./link a.spv b.spv"),
        1,
        &["expects success"],
    );
    scene.says("zesim test r", 0, &["2 passed"]);
    scene.says(&format!("zesim reduce r {driver} -o out"), 0, &["reproducer.c"]);
    Ok(())
}

fn recorded_on_intel() -> Found<()> {
    tools::intel_driver()?;
    let scene = Scene::with(&["link"])?;
    scene.ok("for it in import export; do
        zesim link --library --allow-unresolved $REPO/cases/inputs/modules/$it-fn.spvasm -o $it.spv; done");
    let exec = "zesim exec --driver intel-offline --expect-inputs 2 --record r";
    scene.says(&format!("{exec} ./link import.spv export.spv"), 0, &["created k_imp", "recorded"]);
    scene.says("zesim test r", 0, &["2 passed"]);
    Ok(())
}

fn compared_on_a_file() -> Found<()> {
    let (scene, program) = (Scene::with(&[])?, sycl_corpus::build("corpus", "usm")?);
    scene.ok(COPY_DRIVER);
    let driver = format!("--driver={}", scene.0.path().join("libother.so").display());
    let verdict = tools::ok(&mut program.under_zesim(["compare", &driver]));
    assert!(verdict.contains("1 module") && verdict.contains("\nsame:"), "{verdict}");
    Ok(())
}

/// The recording may come from the good driver or from the bad one.
fn a_wrong_result() -> Found<()> {
    const LEAK: &str = "--quirk constants-leak";
    let scene = Scene::with(&["launches"])?;
    scene.says(
        &format!("zesim exec --record good --launches {PROGRAM}"),
        0,
        &["PASS", "program's data"],
    );
    scene.says(
        &format!("zesim exec {LEAK} --record bad --launches=2 {PROGRAM}"),
        1,
        &["1 launch,"],
    );
    // Element 1 starts as 1, and is multiplied by 3 or by the 5 that leaked.
    let difference = [
        "launch 1, of `scale`",
        "(u32 3)",
        "(u32 5) in buffer 1 at index 1",
        "suspect this driver",
    ];
    scene.says(&format!("zesim test good {LEAK}"), 1, &difference);
    scene.says("zesim test bad", 1, &["launch 2", "suspect the driver that made the recording"]);
    for recording in ["good", "bad"] {
        scene.says(&format!("zesim reduce {recording} {LEAK} -o out"), 0, &["to 2 steps"]);
        scene.says("cat out/reduced.yaml | tr -d ' \n-'", 0, &["groups:111group:111"]);
        scene.ok("gcc -Wall -Werror out/reproducer.c -lze_loader -o reproducer");
        scene.says(&format!("zesim exec {LEAK} ./reproducer"), 1, &["FAIL: buffer"]);
        scene.says("zesim exec --check all,-leak ./reproducer", 0, &["PASS"]);
    }
    Ok(())
}

fn a_wrong_result_in_sycl() -> Found<()> {
    let (scene, program) = (Scene::with(&[])?, sycl_corpus::build("toolbox", "linked_constants")?);
    let options = [
        "exec",
        "--quirk=constants-leak",
        "--launches",
        "--record",
        scene.0.path().to_str().unwrap(),
    ];
    assert_eq!(tools::run(&mut program.under_zesim(options)).stdout, "FAIL\n");
    scene.ok("zesim reduce . --quirk constants-leak -o out; gcc out/reproducer.c -lze_loader -o c");
    let instructions = scene.ok("cat out/*.spvasm | grep -c Op");
    assert!(instructions.trim().parse::<u32>().unwrap() < 100, "{instructions}");
    scene.says("zesim exec --quirk constants-leak ./c", 1, &["FAIL: buffer 0"]);
    scene.says("zesim exec ./c", 0, &["PASS"]);
    Ok(())
}

fn a_buggy_program() -> Found<()> {
    let scene = Scene::with(&["launches"])?;
    scene.says(
        &format!("zesim exec --record r --launches {PROGRAM} overrun || exit 9"),
        9,
        &["3 launches"],
    );
    scene.says("zesim test r", 1, &["suspect the program", "out-of-bounds"]);
    Ok(())
}

fn sycl_launches() -> Found<()> {
    let scene = Scene::with(&[])?;
    let folder = scene.0.path().to_str().unwrap();
    for (name, adapter) in [("buffers", "v1"), ("device_global", "v2"), ("unresolved", "v2")] {
        let options = ["exec", "--adapter", adapter, "--record", folder, "--launches"];
        let ran = tools::run(&mut sycl_corpus::build("corpus", name)?.under_zesim(options));
        assert!(ran.stdout.contains("PASS") && ran.stderr.contains("recorded"), "{}", ran.stderr);
    }
    // It copies into one half of an allocation while a kernel works on the other.
    let options = ["exec", "--adapter", "v2", "--record", folder, "--launches"];
    tools::ok(&mut sycl_corpus::build("apps", "pipeline")?.under_zesim(options));
    scene.says(
        "zesim test . --mode build; grep -l replay: *.yaml | wc -l",
        0,
        &["4 passed", "\n3\n"],
    );
    // What a replay cannot make again must not pass for a bug of the program's.
    for (topic, name, reason) in [
        ("corpus", "images", "uses a bindless image"),
        ("bugs", "memory", "reaches virtual memory"),
    ] {
        let mut recording = sycl_corpus::build(topic, name)?.under_zesim(options);
        let Ran { stderr, .. } = tools::run(recording.args(["virtual", "good"]));
        assert!(stderr.contains(reason), "{stderr}");
    }
    scene.says("zesim test . --mode build", 0, &["6 passed"]);
    Ok(())
}

const REDUCE: &str =
    "zesim reduce $REPO/cases/static-link/link-resolved.yaml --driver ./libmoody.so";

fn with_moody_driver() -> Found<Scene> {
    tools::file("/usr/include/level_zero/ze_ddi.h")?;
    let scene = Scene::with(&[])?;
    scene.ok(COPY_DRIVER);
    scene.ok("gcc -shared -fPIC $REPO/runner/tests/c/moody_driver.c -Wl,--no-as-needed $PWD/libother.so -o libmoody.so");
    Ok(scene)
}

fn a_flaky_failure() -> Found<()> {
    let texts = ["the failure showed in", "to 1 step, 1 input and 4 instructions"];
    with_moody_driver()?.says(&format!("MOOD=count {REDUCE} -o out"), 0, &texts);
    Ok(())
}

fn a_hang() -> Found<()> {
    let scene = with_moody_driver()?;
    let reduce = format!("MOOD=hang {REDUCE} --timeout 4");
    scene.says(
        &format!("{reduce} -o out"),
        0,
        &["now counts as hung", "still hangs", "to 1 step, 1 input"],
    );
    let interrupt = format!(
        "{reduce} -o part 2> log & until grep -q dropped log; do sleep 0.1; done; kill -TERM $!; wait $!"
    );
    scene.says(&interrupt, 1, &["wrote part/reduced.yaml"]);
    scene.says("zesim test part/reduced.yaml", 0, &["1 passed"]);
    Ok(())
}
