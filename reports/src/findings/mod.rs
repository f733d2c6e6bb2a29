//! What the checks found in a program, for CI and for people.

mod junit;
mod page;
mod run;
mod sarif;

pub use run::Findings;
