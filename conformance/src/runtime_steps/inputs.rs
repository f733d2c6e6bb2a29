//! Turns the files that a step names into images.

use super::BadInput;
use crate::case::{Case, Constant, Input, Program};
use crate::manager::{Constants, DeviceLibraries, RuntimeImage};
use std::fs;
use std::path::{Path, PathBuf};
use zesim_offload::{self as offload, Request};
use zesim_spirv::{LinkInput, LinkOptions, Module};

/// The images that a compiler's link would take.
#[derive(Default)]
pub(super) struct Chosen {
    pub images: Vec<RuntimeImage>,
    pub members: Vec<String>,
    pub warnings: Vec<String>,
}

pub(super) fn select(case: &Case, program: &Program) -> Result<Chosen, BadInput> {
    let files = program.inputs.iter().map(|input| match container(case, input) {
        Some(path) => Ok(offload::Input::File(path)),
        None => Ok(offload::Input::Module { name: name(input), spirv: input.read(case, None)? }),
    });
    let libraries = program.libraries.iter().map(|name| Ok(offload::Input::Library(name.clone())));
    let folder = case.path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
    let searched = case.search.iter().map(|search| folder.join(search));
    let selection = offload::select(&Request {
        inputs: files.chain(libraries).collect::<Result<_, BadInput>>()?,
        library_dirs: [folder.to_owned()].into_iter().chain(searched).collect(),
        whole_archive: program.whole_archive,
        target: program.target.clone(),
        ..Request::default()
    })?;

    let mut images = Vec::new();
    for found in selection.images.chunk_by(|a, b| a.input == b.input) {
        let input = program.inputs.get(found[0].input);
        images.extend(describe(found.iter().map(|selected| &selected.image), input)?);
    }
    if images.is_empty() {
        return Err(BadInput::Wrong("the inputs give no device image".into()));
    }
    Ok(Chosen { images, members: selection.members, warnings: selection.warnings })
}

/// The images that linked programs or shared libraries register.
pub(super) struct Registered {
    pub images: Vec<RuntimeImage>,
    /// Whether the compiler listed imports for the runtime to resolve.
    pub has_dependencies: bool,
}

pub(super) fn registered(case: &Case, inputs: &[Input]) -> Result<Registered, BadInput> {
    let mut all = Registered { images: Vec::new(), has_dependencies: false };
    for input in inputs {
        let found = offload::images_in(&name(input), &input.read(case, None)?)?;
        if found.iter().any(|it| it.kind == offload::Kind::LlvmBc) {
            let problem = "holds LLVM bitcode, which only the `inputs` of a `program` may";
            return Err(BadInput::Wrong(format!("{input} {problem}")));
        }
        all.has_dependencies |= found.iter().any(|it| !it.properties.symbols().imports.is_empty());
        all.images.extend(describe(found.iter(), Some(input))?);
    }
    Ok(all)
}

/// An input that is one bare image.
pub(super) fn image(case: &Case, input: &Input) -> Result<RuntimeImage, BadInput> {
    Ok(RuntimeImage {
        flags: input.flags.clone().unwrap_or_default(),
        constants: constants(input.constants.as_deref().unwrap_or_default())?,
        ..RuntimeImage::new(name(input), input.read(case, None)?)
    })
}

pub(super) fn constants(constants: &[Constant]) -> Result<Constants, BadInput> {
    let value = |constant: &Constant| {
        let missing = || format!("the constant {} has no value", constant.id);
        let data = constant.data().and_then(|data| data.ok_or_else(missing));
        Ok((constant.id, data.map_err(BadInput::Wrong)?.bytes))
    };
    constants.iter().map(value).collect()
}

pub(super) fn device_libraries(
    case: &Case,
    program: &Program,
) -> Result<DeviceLibraries, BadInput> {
    let mut images = Vec::new();
    if let Some(folder) = &program.device_libraries {
        for file in DeviceLibraries::files() {
            let paths = ["spv", "spvasm"].map(|kind| folder.join(format!("{file}.{kind}")));
            if let Some(path) = paths.into_iter().find(|path| case.resolve(path).is_file()) {
                images.push(RuntimeImage::new(file, Input::file(path).read(case, None)?));
            }
        }
        if images.is_empty() {
            let folder = folder.display();
            return Err(BadInput::Wrong(format!("{folder} has no libsycl-fallback-*.spv")));
        }
    }
    Ok(DeviceLibraries { images, extensions: program.device_extensions.clone() })
}

pub(super) fn syclbin(case: &Case, file: &Path) -> Result<offload::Syclbin, BadInput> {
    let unreadable = |error| BadInput::Wrong(format!("{}: {error}", file.display()));
    let bytes = fs::read(case.resolve(file)).map_err(unreadable)?;
    Ok(offload::Syclbin::parse(&file.to_string_lossy(), &bytes)?)
}

/// Links as a compiler would, so that what is left is the runtime's and the driver's to find.
pub(super) fn prelink(name: &str, images: &[RuntimeImage]) -> Result<RuntimeImage, BadInput> {
    let specialised = |image: &RuntimeImage| -> Result<_, Box<dyn std::error::Error>> {
        let values: Vec<_> = image.constants.iter().map(|(id, value)| (*id, value)).collect();
        Ok(Module::parse(&image.code)?.specialize(&values)?)
    };
    let modules = images.iter().map(|image| {
        specialised(image).map_err(|error| BadInput::Wrong(format!("{}: {error}", image.name)))
    });
    let modules = modules.collect::<Result<Vec<_>, _>>()?;
    let inputs = images.iter().zip(&modules);
    let inputs: Vec<_> =
        inputs.map(|(image, module)| LinkInput { name: &image.name, module }).collect();
    let options = LinkOptions { allow_unresolved: true, ..LinkOptions::default() };
    let linked = zesim_spirv::link(&inputs, options)
        .map_err(|error| BadInput::Wrong(format!("`prelink` failed: {error}")))?;
    let flags = images.iter().map(|image| image.flags.as_str()).filter(|flags| !flags.is_empty());
    Ok(RuntimeImage {
        flags: flags.collect::<Vec<_>>().join(" "),
        ..RuntimeImage::new(name, linked.as_bytes())
    })
}

/// The path of an input that is read as it is on disk, where a thin archive finds its members.
fn container(case: &Case, input: &Input) -> Option<PathBuf> {
    let file =
        input.file.as_ref().filter(|file| file.extension().is_none_or(|it| it != "spvasm"))?;
    let unedited = Input { flags: None, constants: None, ..input.clone() } == Input::file(file);
    unedited.then(|| case.resolve(file))
}

/// An input's flags go to all its images, and each constant to those that have its id.
fn describe<'i>(
    found: impl Iterator<Item = &'i offload::DeviceImage>,
    input: Option<&Input>,
) -> Result<Vec<RuntimeImage>, BadInput> {
    let flags = input.and_then(|input| input.flags.clone()).unwrap_or_default();
    let mut images = Vec::new();
    for found in found {
        let name = file_name(Path::new(found.origin.member().unwrap_or(&found.origin.file)));
        let mut image =
            RuntimeImage { flags: flags.clone(), ..RuntimeImage::new(name, found.data.as_slice()) };
        if found.kind == offload::Kind::Native {
            image.symbols = found.symbols()?;
        }
        images.push(image.embedded(&found.properties));
    }
    let given = input.and_then(|input| input.constants.as_deref()).unwrap_or_default();
    for (id, value) in constants(given)? {
        // The driver gets to judge an id that no image has.
        let is_known = images.iter().any(|image| image.spec_ids.contains(&id));
        for image in images.iter_mut().filter(|image| !is_known || image.spec_ids.contains(&id)) {
            image.constants.insert(id, value.clone());
        }
    }
    Ok(images)
}

fn name(input: &Input) -> String {
    input.file.as_deref().map_or_else(|| input.to_string(), file_name)
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
