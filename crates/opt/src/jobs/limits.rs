/// Levels of arrays and structures in a value that a job takes apart.
pub const TYPE_DEPTH: u32 = 255;
/// Scalars and vectors in such a value. It is also about the most that one `OpCompositeConstruct` takes.
pub const TYPE_PARTS: u64 = 65_000;
/// Cases of one `OpSwitch`, by section 2.17, "Universal Limits".
pub const SWITCH_CASES: u32 = 16_383;
/// Swizzles and constructors between an input and the interpolation of it.
pub const INTERPOLANT_DEPTH: u32 = 6;
