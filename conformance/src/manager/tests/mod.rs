//! The model's exact driver calls, against a mock that allows no others.

mod build;
mod states;
mod syclbin;

use super::driver::MockDriver;
use super::*;
use mockall::Sequence;
use mockall::predicate::eq;
use rstest::rstest;
use zesim_abi::ze_result_t;
use zesim_offload::{Property, PropertySets, Symbols};

const FORCED: Options = Options { force_link: true, ..TODAY };
/// What DPC++ does.
const TODAY: Options =
    Options { force_link: false, bypass_one_input: true, strategy: Strategy::Static };

/// The driver calls that must come, in order.
struct Script {
    driver: MockDriver,
    order: Sequence,
    modules: usize,
}

impl Script {
    fn new() -> Self {
        Self::on(vec![device("pvc", true)])
    }

    fn on(devices: Vec<DeviceInfo>) -> Self {
        let mut driver = MockDriver::new();
        driver.expect_devices().return_const(devices);
        Self { driver, order: Sequence::new(), modules: 0 }
    }

    fn answer_create(&mut self, device: usize, create: Create, answer: Answer<ModuleHandle>) {
        let call = self.driver.expect_create_module().with(eq(device), eq(create));
        call.once().in_sequence(&mut self.order).return_const(answer);
    }

    fn create(&mut self, device: usize, create: Create) -> ModuleHandle {
        self.modules += 1;
        self.answer_create(device, create, Ok(ModuleHandle(self.modules)));
        ModuleHandle(self.modules)
    }

    fn has_imports(&mut self, module: ModuleHandle, answer: bool) {
        let call = self.driver.expect_has_imports().with(eq(module));
        call.once().in_sequence(&mut self.order).return_const(Ok(answer));
    }

    /// A creation on device 0 whose properties then show no imports.
    fn complete(&mut self, create: Create) -> ModuleHandle {
        let module = self.create(0, create);
        self.has_imports(module, false);
        module
    }

    fn dynamic_link(&mut self, modules: &[ModuleHandle], with_log: bool, answer: Answer<()>) {
        let call = self.driver.expect_dynamic_link().with(eq(modules.to_vec()), eq(with_log));
        call.once().in_sequence(&mut self.order).return_const(answer);
    }

    fn native_binary(&mut self, module: ModuleHandle, binary: &RuntimeImage) {
        let call = self.driver.expect_native_binary().with(eq(module));
        call.once().in_sequence(&mut self.order).return_const(Ok(binary.code.to_vec()));
    }

    /// Returns what `act` does, and the adapter calls that it made.
    fn run<T>(self, options: Options, act: impl FnOnce(&Manager) -> T) -> (T, Vec<Call>) {
        let caches = Caches::default();
        let manager = Manager::new(&self.driver, &caches, options);
        (act(&manager), manager.take_trace().calls)
    }

    fn submit(self, options: Options, what: &Submission) -> (Result<Modules, Error>, Vec<Call>) {
        self.run(options, |manager| manager.submit(what))
    }
}

type Answer<T> = Result<T, CallError>;

fn device(arch: &str, fp64: bool) -> DeviceInfo {
    DeviceInfo {
        name: arch.to_owned(),
        extensions: vec!["ZE_experimental_module_program".to_owned()],
        ip_version: zesim_abi::ip_version(arch).unwrap(),
        fp64,
    }
}

/// `symbols` is like `kernel +export -import`. The mock never looks inside the code.
fn spirv(name: &str, symbols: &str) -> RuntimeImage {
    let named = |prefix| symbols.split(' ').filter_map(move |word| word.strip_prefix(prefix));
    let kernels = symbols.split_whitespace().filter(|word| !word.starts_with(['+', '-']));
    RuntimeImage {
        symbols: Symbols {
            kernels: kernels.map(String::from).collect(),
            exports: named('+').map(String::from).collect(),
            imports: named('-').map(String::from).collect(),
        },
        ..RuntimeImage::new(name, [b"\x03\x02\x23\x07", name.as_bytes()].concat())
    }
}

fn native(name: &str, symbols: &str) -> RuntimeImage {
    RuntimeImage { code: [b"\x7fELF", name.as_bytes()].concat().into(), ..spirv(name, symbols) }
}

fn opt_level(mut properties: PropertySets, level: u32) -> PropertySets {
    properties.insert("SYCL/misc properties", "optLevel", Property::Number(level));
    properties
}

fn input(image: &RuntimeImage, flags: &str) -> ModuleInput {
    let constants = image.constants.clone();
    ModuleInput { code: image.code.to_vec(), flags: flags.to_owned(), constants }
}

fn plain(image: &RuntimeImage) -> Create {
    Create::Plain(image.format(), input(image, &image.flags))
}

fn descriptor(images: &[&RuntimeImage]) -> Create {
    Create::Program(images.iter().map(|image| input(image, &image.flags)).collect())
}

fn submission(images: &[&RuntimeImage]) -> Submission {
    Submission { images: images.iter().copied().cloned().collect(), ..Submission::default() }
}

fn failure(call: &'static str, code: ze_result_t, log: &str) -> CallError {
    CallError { call, code, log: log.to_owned() }
}

/// With the flags that a module gets when others will be linked to it dynamically.
fn exporting(image: &RuntimeImage) -> RuntimeImage {
    RuntimeImage { flags: " -library-compilation -ze-take-global-address ".into(), ..image.clone() }
}
