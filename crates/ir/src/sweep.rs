//! Takes removed instructions out of their lists.

use kferry_spirv::spec::Op;

use crate::{Function, Id, Inst, Module, Operand};

impl Module {
    /// Drops what was removed, with its names, its decorations and its places in interfaces. A function
    /// goes if its `OpFunction` was removed, and a block if its label was.
    pub fn sweep(&mut self) {
        let mut functions = std::mem::take(&mut self.functions);
        functions.retain_mut(|function| self.sweep_function(function));
        self.functions = functions;
        for section in 0..self.sections.len() {
            let mut list = std::mem::take(&mut self.sections[section]);
            list.retain(|&inst| {
                self.forget_undefined(inst);
                self.op(inst) != Op::Nop
            });
            self.sections[section] = list;
        }
    }

    /// [`Self::sweep`] for one function. Gives whether the function itself is left.
    fn sweep_function(&mut self, function: &mut Function) -> bool {
        let is_left = self.op(function.definition) != Op::Nop;
        for list in [&mut function.lead, &mut function.head] {
            self.sweep_list(list, is_left);
        }
        function.blocks.retain_mut(|block| {
            if !is_left {
                self.remove(block.label);
            }
            let is_left = self.op(block.label) != Op::Nop;
            self.sweep_list(&mut block.code, is_left);
            self.sweep_list(&mut block.trail, is_left);
            is_left
        });
        is_left
    }

    fn sweep_list(&mut self, list: &mut Vec<Inst>, is_left: bool) {
        if !is_left {
            list.iter().for_each(|&inst| self.remove(inst));
        }
        list.retain(|&inst| self.op(inst) != Op::Nop);
    }

    fn forget_undefined(&mut self, inst: Inst) {
        let is_gone = |id: Id| self.definition(id).is_none();
        let op = self.op(inst);
        let subject = match (op, self.operands(inst)) {
            (Op::TypeForwardPointer | Op::ExecutionMode | Op::ExecutionModeId, &[subject, ..]) => Some(subject),
            _ => self.described_by(inst),
        };
        if subject.is_some_and(is_gone) {
            self.remove(inst);
        } else if matches!(op, Op::EntryPoint | Op::GroupDecorate | Op::GroupMemberDecorate)
            && self.ids(inst).any(is_gone)
        {
            let operands: Vec<Operand> = self.marked_operands(inst).collect();
            let entries = operands[1..].chunks(if op == Op::GroupMemberDecorate { 2 } else { 1 });
            let kept = entries.filter(|entry| !matches!(entry[0], Operand::Id(id) if is_gone(id)));
            let kept: Vec<Operand> = [operands[0]].into_iter().chain(kept.flatten().copied()).collect();
            self.set_operands(inst, kept);
        }
    }
}
