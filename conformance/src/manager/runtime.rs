//! What a runtime does when a kernel is first submitted: find the images, then build or link them.

use super::adapter::{Adapter, Imports, Program, keeping_exports};
use super::image::Code;
use super::{
    Call, Constants, DeviceInfo, DeviceLibraries, Driver, Error, FalseError, Format, Modules,
    Options, RuntimeImage, Trace,
};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::{Arc, Barrier};
use std::{mem, panic, slice, thread};

/// What a runtime keeps from one program to the next.
#[derive(Default)]
pub struct Caches {
    /// Compiled device libraries, by device and code.
    libraries: Mutex<HashMap<(usize, Code), Arc<Program>>>,
    /// `SYCL_CACHE_PERSISTENT`: native binaries.
    binaries: Mutex<HashMap<CacheKey, Code>>,
}

#[derive(PartialEq, Eq, Hash)]
struct CacheKey {
    device: usize,
    inputs: Vec<(Code, String, Constants)>,
    link_options: String,
}

/// A program to make for one device.
#[derive(Clone, Debug, Default)]
pub struct Submission {
    pub device: usize,
    /// The program's own images, which are linked together.
    pub images: Vec<RuntimeImage>,
    /// The images that the process's shared libraries registered. With `None` the program was
    /// compiled without image dependencies, and its imports are the driver's problem.
    pub shared: Option<Vec<RuntimeImage>>,
    pub libraries: DeviceLibraries,
    pub link_options: String,
    pub persistent_cache: bool,
}

/// A SYCL runtime's program manager. Any number of threads may share one.
pub struct Manager<'a> {
    pub(super) adapter: Adapter<'a>,
    caches: &'a Caches,
}

impl<'a> Manager<'a> {
    pub fn new(driver: &'a dyn Driver, caches: &'a Caches, options: Options) -> Self {
        Self { adapter: Adapter::new(driver, options), caches }
    }

    /// What the manager has done since the last call.
    pub fn take_trace(&self) -> Trace {
        mem::take(&mut self.adapter.trace.lock())
    }

    pub fn device(&self, index: usize) -> Result<&DeviceInfo, Error> {
        self.adapter.devices.get(index).ok_or(Error::NoDevice(index))
    }

    pub fn submit(&self, submission: &Submission) -> Result<Modules, Error> {
        let Submission { device, link_options, .. } = submission;
        let info = self.device(*device)?;
        if let Some(image) = submission.images.iter().find(|image| image.needs_fp64 && !info.fp64) {
            return Err(Error::Unsupported { image: image.name.clone(), feature: "fp64" });
        }
        let images = match &submission.shared {
            Some(shared) => with_dependencies(&submission.images, shared, &[info])?,
            None => submission.images.clone(),
        };
        let key = submission.persistent_cache.then(|| cache_key(submission, &images));
        if let Some(binary) = key.as_ref().and_then(|key| self.cached(key, &images)) {
            return self.load_cached(binary, *device);
        }

        let libraries = submission.libraries.needed(&images, info);
        let modules = self.build_or_link(images, &libraries, &[*device], link_options)?;
        // Modules that were linked dynamically have no common binary.
        if let (Some(key), [(_, module)]) = (key, &modules[..]) {
            let binary = self.adapter.driver.native_binary(*module)?;
            self.caches.binaries.lock().insert(key, binary.into());
        }
        Ok(modules)
    }

    pub(super) fn build_or_link(
        &self,
        images: Vec<RuntimeImage>,
        libraries: &[&RuntimeImage],
        devices: &[usize],
        link_options: &str,
    ) -> Result<Modules, Error> {
        let adapter = &self.adapter;
        let programs: Vec<_> = images.into_iter().map(|image| adapter.create(image)).collect();
        let would_build = programs.len() == 1 && libraries.is_empty();
        if would_build && !adapter.options.force_link {
            return adapter.build(&programs[0], devices, link_options, Imports::Refuse);
        }

        adapter.trace.lock().forced |= would_build;
        let libraries = libraries.iter().map(|library| self.compiled_library(library, devices[0]));
        let libraries = libraries.collect::<Result<Vec<_>, _>>()?;
        for program in programs.iter().filter(|program| program.image.format() == Format::Spirv) {
            adapter.compile(program)?;
        }
        let inputs: Vec<_> = libraries.iter().map(Arc::as_ref).chain(&programs).collect();
        adapter.link(&inputs, devices, link_options, Imports::Refuse).map_err(|error| match error {
            Error::LinkOptions(_) if would_build => false_error(FalseError::LinkerOptions, error),
            Error::WrongState { call: Call::Link, .. } if would_build => {
                false_error(FalseError::AotImage, error)
            }
            _ => error,
        })
    }

    fn compiled_library(
        &self,
        library: &RuntimeImage,
        device: usize,
    ) -> Result<Arc<Program>, Error> {
        let create = || Arc::new(self.adapter.create(library.clone()));
        let key = (device, library.code.clone());
        let program = self.caches.libraries.lock().entry(key).or_insert_with(create).clone();
        self.adapter.compile_once(&program)?;
        Ok(program)
    }

    fn cached(&self, key: &CacheKey, images: &[RuntimeImage]) -> Option<RuntimeImage> {
        let code = self.caches.binaries.lock().get(key)?.clone();
        Some(RuntimeImage { code, constants: Constants::new(), ..images.first()?.clone() })
    }

    /// Unlike an AOT image, a cached binary still counts as SPIR-V, so forced link compiles it.
    fn load_cached(&self, binary: RuntimeImage, device: usize) -> Result<Modules, Error> {
        let program = self.adapter.create(binary);
        if self.adapter.options.force_link {
            let compiled = self.adapter.compile(&program);
            compiled.map_err(|error| false_error(FalseError::CachedBinary, error))?;
        }
        self.adapter.build(&program, &[device], "", Imports::Refuse)
    }

    /// Stands in for an ahead-of-time compiler: the driver's native code for `image`, with its
    /// imports and exports.
    pub fn compile_ahead_of_time(
        &self,
        image: &RuntimeImage,
        device: usize,
    ) -> Result<RuntimeImage, Error> {
        let version = self.device(device)?.ip_version;
        let compiler = Adapter::new(self.adapter.driver, Options::default());
        let program = compiler.create(keeping_exports(image));
        let modules = compiler.build(&program, &[device], "", Imports::Allow)?;
        Ok(RuntimeImage {
            code: self.adapter.driver.native_binary(modules[0].1)?.into(),
            arch: Some(format!("{}.{}.{}", version >> 22, version >> 14 & 0xff, version & 0x3f)),
            constants: Constants::new(),
            ..image.clone()
        })
    }

    /// Has `threads` threads compile and link the same program objects, every second one in the
    /// opposite order. Returns each thread's program.
    pub fn link_concurrently(
        &self,
        images: &[RuntimeImage],
        device: usize,
        threads: usize,
    ) -> Result<Vec<Modules>, Error> {
        self.device(device)?;
        let programs: Vec<_> = images.iter().map(|i| self.adapter.create(i.clone())).collect();
        let start = Barrier::new(threads);
        let link = |reversed: bool| {
            let mut inputs: Vec<_> = programs.iter().collect();
            if reversed {
                inputs.reverse();
            }
            start.wait();
            inputs.iter().try_for_each(|program| self.adapter.compile_once(program))?;
            self.adapter.link(&inputs, slice::from_ref(&device), "", Imports::Refuse)
        };
        thread::scope(|scope| {
            let spawn = |index| scope.spawn(move || link(index % 2 == 1));
            let running: Vec<_> = (0..threads).map(spawn).collect();
            let results = running.into_iter().map(|thread| thread.join());
            results.map(|result| result.unwrap_or_else(|why| panic::resume_unwind(why))).collect()
        })
    }
}

/// Of the images that a program registered, those that `device` gets for its kernels. Native code
/// comes first, and there is no falling back if the driver rejects it.
pub fn images_for<'i>(
    registered: &'i [RuntimeImage],
    device: &DeviceInfo,
) -> Vec<&'i RuntimeImage> {
    let is_native = |image: &&RuntimeImage| image.format() == Format::Native;
    let with_kernels = registered.iter().filter(|image| !image.symbols.kernels.is_empty());
    let native = with_kernels.clone().filter(is_native).filter(|image| image.suits(device));
    let mut chosen: Vec<&RuntimeImage> = Vec::new();
    for image in native.chain(with_kernels.filter(|image| !is_native(image))) {
        let kernels = &image.symbols.kernels;
        if !chosen.iter().any(|other| other.symbols.kernels.iter().any(|k| kernels.contains(k))) {
            chosen.push(image);
        }
    }
    chosen
}

/// `images`, then the exporters of what they import, breadth first.
pub(super) fn with_dependencies(
    images: &[RuntimeImage],
    registered: &[RuntimeImage],
    devices: &[&DeviceInfo],
) -> Result<Vec<RuntimeImage>, Error> {
    let mut found: Vec<_> = images.iter().collect();
    let mut next = 0;
    while let Some(&importer) = found.get(next) {
        let usable = |image: &&RuntimeImage| {
            image.format() == importer.format() && devices.iter().all(|device| image.suits(device))
        };
        for symbol in importer.dependencies() {
            if !found.iter().any(|image| image.exports(symbol)) {
                let exporter = registered.iter().filter(usable).find(|i| i.exports(symbol));
                found.push(exporter.ok_or_else(|| Error::MissingExport(symbol.to_owned()))?);
            }
        }
        next += 1;
    }
    Ok(found.into_iter().cloned().collect())
}

fn cache_key(submission: &Submission, images: &[RuntimeImage]) -> CacheKey {
    let input =
        |image: &RuntimeImage| (image.code.clone(), image.flags.clone(), image.constants.clone());
    CacheKey {
        device: submission.device,
        inputs: images.iter().map(input).collect(),
        link_options: submission.link_options.clone(),
    }
}

fn false_error(kind: FalseError, cause: Error) -> Error {
    Error::False { kind, cause: Box::new(cause) }
}
