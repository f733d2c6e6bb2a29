//! The arguments of the steps that drive the runtime model.

use super::checked::{Checked, each, require, within};
use super::inputs::constants;
use crate::case::forms::suggest;
use crate::case::{Action, Case, Input, Program, Syclbin, SyclbinModule};
use crate::manager::DeviceLibraries;

const MAX_THREADS: usize = 255;

pub(super) fn arguments(case: &Case, action: &Action) -> Checked {
    match action {
        Action::Program(it) => program(case, it),
        Action::Bundle(it) => {
            inputs(case, "inputs", &it.inputs)?;
            inputs(case, "shared_libraries", it.shared_libraries.as_deref().unwrap_or_default())?;
            devices(it.devices.as_deref())
        }
        Action::Syclbin(it) => syclbin(case, it),
        Action::Compile(it) | Action::Build(it) => constants(Some(&it.constants)),
        Action::Link(it) => devices(it.devices.as_deref()),
        Action::LinkConcurrently(it) => {
            let problem = format!("give 2 to {MAX_THREADS} names, one for each thread");
            require((2..=MAX_THREADS).contains(&it.names.len()), "names", problem)?;
            inputs(case, "inputs", &it.inputs)
        }
        _ => Ok(()),
    }
}

fn program(case: &Case, program: &Program) -> Checked {
    let links = !program.inputs.is_empty() || !program.libraries.is_empty();
    require(links != program.executable.is_some(), "", "give either `inputs` or `executable`")?;
    let chooses = program.whole_archive || program.target.is_some() || program.prelink;
    let problem = "an executable is linked already: no `whole_archive`, `target` or `prelink`";
    require(links || !chooses, "executable", problem)?;
    inputs(case, "inputs", &program.inputs)?;
    program.executable.iter().try_for_each(|it| within("executable", input(case, it)))?;
    inputs(case, "shared_libraries", program.shared_libraries.as_deref().unwrap_or_default())?;
    if let Some(folder) = &program.device_libraries {
        let problem = format!("there is no folder {}", folder.display());
        require(case.resolve(folder).is_dir(), "device_libraries", problem)?;
    }
    each("device_extensions", &program.device_extensions, |name| {
        let known = || DeviceLibraries::known_extensions();
        let problem = format!("no device library goes with `{name}`{}", suggest(name, known()));
        require(known().any(|it| it == name), "", problem)
    })
}

fn syclbin(case: &Case, syclbin: &Syclbin) -> Checked {
    let one = syclbin.file.is_some() != syclbin.modules.is_some();
    require(one, "", "give either `file` or `modules`")?;
    syclbin.file.iter().try_for_each(|file| input(case, &Input::file(file)))?;
    each("modules", syclbin.modules.as_deref().unwrap_or_default(), |it| module(case, it))?;
    devices(syclbin.devices.as_deref())
}

fn module(case: &Case, module: &SyclbinModule) -> Checked {
    let has_image = module.spirv.is_some() || !module.native.is_empty();
    require(has_image, "", "a module needs `spirv` or `native`")?;
    if let Some(spirv) = &module.spirv {
        let bare = spirv.flags.is_none() && spirv.constants.is_none();
        require(bare, "spirv", "a SYCLBIN stores no `flags` or `constants` for its SPIR-V")?;
        within("spirv", input(case, spirv))?;
    }
    each("native", &module.native, |native| {
        let known = |arch| zesim_abi::ip_version(arch).is_some();
        let problem = "an architecture is a name such as pvc, or an IP version such as 12.60.7";
        require(native.arch.as_deref().is_none_or(known), "arch", problem)?;
        within("from", input(case, &native.from))
    })
}

fn inputs(case: &Case, key: &str, inputs: &[Input]) -> Checked {
    each(key, inputs, |it| input(case, it))
}

fn input(case: &Case, input: &Input) -> Checked {
    let problem = "a runtime has no earlier module to read; use `aot: true` or a `syclbin` step";
    require(input.native_of.is_none(), "native_of", problem)?;
    let null = input.null_pointer || input.constants.iter().flatten().any(|it| it.null_pointer);
    require(!null, "", "a runtime passes no null pointer; use a `create` step")?;
    super::inputs::input(case, input)
}

fn devices(devices: Option<&[usize]>) -> Checked {
    let devices = devices.unwrap_or_default();
    let repeats = devices.iter().enumerate().any(|(at, device)| devices[..at].contains(device));
    require(!repeats, "devices", "a device is listed twice")
}
