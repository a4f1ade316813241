//! States each decoration of a group on each of its targets. Jobs that edit decorations run it first.

use super::prelude::*;

pub fn run(module: &mut Module) {
    let annotations = module.section(Section::Annotations).to_vec();
    if !annotations.iter().any(|&inst| module.op(inst) == Op::DecorationGroup) {
        return;
    }
    let own = |&inst: &Inst| Some(statement(module, inst, module.described_by(inst)?, member_of(module, inst)));
    let mut done: FxHashSet<_> = annotations.iter().filter_map(own).collect();
    for &inst in &annotations {
        let targets: Vec<(Id, Option<u32>)> = match (module.op(inst), module.operands(inst)) {
            (Op::GroupDecorate, [_, targets @ ..]) => targets.iter().map(|&target| (target, None)).collect(),
            (Op::GroupMemberDecorate, [_, pairs @ ..]) => {
                pairs.chunks_exact(2).map(|pair| (pair[0], Some(pair[1]))).collect()
            }
            _ => continue,
        };
        let stated: Vec<Inst> = module.decorations(module.operands(inst)[0]).map(|found| found.1).collect();
        for (target, member) in targets {
            for &decoration in &stated {
                // A group may repeat what is stated already, which a plain decoration may not.
                if done.insert(statement(module, decoration, target, member)) {
                    restate(module, decoration, target, member);
                }
            }
        }
        module.remove(inst);
    }
    let is_group = |module: &Module, id| module.made_by(id).0 == Op::DecorationGroup;
    module.remove_from(Section::Annotations, |module, inst| {
        module.described_by(inst).is_some_and(|id| is_group(module, id))
    });
    module.remove_from(Section::Annotations, |module, inst| module.op(inst) == Op::DecorationGroup);
}

fn statement(
    module: &Module,
    decoration: Inst,
    target: Id,
    member: Option<u32>,
) -> (Id, Option<u32>, Decoration, Vec<u32>) {
    let (kind, operands) = module.stated_by(decoration);
    (target, member, kind, operands.to_vec())
}

fn member_of(module: &Module, decoration: Inst) -> Option<u32> {
    let is_own = matches!(module.op(decoration), Op::Decorate | Op::DecorateId | Op::DecorateString);
    (!is_own).then(|| module.operands(decoration)[1])
}

/// States a decoration, which may be a member's, on another id or on a member of it.
pub fn restate(module: &mut Module, decoration: Inst, target: Id, member: Option<u32>) {
    let (own, of_member) = match module.op(decoration) {
        Op::DecorateString | Op::MemberDecorateString => (Op::DecorateString, Op::MemberDecorateString),
        Op::DecorateId | Op::MemberDecorateIdEXT => (Op::DecorateId, Op::MemberDecorateIdEXT),
        _ => (Op::Decorate, Op::MemberDecorate),
    };
    let stated = module.marked_operands(decoration).skip(if module.op(decoration) == own { 1 } else { 2 });
    let operands: Vec<_> =
        [Operand::Id(target)].into_iter().chain(member.map(Operand::Literal)).chain(stated).collect();
    module.add(Section::Annotations, if member.is_some() { of_member } else { own }, operands);
}
