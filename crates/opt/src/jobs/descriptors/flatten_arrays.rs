//! Makes one array of an array of arrays of descriptors, which Vulkan does not have.

use super::descriptors;
use crate::jobs::prelude::*;

pub fn run(module: &mut Module, warnings: &mut Warnings) {
    let mut nested: Vec<Variable> = descriptors(module).into_iter().map(|found| found.0).collect();
    nested.retain(|variable| dimensions(module, variable.ty).0.len() > 1);
    if nested.is_empty() {
        return;
    }
    let (uses, names, mut insertions) = (Uses::new(module), Names::new(module), Insertions::default());
    for variable in nested {
        let (arrays, element) = dimensions(module, variable.ty);
        let found = find_accesses(module, &uses, variable.id, arrays.len());
        let Some((accesses, ty)) = found.and_then(|found| Some((found, flat_type(module, &arrays, element)?))) else {
            let name = names.show(variable.id);
            let message = format!("{name} stays an array of arrays: it is too long, or not only its elements are used");
            warnings.push(Diagnostic::warning("descriptor-use", message));
            continue;
        };
        variable.retype(module, ty);
        for (chain, indexes) in accesses {
            let Some((outer, inner)) = indexes.split_at_checked(arrays.len()) else {
                let id = module.result(chain);
                remove_mentioned(module, id, uses.of(id));
                continue;
            };
            let index = flat_index(&mut insertions.before(module, chain), &arrays, outer);
            module.set_operands(chain, Operand::ids(&[&[variable.id, index], inner].concat()));
        }
    }
    insertions.apply(module);
    module.order_globals();
}

/// Each chain that starts at an array, with all its indexes from the variable on.
fn find_accesses(module: &Module, uses: &Uses, variable: Id, depth: usize) -> Option<Vec<(Inst, Vec<Id>)>> {
    let (mut found, mut pending) = (Vec::new(), vec![(variable, Vec::new())]);
    while let Some((pointer, so_far)) = pending.pop() {
        for &user in uses.of(pointer).iter().filter(|&&user| !is_mention(module, user)) {
            if !is_chain(module.op(user)) && module.op(user) != Op::CopyObject {
                return None;
            }
            let indexes = [&so_far, &module.operands(user)[1..]].concat();
            if indexes.len() < depth {
                pending.push((module.result(user), indexes.clone()));
            }
            found.push((user, indexes));
        }
    }
    Some(found)
}

fn length_of(module: &Module, array: Id) -> Option<Id> {
    module.made_by(array).1.get(1).copied()
}

fn flat_type(module: &mut Module, arrays: &[Id], element: Id) -> Option<Id> {
    let inner: Vec<Id> = arrays[1..].iter().map(|&array| length_of(module, array)).collect::<Option<_>>()?;
    let Some(mut length) = length_of(module, arrays[0]) else {
        return Some(module.declare(Op::TypeRuntimeArray, 0, &[Operand::Id(element)]));
    };
    let uint = module.int(32, false);
    for factor in inner {
        length = match (constant_index(module, length), constant_index(module, factor)) {
            (Some(left), Some(right)) => module.u32(left.checked_mul(right)?),
            _ if [length, factor].iter().any(|&id| int_width(module, module.type_of(id)) != 32) => return None,
            _ => {
                let operands = [Operand::Literal(Op::IMul.0.into()), Operand::Id(length), Operand::Id(factor)];
                module.declare(Op::SpecConstantOp, uint, &operands)
            }
        };
    }
    Some(module.declare(Op::TypeArray, 0, &[element, length].map(Operand::Id)))
}

fn flat_index(code: &mut Code, arrays: &[Id], indexes: &[Id]) -> Id {
    let mut flat = indexes[0];
    for (&array, &index) in arrays.iter().zip(indexes).skip(1) {
        let length = length_of(code, array).unwrap_or(0);
        let scaled = compute(code, Op::IMul, u32::wrapping_mul, flat, length);
        flat = compute(code, Op::IAdd, u32::wrapping_add, scaled, index);
    }
    if code.constant_bits(flat).is_none() {
        indexes.iter().for_each(|&index| keep_non_uniform(code, index, flat));
    }
    flat
}

fn compute(code: &mut Code, op: Op, fold: fn(u32, u32) -> u32, left: Id, right: Id) -> Id {
    if let (Some(left), Some(right)) = (constant_index(code, left), constant_index(code, right)) {
        return code.u32(fold(left, right));
    }
    let uint = code.int(32, false);
    let operands = [left, right].map(|operand| code.resize(operand, uint, false));
    code.value(op, uint, &operands)
}
