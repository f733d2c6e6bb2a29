//! Our declarations and the loaders.

use crate::tools::{self, Found, trial};
use libtest_mimic::Trial;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use zesim_abi::{CONSTANTS, LAYOUTS, slots, ze_result_t};

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![
        trial("abi::declarations_match_the_headers", declarations_match_the_headers),
        trial("abi::sycl_ls_lists_a_simulator", sycl_ls_lists_a_simulator),
        trial("abi::an_old_loader_under_sycl_is_explained", an_old_loader_under_sycl_is_explained),
        trial(
            "abi::a_loader_works_from_a_path_with_spaces",
            a_loader_works_from_a_path_with_spaces,
        ),
    ];
    let loaders: [(_, fn() -> _); 2] = [("old", tools::old_loader), ("new", tools::new_loader)];
    for (age, loader) in loaders {
        let name = |test| format!("abi::{age}_loader::{test}");
        trials.push(trial(name("links_statically"), move || links_statically(&loader()?)));
        trials.push(trial(name("reaches_each_slot"), move || reaches_each_slot(&loader()?)));
    }
    trials
}

/// Has the C compiler assert every size, offset and value that the headers have. Debian's stop at
/// version 1.4; `ZESIM_HEADERS` can name a folder of newer ones.
fn declarations_match_the_headers() -> Found<()> {
    let headers =
        tools::file(std::env::var_os("ZESIM_HEADERS").unwrap_or("/usr/include/level_zero".into()))?;
    let text =
        ["ze_api.h", "zes_api.h"].map(|name| fs::read_to_string(headers.join(name)).unwrap());
    let mut program = String::from("#include <stddef.h>\n#include <zes_api.h>\n");
    let mut assert = |name: &str, expression: String, value: usize| {
        let declared = [format!("}} {name};"), format!(" {name} = ")];
        if text.iter().any(|text| declared.iter().any(|form| text.contains(form))) {
            writeln!(program, "_Static_assert({expression} == {value}, \"{expression}\");")
                .unwrap();
        }
    };
    for layout in LAYOUTS {
        let name = layout.name;
        assert(name, format!("sizeof({name})"), layout.size);
        for (field, offset) in layout.offsets {
            assert(name, format!("offsetof({name}, {})", field.trim_start_matches("r#")), *offset);
        }
        if let Some(stype) = layout.stype {
            let enumerator = stype_enumerator(name);
            assert(&enumerator, enumerator.clone(), stype as usize);
        }
    }
    let results = ze_result_t::ALL.iter().map(|(_, code)| (code.c_name().unwrap(), code.0));
    for (name, value) in CONSTANTS.iter().map(|&(name, value)| (name.into(), value)).chain(results)
    {
        assert(&name, name.clone(), value as usize);
    }
    assert!(program.lines().count() > 400, "too little was recognised:\n{program}");

    let source = tempfile::Builder::new().suffix(".c").tempfile().unwrap();
    fs::write(&source, program).unwrap();
    tools::ok(tools::program("gcc")?.args(["-fsyntax-only", "-I"]).arg(headers).arg(source.path()));
    Ok(())
}

fn stype_enumerator(structure: &str) -> String {
    let (api, name) = structure.strip_suffix("_t").unwrap().split_once('_').unwrap();
    let name = match name {
        "command_list_append_launch_kernel_param_cooperative_desc" => {
            "command_list_append_param_cooperative_desc"
        }
        "device_cache_line_size_ext" => "device_cacheline_size_ext",
        "event_pool_counter_based_exp_desc" => "counter_based_event_pool_exp_desc",
        "kernel_max_group_size_properties_ext" => "kernel_max_group_size_ext_properties",
        "validate_runtime_requirements_output" => "runtime_requirements_output",
        regular => regular,
    };
    format!("{api}_structure_type_{name}").to_uppercase()
}

/// `zesim exec --loader LOADER OPTIONS -- NAME`, for a program in `tests/c`.
fn c_program(name: &str, folder: &Path, loader: &Path, options: &[&str]) -> Found<Command> {
    let program = folder.join(name);
    tools::compile_c(tools::repo(&format!("runner/tests/c/{name}.c")), &program)?;
    let mut command = tools::zesim();
    command.args(["exec", "--loader"]).arg(loader).args(options).arg("--").arg(program);
    Ok(command)
}

fn links_statically(loader: &Path) -> Found<()> {
    let folder = tempfile::tempdir().unwrap();
    let assemble = |name: &str| -> PathBuf {
        let text = fs::read_to_string(tools::repo(&format!("cases/inputs/modules/{name}.spvasm")));
        let path = folder.path().join(name);
        fs::write(&path, zesim_spirv::assemble(&text.unwrap()).unwrap()).unwrap();
        path
    };
    let mut link = c_program("link", folder.path(), loader, &[])?;
    assert_eq!(tools::ok(link.args(["import-fn", "export-fn"].map(assemble))), "created k_imp\n");
    // The program is linked to the loader, whose table getters have the same names as ours.
    assert_eq!(tools::ok(link.env("ZE_ENABLE_LOADER_INTERCEPT", "1")), "created k_imp\n");
    link.env_remove("ZE_ENABLE_LOADER_INTERCEPT");

    let clash = tools::run(link.arg(assemble("export-fn-other")));
    assert_eq!(clash.code, Some(1), "{}", clash.stderr);
    for expected in ["BUILD_FAILURE", "`foo`", "input 1", "input 2"] {
        assert!(clash.stdout.contains(expected), "{expected} is not in {}", clash.stdout);
    }
    Ok(())
}

/// Each of the loader's functions must arrive at its namesake, which must refuse null arguments.
fn reaches_each_slot(loader: &Path) -> Found<()> {
    let answered_by_loader = ["zeInit", "zeInitDrivers", "zeDriverGet", "zesInit", "zesDriverGet"];
    let names = slots().map(|slot| slot.name).filter(|name| !answered_by_loader.contains(name));
    let folder = tempfile::tempdir().unwrap();
    let ran = tools::run(c_program("call_each", folder.path(), loader, &["--trace"])?.args(names));
    assert_eq!(ran.code, Some(0), "{}", ran.stderr);

    let called: Vec<_> = ran.stdout.lines().map(|line| line.split_once(' ').unwrap()).collect();
    assert!(called.len() > 120, "{}", ran.stdout);
    let mut trace = ran.stderr.lines();
    for (name, result) in called {
        assert_ne!(result, "0", "{name} took null arguments");
        let arrival = format!("zesim: {name}(");
        assert!(trace.any(|line| line.starts_with(&arrival)), "{name} is not in\n{}", ran.stderr);
    }
    Ok(())
}

fn sycl_ls(options: &[&str]) -> Found<tools::Ran> {
    let sycl_ls = tools::installed("dpcpp/bin/sycl-ls")?;
    Ok(tools::run(tools::zesim().arg("exec").args(options).arg("--").arg(sycl_ls).arg("--verbose")))
}

fn sycl_ls_lists_a_simulator() -> Found<()> {
    let profiles: [(_, &[_]); 4] = [
        ("default", &["Devices  : 1", "zesim GPU simulator", " fp64 ", "sizes: 8 16 32\n"]),
        ("dual", &["Devices  : 2"]),
        ("tgllp", &["intel_gpu_tgllp", "gpu fp16 online_compiler"]),
        ("bmg", &["Level-Zero V2", "intel_gpu_bmg_g21", "sizes: 16 32\n"]),
    ];
    for (profile, expected) in profiles {
        let ran = sycl_ls(&["--device", profile])?;
        assert_eq!(ran.code, Some(0), "{}", ran.stderr);
        assert!(!ran.stderr.contains("zesim:"), "{}", ran.stderr);
        for text in expected {
            assert!(ran.stdout.contains(text), "{profile}: {text:?} is not in\n{}", ran.stdout);
        }
    }
    Ok(())
}

fn an_old_loader_under_sycl_is_explained() -> Found<()> {
    let ran = sycl_ls(&["--loader", tools::old_loader()?.to_str().unwrap()])?;
    assert_eq!(ran.code, Some(1), "{}", ran.stderr);
    assert!(ran.stderr.contains("loader is too old") && ran.stderr.contains("--loader"));
    Ok(())
}

fn a_loader_works_from_a_path_with_spaces() -> Found<()> {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("mes outils à moi");
    std::os::unix::fs::symlink(tools::new_loader()?.parent().unwrap(), &link).unwrap();
    let mut program = c_program("call_each", folder.path(), &link.join("libze_loader.so.1"), &[])?;
    // Only the new loader has this function.
    assert!(tools::ok(program.arg("zeDeviceSynchronize")).contains("zeDeviceSynchronize"));
    Ok(())
}
