//! The rows of a region, and whether two regions have a byte in common.

/// In a type that no region can overflow.
pub struct Rows {
    start: i128,
    width: i128,
    /// The pitch and the count, of rows and then of slices.
    steps: [(i128, i128); 2],
}

/// More rows than this are not compared one by one.
const MOST_ROWS: i128 = 1 << 24;

impl Rows {
    /// `extent` is the width in bytes, the rows and the slices, none of them 0.
    pub fn new(address: usize, origin: [u32; 3], pitches: [u32; 2], extent: [u32; 3]) -> Self {
        let ([x, y, z], [width, rows, slices]) = (origin.map(i128::from), extent.map(i128::from));
        let [pitch, slice_pitch] = pitches.map(i128::from);
        let start = address as i128 + x + y * pitch + z * slice_pitch;
        Self { start, width, steps: [(pitch, rows), (slice_pitch, slices)] }
    }

    /// Whether each row ends before the next begins.
    pub fn are_apart(&self) -> bool {
        let span = |span, &(pitch, count): &(i128, i128)| {
            (count == 1 || pitch >= span).then_some(span + (count - 1) * pitch)
        };
        self.steps.iter().try_fold(self.width, span).is_some()
    }

    /// The rows of both must be apart.
    pub fn overlap(&self, other: &Self) -> bool {
        let [(pitch, rows), (slice_pitch, slices)] = self.steps;
        let starts =
            (0..rows * slices).map(|n| self.start + n / rows * slice_pitch + n % rows * pitch);
        let meets =
            |start| other.end_of_row_before(start + self.width).is_some_and(|end| end > start);
        let is_close = self.start < other.end() && other.start < self.end();
        is_close && starts.take(MOST_ROWS as usize).any(meets)
    }

    fn end(&self) -> i128 {
        self.end_of_row_before(i128::MAX).unwrap_or(self.start)
    }

    /// The end of the last row that starts before an address.
    fn end_of_row_before(&self, address: i128) -> Option<i128> {
        let step = |start: i128, &(pitch, count): &(i128, i128)| {
            start + ((address - 1 - start) / pitch.max(1)).min(count - 1) * pitch
        };
        (self.start < address).then(|| self.steps.iter().rev().fold(self.start, step) + self.width)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn regions_overlap_just_when_their_bytes_do() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut outcomes = [0; 2];
        for _ in 0..3000 {
            let extent = [(); 3].map(|()| random.u32(1..4));
            let [(one, its), (other, others)] = [(); 2].map(|()| {
                let (start, pitches) = (random.u32(..30), [random.u32(..9), random.u32(..40)]);
                let mut bytes = Vec::new();
                for (y, z) in (0..extent[2]).flat_map(|z| (0..extent[1]).map(move |y| (y, z))) {
                    bytes.extend(
                        (0..extent[0]).map(|x| start + x + y * pitches[0] + z * pitches[1]),
                    );
                }
                let rows = Rows::new(start as usize, [0; 3], pitches, extent);
                assert_eq!(rows.are_apart(), bytes.is_sorted_by(|a, b| a < b));
                (rows, BTreeSet::from_iter(bytes))
            });
            if one.are_apart() && other.are_apart() {
                assert_eq!(one.overlap(&other), !its.is_disjoint(&others));
                outcomes[usize::from(one.overlap(&other))] += 1;
            }
        }
        assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
    }
}
