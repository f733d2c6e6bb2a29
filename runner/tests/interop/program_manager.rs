//! The program manager against the real SYCL runtime. What a real program did becomes the
//! expectation of a case that gives the same files to the model.

use crate::sycl_corpus::{self, Program};
use crate::tools::{self, Found, trial};
use libtest_mimic::Trial;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub fn trials() -> Vec<Trial> {
    let submit = |name: &str, program: &'static str, mode: &'static str| {
        trial(format!("program_manager::{name}"), move || submits_alike(program, mode))
    };
    vec![
        submit("plain_submit", "device_lib", "build"),
        submit("forced_link", "device_lib", "link"),
        submit("online_device_libraries", "device_lib_online", "build"),
        submit("online_device_libraries_forced", "device_lib_online", "link"),
        submit("shared_library", "shared_lib", "build"),
        submit("unresolved_symbol", "unresolved", "build"),
        submit("unresolved_symbol_forced", "unresolved", "link"),
        trial("program_manager::syclbin_link", syclbin_link),
        trial("program_manager::bitcode_archives", bitcode_archives),
    ]
}

fn submits_alike(name: &str, mode: &str) -> Found<()> {
    let program = sycl_corpus::build("corpus", name)?;
    let libraries = tools::installed("dpcpp/lib")?;
    let shared = files(&program.folder, |name| name.ends_with(".so"));
    let fallbacks =
        files(&libraries, |name| name.starts_with("libsycl-") && name.ends_with(".spv"));
    let sources = [&[program.path.clone()][..], &shared, &fallbacks].concat();
    let real = Real::run(&program, mode, &sources);

    let mut expect = real.expectation();
    expect["calls"] = json!(real.calls);
    let step = json!({
        "name": "app",
        "executable": program.path,
        "shared_libraries": shared,
        "device_libraries": libraries,
        "bypass_one_input": true,
    });
    passes(tools::zesim(), mode, json!([{"program": step, "expect": expect}]));
    Ok(())
}

fn syclbin_link() -> Found<()> {
    let program = sycl_corpus::build("corpus", "syclbin_link")?;
    let names = ["triple_user.syclbin", "triple.syclbin"];
    let paths = names.map(|name| program.folder.join(name));
    let real = Real::run(&program, "build", &paths);
    assert_eq!(real.calls.len(), 5, "{:?}", real.calls);

    let load = |index: usize| {
        json!({
            "syclbin": {"name": names[index], "file": paths[index], "state": "object"},
            "expect": {"calls": real.calls[2 * index..][..2]},
        })
    };
    // The real runtime keeps these images in a set, so their order is an accident.
    let mut expect = real.expectation();
    let order = expect["modules"]["names"][0].clone();
    expect["calls"] = json!(real.calls[4..]);
    let link = json!({"link": {"name": "app", "bundles": order}, "expect": expect});
    passes(tools::zesim(), "build", json!([load(0), load(1), link]));
    Ok(())
}

/// The built-in suite has no bitcode, because it must run where there is no translator.
fn bitcode_archives() -> Found<()> {
    let translator = tools::installed("dpcpp/bin/compiler/llvm-spirv")?;
    let rows: [(&[&str], &[&str], &str); 5] = [
        (&["icpx/bc_main.o", "archive/gnu_bc.a"], &["a1.o", "a2.o"], "_ZTS5Chain"),
        (&["icpx/bc_devref.o", "archive/reversed_bc.a"], &["a2.o", "a1.o"], "_ZTS6DevRef"),
        (&["icpx/new_main.o", "archive/gnu_new.a"], &["a1.o", "a2.o"], "_ZTS5Chain"),
        (&["partial/bc.o"], &[], "_ZTS5Chain"),
        (&["partial/new.o"], &[], "_ZTS5Chain"),
    ];
    let steps = rows.iter().flat_map(|(files, members, kernel)| {
        let folder = tools::repo("cases/inputs/containers");
        let inputs: Vec<_> = files.iter().map(|file| folder.join(file)).collect();
        let expect = json!({"members": members, "modules": {"inputs": [3]}, "unresolved": []});
        let args = json!([{"i32": [5, 0], "expect": [5, 37]}]);
        [
            json!({"program": {"name": files[0], "inputs": inputs}, "expect": expect}),
            json!({"launch": {"program": files[0], "kernel": kernel, "args": args}}),
        ]
    });
    let mut zesim = tools::zesim();
    zesim.env("PATH", translator.parent().unwrap());
    passes(zesim, "link", steps.collect());
    Ok(())
}

/// What a real program asked of Unified Runtime and of the driver.
struct Real {
    calls: Vec<&'static str>,
    summary: Value,
    /// The hash of each image that it could have used, and what the model calls that image.
    images: Vec<(String, String)>,
}

impl Real {
    fn run(program: &Program, mode: &str, sources: &[PathBuf]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let summary = folder.path().join("summary.json");
        let mut args = vec!["exec", "--summary", summary.to_str().unwrap()];
        args.extend((mode == "link").then_some("--force-link"));
        let output = tools::ok(program.under_zesim(args).env("SYCL_UR_TRACE", "2"));
        assert!(output.lines().any(|line| line == "PASS"), "{output}");
        Self {
            calls: output.lines().filter_map(adapter_call).collect(),
            summary: serde_json::from_slice(&fs::read(summary).unwrap()).unwrap(),
            images: sources.iter().flat_map(|path| named_hashes(path)).collect(),
        }
    }

    fn expectation(&self) -> Value {
        let modules = list(&self.summary["modules"]);
        assert!(!modules.is_empty(), "the program made no module");
        let each = |key: &str| modules.iter().map(|module| module[key].clone()).collect::<Value>();
        let sources = |part: &dyn Fn(&Value) -> Value| {
            let of = |module: &Value| list(&module["sources"]).iter().map(part).collect::<Value>();
            modules.iter().map(of).collect::<Value>()
        };
        let all = |key: &str| modules.iter().flat_map(|it| list(&it[key])).collect::<Vec<_>>();
        let name = |source: &Value| {
            let known = self.images.iter().find(|(hash, _)| source["sha256"] == *hash);
            json!(known.expect("the driver got an image from elsewhere").1)
        };
        let links = list(&self.summary["dynamic_links"]).iter();
        let mut expect = json!({
            "modules": {
                "created": modules.len(),
                "inputs": each("inputs"),
                "formats": each("format"),
                "descriptors": each("descriptor"),
                "names": sources(&name),
                "flags": sources(&|source| source["flags"].clone()),
                "dynamic_links": links.map(|link| list(&link["modules"]).len()).collect::<Value>(),
            },
            "unresolved": all("unresolved"),
        });
        if all("unresolved").is_empty() {
            expect["kernels"] = json!(all("kernels"));
        }
        expect
    }
}

fn adapter_call(line: &str) -> Option<&'static str> {
    let name = line.trim_start().strip_prefix("<--- urProgram")?.split('(').next()?;
    match name {
        "CreateWithIL" => Some("il"),
        "CreateWithBinary" => Some("bin"),
        "BuildExp" => Some("build"),
        "CompileExp" => Some("compile"),
        "LinkExp" => Some("link"),
        _ => None,
    }
}

fn named_hashes(path: &Path) -> Vec<(String, String)> {
    let name = path.file_name().unwrap().to_str().unwrap().trim_end_matches(".spv");
    let images = zesim_offload::images(path).unwrap().into_iter();
    images.map(|image| (hex::encode(Sha256::digest(image.data)), name.to_owned())).collect()
}

fn files(folder: &Path, wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries.filter(|it| wanted(&it.file_name().to_string_lossy())).map(|it| it.path()).collect()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn passes(mut zesim: Command, mode: &str, steps: Value) {
    let folder = tempfile::tempdir().unwrap();
    let case = json!({"version": 1, "title": "The model agrees", "class": "spec", "steps": steps});
    let path = folder.path().join("case.yaml");
    fs::write(&path, serde_yaml::to_string(&case).unwrap()).unwrap();
    let report = folder.path().join("report");
    let ran =
        tools::run(zesim.arg("test").arg(&path).args(["--mode", mode, "--report"]).arg(&report));
    assert_eq!(ran.code, Some(0), "{}{}\n{case:#}", ran.stdout, ran.stderr);
    let results: Value =
        serde_json::from_slice(&fs::read(report.join("results.json")).unwrap()).unwrap();
    assert_eq!(results["cases"][0]["status"], "pass", "{}", ran.stdout);
}
