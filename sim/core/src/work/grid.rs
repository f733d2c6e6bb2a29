//! One side of a copy of rows and slices.

/// Pitches are in bytes.
#[derive(Clone, Copy)]
pub struct Grid {
    pub address: usize,
    pub origin: [u32; 3],
    pub pitch: u32,
    pub slice_pitch: u32,
}

impl Grid {
    /// The address of a row, in a type that cannot overflow.
    fn at(&self, row: u32, slice: u32) -> u128 {
        let [x, y, z] = self.origin.map(u128::from);
        let rows = (y + u128::from(row)) * u128::from(self.pitch);
        let slices = (z + u128::from(slice)) * u128::from(self.slice_pitch);
        self.address as u128 + x + rows + slices
    }

    /// The bytes from its own address to the end of its last row, so that a far origin cannot land
    /// in other memory.
    pub(super) fn size(&self, [width, rows, slices]: [u32; 3]) -> usize {
        let end = self.at(rows - 1, slices - 1) + u128::from(width);
        usize::try_from(end - self.address as u128).unwrap_or(usize::MAX)
    }

    /// The address of each row. Its size must have been checked.
    pub(super) fn rows(self, [_, rows, slices]: [u32; 3]) -> impl Iterator<Item = usize> {
        (0..slices).flat_map(move |slice| (0..rows).map(move |row| self.at(row, slice) as usize))
    }
}
