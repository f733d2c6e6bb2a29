//! What the offsets in a message lead to: any memory, a buffer, or local memory.
//!
//! ESIMD names local memory by 32 bits. They are an offset into what the kernel has reserved, or
//! the low half of a pointer. The runtime places local memory so that the two cannot be confused.

use std::sync::Arc;

use spirv::StorageClass;
use zesim_contract::context::{ARGUMENTS, LOCAL, LOCAL_OFFSETS};
use zesim_contract::{FRAME_ALIGNMENT, Object, Parameter, Space};

use super::arguments::Arguments;
use crate::decode::EntryPoint;
use crate::error::{Result, bail, ensure};
use crate::ir::Type::{I32, I64};
use crate::ir::{IntCC, Op, Value};
use crate::lower::lowerer::Lowerer;
use crate::lower::state::{Origin, Pointer};
use crate::ops::{LOCAL_SURFACE, Surface};

#[derive(Clone, Copy)]
pub(super) enum Target {
    Flat,
    Local,
    /// The address at which it starts.
    Buffer(Value),
}

impl Lowerer<'_, '_> {
    pub(super) fn prepare_local_memory(&mut self, entry: &EntryPoint) {
        let mut parameters = entry.interface.parameters.iter().zip(&entry.interface.offsets);
        self.shared.esimd.surfaces =
            parameters.clone().filter(|it| it.0.size() == 8).map(|it| *it.1).collect();
        self.shared.esimd.first_buffer =
            parameters.find(|it| *it.0 == Parameter::Local).map(|it| *it.1);
        self.shared.esimd.has_kernel = true;
        self.reserve_local_memory(entry.reserved_local_bytes.into());
    }

    pub(super) fn reserve_local_memory(&mut self, size: u64) {
        if size > self.shared.esimd.reserved.as_ref().map_or(0, |it| it.1.size) {
            let object = Arc::new(Object { space: Space::Local, size, name: Some("slm".into()) });
            let offset = self.shared.local.place(object.clone(), FRAME_ALIGNMENT);
            self.shared.esimd.reserved = Some((offset, object));
        }
    }

    /// `index` is the argument that names a surface, where one does.
    pub(super) fn target(
        &mut self,
        surface: Surface,
        call: Arguments<'_>,
        index: usize,
    ) -> Result<Target> {
        let named = match surface {
            Surface::Flat => return Ok(Target::Flat),
            Surface::Local => return Ok(Target::Local),
            Surface::Indexed => self.vector_argument(call, index)?,
        };
        let named = self.components(&named)[0];
        match self.builder.func[named].op {
            Op::Const(LOCAL_SURFACE) => Ok(Target::Local),
            // An index is a buffer's pointer or an image's handle, cut to 32 bits.
            Op::Field { offset: offset @ ARGUMENTS.., bits: 32 }
                if self.shared.esimd.surfaces.contains(&((offset - ARGUMENTS) as u64)) =>
            {
                Ok(Target::Buffer(self.builder.field(offset as usize)))
            }
            _ => bail!(
                "ESIMD's stateful access is not supported, unless the surface is an argument of the kernel"
            ),
        }
    }

    pub(super) fn pointer_into(&mut self, target: Target, offset: Value) -> Result<Pointer> {
        Ok(match target {
            Target::Flat => Pointer { ty: 0, address: offset, origin: None },
            Target::Local => self.local_pointer(offset)?,
            Target::Buffer(base) => {
                let origin = Origin { space: Some(Space::Global), ..Origin::at(base, None) };
                let offset = self.builder.band_imm(offset, u32::MAX.into());
                self.element(Pointer::to(0, origin), offset, 1)
            }
        })
    }

    /// In ESIMD code, a pointer to local memory may have been made from an offset.
    pub(in crate::lower) fn located(&mut self, pointer: Pointer) -> Result<Pointer> {
        if pointer.origin.is_some()
            || !self.is_esimd()
            || !self.points_into(pointer.ty, StorageClass::Workgroup)
        {
            return Ok(pointer);
        }
        Ok(Pointer { ty: pointer.ty, ..self.local_pointer(pointer.address)? })
    }

    pub(super) fn is_esimd(&self) -> bool {
        self.module.decorations.of(self.function().id).is_esimd
    }

    fn local_pointer(&mut self, bits: Value) -> Result<Pointer> {
        let esimd = self.shared.esimd.clone();
        ensure!(
            esimd.has_kernel,
            "ESIMD's local memory is not supported in a function that is called through a pointer"
        );
        let local = self.builder.context_address(LOCAL);
        let start = match (&esimd.reserved, esimd.first_buffer) {
            (Some((offset, _)), _) => self.advance(local, *offset),
            (None, Some(argument)) => self.builder.field(ARGUMENTS as usize + argument as usize),
            (None, None) => local,
        };
        let [low, local_low] = [bits, local].map(|it| self.resize(it, I32));
        let raised = self.builder.iadd_imm(low, LOCAL_OFFSETS);
        let is_offset = self.builder.icmp_imm(IntCC::UnsignedLessThan, raised, 2 * LOCAL_OFFSETS);
        let (offset, distance) =
            (self.builder.sextend(I64, low), self.builder.isub(low, local_low));
        let distance = self.resize(distance, I64);
        let [by_offset, by_pointer] =
            [(start, offset), (local, distance)].map(|(x, y)| self.builder.iadd(x, y));
        let address = self.builder.select(is_offset, by_offset, by_pointer);
        let is_all = esimd.first_buffer.is_none() && !self.module.has_workgroup_variables();
        let origin = esimd
            .reserved
            .filter(|_| is_all)
            .map(|(_, object)| Origin { offset: None, ..Origin::at(start, Some(object)) });
        Ok(Pointer { ty: 0, address, origin })
    }
}
