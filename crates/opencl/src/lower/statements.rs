//! Control flow. A kernel's need not be structured, so only a loop with a hint states its merge.

use kferry_ir::{Id, Operand};
use kferry_spirv::spec::{LoopControl, Op};

use super::Lowering;
use super::objects::Location;
use crate::arithmetic::Binary;
use crate::limits::with_stack;
use crate::tree::{Expr, Label, Loop, Statement, Switch, Unroll};
use crate::types::Type;

/// The most that SPIR-V allows in one instruction.
const SWITCH_CASES: usize = 16_383;

impl Lowering<'_> {
    fn label(&mut self, label: Label) -> Id {
        if self.label_ids[label.0 as usize] == 0 {
            self.label_ids[label.0 as usize] = self.builder.new_id();
        }
        self.label_ids[label.0 as usize]
    }

    pub fn statement(&mut self, statement: &Statement) {
        with_stack(|| match statement {
            &Statement::Expression(expr) => {
                self.set_line(self.unit[expr].place);
                self.value(expr);
            }
            &Statement::Declare(variable) => {
                self.set_line(self.unit[variable].place);
                self.initialize(variable);
            }
            Statement::Block(statements) => statements.iter().for_each(|inner| self.statement(inner)),
            Statement::If(arms, otherwise) => self.if_statement(arms, otherwise.as_deref()),
            Statement::Loop(inner) => self.loop_statement(inner),
            Statement::Switch(inner) => self.switch(inner),
            &Statement::Label(label) => {
                let label = self.label(label);
                self.builder.begin_block(label);
            }
            &Statement::Goto(label, place) => {
                let label = self.label(label);
                self.set_line(place);
                self.builder.branch(label);
            }
            &Statement::Return(value, place) => {
                self.set_line(place);
                self.return_statement(value);
            }
        });
    }

    fn return_statement(&mut self, value: Option<Expr>) {
        match (value, self.result) {
            (Some(value), Some(result)) => self.assign(Location::Memory(result), value),
            (Some(expr), None) => {
                let value = self.value(expr);
                if !self.unit[expr].ty.is(Type::VOID) {
                    return self.builder.effect(Op::ReturnValue, &[value]);
                }
            }
            (None, _) => {}
        }
        self.builder.effect(Op::Return, &[]);
    }

    /// Goes on in a new block if the condition holds.
    fn continue_if(&mut self, condition: Expr, otherwise: Id) {
        let next = self.builder.new_id();
        self.set_line(self.unit[condition].place);
        self.branch_on(condition, [next, otherwise]);
        self.builder.begin_block(next);
    }

    fn if_statement(&mut self, arms: &[(Expr, Statement)], otherwise: Option<&Statement>) {
        let end = self.builder.new_id();
        for (index, (condition, body)) in arms.iter().enumerate() {
            let next = if index + 1 == arms.len() && otherwise.is_none() { end } else { self.builder.new_id() };
            self.continue_if(*condition, next);
            self.statement(body);
            self.builder.branch(end);
            self.builder.begin_block(next);
        }
        if let Some(otherwise) = otherwise {
            self.statement(otherwise);
            self.builder.begin_block(end);
        }
    }

    fn loop_statement(&mut self, &Loop { condition, tests_first, ref body, step, next, exit, unroll }: &Loop) {
        let (header, next, exit) = (self.builder.new_id(), self.label(next), self.label(exit));
        self.builder.begin_block(header);
        if let Some(unroll) = unroll {
            let control: &[u32] = match unroll {
                Unroll::By(1) => &[LoopControl::DontUnroll.0],
                Unroll::By(count) if self.has_later_hints() => &[LoopControl::PartialCount.0, count],
                _ => &[LoopControl::Unroll.0],
            };
            self.builder.effect_with(Op::LoopMerge, Operand::ids(&[exit, next]).chain(Operand::literals(control)));
            self.builder.begin_body();
        }
        if let Some(condition) = condition.filter(|_| tests_first) {
            self.continue_if(condition, exit);
        }
        self.statement(body);
        self.builder.begin_block(next);
        if let Some(step) = step {
            self.statement(&Statement::Expression(step));
        }
        match condition.filter(|_| !tests_first) {
            Some(condition) => {
                self.set_line(self.unit[condition].place);
                self.branch_on(condition, [header, exit]);
            }
            None => self.builder.branch(header),
        }
        self.builder.begin_block(exit);
    }

    fn switch(&mut self, switch: &Switch) {
        let ty = self.unit[switch.selector].ty;
        self.set_line(self.unit[switch.selector].place);
        let selector = self.value(switch.selector);
        for &(first, last, label) in switch.cases.iter().filter(|case| case.0 != case.1) {
            let (label, next) = (self.label(label), self.builder.new_id());
            let bounds = [(Binary::GreaterEqual, first), (Binary::LessEqual, last)].map(|(comparison, bound)| {
                let bound = self.constant(&[bound], ty);
                self.binary(comparison, [selector, bound], ty, Type::BOOL)
            });
            let is_within = self.binary(Binary::And, bounds, Type::BOOL, Type::BOOL);
            self.builder.effect(Op::BranchConditional, &[is_within, label, next]);
            self.builder.begin_block(next);
        }
        let words = self.unit.types.size(ty).unwrap_or(4) as usize / 4;
        let single: Vec<_> = switch.cases.iter().filter(|case| case.0 == case.1).collect();
        for cases in single.chunks(SWITCH_CASES) {
            let next = self.builder.new_id();
            let mut operands = vec![Operand::Id(selector), Operand::Id(next)];
            for &&(value, _, label) in cases {
                operands.extend(Operand::literals(&[value as u32, (value >> 32) as u32][..words]));
                operands.push(Operand::Id(self.label(label)));
            }
            self.builder.effect_with(Op::Switch, operands);
            self.builder.begin_block(next);
        }
        let (default, exit) = (self.label(switch.default), self.label(switch.exit));
        self.builder.branch(default);
        self.statement(&switch.body);
        self.builder.begin_block(exit);
    }
}
