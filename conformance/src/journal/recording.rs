//! Turns a program's module calls into a case.

use super::history::{History, ModuleCall};
use super::invocation::Invocation;
use crate::case::{
    self, Action, Case, Class, Constant, Create, DynamicLink, Expect, FunctionPointer,
    GlobalPointer, Hex, Kernel, Number, Step, Values,
};
use anyhow::{Result, anyhow};
use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{fs, mem};
use zesim_control::journal::{self, Call, Format, Journal, Outcome};
use zesim_control::{Profile, native};

/// Writes `NAME.yaml` and `inputs/NAME/` under a name that is new in `folder`, and returns the
/// case's path. None if there is nothing to replay.
pub fn write(
    history: &History,
    journal: &Journal,
    invocation: &Invocation,
    folder: &Path,
) -> Result<Option<PathBuf>> {
    let (path, inputs) = claim_name(folder)?;
    let mut recorder = Recorder::new(journal, folder, &inputs);
    let written = recorder.case(history, invocation).and_then(|case| {
        let Some(case) = case else { return Ok(None) };
        crate::output::write(&path, case.to_yaml())?;
        Ok(Some(path))
    });
    if !matches!(written, Ok(Some(_))) {
        fs::remove_dir_all(folder.join(&inputs))?;
    }
    written
}

/// Creating the folder of inputs claims the name, so that several runs may record at once.
fn claim_name(folder: &Path) -> Result<(PathBuf, PathBuf)> {
    fs::create_dir_all(folder.join("inputs"))?;
    let mut name = "recording".to_owned();
    for next in 2_u64.. {
        let (case, inputs) = (folder.join(format!("{name}.yaml")), Path::new("inputs").join(name));
        if case.symlink_metadata().is_err() {
            match fs::create_dir(folder.join(&inputs)) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                created => return Ok(created.map(|()| (case, inputs))?),
            }
        }
        name = format!("recording-{next}");
    }
    unreachable!("a folder holds fewer than 2^64 files")
}

struct Recorder<'a> {
    journal: &'a Journal,
    folder: &'a Path,
    /// The folder of inputs, relative to `folder`.
    inputs: &'a Path,
    /// The file of each input that was saved, by its hash.
    files: HashMap<String, PathBuf>,
    steps: Vec<Step>,
    devices: usize,
}

impl<'a> Recorder<'a> {
    fn new(journal: &'a Journal, folder: &'a Path, inputs: &'a Path) -> Self {
        Self { journal, folder, inputs, files: HashMap::new(), steps: Vec::new(), devices: 0 }
    }

    fn case(&mut self, history: &History, invocation: &Invocation) -> Result<Option<Case>> {
        for call in history.calls.iter().filter(|call| can_replay(call)) {
            let step = Step::new(self.action(call)?, expectation(call)?);
            self.steps.push(step);
        }
        if self.steps.is_empty() {
            return Ok(None);
        }
        let title = format!("The module calls of `{}`", invocation.command_line.replace('\n', " "));
        let mut case = Case::new(title, Class::Spec, mem::take(&mut self.steps));
        case.requires.devices = if self.devices > 1 { self.devices } else { 0 };
        case.device =
            invocation.device.as_ref().map(|name| self.profile(name.as_ref())).transpose()?;
        Ok(Some(case))
    }

    fn profile(&self, name: &Path) -> Result<String> {
        if Profile::built_in_names().any(|built_in| name == Path::new(built_in)) {
            return Ok(name.display().to_string());
        }
        Ok(self.save("device.yaml", &fs::read(name)?)?.display().to_string())
    }

    fn action(&mut self, call: &ModuleCall) -> Result<Action> {
        let modules: Vec<_> = call.modules.iter().map(|index| format!("m{index}")).collect();
        let module = modules[0].clone();
        Ok(match call.call.clone() {
            Call::Create { device, format, descriptor, inputs } => {
                self.devices = self.devices.max(device + 1);
                let native = format == Format::Native;
                let inputs = inputs.iter().enumerate().map(|(index, input)| {
                    self.input(input, &format!("{module}-{index}"), native, device)
                });
                Action::Create(Create {
                    inputs: inputs.collect::<Result<_>>()?,
                    name: module,
                    format,
                    descriptor: Some(descriptor),
                    device,
                    ..Create::default()
                })
            }
            Call::DynamicLink { .. } => {
                Action::DynamicLink(DynamicLink { modules, ..DynamicLink::default() })
            }
            Call::Kernel { name, .. } => {
                Action::Kernel(Kernel { module, name, ..Kernel::default() })
            }
            Call::Global { name, .. } => {
                Action::GlobalPointer(GlobalPointer { module, name, ..GlobalPointer::default() })
            }
            Call::Function { name, .. } => {
                Action::FunctionPointer(FunctionPointer { module, name, ..Default::default() })
            }
        })
    }

    fn input(
        &mut self,
        input: &journal::Input,
        name: &str,
        native: bool,
        device: usize,
    ) -> Result<case::Input> {
        let constants: Vec<_> = input.constants.iter().map(constant).collect();
        let mut recorded = case::Input {
            flags: input.flags.clone(),
            constants: (!constants.is_empty()).then_some(constants),
            ..case::Input::default()
        };
        let bytes = fs::read(self.journal.input_path(&input.sha256))?;
        if native && let Ok(binary) = native::Binary::parse(&bytes) {
            recorded.native_of = Some(self.rebuild(binary, name, device)?);
        } else if let Some(file) = self.files.get(&input.sha256) {
            recorded.file = Some(file.clone());
        } else {
            let file =
                self.save(&format!("{name}.{}", if native { "bin" } else { "spv" }), &bytes)?;
            self.files.insert(input.sha256.clone(), file.clone());
            recorded.file = Some(file);
        }
        Ok(recorded)
    }

    /// No other driver loads the simulator's binaries, so the replay first makes its own.
    fn rebuild(&mut self, binary: native::Binary, name: &str, device: usize) -> Result<String> {
        let source = case::Input {
            file: Some(self.save(&format!("{name}.spv"), binary.spirv)?),
            flags: Some(binary.flags.to_owned()),
            ..case::Input::default()
        };
        let name = format!("{name}-source");
        let create = Create {
            name: name.clone(),
            inputs: vec![source],
            descriptor: Some(false),
            device,
            ..Create::default()
        };
        self.steps.push(Step::new(Action::Create(create), Expect::default()));
        Ok(name)
    }

    fn save(&self, name: &str, bytes: &[u8]) -> Result<PathBuf> {
        let file = self.inputs.join(name);
        fs::write(self.folder.join(&file), bytes)?;
        Ok(file)
    }
}

/// An injected failure is not the driver's answer, and unreadable arguments cannot be passed again.
fn can_replay(call: &ModuleCall) -> bool {
    let unreadable = matches!(&call.call, Call::Create { inputs, .. } if inputs.is_empty());
    let injected = call.outcome.as_ref().is_some_and(|outcome| outcome.injected);
    !unreadable && !injected && !call.modules.is_empty()
}

/// A call that never returned is expected to succeed, so that the replay fails as the program did.
fn expectation(call: &ModuleCall) -> Result<Expect> {
    let success = Outcome { result: "SUCCESS".to_owned(), ..Outcome::default() };
    let outcome = call.outcome.as_ref().unwrap_or(&success);
    let result: case::Code =
        serde_yaml::from_str(&outcome.result).map_err(|error| anyhow!("the journal: {error}"))?;
    Ok(Expect {
        result: Some(result.into()),
        imports: outcome.created.then_some(!outcome.unresolved.is_empty()),
        kernels: outcome.created.then(|| outcome.kernels.clone()),
        size: outcome.size,
        ..Expect::default()
    })
}

fn constant((id, bytes): &(u32, Vec<u8>)) -> Constant {
    let number = bytes.iter().rev().fold(0_i128, |number, &byte| number << 8 | i128::from(byte));
    let value = Some(Values::One(Number::Integer(number)));
    let constant = Constant { id: *id, ..Constant::default() };
    match bytes.len() {
        1 => Constant { u8: value, ..constant },
        2 => Constant { u16: value, ..constant },
        4 => Constant { u32: value, ..constant },
        // The value for an id that the input lacks was never read.
        0 | 8 => Constant { u64: value, ..constant },
        _ => Constant { bytes: Some(Hex(bytes.clone())), ..constant },
    }
}
