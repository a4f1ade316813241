//! Does `RelaxedPrecision` arithmetic in 16 bits. Memory, images and calls keep their types, so values are
//! converted on the way from and to them.

use kferry_ir::Function;

use super::{Work, is_single, work_of, works_on_singles};
use crate::jobs::prelude::*;

pub fn run(module: &mut Module) {
    let mut insertions = Insertions::default();
    module.edit_functions(|module, function| {
        let narrowed = choose(module, function);
        if !narrowed.is_empty() {
            module.add_capability(Capability::Float16);
            convert(module, function, &narrowed, &mut insertions);
        }
    });
    insertions.apply(module);
    remove_decorations(module, &[Decoration::RelaxedPrecision]);
}

/// The results of the instructions that will work on halves.
fn choose(module: &Module, function: &Function) -> FxHashSet<Id> {
    let mut narrowed = FxHashSet::default();
    for inst in function.code() {
        let Some(work) = work_of(module, inst).filter(|_| works_on_singles(module, inst)) else { continue };
        let types = || module.ids(inst).map(|id| (id, module.type_of(id)));
        if types().any(|(_, ty)| is_structure(module, ty) || is_array(module, ty) || is_cooperative(module, ty)) {
            continue;
        }
        // Moving or comparing halves loses nothing, with or without the decoration.
        let takes_halves = || types().all(|(id, ty)| !is_single(module, ty) || narrowed.contains(&id));
        let id = module.result(inst);
        if module.has_decoration(id, Decoration::RelaxedPrecision) || work != Work::Computes && takes_halves() {
            narrowed.insert(id);
        }
    }
    narrowed
}

fn is_cooperative(module: &Module, ty: Id) -> bool {
    matches!(module.made_by(ty).0, Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV | Op::TypeVectorIdEXT)
}

fn convert(module: &mut Module, function: &Function, narrowed: &FxHashSet<Id>, insertions: &mut Insertions) {
    // Each value that becomes a half, with what its 32-bit copy would follow.
    let mut halves = FxHashMap::default();
    for block in &function.blocks {
        let start = start_of(module, block);
        for (place, &inst) in block.code.iter().enumerate() {
            let ty = module.result_type(inst);
            if narrowed.contains(&module.result(inst)) && is_single(module, ty) {
                let half = with_width(module, ty, 16);
                module.set_result_type(inst, half);
                halves.insert(module.result(inst), block.code[place.max(start.saturating_sub(1))]);
            }
        }
    }
    let ends: FxHashMap<Id, Inst> =
        function.blocks.iter().map(|block| (module.result(block.label), module.end_of(block))).collect();
    let mut widened = FxHashMap::default();
    for block in &function.blocks {
        let mut narrowed_here = FxHashMap::default();
        for &inst in &block.code {
            let wants_halves = narrowed.contains(&module.result(inst));
            let operands: Vec<Operand> = module.marked_operands(inst).collect();
            for (index, &operand) in operands.iter().enumerate() {
                let Operand::Id(id) = operand else { continue };
                let new = match halves.get(&id) {
                    Some(&anchor) if !wants_halves => {
                        *widened.entry(id).or_insert_with(|| resize(&mut insertions.after(module, anchor), id, 32))
                    }
                    None if wants_halves && is_single(module, module.type_of(id)) => {
                        let source = operands.get(index + 1).filter(|_| module.op(inst) == Op::Phi);
                        match source.and_then(|label| ends.get(&label.word())) {
                            Some(&end) => resize(&mut insertions.before(module, end), id, 16),
                            None => *narrowed_here
                                .entry(id)
                                .or_insert_with(|| resize(&mut insertions.before(module, inst), id, 16)),
                        }
                    }
                    _ => continue,
                };
                module.set_operand(inst, index, new);
            }
        }
    }
}

fn with_width(module: &mut Module, ty: Id, width: u32) -> Id {
    match module.made_by(ty) {
        (op @ (Op::TypeMatrix | Op::TypeVector), &[part, count]) => {
            let part = with_width(module, part, width);
            module.declare(op, 0, &[Operand::Id(part), Operand::Literal(count)])
        }
        _ => module.declare(Op::TypeFloat, 0, &[Operand::Literal(width)]),
    }
}

fn resize(code: &mut Code, value: Id, width: u32) -> Id {
    let old = code.type_of(value);
    let ty = with_width(code, old, width);
    let (Op::TypeMatrix, &[_, count]) = code.made_by(ty) else { return code.value(Op::FConvert, ty, &[value]) };
    let mut columns = Vec::new();
    for index in 0..count {
        let column = code.extract(value, index);
        columns.push(resize(code, column, width));
    }
    code.value(Op::CompositeConstruct, ty, &columns)
}
