//! Hands each intrinsic to the code that lowers it, and prepares a kernel for them.

use zesim_contract::{Import, Symbol};

use super::arguments::Arguments;
use crate::decode::{EntryPoint, Id};
use crate::error::Result;
use crate::lower::access::Manner;
use crate::lower::lowerer::Lowerer;
use crate::ops::Intrinsic;

impl Lowerer<'_, '_> {
    /// Gives the kernel what its ESIMD code takes for granted.
    pub(in crate::lower) fn prepare_esimd(&mut self, entry: &EntryPoint) -> Result<()> {
        self.prepare_local_memory(entry);
        let module = self.module;
        for (index, variable) in module.variables.iter().enumerate() {
            if module.is_per_item(variable) {
                let pointer = self.private_variable(variable)?;
                self.own_globals
                    .insert(Import { module: 0, symbol: Symbol::Variable(index) }, pointer);
            }
        }
        self.prepare_named_barriers()
    }

    pub(in crate::lower) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        ty: Id,
        id: Id,
        ids: &[Id],
    ) -> Result<()> {
        let call = Arguments { ids, result: ty };
        let result = match intrinsic {
            Intrinsic::ReadRegion => Some(self.read_region(call)?),
            Intrinsic::WriteRegion => Some(self.write_region(call)?),
            Intrinsic::LoadVariable => {
                let from = self.pointer(call.id(0)?)?;
                Some(self.load_vector(self.shape_of(ty)?, &from, Manner::default())?)
            }
            Intrinsic::StoreVariable => {
                let (vector, to) = (self.vector_argument(call, 0)?, self.pointer(call.id(1)?)?);
                self.store_vector(vector, &to, Manner::default()).map(|()| None)?
            }
            Intrinsic::Cached(surface, direction) => {
                self.cached_message(call, surface, direction)?
            }
            Intrinsic::Scattered(surface, direction) => {
                self.scattered_message(call, surface, direction)?
            }
            Intrinsic::Channels(surface, direction) => {
                self.channel_message(call, surface, direction)?
            }
            Intrinsic::Block(surface, direction, unit) => {
                self.block_message(call, surface, direction, unit)?
            }
            Intrinsic::Media(direction) => self.media_message(call, direction)?,
            Intrinsic::Raw(direction) => self.raw_message(call, direction)?,
            Intrinsic::CachedAtomic(surface) => Some(self.cached_atomic(call, surface)?),
            Intrinsic::Atomic(surface, atomic) => Some(self.older_atomic(call, surface, atomic)?),
            Intrinsic::Tile(direction) => self.tile_message(call, direction)?,
            Intrinsic::DescribedTile(direction, arrangement) => {
                self.described_tile(call, direction, arrangement)?
            }
            Intrinsic::Systolic => Some(self.systolic(call)?),
            Intrinsic::PackedSystolic { accumulates } => {
                Some(self.packed_systolic(call, accumulates)?)
            }
            Intrinsic::DotOfFours => Some(self.dot_of_fours(call)?),
            Intrinsic::ReserveLocalMemory => {
                let bytes = self.constant_argument(call, 0)?;
                self.reserve_local_memory(bytes);
                None
            }
            Intrinsic::Fence
            | Intrinsic::CachedFence
            | Intrinsic::Barrier
            | Intrinsic::SplitBarrier
            | Intrinsic::NamedBarrier
            | Intrinsic::NamedArrival => self.synchronise(call, intrinsic).map(|()| None)?,
            Intrinsic::Invoke => {
                let components = self.invoke(call)?;
                return self.define_components(ty, id, components);
            }
        };
        match result {
            Some(vector) => self.define_vector(ty, id, vector),
            None => self.define_components(ty, id, Default::default()),
        }
    }
}
