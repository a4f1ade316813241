//! Scalar replacement: a variable for each part of a structure or an array that is indexed by constants.

use kferry_ir::{Function, Id, Inst, Operand, Type};
use kferry_spirv::spec::{Decoration, Op, StorageClass};
use rustc_hash::FxHashMap;

use super::locals::{Local, Locals};
use crate::general::editor::Editor;
use crate::general::limits;

/// Splits down to the last level, but no variable of more than `most_parts`. Gives the variables that are left.
pub fn split_variables(editor: &mut Editor, function: &mut Function, most_parts: u32) -> Locals {
    loop {
        let locals = Locals::new(editor, function);
        let mut has_split = false;
        for local in &locals.all {
            if let Some(count) = splittable_parts(editor, local).filter(|&count| count <= most_parts) {
                Splitter { local, count, parts: FxHashMap::default() }.split(editor);
                has_split = true;
            }
        }
        if !has_split {
            return locals;
        }
        editor.settle(function);
    }
}

fn splittable_parts(editor: &Editor, local: &Local) -> Option<u32> {
    let op = editor.made_by(local.pointee).0;
    let count =
        editor.part_count(local.pointee).filter(|_| !local.escapes && matches!(op, Op::TypeStruct | Op::TypeArray))?;
    let mut chains =
        local.chains.iter().filter_map(|&chain| editor.chain(editor.result(chain))).filter(|chain| chain.0 == local.id);
    let is_fixed =
        chains.all(|(base, indexes)| indexes.get(..1).is_some_and(|first| editor.constant_path(base, first).is_some()));
    let whole = local.accesses.iter().filter(|access| editor.operands(access.0)[0] == local.id).count();
    let has_parts =
        |id| editor.is_constant(id) || matches!(editor.made_by(id).0, Op::SpecConstantComposite | Op::Undef);
    // An array that is only copied is better off as one value, unless no value can hold it.
    let gains =
        op == Op::TypeStruct || !local.chains.is_empty() || editor.holds(local.pointee, |ty| editor.is_handle(ty));
    let is_possible = is_fixed && local.initializer(editor).is_none_or(has_parts);
    (is_possible && gains && count > 0 && whole.saturating_mul(count as usize) <= limits::SPLIT_INSTRUCTIONS)
        .then_some(count)
}

struct Splitter<'a> {
    local: &'a Local,
    count: u32,
    /// A part gets its variable when it is first used.
    parts: FxHashMap<u32, Id>,
}

impl Splitter<'_> {
    fn split(&mut self, editor: &mut Editor) {
        for &chain in &self.local.chains {
            let found = editor.chain(editor.result(chain)).filter(|chain| chain.0 == self.local.id);
            let Some((index, depth)) =
                found.and_then(|(_, indexes)| Some((editor.constant_bits(indexes[0])?, indexes.len())))
            else {
                continue;
            };
            let part = self.part(editor, index as u32).0;
            if depth == 1 {
                editor.replace(chain, part);
            } else {
                let mut operands = editor.operands(chain).to_vec();
                operands.remove(operands.len() - depth);
                operands[0] = part;
                editor.set_operands(chain, Operand::ids(&operands));
            }
        }
        for &(access, _) in &self.local.accesses {
            match (editor.op(access), editor.operands(access)) {
                (Op::Load, &[pointer, ..]) if pointer == self.local.id => self.load_whole(editor, access),
                (Op::Store, &[pointer, value, ..]) if pointer == self.local.id => {
                    for index in 0..self.count {
                        let (part, ty) = self.part(editor, index);
                        let value = editor.emit(
                            access,
                            Op::CompositeExtract,
                            ty,
                            [Operand::Id(value), Operand::Literal(index)],
                        );
                        editor.emit_store(access, part, value);
                    }
                    editor.remove(access);
                }
                _ => {}
            }
        }
        self.local.remove(editor);
    }

    fn load_whole(&mut self, editor: &mut Editor, load: Inst) {
        let mut values = Vec::new();
        for index in 0..self.count {
            let (part, ty) = self.part(editor, index);
            values.push(editor.emit_load(load, ty, part));
        }
        if editor.facts.is_shader {
            return editor.rewrite(load, Op::CompositeConstruct, &values);
        }
        // Older OpenCL drivers take only constants in an `OpCompositeConstruct`.
        let mut whole = editor.undefined(self.local.pointee);
        for (&value, index) in values.iter().zip(0..) {
            let operands = [Operand::Id(value), Operand::Id(whole), Operand::Literal(index)];
            whole = editor.emit(load, Op::CompositeInsert, self.local.pointee, operands);
        }
        editor.replace(load, whole);
    }

    /// The variable of a part, and its type.
    fn part(&mut self, editor: &mut Editor, index: u32) -> (Id, Id) {
        let Local { id, pointee, declares, .. } = self.local;
        let ty = editor.part_type(*pointee, index).expect("the index is inside its bounds");
        let make = || {
            let initializer = self.local.initializer(editor).and_then(|whole| match editor.made_by(whole) {
                (Op::SpecConstantComposite, parts) => parts.get(index as usize).copied(),
                _ => editor.constant_part(whole, index),
            });
            let part = editor.variable(ty, initializer.filter(|&value| editor.made_by(value).0 != Op::Undef));
            editor.copy_decorations(*id, part, |decoration| {
                matches!(decoration, Decoration::RelaxedPrecision | Decoration::Alignment | Decoration::AlignmentId)
            });
            let is_relaxed = editor.member_decoration(*pointee, index, Decoration::RelaxedPrecision).is_some();
            if is_relaxed && !editor.has_decoration(part, Decoration::RelaxedPrecision) {
                editor.decorate(part, Decoration::RelaxedPrecision, &[]);
            }
            let held = editor.ty(editor.without_arrays(ty));
            if matches!(held, Type::Pointer { class: StorageClass::PhysicalStorageBuffer, .. }) {
                let is_restricted = editor.has_decoration(*id, Decoration::RestrictPointer);
                editor.decorate(
                    part,
                    if is_restricted { Decoration::RestrictPointer } else { Decoration::AliasedPointer },
                    &[],
                );
            }
            for &declare in declares {
                editor
                    .debug_declare_part(declare, index, part)
                    .into_iter()
                    .for_each(|inst| editor.insert_before(declare, inst));
            }
            part
        };
        (*self.parts.entry(index).or_insert_with(make), ty)
    }
}
