//! Machine code for this processor, and the memory that holds it.

use std::sync::OnceLock;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::Function;
use cranelift_codegen::isa::{OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use memmap2::{Mmap, MmapMut};

use crate::error::{Result, ensure, error};
use crate::limits;

const CACHE_LINE: usize = 64;

pub(crate) fn isa() -> Result<&'static dyn TargetIsa> {
    static ISA: OnceLock<Result<OwnedTargetIsa>> = OnceLock::new();
    ISA.get_or_init(host).as_ref().map(|isa| &**isa).map_err(Clone::clone)
}

fn host() -> Result<OwnedTargetIsa> {
    let unsupported =
        |cause: &dyn std::fmt::Display| error!("this processor is not supported: {cause}");
    let mut flags = settings::builder();
    for (name, value) in [
        ("opt_level", "speed"),
        ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
        ("unwind_info", "false"),
        ("enable_multi_ret_implicit_sret", "true"),
    ] {
        flags.set(name, value).map_err(|cause| unsupported(&cause))?;
    }
    let builder = cranelift_native::builder().map_err(|cause| unsupported(&cause))?;
    builder.finish(settings::Flags::new(flags)).map_err(|cause| unsupported(&cause))
}

/// Collects functions, which refer to each other and to the host only by absolute address.
pub(super) struct Assembler {
    context: cranelift_codegen::Context,
    bytes: Vec<u8>,
}

impl Assembler {
    pub(super) fn new() -> Self {
        Self { context: cranelift_codegen::Context::new(), bytes: Vec::new() }
    }

    /// Returns the function's offset.
    pub(super) fn add(&mut self, function: Function) -> Result<usize> {
        self.context.clear();
        self.context.func = function;
        let compiled = self.context.compile(isa()?, &mut ControlPlane::default());
        let buffer = &compiled
            .map_err(|failure| error!("code generation failed: {:?}", failure.inner))?
            .buffer;
        ensure!(
            buffer.relocs().is_empty(),
            "this processor lacks an instruction that the kernel needs"
        );
        let frame = buffer.frame_layout().map_or(0, |layout| layout.frame_to_fp_offset as usize);
        ensure!(
            frame <= limits::FRAME_BYTES,
            "a function needs over {} bytes of stack",
            limits::FRAME_BYTES
        );
        let offset = self.bytes.len().next_multiple_of(CACHE_LINE);
        self.bytes.resize(offset, 0);
        self.bytes.extend(buffer.data());
        Ok(offset)
    }

    pub(super) fn finish(self) -> Result<Code> {
        let mapped = MmapMut::map_anon(self.bytes.len()).and_then(|mut memory| {
            memory.copy_from_slice(&self.bytes);
            memory.make_exec()
        });
        mapped.map(Code).map_err(|cause| error!("no executable memory: {cause}"))
    }
}

pub(super) struct Code(Mmap);

impl Code {
    pub(super) fn address(&self, offset: usize) -> usize {
        self.0.as_ptr() as usize + offset
    }
}
