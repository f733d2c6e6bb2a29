//! Sizes past which a module or a launch is refused. All lie far above real programs.

/// The scalars in one value. Variables may be far larger.
pub const VALUE_SCALARS: u64 = 1 << 14;
pub const TYPE_BYTES: u64 = 1 << 40;
pub const TYPE_DEPTH: u32 = 255;
/// All program-scope variables of a program together.
pub const VARIABLE_BYTES: u64 = 16 << 30;
/// The scalars that a program's initialisers spell out.
pub const INITIALISED_SCALARS: u64 = 1 << 26;
/// The compiler's own instructions in one function, after inlining.
pub const INSTRUCTIONS: usize = 1 << 20;
/// How deep calls may nest on the way to a barrier.
pub const INLINE_DEPTH: usize = 100;
pub const ARGUMENT_BYTES: u64 = 1 << 20;
pub const GROUP_ITEMS: usize = 8192;
pub const SUB_GROUP_ITEMS: usize = 64;
pub const LOCAL_BYTES: u64 = 1 << 30;
/// The variables of a kernel, and again those of the functions that it calls, for each work-item.
pub const PRIVATE_BYTES: u64 = 16 << 20;
/// The machine stack that nested calls may take, at 16 bytes each.
pub const CALL_STACK_BYTES: usize = 1 << 20;
/// The frames of all bundles of a group that has barriers.
pub const GROUP_PRIVATE_BYTES: u64 = 1 << 30;
/// The barriers and work-group operations of a kernel.
pub const CUTS: usize = 1 << 13;

/// Each group of a cooperative launch takes a thread.
pub const COOPERATIVE_GROUPS: u32 = 1024;
