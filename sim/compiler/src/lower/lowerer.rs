//! The state of lowering, and its two passes over a function.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use zesim_contract::debug::Mark;
use zesim_contract::{Action, Import, Layout, Object, Site, Variant};

use super::graph::Node;
use super::state::{Activation, EsimdMemory, Home, Pointer, Private, Slot, Vector, choose_homes};
use crate::decode::{Decoded, EntryPoint, Id};
use crate::error::Result;
use crate::ir::{Builder, Function, Op, Type, Value};
use crate::link::Links;

/// What the functions that are compiled together share.
pub(crate) struct Shared<'a> {
    pub(super) links: &'a dyn Links,
    pub(crate) nodes: &'a [Node<'a>],
    pub(super) variant: Variant,
    /// The nodes that are called rather than inlined. They follow the root in the artifact.
    pub(crate) called: Vec<usize>,
    pub(crate) imports: Vec<Import>,
    /// How many accesses have been described.
    pub(super) accesses: u32,
    pub(crate) local: Layout,
    pub(super) local_variables: FxHashMap<Import, (u64, Arc<Object>)>,
    pub(super) esimd: EsimdMemory,
}

impl<'a> Shared<'a> {
    pub(crate) fn new(links: &'a dyn Links, nodes: &'a [Node<'a>], variant: Variant) -> Self {
        let (called, imports, accesses, local, local_variables, esimd) = Default::default();
        Self { links, nodes, variant, called, imports, accesses, local, local_variables, esimd }
    }

    /// The local memory that the program has asked for, without what we keep there.
    pub(crate) fn own_local_bytes(&self) -> u64 {
        self.local.used() - self.esimd.barriers.as_ref().map_or(0, |(_, object)| object.size)
    }

    /// Lowers a node as a kernel, or without `entry` as a function that others call.
    ///
    /// A first pass keeps every variable in memory and notes how it is used. If some could live
    /// elsewhere, a second pass puts them there.
    pub(crate) fn lower(&mut self, node: usize, entry: Option<&EntryPoint>) -> Result<Function> {
        let (function, variables) = self.pass(node, entry, Vec::new())?;
        let homes = choose_homes(&variables);
        if homes.iter().all(|home| matches!(home, Home::Memory)) {
            return Ok(function);
        }
        Ok(self.pass(node, entry, homes)?.0)
    }

    fn pass(
        &mut self,
        node: usize,
        entry: Option<&EntryPoint>,
        homes: Vec<Home>,
    ) -> Result<(Function, Vec<Private>)> {
        let mut lowerer = Lowerer {
            builder: Builder::new(Function::default()),
            module: self.nodes[node].module,
            shared: self,
            activation: Activation::new(node, Default::default()),
            callers: Vec::new(),
            inlined: 0,
            homes,
            variables: Vec::new(),
            frame: Layout::default(),
            slots: Vec::new(),
            only_lane: None,
            is_invoked: false,
            own_globals: FxHashMap::default(),
            rounds: None,
            trail: Trail::default(),
        };
        let is_alone = lowerer.shared.variant.sub_group_size == 1;
        lowerer.only_lane = is_alone.then(|| lowerer.word(0));
        match entry {
            Some(entry) => lowerer.kernel(entry)?,
            None => lowerer.subroutine()?,
        }
        let enclosed = lowerer.variables.iter().filter(|it| !it.escapes && !it.is_for_one_lane);
        lowerer.builder.func.tables.enclosed =
            enclosed.filter_map(|it| it.object.clone()).collect();
        if entry.is_some() {
            lowerer.reserve_mirrors();
        }
        let Lowerer { mut builder, frame, variables, .. } = lowerer;
        let stride = builder.leaf(Op::FrameStride, Type::I64);
        builder.func.insts[stride].op = Op::Const(frame.size());
        builder.func.tables.variables = Arc::new(frame);
        builder.func.tables.is_kernel = entry.is_some();
        Ok((builder.func, variables))
    }
}

/// How far the marking of lines for a debugger has got.
#[derive(Default)]
pub(super) struct Trail {
    /// The line that the code in hand is known to belong to.
    pub(super) latest: Option<Mark>,
    pub(super) call: Option<Mark>,
    /// The calls that came inlined and whose code has begun, with the bodies that they are in.
    pub(super) entered: FxHashSet<(usize, Option<Id>)>,
}

pub(super) struct Lowerer<'a, 's> {
    pub(super) builder: Builder,
    pub(super) shared: &'s mut Shared<'a>,
    /// The function in hand, its module, and the nodes that it is being inlined into.
    pub(super) activation: Activation,
    pub(super) module: &'a Decoded,
    pub(super) callers: Vec<usize>,
    /// The SPIR-V instructions inlined so far.
    pub(super) inlined: usize,
    pub(super) homes: Vec<Home>,
    pub(super) variables: Vec<Private>,
    pub(super) frame: Layout,
    pub(super) slots: Vec<Rc<Slot>>,
    /// The lane that runs the code in hand, where one does so alone. Its values are uniform.
    pub(super) only_lane: Option<Value>,
    /// Whether the code in hand is run by `invoke_simd`.
    pub(super) is_invoked: bool,
    /// The variables at module scope of which each work-item has its own.
    pub(super) own_globals: FxHashMap<Import, Pointer>,
    /// For each named barrier, the round in which the work-item last arrived.
    pub(super) rounds: Option<Vector>,
    pub(super) trail: Trail,
}

impl Lowerer<'_, '_> {
    /// Has the host act on some values. Its answer, if it gives one, is for [`Self::answer`].
    pub(super) fn service(&mut self, action: Action, operands: &[Value]) -> Value {
        let place = self.place();
        let site = self.builder.func.new_site(Site { action, place });
        self.builder.emit(Op::Service(site), Type::Void, operands)
    }

    pub(super) fn answer(&mut self, action: Action, operands: &[Value], ty: Type) -> Value {
        let service = self.service(action, operands);
        self.builder.emit(Op::Answer(0), ty, &[service])
    }

    /// The number of the place in hand.
    pub(super) fn here(&mut self) -> u32 {
        let place = self.place();
        self.builder.func.new_place(place)
    }
}
