//! Expressions, by their precedence.

use std::ops::RangeInclusive;

use kferry_lex::Kind;
use kferry_lex::preprocess::{Lexeme, Place};
use smallvec::SmallVec;

use crate::arithmetic::{self, Binary};
use crate::front::{Checked, Front};
use crate::tree::{Expr, Node};
use crate::types::Type;
use crate::words::Word;

pub type Arguments = SmallVec<[Expr; 8]>;

/// `&&` and `||` have none.
fn operation(kind: Kind) -> Option<Binary> {
    Some(match kind {
        Kind::Bar => Binary::Or,
        Kind::Caret => Binary::Xor,
        Kind::Ampersand => Binary::And,
        Kind::Equal => Binary::Equal,
        Kind::NotEqual => Binary::NotEqual,
        Kind::Less => Binary::Less,
        Kind::LessEqual => Binary::LessEqual,
        Kind::Greater => Binary::Greater,
        Kind::GreaterEqual => Binary::GreaterEqual,
        Kind::ShiftLeft => Binary::ShiftLeft,
        Kind::ShiftRight => Binary::ShiftRight,
        Kind::Plus => Binary::Add,
        Kind::Minus => Binary::Subtract,
        Kind::Star => Binary::Multiply,
        Kind::Slash => Binary::Divide,
        Kind::Percent => Binary::Remainder,
        _ => return None,
    })
}

impl Front<'_> {
    pub(super) fn expression(&mut self) -> Checked {
        let mut left = self.assignment()?;
        while self.kind() == Kind::Comma {
            let (place, right) = (self.next().place, self.assignment()?);
            left = self.comma(left, right, place)?;
        }
        Ok(left)
    }

    pub(super) fn assignment(&mut self) -> Checked {
        let left = self.conditional_expression()?;
        if !matches!(self.kind(), Kind::Assign | Kind::CompoundAssign) {
            return Ok(left);
        }
        let (token, right) = (self.next(), self.nested(Self::assignment)?);
        let operation = match self.unit.symbols.text(token.symbol).first() {
            None => return self.assign(left, right, token.place),
            Some(b'+') => Binary::Add,
            Some(b'-') => Binary::Subtract,
            Some(b'*') => Binary::Multiply,
            Some(b'/') => Binary::Divide,
            Some(b'%') => Binary::Remainder,
            Some(b'&') => Binary::And,
            Some(b'|') => Binary::Or,
            Some(b'^') => Binary::Xor,
            Some(b'<') => Binary::ShiftLeft,
            Some(_) => Binary::ShiftRight,
        };
        self.update(operation, left, right, false, token.place)
    }

    fn conditional_expression(&mut self) -> Checked {
        let condition = self.infix_expression(1)?;
        if self.kind() != Kind::Question {
            return Ok(condition);
        }
        let place = self.next().place;
        self.nested(|front| {
            let yes = if front.kind() == Kind::Colon { None } else { Some(front.expression()?) };
            front.expect(Kind::Colon)?;
            let no = front.conditional_expression()?;
            match yes {
                Some(yes) => front.conditional(condition, yes, no, place),
                None => front.holding(condition, |front, held| front.conditional(held, held, no, place)),
            }
        })
    }

    fn infix_expression(&mut self, lowest: u8) -> Checked {
        let mut left = self.prefix_expression()?;
        while let Some(precedence) = self.kind().precedence().filter(|&found| found >= lowest) {
            let (token, right) = (self.next(), self.infix_expression(precedence + 1)?);
            left = match operation(token.kind) {
                Some(operation) => self.binary(operation, left, right, token.place)?,
                None => self.logical(token.kind == Kind::And, left, right, token.place)?,
            };
        }
        Ok(left)
    }

    pub(super) fn prefix_expression(&mut self) -> Checked {
        let token = self.peek(0);
        let apply: fn(&mut Self, Expr, Place) -> Checked = match token.kind {
            Kind::Minus => Self::negate,
            Kind::Plus => Self::plus,
            Kind::Tilde => Self::complement,
            Kind::Not => Self::not,
            Kind::Star => Self::dereference,
            Kind::Ampersand => Self::address,
            Kind::PlusPlus => |front, target, place| front.step(Binary::Add, target, false, place),
            Kind::MinusMinus => |front, target, place| front.step(Binary::Subtract, target, false, place),
            Kind::OpenParen if self.starts_type(1) => return self.nested(Self::cast_expression),
            Kind::Identifier => match self.word() {
                Some(word @ (Word::Sizeof | Word::Alignof | Word::VecStep)) => {
                    return self.nested(|front| front.measure(word));
                }
                Some(Word::Extension) => |_, operand, _| Ok(operand),
                _ => return self.primary().and_then(|primary| self.postfixes(primary)),
            },
            _ => return self.primary().and_then(|primary| self.postfixes(primary)),
        };
        self.at += 1;
        let operand = self.nested(Self::prefix_expression)?;
        apply(self, operand, token.place)
    }

    /// A cast, a compound literal or a vector literal.
    fn cast_expression(&mut self) -> Checked {
        let (place, ty) = (self.place(), self.in_parentheses(Self::type_name)?);
        let is_vector_literal = ty.is_vector()
            && self.kind() == Kind::OpenParen
            && self.peek(1).kind != Kind::OpenBrace
            && !self.starts_type(1);
        if self.kind() == Kind::OpenBrace {
            return self.compound_literal(ty, place).and_then(|literal| self.postfixes(literal));
        } else if !is_vector_literal {
            return self.prefix_expression().and_then(|operand| self.cast(operand, ty, place));
        }
        let literal = match self.arguments()?[..] {
            // In `(float4)(p)[0]`, what follows belongs to the operand.
            [only] if self.ty(only).as_number().is_none() => {
                self.postfixes(only).and_then(|only| self.cast(only, ty, place))?
            }
            [only] => {
                // A literal repeats its one lane, so `true` gives 1 here, and -1 in a cast.
                let only = if self.ty(only).is(Type::BOOL) { self.plus(only, place)? } else { only };
                self.cast(only, ty, place)?
            }
            ref items => self.vector(ty.plain(), items, place)?,
        };
        self.postfixes(literal)
    }

    pub(super) fn compound_literal(&mut self, ty: Type, place: Place) -> Checked {
        let variable = self.literal_variable(ty, place)?;
        self.initialize(variable, None)?;
        Ok(self.literal(variable))
    }

    pub(super) fn arguments(&mut self) -> Checked<Arguments> {
        self.in_parentheses(|front| {
            let mut arguments = Arguments::new();
            while front.kind() != Kind::CloseParen {
                if !arguments.is_empty() && !front.eat(Kind::Comma) {
                    return front.unexpected("`,` or `)`");
                }
                arguments.push(front.assignment()?);
            }
            Ok(arguments)
        })
    }

    #[inline]
    pub(super) fn postfixes(&mut self, mut expr: Expr) -> Checked {
        loop {
            let Lexeme { kind, place, .. } = self.peek(0);
            if !matches!(
                kind,
                Kind::OpenBracket | Kind::Dot | Kind::Arrow | Kind::PlusPlus | Kind::MinusMinus | Kind::OpenParen
            ) {
                return Ok(expr);
            }
            self.at += 1;
            expr = match kind {
                Kind::OpenBracket => {
                    let index = self.nested(Self::expression)?;
                    self.expect(Kind::CloseBracket)?;
                    self.subscript(expr, index, place)?
                }
                Kind::Dot | Kind::Arrow => {
                    let whole = if kind == Kind::Arrow { self.arrow_target(expr, place)? } else { expr };
                    let (place, name) = (self.place(), self.name()?);
                    self.member(whole, name, place)?
                }
                Kind::PlusPlus => self.step(Binary::Add, expr, true, place)?,
                Kind::MinusMinus => self.step(Binary::Subtract, expr, true, place)?,
                _ => {
                    return self.fail(
                        place,
                        "operands",
                        format!("this calls `{}`, which is no function", self.show(self.ty(expr))),
                    );
                }
            };
        }
    }

    fn primary(&mut self) -> Checked {
        let token = self.peek(0);
        if self.is_name(token) {
            self.at += 1;
            return self.named(token);
        }
        match (token.kind, self.word()) {
            (Kind::Number | Kind::Character, _) => {
                self.at += 1;
                if token.kind == Kind::Number { self.number(token) } else { self.character(token) }
            }
            (Kind::String, _) => self.string().map(|text| self.string_literal(text, token.place)),
            (Kind::OpenParen, _) if self.peek(1).kind == Kind::OpenBrace => {
                self.in_parentheses(Self::statement_expression)
            }
            (Kind::OpenParen, _) if self.is_at_bracketed_callee() => {
                let name = self.peek(1);
                self.at += 3;
                self.named(name)
            }
            (Kind::OpenParen, _) => self.in_parentheses(Self::expression),
            (_, Some(Word::Truth(truth))) => {
                self.at += 1;
                Ok(self.node(Node::Constant(truth.into()), Type::BOOL, token.place))
            }
            (_, Some(Word::FunctionName)) => {
                self.at += 1;
                let name =
                    self.body.as_ref().map(|body| self.unit.symbols.text(self.unit[body.function].name).to_vec());
                Ok(self.string_literal(name.unwrap_or_default(), token.place))
            }
            (_, Some(Word::Selection)) => {
                self.at += 1;
                self.in_parentheses(Self::selection)
            }
            (_, Some(Word::Asm)) => self.fail(token.place, "not-implemented", "SPIR-V has no inline assembly"),
            _ => self.unexpected("an expression"),
        }
    }

    /// `(max)(a, b)` calls the function even if there is a macro.
    fn is_at_bracketed_callee(&self) -> bool {
        self.is_name(self.peek(1)) && self.peek(2).kind == Kind::CloseParen && self.peek(3).kind == Kind::OpenParen
    }

    /// Reads what is never run, so that its calls do not count.
    pub(super) fn unevaluated<T>(&mut self, work: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let function = self.body.as_ref().map(|body| (body.function, self.unit[body.function].calls.len()));
        let result = work(self);
        function.inspect(|&(function, count)| self.unit[function].calls.truncate(count));
        result
    }

    /// An integer constant expression.
    pub(super) fn integer(&mut self, what: &str) -> Checked<i128> {
        let (place, was_static) = (self.place(), std::mem::replace(&mut self.is_static, true));
        let value = self.conditional_expression().and_then(|expr| self.value(expr));
        self.is_static = was_static;
        let value = value?;
        match (self.ty(value).as_scalar(), self.unit.constant(value)) {
            (Some(ty), Some(&[bits])) if !ty.is_float() => Ok(arithmetic::integer(ty, bits)),
            _ => self.fail(place, "not-constant", format!("{what} must be an integer that is known at compile time")),
        }
    }

    pub(super) fn integer_within(&mut self, range: RangeInclusive<u64>, what: &str) -> Checked<u64> {
        let (place, value) = (self.place(), self.integer(what)?);
        match u64::try_from(value) {
            Ok(value) if range.contains(&value) => Ok(value),
            _ => self.fail(
                place,
                "out-of-range",
                format!("{what} must be from {} to {}, and is {value}", range.start(), range.end()),
            ),
        }
    }
}
