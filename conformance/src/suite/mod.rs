//! Finds the cases of a suite, runs them, and turns the runs into results.

pub mod discover;
mod judge;
mod triage;

pub use judge::Judge;
