//! Turns LLVM bitcode into SPIR-V with `llvm-spirv`.

use super::Selected;
use crate::error::{Cause, Result};
use crate::{DeviceImage, Kind};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io, thread};

/// What SYCL device code may need. The translator uses an extension only where the code calls for it.
const EXTENSIONS: &[&str] = &[
    "SPV_EXT_shader_atomic_float16_add",
    "SPV_EXT_shader_atomic_float_add",
    "SPV_EXT_shader_atomic_float_min_max",
    "SPV_INTEL_arbitrary_precision_integers",
    "SPV_INTEL_arithmetic_fence",
    "SPV_INTEL_bfloat16_conversion",
    "SPV_INTEL_bindless_images",
    "SPV_INTEL_cache_controls",
    "SPV_INTEL_function_pointers",
    "SPV_INTEL_global_variable_decorations",
    "SPV_INTEL_hw_thread_queries",
    "SPV_INTEL_inline_assembly",
    "SPV_INTEL_joint_matrix",
    "SPV_INTEL_long_composites",
    "SPV_INTEL_masked_gather_scatter",
    "SPV_INTEL_subgroups",
    "SPV_INTEL_tensor_float32_conversion",
    "SPV_INTEL_variable_length_array",
    "SPV_INTEL_vector_compute",
    "SPV_KHR_bit_instructions",
    "SPV_KHR_cooperative_matrix",
    "SPV_KHR_expect_assume",
    "SPV_KHR_float_controls",
    "SPV_KHR_linkonce_odr",
    "SPV_KHR_no_integer_wrap_decoration",
    "SPV_KHR_non_semantic_info",
    "SPV_KHR_shader_clock",
    "SPV_KHR_uniform_group_instructions",
];

/// Replaces each bitcode image by its translation.
pub(super) fn bitcode(selected: &mut [Selected], named: Option<&Path>) -> Result<()> {
    let images = selected.iter_mut().map(|selected| &mut selected.image);
    let mut images: Vec<_> = images.filter(|image| image.kind == Kind::LlvmBc).collect();
    let Some(first) = images.first() else { return Ok(()) };
    let tool = named.map(Path::to_owned).or_else(find_tool);
    let tool = tool.ok_or_else(|| Cause::MissingTranslator { image: first.origin.to_string() })?;

    let share = images.len().div_ceil(thread::available_parallelism().map_or(1, usize::from));
    let translate_all = |images: &mut [&mut DeviceImage]| {
        let mut translator = Translator { tool: &tool, extensions: EXTENSIONS.to_vec() };
        images.iter_mut().try_for_each(|image| translator.translate(image))
    };
    thread::scope(|scope| {
        let shares = images.chunks_mut(share);
        let workers: Vec<_> = shares.map(|share| scope.spawn(|| translate_all(share))).collect();
        let join = |worker: thread::ScopedJoinHandle<_>| {
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        workers.into_iter().try_for_each(join)
    })
}

fn find_tool() -> Option<PathBuf> {
    which::which("llvm-spirv").ok().or_else(|| {
        let icpx = fs::canonicalize(which::which("icpx").ok()?).ok()?;
        let beside = ["llvm-spirv", "compiler/llvm-spirv", "../bin-llvm/llvm-spirv"];
        beside.into_iter().map(|name| icpx.with_file_name(name)).find(|path| path.is_file())
    })
}

struct Translator<'a> {
    tool: &'a Path,
    extensions: Vec<&'static str>,
}

impl Translator<'_> {
    fn translate(&mut self, image: &mut DeviceImage) -> Result<()> {
        let tool = self.tool.display();
        image.data = match self.run(&image.data) {
            Ok(Ok(spirv)) => spirv,
            Ok(Err(message)) => {
                return Err(image.unusable(format!(
                    "{tool} cannot translate this bitcode: {message}\nUse the llvm-spirv that came \
                     with the compiler (--llvm-spirv), or compile with -fsycl-device-obj=spirv"
                )));
            }
            Err(error) => return Err(image.unusable(format!("cannot run {tool}: {error}"))),
        };
        image.kind = Kind::Spirv;
        Ok(())
    }

    /// The SPIR-V, or what the tool said instead.
    fn run(&mut self, bitcode: &[u8]) -> io::Result<Result<Vec<u8>, String>> {
        let folder = tempfile::tempdir()?;
        let (input, output) = (folder.path().join("in.bc"), folder.path().join("out.spv"));
        fs::write(&input, bitcode)?;
        loop {
            let allowed: String = self.extensions.iter().map(|name| format!(",+{name}")).collect();
            let mut command = Command::new(self.tool);
            command.arg(&input).arg("-o").arg(&output).arg(format!("--spirv-ext=-all{allowed}"));
            let ran = command.stdin(Stdio::null()).output()?;
            if ran.status.success() {
                return fs::read(&output).map(Ok);
            }
            // Each version knows other extensions, and refuses a list with one that it does not.
            let message = String::from_utf8_lossy(&ran.stderr);
            let known = self.extensions.len();
            self.extensions
                .retain(|name| !message.contains(&format!("Unknown extension '{name}'")));
            if self.extensions.len() == known {
                let start: Vec<_> = message.lines().take(4).collect();
                return Ok(Err(format!("{} ({})", start.join("\n"), ran.status)));
            }
        }
    }
}
