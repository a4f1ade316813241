//! Rules for addresses, loads and stores.

use kferry_ir::Operand;
use kferry_spirv::spec::Op;

use super::{Better, Site, form};
use crate::general::editor::Editor;
use crate::general::memory::Memory;

pub fn rule(editor: &mut Editor, site: &Site) -> Option<Better> {
    match editor.chain(editor.result(site.inst)) {
        Some((base, [])) => Some(Better::Value(base)),
        Some(_) => combine(editor, site),
        None => neighbour(editor, site),
    }
}

/// `&array[i] + k` becomes `&array[i + k]`, which is how C indexes an array. Only where that is known to be inside
/// the array: a pointer may walk on into the next row, and rows may then become variables of their own.
fn neighbour(editor: &mut Editor, site: &Site) -> Option<Better> {
    let (Op::PtrAccessChain | Op::InBoundsPtrAccessChain, &[element, step, ref deeper @ ..]) = (site.op, site.operands)
    else {
        return None;
    };
    let (base, indexes) = editor.chain(element).filter(|_| !editor.facts.is_shader)?;
    let path = editor.constant_path(base, indexes)?;
    let (&last, outer) = path.split_last()?;
    let array = editor.type_at(editor.target(base)?.1, outer)?;
    let length = editor.part_count(array).filter(|_| editor.made_by(array).0 == Op::TypeArray)?;
    let distance = editor.number(editor.type_of(step))?.signed(editor.constant_bits(step)?);
    let index =
        u32::try_from(i32::try_from(distance.checked_add(last.into())?).ok()?).ok().filter(|&index| index < length)?;
    let mut operands = [&[base], &indexes[..outer.len()]].concat();
    operands.push(editor.u32(index));
    let op = if site.op == Op::PtrAccessChain { Op::AccessChain } else { Op::InBoundsAccessChain };
    form(op, &[&operands, deeper].concat())
}

/// An access chain on another becomes one.
pub fn combine(editor: &mut Editor, site: &Site) -> Option<Better> {
    let id = editor.result(site.inst);
    let (base, indexes) = editor.chain(id)?;
    let (inner, operands) = editor.made_by(base);
    let is_in_bounds = |op| matches!(op, Op::InBoundsAccessChain | Op::InBoundsPtrAccessChain);
    let op = match inner {
        _ if is_in_bounds(inner) && is_in_bounds(site.op) => inner,
        Op::AccessChain | Op::InBoundsAccessChain => Op::AccessChain,
        Op::PtrAccessChain | Op::InBoundsPtrAccessChain => Op::PtrAccessChain,
        _ => return None,
    };
    let better = form(op, &[operands, indexes].concat());
    editor.carry_non_uniform(base, id);
    better
}

pub fn access(editor: &mut Editor, site: &Site) -> Option<Better> {
    let pointer = site.operands[0];
    if site.op == Op::Store
        && editor.made_by(site.operands[1]).0 == Op::Undef
        && matches!(editor.memory_of(site.inst), Memory::Own(_))
    {
        editor.remove(site.inst);
        return None;
    }
    // This frees a variable whose address went to a function that has been inlined.
    let (Op::PtrCastToGeneric, &[specific]) = editor.made_by(pointer) else { return None };
    Some(Better::Form(
        site.op,
        [Operand::Id(specific)].into_iter().chain(editor.marked_operands(site.inst).skip(1)).collect(),
    ))
}
