//! What is refused for its size. `docs/limits.md` lists these.

pub const INTEGER_BITS: u32 = 4096;
pub const LANES: u32 = 4096;
pub const VECTOR_BITS: u64 = 1 << 16;

/// These four are SPIR-V's own.
pub const PARAMETERS: usize = 255;
pub const FIELDS: usize = 16_383;
pub const CASES: usize = 16_383;
pub const COMPOSITE_PARTS: u64 = 65_532;

/// Of an initializer that has to be written as bytes.
pub const INITIALIZED_BYTES: u64 = 256 << 20;

/// So many functions and variables are named as untranslatable before the rest are left untried.
pub const ERRORS: usize = 20;
