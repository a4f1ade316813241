//! Caps on the tables that could outgrow the module. A module beyond one gets the error `too-large`.

/// Decoration groups may make this many decorations beyond one for each word of the module.
pub const GROUP_EXPANSION: usize = 1 << 22;

/// The most pairs of an entry point and a function that it reaches.
pub const REACHED_FUNCTIONS: usize = 1 << 24;
