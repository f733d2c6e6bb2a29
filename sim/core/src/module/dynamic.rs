//! Dynamic linking: all of a call's bindings are planned first, and made only if all is well.

use super::object::Module;
use super::unit::{Unit, error_log, must_be_linked};
use super::{limits, quirks};
use crate::{Error, ErrorKind, Result};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use zesim_spirv::{Id, LinkInput, Linkage, NeededImport, Quoted, Symbol, Unresolved};

impl Unit {
    fn exports(&self) -> impl Iterator<Item = Symbol<'_>> {
        let link_once = limits::has_extension(&self.device, "ZE_extension_linkonce_odr");
        let offered = move |export: &Symbol| export.linkage == Linkage::Export || link_once;
        self.spirv.exports().filter(offered).filter(|export| quirks::is_exported(self, export))
    }
}

/// What [`Module::inspect_linkage`] lists.
#[derive(Clone, Copy)]
pub struct Listing {
    pub imports: bool,
    pub unresolvable: bool,
    pub exports: bool,
}

impl Module {
    /// An error's message is the link log.
    pub fn link(modules: &[&Self]) -> Result<()> {
        let _turn = modules.first().map(|module| module.unit.device.platform.linking.lock());
        for pair in modules.windows(2) {
            let same = pair[0].context == pair[1].context;
            pair[0]
                .device()
                .platform
                .demand(same, || "the modules belong to different contexts".into());
        }
        let set = LinkSet::new(modules);
        let mut problems = set.check_needs();
        if problems.is_empty() || modules.iter().any(|it| quirks::binds_despite_failure(&it.unit)) {
            problems.extend(set.bind());
            for module in modules {
                *module.dependencies.lock() = reachable(&module.unit);
            }
        }
        if problems.is_empty() {
            Ok(())
        } else {
            Err(Error::new(ErrorKind::LinkFailure, error_log(problems)))
        }
    }

    pub fn inspect_linkage(modules: &[&Self], listing: Listing) -> String {
        let set = LinkSet::new(modules);
        let mut lines = String::new();
        let mut list = |label, symbols: &dyn Fn(&Unit) -> Vec<Symbol>| {
            for (name, unit) in &set.units {
                let line = |symbol: Symbol| format!("{name}: {label} Symbol <{}>\n", symbol.name);
                lines.extend(symbols(unit).into_iter().map(line));
            }
        };
        if listing.imports {
            list("Imported", &|unit| unit.spirv.imports().collect());
        }
        if listing.unresolvable {
            list("Unresolved Imported", &|unit| {
                let known = |name| unit.binding(name).is_some() || set.exports.contains_key(name);
                unit.spirv.imports().filter(|import| !known(import.name)).collect()
            });
        }
        if listing.exports {
            list("Exported", &|unit| unit.exports().collect());
        }
        lines
    }
}

/// The modules of one call.
struct LinkSet<'a> {
    /// Each once, with its name in the log.
    units: Vec<(String, &'a Arc<Unit>)>,
    exports: FxHashMap<&'a str, Vec<(&'a Arc<Unit>, Symbol<'a>)>>,
}

enum Resolution {
    Found(Arc<Unit>, Id),
    Missing,
    Refused(String),
}

impl<'a> LinkSet<'a> {
    fn new(modules: &[&'a Module]) -> Self {
        let mut set = Self { units: Vec::new(), exports: FxHashMap::default() };
        let mut seen = FxHashSet::default();
        for (position, Module { unit, .. }) in modules.iter().copied().enumerate() {
            if seen.insert(Arc::as_ptr(unit)) {
                set.units.push((format!("module {position}"), unit));
                for export in unit.exports() {
                    set.exports.entry(export.name).or_default().push((unit, export));
                }
            }
        }
        set
    }

    fn name(&self, unit: &Arc<Unit>) -> &str {
        let listed = self.units.iter().find(|(_, listed)| Arc::ptr_eq(listed, unit));
        listed.map_or("a module linked earlier", |(name, _)| name)
    }

    /// Follows every module's kernels through the exports that they would reach.
    fn check_needs(&self) -> Vec<String> {
        let listed =
            self.units.iter().map(|(_, unit)| (Arc::clone(unit), unit.roots.clone(), vec![]));
        let mut pending: VecDeque<(Arc<Unit>, Vec<Id>, Vec<String>)> = listed.collect();
        let mut reached = FxHashSet::default();
        let mut problems = Vec::new();
        while let Some((unit, roots, callers)) = pending.pop_front() {
            for NeededImport { symbol, chain } in unit.spirv.needed_imports(roots) {
                if !reached.insert((Arc::as_ptr(&unit), symbol.id)) {
                    continue;
                }
                let chain = [&callers[..], &chain[..]].concat();
                match self.resolve(&unit, symbol) {
                    Resolution::Found(exporter, export) => {
                        for problem in limits::check(&exporter.device, &exporter.spirv, &[export]) {
                            problems.push(format!("{}: {problem}", self.name(&exporter)));
                        }
                        pending.push_back((exporter, vec![export], chain));
                    }
                    Resolution::Missing if !must_be_linked(symbol.name) => {}
                    Resolution::Missing => problems.push(self.unresolved(&unit, symbol, chain)),
                    Resolution::Refused(problem) => problems.push(problem),
                }
            }
        }
        problems
    }

    fn unresolved(&self, importer: &Arc<Unit>, import: Symbol, chain: Vec<String>) -> String {
        let mut kernels = self.units.iter().flat_map(|(_, unit)| unit.spirv.kernels());
        let unresolved = Unresolved {
            name: import.name.to_owned(),
            kind: import.kind,
            input: self.name(importer).to_owned(),
            needed_by_kernel: kernels.any(|kernel| chain.first().is_some_and(|f| f == kernel.name)),
            chain,
            notes: Vec::new(),
        };
        unresolved.to_string()
    }

    /// An import is bound once. An `Export` goes before `LinkOnceODR` copies, of which any will do.
    fn resolve(&self, importer: &Arc<Unit>, import: Symbol) -> Resolution {
        if let Some((exporter, export)) = importer.binding(import.name) {
            return Resolution::Found(exporter, export);
        }
        let offers = self.exports.get(import.name).map_or(&[][..], Vec::as_slice);
        let mut sole = offers.iter().filter(|(_, export)| export.linkage == Linkage::Export);
        let Some((exporter, export)) = sole.next().or(offers.first()) else {
            return Resolution::Missing;
        };
        if let Some((rival, _)) = sole.next() {
            let [user, first, second] = [importer, exporter, rival].map(|unit| self.name(unit));
            let name = Quoted(import.name);
            return Resolution::Refused(format!(
                "{name} is ambiguous: {user} imports it, and both {first} and {second} export it"
            ));
        }
        let from = LinkInput { name: self.name(importer), module: &importer.spirv };
        let to = LinkInput { name: self.name(exporter), module: &exporter.spirv };
        match zesim_spirv::check_binding(from, import.id, to, export.id) {
            Ok(()) => Resolution::Found(Arc::clone(exporter), export.id),
            Err(mismatch) => Resolution::Refused(mismatch.to_string()),
        }
    }

    /// Binds every import that can be, also those that only a later link will need.
    fn bind(&self) -> Vec<String> {
        let mut pending: Vec<_> = self.units.iter().map(|(_, unit)| Arc::clone(unit)).collect();
        let mut seen: FxHashSet<_> = pending.iter().map(Arc::as_ptr).collect();
        let mut problems = Vec::new();
        while let Some(unit) = pending.pop() {
            for import in unit.spirv.imports() {
                let Resolution::Found(exporter, export) = self.resolve(&unit, import) else {
                    continue;
                };
                if unit.binding(import.name).is_none() {
                    if let Err(error) = unit.program.bind(import.name, &exporter.program) {
                        problems.push(format!("{}: {error}", self.name(&unit)));
                        continue;
                    }
                    let binding = (Arc::downgrade(&exporter), export);
                    unit.bindings.lock().insert(import.name.to_owned(), binding);
                }
                if seen.insert(Arc::as_ptr(&exporter)) {
                    pending.push(exporter);
                }
            }
        }
        problems
    }
}

/// The units that `start` depends on, directly or not.
fn reachable(start: &Arc<Unit>) -> Vec<Arc<Unit>> {
    let mut found = BTreeMap::new();
    let mut pending = vec![Arc::clone(start)];
    while let Some(unit) = pending.pop() {
        let bindings = unit.bindings.lock();
        for exporter in bindings.values().filter_map(|(exporter, _)| exporter.upgrade()) {
            if found.insert(Arc::as_ptr(&exporter), Arc::clone(&exporter)).is_none() {
                pending.push(exporter);
            }
        }
    }
    found.into_values().collect()
}
