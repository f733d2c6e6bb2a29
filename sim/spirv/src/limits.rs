//! What the reader refuses to go beyond.

/// The size of a module, in bytes.
pub const MODULE_BYTES: usize = 1 << 30;
/// The id bound, unless the module has even more words than this.
pub const ID_BOUND: u32 = 0x3f_ffff;
/// How deeply types nest.
pub const TYPE_DEPTH: u32 = 255;
/// The size of one type, in bytes and in scalar elements.
pub const TYPE_SIZE: u64 = 1 << 40;
/// How many decorations the decoration groups of one module may stand for.
pub const GROUP_DECORATIONS: usize = 1 << 22;
