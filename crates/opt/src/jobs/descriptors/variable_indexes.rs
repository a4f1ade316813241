//! Replaces a variable index into an array of descriptors by a switch, with a case for each element.
//!
//! A descriptor cannot pass through a phi. So each instruction that takes one and gives a plain value is copied into
//! the cases, with all that leads to it from the array. The last element's case is the default. One round takes one
//! variable index from each such instruction, and rounds go on until none is left.

use kferry_ir::{Block, Function};
use kferry_spirv::spec::{SelectionControl, ShaderDebugInfo};

use super::{INLINE_FIRST, descriptors, obstacle};
use crate::jobs::prelude::*;

pub fn run(module: &mut Module) -> Outcome {
    let is_fixed_array =
        |variable: &Variable| is_array(module, variable.ty) && module.part_count(variable.ty).is_some();
    let arrays: FxHashSet<Id> =
        descriptors(module).into_iter().map(|found| found.0).filter(is_fixed_array).map(|found| found.id).collect();
    let mut outcome = Ok(());
    module.edit_functions(|module, function| {
        while outcome.is_ok() {
            let derived = find_derived(module, function, &arrays);
            if derived.is_empty() {
                break;
            }
            outcome = Round { module, derived, blocks: Vec::new(), position: Position::default() }.run(function);
        }
    });
    outcome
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
        if matches!(op, Op::Phi | Op::FunctionCall) || !is_logical && !is_handle(module, module.result_type(inst)) {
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

/// The instructions that say which scope and line the code is of. A new block must repeat them.
#[derive(Clone, Copy, Default)]
struct Position {
    scope: Option<Inst>,
    line: Option<Inst>,
}

impl Position {
    fn note(&mut self, module: &Module, inst: Inst) {
        use ShaderDebugInfo as D;
        let debug = module.extended(inst).filter(|found| found.0 == Set::DebugInfo).map(|found| D(found.1));
        match (module.op(inst), debug) {
            (_, Some(D::DebugScope | D::DebugNoScope)) => self.scope = Some(inst),
            (Op::Line | Op::NoLine, _) | (_, Some(D::DebugLine | D::DebugNoLine)) => self.line = Some(inst),
            _ => {}
        }
    }

    fn repeat(self, code: &mut Code) {
        for inst in self.scope.into_iter().chain(self.line) {
            code.copy(inst);
        }
    }
}

struct Round<'m> {
    module: &'m mut Module,
    derived: FxHashMap<Id, Choice>,
    /// The last is being filled.
    blocks: Vec<Block>,
    position: Position,
}

impl Round<'_> {
    fn run(mut self, function: &mut Function) -> Outcome {
        let mut last_labels = FxHashMap::default();
        for block in std::mem::take(&mut function.blocks) {
            let label = self.module.result(block.label);
            self.rewrite_block(block)?;
            last_labels.extend(self.blocks.last().map(|last| (label, self.module.result(last.label))));
        }
        function.blocks = self.blocks;
        for inst in function.code() {
            if self.module.op(inst) == Op::Phi {
                self.module.map_ids(inst, |id| last_labels.get(&id).copied().unwrap_or(id));
            }
        }
        // They were copied from until now.
        for inst in function.code() {
            let describes_one =
                is_mention(self.module, inst) && self.module.ids(inst).any(|id| self.derived.contains_key(&id));
            if describes_one || self.derived.contains_key(&self.module.result(inst)) {
                self.module.remove(inst);
            }
        }
        localize_sampled_images(self.module, function);
        self.module.sweep_function(function);
        Ok(())
    }

    fn choice_of(&self, inst: Inst) -> Option<Choice> {
        let is_end = !self.derived.contains_key(&self.module.result(inst)) && !is_mention(self.module, inst);
        self.module.ids(inst).find_map(|id| self.derived.get(&id).copied()).filter(|_| is_end)
    }

    fn code(&mut self) -> Code<'_> {
        let last = self.blocks.len() - 1;
        Code::new(self.module, &mut self.blocks[last].code)
    }

    fn open(&mut self, label: Id) {
        self.blocks.push(Block::new(self.module.create(Op::Label, 0, label, []), Vec::new()));
    }

    fn rewrite_block(&mut self, mut block: Block) -> Outcome {
        let loop_merge = self.module.merge_of(&block).filter(|&merge| self.module.op(merge) == Op::LoopMerge);
        let loop_merge = loop_merge.filter(|_| block.code.iter().any(|&inst| self.choice_of(inst).is_some()));
        let (start, code) = (start_of(self.module, &block), std::mem::take(&mut block.code));
        let header = self.module.result(block.label);
        self.blocks.push(block);
        self.position = Position::default();
        for (place, &inst) in code.iter().enumerate() {
            if let Some(merge) = loop_merge.filter(|_| place == start) {
                self.leave_header(header, merge);
            }
            self.position.note(self.module, inst);
            match self.choice_of(inst) {
                Some(choice) => self.switch(inst, choice)?,
                None if Some(inst) == loop_merge => {}
                None => self.code().put(inst),
            }
        }
        Ok(())
    }

    /// A loop's header keeps its phis and its merge, and its code goes to a new block.
    fn leave_header(&mut self, header: Id, merge: Inst) {
        let body = self.module.new_id();
        if self.module.operands(merge)[1] == header {
            self.module.set_operand(merge, 1, body);
        }
        self.code().put(merge);
        self.code().effect(Op::Branch, [Operand::Id(body)]);
        self.open(body);
        let position = self.position;
        position.repeat(&mut self.code());
    }

    fn switch(&mut self, user: Inst, choice: Choice) -> Outcome {
        let (id, ty) = (self.module.result(user), self.module.result_type(user));
        let (array, selector) =
            (self.module.operands(choice.chain)[0], self.module.operands(choice.chain)[choice.operand]);
        if matches!(self.module.op(user), Op::Phi | Op::ReturnValue) || is_handle(self.module, ty) {
            return Err(obstacle(self.module, "descriptor-use", array, user).with_advice(INLINE_FIRST));
        }
        if !(1..=limits::SWITCH_CASES).contains(&choice.count) {
            let message = format!("a switch on %{selector} would have over {} cases", limits::SWITCH_CASES);
            return Err(Diagnostic::error("too-large", message));
        }
        let labels: Vec<Id> = (0..choice.count).map(|_| self.module.new_id()).collect();
        let (merge, selector_type) = (self.module.new_id(), self.module.type_of(selector));
        let mut operands = vec![Operand::Id(selector), Operand::Id(labels[labels.len() - 1])];
        let literal_words = int_width(self.module, selector_type).div_ceil(32) as usize;
        for (&label, index) in labels[..labels.len() - 1].iter().zip(0..) {
            operands.extend(Operand::literals(&[index, 0][..literal_words]).chain([Operand::Id(label)]));
        }
        self.code().effect(Op::SelectionMerge, [Operand::Id(merge), Operand::Literal(SelectionControl::None.0)]);
        self.code().effect(Op::Switch, operands);

        let (steps, position) = (self.leading_to(user), self.position);
        let mut incoming = Vec::new();
        for (&label, index) in labels.iter().zip(0..) {
            self.open(label);
            let mut code = self.code();
            position.repeat(&mut code);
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
        self.open(merge);
        if id == 0 || self.module.ty(ty) == Type::Void {
            self.module.remove(user);
        } else {
            rewrite(self.module, user, Op::Phi, Operand::ids(&incoming));
            self.code().put(user);
        }
        position.repeat(&mut self.code());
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
                let operands = self.module.ids(inst).filter(|id| self.derived.contains_key(id));
                pending.extend(operands.filter_map(|id| Some((self.module.definition(id)?, false))));
            }
        }
        order
    }
}

/// An `OpSampledImage` must be in the block of its user, which may now be a later one.
fn localize_sampled_images(module: &mut Module, function: &mut Function) {
    for block in &mut function.blocks {
        let mut own = FxHashSet::default();
        for inst in std::mem::take(&mut block.code) {
            let mut code = Code::new(module, &mut block.code);
            let is_foreign = |id: &Id| code.made_by(*id).0 == Op::SampledImage && !own.contains(id);
            for id in code.ids(inst).filter(is_foreign).collect::<Vec<_>>() {
                if let Some(copy) = code.definition(id).map(|made| code.copy(made)) {
                    let new = code.result(copy);
                    redirect(&mut code, &[inst], id, new);
                }
            }
            own.insert(code.result(inst));
            code.put(inst);
        }
    }
}
