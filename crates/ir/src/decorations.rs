//! Each id's decorations, those that reach it through a group too.

use kferry_spirv::spec::{Decoration, Op};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Id, Inst, Module, Operand, Section};

pub(crate) type Decorations = FxHashMap<Id, SmallVec<[Applied; 2]>>;

#[derive(Clone, Copy)]
pub(crate) struct Applied {
    member: Option<u32>,
    inst: Inst,
}

impl Module {
    /// The member that each is on, if any, and the instruction that states it. With a group, that
    /// instruction's target is the group.
    #[doc(hidden)]
    pub fn decorations(&self, id: Id) -> impl Iterator<Item = (Option<u32>, Inst)> {
        let index = self.decorations.get_or_init(|| {
            let mut index = Decorations::default();
            self.section(Section::Annotations).iter().for_each(|&inst| self.note_decoration(inst, &mut index));
            index
        });
        let applied = index.get(&id).into_iter().flatten();
        applied.filter(|applied| self.op(applied.inst) != Op::Nop).map(|applied| (applied.member, applied.inst))
    }

    /// What a decorating instruction states: the decoration, and its operands.
    #[doc(hidden)]
    pub fn stated_by(&self, inst: Inst) -> (Decoration, &[u32]) {
        let skipped = if is_on_member(self.op(inst)) { 2 } else { 1 };
        match self.operands(inst).get(skipped..) {
            Some([decoration, rest @ ..]) => (Decoration(*decoration), rest),
            _ => (Decoration(u32::MAX), &[]),
        }
    }

    #[doc(hidden)]
    pub fn is_decorated(&self, id: Id) -> bool {
        self.decorations(id).next().is_some()
    }

    /// The operands of this decoration, if the id has it.
    pub fn decoration(&self, id: Id, wanted: Decoration) -> Option<&[u32]> {
        self.find_decoration(id, None, wanted)
    }

    /// The first of them, such as a `Binding`'s number.
    #[doc(hidden)]
    pub fn decoration_value(&self, id: Id, wanted: Decoration) -> Option<u32> {
        self.decoration(id, wanted)?.first().copied()
    }

    #[doc(hidden)]
    pub fn member_decoration(&self, structure: Id, member: u32, wanted: Decoration) -> Option<&[u32]> {
        self.find_decoration(structure, Some(member), wanted)
    }

    #[doc(hidden)]
    pub fn has_decoration(&self, id: Id, wanted: Decoration) -> bool {
        self.decoration(id, wanted).is_some()
    }

    #[doc(hidden)]
    pub fn decorate(&mut self, id: Id, decoration: Decoration, literals: &[u32]) {
        let operands = [Operand::Id(id), Operand::Literal(decoration.0)].into_iter().chain(Operand::literals(literals));
        self.add(Section::Annotations, Op::Decorate, operands);
    }

    /// Gives `to` those decorations of `from` itself, not of its members, that `is_wanted` takes.
    #[doc(hidden)]
    #[inline]
    pub fn copy_decorations(&mut self, from: Id, to: Id, is_wanted: impl Fn(Decoration) -> bool) {
        if !self.is_decorated(from) {
            return;
        }
        let own =
            self.decorations(from).filter(|&(member, inst)| member.is_none() && is_wanted(self.stated_by(inst).0));
        for (_, inst) in own.collect::<SmallVec<[_; 4]>>() {
            let copy = self.duplicate(inst, 0);
            self.set_operand(copy, 0, to);
            self.push(Section::Annotations, copy);
        }
    }

    fn find_decoration(&self, id: Id, member: Option<u32>, wanted: Decoration) -> Option<&[u32]> {
        let mut stated = self.decorations(id).filter(|found| found.0 == member).map(|found| self.stated_by(found.1));
        stated.find(|stated| stated.0 == wanted).map(|stated| stated.1)
    }

    pub(crate) fn index_decoration(&mut self, inst: Inst) {
        if self.decorations.get().is_some()
            && let Some(mut index) = self.decorations.take()
        {
            self.note_decoration(inst, &mut index);
            self.decorations = index.into();
        }
    }

    fn note_decoration(&self, inst: Inst, index: &mut Decorations) {
        let mut spread = |group: Id, target: Id, member: Option<u32>| {
            let stated = index.get(&group).cloned().unwrap_or_default();
            index.entry(target).or_default().extend(stated.iter().map(|&applied| Applied { member, ..applied }));
        };
        match (self.op(inst), self.operands(inst)) {
            (Op::GroupDecorate, [group, targets @ ..]) => {
                targets.iter().for_each(|&target| spread(*group, target, None))
            }
            (Op::GroupMemberDecorate, [group, pairs @ ..]) => {
                pairs.chunks_exact(2).for_each(|pair| spread(*group, pair[0], Some(pair[1])));
            }
            (op, &[target, second, ..]) => {
                index.entry(target).or_default().push(Applied { member: is_on_member(op).then_some(second), inst });
            }
            _ => {}
        }
    }
}

fn is_on_member(op: Op) -> bool {
    matches!(op, Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT)
}
