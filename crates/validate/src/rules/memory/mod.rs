//! Variables and pointers, and the instructions that read and write through them.

mod accesses;
pub mod chains;
pub mod cooperative;
pub mod logical_pointers;
mod memory_operands;
pub mod storage_classes;
mod variable_pointers;
mod variables;

use crate::prelude::*;

pub const FAMILIES: &[Rules] = &[accesses::RULES, chains::RULES, cooperative::RULES, variables::RULES];

pub const PASSES: &[Pass] = &[variables::check_counts, variable_pointers::check];
