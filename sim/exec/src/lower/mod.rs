//! From SPIR-V to the code of one work-item, with calls inlined and variables in registers.

mod atomic;
mod built_in;
mod call;
mod collective;
mod composite;
mod control;
mod deferred;
mod family;
pub(crate) mod graph;
mod inputs;
pub(crate) mod ir;
mod lane;
mod memory;
mod operation;
mod private;
mod transfer;
mod value;

use std::sync::{Arc, Weak};

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    AbiParam, ExtFuncData, ExternalName, FuncRef, Function, InstBuilder, Signature, Type, Value,
};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use rustc_hash::FxHashMap;

pub(crate) use self::built_in::has_built_in;
pub(crate) use self::collective::is_arithmetic_collective;
use self::control::Activation;
pub(crate) use self::family::{Family, family};
use self::graph::Node;
use self::ir::{Body, Pseudo};
use self::private::{Home, Private};
use crate::compile::{self, Variant};
use crate::error::Result;
use crate::image::debug::Place;
use crate::image::{EntryPoint, Image};
use crate::ops::Lanes;
use crate::program::Loaded;
use crate::run::{Action, Layout, Object, Site};

/// What the functions that are compiled together share.
pub(crate) struct Shared<'a> {
    pub(crate) nodes: &'a [Node],
    pub(crate) variant: Variant,
    /// The address of an array that will hold each node's code.
    pub(crate) table: u64,
    /// The nodes that are called rather than inlined.
    pub(crate) called: Vec<usize>,
    /// The other programs whose variables or functions the code points to.
    pub(crate) owners: Vec<Weak<Loaded>>,
    pub(crate) local: Layout,
    local_variables: FxHashMap<(*const Loaded, usize), (u64, Arc<Object>)>,
    cache_keys: u32,
}

impl<'a> Shared<'a> {
    pub(crate) fn new(nodes: &'a [Node], variant: Variant, table: u64) -> Self {
        Self {
            nodes,
            variant,
            table,
            called: Vec::new(),
            owners: Vec::new(),
            local: Layout::default(),
            local_variables: FxHashMap::default(),
            cache_keys: 0,
        }
    }

    /// Lowers a node as a kernel, or without `entry` as a function that others call.
    ///
    /// A first pass keeps every variable in memory and notes how it is used. If some could live
    /// elsewhere, a second pass puts them there.
    pub(crate) fn lower(&mut self, node: usize, entry: Option<&EntryPoint>) -> Result<Body> {
        let cache_keys = self.cache_keys;
        let (body, variables) = self.pass(node, entry, Vec::new())?;
        let homes = private::choose_homes(&variables);
        if homes.iter().all(|home| matches!(home, Home::Memory)) {
            return Ok(body);
        }
        self.cache_keys = cache_keys;
        Ok(self.pass(node, entry, homes)?.0)
    }

    fn pass(
        &mut self,
        node: usize,
        entry: Option<&EntryPoint>,
        homes: Vec<Home>,
    ) -> Result<(Body, Vec<Private>)> {
        let isa = compile::isa()?;
        let mut function = Function::new();
        function.signature.call_conv = isa.default_call_conv();
        let mut scratch = FunctionBuilderContext::new();
        let mut builder = FunctionBuilder::new(&mut function, &mut scratch);
        let start = builder.create_block();
        let context = builder.append_block_param(start, I64);
        builder.func.signature.params.push(AbiParam::new(I64));
        builder.switch_to_block(start);
        builder.seal_block(start);
        let mut lowerer = Lowerer {
            builder,
            context,
            image: &self.nodes[node].program.image,
            shared: self,
            activation: Activation::new(node, None),
            callers: Vec::new(),
            inlined: 0,
            homes,
            variables: Vec::new(),
            frame: Layout::default(),
            cache_keys: FxHashMap::default(),
            pseudos: Vec::new(),
            places: Vec::new(),
            updates_in_steps: false,
        };
        match entry {
            Some(entry) => lowerer.kernel(entry)?,
            None => lowerer.subroutine()?,
        }
        let Lowerer { mut builder, pseudos, places, frame, variables, updates_in_steps, .. } =
            lowerer;
        builder.seal_all_blocks();
        builder.finalize(isa.frontend_config());
        function.dfg.resolve_all_aliases();
        Ok((
            Body { function, pseudos, places, frame: Arc::new(frame), updates_in_steps },
            variables,
        ))
    }
}

struct Lowerer<'a, 's> {
    builder: FunctionBuilder<'s>,
    shared: &'s mut Shared<'a>,
    context: Value,
    /// The function in hand, its module, and the nodes that it is being inlined into.
    activation: Activation,
    image: &'a Image,
    callers: Vec<usize>,
    /// The SPIR-V instructions inlined so far.
    inlined: usize,
    homes: Vec<Home>,
    variables: Vec<Private>,
    frame: Layout,
    /// Accesses through one pointer share the range that the last look-up found.
    cache_keys: FxHashMap<Value, u32>,
    pseudos: Vec<Pseudo>,
    places: Vec<Arc<Place>>,
    updates_in_steps: bool,
}

/// Declares the callee of a [`Pseudo`]. Only its results need types.
pub(crate) fn declare(function: &mut Function, results: &[Type]) -> FuncRef {
    let mut signature = Signature::new(function.signature.call_conv);
    signature.returns.extend(results.iter().map(|&ty| AbiParam::new(ty)));
    let signature = function.import_signature(signature);
    let name = ExternalName::default();
    function.import_function(ExtFuncData { name, signature, colocated: false, patchable: false })
}

impl Lowerer<'_, '_> {
    fn pseudo(&mut self, pseudo: Pseudo, arguments: &[Value], results: &[Type]) -> Lanes {
        let callee = declare(self.builder.func, results);
        self.pseudos.push(pseudo);
        let call = self.builder.ins().call(callee, arguments);
        self.builder.inst_results(call).into()
    }

    fn pseudo_value(&mut self, pseudo: Pseudo) -> Value {
        self.pseudo(pseudo, &[], &[I64])[0]
    }

    fn site(&mut self, action: Action) -> Arc<Site> {
        Arc::new(Site { action, place: self.place() })
    }

    /// Has the host act on up to three integers, and returns its answer.
    fn service(&mut self, action: Action, arguments: &[Value]) -> Value {
        let mut padded = [self.word(0); 3];
        padded[..arguments.len()].copy_from_slice(arguments);
        let site = self.site(action);
        self.pseudo(Pseudo::Service(site), &padded, &[I64])[0]
    }
}
