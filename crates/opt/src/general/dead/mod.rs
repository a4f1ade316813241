//! Passes that drop what has no effect.

mod code;
mod duplicates;
mod functions;
mod globals;
mod lanes;

pub use code::drop_dead_code;
pub use duplicates::{remove_duplicates, unify_constants};
pub use functions::{drop_dead_functions, root_functions};
pub use globals::{Unused, drop_unused};
pub use lanes::drop_dead_lanes;
