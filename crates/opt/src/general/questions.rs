//! What passes ask about types, instructions and blocks.

use kferry_ir::{Block, Effect, Id, Inst, Module};
use kferry_spirv::spec::{Decoration, Op};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::editor::Editor;
use super::facts::is_modifier;

impl Editor<'_> {
    /// Whether an instruction does no harm on operands that the program would never have given it.
    pub fn can_speculate(&self, inst: Inst) -> bool {
        let is_promise =
            |(_, stated)| matches!(self.stated_by(stated).0, Decoration::NoSignedWrap | Decoration::NoUnsignedWrap);
        self.effect(inst) == Effect::Pure && !self.decorations(self.result(inst)).any(is_promise)
    }

    /// Section 2.16.1: a sampled image, and a shader's load of an image or a sampler, are used where they are made.
    pub fn stays_in_its_block(&self, inst: Inst) -> bool {
        match self.op(inst) {
            Op::Load if self.facts.is_shader && self.facts.has_images => {
                matches!(self.made_by(self.result_type(inst)).0, Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage)
            }
            op => op == Op::SampledImage,
        }
    }

    /// Whether a decoration changes what the instruction of this id computes.
    #[inline]
    pub fn is_modified(&self, id: Id) -> bool {
        self.facts.has_modifiers && self.decorations(id).any(|(_, inst)| is_modifier(self.stated_by(inst).0))
    }

    #[inline]
    pub fn is_storage_only(&self, ty: Id) -> bool {
        self.facts.has_storage_only && Module::is_storage_only(self, ty)
    }

    /// Whether a type is, or has at any depth, one that `is_wanted` takes. It does not look behind pointers.
    pub fn holds(&self, ty: Id, is_wanted: impl Fn(Id) -> bool) -> bool {
        let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
        while let Some(ty) = pending.pop() {
            let parts = match self.made_by(ty) {
                _ if is_wanted(ty) => return true,
                (Op::TypeStruct, members) => members,
                (Op::TypeArray | Op::TypeRuntimeArray, operands) => &operands[..1],
                _ => &[],
            };
            pending.extend(parts.iter().filter(|&&part| seen.insert(part)));
        }
        false
    }

    /// The type of the part that a path of indexes leads to.
    pub fn type_at(&self, whole: Id, path: &[u32]) -> Option<Id> {
        path.iter().try_fold(whole, |ty, &index| self.part_type(ty, index))
    }

    pub fn label(&self, block: &Block) -> Id {
        self.result(block.label)
    }

    #[inline]
    pub fn phis(&self, block: &Block) -> SmallVec<[Inst; 8]> {
        match self.phi_count(block) {
            0 => SmallVec::new(),
            count => block.code[..count].iter().copied().filter(|&inst| self.op(inst) == Op::Phi).collect(),
        }
    }

    /// How many instructions there are up to the last phi. Lines may stand among them.
    #[inline]
    pub fn phi_count(&self, block: &Block) -> usize {
        let may_lead = |&&inst: &&Inst| matches!(self.op(inst), Op::Phi | Op::Nop) || self.is_debug(inst);
        let lead = &block.code[..block.code.iter().take_while(may_lead).count()];
        lead.iter().rposition(|&inst| self.op(inst) == Op::Phi).map_or(0, |last| last + 1)
    }
}
