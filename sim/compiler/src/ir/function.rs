//! Functions, their blocks and their values.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use zesim_contract::debug::SourceMap;
use zesim_contract::{Layout, Object, Place, Request, Signature, Site, UnsetVariable};

use super::op::{Marker, Op, Type};

macro_rules! indexes {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(pub(crate) u32);

        impl<T> Index<$name> for Vec<T> {
            type Output = T;

            fn index(&self, index: $name) -> &T {
                &self[index.0 as usize]
            }
        }

        impl<T> IndexMut<$name> for Vec<T> {
            fn index_mut(&mut self, index: $name) -> &mut T {
                &mut self[index.0 as usize]
            }
        }
    )*};
}

indexes!(Value, Block, Variable);

pub(crate) type Values = SmallVec<[Value; 4]>;

/// An instruction, and the value that it gives.
#[derive(Clone, Debug)]
pub(crate) struct Inst {
    pub(crate) op: Op,
    pub(crate) ty: Type,
    pub(crate) args: Values,
    pub(crate) is_varying: bool,
    /// No lane, even an inactive one, holds more than this.
    pub(crate) max: u64,
    /// How many low bits are sure to be zero.
    pub(crate) zeros: u8,
}

#[derive(Clone, Debug)]
pub(crate) struct Edge {
    pub(crate) to: Block,
    pub(crate) args: Values,
}

#[derive(Clone, Debug, Default)]
pub(crate) enum End {
    Jump(Edge),
    /// Takes the first edge if the condition holds.
    Branch(Value, [Edge; 2]),
    Return(Values),
    /// The launch has been stopped before this.
    #[default]
    Trap,
}

impl End {
    pub(crate) fn edges(&self) -> &[Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_ref(edge),
            Self::Branch(_, edges) => edges,
            Self::Return(_) | Self::Trap => &[],
        }
    }

    pub(crate) fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_mut(edge),
            Self::Branch(_, edges) => edges,
            Self::Return(_) | Self::Trap => &mut [],
        }
    }

    /// The values that it uses itself, apart from those that its edges pass.
    pub(crate) fn operands(&self) -> &[Value] {
        match self {
            Self::Branch(condition, _) => std::slice::from_ref(condition),
            Self::Return(values) => values,
            Self::Jump(_) | Self::Trap => &[],
        }
    }

    pub(crate) fn replace_values(&mut self, mut replace: impl FnMut(Value) -> Value) {
        match self {
            Self::Branch(condition, _) => *condition = replace(*condition),
            Self::Return(values) => values.iter_mut().for_each(|it| *it = replace(*it)),
            Self::Jump(_) | Self::Trap => {}
        }
        let passed = self.edges_mut().iter_mut().flat_map(|edge| &mut edge.args);
        passed.for_each(|it| *it = replace(*it));
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct BlockData {
    pub(crate) params: Vec<Value>,
    pub(crate) insts: Vec<Value>,
    pub(crate) end: End,
    /// Where its branch stands in the source.
    pub(crate) place: Place,
}

/// Room in the frame for the shadow of a private variable.
#[derive(Clone)]
pub(crate) struct Mirror {
    pub(crate) of: Arc<Object>,
    /// For its unset bits and for its tags: how far from the variable they lie, and what stands for them.
    pub(crate) halves: [(u64, Arc<Object>); 2],
}

/// What operations refer to by index. It passes unchanged from phase to phase, and only grows.
#[derive(Default)]
pub(crate) struct Tables {
    pub(crate) markers: Vec<Marker>,
    pub(crate) sites: Vec<Arc<Site>>,
    pub(crate) places: Vec<Place>,
    pub(crate) requests: Vec<Request>,
    /// The private variables of one work-item.
    pub(crate) variables: Arc<Layout>,
    /// Those of them whose addresses go nowhere but into accesses.
    pub(crate) enclosed: Vec<Arc<Object>>,
    pub(crate) mirrors: Vec<Mirror>,
    /// What a bundle's interleaved variables take, after all its work-items' own.
    pub(crate) row_bytes: u64,
    pub(crate) unset_variables: Vec<UnsetVariable>,
    pub(crate) source: SourceMap,
    pub(crate) signature: Signature,
    pub(crate) is_kernel: bool,
    /// Whether it is the code of a bundle.
    pub(crate) has_lanes: bool,
}

/// Block 0 is the entry, to which no edge leads.
#[derive(Default)]
pub(crate) struct Function {
    pub(crate) insts: Vec<Inst>,
    pub(crate) blocks: Vec<BlockData>,
    /// The type of each variable, and whether it is varying.
    pub(crate) variables: Vec<(Type, bool)>,
    pub(crate) leaves: FxHashMap<(Op, Type), Value>,
    pub(crate) tables: Tables,
}

impl Index<Value> for Function {
    type Output = Inst;

    fn index(&self, value: Value) -> &Inst {
        &self.insts[value]
    }
}

impl Function {
    pub(crate) fn constant(&self, value: Value) -> Option<u64> {
        if let Op::Const(bits) = self[value].op { Some(bits) } else { None }
    }

    pub(crate) fn block_ids(&self) -> impl DoubleEndedIterator<Item = Block> + use<> {
        (0..self.blocks.len() as u32).map(Block)
    }

    pub(crate) fn new_block(&mut self) -> Block {
        self.blocks.push(BlockData::default());
        Block(self.blocks.len() as u32 - 1)
    }

    /// A value that is in no block yet, and of which nothing is known.
    pub(crate) fn new_value(
        &mut self,
        op: Op,
        ty: Type,
        args: &[Value],
        is_varying: bool,
    ) -> Value {
        let args = args.into();
        self.insts.push(Inst { op, ty, args, is_varying, max: ty.all_ones(), zeros: 0 });
        Value(self.insts.len() as u32 - 1)
    }

    pub(crate) fn new_param(&mut self, block: Block, ty: Type, is_varying: bool) -> Value {
        let param = self.new_value(Op::Param, ty, &[], is_varying);
        self.blocks[block].params.push(param);
        param
    }

    pub(crate) fn new_variable(&mut self, ty: Type, is_varying: bool) -> Variable {
        self.variables.push((ty, is_varying));
        Variable(self.variables.len() as u32 - 1)
    }

    pub(crate) fn new_site(&mut self, site: Site) -> u32 {
        self.tables.sites.push(Arc::new(site));
        self.tables.sites.len() as u32 - 1
    }

    pub(crate) fn new_place(&mut self, place: Place) -> u32 {
        self.tables.places.push(place);
        self.tables.places.len() as u32 - 1
    }

    /// The description of the access that a load, store or atomic operation names.
    pub(crate) fn marker(&self, access: Value) -> Option<&Marker> {
        match self[access].op {
            Op::Access(index) | Op::CheckedAccess(index, _) => {
                Some(&self.tables.markers[index as usize])
            }
            _ => None,
        }
    }

    /// The type of what a load or store moves.
    pub(crate) fn piece_type(&self, piece: Value) -> Type {
        let inst = &self[piece];
        if matches!(inst.op, Op::Store { .. }) { self[inst.args[2]].ty } else { inst.ty }
    }

    /// Replaces each use in every block.
    pub(crate) fn replace_uses(&mut self, mut replace: impl FnMut(Value) -> Value) {
        for block in &mut self.blocks {
            for &value in &block.insts {
                self.insts[value].args.iter_mut().for_each(|arg| *arg = replace(*arg));
            }
            block.end.replace_values(&mut replace);
        }
    }
}
