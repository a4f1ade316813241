//! Passes that drop what has no effect.

mod code;
mod duplicates;
mod globals;
mod lanes;

pub use code::drop_dead_code;
pub use duplicates::{remove_duplicates, unify_constants};
pub use globals::{Unused, drop_unused};
pub use lanes::drop_dead_lanes;
