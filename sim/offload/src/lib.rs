//! Find device images in offload containers, and pack them.
