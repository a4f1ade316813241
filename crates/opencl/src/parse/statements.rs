//! Statements, and what a function's body knows while they are read.

use std::collections::BTreeMap;
use std::ops::Range;

use kferry_builtins::Scalar;
use kferry_lex::Kind;
use kferry_lex::preprocess::{Place, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::attributes::Attributes;
use crate::arithmetic::{from_integer, integer};
use crate::front::{Checked, Failed, Front};
use crate::tree::{Expr, Func, Label, Loop, Node, Statement, Switch, Unroll};
use crate::types::Type;
use crate::words::Word;

pub struct Body {
    pub function: Func,
    break_to: Option<Label>,
    continue_to: Option<Label>,
    cases: Option<Cases>,
    /// Each with the token that defines it.
    labels: FxHashMap<Symbol, (Label, Option<usize>)>,
    /// By their tokens.
    gotos: Vec<usize>,
    /// The tokens of each statement expression.
    enclosures: Vec<Range<usize>>,
    /// The numbers of the labels that a `break` goes to.
    broken_to: FxHashSet<u32>,
    is_reachable: bool,
}

struct Cases {
    ty: Scalar,
    /// By their first values.
    ranges: BTreeMap<i128, (i128, Label, Place)>,
    default: Option<(Label, Place)>,
}

impl Body {
    pub fn new(function: Func) -> Self {
        Self {
            function,
            break_to: None,
            continue_to: None,
            cases: None,
            labels: FxHashMap::default(),
            gotos: Vec::new(),
            enclosures: Vec::new(),
            broken_to: FxHashSet::default(),
            is_reachable: true,
        }
    }

    pub fn is_in_switch(&self) -> bool {
        self.cases.is_some()
    }
}

impl Front<'_> {
    fn body(&mut self) -> &mut Body {
        self.body.as_mut().expect("statements are read only in a function")
    }

    fn new_label(&mut self) -> Label {
        self.unit.label_count += 1;
        Label(self.unit.label_count - 1)
    }

    /// Checks the `goto`s, and says whether the end can be reached.
    pub(super) fn finish_body(&mut self) -> Option<bool> {
        let body = self.body.take()?;
        self.unit[body.function].has_goto = !body.gotos.is_empty();
        for at in body.gotos {
            let token = self.tokens[at];
            match body.labels[&token.symbol].1 {
                None => self.complain(
                    token.place,
                    "undeclared",
                    format!("there is no label `{}`", self.unit.text(token.symbol)),
                ),
                Some(label)
                    if body.enclosures.iter().any(|tokens| tokens.contains(&label) && !tokens.contains(&at)) =>
                {
                    self.complain(token.place, "jump", "this jumps into a statement expression");
                }
                Some(_) => {}
            }
        }
        Some(body.is_reachable)
    }

    /// In the scope that is open.
    pub(super) fn braced_statements(&mut self) -> Checked<Vec<Statement>> {
        let (open, contracts) = (self.next().place, self.pragmas.contracts);
        let mut statements = Vec::new();
        while !matches!(self.kind(), Kind::CloseBrace | Kind::End) {
            self.recovering(|front| front.block_item(&mut statements));
        }
        self.apply_pragmas();
        self.pragmas.contracts = contracts;
        self.close_brace(open).map(|()| statements)
    }

    pub(super) fn statement_expression(&mut self) -> Checked {
        let (start, place) = (self.at, self.place());
        if self.body.is_none() {
            return self.fail(place, "syntax", "a statement expression can stand only in a function");
        }
        let cases = self.body().cases.take();
        let statements = self.scoped(Self::braced_statements);
        let (end, body) = (self.at, self.body());
        (body.cases, body.is_reachable) = (cases, true);
        body.enclosures.push(start..end);
        let mut statements = statements?;
        let value = match statements.pop_if(|last| matches!(last, Statement::Expression(_))) {
            Some(Statement::Expression(value)) => Some(value),
            _ => None,
        };
        self.unit.blocks.push(Statement::Block(statements));
        let ty = value.map_or(Type::VOID, |value| self.ty(value));
        Ok(self.effect(Node::Block(self.unit.blocks.len() as u32 - 1, value), ty, place))
    }

    /// The body of an `if`, a loop or a `switch`.
    fn inner_statement(&mut self) -> Checked<Statement> {
        let mut statements = Vec::new();
        self.nested(|front| front.scoped(|front| Ok(front.recovering(|front| front.block_item(&mut statements)))))?;
        match statements.len() {
            _ if self.has_given_up => Err(Failed),
            1 => Ok(statements.remove(0)),
            _ => Ok(Statement::Block(statements)),
        }
    }

    fn block_item(&mut self, statements: &mut Vec<Statement>) -> Checked<()> {
        let mut unroll = self.apply_pragmas();
        while let Some(label) = self.label()? {
            statements.push(Statement::Label(label));
            self.body().is_reachable = true;
            unroll = self.apply_pragmas();
            if self.kind() == Kind::CloseBrace {
                return Ok(());
            }
        }
        while self.eat_word(Word::Extension) {}
        if self.word() == Some(Word::Attribute) {
            let (start, mut attributes) = (self.at, Attributes::default());
            self.attributes(&mut attributes)?;
            unroll = attributes.unroll.or(unroll);
            if self.starts_declaration() {
                self.at = start;
            }
        }
        if self.starts_declaration() {
            return self.declaration(statements);
        }
        statements.push(self.statement(unroll)?);
        Ok(())
    }

    fn label(&mut self) -> Checked<Option<Label>> {
        let (token, at) = (self.peek(0), self.at);
        let label = match self.word() {
            Some(word @ (Word::Case | Word::Default)) => self.case(word == Word::Default)?,
            None if token.kind == Kind::Identifier && self.peek(1).kind == Kind::Colon => {
                self.at += 1;
                let (label, defined_at) = self.named_label(token.symbol);
                let (label, earlier) = (*label, defined_at.replace(at));
                if let Some(earlier) = earlier {
                    return self.fail_against(
                        token.place,
                        self.tokens[earlier].place,
                        "redefinition",
                        "this label is defined twice".into(),
                    );
                }
                label
            }
            _ => return Ok(None),
        };
        self.expect(Kind::Colon).map(|()| Some(label))
    }

    fn named_label(&mut self, name: Symbol) -> &mut (Label, Option<usize>) {
        let new = self.new_label();
        self.body().labels.entry(name).or_insert((new, None))
    }

    fn case(&mut self, is_default: bool) -> Checked<Label> {
        let (place, label) = (self.next().place, self.new_label());
        let first = if is_default { 0 } else { self.integer("a case")? };
        let last = if self.eat(Kind::Ellipsis) { self.integer("a case")? } else { first };
        let Some(cases) = &mut self.body().cases else { return self.fail(place, "jump", "this is not in a `switch`") };
        let [first, last] = [first, last].map(|value| integer(cases.ty, from_integer(cases.ty, value)));
        let earlier = match cases.ranges.range(..=last).next_back() {
            _ if is_default => cases.default.replace((label, place)).map(|earlier| earlier.1),
            _ if last < first => None,
            Some((_, &(end, _, earlier))) if end >= first => Some(earlier),
            _ => cases.ranges.insert(first, (last, label, place)).map(|earlier| earlier.2),
        };
        earlier.map_or(Ok(label), |earlier| {
            self.fail_against(place, earlier, "redefinition", "the `switch` has this case twice".into())
        })
    }

    fn statement(&mut self, unroll: Option<Unroll>) -> Checked<Statement> {
        match (self.kind(), self.word()) {
            (Kind::OpenBrace, _) => self.nested(|front| front.scoped(Self::braced_statements)).map(Statement::Block),
            (Kind::Semicolon, _) => self.semicolon().map(|()| Statement::EMPTY),
            (_, Some(Word::If)) => self.if_statement(),
            (_, Some(word @ (Word::For | Word::While | Word::Do))) => {
                self.scoped(|front| front.loop_statement(word, unroll))
            }
            (_, Some(Word::Switch)) => self.switch_statement(),
            (_, Some(word @ (Word::Goto | Word::Break | Word::Continue | Word::Return))) => {
                let jump = self.jump(word)?;
                self.body().is_reachable = false;
                self.semicolon().map(|()| jump)
            }
            _ => {
                let value = self.discarded_expression()?;
                self.body().is_reachable &= match self.unit[value].kind {
                    Node::Call(callee, _) => !self.unit[callee].attributes.never_returns,
                    kind => !matches!(kind, Node::Unreachable),
                };
                self.semicolon().map(|()| Statement::Expression(value))
            }
        }
    }

    fn discarded_expression(&mut self) -> Checked {
        self.expression().and_then(|expr| self.value(expr))
    }

    fn jump(&mut self, word: Word) -> Checked<Statement> {
        let token = self.next();
        let target = match word {
            Word::Return => {
                let value = if self.kind() == Kind::Semicolon { None } else { Some(self.expression()?) };
                let function = self.body().function;
                return self.returned(function, value, token.place).map(|value| Statement::Return(value, token.place));
            }
            Word::Goto => {
                let (at, name) = (self.at, self.name()?);
                self.body().gotos.push(at);
                Some(self.named_label(name).0)
            }
            Word::Break => {
                let body = self.body();
                body.broken_to.extend(body.break_to.map(|label| label.0));
                body.break_to
            }
            _ => self.body().continue_to,
        };
        match target {
            Some(label) => Ok(Statement::Goto(label, token.place)),
            None => self.fail(token.place, "jump", format!("this `{}` is not in a loop", self.unit.text(token.symbol))),
        }
    }

    fn truth_expression(&mut self) -> Checked {
        self.expression().and_then(|expr| self.truth(expr))
    }

    /// After an error it gives a stand-in, so that the body is still checked.
    fn condition(&mut self) -> Checked {
        let place = self.place();
        let condition = self.parenthesized(Self::truth_expression)?;
        Ok(condition.unwrap_or_else(|| self.node(Node::Held, Type::BOOL, place)))
    }

    fn if_statement(&mut self) -> Checked<Statement> {
        let (was_reachable, mut falls_through) = (self.body().is_reachable, false);
        let mut arms = Vec::new();
        let otherwise = loop {
            self.at += 1;
            arms.push((self.condition()?, self.inner_statement()?));
            falls_through |= std::mem::replace(&mut self.body().is_reachable, was_reachable);
            if !self.eat_word(Word::Else) {
                break None;
            } else if self.word() != Some(Word::If) {
                break Some(Box::new(self.inner_statement()?));
            }
        };
        self.body().is_reachable |= falls_through;
        Ok(Statement::If(arms, otherwise))
    }

    fn loop_statement(&mut self, word: Word, unroll: Option<Unroll>) -> Checked<Statement> {
        self.at += 1;
        let mut statements = Vec::new();
        let (mut condition, step) = match word {
            Word::For => self.parenthesized(|front| front.for_header(&mut statements))?.unwrap_or_default(),
            Word::While => (Some(self.condition()?), None),
            _ => (None, None),
        };
        let (next, exit, body) = (self.new_label(), self.new_label(), self.body());
        let outer = (body.continue_to.replace(next), body.break_to.replace(exit), body.is_reachable);
        let inner = self.inner_statement();
        let body = self.body();
        (body.continue_to, body.break_to) = (outer.0, outer.1);
        let inner = inner?;
        if word == Word::Do {
            if !self.eat_word(Word::While) {
                return self.unexpected("`while`");
            }
            condition = Some(self.condition()?);
            self.semicolon()?;
        }
        let is_endless = condition.is_none_or(|condition| self.unit.constant(condition) == Some(&[1]));
        let body = self.body();
        let reaches_test = if word == Word::Do { body.is_reachable } else { outer.2 };
        body.is_reachable = (reaches_test && !is_endless) || body.broken_to.contains(&exit.0);
        let tests_first = word != Word::Do;
        statements.push(Statement::Loop(Box::new(Loop {
            condition,
            tests_first,
            body: inner,
            step,
            next,
            exit,
            unroll,
        })));
        Ok(Statement::Block(statements))
    }

    /// Gives the condition and the step.
    fn for_header(&mut self, statements: &mut Vec<Statement>) -> Checked<(Option<Expr>, Option<Expr>)> {
        if self.starts_declaration() {
            self.declaration(statements)?;
        } else if !self.eat(Kind::Semicolon) {
            statements.push(Statement::Expression(self.discarded_expression()?));
            self.expect(Kind::Semicolon)?;
        }
        let condition = if self.kind() == Kind::Semicolon { None } else { Some(self.truth_expression()?) };
        self.expect(Kind::Semicolon)?;
        Ok((condition, if self.kind() == Kind::CloseParen { None } else { Some(self.discarded_expression()?) }))
    }

    fn switch_statement(&mut self) -> Checked<Statement> {
        let place = self.next().place;
        let selector =
            self.parenthesized(|front| front.expression().and_then(|expr| front.promoted_integer(expr, "a `switch`")))?;
        let selector = selector.unwrap_or_else(|| self.node(Node::Held, Type::scalar(Scalar::Long), place));
        let ty = self.ty(selector).as_scalar().ok_or(Failed)?;
        let (exit, body) = (self.new_label(), self.body());
        let outer =
            (body.cases.replace(Cases { ty, ranges: BTreeMap::new(), default: None }), body.break_to.replace(exit));
        let inner = self.inner_statement();
        let body = self.body();
        body.break_to = outer.1;
        let Cases { ranges, default, .. } = std::mem::replace(&mut body.cases, outer.0).ok_or(Failed)?;
        body.is_reachable |= default.is_none() || body.broken_to.contains(&exit.0);
        let cases = ranges
            .into_iter()
            .map(|(first, (last, label, _))| (from_integer(ty, first), from_integer(ty, last), label));
        let default = default.map_or(exit, |default| default.0);
        Ok(Statement::Switch(Box::new(Switch { selector, cases: cases.collect(), default, body: inner?, exit })))
    }
}
