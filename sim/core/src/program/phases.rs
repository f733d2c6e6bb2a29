//! What `ZESIM_PHASES` prints about each compilation.

use std::fmt::Write as _;
use std::io::Write;

use zesim_compiler::Trace;
use zesim_contract::{Artifact, Target};

pub(super) fn print(name: &str, artifact: &Artifact, trace: &Trace) {
    let variant = artifact.variant;
    let mut text = format!(
        "{}zesim: compiled `{}` to {} bytes:",
        trace.dump,
        zesim_spirv::demangle(name),
        artifact.code.len()
    );
    for (phase, time) in &trace.times {
        _ = write!(text, " {phase} {:.2} ms,", time.as_secs_f64() * 1e3);
    }
    _ = writeln!(text, " {} lanes", variant.sub_group_size);
    if variant.target == Target::Scalar {
        text += "zesim:   lane by lane: everything, as the processor lacks AVX2 or ZESIM_CODE says so\n";
    }
    for (operation, count) in &trace.unrolled {
        _ = writeln!(text, "zesim:   lane by lane: {count} x {operation}");
    }
    _ = std::io::stderr().write_all(text.as_bytes());
}
