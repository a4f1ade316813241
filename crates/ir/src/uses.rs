use kferry_spirv::spec::Op;

use crate::{Id, Inst, Module};

/// The instructions that use each id, as an operand or as their type, when this was made. Names and
/// decorations are not uses of their targets. An entry point uses its interface.
#[doc(hidden)]
pub struct Uses {
    /// Sorted by id, and then in the module's order.
    users: Vec<Inst>,
    ids: Vec<Id>,
}

impl Uses {
    pub fn new(module: &Module) -> Self {
        let mut pairs = Vec::new();
        for inst in module.instructions() {
            if !matches!(module.op(inst), Op::GroupDecorate | Op::GroupMemberDecorate) {
                let operands = module.ids(inst).skip(module.described_by(inst).map_or(0, |_| 1));
                let ty = Some(module.result_type(inst)).filter(|&ty| ty != 0);
                pairs.extend(ty.into_iter().chain(operands).map(|id| (id, inst)));
            }
        }
        pairs.sort_by_key(|pair| pair.0);
        pairs.dedup();
        let (ids, users) = pairs.into_iter().unzip();
        Self { users, ids }
    }

    /// Each user once, in the module's order.
    pub fn of(&self, id: Id) -> &[Inst] {
        &self.users[self.ids.partition_point(|&found| found < id)..self.ids.partition_point(|&found| found <= id)]
    }
}
