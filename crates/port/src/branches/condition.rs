//! Evaluates `#if` conditions in which some macros are unknown.

use std::ops::Range;

use kferry_lex::Kind;

use crate::limits::MAX_RECURSION;
use crate::source::{Directive, DirectiveKind, Source};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Macro {
    Undefined,
    /// With its value, if that is known.
    Defined(Option<i64>),
    Unknown,
}

impl Macro {
    fn is_defined(self) -> Option<bool> {
        (self != Self::Unknown).then_some(self != Self::Undefined)
    }
}

/// Whether a branch's own condition holds, or `None` if that cannot be told.
pub fn holds(source: &Source, directive: &Directive, macros: &dyn Fn(&[u8]) -> Macro) -> Option<bool> {
    let is_defined = || macros(source.text(directive.subject())).is_defined();
    match source.text(directive.hash + 1) {
        _ if directive.kind == DirectiveKind::Else => Some(true),
        b"ifdef" | b"elifdef" => is_defined(),
        b"ifndef" | b"elifndef" => is_defined().map(|is_defined| !is_defined),
        _ => evaluate(source, directive.operands(), macros).map(|value| value != 0),
    }
}

pub fn evaluate(source: &Source, tokens: Range<usize>, macros: &dyn Fn(&[u8]) -> Macro) -> Option<i64> {
    let mut parser = Parser { source, at: tokens.start, end: tokens.end, macros };
    parser.expression(0, 0).ok()?.filter(|_| parser.at == tokens.end)
}

struct Parser<'a> {
    source: &'a Source<'a>,
    at: usize,
    end: usize,
    macros: &'a dyn Fn(&[u8]) -> Macro,
}

struct Unreadable;

/// `None` is a well-formed expression whose value is unknown.
type Value = Result<Option<i64>, Unreadable>;

impl Parser<'_> {
    fn expression(&mut self, least_precedence: u8, depth: usize) -> Value {
        let mut left = self.operand(depth)?;
        while let Some(precedence) = precedence(self.source.kind(self.at)).filter(|&found| found >= least_precedence) {
            let operator = self.take()?;
            left = if operator == Kind::Question {
                let if_true = self.expression(0, depth + 1)?;
                self.expect(Kind::Colon)?;
                let if_false = self.expression(0, depth + 1)?;
                left.and_then(|test| if test != 0 { if_true } else { if_false })
            } else {
                apply(operator, left, self.expression(precedence + 1, depth + 1)?)
            };
        }
        Ok(left)
    }

    fn operand(&mut self, depth: usize) -> Value {
        let (source, at) = (self.source, self.at);
        if depth > MAX_RECURSION {
            return Err(Unreadable);
        }
        Ok(match self.take()? {
            Kind::Not => self.operand(depth + 1)?.map(|value| i64::from(value == 0)),
            Kind::Minus => self.operand(depth + 1)?.and_then(i64::checked_neg),
            Kind::Tilde => self.operand(depth + 1)?.map(|value| !value),
            Kind::Plus => self.operand(depth + 1)?,
            Kind::Number | Kind::Character => source.integer(at).and_then(|value| value.try_into().ok()),
            Kind::OpenParen => {
                let value = self.expression(0, depth + 1)?;
                self.expect(Kind::CloseParen)?;
                value
            }
            Kind::Identifier if source.is(at, "defined") => {
                let name = self.at + usize::from(source.kind(self.at) == Kind::OpenParen);
                self.at = source.after(self.at);
                (self.macros)(source.text(name)).is_defined().map(i64::from)
            }
            Kind::Identifier if source.kind(self.at) == Kind::OpenParen => {
                self.at = source.after(self.at);
                None
            }
            Kind::Identifier if source.is(at, "true") => Some(1),
            Kind::Identifier => match (self.macros)(source.text(at)) {
                Macro::Undefined => Some(0),
                Macro::Defined(value) => value,
                Macro::Unknown => None,
            },
            _ => return Err(Unreadable),
        })
    }

    fn take(&mut self) -> Result<Kind, Unreadable> {
        self.at += 1;
        if self.at <= self.end { Ok(self.source.kind(self.at - 1)) } else { Err(Unreadable) }
    }

    fn expect(&mut self, kind: Kind) -> Result<(), Unreadable> {
        if self.take()? == kind { Ok(()) } else { Err(Unreadable) }
    }
}

fn precedence(operator: Kind) -> Option<u8> {
    if operator == Kind::Question { Some(0) } else { operator.precedence() }
}

fn apply(operator: Kind, left: Option<i64>, right: Option<i64>) -> Option<i64> {
    let either_is = |truth| [left, right].into_iter().flatten().any(|value| (value != 0) == truth);
    match operator {
        Kind::Or if either_is(true) => return Some(1),
        Kind::And if either_is(false) => return Some(0),
        _ => {}
    }
    let (left, right) = (left?, right?);
    match operator {
        Kind::Or => Some(0),
        Kind::And => Some(1),
        Kind::Bar => Some(left | right),
        Kind::Caret => Some(left ^ right),
        Kind::Ampersand => Some(left & right),
        Kind::Equal => Some((left == right).into()),
        Kind::NotEqual => Some((left != right).into()),
        Kind::Less => Some((left < right).into()),
        Kind::LessEqual => Some((left <= right).into()),
        Kind::Greater => Some((left > right).into()),
        Kind::GreaterEqual => Some((left >= right).into()),
        Kind::ShiftLeft => left.checked_shl(right.try_into().ok()?),
        Kind::ShiftRight => left.checked_shr(right.try_into().ok()?),
        Kind::Plus => left.checked_add(right),
        Kind::Minus => left.checked_sub(right),
        Kind::Star => left.checked_mul(right),
        Kind::Slash => left.checked_div(right),
        _ => left.checked_rem(right),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(text: &str) -> Option<i64> {
        let source = Source::new(text.as_bytes()).unwrap();
        let macros = |name: &[u8]| match name {
            b"TWO" => Macro::Defined(Some(2)),
            b"NO" => Macro::Undefined,
            _ => Macro::Unknown,
        };
        evaluate(&source, 1..source.end(), &macros)
    }

    #[test]
    fn operators_bind_as_in_c() {
        assert_eq!(value("1 + TWO * 3 - 0x10 / 010 << 1"), Some(10));
        assert_eq!(value("NO ? 1 : !defined NO && defined(TWO) ? -7 % 4 : 3"), Some(-3));
    }

    #[test]
    fn an_unknown_operand_matters_only_where_it_decides() {
        assert_eq!(value("X > 1 || TWO"), Some(1));
        assert_eq!(value("F(1, 2) && NO"), Some(0));
        assert_eq!(value("X && TWO"), None);
    }

    #[test]
    fn broken_conditions_are_unknown() {
        for text in ["", "1 +", "(1", "1 1", "1 / 0", "defined", &("!".repeat(100_000) + "1")] {
            assert_eq!(value(text), None, "{text:.9}");
        }
    }
}
