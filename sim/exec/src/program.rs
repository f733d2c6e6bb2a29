//! Programs, the links between them, and their kernels.

use std::sync::{Arc, OnceLock, Weak};

use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;
use spirv::LinkageType;

use crate::compile::{self, Root, Unit, Variant};
use crate::error::{BuildError, Fault, Result, bail, ensure, error};
use crate::image::{EntryPoint, Global, Id, Image, Parameter};
use crate::launch::{Launch, Options};
use crate::run;
use crate::variables::{Storage, Variable};

type LazyUnit = Arc<OnceLock<Result<Arc<Unit>>>>;

pub(crate) struct Loaded {
    pub(crate) image: Image,
    pub(crate) storage: Storage,
    /// Weak, because programs may import from each other.
    exporters: RwLock<FxHashMap<String, Weak<Loaded>>>,
    units: Mutex<FxHashMap<(Root, Variant), LazyUnit>>,
}

impl Loaded {
    /// The program that defines the variable or function `id`, and its id there.
    pub(crate) fn definition(self: &Arc<Self>, id: Id) -> Result<(Arc<Self>, Id)> {
        let (name, kind) = match &self.image.decorations.of(id).linkage {
            None | Some((_, LinkageType::Export)) => return Ok((self.clone(), id)),
            Some(linkage) => linkage,
        };
        let label = || zesim_spirv::demangle(name);
        let bound = self.exporters.read().get(name).map(Weak::upgrade);
        let exporter = match bound {
            Some(Some(exporter)) => exporter,
            Some(None) if *kind == LinkageType::Import => {
                bail!("the module that defines `{}` has been destroyed", label())
            }
            _ => self.clone(),
        };
        let id = exporter.export(name).ok_or_else(|| error!("`{}` is not defined", label()))?;
        Ok((exporter, id))
    }

    fn export(&self, name: &str) -> Option<Id> {
        self.image.symbols.get(name).copied().filter(|&id| !self.image.is_import(id))
    }

    /// The address of a function, or of a variable that a program holds.
    pub(crate) fn address(self: &Arc<Self>, id: Id) -> Option<u64> {
        let (owner, id) = self.definition(id).ok()?;
        match *owner.image.globals.get(&id)? {
            Global::Variable(index) => Some(owner.storage.variable(index)?.address),
            Global::Function(index) => Some(owner.storage.function_address(index)),
            Global::Constant(..) => None,
        }
    }

    /// Fills in the pointers that initialisers hold to the symbols that `select` picks.
    fn relocate(self: &Arc<Self>, select: impl Fn(Id) -> bool) {
        for relocation in self.storage.relocations.iter().filter(|it| select(it.symbol)) {
            if let Some(address) = self.address(relocation.symbol) {
                self.storage.relocate(relocation, address);
            }
        }
    }

    fn try_doubtful_code(self: &Arc<Self>) -> Result<()> {
        let trials = self.image.trials();
        let kernels = trials.kernels.into_iter().map(Root::Kernel);
        let variant = Variant { checks: true, sub_group_size: 16, float_mode: <_>::default() };
        (kernels.chain(trials.functions.into_iter().map(Root::Function)))
            .try_for_each(|root| compile::unit(self, root, variant).map(drop))
    }

    pub(crate) fn unit(self: &Arc<Self>, root: Root, variant: Variant) -> Result<Arc<Unit>> {
        let unit = self.units.lock().entry((root, variant)).or_default().clone();
        let result = unit.get_or_init(|| compile::unit(self, root, variant).map(Arc::new)).clone();
        if result.is_err() {
            // A later link between other programs may cure it.
            self.units.lock().remove(&(root, variant));
        }
        result
    }
}

/// One statically linked, specialised module with its variables. Clones share them.
#[derive(Clone)]
pub struct Program(Arc<Loaded>);

impl Program {
    /// Checks that we can run the kernels, and allocates and initialises the variables.
    pub fn new(words: &[u32]) -> Result<Self, BuildError> {
        let image = Image::parse(words)?;
        let storage = Storage::new(&image)?;
        let loaded =
            Arc::new(Loaded { image, storage, exporters: <_>::default(), units: <_>::default() });
        loaded.storage.register(Arc::downgrade(&loaded));
        loaded.relocate(|_| true);
        loaded.try_doubtful_code()?;
        Ok(Self(loaded))
    }

    /// Binds the import `name` to the export of that name in `exporter`. The link is weak: launches
    /// that need it fail once every clone of `exporter` is dropped.
    pub fn bind(&self, name: &str, exporter: &Self) -> Result<(), BuildError> {
        ensure!(exporter.0.export(name).is_some(), "`{name}` is not exported");
        self.0.exporters.write().insert(name.into(), Arc::downgrade(&exporter.0));
        self.0.relocate(|symbol| self.0.image.name(symbol).as_deref() == Some(name));
        self.0.units.lock().clear();
        Ok(())
    }

    pub fn kernel(&self, name: &str) -> Option<Kernel> {
        Some(Kernel { program: self.0.clone(), index: *self.0.image.kernel_names.get(name)? })
    }

    pub fn kernels(&self) -> impl Iterator<Item = Kernel> {
        (0..self.0.image.kernels.len()).map(|index| Kernel { program: self.0.clone(), index })
    }

    /// A variable by its host-access name or else its linkage name. An import is found once bound.
    pub fn variable(&self, name: &str) -> Option<Variable> {
        let image = &self.0.image;
        let mut ids = image.variables.iter().map(|variable| variable.id);
        let id = ids.find(|&id| image.decorations.of(id).host_name.as_deref() == Some(name));
        let (owner, id) = self.0.definition(id.or(image.symbols.get(name).copied())?).ok()?;
        owner.storage.variable(owner.image.variable_index(id).ok()?)
    }

    /// The pointer by which kernels call the exported function or kernel `name`.
    pub fn function_address(&self, name: &str) -> Option<u64> {
        let image = &self.0.image;
        match image.symbols.get(name).filter(|&&id| image.function_index(id).is_ok()) {
            Some(&id) => self.0.address(id),
            None => Some(self.0.storage.function_address(self.kernel(name)?.entry().function)),
        }
    }
}

/// A kernel, which keeps its program alive and is compiled when first launched.
#[derive(Clone)]
pub struct Kernel {
    pub(crate) program: Arc<Loaded>,
    index: usize,
}

impl Kernel {
    pub(crate) fn entry(&self) -> &EntryPoint {
        &self.program.image.kernels[self.index]
    }

    pub fn name(&self) -> &str {
        &self.entry().name
    }

    pub fn parameters(&self) -> &[Parameter] {
        &self.entry().parameters
    }

    pub fn required_group_size(&self) -> Option<[u32; 3]> {
        self.entry().group_size
    }

    pub fn required_sub_group_size(&self) -> Option<u32> {
        self.entry().sub_group_size
    }

    pub fn required_sub_group_count(&self) -> Option<u32> {
        self.entry().sub_group_count
    }

    /// The bytes of local memory that its own variables take, without its arguments.
    pub fn local_memory_size(&self) -> u64 {
        compile::local_memory_size(&self.program, self.index)
    }

    pub(crate) fn unit(&self, options: &Options) -> Result<Arc<Unit>> {
        let sub_group_size = self.required_sub_group_size().unwrap_or(options.sub_group_size);
        ensure!(
            sub_group_size.is_power_of_two() && sub_group_size <= 64,
            "a sub-group size of {sub_group_size} is not supported"
        );
        let float_mode = self.entry().float_mode;
        let variant = Variant { checks: options.checks, sub_group_size, float_mode };
        self.program.unit(Root::Kernel(self.index), variant)
    }

    /// Compiles the kernel now instead of at its first launch.
    pub fn compile(&self, checks: bool) -> Result<(), BuildError> {
        self.unit(&Options { checks, ..Options::default() }).map(drop)
    }

    /// Compiles the kernel for SIMD lanes now instead of once it has run for a while. Returns false
    /// for a kernel that cannot run in lanes.
    pub fn widen(&self, options: &Options) -> Result<bool, BuildError> {
        self.unit(options)?.simd.as_ref().map_or(Ok(false), |simd| simd.compile().map(|()| true))
    }

    /// Runs every work-item, on this thread and the other cores, and waits for them.
    ///
    /// # Safety
    ///
    /// With checks, the live allocations must be valid memory until this returns. Without, the
    /// kernel may touch any address, and the caller answers for that.
    pub unsafe fn launch(&self, launch: &Launch<'_>) -> Result<(), Box<Fault>> {
        // SAFETY: the caller makes the same promise.
        unsafe { run::launch(self, launch) }.map_err(|mut fault| {
            fault.kernel = zesim_spirv::demangle(self.name()).to_string();
            fault
        })
    }
}
