//! Changes of set and binding numbers.

use super::{descriptors, element_op};
use crate::jobs::flatten_decorations;
use crate::jobs::prelude::*;

pub fn switch_set(module: &mut Module, from: u32, to: u32) {
    for inst in module.section(Section::Annotations).to_vec() {
        if module.op(inst) == Op::Decorate && module.stated_by(inst) == (Decoration::DescriptorSet, &[from]) {
            module.set_operand(inst, 2, to);
        }
    }
}

/// Goes up through each set, and gives a variable the lowest number from its own on that is above all those so far
/// in the entry points that use it. A sampler comes after others of its number.
pub fn resolve_conflicts(module: &mut Module) -> Outcome {
    flatten_decorations::run(module);
    let (trees, mut users) = (CallTrees::new(module), FxHashMap::<Id, Vec<Inst>>::default());
    for entry in entry_points(module) {
        trees.variables(module, entry).iter().for_each(|used| users.entry(used.id).or_default().push(entry.inst));
    }
    let mut all = descriptors(module);
    all.sort_by_key(|&(variable, binding)| (binding, element_op(module, variable) == Op::TypeSampler));
    let mut lowest_free = FxHashMap::<(Inst, u32), u64>::default();
    for (variable, binding) in all {
        let sets = users.get(&variable.id).into_iter().flatten().map(|&entry| (entry, binding.set));
        let number =
            sets.clone().filter_map(|set| lowest_free.get(&set).copied()).fold(binding.number.into(), u64::max);
        lowest_free.extend(sets.map(|set| (set, number + 1)));
        let number = number
            .try_into()
            .map_err(|_| Diagnostic::error("too-large", format!("there is no free binding after {binding}")))?;
        let stated = module.decorations(variable.id).find(|found| module.stated_by(found.1).0 == Decoration::Binding);
        if let Some((_, inst)) = stated {
            module.set_operand(inst, 2, number);
        }
    }
    Ok(())
}
