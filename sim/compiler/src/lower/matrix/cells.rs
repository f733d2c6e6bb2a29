//! Variables that hold joint matrices.
//!
//! DPC++ takes a matrix for the size of a pointer, and computes addresses in arrays and structures
//! on that basis. So a variable has a *cell* of that size for each matrix, which points to its elements.

use zesim_contract::{FRAME_ALIGNMENT, Object, Space};

use crate::decode::Id;
use crate::decode::types::Kind;
use crate::error::{Result, ensure};
use crate::lower::lowerer::Lowerer;
use crate::lower::state::Pointer;
use crate::ops::Scalar;

impl Lowerer<'_, '_> {
    /// Gives each matrix in a new variable its elements.
    pub(in crate::lower) fn fill_cells(
        &mut self,
        ty: Id,
        place: &Pointer,
        name: Option<&String>,
    ) -> Result<()> {
        let types = &self.module.types;
        let content = types.get(ty)?;
        if let Kind::Matrix(matrix) = content.kind {
            let size = content.scalars * types.get(matrix.element)?.size;
            let object = Object { space: Space::Private, size, name: name.cloned() };
            let elements = self.new_variable(0, object, FRAME_ALIGNMENT)?;
            self.escape(elements.origin.as_ref());
            self.write_scalar(place, Scalar::Pointer, elements.address);
            return self.check_size();
        }
        for index in (0..content.member_count()).take_while(|_| content.has_matrices) {
            let ((member, offset), mut place) = (types.member(ty, index)?, place.clone());
            self.move_pointer(&mut place, offset);
            self.fill_cells(member, &place, name)?;
        }
        Ok(())
    }

    /// Where the scalars of a value lie, which for a matrix is behind its cell.
    pub(in crate::lower) fn contents(&mut self, ty: Id, pointer: Pointer) -> Result<Pointer> {
        let Some(content) = self.module.types.get(ty).ok().filter(|it| it.has_matrices) else {
            return Ok(pointer);
        };
        ensure!(
            matches!(content.kind, Kind::Matrix(_)),
            "an array or structure of joint matrices is not supported as one value"
        );
        Ok(Pointer { ty: 0, address: self.read_scalar(&pointer, Scalar::Pointer), origin: None })
    }
}
