//! What the preprocessor refuses, so that no input takes unbounded time, memory or stack.

/// Files open at once.
pub const MAX_INCLUDE_DEPTH: usize = 200;
/// Files entered in one run. A guarded header that is skipped does not count.
pub const MAX_INCLUSIONS: usize = 100_000;
/// The sizes of those files, added up; and the sizes of all files that are read.
pub const MAX_INCLUDED_BYTES: usize = 512 << 20;
/// Tokens in the output, and tokens in macro definitions.
pub const MAX_TOKENS: usize = 1 << 24;
/// Tokens that one use of a macro copies, with all the macros that it leads to.
pub const MAX_TOKENS_PER_USE: usize = 1 << 23;
/// Tokens that all macros copy in one run.
pub const MAX_EXPANDED_TOKENS: usize = 1 << 27;
/// Macros expanded in one run.
pub const MAX_EXPANSIONS: usize = 1 << 23;
/// The text that `#`, `##`, `_Pragma` and the like make in one run.
pub const MAX_MADE_BYTES: usize = 64 << 20;
/// Macro calls inside the arguments of macro calls; and brackets and operators inside one another in `#if`.
pub const MAX_NESTING: usize = 256;
pub const MAX_PARAMETERS: usize = 1024;
/// The run stops at this many errors.
pub const MAX_ERRORS: usize = 100;
/// Later warnings are dropped.
pub const MAX_WARNINGS: usize = 1000;
