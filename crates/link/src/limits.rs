//! Every cap on size. Those on a module are in `kferry_spirv::limits`.

/// A message shows a type to this depth, and no further than this length.
pub const SHOWN_TYPE_DEPTH: u32 = 6;
pub const SHOWN_TYPE_BYTES: usize = 600;

/// Two types are followed through so many pointers in search of one that points to bytes.
pub const POINTER_DEPTH: usize = 64;
