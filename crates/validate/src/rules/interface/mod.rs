//! What a module shows to its client: decorations, layouts, built-ins, entry points and their modes.

use crate::prelude::*;

pub const FAMILIES: &[Rules] = &[];

pub const PASSES: &[Pass] = &[];
