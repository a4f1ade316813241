//! The loops that can be copied whole: a shader's innermost ones, with one way in and a merge block of their own.

use std::ops::Range;

use kferry_ir::{Block, Flow, Function, Id, Inst};
use kferry_spirv::spec::Op;
use rustc_hash::FxHashMap;

use super::{Structure, flatten, into_blocks};
use crate::general::editor::Editor;

/// Blocks are named by their places.
pub struct WholeLoop {
    /// The block before the header.
    pub entry: u32,
    pub latch: u32,
    /// From the header up to the merge block.
    pub places: Range<u32>,
}

pub fn whole_loops(editor: &Editor, function: &Function, flow: &Flow) -> Vec<WholeLoop> {
    let structure = Structure::new(editor, function, flow);
    let is_named = structure.named_blocks();
    let whole = |header: u32| {
        let places = header..structure.header(header).filter(|found| found.continue_target.is_some())?.merge;
        let &[entry, latch] = flow.predecessors.successors(header) else { return None };
        let exits = flow.predecessors.successors(places.end);
        let stays = |place| flow.successors.successors(place).iter().all(|next| (header..=places.end).contains(next));
        let is_whole = !is_named[header as usize]
            && places.clone().skip(1).all(|place| structure.continue_target(place).is_none())
            && places.clone().all(stays)
            && entry < header
            && !exits.is_empty()
            && exits.iter().all(|exit| places.contains(exit));
        is_whole.then_some(WholeLoop { entry, latch, places })
    };
    (0..function.blocks.len() as u32).filter(|_| editor.facts.is_shader).filter_map(whole).collect()
}

impl WholeLoop {
    /// The header is the first.
    pub fn blocks<'f>(&self, function: &'f Function) -> &'f [Block] {
        &function.blocks[self.places.start as usize..self.places.end as usize]
    }

    pub fn merge<'f>(&self, function: &'f Function) -> &'f Block {
        &function.blocks[self.places.end as usize]
    }

    pub fn size(&self, function: &Function) -> usize {
        self.blocks(function).iter().map(|block| block.code.len()).sum()
    }

    /// The last block of the copy is a merge block for it, which has copies of `phis` and branches to `next`.
    pub fn copy(
        &self,
        editor: &mut Editor,
        function: &Function,
        phis: &[Inst],
        next: Id,
        ids: &mut FxHashMap<Id, Id>,
    ) -> Vec<Block> {
        let code = flatten(self.blocks(function)).chain([self.merge(function).label]).chain(phis.iter().copied());
        let mut code = editor.copy_code(code, ids);
        code.push(editor.instruction(Op::Branch, &[next]));
        into_blocks(editor, code)
    }

    /// Makes the block before the loop branch to another one.
    pub fn enter_at(&self, editor: &mut Editor, function: &Function, label: Id) {
        let header = editor.label(&self.blocks(function)[0]);
        editor.map_ids(function.blocks[self.entry as usize].terminator(), |id| if id == header { label } else { id });
    }
}
