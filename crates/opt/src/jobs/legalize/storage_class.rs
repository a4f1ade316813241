//! Gives each pointer the storage class and the pointee that follow from its base. An HLSL front end cannot know
//! them for a resource that is passed or copied, and they show once calls and copies are gone.

use kferry_spirv::Version;

use crate::jobs::prelude::*;

pub fn run(module: &mut Module) -> Outcome {
    let code = all_code(module);
    retype_placeholders(module, &code)?;
    let mut pending: Vec<Inst> = code.iter().rev().copied().collect();
    let (mut uses, mut settled) = (None, FxHashSet::default());
    while let Some(inst) = pending.pop() {
        let Some(ty) = proper_type(module, inst) else { continue };
        // Operands that disagree would change a choice back and forth.
        if matches!(module.op(inst), Op::Phi | Op::Select) {
            if !settled.insert(inst) {
                continue;
            }
            retype_blanks(module, inst, ty);
        }
        module.set_result_type(inst, ty);
        pending.extend(uses.get_or_insert_with(|| Uses::new(module)).of(module.result(inst)));
    }
    convert_aggregates(module, &code)
}

/// DXC gives a `ConstantBuffer` parameter a structure that has nothing to do with the one that is stored in it.
fn retype_placeholders(module: &mut Module, code: &[Inst]) -> Outcome {
    let mut extents = None;
    for &inst in code {
        let (Op::Store, &[pointer, value, ..]) = (module.op(inst), module.operands(inst)) else { continue };
        let Some((StorageClass::Function, pointee)) = module.target(pointer) else { continue };
        let (ty, variable) = (module.type_of(value), module.definition(pointer));
        let is_block =
            || module.has_decoration(ty, Decoration::Block) || module.has_decoration(ty, Decoration::BufferBlock);
        let Some(variable) = variable.filter(|&it| ty != pointee && module.op(it) == Op::Variable && is_block()) else {
            continue;
        };
        extents.get_or_insert_with(|| Extents::new(module)).check(ty)?;
        if !are_twins(module, ty, pointee) {
            let proper = module.pointer(StorageClass::Function, ty);
            module.set_result_type(variable, proper);
        }
    }
    Ok(())
}

/// The type that an instruction should have, if that is not the one it has.
fn proper_type(module: &mut Module, inst: Inst) -> Option<Id> {
    let (op, old, &first) = (module.op(inst), module.result_type(inst), module.operands(inst).first()?);
    let new = match op {
        _ if is_chain(op) || is_pointer_chain(op) => {
            let (class, pointee) = (module.target(first)?.0, indexed_type(module, inst)?);
            if module.target(module.result(inst))? == (class, pointee) {
                return None;
            }
            module.pointer(class, pointee)
        }
        Op::Load => module.target(first).map(|target| target.1).filter(|&ty| module.is_reference(ty))?,
        Op::CopyObject | Op::Phi | Op::Select if module.is_reference(old) => {
            let values = module.ids(inst).filter(|&id| !is_blank(module, id));
            values.map(|id| module.type_of(id)).find(|&ty| ty != old && module.is_reference(ty))?
        }
        Op::SampledImage if !samples(module, old, module.type_of(first)) => {
            module.declare(Op::TypeSampledImage, 0, &[Operand::Id(module.type_of(first))])
        }
        Op::Image => *module.made_by(module.type_of(first)).1.first()?,
        _ => return None,
    };
    (new != old).then_some(new)
}

/// The image of a sampled image may differ from its type's in `Depth`, the third operand.
fn samples(module: &Module, sampled_type: Id, image_type: Id) -> bool {
    let shape = |ty| module.made_by(ty).1.iter().enumerate().filter(|operand| operand.0 != 2);
    module.made_by(sampled_type).1.first().is_none_or(|&own| shape(own).eq(shape(image_type)))
}

fn is_blank(module: &Module, id: Id) -> bool {
    matches!(module.made_by(id).0, Op::Undef | Op::ConstantNull)
}

fn retype_blanks(module: &mut Module, inst: Inst, ty: Id) {
    for (operand, id) in module.operands(inst).to_vec().into_iter().enumerate() {
        if is_blank(module, id) && module.is_reference(module.type_of(id)) {
            let blank = module.declare(module.made_by(id).0, ty, &[]);
            module.set_operand(inst, operand, blank);
        }
    }
}

/// A pointee may now be the twin, with another layout, of the type that is loaded or stored.
fn convert_aggregates(module: &mut Module, code: &[Inst]) -> Outcome {
    let (mut insertions, mut extents) = (Insertions::default(), None);
    for &inst in code {
        let (pointer, value) = match (module.op(inst), module.operands(inst)) {
            (Op::Load, &[pointer, ..]) => (pointer, module.result(inst)),
            (Op::Store, &[pointer, value, ..]) => (pointer, value),
            _ => continue,
        };
        let (ty, pointee) = (module.type_of(value), module.target(pointer).map_or(0, |target| target.1));
        if ty == pointee || module.part_count(pointee).is_none() {
            continue;
        }
        extents.get_or_insert_with(|| Extents::new(module)).check(ty)?;
        if !are_twins(module, ty, pointee) {
            continue;
        }
        let mut code = insertions.before(module, inst);
        if code.op(inst) == Op::Store {
            let converted = convert(&mut code, value, pointee);
            code.set_operand(inst, 1, converted);
        } else {
            let load = code.copy(inst);
            code.set_result_type(load, pointee);
            let loaded = code.result(load);
            let converted = convert(&mut code, loaded, ty);
            code.finish(inst, converted);
        }
    }
    insertions.apply(module);
    Ok(())
}

fn are_twins(module: &Module, left: Id, right: Id) -> bool {
    match (module.made_by(left), module.made_by(right)) {
        _ if left == right => true,
        _ if module.part_count(left).is_none() || module.part_count(left) != module.part_count(right) => false,
        ((Op::TypeArray, left), (Op::TypeArray, right)) => are_twins(module, left[0], right[0]),
        ((Op::TypeStruct, left), (Op::TypeStruct, right)) => {
            left.iter().zip(right).all(|(&left, &right)| are_twins(module, left, right))
        }
        _ => false,
    }
}

fn convert(code: &mut Code, value: Id, ty: Id) -> Id {
    if code.type_of(value) == ty {
        return value;
    }
    if code.version >= Version::new(1, 4) {
        return code.value(Op::CopyLogical, ty, &[value]);
    }
    let mut parts = Vec::new();
    for index in 0..code.part_count(ty).unwrap_or(0) {
        let (part, part_type) = (code.extract(value, index), code.part_type(ty, index).unwrap_or(0));
        parts.push(convert(code, part, part_type));
    }
    code.value(Op::CompositeConstruct, ty, &parts)
}
