//! The libraries that a runtime links online for functions that a device lacks.

use super::{DeviceInfo, RuntimeImage};

/// The prefix of every function in these libraries.
pub const PREFIX: &str = "__devicelib_";

const NATIVE_BFLOAT16: &str = "ZE_extension_bfloat16_conversions";

struct Library {
    /// The file's name, without its extension.
    file: &'static str,
    /// The extension of a device that has the functions itself.
    extension: &'static str,
    needs_fp64: bool,
}

const fn library(file: &'static str, extension: &'static str, needs_fp64: bool) -> Library {
    Library { file, extension, needs_fp64 }
}

/// In the order in which DPC++ links them.
const FALLBACKS: [Library; 9] = [
    library("libsycl-fallback-cassert", "cl_intel_devicelib_assert", false),
    library("libsycl-fallback-cmath", "cl_intel_devicelib_math", false),
    library("libsycl-fallback-cmath-fp64", "cl_intel_devicelib_math_fp64", true),
    library("libsycl-fallback-complex", "cl_intel_devicelib_complex", false),
    library("libsycl-fallback-complex-fp64", "cl_intel_devicelib_complex_fp64", true),
    library("libsycl-fallback-cstring", "cl_intel_devicelib_cstring", false),
    library("libsycl-fallback-imf", "cl_intel_devicelib_imf", false),
    library("libsycl-fallback-imf-fp64", "cl_intel_devicelib_imf_fp64", true),
    library("libsycl-fallback-imf-bf16", "cl_intel_devicelib_imf_bf16", false),
];

/// The device libraries that are installed beside a runtime.
#[derive(Clone, Debug, Default)]
pub struct DeviceLibraries {
    /// Each is named after its file, one of [`DeviceLibraries::files`].
    pub images: Vec<RuntimeImage>,
    /// The `cl_intel_devicelib_*` extensions that the adapter reports for the device. Level
    /// Zero's reports none, whatever the driver lists.
    pub extensions: Vec<String>,
}

impl DeviceLibraries {
    /// The names of the files that a runtime looks for, without their extension.
    pub fn files() -> impl Iterator<Item = &'static str> {
        let bfloat16 = [bfloat16_file(false), bfloat16_file(true)];
        FALLBACKS.iter().map(|library| library.file).chain(bfloat16)
    }

    /// The extensions that make a library needless.
    pub fn known_extensions() -> impl Iterator<Item = &'static str> {
        FALLBACKS.iter().map(|library| library.extension)
    }

    /// The libraries that define something that `program` imports and `device` lacks.
    pub(super) fn needed(
        &self,
        program: &[RuntimeImage],
        device: &DeviceInfo,
    ) -> Vec<&RuntimeImage> {
        let usable = |library: &&Library| {
            let native = self.extensions.iter().any(|name| name == library.extension);
            !native && (device.fp64 || !library.needs_fp64)
        };
        // bfloat16 needs a library either way; the native one wraps the device's instructions.
        let bfloat16 = bfloat16_file(device.extensions.iter().any(|name| name == NATIVE_BFLOAT16));
        let files = FALLBACKS.iter().filter(usable).map(|library| library.file).chain([bfloat16]);

        let imports = program.iter().flat_map(|image| &image.symbols.imports);
        let open = |name: &&String| !program.iter().any(|image| image.exports(name));
        let imports: Vec<_> =
            imports.filter(|name| name.starts_with(PREFIX)).filter(open).collect();
        files
            .filter_map(|file| self.images.iter().find(|image| image.name == file))
            .filter(|library| imports.iter().any(|name| library.exports(name)))
            .collect()
    }
}

fn bfloat16_file(native: bool) -> &'static str {
    if native { "libsycl-native-bfloat16" } else { "libsycl-fallback-bfloat16" }
}
