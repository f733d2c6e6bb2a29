//! Tells the journal which device code there is, whether or not it will run.

use crate::program::Program;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use zesim_control::journal::Journal;
use zesim_runtime::Counters;

/// A runtime creates a module only when one of its kernels is needed. The rest are in these files.
pub(crate) fn note_binaries(journal: &Journal) {
    journal.tally(|tallies| {
        let maps = fs::read("/proc/self/maps").unwrap_or_default();
        for line in maps.split(|&byte| byte == b'\n') {
            let is_code = line.split(|&byte| byte == b' ').nth(1) == Some(b"r-xp");
            if let (true, Some(start)) = (is_code, line.iter().position(|&byte| byte == b'/')) {
                tallies.add_binary(Path::new(OsStr::from_bytes(&line[start..])))?;
            }
        }
        Ok(())
    });
}

pub(crate) fn note_module(journal: &Journal, spirv: &zesim_spirv::Module, program: &Program) {
    note_binaries(journal);
    journal.tally(|tallies| {
        if program.has_lines() {
            program
                .count_in(Counters::map(&tallies.counters(spirv.as_bytes(), spirv.id_bound())?)?);
        }
        Ok(())
    });
}
