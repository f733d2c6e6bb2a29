//! Kernel bundles: loading SYCLBIN, `sycl::compile` and `sycl::build`.

use super::adapter::{Imports, Program};
use super::runtime::{images_for, with_dependencies};
use super::{Constants, DeviceInfo, Error, Format, Manager, Modules, RuntimeImage};
use std::sync::Arc;
use zesim_offload::{State, Syclbin, SyclbinImage};

/// A `sycl::kernel_bundle`.
#[derive(Clone, Debug)]
pub struct Bundle {
    /// A name for its `sycl::context`. Only bundles of one context can be linked.
    pub context: String,
    pub devices: Vec<usize>,
    /// The specialization constants that were set on it, or on what it was made from.
    pub constants: Constants,
    pub(super) content: Content,
    /// A SYCLBIN's native images, by abstract module. They wait for a fast link.
    pub(super) native: Vec<Vec<Arc<RuntimeImage>>>,
}

#[derive(Clone, Debug)]
pub(super) enum Content {
    Input(Vec<Unit<RuntimeImage>>),
    Object(Vec<Unit<Arc<Program>>>),
    Executable(Modules),
}

/// Where an image comes from decides what it is linked with.
#[derive(Clone, Debug)]
pub(super) enum Unit<T> {
    /// An image that the compiler embedded in the program, then its dependencies.
    Embedded(Vec<T>),
    Syclbin(T),
}

impl<T> Unit<T> {
    fn items(&self) -> &[T] {
        match self {
            Self::Embedded(items) => items,
            Self::Syclbin(item) => std::slice::from_ref(item),
        }
    }

    fn try_map<U>(
        &self,
        mut convert: impl FnMut(&T) -> Result<U, Error>,
    ) -> Result<Unit<U>, Error> {
        Ok(match self {
            Self::Embedded(items) => {
                Unit::Embedded(items.iter().map(convert).collect::<Result<_, _>>()?)
            }
            Self::Syclbin(item) => Unit::Syclbin(convert(item)?),
        })
    }
}

impl Bundle {
    pub(super) fn new(devices: &[usize], content: Content) -> Self {
        Self {
            context: String::new(),
            devices: devices.to_vec(),
            constants: Constants::new(),
            content,
            native: Vec::new(),
        }
    }

    pub fn in_context(self, context: &str) -> Self {
        Self { context: context.to_owned(), ..self }
    }

    pub fn state(&self) -> State {
        match self.content {
            Content::Input(_) => State::Input,
            Content::Object(_) => State::Object,
            Content::Executable(_) => State::Executable,
        }
    }

    /// The modules of an executable bundle; others have none.
    pub fn modules(&self) -> &[(usize, super::ModuleHandle)] {
        if let Content::Executable(modules) = &self.content { modules } else { &[] }
    }

    /// Gives a value to every image that has the constant.
    pub fn set_constant(&mut self, id: u32, value: &[u8]) -> Result<(), Error> {
        let state = self.state();
        let Content::Input(units) = &mut self.content else {
            return Err(wrong_state("a specialization constant", State::Input, state));
        };
        let images = units.iter_mut().flat_map(|unit| match unit {
            Unit::Embedded(images) => images.as_mut_slice(),
            Unit::Syclbin(image) => std::slice::from_mut(image),
        });
        let users: Vec<_> = images.filter(|image| image.spec_ids.contains(&id)).collect();
        if users.is_empty() {
            return Err(Error::Invalid(format!("no image has a specialization constant {id}")));
        }
        for image in users {
            image.constants.insert(id, value.to_vec());
        }
        self.constants.insert(id, value.to_vec());
        Ok(())
    }

    fn inputs(&self, operation: &str) -> Result<&[Unit<RuntimeImage>], Error> {
        match &self.content {
            Content::Input(units) => Ok(units),
            _ => Err(wrong_state(operation, State::Input, self.state())),
        }
    }
}

impl Manager<'_> {
    /// The images that a program registered, in input state. Native ones have no such state.
    pub fn bundle(
        &self,
        registered: &[RuntimeImage],
        shared: Option<&[RuntimeImage]>,
        devices: &[usize],
    ) -> Result<Bundle, Error> {
        let infos = self.infos(devices)?;
        let mut spirv = registered.to_vec();
        spirv.retain(|image| image.format() == Format::Spirv);
        let exporters = shared.map(|shared| [&spirv, shared].concat());
        let unit = |image: &RuntimeImage| {
            let own = std::slice::from_ref(image);
            let images = match &exporters {
                Some(exporters) => with_dependencies(own, exporters, &infos)?,
                None => own.to_vec(),
            };
            Ok(Unit::Embedded(images))
        };
        let units = images_for(&spirv, infos[0]).into_iter().map(unit);
        Ok(Bundle::new(devices, Content::Input(units.collect::<Result<_, Error>>()?)))
    }

    /// Loads a SYCLBIN in `state`, which must be the one that it was compiled for.
    pub fn load_syclbin(
        &self,
        name: &str,
        syclbin: &Syclbin,
        state: State,
        devices: &[usize],
    ) -> Result<Bundle, Error> {
        self.infos(devices)?;
        if syclbin.state != state {
            let (actual, asked) = (state_name(syclbin.state), state_name(state));
            let problem = format!("`{name}` was compiled for {actual} state, not {asked} state");
            return Err(Error::Invalid(problem));
        }
        let (spirv, native) = syclbin_images(name, syclbin);
        let units = spirv.iter().cloned().map(Unit::Syclbin).collect();
        let input = Bundle { native, ..Bundle::new(devices, Content::Input(units)) };
        match state {
            State::Input => Ok(input),
            State::Object => self.compile(&input),
            State::Executable => self.build_best_images(&input, &spirv),
        }
    }

    pub fn compile(&self, input: &Bundle) -> Result<Bundle, Error> {
        let compile = |image: &RuntimeImage| {
            let program = self.adapter.create(image.clone());
            self.adapter.compile(&program).map(|()| Arc::new(program))
        };
        let units = input.inputs("a compilation")?.iter().map(|unit| unit.try_map(compile));
        Ok(Bundle { content: Content::Object(units.collect::<Result<_, _>>()?), ..input.clone() })
    }

    /// Builds each image with its dependencies, for the devices that can use them.
    pub fn build(&self, input: &Bundle) -> Result<Bundle, Error> {
        let mut modules = Modules::new();
        for images in input.inputs("a build")?.iter().map(Unit::items) {
            let devices = self.suited(&input.devices, images.iter());
            if !devices.is_empty() {
                modules.extend(self.build_or_link(images.to_vec(), &[], &devices, "")?);
            }
        }
        Ok(Bundle { content: Content::Executable(modules), ..input.clone() })
    }

    fn build_best_images(&self, bundle: &Bundle, spirv: &[RuntimeImage]) -> Result<Bundle, Error> {
        let mut modules = Modules::new();
        for &device in &bundle.devices {
            let info = self.device(device)?;
            let native = native_for(bundle, info);
            let is_needed =
                |image: &&RuntimeImage| !native.iter().any(|other| other.overlaps(image));
            for image in &native {
                let program = self.adapter.create(RuntimeImage::clone(image));
                modules.extend(self.adapter.build(&program, &[device], "", Imports::Refuse)?);
            }
            for image in spirv.iter().filter(is_needed).filter(|image| image.suits(info)) {
                modules.extend(self.build_or_link(vec![image.clone()], &[], &[device], "")?);
            }
        }
        Ok(Bundle { content: Content::Executable(modules), ..bundle.clone() })
    }

    /// Those of `devices` that can use every one of `images`.
    pub(super) fn suited<'i>(
        &self,
        devices: &[usize],
        images: impl Iterator<Item = &'i RuntimeImage> + Clone,
    ) -> Vec<usize> {
        let suits =
            |&device: &usize| images.clone().all(|i| i.suits(&self.adapter.devices[device]));
        devices.iter().copied().filter(suits).collect()
    }

    pub(super) fn infos(&self, devices: &[usize]) -> Result<Vec<&DeviceInfo>, Error> {
        if devices.is_empty() {
            return Err(Error::Invalid("the list of devices is empty".into()));
        }
        devices.iter().map(|&device| self.device(device)).collect()
    }
}

/// From each abstract module, the first native image that suits the device.
pub(super) fn native_for<'b>(
    bundle: &'b Bundle,
    device: &DeviceInfo,
) -> Vec<&'b Arc<RuntimeImage>> {
    let first =
        |images: &'b Vec<Arc<RuntimeImage>>| images.iter().find(|image| image.suits(device));
    bundle.native.iter().filter_map(first).collect()
}

/// The SPIR-V images, and each module's native ones. DPC++ files some native code as IR, so the
/// content decides.
fn syclbin_images(
    name: &str,
    syclbin: &Syclbin,
) -> (Vec<RuntimeImage>, Vec<Vec<Arc<RuntimeImage>>>) {
    let (mut all_spirv, mut all_native) = (Vec::new(), Vec::new());
    for (index, module) in syclbin.modules.iter().enumerate() {
        let name = match syclbin.modules.len() {
            1 => name.to_owned(),
            _ => format!("{name}[{index}]"),
        };
        let image = |stored: &SyclbinImage| {
            let image =
                RuntimeImage::new(&name, stored.data.as_slice()).in_syclbin(&module.properties);
            let arch = stored.arch.clone().filter(|arch| !arch.is_empty());
            RuntimeImage { arch: arch.filter(|_| image.format() == Format::Native), ..image }
        };
        let (spirv, native): (Vec<_>, Vec<_>) = (module.ir.iter().chain(&module.native))
            .map(image)
            .partition(|image| image.format() == Format::Spirv);
        all_spirv.extend(spirv.into_iter().next());
        all_native.push(native.into_iter().map(Arc::new).collect());
    }
    (all_spirv, all_native)
}

pub(super) fn wrong_state(operation: &str, needed: State, actual: State) -> Error {
    let (needed, actual) = (state_name(needed), state_name(actual));
    Error::Invalid(format!("{operation} needs a bundle in {needed} state, not {actual} state"))
}

fn state_name(state: State) -> &'static str {
    match state {
        State::Input => "input",
        State::Object => "object",
        State::Executable => "executable",
    }
}
