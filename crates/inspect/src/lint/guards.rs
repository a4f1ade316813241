//! Blocks that exclude each other, because one runs only if a flag is set and the other only if it is not.

use kferry_ir::{Flow, Function, Id, Module};
use kferry_spirv::spec::Op;
use rustc_hash::FxHashSet;

/// A condition that stays the same during one call of a function, and what it must be for a block to run.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Guard {
    condition: Id,
    holds: bool,
}

impl Guard {
    pub fn opposite(self) -> Self {
        Self { holds: !self.holds, ..self }
    }
}

/// For each block, its innermost guard of those whose opposite guards some block too.
pub fn find(module: &Module, function: &Function, flow: &Flow) -> Vec<Option<Guard>> {
    if function.blocks.is_empty() {
        return Vec::new();
    }
    // Nothing branches to the first block, so only what the others define can be computed twice.
    let later = function.blocks[1..].iter().flat_map(|block| &block.code);
    let changing: FxHashSet<Id> = later.map(|&inst| module.result(inst)).collect();
    let own = |block: u32| {
        let &[before] = flow.predecessors.successors(block) else { return None };
        let branch = function.blocks[before as usize].terminator();
        let (Op::BranchConditional, &[condition, if_true, ..]) = (module.op(branch), module.operands(branch)) else {
            return None;
        };
        let guard = Guard { condition, holds: flow.place(if_true) == Some(block) };
        let guard = match module.made_by(condition) {
            (Op::LogicalNot, &[condition]) => Guard { condition, ..guard.opposite() },
            _ => guard,
        };
        (!changing.contains(&guard.condition)).then_some(guard)
    };
    let mut guards: Vec<Option<Guard>> = (0..function.blocks.len() as u32).map(own).collect();
    let stated: FxHashSet<Guard> = guards.iter().flatten().copied().collect();
    let tree = flow.dominators();
    for block in flow.successors.postorder([0]).into_iter().rev() {
        let own = guards[block as usize].filter(|guard| stated.contains(&guard.opposite()));
        guards[block as usize] = own.or_else(|| guards[tree.parent(block)? as usize]);
    }
    guards
}
