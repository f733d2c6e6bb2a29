//! What is known of one type's size.

#[derive(Clone, Copy)]
pub(crate) struct TypeLayout {
    /// Where the type is defined.
    pub offset: u32,
    pub depth: u32,
    pub alignment: u64,
    pub size: u64,
    /// The number of scalars, with an empty aggregate counted as one.
    pub leaves: u64,
    /// False for an opaque type, and for an array whose length is not known yet.
    pub is_sized: bool,
}

impl TypeLayout {
    pub const UNSIZED: Self =
        Self { offset: 0, depth: 0, alignment: 1, size: 0, leaves: 1, is_sized: false };

    pub fn scalar(size: u64) -> Self {
        Self { alignment: size, size, is_sized: true, ..Self::UNSIZED }
    }

    pub fn times(self, count: u64) -> Self {
        let (size, leaves) = (self.size.saturating_mul(count), self.leaves.saturating_mul(count));
        Self { size, leaves: leaves.max(1), ..self }
    }
}
