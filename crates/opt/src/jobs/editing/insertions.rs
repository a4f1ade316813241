//! New code is noted beside an instruction, and put in its place when the job is done.

use std::ops::{Deref, DerefMut};

use kferry_ir::Function;

use crate::jobs::prelude::*;

/// What goes before and after each instruction. That may itself be new, or removed.
#[derive(Default)]
pub struct Insertions(FxHashMap<Inst, [Vec<Inst>; 2]>);

impl Insertions {
    pub fn before<'a>(&'a mut self, module: &'a mut Module, inst: Inst) -> Code<'a> {
        Code::new(module, &mut self.0.entry(inst).or_default()[0])
    }

    pub fn after<'a>(&'a mut self, module: &'a mut Module, inst: Inst) -> Code<'a> {
        Code::new(module, &mut self.0.entry(inst).or_default()[1])
    }

    pub fn apply(mut self, module: &mut Module) {
        for function in &mut module.functions {
            self.splice(&mut function.head);
            function.blocks.iter_mut().for_each(|block| self.splice(&mut block.code));
        }
        if !self.0.is_empty() {
            self.splice(module.section_mut(Section::Globals));
        }
    }

    fn splice(&mut self, list: &mut Vec<Inst>) {
        if self.0.is_empty() {
            return;
        }
        let mut pending: Vec<Inst> = list.drain(..).rev().collect();
        while let Some(inst) = pending.pop() {
            match self.0.remove(&inst) {
                Some([before, after]) => pending.extend(before.into_iter().chain([inst]).chain(after).rev()),
                None => list.push(inst),
            }
        }
    }
}

/// The module, and a list that new instructions are added to.
pub struct Code<'a> {
    module: &'a mut Module,
    list: &'a mut Vec<Inst>,
}

impl<'a> Code<'a> {
    pub fn new(module: &'a mut Module, list: &'a mut Vec<Inst>) -> Self {
        Self { module, list }
    }

    pub fn put(&mut self, inst: Inst) {
        self.list.push(inst);
    }

    pub fn value_of(&mut self, op: Op, ty: Id, operands: impl IntoIterator<Item = Operand>) -> Id {
        let (inst, id) = self.module.create_value(op, ty, operands);
        self.put(inst);
        id
    }

    pub fn value(&mut self, op: Op, ty: Id, ids: &[Id]) -> Id {
        self.value_of(op, ty, Operand::ids(ids))
    }

    pub fn effect(&mut self, op: Op, operands: impl IntoIterator<Item = Operand>) -> Inst {
        let inst = self.module.create(op, 0, 0, operands);
        self.put(inst);
        inst
    }

    pub fn store(&mut self, pointer: Id, value: Id) -> Inst {
        self.effect(Op::Store, Operand::ids(&[pointer, value]))
    }

    pub fn glsl(&mut self, instruction: GlslStd450, ty: Id, ids: &[Id]) -> Id {
        let head = [Operand::Id(self.module.import("GLSL.std.450")), Operand::Literal(instruction.0)];
        self.value_of(Op::ExtInst, ty, head.into_iter().chain(Operand::ids(ids)))
    }

    pub fn extract(&mut self, composite: Id, index: u32) -> Id {
        let ty = self.part_type(self.type_of(composite), index).unwrap_or(0);
        self.value_of(Op::CompositeExtract, ty, [Operand::Id(composite), Operand::Literal(index)])
    }

    /// An integer at the width of another type.
    pub fn resize(&mut self, value: Id, ty: Id, is_signed: bool) -> Id {
        let width = int_width(self, ty);
        if int_width(self, self.type_of(value)) == width {
            return value;
        }
        let ty = self.int(width, is_signed);
        self.value(if is_signed { Op::SConvert } else { Op::UConvert }, ty, &[value])
    }

    /// A copy with a new result, if it has one, and the same decorations.
    pub fn copy(&mut self, inst: Inst) -> Inst {
        let old = self.result(inst);
        let new = if old == 0 { 0 } else { self.new_id() };
        let copy = self.module.duplicate(inst, new);
        self.module.copy_decorations(old, new, |_| true);
        self.put(copy);
        copy
    }

    /// Makes `inst` compute `value`, and keep its result. If `value` is the last one added, it is taken back.
    pub fn finish(self, inst: Inst, value: Id) {
        match self.list.pop_if(|last| self.module.result(*last) == value) {
            Some(last) => {
                let operands: Vec<Operand> = self.module.marked_operands(last).collect();
                self.module.reform(inst, self.module.op(last), operands);
                self.module.remove(last);
            }
            None => self.module.reform(inst, Op::CopyObject, [Operand::Id(value)]),
        }
    }
}

impl Deref for Code<'_> {
    type Target = Module;

    fn deref(&self) -> &Module {
        self.module
    }
}

impl DerefMut for Code<'_> {
    fn deref_mut(&mut self) -> &mut Module {
        self.module
    }
}

/// Puts `new` in place of `old` in these instructions.
pub fn redirect(module: &mut Module, users: &[Inst], old: Id, new: Id) {
    users.iter().for_each(|&user| module.map_ids(user, |id| if id == old { new } else { id }));
}

/// The code of all functions. A definition comes before its uses, other than those in phis.
pub fn all_code(module: &Module) -> Vec<Inst> {
    module.functions.iter().flat_map(Function::code).collect()
}

/// Where a block's phis and variables end.
pub fn start_of(module: &Module, block: &kferry_ir::Block) -> usize {
    block.code.iter().rposition(|&inst| matches!(module.op(inst), Op::Phi | Op::Variable)).map_or(0, |last| last + 1)
}
