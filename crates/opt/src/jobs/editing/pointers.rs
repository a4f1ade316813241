//! Access chains.

use smallvec::SmallVec;

use crate::jobs::prelude::*;

/// Whether all its operands after the base go into the pointee.
pub fn is_chain(op: Op) -> bool {
    matches!(op, Op::AccessChain | Op::InBoundsAccessChain)
}

/// Whether its second operand steps over whole pointees.
pub fn is_pointer_chain(op: Op) -> bool {
    matches!(op, Op::PtrAccessChain | Op::InBoundsPtrAccessChain)
}

/// One index of an access chain.
#[derive(Clone, Copy)]
pub struct Step {
    /// Its place among the operands.
    pub operand: usize,
    pub index: Id,
    /// The type that it indexes, and the one that it leads to.
    pub whole: Id,
    pub part: Id,
}

/// They stop early where a type has no parts.
pub fn steps(module: &Module, chain: Inst) -> SmallVec<[Step; 4]> {
    let operands = module.operands(chain);
    let mut whole = module.target(operands[0]).map_or(0, |target| target.1);
    let step = |(operand, &index): (usize, &Id)| {
        let part = module.part_type(whole, constant_index(module, index).unwrap_or(0))?;
        Some(Step { operand, index, whole: std::mem::replace(&mut whole, part), part })
    };
    operands.iter().enumerate().skip(first_index(module, chain)).map_while(step).collect()
}

fn first_index(module: &Module, chain: Inst) -> usize {
    if is_chain(module.op(chain)) { 1 } else { 2 }
}

/// The type that a chain's indexes lead to, if all of them can be followed.
pub fn indexed_type(module: &Module, chain: Inst) -> Option<Id> {
    let (steps, operands) = (steps(module, chain), module.operands(chain));
    let last = steps.last().map_or(module.target(operands[0])?.1, |step| step.part);
    (first_index(module, chain) + steps.len() == operands.len()).then_some(last)
}

pub fn constant_index(module: &Module, index: Id) -> Option<u32> {
    module.constant_bits(index)?.try_into().ok()
}

pub fn int_width(module: &Module, ty: Id) -> u32 {
    if let Type::Int { width } = module.ty(ty) { width } else { 0 }
}

/// The instructions that use a pointer, or an access chain into it. Those chains are among them.
pub fn users_through_chains(module: &Module, uses: &Uses, pointer: Id) -> Vec<Inst> {
    let (mut found, mut next) = (uses.of(pointer).to_vec(), 0);
    while let Some(&user) = found.get(next) {
        if is_chain(module.op(user)) {
            found.extend(uses.of(module.result(user)));
        }
        next += 1;
    }
    found
}
