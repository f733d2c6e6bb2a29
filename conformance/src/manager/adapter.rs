//! Program objects and their states, as in Unified Runtime's Level Zero adapter.
//!
//! ```text
//! Il ---- compile ----> Object ---- link ----> a new Executable
//! Il or Native -------- build ---------------> Executable
//! ```

use super::image::join_flags;
use super::{
    Call, Create, DeviceInfo, Driver, Error, Format, ModuleHandle, ModuleInput, RuntimeImage,
};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MODULE_PROGRAM: &str = "ZE_experimental_module_program";

/// Intel's driver drops a module's exports without these. Others must ignore unknown flags.
pub(super) const KEEP_EXPORTS: &str = "-library-compilation -ze-take-global-address";

/// How the adapter joins the inputs of a link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Strategy {
    /// One `zeModuleCreate` with a program descriptor.
    #[default]
    Static,
    /// One module per input, then `zeModuleDynamicLink`, as before that descriptor existed.
    Dynamic,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// `SYCL_FORCE_LINK=1`: compile and link where a build would do.
    pub force_link: bool,
    /// Give a link's only input to a plain `zeModuleCreate`, as today's runtimes do.
    pub bypass_one_input: bool,
    pub strategy: Strategy,
}

/// What a manager has done.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub calls: Vec<Call>,
    pub creations: Vec<Creation>,
    /// The number of modules in each `zeModuleDynamicLink`.
    pub dynamic_links: Vec<usize>,
    /// Whether forced link replaced a build.
    pub forced: bool,
}

/// One `zeModuleCreate`, successful or not.
#[derive(Clone, Debug)]
pub struct Creation {
    pub device: usize,
    /// Whether the inputs were in a program descriptor.
    pub descriptor: bool,
    /// With the flags that each was given.
    pub inputs: Vec<RuntimeImage>,
}

/// Modules, each with its device.
pub type Modules = Vec<(usize, ModuleHandle)>;

/// Whether a module may be left with imports for a later dynamic link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Imports {
    Refuse,
    Allow,
}

#[derive(Debug)]
pub(super) struct Program {
    pub image: RuntimeImage,
    state: Mutex<State>,
}

#[derive(Clone, Debug, PartialEq)]
enum State {
    Il,
    Native,
    Object,
    Executable(Modules),
    Failed,
}

impl Program {
    fn wrong_state(&self, call: Call, state: &State) -> Error {
        let state = match state {
            State::Il => "not compiled",
            State::Native => "native code",
            State::Object => "compiled already",
            State::Executable(_) => "built already",
            State::Failed => "the rest of a failed build",
        };
        Error::WrongState { call, program: self.image.name.clone(), state }
    }
}

pub(super) struct Adapter<'a> {
    pub driver: &'a dyn Driver,
    pub devices: Vec<DeviceInfo>,
    pub options: Options,
    pub trace: Mutex<Trace>,
}

impl<'a> Adapter<'a> {
    pub fn new(driver: &'a dyn Driver, options: Options) -> Self {
        Self { driver, devices: driver.devices(), options, trace: Mutex::default() }
    }

    pub fn create(&self, image: RuntimeImage) -> Program {
        let (call, state) = match image.format() {
            Format::Spirv => (Call::Il, State::Il),
            Format::Native | Format::Invalid => (Call::Bin, State::Native),
        };
        self.record(call);
        Program { image, state: Mutex::new(state) }
    }

    /// Makes no driver call: the SPIR-V is kept for the link.
    pub fn compile(&self, program: &Program) -> Result<(), Error> {
        self.compile_locked(program, &mut program.state.lock())
    }

    /// Compiles a program that threads share, unless another has done so.
    pub fn compile_once(&self, program: &Program) -> Result<(), Error> {
        let mut state = program.state.lock();
        if *state == State::Object { Ok(()) } else { self.compile_locked(program, &mut state) }
    }

    fn compile_locked(&self, program: &Program, state: &mut State) -> Result<(), Error> {
        self.record(Call::Compile);
        if *state != State::Il {
            return Err(program.wrong_state(Call::Compile, state));
        }
        *state = State::Object;
        Ok(())
    }

    pub fn build(
        &self,
        program: &Program,
        devices: &[usize],
        link_options: &str,
        imports: Imports,
    ) -> Result<Modules, Error> {
        self.record(Call::Build);
        let mut state = program.state.lock();
        match &*state {
            State::Il | State::Native => {}
            State::Executable(modules) => return Ok(modules.clone()),
            other => return Err(program.wrong_state(Call::Build, other)),
        }
        let image = with_flags(&program.image, link_options);
        let build = |&device| Ok((device, self.finish(self.plain(device, &image)?, imports)?));
        let built: Result<Modules, Error> = devices.iter().map(build).collect();
        *state = built.clone().map_or(State::Failed, State::Executable);
        built
    }

    /// Leaves its inputs as they are, so that they can be linked again.
    pub fn link(
        &self,
        programs: &[&Program],
        devices: &[usize],
        link_options: &str,
        imports: Imports,
    ) -> Result<Modules, Error> {
        self.record(Call::Link);
        if programs.is_empty() {
            return Err(Error::Invalid("a link needs an input".into()));
        }
        if !link_options.is_empty() {
            return Err(Error::LinkOptions(link_options.to_owned()));
        }
        // An object never changes again, so one lock at a time is enough, and no order of the
        // inputs can deadlock.
        for program in programs {
            let state = program.state.lock();
            if *state != State::Object {
                return Err(program.wrong_state(Call::Link, &state));
            }
        }
        let images: Vec<_> = programs.iter().map(|program| &program.image).collect();
        let mut modules = Modules::new();
        for &device in devices {
            let linked = match self.options.strategy {
                Strategy::Static => vec![self.link_statically(device, &images, imports)?],
                Strategy::Dynamic => self.link_dynamically(device, &images, imports)?,
            };
            modules.extend(linked.into_iter().map(|module| (device, module)));
        }
        Ok(modules)
    }

    /// Joins the modules of built programs on each device, without a log.
    pub fn dynamic_link(&self, modules: &Modules, devices: &[usize]) -> Result<(), Error> {
        self.record(Call::DynamicLink);
        for &device in devices {
            let on_device = modules.iter().filter(|entry| entry.0 == device);
            self.join(&on_device.map(|entry| entry.1).collect::<Vec<_>>(), false)?;
        }
        Ok(())
    }

    fn link_statically(
        &self,
        device: usize,
        images: &[&RuntimeImage],
        imports: Imports,
    ) -> Result<ModuleHandle, Error> {
        let exported = |image: &&RuntimeImage| match imports {
            Imports::Allow => keeping_exports(image),
            Imports::Refuse => (*image).clone(),
        };
        let images: Vec<_> = images.iter().map(exported).collect();
        let supported = self.devices[device].extensions.iter().any(|name| name == MODULE_PROGRAM);
        let module = match &images[..] {
            [image] if self.options.bypass_one_input || !supported => self.plain(device, image)?,
            _ if !supported => return Err(Error::NoStaticLinking),
            _ => {
                let create = Create::Program(images.iter().map(module_input).collect());
                self.create_module(&create, Creation { device, descriptor: true, inputs: images })?
            }
        };
        self.finish(module, imports)
    }

    /// A module can be linked only once, so every link makes its own.
    fn link_dynamically(
        &self,
        device: usize,
        images: &[&RuntimeImage],
        imports: Imports,
    ) -> Result<Vec<ModuleHandle>, Error> {
        let create = |image: &&RuntimeImage| self.plain(device, &keeping_exports(image));
        let modules = images.iter().map(create).collect::<Result<Vec<_>, _>>()?;
        if imports == Imports::Refuse {
            self.join(&modules, true)?;
        }
        Ok(modules)
    }

    /// `zeModuleCreate` succeeds despite unresolved imports. A dynamic link of the module alone
    /// then fails, with a log that names them.
    fn finish(&self, module: ModuleHandle, imports: Imports) -> Result<ModuleHandle, Error> {
        if imports == Imports::Refuse && self.driver.has_imports(module)? {
            self.join(&[module], true)?;
        }
        Ok(module)
    }

    fn join(&self, modules: &[ModuleHandle], with_log: bool) -> Result<(), Error> {
        if modules.is_empty() {
            return Err(Error::Invalid("a dynamic link needs a module".into()));
        }
        self.trace.lock().dynamic_links.push(modules.len());
        Ok(self.driver.dynamic_link(modules, with_log)?)
    }

    fn plain(&self, device: usize, image: &RuntimeImage) -> Result<ModuleHandle, Error> {
        let creation = Creation { device, descriptor: false, inputs: vec![image.clone()] };
        self.create_module(&Create::Plain(image.format(), module_input(image)), creation)
    }

    fn create_module(&self, create: &Create, creation: Creation) -> Result<ModuleHandle, Error> {
        let device = creation.device;
        self.trace.lock().creations.push(creation);
        Ok(self.driver.create_module(device, create)?)
    }

    fn record(&self, call: Call) {
        self.trace.lock().calls.push(call);
    }
}

fn with_flags(image: &RuntimeImage, flags: &str) -> RuntimeImage {
    RuntimeImage { flags: join_flags(&image.flags, flags), ..image.clone() }
}

pub(super) fn keeping_exports(image: &RuntimeImage) -> RuntimeImage {
    // Intel's driver joins the flags of a descriptor's inputs without a space between them.
    let flags = format!(" {KEEP_EXPORTS} ");
    let exports = !image.symbols.exports.is_empty();
    RuntimeImage { flags: image.flags.clone() + if exports { &flags } else { "" }, ..image.clone() }
}

fn module_input(image: &RuntimeImage) -> ModuleInput {
    ModuleInput {
        code: image.code.to_vec(),
        flags: image.flags.clone(),
        constants: image.constants.clone(),
    }
}
