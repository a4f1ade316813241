//! What several jobs ask of a module, or do to it.

mod declarations;
mod entry_points;
mod insertions;
mod masks;
mod names;
mod pointers;
mod types;

pub use declarations::*;
pub use entry_points::*;
pub use insertions::*;
pub use masks::*;
pub use names::*;
pub use pointers::*;
pub use types::*;
