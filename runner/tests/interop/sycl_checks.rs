//! Faulty SYCL programs and the checks that catch them.

use libtest_mimic::Trial;

pub fn trials() -> Vec<Trial> {
    Vec::new()
}
