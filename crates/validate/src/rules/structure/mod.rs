//! How a module is built: its layout, ids, types, constants, functions, control flow and memory.

mod functions;

use crate::prelude::*;

pub const FAMILIES: &[Rules] = &[functions::RULES];

pub const PASSES: &[Pass] = &[];
