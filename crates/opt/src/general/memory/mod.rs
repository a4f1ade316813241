//! Passes over variables, loads and stores.

mod chains;
mod copies;
mod locals;
mod narrow;
mod pointers;
mod private;
mod promote;
mod split;

pub use chains::convert_access_chains;
pub use copies::propagate_copies;
pub use locals::Locals;
pub use narrow::narrow_loads;
pub use pointers::Memory;
pub use private::localize_private_variables;
pub use promote::{promote, promote_locals};
pub use split::split_variables;
