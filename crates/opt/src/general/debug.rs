//! Keeps debug information true as code moves. It never keeps code alive, nor stops an optimization.

use kferry_ir::{Function, Id, Inst, Operand, Set};
use kferry_spirv::spec::{Op, ShaderDebugInfo as Debug};

use super::editor::Editor;

/// Where a `DebugDeclare` has its variable, and a `DebugValue` its value.
pub const SUBJECT: usize = 3;

/// The scope and the line that hold at some point of a block.
#[derive(Clone, Copy, Default)]
pub struct Location {
    pub scope: Option<Inst>,
    pub line: Option<Inst>,
}

impl Editor<'_> {
    #[inline]
    pub fn debug_kind(&self, inst: Inst) -> Option<Debug> {
        let extended = if self.facts.has_debug_info { self.extended(inst) } else { None };
        extended.filter(|extended| extended.0 == Set::DebugInfo).map(|extended| Debug(extended.1))
    }

    #[inline]
    pub fn is_debug(&self, inst: Inst) -> bool {
        matches!(self.op(inst), Op::Line | Op::NoLine) || self.debug_kind(inst).is_some()
    }

    /// Follows one instruction. Gives the earlier one that it overrides.
    #[inline]
    pub fn follow_location(&self, inst: Inst, location: &mut Location) -> Option<Inst> {
        match (self.op(inst), self.debug_kind(inst)) {
            (Op::Line | Op::NoLine, _) | (_, Some(Debug::DebugLine | Debug::DebugNoLine)) => {
                location.line.replace(inst)
            }
            (_, Some(Debug::DebugScope | Debug::DebugNoScope)) => location.scope.replace(inst),
            _ => None,
        }
    }

    /// Instructions that state a location again.
    pub fn restate(&mut self, location: Location) -> Vec<Inst> {
        self.copy_code(location.scope.into_iter().chain(location.line), &mut Default::default())
    }

    /// Drops the lines and scopes that no instruction stands under, and those that change nothing.
    pub fn drop_idle_locations(&mut self, function: &mut Function) {
        if !self.facts.has_lines {
            return;
        }
        for block in &function.blocks {
            let (mut idle, mut holding) = (Location::default(), Location::default());
            for &inst in &block.code {
                match self.follow_location(inst, &mut idle) {
                    // Core lines and those of the debug set do not end each other.
                    Some(earlier) if self.result_type(earlier) == self.result_type(inst) => self.remove(earlier),
                    _ if [idle.scope, idle.line].contains(&Some(inst)) => {}
                    _ => {
                        for stated in [idle.scope.take(), idle.line.take()].into_iter().flatten() {
                            let mut next = holding;
                            match self.follow_location(stated, &mut next) {
                                Some(held) if self.operands(held) == self.operands(stated) => self.remove(stated),
                                _ => holding = next,
                            }
                        }
                    }
                }
            }
        }
        self.settle(function);
    }

    /// Drops what speaks of a value or a variable that is gone, and a `DebugValue` that repeats the one before it.
    pub fn drop_stale_debug_values(&mut self, function: &mut Function) {
        for block in &mut function.blocks {
            let mut said: Option<Inst> = None;
            block.code.retain(|&inst| {
                let subject = || self.made_by(self.operands(inst).get(SUBJECT).copied().unwrap_or(0)).0;
                let is_kept = match self.debug_kind(inst) {
                    Some(Debug::DebugDeclare) => matches!(subject(), Op::Variable | Op::FunctionParameter),
                    Some(Debug::DebugValue) => {
                        subject() != Op::Nop && said.is_none_or(|said| self.operands(said) != self.operands(inst))
                    }
                    _ => true,
                };
                if is_kept {
                    said = Some(inst).filter(|&inst| self.debug_kind(inst) == Some(Debug::DebugValue));
                } else {
                    self.remove(inst);
                }
                is_kept
            });
        }
    }

    /// A `DebugValue` for what a `DebugDeclare` describes.
    pub fn debug_value(&mut self, declare: Inst, value: Id) -> Inst {
        let id = self.new_id();
        let copy = self.duplicate(declare, id);
        self.set_operand(copy, 1, Debug::DebugValue.0);
        self.set_operand(copy, SUBJECT, value);
        copy
    }

    /// A `DebugDeclare` for one part of what another describes. Only the shaders' set can say that.
    pub fn debug_declare_part(&mut self, declare: Inst, index: u32, part: Id) -> Option<Inst> {
        if !self.has_constants_for_literals(declare) {
            return None;
        }
        let mut operands: Vec<Operand> = self.marked_operands(declare).collect();
        operands[SUBJECT] = Operand::Id(part);
        operands.push(Operand::Id(self.u32(index)));
        let void = self.result_type(declare);
        Some(self.create_value(Op::ExtInst, void, operands).0)
    }

    /// Turns the description of a global variable into that of a local one, and gives its `DebugDeclare`.
    pub fn debug_localize(&mut self, description: Inst, variable: Id) -> Inst {
        let old: Vec<Operand> = self.marked_operands(description).collect();
        // From the name to the parent scope, and the flags.
        let kept = old[2..8].iter().chain(&old[10..11]).copied();
        self.set_operands(description, [old[0], Operand::Literal(Debug::DebugLocalVariable.0)].into_iter().chain(kept));
        let expression = self.debug_declaration(description, Debug::DebugExpression, &[]);
        let (void, local) = (self.result_type(description), self.result(description));
        let head = [old[0], Operand::Literal(Debug::DebugDeclare.0)];
        self.create_value(Op::ExtInst, void, head.into_iter().chain(Operand::ids(&[local, variable, expression]))).0
    }

    /// Makes a description say that its subject is gone. Gives the `DebugInfoNone`, which must stand before it.
    pub fn debug_forget(&mut self, description: Inst, subject: Id) -> Inst {
        let (void, set) = (self.result_type(description), self.operands(description)[0]);
        let (inst, none) =
            self.create_value(Op::ExtInst, void, [Operand::Id(set), Operand::Literal(Debug::DebugInfoNone.0)]);
        self.map_ids(description, |id| if id == subject { none } else { id });
        inst
    }

    /// Marks the scopes in a copy of a function's code as inlined at a call.
    pub fn debug_inline(&mut self, code: &[Inst], call: Location) {
        let is_scope = |editor: &Self, inst: Inst| editor.debug_kind(inst) == Some(Debug::DebugScope);
        let Some(scope) = call.scope.filter(|&scope| is_scope(self, scope)) else { return };
        let line = call.line.and_then(|line| match self.op(line) {
            Op::ExtInst => self.constant_bits(*self.operands(line).get(3)?).map(|bits| bits as u32),
            _ => self.operands(line).get(1).copied(),
        });
        let line = line.unwrap_or(0);
        let line =
            if self.has_constants_for_literals(scope) { Operand::Id(self.u32(line)) } else { Operand::Literal(line) };
        let operands: Vec<Operand> = [line].into_iter().chain(self.marked_operands(scope).skip(2)).collect();
        let site = self.debug_declaration(scope, Debug::DebugInlinedAt, &operands);
        for &inst in code {
            if is_scope(self, inst) {
                // Code that was inlined before has a chain of sites, and this one goes to its far end.
                let earlier = |&id: &Id| self.made_by(id).1.get(4).copied();
                let chain: Vec<Id> =
                    std::iter::successors(self.operands(inst).get(3).copied(), earlier).take(256).collect();
                let mut site = site;
                for link in chain.into_iter().rev().filter_map(|link| self.definition(link)).collect::<Vec<_>>() {
                    let operands: Vec<_> =
                        self.marked_operands(link).skip(2).take(2).chain([Operand::Id(site)]).collect();
                    site = self.debug_declaration(scope, Debug::DebugInlinedAt, &operands);
                }
                let operands: Vec<_> = self.marked_operands(inst).take(3).chain([Operand::Id(site)]).collect();
                self.set_operands(inst, operands);
            }
        }
    }

    /// A declaration in the same set as `like`.
    fn debug_declaration(&mut self, like: Inst, kind: Debug, arguments: &[Operand]) -> Id {
        let (void, head) = (self.result_type(like), [Operand::Id(self.operands(like)[0]), Operand::Literal(kind.0)]);
        self.declare(Op::ExtInst, void, &[&head, arguments].concat())
    }

    fn has_constants_for_literals(&self, inst: Inst) -> bool {
        self.definition(self.operands(inst)[0])
            .is_some_and(|import| self.string_at(import, 0).starts_with(b"NonSemantic."))
    }
}
