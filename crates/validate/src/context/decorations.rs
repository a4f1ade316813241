//! The decorations of each id and member, with groups expanded. Those given as strings are left out:
//! no rule is about them.

use kferry_base::Diagnostic;
use kferry_spirv::spec::{BuiltIn, Decoration, Op};
use kferry_spirv::{IdMap, Module};
use rustc_hash::FxHashMap;

use super::{Context, Inst, Ty};
use crate::limits::GROUP_EXPANSION;

/// One decoration of one id or member.
#[derive(Clone, Copy)]
pub struct Decor<'c> {
    pub target: u32,
    pub member: Option<u32>,
    pub kind: Decoration,
    pub parameters: &'c [u32],
    /// The index of the instruction that states it, for [`Context::at`].
    pub source: u32,
}

impl Decor<'_> {
    /// Its first parameter, or 0.
    pub fn value(&self) -> u32 {
        self.parameters.first().copied().unwrap_or(0)
    }
}

pub(super) struct Table<'c> {
    /// By target, then member, then in the module's order.
    all: Vec<Decor<'c>>,
    ranges: IdMap<[u32; 2]>,
}

impl<'c> Table<'c> {
    pub fn new(module: &'c Module<'c>) -> Result<Self, Diagnostic> {
        let (mut all, mut applications) = (Vec::new(), Vec::new());
        for instruction in module.instructions().take_while(|instruction| instruction.opcode() != Op::Function) {
            let words = instruction.words();
            let (member, rest) = match instruction.opcode() {
                Op::Decorate | Op::DecorateId => (None, &words[2..]),
                Op::MemberDecorate | Op::MemberDecorateIdEXT => (Some(words[2]), &words[3..]),
                Op::GroupDecorate => {
                    applications.extend(words[2..].iter().map(|&target| (words[1], target, None)));
                    continue;
                }
                Op::GroupMemberDecorate => {
                    applications.extend(words[2..].chunks_exact(2).map(|pair| (words[1], pair[0], Some(pair[1]))));
                    continue;
                }
                _ => continue,
            };
            let (kind, source) = (Decoration(rest[0]), instruction.index() as u32);
            all.push(Decor { target: words[1], member, kind, parameters: &rest[1..], source });
        }
        if !applications.is_empty() {
            let mut groups: FxHashMap<u32, Vec<Decor>> = FxHashMap::default();
            all.iter().for_each(|decor| groups.entry(decor.target).or_default().push(*decor));
            for (group, target, member) in applications {
                all.extend(groups.get(&group).into_iter().flatten().map(|decor| Decor { target, member, ..*decor }));
                if all.len() > module.words().len() + GROUP_EXPANSION {
                    let message = format!("decoration groups apply more than {GROUP_EXPANSION} decorations");
                    return Err(Diagnostic::error("too-large", message));
                }
            }
        }
        all.sort_by_key(|decor| (decor.target, decor.member));
        let (mut ranges, mut start) = (IdMap::new(module.words().len()), 0);
        for run in all.chunk_by(|a, b| a.target == b.target) {
            *ranges.slot(run[0].target) = [start, start + run.len() as u32];
            start += run.len() as u32;
        }
        Ok(Self { all, ranges })
    }
}

impl<'c> Context<'c> {
    /// By target, then member. A decoration group is a target too.
    pub fn all_decorations(&self) -> &[Decor<'c>] {
        &self.decorations.all
    }

    /// Those of the id, and then those of its members.
    #[inline]
    pub fn decorations(&self, id: u32) -> &[Decor<'c>] {
        let [start, end] = self.decorations.ranges.get(id);
        &self.decorations.all[start as usize..end as usize]
    }

    /// Those of one member, or with `None` those of the id itself.
    pub fn decorations_at(&self, id: u32, member: Option<u32>) -> &[Decor<'c>] {
        let all = self.decorations(id);
        &all[all.partition_point(|decor| decor.member < member)..all.partition_point(|decor| decor.member <= member)]
    }

    /// One of the id itself, not of a member.
    pub fn decoration(&self, id: u32, kind: Decoration) -> Option<&Decor<'c>> {
        self.decorations(id).iter().take_while(|decor| decor.member.is_none()).find(|decor| decor.kind == kind)
    }
}

impl<'c> Inst<'c> {
    pub fn decoration(self, kind: Decoration) -> Option<&'c Decor<'c>> {
        self.cx.decoration(self.id(), kind)
    }

    pub fn is_decorated(self, kind: Decoration) -> bool {
        self.decoration(kind).is_some()
    }

    /// The descriptor heap that a variable is, if it is one.
    pub fn heap(self) -> Option<BuiltIn> {
        let built_in = BuiltIn(self.decoration(Decoration::BuiltIn)?.value());
        matches!(built_in, BuiltIn::SamplerHeapEXT | BuiltIn::ResourceHeapEXT).then_some(built_in)
    }
}

impl<'c> Ty<'c> {
    pub fn decoration(self, kind: Decoration) -> Option<&'c Decor<'c>> {
        self.cx.decoration(self.id(), kind)
    }

    pub fn is_decorated(self, kind: Decoration) -> bool {
        self.decoration(kind).is_some()
    }

    /// A structure with `Block` or `BufferBlock`.
    pub fn is_block(self) -> bool {
        self.is_struct() && (self.is_decorated(Decoration::Block) || self.is_decorated(Decoration::BufferBlock))
    }

    pub fn is_block_array(self) -> bool {
        self.is_array() && self.element().is_block()
    }

    pub fn member_decoration(self, member: usize, kind: Decoration) -> Option<&'c Decor<'c>> {
        self.cx.decorations_at(self.id(), Some(member as u32)).iter().find(|decor| decor.kind == kind)
    }
}
