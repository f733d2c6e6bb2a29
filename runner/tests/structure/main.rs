//! The shape of the repository: which way dependencies run, and whether the manual is complete.

mod circles;
mod crates;
mod imports;
mod manual;
mod modules;
mod repository;
