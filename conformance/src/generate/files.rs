//! The files that a generated case names: SPIR-V text, fat objects and an archive of them.

use super::assembly;
use super::program::Program;
use crate::output;
use anyhow::Result;
use object::{Architecture, BinaryFormat, Endianness};
use std::path::Path;
use zesim_offload::ArchiveWriter;

pub const WHOLE: &str = "whole.spvasm";
/// Of the parts that have no kernel.
pub const ARCHIVE: &str = "libparts.a";

pub fn text(part: usize) -> String {
    format!("part{part}.spvasm")
}

pub fn fat_object(part: usize) -> String {
    format!("part{part}.o")
}

pub fn write(program: &Program, folder: &Path) -> Result<()> {
    output::write(&folder.join(WHOLE), assembly::module(program, None))?;
    let host =
        object::write::Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
    let host = host.write()?;
    let mut archive = ArchiveWriter::new(tempfile::tempfile()?);
    for part in 0..program.parts.len() {
        let (source, name) = (assembly::module(program, Some(part)), fat_object(part));
        let spirv = zesim_spirv::assemble(&source)?;
        let fat = zesim_offload::bundle(&name, &host, &[("sycl-spir64-unknown-unknown", &spirv)])?;
        if !program.has_kernel_in(part) {
            archive.add(&name, &fat)?;
        }
        output::write(&folder.join(text(part)), source)?;
        output::write(&folder.join(name), fat)?;
    }
    output::write_with(&folder.join(ARCHIVE), |file| archive.finish(file))
}
