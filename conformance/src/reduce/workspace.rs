//! The folder in which candidate cases and their inputs are stored.

use super::launch_edits::replays;
use crate::Case;
use crate::case::{Action, Input};
use crate::notice::counted;
use crate::output;
use anyhow::Result;
use sha2::{Digest, Sha256};
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use tempfile::TempDir;
use zesim_spirv::{Module, disassemble};

const CASE_FILE: &str = "reduced.yaml";

pub struct Workspace {
    folder: TempDir,
    /// The stored inputs that are sound SPIR-V, by their file's name.
    modules: HashMap<PathBuf, Rc<Module>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Text,
    BinaryBesideText,
}

/// Whether the step is made of driver calls alone, without the model of the SYCL runtime.
pub fn is_plain_call(action: &Action) -> bool {
    use Action::{Build, Bundle, Compile, Link, LinkConcurrently, Program, Syclbin};
    !matches!(
        action,
        Program(_) | Bundle(_) | Syclbin(_) | Compile(_) | Build(_) | Link(_) | LinkConcurrently(_)
    )
}

/// Every input of a `create` step, with a name for it.
fn inputs_mut(case: &mut Case) -> Vec<(String, &mut Input)> {
    let mut all = Vec::new();
    for step in &mut case.steps {
        let Action::Create(create) = &mut step.action else { continue };
        let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
        let name: String = create.name.chars().map(plain).take(40).collect();
        let outer = create.outer.iter_mut().filter_map(|outer| outer.input.as_mut());
        for input in create.inputs.iter_mut().chain(outer) {
            all.push((format!("{name}-{}", all.len()), input));
        }
    }
    all
}

impl Workspace {
    pub fn new() -> Result<Self> {
        Ok(Self { folder: tempfile::tempdir()?, modules: HashMap::new() })
    }

    /// A copy of `original` whose `create` steps take plain files from this folder.
    pub fn import(&mut self, original: &Case) -> Result<Case> {
        let mut case = original.clone();
        for (_, input) in inputs_mut(&mut case) {
            if input.native_of.is_none() {
                let file = Some(self.store(&input.read(original, None)?)?);
                let Input { flags, constants, null_pointer, .. } = std::mem::take(input);
                *input = Input { file, flags, constants, null_pointer, ..Input::default() };
            }
        }
        case.move_to(self.folder.path().join(CASE_FILE))?;
        self.save(&case)
    }

    /// Returns the name under which the bytes are stored.
    pub fn store(&mut self, bytes: &[u8]) -> Result<PathBuf> {
        let name = PathBuf::from(hex::encode(&Sha256::digest(bytes)[..12]));
        fs::write(self.folder.path().join(&name), bytes)?;
        // Padding may be what a driver stumbles on, and a module does not keep it.
        if let Some(module) = Module::parse(bytes).ok().filter(|it| it.as_bytes() == bytes) {
            self.modules.insert(name.clone(), Rc::new(module));
        }
        Ok(name)
    }

    pub fn module(&self, input: &Input) -> Option<Rc<Module>> {
        self.modules.get(input.file.as_ref()?).cloned()
    }

    /// Writes `case` as the one that this folder holds.
    pub fn save(&self, case: &Case) -> Result<Case> {
        let mut saved = case.clone();
        saved.path = self.folder.path().join(CASE_FILE);
        fs::write(&saved.path, saved.to_yaml())?;
        Ok(saved)
    }

    /// The size of a case in words.
    pub fn measure(&self, case: &Case) -> String {
        let mut case = case.clone();
        let steps = counted(case.steps.len(), "step");
        let inputs = inputs_mut(&mut case);
        let modules = inputs.iter().filter_map(|(_, input)| self.module(input));
        let instructions = modules.map(|module| module.instructions().count()).sum();
        let inputs = counted(inputs.len(), "input");
        format!("{steps}, {inputs} and {}", counted(instructions, "instruction"))
    }

    /// Writes the case and its inputs to `folder`, from where it can be moved.
    pub fn export(&self, original: &Case, folder: &Path, form: Form) -> Result<Case> {
        let mut case = original.clone();
        for (name, input) in inputs_mut(&mut case) {
            let Some(stored) = &input.file else { continue };
            let module = self.module(input);
            let mut file = format!("{name}.spvasm");
            if let Some(module) = &module {
                output::write(&folder.join(&file), disassemble(module))?;
            }
            if module.is_none() || form == Form::BinaryBesideText {
                file = format!("{name}.bin");
                output::write(&folder.join(&file), fs::read(self.folder.path().join(stored))?)?;
            }
            input.file = Some(file.into());
        }
        let buffers = replays(&mut case).flat_map(|replay| &mut replay.buffers);
        for (index, buffer) in buffers.enumerate() {
            let copy = |file: &Path, when: &str| {
                let name = PathBuf::from(format!("buffer-{index}-{when}.data"));
                let bytes = buffer.read(&original.resolve(file)).map_err(anyhow::Error::msg)?;
                output::write(&folder.join(&name), bytes).map(|()| name)
            };
            let after = buffer.after.as_ref().map(|file| copy(file, "after")).transpose()?;
            (buffer.before, buffer.after) = (copy(&buffer.before, "before")?, after);
        }
        let profile = case.device.as_ref().map(|name| original.resolve(name));
        if let Some(profile) = profile.filter(|path| path.is_file()) {
            // Any other place would make it a case.
            const PROFILE: &str = "inputs/device.yaml";
            fs::create_dir_all(folder.join("inputs"))?;
            output::write(&folder.join(PROFILE), fs::read(profile)?)?;
            case.device = Some(PROFILE.to_owned());
        }
        if case.steps.iter().all(|step| is_plain_call(&step.action)) {
            case.search.clear();
        }
        case.path = folder.join(CASE_FILE);
        output::write(&case.path, case.to_yaml())?;
        Ok(case)
    }
}
