//! Decorations that may not be repeated, or not stand together.

use std::fmt;

use rustc_hash::FxHashSet;

use crate::prelude::{Decoration as D, *};

const EXCLUSIVE: &[[Decoration; 2]] = &[
    [D::Block, D::BufferBlock],
    [D::RowMajor, D::ColMajor],
    [D::Restrict, D::Aliased],
    [D::RestrictPointer, D::AliasedPointer],
    [D::Offset, D::OffsetIdEXT],
    [D::FPFastMathMode, D::NoContraction],
];

pub fn check(cx: &Context) {
    let mut seen = FxHashSet::default();
    let runs = cx.all_decorations().chunk_by(|a, b| (a.target, a.member) == (b.target, b.member));
    for run in runs.filter(|run| run.len() > 1) {
        seen.clear();
        for decor in run {
            let site = cx.at(decor.source as usize);
            // As in spirv-val, what comes from a group or through OpDecorateId does not count.
            if site.word(1) == decor.target
                && matches!(site.op(), Op::Decorate | Op::MemberDecorate | Op::MemberDecorateIdEXT)
            {
                cx.report(joins(site, decor, &mut seen));
            }
        }
    }
}

fn joins<'c>(site: Inst<'c>, decor: &'c Decor<'c>, seen: &mut FxHashSet<u32>) -> Check {
    let (kind, place) = (decor.kind, Subject(site.cx, decor));
    let may_repeat = matches!(kind, D::FuncParamAttr | D::UserSemantic);
    ensure!(site, seen.insert(kind.0) || may_repeat, "decoration-repeat", "{place} has {} twice", kind.name());
    for [a, b] in EXCLUSIVE.iter().filter(|pair| pair.contains(&kind)) {
        let has_both = seen.contains(&a.0) && seen.contains(&b.0);
        ensure!(site, !has_both, "decoration-conflict", "{place} has both {} and {}", a.name(), b.name());
    }
    Ok(())
}

/// "%x", or "member 2 of %x".
pub struct Subject<'c>(pub &'c Context<'c>, pub &'c Decor<'c>);

impl fmt::Display for Subject<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let target = self.0.def(self.1.target);
        match self.1.member {
            Some(member) => write!(formatter, "member {member} of {target}"),
            None => target.fmt(formatter),
        }
    }
}
