//! The steps that drive the model of a SYCL runtime. `docs/runtime-model.md` is their manual.

use super::forms::{arguments, is_default};
use super::{Constant, Format, Input};
use crate::manager::Strategy;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

arguments! {
    /// Makes a program as a runtime does when a kernel is first submitted.
    Program("a map with `name` and `inputs`",
        /// What later steps call the program.
        name: String
    ) {
        /// SPIR-V, fat objects, archives and `ld -r` output, in link order.
        inputs: Vec<Input>,
        /// Static libraries after the inputs, as for `-l`: `abc` or `:file.a`.
        libraries: Vec<String>,
        /// Takes every member of every archive.
        whole_archive: bool,
        /// The target to take from files that hold several.
        target: Option<String>,
        /// In place of `inputs`: a linked program, each of whose images is submitted.
        executable: Option<Input>,
        /// Where imports are looked for: shared libraries, or bare images that stand for them.
        shared_libraries: Option<Vec<Input>>,
        /// The folder with `libsycl-fallback-*.spv` or `.spvasm`, for online linking.
        device_libraries: Option<PathBuf>,
        /// The `cl_intel_devicelib_*` extensions that the device is taken to have.
        device_extensions: Vec<String>,
        /// As from `-Xsycl-target-linker`.
        link_options: String,
        /// Links the inputs into one image first, with zesim's linker, as a compiler would.
        prelink: bool,
        /// Submits the driver's native code for the inputs, as if they were compiled ahead of time.
        aot: bool,
        /// `SYCL_CACHE_PERSISTENT=1`. The cache lasts as long as the case.
        cache: bool,
        strategy: Strategy,
        /// Whether a link of one input leaves out the program descriptor; by default, in mode
        /// `build` only.
        bypass_one_input: Option<bool>,
        /// The device's index.
        device: usize,
    }

    /// Gets the images that a compiler embedded in a program, as a bundle in input state.
    Bundle("a map with `name` and `inputs`",
        /// What later steps call the bundle.
        name: String,
        /// Linked programs, or bare images.
        inputs: Vec<Input>
    ) {
        /// Where imports are looked for: shared libraries, or bare images that stand for them.
        shared_libraries: Option<Vec<Input>>,
        /// The devices' indices; `[0]` by default.
        devices: Option<Vec<usize>>,
        /// A name for the bundle's `sycl::context`.
        context: String,
    }

    /// Loads a SYCLBIN as a bundle: a `file`, or one that is written from `modules`.
    Syclbin("a map with `name`, `state`, and `file` or `modules`",
        /// What later steps call the bundle.
        name: String,
        /// The state to load it in.
        state: BundleState
    ) {
        file: Option<PathBuf>,
        modules: Option<Vec<SyclbinModule>>,
        /// The devices' indices; `[0]` by default.
        devices: Option<Vec<usize>>,
        /// A name for the bundle's `sycl::context`.
        context: String,
    }

    /// An abstract module of a SYCLBIN. Its symbols are those of its first image.
    SyclbinModule("a map with `spirv` or `native`") {
        spirv: Option<Input>,
        native: Vec<NativeImage>,
        /// The module requires `aspect::fp64`.
        fp64: bool,
    }

    /// Native code that the driver under test compiles.
    NativeImage("a map with `from`",
        /// The SPIR-V to compile.
        from: Input
    ) {
        /// The index of the device to compile for.
        device: usize,
        /// The architecture to label it with, such as `pvc`; by default, that device's.
        arch: Option<String>,
    }

    /// `sycl::compile` or `sycl::build` of a bundle in input state.
    FromInput("a map with `name` and `bundle`",
        /// What later steps call the result.
        name: String,
        bundle: String
    ) {
        /// Specialization constants to set first, in every image that has the id.
        constants: Vec<Constant>,
    }

    /// `sycl::link` of bundles in object state.
    Link("a map with `name` and `bundles`",
        /// What later steps call the program.
        name: String,
        bundles: Vec<String>
    ) {
        /// Prefers the SYCLBINs' native images, and joins them by dynamic linking.
        fast: bool,
        /// The devices' indices; by default, those that all the bundles have.
        devices: Option<Vec<usize>>,
        strategy: Strategy,
        /// Whether a link of one input leaves out the program descriptor; by default, in mode
        /// `build` only.
        bypass_one_input: Option<bool>,
    }

    /// Compiles and links the same program objects on several threads, every second one in the
    /// opposite order.
    LinkConcurrently("a map with `names` and `inputs`",
        /// One thread for each, which is what later steps call that thread's program.
        names: Vec<String>,
        inputs: Vec<Input>
    ) {
        /// How often to do it; once by default.
        rounds: Option<std::num::NonZeroU8>,
        strategy: Strategy,
    }

    /// The step's `zeModuleCreate` calls. Each list has one item per call, in their order.
    ModuleCounts("a map such as `{created: 1, inputs: [3]}`") {
        /// The number of calls, successful or not.
        created: Option<usize>,
        /// The number of inputs.
        inputs: Option<Vec<usize>>,
        /// The inputs' names: a file's without its folder, a member's, or a SYCLBIN step's.
        names: Option<Vec<Vec<String>>>,
        /// The inputs' build flags.
        flags: Option<Vec<Vec<String>>>,
        formats: Option<Vec<Format>>,
        /// Whether the call had a program descriptor.
        descriptors: Option<Vec<bool>>,
        /// The device's index.
        devices: Option<Vec<usize>>,
        /// For each `zeModuleDynamicLink` instead, the number of modules.
        dynamic_links: Option<Vec<usize>>,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BundleState {
    Input,
    Object,
    Executable,
}

impl From<BundleState> for zesim_offload::State {
    fn from(state: BundleState) -> Self {
        match state {
            BundleState::Input => Self::Input,
            BundleState::Object => Self::Object,
            BundleState::Executable => Self::Executable,
        }
    }
}
