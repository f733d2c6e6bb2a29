//! The toolbox on what DPC++ makes of `tests/sycl/toolbox`.

use super::inspect;
use crate::sycl_corpus::build;
use crate::tools::{self, Found, Ran, run, trial, zesim};
use libtest_mimic::Trial;
use serde_json::json;

pub fn trials() -> Vec<Trial> {
    vec![
        trial("containers::a_kernel_template_in_two_files_links", || {
            let ran = link("shared")?;
            assert_eq!(ran.code, Some(0), "{}", ran.stderr);
            Ok(())
        }),
        trial("containers::two_kernels_of_one_name_do_not_link", || {
            let Ran { code, stderr, .. } = link("clash")?;
            assert!(code == Some(1) && stderr.contains("duplicate kernel `Update`"), "{stderr}");
            Ok(())
        }),
        trial("containers::an_image_for_the_cpu_is_listed", || {
            let images = inspect(&build("toolbox", "aot")?.path);
            assert_eq!(images[0]["target"], "spir64_x86_64");
            assert_eq!(images[0]["kernels"], json!(["_ZTSZ4mainE5Store"]));
            Ok(())
        }),
    ]
}

fn link(name: &str) -> Found<Ran> {
    let translator = tools::installed("dpcpp/bin/compiler/llvm-spirv")?;
    let mut command = zesim();
    command.args(["link", "1.o", "2.o", "-o", "/dev/null", "--llvm-spirv"]).arg(translator);
    Ok(run(command.current_dir(build("toolbox", name)?.folder)))
}
