//! Every cap on size. Those on a module are in `kferry_spirv::limits`.

/// An instruction or a name in a drawing is cut to this many characters.
pub const DRAWN_CHARACTERS: usize = 160;

/// To align two sequences, an item is compared with at most this many equal ones: those nearest its own place.
pub const ALIGNMENT_CANDIDATES: usize = 64;

/// Declarations are matched by their matched operands through this many levels of nesting.
pub const MATCHING_ROUNDS: usize = 32;

/// Functions without a name or an equal body are matched by likeness, if there are at most so many pairs to compare.
pub const FUNCTION_PAIRS: usize = 1 << 16;

/// The linter tells the parts of a composite apart to this depth.
pub const PATH_LENGTH: usize = 4;

/// The linter follows values into calls to this depth.
pub const CALL_DEPTH: u32 = 16;

/// The linter stops following values after so many steps, and says so.
pub const DIVERGENCE_EDGES: usize = 1 << 23;

/// The linter looks so many steps back for an invocation's id that has only been added to.
pub const OFFSET_STEPS: usize = 256;

/// A longer chain of reasons loses its middle.
pub const REASONS: usize = 12;

/// The linter reports no more findings than this for one lint and module, and says so.
pub const FINDINGS: usize = 1000;
