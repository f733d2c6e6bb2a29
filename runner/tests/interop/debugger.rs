//! `exec --debug` under real gdb and perf.

use crate::docs::expect_in_order;
use crate::scene::Scene;
use crate::sycl_corpus;
use crate::tools::{self, Found, trial};
use libtest_mimic::Trial;

const GDB: &str =
    "gdb -nx -q -batch -iex 'set debuginfod enabled off' -ex 'set breakpoint pending on'";

pub fn trials() -> Vec<Trial> {
    vec![
        trial("debugger::opencl_c_is_stepped_and_printed", opencl_c),
        trial("debugger::sycl_is_stepped_and_printed", sycl),
        trial("debugger::a_finding_stops_at_its_line", findings),
        trial("debugger::optimised_code_has_lines_and_backtraces", optimised),
        trial("debugger::without_one_nothing_stops", detached),
        trial("debugger::perf_names_the_kernel", perf),
    ]
}

/// Gives gdb each line of `session` that starts with `>`, and expects the others in its output.
/// A session stops before the program ends: gdb 13 can lose a process whose threads are leaving.
fn drive(scene: &Scene, zesim: &str, program: &str, session: &str) -> Found<()> {
    tools::program("gdb")?;
    let (commands, expected): (Vec<_>, Vec<_>) =
        session.lines().map(str::trim).partition(|line| line.starts_with('>'));
    let commands = String::from_iter(commands.iter().map(|it| format!("{}\n", &it[1..])));
    std::fs::write(scene.0.path().join("commands"), commands).unwrap();
    let line = format!("{zesim} --debug -- {GDB} -x commands --args {program}");
    expect_in_order(&line, &tools::run(&mut scene.shell(&line)).stdout, &expected.join("\n"));
    Ok(())
}

fn opencl_c() -> Found<()> {
    let scene = Scene::with_source("-O0")?;
    let session = "
        > break tour
        > run
        tour (shared=0x..., one=1, zesim_item=0) at ...stepped.cl:17
        > continue
        zesim_item=1) at ...stepped.cl:17
        > delete
        > break stepped.cl:22 if id == 101
        > continue
        > info locals
        id = 101
        sample = {count = 101, weights = {0.5, 1.5, 2.5}, tag = 122 'z'}
        colour = GREEN
        grid = {{1, 2, 3}, {4, 5, -6}}
        > print corners[1].z + table[2] + in[id]
        = 211
        > print zesim_ids
        {global = {101, 0, 0}, local = {37, 0, 0}, group = {1, 0, 0}}
        > next
        23\t  barrier(
        > next
        24\t  if (
        > print tile[63] - id
        = 26
        > next
        27\t    put(out, id);
        > print/x zesim_active
        = 0xaaaa
        > step
        put (to=0x..., index=101, zesim_item=101) at ...stepped.cl:12
        > step
        twice (x=101, zesim_item=101) at ...stepped.cl:7
        > backtrace
        #0  twice (
        #1 ... put (...stepped.cl:12
        #2 ... tour (...stepped.cl:27
        start_thread
        > set var zesim_lane = 7
        > next
        > print doubled
        = 206
        > set var doubled = -1
        > finish
        > next
        > print out[103]
        = -1
        > tbreak exit
        > continue
        exit (";
    for zesim in ["zesim exec", "ZESIM_CODE=scalar zesim exec --check race,uninit"] {
        drive(&scene, zesim, "./host stepped.spv tour", session)?;
    }
    Ok(())
}

fn sycl() -> Found<()> {
    let (program, libraries) =
        (sycl_corpus::build("source", "shapes")?, tools::installed("dpcpp/lib")?);
    let zesim = format!("LD_LIBRARY_PATH={} zesim exec", libraries.display());
    let session = "
        > break shapes.cpp:20 -force-condition if zesim_item == 37
        > run
        zesim_item=37) at ...shapes.cpp:20
        > step
        get_global_id...nd_item.hpp
        > backtrace 2
        #1 ...operator()...shapes.cpp:20
        > delete
        > break shapes.cpp:11 if value == 41
        > continue
        geo::scaled<int> (value=41, factor=@0x...: 3, zesim_item=41) at ...shapes.cpp:11
        > up
        > info locals
        id = 41
        point = {<geo::Base> = {tag = 41}, x = 1.5, y = 2.5}
        flags = {low = 5, high = 200}
        kind = geo::Kind::Inner
        squares = {{0, 0}, {1, 0}, {4, 0}}
        > print bias + out[1]
        = 17
        > tbreak exit
        > continue
        exit (";
    drive(&Scene::with(&[])?, &zesim, program.path.to_str().unwrap(), session)
}

fn findings() -> Found<()> {
    let scene = Scene::with_source("-O0")?;
    for (kernel, finding, item, line, depth) in [
        ("overruns", "out-of-bounds write", 70, 12, 1),
        ("races", "data race", 70, 38, 0),
        ("diverges", "barrier divergence", 21, 44, 0),
    ] {
        let session = format!(
            "> run
            zesim: stopped at: {finding}
            SIGTRAP
            zesim_item={item}) at ...stepped.cl:{line}
            > frame {depth}
            > print id
            = {item}
            > tbreak exit
            > continue
            zesim: error: {finding}
            exit ("
        );
        drive(
            &scene,
            "zesim exec --check race",
            &format!("./host stepped.spv {kernel}"),
            &session,
        )?;
    }
    scene.ok("gcc -g frees_twice.c -lze_loader -o frees_twice");
    let session = "
        > run
        zesim: error: zeMemFree: double free
        SIGTRAP
        > backtrace
        in main () at frees_twice.c:12";
    drive(&scene, "zesim exec", "./frees_twice", session)
}

fn optimised() -> Found<()> {
    let session = "
        > tbreak stepped.cl:33
        > run
        overruns (...stepped.cl:33
        > continue
        SIGTRAP
        > backtrace 2
        #0 ... put (to=<optimized out>, index=<optimized out>, zesim_item=70) at ...stepped.cl:12
        #1 ... overruns (...stepped.cl:33";
    drive(&Scene::with_source("-O2")?, "zesim exec", "./host stepped.spv overruns", session)
}

/// Goes before a program, and writes its process id to `pid`.
const WITH_PID: &str = "sh -c 'echo $$ > pid; exec \"$@\"' -";

fn detached() -> Found<()> {
    let scene = Scene::with_source("-O0")?;
    let line = format!("zesim exec --debug -- {WITH_PID} ./host stepped.spv overruns");
    assert!(!scene.says(&line, 2, &["out-of-bounds write"]).contains("stopped at"));
    scene.says("cat /tmp/perf-$(cat pid).map; rm /tmp/perf-$(cat pid).map", 0, &[" overruns\n"]);
    Ok(())
}

fn perf() -> Found<()> {
    let record = "perf record -q --no-buildid-cache -e cpu-clock:u -o samples";
    let scene = Scene::with_source("-O2")?;
    tools::program("perf")?;
    if tools::run(&mut scene.shell(&format!("{record} true"))).code != Some(0) {
        return Err(tools::Missing::Permission("perf record"));
    }
    scene.ok(&format!("zesim exec --debug -- {record} {WITH_PID} ./host stepped.spv churns"));
    let report = "perf report -i samples --stdio --sort symbol; rm /tmp/perf-$(cat pid).map";
    scene.says(report, 0, &["[.] churns"]);
    Ok(())
}
