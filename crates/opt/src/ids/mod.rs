//! Passes that only renumber ids.

mod canonical;

use kferry_base::Diagnostic;
use kferry_ir::{Id, Module};
use kferry_spirv::{IdMap, limits};

pub use canonical::canonicalize;

/// Numbers ids from 1, in the order in which they first appear.
pub fn compact(module: &mut Module) {
    let (mut numbers, mut last) = (IdMap::<Id>::new(limits::ID_BOUND as usize), 0);
    for inst in module.instructions() {
        let own = [module.result_type(inst), module.result(inst)].into_iter().filter(|&id| id != 0);
        for id in own.chain(module.ids(inst)) {
            let number = numbers.slot(id);
            if *number == 0 {
                last += 1;
                *number = last;
            }
        }
    }
    module.renumber(|id| numbers.get(id));
}

/// A pass may take any number of ids, since those of what it removed are won back here.
pub fn keep_below(module: &mut Module, limit: u32) -> Result<(), Diagnostic> {
    if module.bound() > limit {
        compact(module);
    }
    if module.bound() <= limit {
        return Ok(());
    }
    let message = format!("the result needs an id bound of {}, and the limit is {limit}", module.bound());
    Err(Diagnostic::error("id-bound", message).with_advice("Raise it with --max-id-bound."))
}
