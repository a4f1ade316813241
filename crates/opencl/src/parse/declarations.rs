//! Declarations of variables and typedefs.

use kferry_builtins::Space;
use kferry_lex::Kind;
use kferry_lex::preprocess::Symbol;

use super::declarators::Declarator;
use super::specifiers::Specifiers;
use crate::front::{Checked, Failed, Front};
use crate::scope::Entity;
use crate::tree::{Statement, Var};
use crate::types::{EnumName, Type};
use crate::words::Word;

impl Front<'_> {
    /// Adds what the declaration does at run time to `statements`.
    pub(super) fn declaration(&mut self, statements: &mut Vec<Statement>) -> Checked<()> {
        if self.word() == Some(Word::StaticAssert) {
            return self.static_assertion();
        }
        let specifiers = self.specifiers()?;
        if self.eat(Kind::Semicolon) {
            return Ok(());
        }
        let mut outcome = Ok(());
        loop {
            let start = self.at;
            match self.declared_item(&specifiers, statements) {
                Ok(true) => return Ok(()),
                Ok(false) => {}
                Err(Failed) => {
                    outcome = Err(Failed);
                    self.abandon_item(start);
                }
            }
            if self.has_given_up || !self.eat(Kind::Comma) {
                return outcome.and_then(|()| self.semicolon());
            }
        }
    }

    /// Marks the name that was to be declared, so that its uses give no more errors, and steps to the next item.
    fn abandon_item(&mut self, start: usize) {
        let failed_at = std::mem::replace(&mut self.at, start);
        let is_passed = |front: &Self| matches!(front.kind(), Kind::Star | Kind::OpenParen) || front.word().is_some();
        while is_passed(self) {
            self.at += 1;
        }
        if let Some(name) = self.optional_name().filter(|&name| self.names.get_innermost(name).is_none()) {
            self.names.declare(name, Entity::Broken);
        }
        self.at = start;
        let mut is_value = false;
        while !matches!(self.kind(), Kind::Semicolon | Kind::Comma | Kind::CloseBrace | Kind::End) {
            is_value |= self.kind() == Kind::Assign;
            if self.kind() == Kind::OpenBrace && !is_value {
                break;
            }
            self.skip_group();
        }
        self.at = self.at.max(failed_at.min(self.end));
    }

    /// Says whether it was a function's definition, which ends the declaration.
    fn declared_item(&mut self, specifiers: &Specifiers, statements: &mut Vec<Statement>) -> Checked<bool> {
        let declarator = self.declarator(specifiers)?;
        if specifiers.is_broken {
            return Err(Failed);
        }
        let Some(name) = declarator.name else { return self.unexpected("a name") };
        if specifiers.storage == Some(Word::Typedef) {
            self.typedef(name, &declarator, specifiers.enum_name)?;
        } else if self.unit.types.signature(declarator.ty).is_some() {
            return self.function(name, &declarator, specifiers);
        } else if specifiers.is_kernel || specifiers.is_inline {
            return self.fail(declarator.place, "specifiers", "only a function can be `kernel` or `inline`");
        } else {
            let variable = self.variable(name, declarator, specifiers)?;
            if self.unit[variable].ty.space == Some(Space::Private) {
                statements.push(Statement::Declare(variable));
            }
        }
        Ok(false)
    }

    fn typedef(&mut self, name: Symbol, declarator: &Declarator, enum_name: Option<EnumName>) -> Checked<()> {
        let enum_name = enum_name.map(|known| match known {
            EnumName::Anonymous if declarator.ty.is_integer() => EnumName::Typedef(name),
            _ => known,
        });
        let ty = declarator.attributes.alignment.map_or(declarator.ty, |bytes| declarator.ty.aligned(bytes));
        if let Some(record) = self.unit.types.record_mut(ty) {
            record.name.get_or_insert(name);
        }
        match self.names.get_innermost(name) {
            Some(Entity::Typedef(earlier, _)) if self.unit.types.are_compatible(earlier, ty) => Ok(()),
            _ => self.declare(name, Entity::Typedef(ty, enum_name), declarator.place),
        }
    }

    fn variable(&mut self, name: Symbol, declarator: Declarator, specifiers: &Specifiers) -> Checked<Var> {
        let Declarator { mut ty, place, attributes, .. } = declarator;
        let is_initialized = self.eat(Kind::Assign);
        let mut value = None;
        if specifiers.is_inferred {
            if !is_initialized || !ty.is(Type::INT) {
                return self.fail(place, "specifiers", "`__auto_type` takes a name and an initializer");
            }
            let read = self.assignment().and_then(|expr| self.value(expr))?;
            (ty, value) = (ty.carried_to(self.ty(read)), Some(read));
        }
        let ty = attributes.alignment.map_or(ty, |bytes| ty.aligned(bytes));
        let variable = self.declare_variable(name, ty, specifiers.storage, is_initialized, place)?;
        if is_initialized {
            self.initialize(variable, value)?;
        } else if self.unit[variable].is_defined && self.body.is_some() && self.unit.types.size(ty).is_none() {
            return self.incomplete(ty, place);
        }
        Ok(variable)
    }

    pub(super) fn static_assertion(&mut self) -> Checked<()> {
        let place = self.next().place;
        let (holds, text) = self.in_parentheses(|front| {
            let holds = front.integer("an assertion")? != 0;
            Ok((holds, if front.eat(Kind::Comma) { front.string()? } else { Vec::new() }))
        })?;
        if !holds {
            self.complain(
                place,
                "static-assert",
                format!("this assertion fails: \"{}\"", String::from_utf8_lossy(&text)),
            );
        }
        self.semicolon()
    }
}
