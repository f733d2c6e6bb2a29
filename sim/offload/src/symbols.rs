//! The names by which images link.

/// An image's linkable names, sorted. A kernel is not repeated among the exports, and what the
/// driver supplies is not among the imports.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Symbols {
    pub kernels: Vec<String>,
    pub exports: Vec<String>,
    pub imports: Vec<String>,
}

impl Symbols {
    pub(crate) fn extend(&mut self, other: Self) {
        self.kernels.extend(other.kernels);
        self.exports.extend(other.exports);
        self.imports.extend(other.imports);
    }

    pub(crate) fn tidied(mut self) -> Self {
        for names in [&mut self.kernels, &mut self.exports, &mut self.imports] {
            names.sort_unstable();
            names.dedup();
        }
        self.exports.retain(|name| self.kernels.binary_search(name).is_err());
        self
    }
}
