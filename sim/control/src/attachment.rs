//! Lets `zesim exec` learn whether any process of the program loaded the driver.

use std::fs::File;
use std::path::Path;

const MARK: &str = "attached";

/// How to get a loader that SYCL works with.
pub const LOADER_ADVICE: &str = "Install a current one, for example with `micromamba create -p DIR \
    -c conda-forge level-zero`, and pass `--loader DIR/lib/libze_loader.so.1` to `zesim exec`";

pub fn mark(journal: &Path) {
    let _ = File::create(journal.join(MARK));
}

pub fn is_marked(journal: &Path) -> bool {
    journal.join(MARK).exists()
}
