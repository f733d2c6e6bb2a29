//! From inputs to a program: unpack, parse, specialise, link, check against the device, load.

use super::flags::{self, Flags};
use super::request::{Cause, Format, Input, Request};
use super::unit::{Unit, error_log, must_be_linked};
use super::{limits, quirks};
use crate::Device;
use crate::program::Program;
use std::fmt::Display;
use std::sync::Arc;
use zesim_control::native;
use zesim_offload::IntelBinary;
use zesim_spirv::{Id, LinkError, LinkInput, LinkOptions, LinkProblem, Module as Spirv};

const PROGRAM_EXTENSION: &str = "ZE_experimental_module_program";
const SPIRV_MAGIC: [u8; 4] = zesim_spirv::spirv::MAGIC_NUMBER.to_ne_bytes();

/// The outcome and the log.
pub(super) fn build(device: &Arc<Device>, request: &Request) -> (Result<Unit, Cause>, String) {
    let mut builder = Builder { device, flags: Flags::default(), log: String::new() };
    (builder.build(request), builder.log)
}

/// Each step that fails has first written why to the log.
struct Builder<'a> {
    device: &'a Arc<Device>,
    flags: Flags,
    log: String,
}

impl Builder<'_> {
    fn build(&mut self, request: &Request) -> Result<Unit, Cause> {
        if request.descriptor && !limits::has_extension(self.device, PROGRAM_EXTENSION) {
            let problem = format!("the device profile does not list {PROGRAM_EXTENSION}");
            return Err(self.fail(Cause::Unsupported, [problem]));
        }
        let names: Vec<_> = (0..request.inputs.len()).map(|i| format!("input {i}")).collect();
        let loaded: Vec<_> = (request.inputs.iter().zip(&names))
            .map(|(input, name)| self.load(input, name, request.format))
            .collect();
        let modules: Vec<_> = loaded.into_iter().collect::<Result<_, _>>()?;
        let mut spirv = self.link(&names, &modules)?;
        if let [only] = &request.inputs[..]
            && native::Binary::parse(only.bytes).is_ok()
        {
            // It was linked when it was made, and must give the same binary again.
            spirv = modules[0].clone();
        }

        let roots = self.roots(&spirv);
        let mut problems = limits::check(self.device, &spirv, &roots);
        problems.extend(limits::missing_built_ins(&spirv));
        if !problems.is_empty() {
            return Err(self.fail(Cause::Other, problems));
        }
        let program = Program::new(&self.device.platform.memory.engine, spirv.words())
            .map_err(|e| self.fail(Cause::Other, [e]))?;
        if let Some(journal) = &self.device.platform.journal {
            crate::coverage::note_module(journal, &spirv, &program);
        }
        let flags = std::mem::take(&mut self.flags);
        Ok(Unit::new(self.device.clone(), spirv, program, flags, roots))
    }

    fn load(&mut self, input: &Input, name: &str, format: Format) -> Result<Spirv, Cause> {
        for flag in self.flags.add(input.flags.as_deref().unwrap_or_default()) {
            self.warn(format_args!("ignoring unknown build flag `{flag}`"));
        }
        let (loaded, invalid) = match format {
            // The driver refuses an invalid one.
            Format::Spirv | Format::Invalid => (Ok(input.bytes), Cause::MalformedSpirv),
            Format::Native => (self.unpack(input.bytes, name), Cause::InvalidNativeBinary),
        };
        let parsed = loaded.and_then(|bytes| Spirv::parse(bytes).map_err(|e| e.to_string()));
        let module =
            parsed.map_err(|problem| self.fail(invalid, [format!("{name}: {problem}")]))?;

        let quirks = self.device.platform.settings.quirks;
        let mut refuse =
            |problem: &dyn Display| self.fail(Cause::Other, [format!("{name}: {problem}")]);
        module.check_environment().map_err(|problem| refuse(&problem))?;
        let module = quirks::without_hidden_exports(module, quirks);
        let constants = if format == Format::Spirv { &input.constants[..] } else { &[] };
        if constants.is_empty() && module.spec_constant_sizes().is_empty() {
            return Ok(module);
        }
        module.specialize(constants).map_err(|problem| refuse(&problem))
    }

    /// The SPIR-V in a native binary, ours or Intel's.
    fn unpack<'b>(&mut self, bytes: &'b [u8], name: &str) -> Result<&'b [u8], String> {
        match native::Binary::parse(bytes) {
            Ok(binary) => {
                self.flags.add(binary.flags);
                return Ok(binary.spirv);
            }
            Err(native::ParseError::Foreign) => {}
            Err(damage) => return Err(damage.to_string()),
        }
        if bytes.starts_with(&SPIRV_MAGIC) {
            return Err("it is SPIR-V, but the format given is ZE_MODULE_FORMAT_NATIVE".into());
        }
        let binary = IntelBinary::parse(bytes).map_err(|damage| damage.to_string())?;
        let binary = binary.ok_or("it is neither zesim's native binary nor Intel's")?;
        let kind = format!("Intel's native binary for {}", binary.devices.join(", "));
        let spirv = binary.spirv.ok_or_else(|| {
            format!(
                "{kind} holds no SPIR-V, and the simulator cannot run GPU machine code; \
                 compile your own ahead of time without -exclude_ir. A library may have a fallback"
            )
        })?;
        self.flags.add(binary.build_flags.as_deref().unwrap_or_default());
        self.warn(format_args!("{name}: {kind} is recompiled from its embedded SPIR-V"));
        Ok(spirv)
    }

    /// Exports stay for later dynamic links, and so do imports that no input defines.
    fn link(&mut self, names: &[String], modules: &[Spirv]) -> Result<Spirv, Cause> {
        let inputs = names.iter().zip(modules).map(|(name, module)| LinkInput { name, module });
        let inputs: Vec<_> = inputs.collect();
        if let Some(problem) = quirks::link_refusal(&inputs, self.device.platform.settings.quirks) {
            return Err(self.fail(Cause::Other, [problem]));
        }
        let options = LinkOptions { library: true, allow_unresolved: true, merge_kernels: false };
        let linked = zesim_spirv::link(&inputs, options)
            .map_err(|error| self.fail(cause_of(&error), &error.problems))?;
        for import in &linked.unresolved {
            let counts = import.needed_by_kernel || self.flags.has(flags::LIBRARY);
            if counts && must_be_linked(&import.name) {
                self.warn(import);
            }
        }
        linked.to_module().map_err(|error| self.fail(Cause::Other, [error]))
    }

    /// What must be complete and suit the device. An export must too, once it is linked to.
    fn roots(&self, spirv: &Spirv) -> Vec<Id> {
        let exports = spirv.exports().filter(|_| self.flags.has(flags::LIBRARY));
        spirv.kernels().map(|kernel| kernel.function).chain(exports.map(|e| e.id)).collect()
    }

    fn warn(&mut self, warning: impl Display) {
        self.log += &format!("warning: {warning}\n");
    }

    fn fail(&mut self, cause: Cause, problems: impl IntoIterator<Item = impl Display>) -> Cause {
        self.log += &error_log(problems);
        cause
    }
}

fn cause_of(error: &LinkError) -> Cause {
    let is_duplicate = |problem: &LinkProblem| {
        matches!(problem, LinkProblem::DuplicateSymbol { .. } | LinkProblem::DuplicateKernel { .. })
    };
    if error.problems.iter().any(is_duplicate) { Cause::DuplicateDefinition } else { Cause::Other }
}
