//! Where pointers come from.

use kferry_spirv::spec::Op;

use super::{Context, Inst};

impl<'c> Context<'c> {
    /// What is left of the pointer `id` without its access chains and copies: mostly a variable or a parameter.
    pub fn pointer_root(&'c self, id: u32) -> Inst<'c> {
        let roots = self.pointer_roots.get_or_init(|| {
            let mut roots = Vec::with_capacity(self.places.len());
            for i in self.instructions() {
                let inherited = base_position(i.op()).and_then(|base| roots.get(self.definition_index(i.word(base))));
                roots.push(inherited.copied().unwrap_or(i.index() as u32));
            }
            roots
        });
        self.at(roots.get(self.definition_index(id)).map_or(usize::MAX, |&root| root as usize))
    }

    /// Whether an `OpTypeForwardPointer` before the instruction `index` names the type `id`.
    pub fn is_announced_before(&self, id: u32, index: usize) -> bool {
        self.forward_pointers.get(&id).is_some_and(|&announcement| (announcement as usize) < index)
    }

    pub fn relaxes_logical_pointers(&self) -> bool {
        self.options.relax_logical_pointer || self.options.before_hlsl_legalization
    }
}

fn base_position(op: Op) -> Option<usize> {
    match op {
        Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => Some(3),
        Op::CopyObject | Op::RawAccessChainNV => Some(3),
        Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR => Some(4),
        Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR => Some(4),
        _ => None,
    }
}
