//! Where a global declaration is used, directly or through other global declarations.

use rustc_hash::FxHashSet;

use crate::prelude::*;

/// `root`, the global declarations that depend on it, and for each of those its first use in each function.
pub fn dependents(root: Inst<'_>) -> Vec<Inst<'_>> {
    let (mut found, mut seen, mut next) = (vec![root], FxHashSet::default(), 0);
    while let Some(&used) = found.get(next) {
        next += 1;
        if used.function().is_some() {
            continue;
        }
        let mut last_function = None;
        for user in used.uses().map(|arg| arg.inst) {
            let is_new = match user.function() {
                Some(function) => last_function.replace(function.id) != Some(function.id),
                None => user.id() != 0 && seen.insert(user.index()),
            };
            if is_new {
                found.push(user);
            }
        }
    }
    found
}

/// The entry points that statically use the global `root`, each once and in order.
pub fn entry_points_using(root: Inst<'_>) -> Vec<EntryPoint<'_>> {
    let mut entries: Vec<_> = dependents(root).into_iter().flat_map(Inst::entry_points).collect();
    entries.sort_unstable_by_key(|entry| entry.inst.index());
    entries.dedup_by_key(|entry| entry.inst.index());
    entries
}
