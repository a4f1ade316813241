//! What a module shows to its client: decorations, layouts, built-ins, entry points and their modes.

mod annotations;
mod blocks;
mod built_ins;
mod combinations;
mod decoration_targets;
mod entry_points;
mod execution_modes;
mod layout;
mod linkage;
mod listed_variables;
mod locations;
mod resources;
mod static_use;
mod workgroup_size;

pub use execution_modes::INTERLOCK;

use crate::prelude::*;

pub const FAMILIES: &[Rules] = &[annotations::RULES, entry_points::RULES, execution_modes::RULES];

pub const PASSES: &[Pass] = &[
    decoration_targets::check,
    combinations::check,
    linkage::check,
    entry_points::check,
    execution_modes::check,
    workgroup_size::check,
    blocks::check,
    resources::check,
    listed_variables::check,
    locations::check,
    layout::check,
    built_ins::check,
];
