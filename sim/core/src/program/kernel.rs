//! Programs and kernels, as the rest of the simulator and the engine's tests use them.

use std::sync::Arc;
use std::time::Duration;

use zesim_compiler::{Decoded, EntryPoint, MemorySizes, Root, Trace};
use zesim_contract::debug::Exposure;
use zesim_contract::limits::SUB_GROUP_ITEMS;
use zesim_contract::{FloatMode, Parameter, Symbol, Target, Variant};
use zesim_control::{Check, Checks, Finding, Phases};
use zesim_runtime::{
    Allocations, Argument, Counters, Engine, Outcome, Range, Variable, best_target,
};

use super::loaded::Loaded;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    pub checks: Checks,
    pub keep_going: bool,
    /// A launch that runs for longer is stopped.
    pub timeout: Option<Duration>,
    /// A power of two up to 64, for kernels that require no size of their own.
    pub sub_group_size: u32,
    /// Whether to do without vector instructions, even if the processor has them.
    pub is_scalar: bool,
    pub phases: Option<Phases>,
    /// Whether the code is shown to a debugger, if there is one, and otherwise to perf.
    pub debug: bool,
    pub is_covered: bool,
    /// Whether all groups run at once.
    pub is_cooperative: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            checks: Checks::DEFAULT,
            keep_going: false,
            timeout: None,
            sub_group_size: 16,
            is_scalar: false,
            phases: None,
            debug: false,
            is_covered: false,
            is_cooperative: false,
        }
    }
}

impl Options {
    /// The variant for the usual launch.
    fn variant(&self, float_mode: FloatMode) -> Variant {
        Variant {
            checks: self.checks,
            sub_group_size: self.sub_group_size,
            float_mode,
            target: if self.is_scalar { Target::Scalar } else { best_target() },
            has_linear_ids: true,
            has_small_allocations: true,
            is_covered: self.is_covered,
            exposure: match self.debug {
                false => Exposure::Nothing,
                true if zesim_debugger::is_attached() => Exposure::Source,
                true => Exposure::Names,
            },
        }
    }
}

#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub arguments: &'a [Argument],
    pub range: Range,
    pub allocations: &'a dyn Allocations,
    pub options: Options,
    pub is_suppressed: &'a (dyn Fn(&Finding) -> bool + Sync),
}

/// One statically linked, specialised module with its variables. Clones share them.
#[derive(Clone)]
pub struct Program(Arc<Loaded>);

fn variant_for(entry: &EntryPoint, options: &Options) -> Result<Variant, String> {
    let sub_group_size = entry.sub_group_size.unwrap_or(options.sub_group_size);
    if !sub_group_size.is_power_of_two() || sub_group_size as usize > SUB_GROUP_ITEMS {
        return Err(format!("a sub-group size of {sub_group_size} is not supported"));
    }
    Ok(Variant { sub_group_size, ..options.variant(entry.float_mode) })
}

impl Program {
    /// Checks that we can run the kernels, and allocates and initialises the variables.
    pub fn new(engine: &Arc<Engine>, words: &[u32]) -> Result<Self, String> {
        let module = Decoded::parse(words).map_err(|error| error.to_string())?;
        let loaded = Loaded::new(engine.clone(), module)?;
        let (trials, usual) = (loaded.module.trials(), Options::default());
        let of_kernel = |index| {
            Ok((Root::Kernel(index), variant_for(&loaded.module.kernels()[index], &usual)?))
        };
        let of_function =
            |index| Ok::<_, String>((Root::Function(index), usual.variant(FloatMode::default())));
        for trial in trials
            .kernels
            .into_iter()
            .map(of_kernel)
            .chain(trials.functions.into_iter().map(of_function))
        {
            let (root, variant) = trial?;
            let compiled =
                zesim_compiler::compile(&loaded.linked(), root, variant, &mut Trace::default());
            compiled.map_err(|error| error.to_string())?;
        }
        Ok(Self(loaded))
    }

    /// Binds the import `name` to the export of that name in `exporter`. The link is weak: launches
    /// that need it fail once every clone of `exporter` is dropped.
    pub fn bind(&self, name: &str, exporter: &Self) -> Result<(), String> {
        if !exporter.0.module.exports(name) {
            return Err(format!("`{name}` is not exported"));
        }
        self.0.bind(name, &exporter.0);
        Ok(())
    }

    pub(crate) fn has_lines(&self) -> bool {
        self.0.module.debug_info().has_lines()
    }

    /// Must come before any of its code is compiled.
    pub(crate) fn count_in(&self, counters: Counters) {
        _ = self.0.counters.set(Arc::new(counters));
    }

    pub fn kernel(&self, name: &str) -> Option<Kernel> {
        Some(Kernel { program: self.0.clone(), index: self.0.module.kernel_index(name)? })
    }

    pub fn kernels(&self) -> impl Iterator<Item = Kernel> {
        (0..self.0.module.kernels().len()).map(|index| Kernel { program: self.0.clone(), index })
    }

    /// A variable by its host-access name or else its linkage name. An import is found once bound.
    pub fn variable(&self, name: &str) -> Option<Variable> {
        let module = &self.0.module;
        match self
            .0
            .linked()
            .definition(module.host_variable(name).or_else(|| module.symbol(name))?)?
        {
            (owner, Symbol::Variable(index)) => owner.storage.variable(index),
            (_, Symbol::Function(_)) => None,
        }
    }

    /// The pointer by which kernels call the exported function or kernel `name`.
    pub fn function_address(&self, name: &str) -> Option<u64> {
        match self.0.module.symbol(name) {
            Some(symbol @ Symbol::Function(_)) => self.0.linked().address(symbol),
            _ => self.0.storage.address(Symbol::Function(self.kernel(name)?.entry().function)),
        }
    }
}

/// A kernel, which keeps its program alive and is compiled when first launched.
#[derive(Clone)]
pub struct Kernel {
    program: Arc<Loaded>,
    index: usize,
}

impl Kernel {
    fn entry(&self) -> &EntryPoint {
        &self.program.module.kernels()[self.index]
    }

    pub fn name(&self) -> &str {
        &self.entry().name
    }

    pub fn parameters(&self) -> &[Parameter] {
        &self.entry().interface.parameters
    }

    pub fn takes_sampler(&self, index: usize) -> bool {
        self.entry().interface.samplers.contains(&index)
    }

    pub fn required_group_size(&self) -> Option<[u32; 3]> {
        self.entry().group_size
    }

    pub fn required_sub_group_size(&self) -> Option<u32> {
        self.entry().sub_group_size
    }

    /// Its sub-groups have one work-item, which is one thread of a GPU.
    pub fn is_esimd(&self) -> bool {
        self.entry().is_esimd
    }

    pub fn required_sub_group_count(&self) -> Option<u32> {
        self.entry().sub_group_count
    }

    /// The bytes of local memory that its own variables take, without its arguments.
    pub fn local_memory_size(&self) -> u64 {
        if self.program.linked().has_local_variables() { self.sizes().local } else { 0 }
    }

    /// The bytes that each work-item's variables take in memory.
    pub fn private_memory_size(&self) -> u64 {
        self.sizes().private
    }

    fn sizes(&self) -> MemorySizes {
        let Ok(variant) = self.variant(&Options::default()) else { return MemorySizes::default() };
        self.program.sizes(self.index, || {
            zesim_compiler::memory_sizes(&self.program.linked(), self.index, variant)
        })
    }

    fn variant(&self, options: &Options) -> Result<Variant, String> {
        variant_for(self.entry(), options)
    }

    /// A bundle that spans two rows of its group is several times slower than two that do not.
    fn lanes_for(&self, range: &Range, variant: &Variant) -> u32 {
        let is_observed = variant.exposure == Exposure::Source || variant.checks.has(Check::Race);
        let usual = variant.sub_group_size;
        let mut fitting = [16, 8].into_iter().filter(|&it| it < usual && range.has_linear_ids(it));
        match fitting.next() {
            Some(narrower)
                if !is_observed
                    && !range.has_linear_ids(usual)
                    && self.program.module.is_indifferent_to_sub_groups(self.entry()) =>
            {
                narrower
            }
            _ => usual,
        }
    }

    /// Compiles the kernel for the usual launch, and keeps only what `trace` asks for.
    pub fn compile(&self, options: &Options, trace: &mut Trace) -> Result<(), String> {
        let compiled = zesim_compiler::compile(
            &self.program.linked(),
            Root::Kernel(self.index),
            self.variant(options)?,
            trace,
        );
        compiled.map(drop).map_err(|error| error.to_string())
    }

    /// Runs every work-item, on this thread and the other cores, and waits for them.
    ///
    /// # Safety
    ///
    /// With the `bounds` check, the live allocations must be valid memory until this returns.
    /// Without, the kernel may touch any address, and the caller answers for that.
    pub unsafe fn launch(&self, launch: &Launch<'_>) -> Outcome {
        let Launch { arguments, range, allocations, options, is_suppressed } = *launch;
        let code = || {
            let usual = self.variant(&options)?;
            let sub_group_size = self.lanes_for(&range, &usual);
            let variant = Variant {
                sub_group_size,
                has_linear_ids: range.has_linear_ids(sub_group_size),
                has_small_allocations: allocations.are_small(),
                ..usual
            };
            self.program.code(Root::Kernel(self.index), variant, options.phases)
        };
        let launch = zesim_runtime::Launch {
            name: &|| zesim_spirv::demangle(self.name()).to_string(),
            interface: &self.entry().interface,
            arguments,
            range,
            allocations,
            timeout: options.timeout,
            keep_going: options.keep_going,
            is_cooperative: options.is_cooperative,
            is_suppressed,
        };
        // SAFETY: the variant is made for this launch, and the caller makes the other promises.
        unsafe { self.program.engine.launch(&launch, code) }
    }
}
