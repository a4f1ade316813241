//! Caps on the tables that could outgrow the module. Beyond the first two, it gets the error `too-large`.

/// Decoration groups may make this many decorations beyond one for each word of the module.
pub const GROUP_EXPANSION: usize = 1 << 22;

/// The most pairs of an entry point and a function that it reaches.
pub const REACHED_FUNCTIONS: usize = 1 << 24;

/// No device has nearly as many locations, and overlaps beyond them are not looked for.
pub const TRACKED_LOCATIONS: u64 = 4096;
