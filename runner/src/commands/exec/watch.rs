//! The options that say what to learn from the program's run.

use std::path::PathBuf;
use zesim_conformance::journal::Request;

#[derive(clap::Args)]
pub struct Watch {
    /// Write every module that the program created, and every check report, as JSON
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    /// Save the program's module calls as a case for `zesim test`, beside any earlier recordings
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    /// Print every Level Zero call and its result on standard error
    #[arg(long)]
    trace: bool,
    /// Fail unless the program calls zeModuleCreate this many times
    #[arg(long, value_name = "N")]
    expect_modules: Option<usize>,
    /// Fail unless the modules have these numbers of inputs, one number a module, in any order
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    expect_inputs: Option<Vec<usize>>,
}

impl Watch {
    pub fn request(self) -> Request {
        let Self { summary, record, trace, expect_modules, expect_inputs } = self;
        Request { summary, record, trace, expect_modules, expect_inputs }
    }
}
