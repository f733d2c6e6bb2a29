//! Modules.

pub struct Module;
