//! Cuts the unused elements or members from the end of an input or an output.
//!
//! An array is cut only where no other stage meets it, in vertex inputs and fragment outputs: the other stage might
//! index it with a variable, and so keep its length.

use super::{Port, ports, stage_of};
use crate::Options;
use crate::jobs::flatten_decorations::restate;
use crate::jobs::prelude::*;

pub fn run(module: &mut Module, options: &Options, class: StorageClass) -> Outcome {
    let model = stage_of(module)?;
    if options.preserve_interface || model > ExecutionModel::Fragment {
        return Ok(());
    }
    let cuts_arrays = matches!(
        (model, class),
        (ExecutionModel::Vertex, StorageClass::Input) | (ExecutionModel::Fragment, StorageClass::Output)
    );
    let (uses, names) = (Uses::new(module), Names::new(module));
    for port in ports(module, model, class) {
        let is_fixed = module.has_decoration(port.variable.id, Decoration::BuiltIn)
            || port.variable.has_initializer(module)
            || port.is_captured(module);
        let used = used_count(module, &uses, port).filter(|&used| !is_fixed && Some(used) < module.part_count(port.ty));
        let ty = match (used, module.made_by(port.ty)) {
            (Some(used), (Op::TypeArray, &[element, _])) if cuts_arrays => {
                let length = module.u32(used);
                module.declare(Op::TypeArray, 0, &[element, length].map(Operand::Id))
            }
            (Some(used), (Op::TypeStruct, _)) => first_members(module, &names, port.ty, used),
            _ => continue,
        };
        let ty = arrays_of(module, port.per_vertex.as_slice(), ty);
        port.variable.retype(module, ty);
    }
    module.order_globals();
    Ok(())
}

/// How many parts there are up to the last that is used, if every use names its part.
fn used_count(module: &Module, uses: &Uses, port: Port) -> Option<u32> {
    let operand = if port.per_vertex.is_some() { 2 } else { 1 };
    let mut users = uses.of(port.variable.id).iter().filter(|&&user| !is_mention(module, user));
    users.try_fold(1, |count: u32, &user| {
        let index = module.operands(user).get(operand).filter(|_| is_chain(module.op(user)))?;
        Some(count.max(constant_index(module, *index)?.checked_add(1)?))
    })
}

/// A new structure, since other variables may have the old one.
fn first_members(module: &mut Module, names: &Names, old: Id, count: u32) -> Id {
    let members = module.made_by(old).1[..count as usize].to_vec();
    let new = module.declare_distinct(Op::TypeStruct, 0, Operand::ids(&members));
    let kept: Vec<_> = module.decorations(old).filter(|found| found.0 < Some(count)).collect();
    kept.into_iter().for_each(|(member, inst)| restate(module, inst, new, member));
    if let Some(name) = names.get(old, None) {
        module.name(new, name);
    }
    for (member, name) in (0..count).filter_map(|member| Some((member, names.get(old, Some(member))?))) {
        let head = [Operand::Id(new), Operand::Literal(member)];
        module.add(Section::Names, Op::MemberName, head.into_iter().chain(Operand::string(name)));
    }
    new
}
