//! SPIR-V text and links against SPIRV-Tools.

use libtest_mimic::Trial;

pub fn trials() -> Vec<Trial> {
    Vec::new()
}
