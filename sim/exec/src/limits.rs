//! Sizes past which a module or a launch is refused. All lie far above real programs.

/// The scalars in one value. Variables may be far larger.
pub(crate) const VALUE_SCALARS: u64 = 1 << 14;
pub(crate) const TYPE_BYTES: u64 = 1 << 40;
pub(crate) const TYPE_DEPTH: u32 = 255;
/// All program-scope variables of a program together.
pub(crate) const VARIABLE_BYTES: u64 = 16 << 30;
/// The scalars that a program's initialisers spell out.
pub(crate) const INITIALISED_SCALARS: u64 = 1 << 26;
/// The machine-level instructions of one function, after inlining.
pub(crate) const INSTRUCTIONS: usize = 1 << 20;
/// How deep calls may nest on the way to a barrier or group operation.
pub(crate) const INLINE_DEPTH: usize = 100;
pub(crate) const ARGUMENT_BYTES: u64 = 1 << 20;
pub(crate) const GROUP_ITEMS: usize = 8192;
pub(crate) const LOCAL_BYTES: u64 = 1 << 30;
/// The variables of a kernel, and again those of the functions that it calls, for each work-item.
pub(crate) const PRIVATE_BYTES: u64 = 16 << 20;
/// The machine stack that a work-item's calls may take.
pub(crate) const CALL_STACK_BYTES: usize = 1 << 20;
/// The machine stack of one function.
pub(crate) const FRAME_BYTES: usize = 256 << 10;
/// The private variables of all work-items of a group that has barriers.
pub(crate) const GROUP_PRIVATE_BYTES: u64 = 1 << 30;
/// The barriers and group operations of a kernel, and again the values that live across them.
pub(crate) const CUTS: usize = 1 << 13;
