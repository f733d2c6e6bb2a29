//! A module with its variables, what its imports are bound to, and the code made from it so far.

use std::sync::{Arc, OnceLock, Weak};

use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;
use zesim_compiler::{Binding, Decoded, Initial, Links, MemorySizes, Root, Trace};
use zesim_contract::{Import, Symbol, Variant};
use zesim_control::Phases;
use zesim_runtime::{Code, Counters, Engine, Resident, Storage};
use zesim_spirv::debug::DebugInfo;

use super::phases;

type LazyCode = Arc<OnceLock<Result<Arc<Code>, String>>>;

/// A pointer in an initialiser.
struct Pointer {
    variable: usize,
    place: u64,
    size: u64,
    symbol: Symbol,
    offset: u64,
}

pub(super) struct Loaded {
    pub(super) engine: Arc<Engine>,
    pub(super) module: Decoded,
    pub(super) storage: Storage,
    pub(super) counters: OnceLock<Arc<Counters>>,
    pointers: Vec<Pointer>,
    /// Weak, because programs may import from each other.
    exporters: RwLock<FxHashMap<String, Weak<Loaded>>>,
    code: Mutex<FxHashMap<(Root, Variant), LazyCode>>,
    sizes: Mutex<FxHashMap<usize, MemorySizes>>,
}

/// A program and all that it is linked to, directly or not, held while it is compiled.
pub(super) struct Linked(Vec<Arc<Loaded>>);

impl Links for Linked {
    fn module(&self, index: usize) -> &Decoded {
        &self.0[index].module
    }

    fn binding(&self, importer: usize, name: &str) -> Binding {
        let exporters = self.0[importer].exporters.read();
        let Some(exporter) = exporters.get(name) else { return Binding::Unbound };
        let index = self.0.iter().position(|known| Arc::as_ptr(known) == exporter.as_ptr());
        index.map_or(Binding::Destroyed, Binding::Module)
    }
}

impl Linked {
    /// The program that defines a symbol of the first one, and the symbol there.
    pub(super) fn definition(&self, symbol: Symbol) -> Option<(&Loaded, Symbol)> {
        let found = zesim_compiler::resolve(self, Import { module: 0, symbol }).ok()?;
        Some((&self.0[found.module], found.symbol))
    }

    pub(super) fn address(&self, symbol: Symbol) -> Option<u64> {
        let (owner, symbol) = self.definition(symbol)?;
        owner.storage.address(symbol)
    }

    pub(super) fn has_local_variables(&self) -> bool {
        self.0.iter().any(|program| program.module.has_local_variables())
    }
}

impl Loaded {
    pub(super) fn new(engine: Arc<Engine>, module: Decoded) -> Result<Arc<Self>, String> {
        let storage = Storage::new(module.function_count(), module.stored_variables())?;
        let mut pointers = Vec::new();
        let initialised =
            module.visit_initialisers(&mut |variable, place, size, initial| match initial {
                Initial::Bits(bits) => storage.write(variable, place, size, bits),
                Initial::Address { symbol, offset } => {
                    pointers.push(Pointer { variable, place, size, symbol, offset })
                }
            });
        initialised.map_err(|error| error.to_string())?;
        let (counters, exporters, code, sizes) = Default::default();
        let loaded =
            Arc::new(Self { engine, module, storage, counters, pointers, exporters, code, sizes });
        loaded.engine.admit(&(loaded.clone() as _));
        loaded.relocate(|_| true);
        Ok(loaded)
    }

    pub(super) fn linked(self: &Arc<Self>) -> Linked {
        let (mut all, mut next) = (vec![self.clone()], 0);
        while let Some(program) = all.get(next).cloned() {
            for exporter in program.exporters.read().values() {
                if all.iter().all(|known| Arc::as_ptr(known) != exporter.as_ptr()) {
                    all.extend(exporter.upgrade());
                }
            }
            next += 1;
        }
        Linked(all)
    }

    /// Fills in the pointers that initialisers hold to the symbols that `select` picks.
    fn relocate(self: &Arc<Self>, select: impl Fn(Symbol) -> bool) {
        let linked = OnceLock::new();
        for &Pointer { variable, place, size, symbol, offset } in
            self.pointers.iter().filter(|it| select(it.symbol))
        {
            if let Some(address) = linked.get_or_init(|| self.linked()).address(symbol) {
                self.storage.write(variable, place, size, address.wrapping_add(offset));
            }
        }
    }

    pub(super) fn bind(self: &Arc<Self>, name: &str, exporter: &Arc<Self>) {
        self.exporters.write().insert(name.into(), Arc::downgrade(exporter));
        self.relocate(|symbol| self.module.symbol_name(symbol).as_deref() == Some(name));
        self.code.lock().clear();
        self.sizes.lock().clear();
    }

    pub(super) fn sizes(
        &self,
        kernel: usize,
        measure: impl FnOnce() -> MemorySizes,
    ) -> MemorySizes {
        let known = self.sizes.lock().get(&kernel).copied();
        known.unwrap_or_else(|| {
            let sizes = measure();
            *self.sizes.lock().entry(kernel).or_insert(sizes)
        })
    }

    pub(super) fn code(
        self: &Arc<Self>,
        root: Root,
        variant: Variant,
        phases: Option<Phases>,
    ) -> Result<Arc<Code>, String> {
        let code = self.code.lock().entry((root, variant)).or_default().clone();
        let result = code.get_or_init(|| self.compile(root, variant, phases)).clone();
        if result.is_err() {
            // A later link between other programs may cure it.
            self.code.lock().remove(&(root, variant));
        }
        result
    }

    fn compile(
        self: &Arc<Self>,
        root: Root,
        variant: Variant,
        phases: Option<Phases>,
    ) -> Result<Arc<Code>, String> {
        let linked = self.linked();
        let mut trace = Trace { keeps_code: phases == Some(Phases::Dump), ..Trace::default() };
        let artifact = zesim_compiler::compile(&linked, root, variant, &mut trace)
            .map_err(|error| error.to_string())?;
        if let (Some(_), Root::Kernel(index)) = (phases, root) {
            phases::print(&self.module.kernels()[index].name, &artifact, &trace);
        }
        let modules: Vec<Arc<dyn Resident>> =
            linked.0.into_iter().map(|program| program as _).collect();
        Code::load(artifact, &modules).map(Arc::new)
    }
}

impl Resident for Loaded {
    fn storage(&self) -> &Storage {
        &self.storage
    }

    fn debug_info(&self) -> &DebugInfo {
        self.module.debug_info()
    }

    fn counters(&self) -> Option<Arc<Counters>> {
        self.counters.get().cloned()
    }

    fn function(self: Arc<Self>, index: usize, variant: Variant) -> Result<Arc<Code>, String> {
        self.code(Root::Function(index), variant, None)
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        self.engine.dismiss(&self.storage);
    }
}
