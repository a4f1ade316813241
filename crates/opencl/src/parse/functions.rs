//! Declarations and definitions of functions.

use kferry_lex::Kind;
use kferry_lex::preprocess::Symbol;

use super::declarators::Declarator;
use super::specifiers::Specifiers;
use super::statements::Body;
use crate::front::{Checked, Failed, Front};
use crate::scope::Entity;
use crate::tree::{Func, Function, Statement};
use crate::types::{Parameter, Type};
use crate::words::Word;

impl Front<'_> {
    /// Says whether a body followed.
    pub(super) fn function(&mut self, name: Symbol, declarator: &Declarator, specifiers: &Specifiers) -> Checked<bool> {
        let is_definition = self.kind() == Kind::OpenBrace;
        if is_definition && self.body.is_some() {
            return self.fail(declarator.place, "syntax", "a function cannot be defined inside another");
        }
        if self.unit.types.signature(declarator.ty).is_some_and(|signature| signature.is_variadic) {
            let is_built_in = self.unit.text(name) == "printf" && !is_definition;
            return if is_built_in {
                Ok(false)
            } else {
                self.fail(declarator.place, "not-opencl", "OpenCL C has no variadic functions")
            };
        }
        let new = Function {
            name,
            ty: declarator.ty,
            place: declarator.place,
            is_kernel: specifiers.is_kernel,
            is_static: specifiers.storage == Some(Word::Static),
            is_only_inline: specifiers.is_inline && specifiers.storage.is_none(),
            attributes: declarator.attributes,
            parameters: Vec::new(),
            body: None,
            has_goto: false,
            calls: Vec::new(),
        };
        let function = self.declare_function(new, is_definition)?;
        if is_definition {
            self.body = Some(Body::new(function));
            let body = self.scoped(|front| front.function_body(function));
            self.body = None;
            self.unit[function].body = Some(body?);
        }
        Ok(is_definition)
    }

    fn function_body(&mut self, function: Func) -> Checked<Statement> {
        let errors_before = self.error_count;
        for Parameter { name, ty, place, .. } in self.unit.signature(function).parameters.clone() {
            let variable = self.unit.add_variable(name, ty, place);
            self.unit[function].parameters.push(variable);
            if self.unit.types.size(ty).is_none() {
                return self.incomplete(ty, place);
            }
            if let Some(name) = name {
                self.declare(name, Entity::Variable(variable), place)?;
            }
        }
        let (result, place) = (self.unit.signature(function).result, self.unit[function].place);
        if !result.is(Type::VOID) && self.unit.types.size(result).is_none() {
            return self.incomplete(result, place);
        }
        let statements = self.braced_statements()?;
        let falls_through = self.finish_body().ok_or(Failed)?;
        if falls_through && !result.is(Type::VOID) && self.error_count == errors_before {
            self.warn(
                self.tokens[self.at - 1].place,
                "return-type",
                "the function can get here, and then returns no value",
            );
        }
        Ok(Statement::Block(statements))
    }
}
