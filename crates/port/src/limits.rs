//! Bounds that keep time linear in the input. `docs/limits.md` states them.

/// Brackets inside brackets, and conditionals inside conditionals.
pub const MAX_NESTING: usize = 1024;

/// Operators inside operators in one `#if`, headers inside headers, and a build file's variables and functions
/// inside others. What lies deeper counts as unknown.
pub const MAX_RECURSION: usize = 200;

/// How many tokens or bracket groups a rule reads on each side of a name to tell what it is.
pub const LOOKAROUND: usize = 256;
