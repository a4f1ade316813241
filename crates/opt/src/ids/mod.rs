//! Passes that only renumber ids.

mod canonical;

use kferry_base::Diagnostic;
use kferry_ir::Module;

pub use canonical::canonicalize;

/// A pass may take any number of ids, since those of what it removed are won back here.
pub fn keep_below(module: &mut Module, limit: u32) -> Result<(), Diagnostic> {
    if module.bound() > limit {
        module.compact_ids();
    }
    if module.bound() <= limit {
        return Ok(());
    }
    let message = format!("the result needs an id bound of {}, and the limit is {limit}", module.bound());
    Err(Diagnostic::error("id-bound", message).with_advice("Raise it with --max-id-bound."))
}
