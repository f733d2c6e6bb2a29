//! Which loader a program gets. The machine's own is Debian's, which is too old for SYCL.

use crate::scene::Scene;
use crate::sycl_corpus;
use crate::tools::{self, Found, trial};
use libtest_mimic::Trial;

pub fn trials() -> Vec<Trial> {
    vec![
        trial("loaders::sycl_runs_without_a_recent_loader", sycl_without_a_loader),
        trial("loaders::dpnp_runs_from_its_wheels_alone", dpnp_without_a_loader),
        trial("loaders::a_real_loader_is_preferred_and_has_all_its_names", real_loaders),
        trial("loaders::a_program_with_address_sanitizer_is_clean", sanitized),
        trial("loaders::the_stand_in_exports_what_a_loader_does", exports),
    ]
}

/// Prints the file that a program gets for each name.
const RESOLVE: &str = r#"sh -c 'for name in libze_loader.so.1 libze_loader.so libze_tracing_layer.so.1; do
    for folder in $(echo $LD_LIBRARY_PATH | tr : " ") /usr/lib/x86_64-linux-gnu; do
        if [ -e $folder/$name ]; then basename $(realpath $folder/$name); break; fi; done; done'"#;

fn sycl_without_a_loader() -> Found<()> {
    let (scene, libraries) = (Scene::with(&[])?, tools::installed("dpcpp/lib")?);
    scene.ok(&format!("cp -rs {} lib; rm lib/libze_*", libraries.display()));
    for (name, _) in sycl_corpus::recipes("corpus") {
        let program = sycl_corpus::build("corpus", &name)?;
        for adapter in ["v1", "v2"] {
            let (folder, path) = (program.folder.display(), program.path.display());
            let run =
                format!("zesim exec --adapter {adapter} env -C {folder} LD_DEBUG=files {path}");
            let printed = scene.says(&format!("LD_LIBRARY_PATH=$PWD/lib {run}"), 0, &["PASS\n"]);
            let mut loaders = printed
                .lines()
                .filter(|it| it.contains("calling init") && it.contains("libze_loader"));
            assert!(loaders.next().unwrap().contains("/zesim/loader-") && loaders.next().is_none());
        }
    }
    Ok(())
}

fn dpnp_without_a_loader() -> Found<()> {
    let python = tools::installed("dpnp/bin/python")?;
    let script = "import dpnp; a = dpnp.arange(5); print(a.sycl_device.name, a.sum())";
    let run = format!("env -u LD_LIBRARY_PATH zesim exec {} -c '{script}'", python.display());
    Scene::with(&[])?.says(&run, 0, &["zesim", " 10\n"]);
    Ok(())
}

fn real_loaders() -> Found<()> {
    let (scene, new) = (Scene::with(&[])?, tools::new_loader()?);
    tools::old_loader()?;
    let all_new = "libze_loader.so.1.33.1\nlibze_loader.so.1.33.1\nlibze_tracing_layer.so.1.33.1\n";
    scene.says(&format!("zesim exec --loader {} {RESOLVE}", new.display()), 0, &[all_new]);
    let on_path = format!("LD_LIBRARY_PATH={}", new.with_file_name("").display());
    scene.says(&format!("{on_path} zesim exec {RESOLVE}"), 0, &[all_new]);
    scene.says(&format!("zesim exec {RESOLVE}"), 0, &["libze_relay.so\nlibze_relay.so\n"]);
    scene.says(
        &format!("ZE_ENABLE_VALIDATION_LAYER=1 zesim exec {RESOLVE}"),
        0,
        &["libze_loader.so.1.8"],
    );
    Ok(())
}

fn sanitized() -> Found<()> {
    let (scene, new) = (Scene::with(&["launches"])?, tools::new_loader()?);
    scene.ok("gcc -fsanitize=address $REPO/runner/tests/c/launches.c -lze_loader -o launches");
    for loader in [String::new(), format!("--loader {}", new.display())] {
        scene.says(&format!("zesim exec {loader} ./launches a.spv indirect.spv"), 0, &["PASS"]);
    }
    Ok(())
}

fn exports() -> Found<()> {
    let (scene, new) = (Scene::with(&[])?, tools::new_loader()?);
    tools::program("nm")?;
    let names = "nm -Dj --defined-only";
    let ours =
        scene.ok(&format!("zesim exec sh -c '{names} ${{LD_LIBRARY_PATH%%:*}}/libze_loader.so.1'"));
    let theirs = scene.ok(&format!("{names} {}", new.display()));
    let needed =
        theirs.lines().filter(|it| it.starts_with("ze") && !it.contains("TracingLayerRegister"));
    assert_eq!(Vec::from_iter(needed.filter(|name| !ours.lines().any(|it| it == *name))), [""; 0]);
    Ok(())
}
