//! Every cap on size. Those on a module are in `kferry_spirv::limits`.

/// To fill a batch of tests, the engine looks at no more than this many candidates for each place in it.
pub const LOOKAHEAD: usize = 4;

/// The optimizer is tried while functions have more instructions than this. It would delete what little is left.
pub const WORTH_OPTIMIZING: usize = 24;
