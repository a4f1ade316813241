//! Replaces an array or a structure of descriptors by a variable for each part that is used. A part's binding is
//! the whole's, plus the number of descriptors before it.

use std::collections::BTreeMap;

use super::{Binding, INLINE_FIRST, descriptors, obstacle};
use crate::Options;
use crate::jobs::flatten_decorations::restate;
use crate::jobs::prelude::*;

pub fn run(module: &mut Module, options: &Options, arrays: bool, structures: bool) -> Outcome {
    let is_wanted = |module: &Module, ty| match module.made_by(ty).0 {
        Op::TypeArray => arrays && module.part_count(ty).is_some(),
        _ => structures && holds_descriptors(module, ty),
    };
    let mut pending = descriptors(module);
    pending.retain(|found| is_wanted(module, found.0.ty));
    if pending.is_empty() {
        return Ok(());
    }
    pending.reverse();
    let counts = ByType::new(module, |counts, ty| {
        if is_array(module, ty) || holds_descriptors(module, ty) { counts.total(module, ty) } else { 1 }
    });
    let mut splitter = Splitter {
        uses: Uses::new(module),
        new_uses: FxHashMap::default(),
        names: Names::new(module),
        insertions: Insertions::default(),
        counts,
        module,
    };
    let mut all_parts = FxHashMap::default();
    while let Some((variable, binding)) = pending.pop() {
        let is_unused = splitter.users(variable.id).iter().all(|&user| is_mention(splitter.module, user));
        if is_unused && options.preserve_bindings {
            continue;
        }
        let parts = splitter.split(variable, binding)?;
        all_parts.insert(variable.id, parts.values().map(|part| part.0.id).collect());
        pending.extend(parts.into_values().rev().filter(|part| is_wanted(splitter.module, part.0.ty)));
    }
    splitter.insertions.apply(module);
    list_parts(module, &all_parts);
    module.order_globals();
    Ok(())
}

/// A structure with a layout is one buffer.
fn holds_descriptors(module: &Module, ty: Id) -> bool {
    let marks = [Decoration::Offset, Decoration::Block, Decoration::BufferBlock];
    is_structure(module, ty) && !marks.into_iter().any(|mark| has_anywhere(module, ty, mark))
}

type Parts = BTreeMap<u32, (Variable, Binding)>;

struct Splitter<'m> {
    module: &'m mut Module,
    uses: Uses,
    /// The users of new variables and loads.
    new_uses: FxHashMap<Id, Vec<Inst>>,
    names: Names,
    insertions: Insertions,
    /// How many bindings each type takes.
    counts: ByType<u64>,
}

impl Splitter<'_> {
    fn users(&self, id: Id) -> Vec<Inst> {
        self.new_uses.get(&id).cloned().unwrap_or_else(|| self.uses.of(id).to_vec())
    }

    fn split(&mut self, whole: Variable, binding: Binding) -> Outcome<Parts> {
        let (users, mut parts) = (self.users(whole.id), Parts::new());
        let fail = |module: &Module, user| obstacle(module, "descriptor-use", whole.id, user).with_advice(INLINE_FIRST);
        for &user in &users {
            match (self.module.op(user), self.module.operands(user)) {
                (op, &[_, index, ..]) if is_chain(op) => {
                    let index = constant_index(self.module, index).ok_or_else(|| {
                        fail(self.module, user).with_advice("run --replace-desc-array-access-using-var-index first")
                    })?;
                    let part = self.part(whole, binding, index, &mut parts)?;
                    self.skip_index(user, part.id);
                }
                (Op::Load, _) => {
                    let loaded = self.module.result(user);
                    let readers = self.users(loaded);
                    for &reader in &readers {
                        match (self.module.op(reader), self.module.operands(reader)) {
                            (Op::CompositeExtract, &[_, index, ..]) => {
                                let part = self.part(whole, binding, index, &mut parts)?;
                                let value = self.load(user, part);
                                self.skip_index(reader, value);
                            }
                            _ if is_mention(self.module, reader) => {}
                            _ => return Err(fail(self.module, reader)),
                        }
                    }
                    remove_mentioned(self.module, loaded, &readers);
                }
                _ if is_mention(self.module, user) => {}
                _ => return Err(fail(self.module, user)),
            }
        }
        remove_mentioned(self.module, whole.id, &users);
        Ok(parts)
    }

    /// Loads a part where its whole was loaded.
    fn load(&mut self, whole_load: Inst, part: Variable) -> Id {
        let load = self.insertions.before(self.module, whole_load).copy(whole_load);
        self.module.set_result_type(load, part.ty);
        self.module.set_operand(load, 0, part.id);
        self.new_uses.entry(part.id).or_default().push(load);
        self.module.result(load)
    }

    /// Makes a chain or an extract start from what its first index selects.
    fn skip_index(&mut self, inst: Inst, part: Id) {
        let rest: Vec<Operand> = self.module.marked_operands(inst).skip(2).collect();
        let mut users = vec![inst];
        if rest.is_empty() {
            let result = self.module.result(inst);
            users = self.users(result);
            redirect(self.module, &users, result, part);
            self.module.remove(inst);
        } else {
            self.module.set_operands(inst, [Operand::Id(part)].into_iter().chain(rest));
        }
        self.new_uses.entry(part).or_default().extend(users);
    }

    fn part(&mut self, whole: Variable, binding: Binding, index: u32, parts: &mut Parts) -> Outcome<Variable> {
        if let Some(known) = parts.get(&index) {
            return Ok(known.0);
        }
        let (is_member, module) = (is_structure(self.module, whole.ty), &mut *self.module);
        let ty = module.part_type(whole.ty, index).unwrap_or(0);
        let before = if is_member {
            self.counts.of_parts(module, whole.ty).take(index as usize).fold(0, u64::saturating_add)
        } else {
            self.counts.of(ty).saturating_mul(index.into())
        };
        let number = u32::try_from(before.saturating_add(binding.number.into())).ok();
        let Some(number) = number.filter(|_| Some(index) < module.part_count(whole.ty)) else {
            let message = format!("{} has no part {index}, or no binding is left for it", self.names.show(whole.id));
            return Err(Diagnostic::error("descriptor-use", message));
        };

        let part = Variable::declare(module, whole.class, ty);
        module.copy_decorations(whole.id, part.id, |decoration| decoration != Decoration::Binding);
        module.decorate(part.id, Decoration::Binding, &[number]);
        let of_member = module.decorations(whole.ty).filter(|found| found.0 == Some(index));
        for (_, inst) in of_member.collect::<Vec<_>>() {
            if !module.has_decoration(part.id, module.stated_by(inst).0) {
                restate(module, inst, part.id, None);
            }
        }
        let suffix = match self.names.get(whole.ty, Some(index)) {
            Some(name) => [b".", name].concat(),
            None if is_member => format!(".{index}").into_bytes(),
            None => format!("[{index}]").into_bytes(),
        };
        self.names.derive(module, whole.id, part.id, &suffix);
        parts.insert(index, (part, Binding { number, ..binding }));
        Ok(part)
    }
}
