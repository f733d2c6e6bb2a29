//! Carries out the case steps that drive the runtime model. `check` compares what came of them.

mod bad_input;
mod check;
mod inputs;

pub(crate) use bad_input::BadInput;
pub(crate) use check::Mismatch;

use crate::case::{self, Action, Case, InputError, Mode, SyclbinModule};
use crate::manager::{
    Bundle, Caches, Constants, Driver, Error, LinkKind, Manager, Modules, Options, RuntimeImage,
    Submission, Trace, images_for,
};
use std::collections::BTreeMap;
use std::slice;
use zesim_offload::{AbstractModule, State, Syclbin, SyclbinImage};

/// What lasts from one step of a case to the next.
#[derive(Default)]
pub(crate) struct Runtime {
    caches: Caches,
    pub bundles: BTreeMap<String, Bundle>,
}

/// What came of a step.
#[derive(Default)]
pub(crate) struct Report {
    /// The programs that it made, by name.
    pub programs: Vec<(String, Modules)>,
    pub error: Option<Error>,
    trace: Trace,
    members: Vec<String>,
    warnings: Vec<String>,
    constants: Constants,
}

enum Interruption {
    Input(BadInput),
    Runtime(Error),
}

type Done<T = ()> = Result<T, Interruption>;

impl Runtime {
    /// An action that is not the model's does nothing.
    pub fn perform(
        &mut self,
        driver: &dyn Driver,
        case: &Case,
        mode: Mode,
        action: &Action,
    ) -> Result<Report, BadInput> {
        let mut step = Step {
            manager: Manager::new(driver, &self.caches, options(mode, action)),
            bundles: &mut self.bundles,
            case,
            report: Report::default(),
        };
        let error = match step.perform(action) {
            Ok(()) => None,
            Err(Interruption::Runtime(error)) => Some(error),
            Err(Interruption::Input(bad)) => return Err(bad),
        };
        Ok(Report { error, trace: step.manager.take_trace(), ..step.report })
    }
}

fn options(mode: Mode, action: &Action) -> Options {
    let (strategy, bypass) = match action {
        Action::Program(it) => (it.strategy, it.bypass_one_input),
        Action::Link(it) => (it.strategy, it.bypass_one_input),
        Action::LinkConcurrently(it) => (it.strategy, None),
        _ => Default::default(),
    };
    let force_link = mode == Mode::Link;
    Options { force_link, bypass_one_input: bypass.unwrap_or(!force_link), strategy }
}

struct Step<'a> {
    manager: Manager<'a>,
    bundles: &'a mut BTreeMap<String, Bundle>,
    case: &'a Case,
    report: Report,
}

impl Step<'_> {
    fn perform(&mut self, action: &Action) -> Done {
        let (name, bundle) = match action {
            Action::Program(it) => return self.program(it),
            Action::LinkConcurrently(it) => return self.link_concurrently(it),
            Action::Bundle(it) => (&it.name, self.bundle(it)?),
            Action::Syclbin(it) => (&it.name, self.syclbin(it)?),
            Action::Compile(it) => (&it.name, self.manager.compile(&self.specialised(it)?)?),
            Action::Build(it) => (&it.name, self.manager.build(&self.specialised(it)?)?),
            Action::Link(it) => (&it.name, self.link(it)?),
            _ => return Ok(()),
        };
        if bundle.state() == State::Executable {
            self.report.programs.push((name.clone(), bundle.modules().to_vec()));
        }
        self.report.constants = bundle.constants.clone();
        self.bundles.insert(name.clone(), bundle);
        Ok(())
    }

    fn program(&mut self, step: &case::Program) -> Done {
        let mut shared = self.shared(step.shared_libraries.as_deref())?;
        let units = match &step.executable {
            None => vec![self.linked_inputs(step)?],
            Some(executable) => {
                let own = inputs::registered(self.case, slice::from_ref(executable))?;
                if own.has_dependencies || shared.is_some() {
                    shared = Some([own.images.clone(), shared.unwrap_or_default()].concat());
                }
                let chosen = images_for(&own.images, self.manager.device(step.device)?);
                if chosen.is_empty() {
                    Err(BadInput::Wrong(format!("{executable} has no kernel")))?;
                }
                chosen.into_iter().map(|image| vec![image.clone()]).collect()
            }
        };
        let mut submission = Submission {
            device: step.device,
            images: Vec::new(),
            shared,
            libraries: inputs::device_libraries(self.case, step)?,
            link_options: step.link_options.clone(),
            persistent_cache: step.cache,
        };
        let mut modules = Modules::new();
        for mut images in units {
            if step.aot {
                let compile = |image| self.manager.compile_ahead_of_time(image, step.device);
                images = images.iter().map(compile).collect::<Result<_, _>>()?;
            }
            submission.images = images;
            modules.extend(self.manager.submit(&submission)?);
        }
        self.report.programs.push((step.name.clone(), modules));
        Ok(())
    }

    fn linked_inputs(&mut self, step: &case::Program) -> Result<Vec<RuntimeImage>, BadInput> {
        let chosen = inputs::select(self.case, step)?;
        (self.report.members, self.report.warnings) = (chosen.members, chosen.warnings);
        let images = chosen.images;
        let prelink = step.prelink || (step.aot && images.len() > 1);
        Ok(if prelink { vec![inputs::prelink(&step.name, &images)?] } else { images })
    }

    fn shared(
        &self,
        libraries: Option<&[case::Input]>,
    ) -> Result<Option<Vec<RuntimeImage>>, BadInput> {
        libraries.map(|files| Ok(inputs::registered(self.case, files)?.images)).transpose()
    }

    fn link_concurrently(&mut self, step: &case::LinkConcurrently) -> Done {
        let images = inputs::registered(self.case, &step.inputs)?.images;
        for _ in 0..step.rounds.map_or(1, u8::from) {
            let programs = self.manager.link_concurrently(&images, 0, step.names.len())?;
            self.report.programs.extend(step.names.iter().cloned().zip(programs));
        }
        Ok(())
    }

    fn bundle(&self, step: &case::Bundle) -> Done<Bundle> {
        let own = inputs::registered(self.case, &step.inputs)?;
        let shared = self.shared(step.shared_libraries.as_deref())?;
        let shared = shared.or(own.has_dependencies.then(Vec::new));
        let devices = step.devices.as_deref().unwrap_or(&[0]);
        let bundle = self.manager.bundle(&own.images, shared.as_deref(), devices)?;
        Ok(bundle.in_context(&step.context))
    }

    fn syclbin(&self, step: &case::Syclbin) -> Done<Bundle> {
        let state = step.state.into();
        let syclbin = match &step.file {
            Some(file) => inputs::syclbin(self.case, file)?,
            None => {
                let modules = step.modules.iter().flatten().map(|it| self.abstract_module(it));
                let written = Syclbin { state, modules: modules.collect::<Done<_>>()? }.to_bytes();
                Syclbin::parse(&step.name, &written).map_err(BadInput::from)?
            }
        };
        let devices = step.devices.as_deref().unwrap_or(&[0]);
        let bundle = self.manager.load_syclbin(&step.name, &syclbin, state, devices)?;
        Ok(bundle.in_context(&step.context))
    }

    fn abstract_module(&self, module: &SyclbinModule) -> Done<AbstractModule> {
        let spirv = module.spirv.as_ref().map(|it| inputs::image(self.case, it)).transpose()?;
        let mut native = Vec::new();
        for wanted in &module.native {
            let source = inputs::image(self.case, &wanted.from)?;
            let image = self.manager.compile_ahead_of_time(&source, wanted.device)?;
            native.push(RuntimeImage { arch: wanted.arch.clone().or(image.arch), ..image });
        }
        let store = |image: &RuntimeImage, target: &str| SyclbinImage {
            target: format!("{target}-unknown-unknown"),
            arch: image.arch.clone(),
            data: image.code.to_vec(),
        };
        let first = spirv.iter().chain(&native).next().cloned().unwrap_or_default();
        Ok(AbstractModule {
            properties: RuntimeImage { needs_fp64: module.fp64, ..first }.properties(),
            ir: spirv.iter().map(|image| store(image, "spir64")).collect(),
            native: native.iter().map(|image| store(image, "spir64_gen")).collect(),
        })
    }

    fn specialised(&self, step: &case::FromInput) -> Done<Bundle> {
        let mut bundle = self.named(&step.bundle)?.clone();
        for (id, value) in inputs::constants(&step.constants)? {
            bundle.set_constant(id, &value)?;
        }
        Ok(bundle)
    }

    fn link(&self, step: &case::Link) -> Done<Bundle> {
        let bundles = step.bundles.iter().map(|name| self.named(name));
        let bundles = bundles.collect::<Result<Vec<_>, _>>()?;
        let mut common = bundles.first().map_or_else(|| vec![0], |first| first.devices.clone());
        common.retain(|device| bundles.iter().all(|bundle| bundle.devices.contains(device)));
        let kind = if step.fast { LinkKind::Fast } else { LinkKind::Ordinary };
        Ok(self.manager.link(&bundles, step.devices.as_ref().unwrap_or(&common), kind)?)
    }

    fn named(&self, name: &str) -> Result<&Bundle, BadInput> {
        self.bundles.get(name).ok_or_else(|| BadInput::NoBundle(name.to_owned()))
    }
}

impl From<InputError> for BadInput {
    fn from(error: InputError) -> Self {
        Self::Wrong(error.to_string())
    }
}

impl From<zesim_offload::Error> for BadInput {
    fn from(error: zesim_offload::Error) -> Self {
        let kind = if error.is_missing_translator() { Self::Unavailable } else { Self::Wrong };
        kind(error.to_string())
    }
}

impl From<BadInput> for Interruption {
    fn from(bad: BadInput) -> Self {
        Self::Input(bad)
    }
}

impl From<Error> for Interruption {
    fn from(error: Error) -> Self {
        Self::Runtime(error)
    }
}
