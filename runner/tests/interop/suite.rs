//! The built-in suite on real loaders and on Intel's driver.

use libtest_mimic::Trial;

pub fn trials() -> Vec<Trial> {
    Vec::new()
}
