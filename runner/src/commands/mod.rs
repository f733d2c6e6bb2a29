//! One module per subcommand, each with its `Args` and its `run`.

pub mod bundle;
pub mod compare;
pub mod env;
pub mod exec;
pub mod extract;
pub mod generate;
pub mod inspect;
pub mod link;
pub mod quirks;
pub mod reduce;
pub mod report;
pub mod test;
pub mod worker;
pub mod wrap;
