//! Turns a program's module calls into steps.

use crate::case::{
    self, Action, Code, Constant, Create, DynamicLink, Expect, FunctionPointer, GlobalPointer, Hex,
    Kernel, Number, Step, Values,
};
use crate::journal::history::ModuleCall;
use anyhow::{Result, anyhow};
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use zesim_control::journal::{self, Call, Format, Journal, Outcome};
use zesim_control::{Profile, native};

/// The most text of kernels' names that a step expects, since a case's size is limited.
const MOST_NAMES: usize = 1 << 20;

/// What is expected, until the simulator has been asked, of a call that another driver failed.
pub const UNDECIDED: [Code; 2] = [Code::SUCCESS, Code::AnyError];

pub struct Recorder<'a> {
    journal: &'a Journal,
    folder: &'a Path,
    /// The folder of inputs, relative to `folder`.
    inputs: &'a Path,
    /// The file of each input that was saved, by its hash.
    files: HashMap<String, PathBuf>,
    pub steps: Vec<Step>,
    pub devices: usize,
}

impl<'a> Recorder<'a> {
    pub fn new(journal: &'a Journal, folder: &'a Path, inputs: &'a Path) -> Self {
        Self { journal, folder, inputs, files: HashMap::new(), steps: Vec::new(), devices: 0 }
    }

    pub fn add(&mut self, call: &ModuleCall, is_simulator: bool) -> Result<()> {
        if can_replay(call) {
            let expect = if is_simulator { expectation(call)? } else { foreign_expectation(call) };
            let step = Step::new(self.action(call)?, expect);
            self.steps.push(step);
        }
        Ok(())
    }

    pub fn profile(&self, name: &Path) -> Result<String> {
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
        imports: outcome.created.then_some(outcome.has_imports || !outcome.unresolved.is_empty()),
        kernels: (outcome.created && outcome.kernels.concat().len() < MOST_NAMES)
            .then(|| outcome.kernels.clone()),
        size: outcome.size,
        ..Expect::default()
    })
}

/// What else a driver says, such as its list of kernels, may have its own habits.
fn foreign_expectation(call: &ModuleCall) -> Expect {
    let failed = call.outcome.as_ref().is_some_and(|outcome| outcome.result != "SUCCESS");
    let result = if failed { case::OneOrMany(UNDECIDED.to_vec()) } else { Code::SUCCESS.into() };
    Expect { result: Some(result), ..Expect::default() }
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
