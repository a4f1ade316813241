//! Replaces a variable index into an array of descriptors by a switch, with a case for each element.
//!
//! A descriptor cannot pass through a phi. So each instruction that takes one and gives a plain value is copied into
//! the cases, with all that leads to it from the array. The last element's case is the default. One round takes one
//! variable index from each such instruction, and rounds go on until none is left.

use kferry_ir::{Block, Function};
use kferry_spirv::spec::SelectionControl;

use super::{INLINE_FIRST, descriptors, obstacle};
use crate::general::debug::Location;
use crate::general::editor::Editor;
use crate::general::flow::{rename_predecessors, repair_dominance, split_loop_headers};
use crate::jobs::prelude::*;

pub fn run(module: &mut Module) -> Outcome {
    let is_fixed_array =
        |variable: &Variable| is_array(module, variable.ty) && module.part_count(variable.ty).is_some();
    let arrays: FxHashSet<Id> =
        descriptors(module).into_iter().map(|found| found.0).filter(is_fixed_array).map(|found| found.id).collect();
    let mut outcome = Ok(());
    Editor::new(module).with_functions(|editor, functions| {
        outcome = functions.iter_mut().try_for_each(|function| replace_in(editor, function, &arrays));
    });
    outcome
}

fn replace_in(editor: &mut Editor, function: &mut Function, arrays: &FxHashSet<Id>) -> Outcome {
    loop {
        let derived = find_derived(editor, function, arrays);
        if derived.is_empty() {
            return Ok(());
        }
        Round { editor, derived, blocks: Vec::new(), location: Location::default() }.run(function)?;
        // A sampled image must be in the block of its user, which may now be a later one.
        repair_dominance(editor, function, editor.bound());
    }
}

/// The first variable index of a chain into descriptors.
#[derive(Clone, Copy)]
struct Choice {
    chain: Inst,
    operand: usize,
    count: u32,
}

/// The pointers and descriptors that depend on a variable index, each with one such index.
fn find_derived(module: &Module, function: &Function, arrays: &FxHashSet<Id>) -> FxHashMap<Id, Choice> {
    let (mut derived, mut inner_arrays) = (FxHashMap::default(), FxHashSet::default());
    for inst in function.code() {
        let (op, id) = (module.op(inst), module.result(inst));
        let is_logical = module.target(id).is_some_and(|target| target.0 != StorageClass::PhysicalStorageBuffer);
        if matches!(op, Op::Phi | Op::FunctionCall)
            || !is_logical && !module.holds_only_handles(module.result_type(inst))
        {
            continue;
        }
        let mut choice = module.ids(inst).find_map(|operand| derived.get(&operand).copied());
        let base = module.ids(inst).next().unwrap_or(0);
        if choice.is_none() && is_chain(op) && (arrays.contains(&base) || inner_arrays.contains(&base)) {
            let steps = steps(module, inst);
            let into_arrays = steps.iter().take_while(|step| is_array(module, step.whole));
            choice = into_arrays.clone().filter(|step| module.constant_bits(step.index).is_none()).find_map(|step| {
                Some(Choice { chain: inst, operand: step.operand, count: module.part_count(step.whole)? })
            });
            if into_arrays.count() == steps.len() {
                inner_arrays.insert(id);
            }
        }
        derived.extend(choice.map(|choice| (id, choice)));
    }
    derived
}

/// The index to choose by, if an instruction takes something derived and gives a plain value or none.
fn choice_of(module: &Module, derived: &FxHashMap<Id, Choice>, inst: Inst) -> Option<Choice> {
    let is_end = !derived.contains_key(&module.result(inst)) && !is_mention(module, inst);
    module.ids(inst).find_map(|id| derived.get(&id).copied()).filter(|_| is_end)
}

struct Round<'e, 'm> {
    editor: &'e mut Editor<'m>,
    derived: FxHashMap<Id, Choice>,
    /// The last is being filled.
    blocks: Vec<Block>,
    location: Location,
}

impl Round<'_, '_> {
    fn run(mut self, function: &mut Function) -> Outcome {
        split_loop_headers(self.editor, function, |editor, inst| choice_of(editor, &self.derived, inst).is_some());
        let mut last_labels = FxHashMap::default();
        for mut block in std::mem::take(&mut function.blocks) {
            let (label, code) = (self.editor.label(&block), std::mem::take(&mut block.code));
            self.blocks.push(block);
            self.location = Location::default();
            for inst in code {
                self.editor.follow_location(inst, &mut self.location);
                match choice_of(self.editor, &self.derived, inst) {
                    Some(choice) => self.switch(inst, choice)?,
                    None => self.code().put(inst),
                }
            }
            last_labels.extend(self.blocks.last().map(|last| (label, self.editor.label(last))));
        }
        function.blocks = self.blocks;
        rename_predecessors(self.editor, &function.blocks, &last_labels);
        // They were copied from until now.
        for inst in function.code() {
            let is_derived = |id| self.derived.contains_key(&id);
            if is_derived(self.editor.result(inst)) || self.editor.ids(inst).any(is_derived) {
                self.editor.remove(inst);
            }
        }
        self.editor.settle(function);
        Ok(())
    }

    fn code(&mut self) -> Code<'_> {
        let last = self.blocks.len() - 1;
        Code::new(self.editor, &mut self.blocks[last].code)
    }

    fn open(&mut self, label: Id, phi: Option<Inst>) {
        let code = phi.into_iter().chain(self.editor.restate(self.location)).collect();
        self.blocks.push(Block::new(self.editor.create(Op::Label, 0, label, []), code));
    }

    fn switch(&mut self, user: Inst, choice: Choice) -> Outcome {
        let (id, ty) = (self.editor.result(user), self.editor.result_type(user));
        let (array, selector) =
            (self.editor.operands(choice.chain)[0], self.editor.operands(choice.chain)[choice.operand]);
        if matches!(self.editor.op(user), Op::Phi | Op::ReturnValue) || self.editor.holds_only_handles(ty) {
            return Err(obstacle(self.editor, "descriptor-use", array, user).with_advice(INLINE_FIRST));
        }
        if !(1..=limits::SWITCH_CASES).contains(&choice.count) {
            let message = format!("a switch on %{selector} would have over {} cases", limits::SWITCH_CASES);
            return Err(Diagnostic::error("too-large", message));
        }
        let labels: Vec<Id> = (0..choice.count).map(|_| self.editor.new_id()).collect();
        let (merge, selector_type) = (self.editor.new_id(), self.editor.type_of(selector));
        let mut operands = vec![Operand::Id(selector), Operand::Id(labels[labels.len() - 1])];
        let literal_words = int_width(self.editor, selector_type).div_ceil(32) as usize;
        for (&label, index) in labels[..labels.len() - 1].iter().zip(0..) {
            operands.extend(Operand::literals(&[index, 0][..literal_words]).chain([Operand::Id(label)]));
        }
        self.code().effect(Op::SelectionMerge, [Operand::Id(merge), Operand::Literal(SelectionControl::None.0)]);
        self.code().effect(Op::Switch, operands);

        let steps = self.leading_to(user);
        let mut incoming = Vec::new();
        for (&label, index) in labels.iter().zip(0..) {
            self.open(label, None);
            let mut code = self.code();
            let mut copies = FxHashMap::default();
            for &step in &steps {
                let copy = code.copy(step);
                code.map_ids(copy, |id| copies.get(&id).copied().unwrap_or(id));
                if step == choice.chain {
                    let index = code.u32(index);
                    code.set_operand(copy, choice.operand, index);
                }
                copies.insert(code.result(step), code.result(copy));
            }
            code.effect(Op::Branch, [Operand::Id(merge)]);
            incoming.extend([copies[&id], label]);
        }
        let has_value = id != 0 && self.editor.ty(ty) != Type::Void;
        if has_value {
            self.editor.rewrite(user, Op::Phi, &incoming)
        } else {
            self.editor.remove(user)
        }
        self.open(merge, has_value.then_some(user));
        Ok(())
    }

    /// The derived instructions that `user` needs, each after its operands, and then itself.
    fn leading_to(&self, user: Inst) -> Vec<Inst> {
        let (mut order, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![(user, false)]);
        while let Some((inst, is_ready)) = pending.pop() {
            if is_ready {
                order.push(inst);
            } else if seen.insert(inst) {
                pending.push((inst, true));
                let operands = self.editor.ids(inst).filter(|id| self.derived.contains_key(id));
                pending.extend(operands.filter_map(|id| Some((self.editor.definition(id)?, false))));
            }
        }
        order
    }
}
