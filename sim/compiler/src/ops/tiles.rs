//! The shapes in which blocks of two-dimensional memory are moved.

/// How a tile of a two-dimensional surface lies in a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arrangement {
    Rows,
    Columns,
    /// Each column's neighbours share 32 bits. Intel calls it VNNI.
    Packed,
}

/// Tiles that lie side by side in a plane.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tiles {
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) count: usize,
    pub(crate) arrangement: Arrangement,
    /// The bytes of an element.
    pub(crate) bytes: usize,
}

impl Tiles {
    pub(crate) fn is_valid(self) -> bool {
        [self.width, self.height, self.count].iter().all(|it| (1..=256).contains(it))
            && [1, 2, 4, 8].contains(&self.bytes)
    }

    /// How many rows of the plane share one row of the arranged tile.
    pub(crate) fn packing(self) -> usize {
        if self.arrangement == Arrangement::Packed { (4 / self.bytes).max(1) } else { 1 }
    }

    /// The rows of an arranged tile, and the elements of each, padded to a power of two.
    pub(crate) fn arranged(self) -> [usize; 2] {
        match self.arrangement {
            Arrangement::Columns => [self.width, self.height.next_power_of_two()],
            _ => [
                self.height.div_ceil(self.packing()),
                self.width.next_power_of_two() * self.packing(),
            ],
        }
    }
}
