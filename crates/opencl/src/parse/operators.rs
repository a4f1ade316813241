//! Names in expressions, and the operators that look like calls but take types.

use kferry_lex::Kind;
use kferry_lex::preprocess::{Lexeme, Place};

use crate::check::intrinsics::Intrinsic;
use crate::front::{Checked, Failed, Front};
use crate::scope::Entity;
use crate::tree::Node;
use crate::types::Type;
use crate::words::Word;

impl Front<'_> {
    /// It starts after the name. A function's name takes its arguments along, as there are no pointers to functions.
    pub(super) fn named(&mut self, Lexeme { symbol, place, .. }: Lexeme) -> Checked {
        match self.meaning(symbol) {
            Some(Entity::Variable(variable)) => Ok(self.node(Node::Variable(variable), self.unit[variable].ty, place)),
            Some(Entity::Enumerator(ty, bits)) => Ok(self.node(Node::Constant(bits), ty, place)),
            Some(Entity::Functions | Entity::Intrinsic(_)) if self.kind() != Kind::OpenParen => self.fail(
                place,
                "not-opencl",
                format!("`{}` is a function, and OpenCL C can only call one", self.unit.text(symbol)),
            ),
            Some(Entity::Functions) => {
                self.arguments().and_then(|arguments| self.call(symbol.into(), arguments, place))
            }
            Some(Entity::Intrinsic(Intrinsic::OfValues(function))) => {
                self.arguments().and_then(|arguments| self.intrinsic_call(function, &arguments, place))
            }
            Some(Entity::Intrinsic(intrinsic)) => {
                self.in_parentheses(|front| front.intrinsic_with_types(intrinsic, place))
            }
            Some(Entity::Typedef(..)) => self.fail(
                place,
                "syntax",
                format!("expected an expression, and found the type `{}`", self.unit.text(symbol)),
            ),
            Some(Entity::Broken) => Err(Failed),
            None => Err(self.report_unknown(symbol, place, false)),
        }
    }

    /// `sizeof`, `_Alignof` and `vec_step`.
    pub(super) fn measure(&mut self, word: Word) -> Checked {
        let place = self.next().place;
        let ty = self.unevaluated(|front| {
            let operand = if front.kind() == Kind::OpenParen && front.starts_type(1) {
                let ty = front.in_parentheses(Self::type_name)?;
                if front.kind() != Kind::OpenBrace {
                    return Ok(ty);
                }
                front.compound_literal(ty, place).and_then(|literal| front.postfixes(literal))?
            } else {
                front.prefix_expression()?
            };
            Ok(front.ty(operand))
        })?;
        let (types, size_type) = (&self.unit.types, self.unit.types.address_integer(false));
        let (value, result) = match (word, types.size(ty)) {
            (_, None) => return self.incomplete(ty, place),
            (Word::Sizeof, Some(size)) => (size, size_type),
            (Word::Alignof, _) => (types.alignment(ty), size_type),
            _ if ty.as_number().is_some() => (ty.lanes().next_power_of_two().into(), Type::INT),
            _ => return self.fail(place, "operands", "`vec_step` takes a scalar or a vector"),
        };
        Ok(self.node(Node::Constant(value), result, place))
    }

    /// The inside of `_Generic(...)`.
    pub(super) fn selection(&mut self) -> Checked {
        let (place, subject) =
            (self.place(), self.unevaluated(|front| front.assignment().and_then(|expr| front.value(expr)))?);
        let (mut chosen, mut default) = (None, None);
        while self.eat(Kind::Comma) {
            let ty = if self.eat_word(Word::Default) { None } else { Some(self.type_name()?) };
            self.expect(Kind::Colon)?;
            let value = self.assignment()?;
            match ty {
                None => default = Some(value),
                Some(ty) if self.unit.types.are_compatible(ty, self.ty(subject)) => chosen = chosen.or(Some(value)),
                _ => {}
            }
        }
        match chosen.or(default) {
            Some(value) => Ok(value),
            None => self.fail(
                place,
                "operands",
                format!("no case of this `_Generic` is for `{}`", self.show(self.ty(subject))),
            ),
        }
    }

    fn after_comma<T>(&mut self, work: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        self.expect(Kind::Comma).and_then(|()| work(self))
    }

    fn intrinsic_with_types(&mut self, intrinsic: Intrinsic, place: Place) -> Checked {
        match intrinsic {
            Intrinsic::Offsetof => self.offset_of(place),
            Intrinsic::TypesCompatible => {
                let (left, right) = (self.type_name()?, self.after_comma(Self::type_name)?);
                Ok(self.node(Node::Constant(self.unit.types.are_compatible(left, right).into()), Type::INT, place))
            }
            Intrinsic::Choose => {
                let takes_first = self.integer("this condition")? != 0;
                let (first, second) = (self.after_comma(Self::assignment)?, self.after_comma(Self::assignment)?);
                Ok(if takes_first { first } else { second })
            }
            _ => {
                let (value, ty) = (self.assignment()?, self.after_comma(Self::type_name)?.plain());
                if matches!(intrinsic, Intrinsic::AsType) {
                    self.reinterpret(value, ty, place)
                } else {
                    self.convert_vector(value, ty, place)
                }
            }
        }
    }

    /// It is the address of the member in an object at address 0.
    fn offset_of(&mut self, place: Place) -> Checked {
        let ty = self.type_name()?.or_in_space(self.default_space());
        let pointer = self.pointer_type(ty, place)?;
        let null = self.node(Node::Constant(0), pointer, place);
        let whole = self.dereference(null, place)?;
        let name = self.after_comma(Self::name)?;
        let member = self.member(whole, name, place).and_then(|member| self.postfixes(member))?;
        let address = self.address(member, place)?;
        self.cast(address, self.unit.types.address_integer(false), place)
    }
}
