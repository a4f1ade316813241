//! HLSL interpolates a value, and SPIR-V a pointer to an input. This traces the value back to its inputs.

use crate::jobs::prelude::*;

pub fn run(module: &mut Module, warnings: &mut Warnings) {
    let interpolations = GlslStd450::InterpolateAtCentroid.0..=GlslStd450::InterpolateAtOffset.0;
    let mut insertions = Insertions::default();
    for inst in all_code(module) {
        let is_interpolation = matches!(module.extended(inst), Some((Set::Glsl, n)) if interpolations.contains(&n));
        let Some(&value) = module.operands(inst).get(2).filter(|_| is_interpolation) else { continue };
        if module.target(value).is_some() {
            continue;
        }
        if comes_from_inputs(module, value, limits::INTERPOLANT_DEPTH) {
            let mut code = insertions.before(module, inst);
            let result = interpolate(&mut code, inst, value);
            code.finish(inst, result);
        } else {
            let message = format!("%{} interpolates a value that is not an input's", module.result(inst));
            warnings.push(Diagnostic::warning("interpolant", message));
        }
    }
    insertions.apply(module);
}

/// The pointer that a value was loaded through, and the indexes of the extracts since.
fn place_of(module: &Module, mut value: Id) -> Option<(Id, Vec<u32>)> {
    let mut indexes = Vec::new();
    while let (Op::CompositeExtract | Op::CopyObject, [whole, path @ ..]) = module.made_by(value) {
        indexes.splice(0..0, path.iter().copied());
        value = *whole;
    }
    let (Op::Load, &[pointer, ..]) = module.made_by(value) else { return None };
    (module.target(pointer)?.0 == StorageClass::Input).then_some((pointer, indexes))
}

fn comes_from_inputs(module: &Module, value: Id, depth: u32) -> bool {
    let is_number = matches!(module.ty(module.lanes(module.type_of(value)).0), Type::Float { .. });
    let Some(inst) = module.definition(value).filter(|_| is_number) else { return false };
    match module.op(inst) {
        _ if place_of(module, value).is_some() => true,
        Op::Constant | Op::ConstantComposite | Op::ConstantNull | Op::Undef => true,
        Op::VectorShuffle | Op::CompositeConstruct | Op::CompositeExtract | Op::CompositeInsert | Op::CopyObject => {
            depth > 0 && module.ids(inst).all(|part| comes_from_inputs(module, part, depth - 1))
        }
        _ => false,
    }
}

/// What `interpolation` would give for `value`.
fn interpolate(code: &mut Code, interpolation: Inst, value: Id) -> Id {
    let ty = code.type_of(value);
    if let Some((mut pointer, indexes)) = place_of(code, value) {
        if !indexes.is_empty() {
            let operands: Vec<Id> = [pointer].into_iter().chain(indexes.iter().map(|&index| code.u32(index))).collect();
            let pointer_type = code.pointer(StorageClass::Input, ty);
            pointer = code.value(Op::AccessChain, pointer_type, &operands);
        }
        let mut operands: Vec<Operand> = code.marked_operands(interpolation).collect();
        operands[2] = Operand::Id(pointer);
        return code.value_of(Op::ExtInst, ty, operands);
    }
    // A constant is the same everywhere.
    let is_constant = |&inst: &Inst| code.op(inst) == Op::ConstantComposite || code.ids(inst).next().is_none();
    let Some(inst) = code.definition(value).filter(|inst| !is_constant(inst)) else { return value };
    let mut operands: Vec<Operand> = code.marked_operands(inst).collect();
    let mut done = FxHashMap::default();
    for operand in &mut operands {
        if let Operand::Id(part) = operand {
            *part = *done.entry(*part).or_insert_with(|| interpolate(code, interpolation, *part));
        }
    }
    let op = code.op(inst);
    code.value_of(op, ty, operands)
}
