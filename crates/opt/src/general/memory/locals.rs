//! A function's variables, each with all that touches it.

use kferry_ir::{Function, Id, Inst};
use kferry_spirv::spec::{Op, ShaderDebugInfo as Debug};
use smallvec::SmallVec;

use crate::general::debug::SUBJECT;
use crate::general::editor::Editor;

pub struct Local {
    pub variable: Inst,
    pub id: Id,
    pub pointee: Id,
    /// Something else than what is listed here has its address.
    pub escapes: bool,
    /// At any depth, each after its base.
    pub chains: SmallVec<[Inst; 4]>,
    /// Loads and stores of it and of its parts in the function's order, with the places of their blocks.
    pub accesses: SmallVec<[(Inst, u32); 4]>,
    pub declares: Vec<Inst>,
    /// The marks of its lifetime, and the casts that they take.
    pub marks: Vec<Inst>,
}

pub struct Locals {
    pub all: Vec<Local>,
    /// The first one's number in [`Editor::owners`].
    first: u32,
}

impl Local {
    pub fn initializer(&self, editor: &Editor) -> Option<Id> {
        editor.operands(self.variable).get(1).copied()
    }

    /// Removes the variable itself, and what only speaks of it.
    pub fn remove(&self, editor: &mut Editor) {
        [&self.variable].into_iter().chain(&self.declares).chain(&self.marks).for_each(|&inst| editor.remove(inst));
    }
}

impl Locals {
    pub fn new(editor: &mut Editor, function: &Function) -> Self {
        let mut locals = Self { all: Vec::new(), first: editor.owner_count };
        for &variable in &function.blocks[0].code {
            let id = editor.result(variable);
            if let Some((_, pointee)) = editor.target(id).filter(|_| editor.op(variable) == Op::Variable) {
                *editor.owners.slot(id) = editor.owner_count;
                editor.owner_count += 1;
                let (escapes, (chains, accesses, declares, marks)) =
                    (editor.may_be_volatile(Some(id)), Default::default());
                locals.all.push(Local { variable, id, pointee, escapes, chains, accesses, declares, marks });
            }
        }
        if locals.all.is_empty() {
            return locals;
        }
        // A phi may use a pointer that is made further on.
        let mut phis = Vec::new();
        for (block, place) in function.blocks.iter().zip(0..) {
            for &inst in &block.code {
                if editor.op(inst) == Op::Phi {
                    phis.push(inst);
                } else if editor.operands(inst).iter().any(|&word| locals.owner(editor, word).is_some()) {
                    locals.note(editor, inst, place);
                }
            }
        }
        phis.into_iter().flat_map(|phi| editor.ids(phi)).for_each(|id| locals.escape(editor, id));
        locals
    }

    /// The place in [`Self::all`] of the variable that a pointer leads into. Only the latest `Locals` can tell.
    #[inline]
    pub fn owner(&self, editor: &Editor, pointer: Id) -> Option<u32> {
        editor.owners.get(pointer).checked_sub(self.first)
    }

    #[inline]
    fn escape(&mut self, editor: &Editor, pointer: Id) {
        if let Some(owner) = self.owner(editor, pointer) {
            self.all[owner as usize].escapes = true;
        }
    }

    fn note(&mut self, editor: &mut Editor, inst: Inst, place: u32) {
        let (op, operands) = (editor.op(inst), editor.operands(inst));
        let kind = editor.debug_kind(inst);
        let first = operands.get(if kind.is_some() { SUBJECT } else { 0 }).copied().unwrap_or(0);
        let takes_pointer_first =
            matches!(op, Op::Load | Op::Store | Op::Bitcast | Op::LifetimeStart | Op::LifetimeStop)
                || (kind == Some(Debug::DebugDeclare) || editor.chain(editor.result(inst)).is_some());
        if !takes_pointer_first {
            return editor.ids(inst).filter(|_| kind.is_none()).for_each(|id| self.escape(editor, id));
        }
        if op == Op::Store {
            self.escape(editor, operands[1]);
        }
        let Some(owner) = self.owner(editor, first) else { return };
        let local = &mut self.all[owner as usize];
        match op {
            Op::LifetimeStart | Op::LifetimeStop => local.marks.push(inst),
            Op::ExtInst => local.declares.push(inst),
            _ if editor.made_by(first).0 == Op::Bitcast => local.escapes = true,
            Op::Load | Op::Store => {
                // With `--relax-struct-store`, a store may convert between structures. Before legalization, HLSL
                // stores an image whatever its format, and means that very image.
                let stored = (op == Op::Store).then(|| editor.type_of(operands[1]));
                let converts = stored
                    .is_some_and(|ty| editor.target(first).is_some_and(|to| to.1 != ty) && !editor.is_reference(ty));
                local.escapes |= converts || !editor.is_plain_access(inst);
                local.accesses.push((inst, place));
            }
            _ => {
                if op == Op::Bitcast {
                    local.marks.push(inst)
                } else {
                    local.chains.push(inst)
                }
                let pointer = editor.result(inst);
                *editor.owners.slot(pointer) = self.first + owner;
            }
        }
    }
}
