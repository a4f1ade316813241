//! Rules for addresses, loads and stores.

use kferry_ir::Operand;
use kferry_spirv::spec::Op;

use super::{Better, Site, form};
use crate::general::editor::Editor;
use crate::general::memory::Memory;

pub fn rule(editor: &mut Editor, site: &Site) -> Option<Better> {
    match editor.chain(editor.result(site.inst))? {
        (base, []) => Some(Better::Value(base)),
        _ => combine(editor, site),
    }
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
